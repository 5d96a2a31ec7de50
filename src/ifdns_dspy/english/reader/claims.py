"""One claim, yes/no question or question for a number, as a formula or a term."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ifdns_dspy.english.grammar.coordination import drop_correlatives
from ifdns_dspy.english.grammar.predicates import check_condition
from ifdns_dspy.english.grammar.sentences import read_sentence, split_conditions
from ifdns_dspy.english.grammar.statements import Scope, Statement, read_at, statement, statements
from ifdns_dspy.english.grammar.subjects import X
from ifdns_dspy.english.grammar.tokens import AUXILIARIES, Unread, Words, keys, tokenize, word
from ifdns_dspy.english.reader.discourse import Discourse
from ifdns_dspy.english.reader.kinds import own_kind
from ifdns_dspy.english.reader.vocabulary import Vocabulary
from ifdns_dspy.logic.formula import TRUE, Atom, Compare, Const, Exists, ForAll, Formula, Func, Implies, Term
from ifdns_dspy.logic.names import Name
from ifdns_dspy.logic.operations import conjoin, conjuncts, substitute

_PLAIN_QUESTION = 'ask one plain thing, such as "Can Ann vote?"'
# A question for a number, as a claim with a number in its place.
_NUMBER_QUESTIONS = [
    (r"how old (is|are) (.+)", [r"\2 \1 2 years old."]),
    (r"how many (.+?) (does|do|did|has|have) (.+)", [r"\2 \3 2 \1?", r"\2 \3 for 2 \1?"]),
    (r"how much (does|do|did|has|have) (.+)", [rf"\1 \2 {amount}?" for amount in ("$2", "£2", "€2", "2", "2 kg")]),
    (r"(?:what|how much) (is|was) (.+)", [rf"\2 \1 {amount}." for amount in ("2", "$2", "£2", "€2", "2%")]),
]


class Claim(NamedTuple):
    """`member` is the kind of an individual that the question brings in, and `supposed` what a what-if supposes."""

    formula: Formula
    member: Formula | None = None
    supposed: Formula | None = None


def read_claim(text: str, discourse: Discourse, known: Vocabulary) -> Claim:
    is_question = text.endswith("?")
    words = drop_correlatives(tokenize(text.removesuffix("?")))
    main, conditions = split_conditions(words)
    if not main:
        raise Unread(words[-1], _PLAIN_QUESTION)
    is_inverted = main[0].tag in AUXILIARIES
    if not is_inverted and not conditions:
        return _stated(text.removesuffix("?"), discourse, known)
    if not is_inverted and (not is_question and discourse.is_literal or _is_general(words, discourse)):
        return _stated(text.removesuffix("?"), discourse, known)
    if [kind for kind, _ in conditions] not in ([], ["if"]):
        raise Unread(words[-1], 'suppose one thing with "if", as in "Can Ann vote if she pays?"')
    scope = discourse.scope()
    leads = bool(conditions) and words[0] is not main[0]
    supposed = statements(conditions[0][1], scope) if leads else None
    check_condition(main)
    asked = _inverted(main, scope, known) if is_inverted else statement(main, scope)
    scope.add(asked)
    if conditions and not leads:
        supposed = statements(conditions[0][1], scope)
    return _about_member(asked.formula, supposed, scope, known)


def _is_general(words: Words, discourse: Discourse) -> bool:
    return any(rule.is_general for rule in read_sentence(words, discourse.scope()).rules)


def _stated(text: str, discourse: Discourse, known: Vocabulary) -> Claim:
    before = discourse.before
    reading = discourse.read(text)
    discourse.before = before
    if not reading.rules:
        raise Unread(text.split()[0], _PLAIN_QUESTION)
    for each in reading.statements if not discourse.is_literal else ():
        check_condition(each.predicate)
    return Claim(known.adopt(conjoin([rule.formula for rule in reading.rules])))


def _inverted(words: Words, scope: Scope, known: Vocabulary) -> Statement:
    """Puts the auxiliary back after the subject. Where the subject may end in two places, the known names decide."""
    for each in words:
        if each.key in ("not", "or", "xor", "except"):
            raise Unread(each, f"a yes or a no could mean two things here; {_PLAIN_QUESTION}")
    if len(words) > 2 and words[1].tag == "open" and Name("constant", words[1].key) in known.names:
        words = [words[0], word(words[1].key.title()), *words[2:]]  # "Is parking free?", after "Parking is free."
    readings, stop = [], None
    for end in range(2, len(words)):
        try:
            found = read_at([*words[1:end], words[0], *_without_any(words[end:])], end - 1, scope)
        except Unread as unread:
            stop = stop or unread
            continue
        restriction = found.subject.restriction
        readings.append((known.strangers(known.adopt(conjoin([restriction, found.formula]))), end, found))
    if not readings:
        raise stop or Unread(words[-1], _PLAIN_QUESTION)
    readings.sort(key=lambda reading: reading[:2])
    if len(readings) > 1 and readings[0][0] == readings[1][0]:
        raise Unread(readings[1][2].subject.words[-1], "use the text's own words, or write it as a statement")
    return readings[0][2]


def _without_any(words: Words) -> Words:
    """ "Does Ann have any debts?" asks whether she has debts."""
    return [words[0], *words[2:]] if keys(words[:2]) == ["have", "any"] else words


def _about_member(formula: Formula, supposed: Formula | None, scope: Scope, known: Vocabulary) -> Claim:
    """A question about a kind is about any member of it."""
    general = scope.general
    if general is None:
        return Claim(known.adopt(formula), _implied_kind(scope, known), supposed and known.adopt(supposed))
    opening = general.words[0].key
    is_some = general.quantifier == "some" or opening.startswith(("any", "some"))
    if general.quantifier in ("no", "only", "you") or is_some and supposed:
        raise Unread(general.words[0], _PLAIN_QUESTION)
    restriction = [] if general.restriction == TRUE else conjuncts(general.restriction)
    if is_some:
        if opening.startswith("any") and scope.statements[-1].predicate[0].tag == "modal":
            raise Unread(general.words[0], 'say "every" or "some"')
        return Claim(known.adopt(Exists(X.name, conjoin([*restriction, formula]))))
    if general.quantifier == "all" and not supposed:
        claim = known.adopt(ForAll(X.name, Implies(general.restriction, formula) if restriction else formula))
        takes_some_for_granted = restriction and not scope.is_literal
        return Claim(claim, known.adopt(Exists(X.name, general.restriction)) if takes_some_for_granted else None)
    noun = "".join(each.spelt for each in general.words if each.tag == "open")
    member: dict[Term, Term] = {X: Const(f"any{noun or 'One'}")}

    def of_member(part: Formula) -> Formula:
        return known.adopt(substitute(part, member))

    kind = of_member(general.restriction) if restriction else None
    return Claim(of_member(formula), kind, supposed and of_member(supposed))


def _implied_kind(scope: Scope, known: Vocabulary) -> Formula | None:
    """That "the loan" is a loan, where the question is the first to name it."""
    subject = scope.statements[0].subject
    implied = Atom(own_kind(subject), subject.terms)
    return implied if implied.name in known.predicates and known.strangers(known.adopt(implied)) else None


def read_quantity(text: str, discourse: Discourse, known: Vocabulary) -> Term:
    """The one known quantity that a question for a number can mean."""
    terms = set(_quantities(text.rstrip("?. "), discourse, known))
    if len(terms) != 1:
        advice = 'ask for a number in the text\'s own words, as in "How many points does Ann have?"'
        raise Unread(text.split()[0], advice)
    return terms.pop()


def _quantities(question: str, discourse: Discourse, known: Vocabulary) -> Iterator[Term]:
    matches = [(re.fullmatch(pattern, question, re.I), templates) for pattern, templates in _NUMBER_QUESTIONS]
    for text in (match.expand(template) for match, templates in matches if match for template in templates):
        with suppress(Unread):
            match read_claim(text, discourse, known):
                case Claim(Compare(left=Func(name) as term), None, None) if Name("function", name, 1) in known.names:
                    yield term
