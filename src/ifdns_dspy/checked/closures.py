"""The closure that a text's requirements for something are all that it takes."""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, ForAll, Formula, Implies, Not, Var, conjoin, conjuncts, negate, substitute
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import for_all, strip_universals, variables
from ifdns_dspy.logic.typed.nodes import nodes_in


def sufficiency(name: str, clauses: Sequence[int], rules: Sequence[Entry]) -> Formula:
    """The rule that concludes `name` from all that the rules citing `clauses` require of it.

    It is made from those rules, so a model cannot leave out a part of one.

    >>> from ifdns_dspy.logic import parse
    >>> rules = ["∀x (Joins(x) → age(x) > 17)", "∀y (Banned(y) → ¬Joins(y))"]
    >>> print(sufficiency("Joins", [1], [Entry(parse(rule), numbers=(1,)) for rule in rules]))
    ∀x (age(x) > 17 ∧ ¬Banned(x) → Joins(x))
    """
    head, conditions = None, []
    for rule in rules:
        if rule.formula is None or set(clauses).isdisjoint(rule.numbers):
            continue
        for atom, required in _requirements(name, rule.formula):
            if any(rule.label in other.overrides and not _mentions(other.formula, name) for other in rules):
                raise InputError("enough takes no requirement that an exception lifts; fold the exception into it")
            head = head or atom
            conditions.append(_about(head, atom, required))
    if head is None:
        raise InputError(f"no formula that cites those clauses is a requirement {name} → … or a bar … → ¬{name}")
    return for_all(variables(head), Implies(conjoin(dict.fromkeys(conditions)), head))


def closed_by(assumption: Formula, rules: Sequence[Entry]) -> set[str]:
    """The names that `assumption` concludes from something that one of `rules` requires of them."""
    cases = [case for rule in rules if rule.formula for case in _cases(rule.formula)]
    closed = set()
    for conditions, conclusion in _cases(assumption):
        if isinstance(conclusion, Atom):
            limits = filter(None, (_limit(conclusion.name, *case) for case in cases))
            if any(set(names_in([required])) <= set(names_in(conditions)) for _, required in limits):
                closed.add(conclusion.name)
    return closed


def _mentions(formula: Formula | None, name: str) -> bool:
    return formula is not None and any(each.text == name for each in names_in([formula]))


def _is_named(formula: Formula, name: str) -> TypeGuard[Atom]:
    return isinstance(formula, Atom) and formula.name == name


def _cases(rule: Formula, conditions: Sequence[Formula] = ()) -> Iterator[tuple[Sequence[Formula], Formula]]:
    """Each conclusion of a rule, with its conditions."""
    for part in conjuncts(strip_universals(rule)[1]):
        if isinstance(part, Implies):
            yield from _cases(part.right, [*conditions, *conjuncts(part.left)])
        elif isinstance(part, ForAll):
            yield from _cases(part, conditions)
        else:
            yield conditions, part


def _requirements(name: str, rule: Formula) -> Iterator[tuple[Atom, Formula]]:
    """A rule may also conclude `name`, or deny it of someone. Any other use might limit it unseen, and is refused."""
    for conditions, conclusion in _cases(rule):
        is_denial = isinstance(conclusion, Not) and _is_named(conclusion.body, name)
        rest = conditions if is_denial or _is_named(conclusion, name) else [*conditions, conclusion]
        if limit := _limit(name, conditions, conclusion):
            yield limit
        elif any(_mentions(part, name) for part in rest):
            raise InputError(f"enough cannot tell what {rule} requires; write it as {name} → … or … → ¬{name}")


def _limit(name: str, conditions: Sequence[Formula], conclusion: Formula) -> tuple[Atom, Formula] | None:
    """The atom called `name` in a requirement or a bar, and what must hold for it."""
    for atom in conditions:
        if _is_named(atom, name):
            others = [condition for condition in conditions if condition is not atom]
            return atom, Implies(conjoin(others), conclusion) if others else conclusion
    if conditions and isinstance(conclusion, Not) and _is_named(conclusion.body, name):
        return conclusion.body, negate(conjoin(conditions))
    return None


def _about(head: Atom, atom: Atom, required: Formula) -> Formula:
    """`required`, which is said of the arguments of `atom`, as said of those of `head`."""
    renamed = {own: shared for own, shared in zip(atom.args, head.args, strict=False) if isinstance(own, Var)}
    if substitute(atom, renamed) != head:  # pyright: ignore[reportArgumentType]
        raise InputError(f"enough needs the same arguments in each requirement, but there are {head} and {atom}")
    inner = {part for part in nodes_in(required) if isinstance(part, Var) and part not in renamed}
    if not inner.isdisjoint(renamed.values()):
        raise InputError(f"enough needs the same variables in each requirement, but there are {head} and {atom}")
    others = [name for name in variables(required) if Var(name) not in renamed]
    return substitute(for_all(others, required), renamed)  # pyright: ignore[reportArgumentType]
