"""What a document's lists, quotations and tables do to the clauses in them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifdns_dspy.documents.clause import Clause
from ifdns_dspy.english.lexicon import lemma, normalize
from ifdns_dspy.english.reader.headings import is_listed_criterion, is_neutral

_ENDING = re.compile(r"[\s,;.]*(?:\b(and|or))?[\s,;.]*$")
_LIST_KIND = re.compile(
    r"(?: (?:they|you|it) meets?)?,? (any|one|at least one|either|all|both|each)"
    r" of (?:the following|these)(?: conditions| criteria)?"
    r"(?: apply| applies| holds?| (?:is|are) (?:true|met))?$",
    re.I,
)
_CONDITION = re.compile(r"\b(?:if|unless|when|who|provided|must)\b", re.I)


class Passage(NamedTuple):
    """The `text` to read for some clauses. `scope` says why it may not hold as it stands, if so."""

    clauses: Sequence[Clause]
    text: str
    scope: str = ""


def passages(clauses: Sequence[Clause]) -> Iterator[Passage]:
    """Each clause by itself, except that a list of conditions is joined to the clause that introduces it."""
    items: dict[int, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if clause.lead_in is not None:
            items[clause.lead_in].append(clause)
    taken: set[int] = set()
    for clause in clauses:
        if clause.number in taken:
            continue
        listed = items.get(clause.number, [])
        joined = None if any(each.number in items for each in listed) else _joined(clause, listed)
        if joined:
            taken.update(each.number for each in listed)
        yield Passage([clause, *listed] if joined else [clause], joined or clause.text, _scope(clause))


def _scope(clause: Clause) -> str:
    if clause.quoted:
        return "it is quoted, so the text may not assert it; write it outside the quotation"
    if clause.kind == "row":
        return "it is a row of a table; write what the row says as a sentence"
    if clause.lead_ins and any(
        not is_neutral(each) or is_listed_criterion(each, clause.text) for each in clause.lead_ins
    ):
        return (
            f'it belongs to "{clause.lead_ins[-1]}"; write each item as a whole rule, or end the items of a list'
            ' of conditions in "and" or "or"'
        )
    return ""


def _joined(lead_in: Clause, items: list[Clause]) -> str | None:
    """One sentence, where the list says whether one of its items is needed or all."""
    if not items or any(each.kind != "sentence" or each.quoted or each.item != each.number for each in items):
        return None
    opening = normalize(lead_in.text).rstrip(":—- ")
    endings = [_ENDING.search(each.text[-40:]) for each in items]
    joiners = {ending[1] for ending in endings if ending and ending[1]}
    if kind := _LIST_KIND.search(opening):
        opening = opening[: kind.start()]
        joiners.add("and" if kind[1].lower() in ("all", "both", "each") else "or")
    texts = [each.text.removesuffix(ending[0]) for each, ending in zip(items, endings, strict=True) if ending]
    if len(joiners) != 1 or not _CONDITION.search(opening):
        return None
    joiner = joiners.pop()
    if joiner == "and" and not kind and re.search(r"\b(?:unless|not|cannot|no)\b", opening, re.I):
        return None  # A list of grounds for refusal says "and" even where each is enough.
    if any(re.search(r"\b(?:if|unless|when|except)\b", text) for text in texts):
        return None
    return f"{opening} {f' {joiner} '.join(map(_uncapitalised, texts))}."


def _uncapitalised(text: str) -> str:
    first = text.partition(" ")[0]
    is_verb = first.lower() != lemma(first.lower()) and first.endswith("ed")
    return text[:1].lower() + text[1:] if is_verb else text
