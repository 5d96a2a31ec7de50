"""What the rest of a text shows about its kinds: that a suspended member is a member, and the parcel a parcel."""

from collections.abc import Iterable, Iterator

from ifdns_dspy.english.grammar.boundaries import head_noun
from ifdns_dspy.english.grammar.rules import Rule
from ifdns_dspy.english.grammar.subjects import Subject, X
from ifdns_dspy.english.grammar.tokens import Word, keys
from ifdns_dspy.english.nouns import is_being, is_person
from ifdns_dspy.english.reader.exceptions import Line
from ifdns_dspy.english.signs import GRADES
from ifdns_dspy.logic.formula import Atom, Formula
from ifdns_dspy.logic.operations import conjoin, conjuncts, disjoin, map_atoms, subformulas

_IS_A = (["is", "a"], ["is", "an"])


def predicates_in(formulas: Iterable[Formula]) -> set[str]:
    return {part.name for formula in formulas for part in subformulas(formula) if isinstance(part, Atom)}


def split_compounds(lines: list[Line], known: set[str]) -> None:
    """In a rule's conditions, "suspended members" takes in each member who is suspended.

    That needs the text to call someone suspended. The reverse is never assumed: a former member is no member.
    """
    compounds = [(line, parts) for line in lines if line.rules and (parts := _compound(line))]
    if not compounds:
        return
    rules = [rule for line in lines for rule in line.rules]
    concluded = known | predicates_in(rule.conclusion for rule in rules)
    used = concluded | predicates_in(condition for rule in rules for condition in rule.conditions)
    for line, parts in compounds:
        whole = Atom("".join(parts), (X,))
        if used.issuperset(parts[:-1]):
            both = conjoin([Atom(name, (X,)) for name in (parts[-1], *parts[:-1])])
            meaning = disjoin([whole, both]) if whole.name in concluded else both
            line.rules = [_replaced(rule, whole, meaning) for rule in line.rules]


def _compound(line: Line) -> list[str]:
    """The names of the adjectives and then the noun of a rule's subject."""
    subject = next((each.subject for each in line.statements if each.subject.quantifier), None)
    if subject is None or len(subject.words) < 2:
        return []
    words = subject.words if subject.words[0].tag == "open" else subject.words[1:]
    noun, _ = head_noun(words)
    count = 0
    while count < len(noun) - 1 and _holds_alone(noun[count], noun[-1]):
        count += 1
    names = [each.spelt for each in noun]
    return [*names[:count], "".join(names[count:])] if count else []


def _holds_alone(modifier: Word, head: Word) -> bool:
    """A heavy box is heavy, but a heavy smoker need not be."""
    return "participle" in modifier.forms or modifier.is_adjective and ("-" in modifier.key or not is_being(head.key))


def _replaced(rule: Rule, whole: Atom, meaning: Formula) -> Rule:
    conditions = [map_atoms(each, lambda atom: meaning if atom == whole else atom) for each in rule.conditions]
    return rule._replace(conditions=tuple(part for each in conditions for part in conjuncts(each)))


def add_implied_kinds(lines: list[Line], known: set[str]) -> None:
    """The first fact about "the parcel" or "Parcel 4" also says that it is a parcel, if a rule speaks of parcels."""
    kinds = known | {
        word.spelt
        for line in lines
        for each in line.statements
        if each.subject.quantifier
        for word in each.subject.words
    }
    conditions = known | predicates_in(each for line in lines for rule in line.rules for each in rule.conditions)
    # "The lion is a toy" says what it really is.
    seen = {each.subject.terms for line in lines for each in line.statements if keys(each.predicate[:2]) in _IS_A}
    for line in lines:
        if line.problem or len(line.rules) != 1 or line.rules[0].conditions or not line.statements:
            continue
        fact, subject = line.rules[0], line.statements[0].subject
        if wider := [
            each for each in _wider_kinds(line) if each.name in conditions and each not in conjuncts(fact.conclusion)
        ]:
            fact = line.rules[0] = fact._replace(conclusion=conjoin([*conjuncts(fact.conclusion), *wider]))
        if (kind := own_kind(subject)) in kinds and subject.terms not in seen and not fact.is_general:
            seen.add(subject.terms)
            implied = Atom(kind, subject.terms)
            if implied not in subformulas(fact.conclusion):
                line.rules[0] = fact._replace(conclusion=conjoin([implied, *conjuncts(fact.conclusion)]))


def _wider_kinds(line: Line) -> Iterator[Atom]:
    """That someone who is said to be a part-time porter is a porter."""
    for each in line.statements:
        match each.predicate:
            case [_, _, grade, noun] if (
                keys(each.predicate[:2]) in _IS_A and grade.key in GRADES and is_person(noun.key)
            ):
                if isinstance(each.formula, Atom) and each.formula in conjuncts(line.rules[0].conclusion):
                    yield Atom(noun.spelt, each.formula.args)


def own_kind(subject: Subject) -> str:
    """`Parcel`, for "the parcel", "the red parcel" and "Parcel 4"."""
    words = [each for each in subject.words if each.key not in GRADES]
    if len(words) != 2 or subject.quantifier or subject.owned:
        return ""
    first, second = words
    if first.key == "the":
        return second.spelt if second.tag == "open" and not second.is_plural else ""
    return first.spelt if second.amount else ""
