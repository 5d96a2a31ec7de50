"""What a sentence's statements come to: a rule with its conditions, or a fact."""

from itertools import takewhile
from typing import NamedTuple

from ifdns_dspy.english.grammar.coordination import has_tag
from ifdns_dspy.english.grammar.predicates import check_condition
from ifdns_dspy.english.grammar.statements import Scope, Statement
from ifdns_dspy.english.grammar.subjects import Subject, X, is_qualified
from ifdns_dspy.english.grammar.tokens import Unread, Words, keys
from ifdns_dspy.english.lexicon import lemma
from ifdns_dspy.english.signs import GAINS, OF_A_WHOLE_KIND
from ifdns_dspy.logic.formula import TRUE, And, Compare, Exists, ForAll, Formula, Iff, Implies, Not, Or
from ifdns_dspy.logic.operations import conjoin, conjuncts, negate, subformulas

PLAIN_RULE = 'write a plain rule, such as "If a member is late, they pay a fee."'
_PLACE_ENDINGS = ("here", "stairs", "doors")


class Rule(NamedTuple):
    """A fact is a rule with no conditions that is not general."""

    conditions: tuple[Formula, ...]
    conclusion: Formula
    is_general: bool

    @property
    def formula(self) -> Formula:
        body = Implies(conjoin(self.conditions), self.conclusion) if self.conditions else self.conclusion
        return ForAll(X.name, body) if self.is_general else body

    def excepting(self, exception: Formula) -> "Rule":
        further = conjoin([part for part in conjuncts(exception) if part not in self.conditions])
        if further == TRUE:
            raise Unread("not", "name a narrower group than the rule's")
        check_bounded(further, "not")
        return self._replace(conditions=(*self.conditions, *_denial(further)))


def with_denial(rule: Rule, denied: Formula) -> tuple[Rule, Rule]:
    """The rule without a group, and the rule that the group does not get what it concludes."""
    if not rule.is_general or not rule.conditions or isinstance(rule.conclusion, And | Or | Not | Iff):
        raise Unread("not", 'say what is denied, as in "However, interns do not get a key."')
    return rule.excepting(denied), Rule(tuple(conjuncts(denied)), negate(rule.conclusion), True)


def with_exception(rule: Rule, excepted: Formula) -> tuple[Rule, ...]:
    if not rule.is_general or isinstance(rule.conclusion, Iff):
        raise Unread("except", 'except a group from a rule, as in "All staff except interns get a key."')
    if isinstance(rule.conclusion, Not | And | Or):
        return (rule.excepting(excepted),)
    return rule.excepting(excepted), Rule((*rule.conditions, excepted), negate(rule.conclusion), True)


def plain_rule(body: Formula, scope: Scope) -> Rule:
    general = scope.general
    if general is None:
        return Rule((), body, False)
    first = scope.statements[0]
    if any(each.subject.terms != (X,) for each in scope.statements):
        raise Unread(scope.statements[-1].subject.words[0], "write a sentence for each part")
    check_negation(scope)
    restriction = restriction_parts(general.restriction)
    quantifier = general.quantifier
    if quantifier == "a" and general.words[0].key.startswith("some") and not restriction:
        quantifier = "some"
    if general.excepted and quantifier in ("some", "not all", "only"):
        raise Unread("except", PLAIN_RULE)
    match quantifier:
        case "some":
            return Rule((), Exists(X.name, conjoin([*restriction, *conjuncts(body)])), False)
        case "not all":
            return Rule((), Exists(X.name, conjoin([*restriction, negate(body)])), False)
        case "only":
            check_bounded(general.restriction, "only")
            check_condition(first.predicate)
            return Rule(tuple(conjuncts(body)), general.restriction, True)
        case "no":
            return _checked(Rule(tuple(restriction), conjoin(_denial(body)), True), general.words)
    if quantifier in ("bare", "a") and not scope.is_literal:
        _check_of_each(first.predicate)
    if quantifier != "all" and not _is_generic(first):
        raise Unread(general.words[0], 'this may speak of some or of all; start with "All", "Every" or "Some"')
    return _checked(Rule(tuple(restriction), body, True), general.words)


def conditional_rule(conclusion: Formula, read: dict[str, Formula], words: Words, scope: Scope) -> Rule:
    general = scope.general
    conditions = restriction_parts(general.restriction) if general else []
    if general and general.quantifier == "no":
        conclusion = conjoin(_denial(conclusion))
    for kind, condition in read.items():
        if kind != "if" and not any(key.startswith("exactly") for key in keys(words)):
            check_bounded(condition, kind)
        if kind == "if":
            conditions += conjuncts(condition)
        elif kind == "unless":
            conditions += _denial(condition)
        elif kind == "only if":
            conditions, conclusion = conditions + conjuncts(conclusion), condition
        else:
            conclusion = Iff(conclusion, condition)
    return _checked(Rule(tuple(conditions), conclusion, general is not None), words)


