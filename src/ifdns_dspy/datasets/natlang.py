"""The gold formulas in the `meta` files of RuleTaker's NatLang, which do not say what sentence each came from.

A theory describes its people in turn, each in a sentence or two, and ends with one sentence for each rule, in order.
"""

import re
from collections.abc import Iterator

from ifdns_dspy.datasets import fields as read
from ifdns_dspy.datasets.fields import Fields
from ifdns_dspy.documents.clauses import split_clauses

_TRIPLE = re.compile(r'\("(\w+)" "is" "(\w+)" "([-+])"\)')


def theory_formulas(row: Fields) -> dict[str, str]:
    """From each sentence of the theory to its formula. Empty for any other file."""
    if "NatLang" not in str(row.get("id")) or not (row.get("triples") and row.get("rules")):
        return {}
    sentences = [clause.text for clause in split_clauses(read.text(row, "context", "theory"))]
    facts = [triple for fact in read.objects(row["triples"], "triples") for triple in _triples(fact)]
    rules = [formula(rule) for rule in read.objects(row["rules"], "rules")]
    if len(sentences) <= len(rules):
        return {}
    people, general = sentences[: -len(rules)], sentences[-len(rules) :]
    return dict([*_place_facts(facts, people), *zip(general, rules, strict=True)])


def formula(item: Fields) -> str:
    """The formula of a rule or a question.

    >>> formula({"representation": '((("someone" "is" "tall" "+")) -> ("someone" "is" "shy" "-"))'})
    '∀x (Tall(x) → ¬Shy(x))'
    """
    literals = [_literal(*triple) for triple in _triples(item)]
    return f"∀x ({' ∧ '.join(literals[:-1])} → {literals[-1]})" if literals[1:] else "".join(literals)


def _triples(item: Fields) -> list[tuple[str, str, str]]:
    return _TRIPLE.findall(str(item.get("representation")))


def _literal(subject: str, quality: str, sign: str) -> str:
    return f"{'¬' if sign == '-' else ''}{quality.title()}({'x' if subject == 'someone' else subject.lower()})"


def _place_facts(facts: list[tuple[str, str, str]], sentences: list[str]) -> Iterator[tuple[str, str]]:
    """A fact goes to the first sentence with its word, among those from its person's name up to the next name."""
    person = None
    for sentence in sentences:
        person = next((subject for subject, _, _ in facts if re.search(rf"\b{subject}\b", sentence)), person)
        stated = [fact for fact in facts if fact[0] == person and re.search(rf"\b{fact[1]}", sentence, re.I)]
        facts = [fact for fact in facts if fact not in stated]
        if stated:
            yield sentence, " ∧ ".join(_literal(*fact) for fact in stated)
