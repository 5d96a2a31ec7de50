"""Rules that contradict each other for some possible case: the usual unstated exception."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import combinations, count, islice, product
from typing import Any, NamedTuple

from ifdns_dspy.logic import (
    Atom,
    Const,
    Formula,
    FragmentError,
    Listing,
    Member,
    Outcome,
    Term,
    Theory,
    Var,
    subformulas,
    substitute,
)
from ifdns_dspy.logic.backward import clauses_of, subject, unify
from ifdns_dspy.logic.comparisons import MIRRORED
from ifdns_dspy.logic.facts import NEGATED, bound_entails, plain_number, value_term
from ifdns_dspy.logic.formula import TRUE, Compare, Each, Func, Not, Num
from ifdns_dspy.logic.items import Only
from ifdns_dspy.logic.operations import negate, variables
from ifdns_dspy.logic.sorts import symbol
from ifdns_dspy.logic.typed.nodes import applications, nodes_in
from ifdns_dspy.rulebook.parts import Parts

_MOST_CASES = 16  # tried for each pair of rules
_MOST_CLASHES = 20  # reported for each predicate
_MOST_CLAUSES = 32  # taken from each premise
_DEEPEST = 8
_LONGEST_LIST = 100

Case = list[Formula]
_Limits = dict[str, list[tuple[str, Any]]]


class _Rule(NamedTuple):
    premise: int
    conclusion: Formula
    args: tuple[Term, ...]  # of the conclusion
    conditions: Case
    is_written_so: bool  # and not one reading of a choice between conclusions
    limits: _Limits  # what its conditions say of the conclusion's individuals
    bound: tuple[str, Any] | None  # what its conclusion says of a quantity, if it compares one with a number


def example(formulas: Sequence[Formula], names: Iterator[Const] | None = None) -> Case:
    """`formulas` with a new individual in the place of each variable."""
    free = dict.fromkeys(Var(name) for formula in formulas for name in variables(formula))
    terms: dict[Term, Term] = dict(zip(free, names or _new_names(), strict=False))
    return [substitute(formula, terms) for formula in formulas]


def _new_names() -> Iterator[Const]:
    return (Const(f"case{number}") for number in count(1))


def concrete(theory: Theory, case: Case) -> Iterator[Case]:
    """The ways to make `case` fit the types: an invented individual is listed in its type, or gives way to a member."""
    typed = {fact.term: fact.domain for fact in case if isinstance(fact, Member) and isinstance(fact.domain, str)}
    for fact in case if theory.signature.is_typed else ():
        for part in applications(fact):
            types = [theory.signature.parameter(symbol(part), place) for place in range(len(part.args))]
            typed |= {arg: type for arg, type in zip(part.args, types, strict=True) if type}
    invented = {term: type for term, type in typed.items() if _is_invented(term) and type in theory.signature.types}
    facts = [fact for fact in case if not (isinstance(fact, Member) and fact.term in invented)]
    finite = {term: members for term, type in invented.items() if (members := theory.members(type))}
    listed = dict.fromkeys(type for term, type in invented.items() if term not in finite)
    for others in _other_members(case) if listed else [()]:
        listings = [
            Listing(type, (*others, *(str(term) for term in invented if invented[term] == type))) for type in listed
        ]
        for members in product(*(members[:_MOST_CASES] for members in finite.values())):
            terms = dict(zip(finite, map(value_term, members), strict=True))
            yield [*(substitute(fact, terms) if terms else fact for fact in facts), *listings]


def _other_members(case: Case) -> Iterator[tuple[str, ...]]:
    """Who else to list ahead of an invented member, where a case turns on its position or on a total."""
    tests = [part for fact in case for part in nodes_in(fact) if isinstance(part, Compare) and _is_about_a_list(part)]
    figures = [int(side.value) for test in tests for side in (test.left, test.right) if isinstance(side, Num)]
    sizes = {0, *(figure + step for figure in figures for step in (-1, 0) if 0 <= figure + step <= _LONGEST_LIST)}
    return (tuple(f"other{number + 1}" for number in range(size)) for size in sorted(sizes))


def _is_about_a_list(test: Compare) -> bool:
    return any(isinstance(part, Each) or isinstance(part, Func) and part.name == "position" for part in nodes_in(test))


def _is_invented(term: Term) -> bool:
    return isinstance(term, Const) and bool(re.fullmatch("case[0-9]+", term.name))


def try_case(theory: Theory, case: Case, claim: Formula = TRUE) -> Outcome | None:
    """The outcome for `case`, or None if the semantics cannot take it as facts."""
    with suppress(FragmentError):
        return theory.prove(claim, case)
    return None


def holds_in(part: Theory | None, case: Case) -> bool:
    """Whether `case` is possible in a part of a theory, which spares a solve of the whole."""
    outcome = part and try_case(part, case)
    return bool(outcome and outcome.verdict == "true")


def clashes(parts: Parts) -> Iterator[tuple[tuple[int, ...], Case]]:
    """Premises that clash, each time with a case that shows it.

    For two rules with opposed conclusions, the cases are made of facts that no rule concludes, so that `age(x) < 18 →
    Minor(x)` and `age(x) ≥ 18 → Adult(x)` keep the rules for minors apart from those for adults.
    """
    theory = parts.theory
    rules = _rules_by_conclusion(theory)
    contested = {key: rules.get("-" + key[1:], []) for key in rules if key[0] == "+" and "-" + key[1:] in rules}
    contested |= {key: [] for key in rules if key[0] == "#" and len(rules[key]) > 1}
    final = parts.final
    without = cache(theory.without)
    reported: set[tuple[int, ...]] = set()
    for key, opposed in contested.items():
        premises = frozenset(rule.premise for rule in rules[key] + opposed)
        background = partial(without, final if premises <= final else premises)
        every = product(rules[key], opposed) if key[0] == "+" else combinations(rules[key], 2)
        found = (
            clash for pair in every if _may_clash(*pair) and (clash := _clash(pair, key, rules, parts, background))
        )
        for clashing, case in islice(found, _MOST_CLASHES):
            if clashing not in reported:
                reported.add(clashing)
                yield clashing, case


def lone_rules(parts: Parts) -> set[int]:
    """The final rules that cover cases which no other rule for that conclusion does, like the rows of a table."""
    lone = set(parts.final)
    for rules in _rules_by_conclusion(parts.theory).values():
        for rule in rules:
            if any(other.premise != rule.premise and not _are_apart(rule.limits, other.limits) for other in rules):
                lone.discard(rule.premise)
    return lone


def _are_apart(one: _Limits, other: _Limits) -> bool:
    """Whether they plainly exclude each other, which spares a solve."""
    for name, bounds in one.items():
        for op, value in other.get(name, ()):
            for bound in bounds:
                if bound[0] == op == "=":
                    if bound[1] != value:
                        return True
                elif bound_entails(bound, NEGATED[op], value):
                    return True
    return False


def _says_all_of(one: _Rule, other: _Rule) -> bool:
    """Whether the conclusion of `other` adds nothing to that of `one`, as `fee ≤ 9` adds nothing to `fee ≤ 5`."""
    if one.bound and other.bound:
        return bound_entails(one.bound, *other.bound)
    return one.conclusion == other.conclusion


def _may_clash(one: _Rule, other: _Rule) -> bool:
    if _says_all_of(one, other) or _says_all_of(other, one) or _are_apart(one.limits, other.limits):
        return False
    return one.premise != other.premise or (one.is_written_so and other.is_written_so)


def _limits(conditions: Case, args: tuple[Term, ...], members: set[str]) -> _Limits:
    """The bounds that `conditions` put on each term, and on each atom as 1 or 0, with `args` named by their places."""
    places: dict[Term, Term] = {arg: Const(f"\n{place}") for place, arg in enumerate(args) if isinstance(arg, Var)}
    limits = defaultdict(list)
    for condition in [substitute(condition, places) for condition in conditions]:
        match condition:
            case _ if variables(condition):
                continue
            case Compare(op, left, Num(value)):
                limits[str(left)].append((op, plain_number(value)))
            case Compare("=" | "!=" as op, left, Const(name)) if isinstance(left, Func) or name in members:
                limits[str(left)].append((op, name))
            case Not(Compare("=", left, Const(name))) if name in members:
                limits[str(left)].append(("!=", name))
            case Compare(op, Num(value), right):
                limits[str(right)].append((MIRRORED[op], plain_number(value)))
            case Atom() | Not(Atom()):
                limits[str(negate(condition) if isinstance(condition, Not) else condition)].append(
                    ("=", int(isinstance(condition, Atom)))
                )
    return limits


def _bound(conclusion: Formula) -> tuple[str, Any] | None:
    match conclusion:
        case Compare(op, _, Num(value)):
            return op, plain_number(value)
        case Not(Compare(op, _, Num(value))):
            return NEGATED[op], plain_number(value)
    return None


def _rules_by_conclusion(theory: Theory) -> dict[str, list[_Rule]]:
    rules = defaultdict(list)
    for index, premise in enumerate(theory.expanded):
        if isinstance(theory.lines[index], Only):
            continue
        for clause in clauses_of(premise, theory.semantics == "closed-world")[:_MOST_CLAUSES]:
            heads = [literal for literal in clause if not literal.condition]
            for head in heads:
                found = subject(head.formula)
                if found and (len(clause) > 1 or variables(head.atom) or found[0][0] == "#"):
                    conditions = [other.denial for other in clause if other is not head]
                    limits, bound = _limits(conditions, found[1], theory.signature.members), _bound(head.formula)
                    rule = _Rule(index, head.formula, found[1], conditions, len(heads) == 1, limits, bound)
                    rules[found[0]].append(rule)
    return dict(rules)


def _clash(
    pair: tuple[_Rule, _Rule], key: str, rules: dict[str, list[_Rule]], parts: Parts, background: Callable[[], Theory]
) -> tuple[tuple[int, ...], Case] | None:
    """A case that is possible in the `background` and sets off both rules."""
    theory, names = parts.theory, _new_names()
    shared: dict[Term, Term] = {}
    for mine, theirs in zip(pair[0].args, pair[1].args, strict=True):
        if isinstance(mine, Var) and mine not in shared:
            shared[mine] = next(names) if isinstance(theirs, Var) else theirs
    args = [shared.get(arg, arg) for arg in pair[0].args]
    first, second = (_conditions(rule, args, names) for rule in pair)
    if first is None or second is None:
        return None
    cases = (
        each for way in _from_inputs(first + second, rules, names, frozenset([key])) for each in concrete(theory, way)
    )
    for case in islice(cases, _MOST_CASES):
        case = list(dict.fromkeys(case))
        if any((found := subject(fact)) and found[0][1:] == key[1:] and list(found[1]) == args for fact in case):
            continue
        limits = _limits(case, (), theory.signature.members)
        if _are_apart(limits, limits) or holds_in(parts.around([*case, pair[0].conclusion]), case):
            continue
        outcome = try_case(theory, case)
        if outcome and outcome.verdict == "contradictory":
            premises = tuple(index for index in outcome.support if index < len(theory.premises))
            if len(premises) > (pair[0].premise != pair[1].premise) and _is_possible(background(), case):
                return premises, case
    return None


def _is_possible(theory: Theory, case: Case) -> bool:
    """The rule semantics take bounds as they come, so whether any figures meet them is put to the classical prover."""
    outcome = try_case(theory, case)
    if outcome is None or outcome.verdict != "true":
        return False
    if theory.semantics == "classical" or not any(
        isinstance(part, Compare) for each in case for part in subformulas(each)
    ):
        return True
    outcome = try_case(_classical(theory), case)
    return outcome is None or outcome.verdict != "contradictory"


@lru_cache(maxsize=1)
def _classical(theory: Theory) -> Theory:
    return Theory([item for item in theory.items if not isinstance(item, Only)], "classical")


def _conditions(rule: _Rule, args: Sequence[Term], names: Iterator[Const]) -> Case | None:
    binding = unify(rule.args, args)
    return None if binding is None else example([substitute(each, binding) for each in rule.conditions], names)


def _from_inputs(
    case: Case, rules: dict[str, list[_Rule]], names: Iterator[Const], above: frozenset[str]
) -> Iterator[Case]:
    """Ways to bring `case` about, with each atom that a rule concludes replaced by the conditions of such a rule."""
    options = []
    for fact in case:
        key, args = subject(fact) or ("", ())
        ways: list[Case] = []
        if isinstance(fact, Atom) and key not in above and len(above) < _DEEPEST:
            for rule in rules.get(key, ()):
                conditions = _conditions(rule, args, names) if rule.is_written_so else None
                if conditions is not None and len(ways) < _MOST_CASES:
                    ways += islice(_from_inputs(conditions, rules, names, above | {key}), _MOST_CASES - len(ways))
        options.append(ways or [[fact]])
    return ([fact for way in choice for fact in way] for choice in product(*options))