def check_general(general: Subject, kind: str, *, is_in_main: bool, is_concluded: bool) -> None:
    """A rule holds of each member. "If all members agree" and "only if someone objects" do not speak of each."""
    if is_in_main:
        allowed = ("all", "bare", "a", "you", "no") if kind in ("if", "unless") else ("all", "bare", "a", "you")
    elif is_concluded:
        allowed = ("a", "bare", "you")
    else:
        allowed = ("a",) if kind == "if" else ()
    is_any = general.words[0].key.startswith("any") and kind == "if"
    if general.quantifier not in allowed and not is_any:
        raise Unread(general.words[0], PLAIN_RULE)


def check_negation(scope: Scope) -> None:
    """ "All members are not eligible" may mean that none is, or that some are not."""
    for each in scope.statements:
        is_all = each.subject.words[0].key.startswith(("all", "every"))
        if is_all and not scope.is_literal and "not" in keys(each.predicate[:2]):
            raise Unread("not", 'say "No members are …" or "Some members are not …"')


def _check_of_each(predicate: Words) -> None:
    """Nurses may be scarce, or make up a third of the staff, though no nurse is or does."""
    advice = 'this may be said of the kind and not of each member; start with "Every" if it is said of each'
    verb = next((each for each in predicate if each.tag in ("be", "open")), predicate[0])
    if keys(predicate[:2]) == ["make", "up"] or not {"many", "various", "different"}.isdisjoint(keys(predicate)):
        raise Unread(verb, advice)
    if (
        verb.tag == "be"
        and "and" in keys(predicate)
        and predicate[-1].is_plural
        and not has_tag(predicate, "preposition")
    ):
        raise Unread("and", 'it may mean that some are one and some the other; say "or", or start with "Every"')
    described = takewhile(lambda each: each.tag != "preposition" or each.key == "in", predicate)
    for each in described if verb.tag == "be" else [verb]:
        if each.key in OF_A_WHOLE_KIND or lemma(each.key) in OF_A_WHOLE_KIND and not each.is_plural:
            raise Unread(each, advice)


def _is_generic(found: Statement) -> bool:
    """ "Guests must sign" is a rule, while "Guests complained" and "A guest is outside" tell of some."""
    verb, rest = found.predicate[0], [each for each in found.predicate[1:] if each.tag != "adverb"]
    if found.subject.quantifier == "you":
        return verb.tag == "modal"
    if verb.tag == "modal" and verb.key != "will" or is_qualified(found.subject) and not _is_episode(found):
        return True
    if found.subject.quantifier == "a":
        is_defined = verb.key == "is" and keys(rest[:1]) in (["a"], ["an"])
        is_entitled = verb.forms.get("s") in GAINS or not {"entitled", "eligible"}.isdisjoint(keys(rest[:1]))
        is_change = verb.key == "gets" and len(rest) == 1 and rest[0].is_adjective
        return is_defined or is_entitled and not (is_past(found) or is_change or has_tag(rest, "quantifier"))
    is_somewhere = (
        verb.tag == "be" and bool(rest) and (rest[0].tag == "preposition" or rest[0].key.endswith(_PLACE_ENDINGS))
    )
    return not _is_episode(found) and not is_somewhere


def _is_episode(found: Statement) -> bool:
    verb, rest = found.predicate[0], [each for each in found.predicate[1:] if each.tag != "adverb"]
    if verb.tag == "have" and rest and (rest[0].key == "been" or "participle" in rest[0].forms):
        return True
    is_going_on = verb.tag == "be" and bool(rest) and "ing" in rest[0].forms and not rest[0].is_adjective
    return is_past(found) or is_going_on and not rest[-1].is_plural


def is_past(found: Statement) -> bool:
    verb = found.predicate[0]
    return verb.key in ("was", "were") or "past" in verb.forms and verb.forms.get("base") != verb.forms["past"]


def _checked(rule: Rule, words: Words) -> Rule:
    if has_tag(words, "amount"):
        for condition in rule.conditions:
            for part in subformulas(condition):
                if isinstance(part, Not) and not any(key.startswith("exactly") for key in keys(words)):
                    check_bounded(part, "not")
    return rule


def check_bounded(formula: Formula, link: str) -> None:
    """A bare number that must be met may be an exact figure, a minimum or a maximum."""
    for part in subformulas(formula):
        if isinstance(part, Compare) and part.op == "=":
            raise Unread(str(part.right), f'with "{link}", say "at least", "at most" or "exactly" before a number')


def restriction_parts(formula: Formula) -> list[Formula]:
    return [] if formula == TRUE else conjuncts(formula)


def _denial(formula: Formula) -> list[Formula]:
    return [negate(part) for part in formula.parts] if isinstance(formula, Or) else [negate(formula)]
