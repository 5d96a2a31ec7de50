"""The closure that a text's requirements for something are all that it takes."""

from collections.abc import Sequence

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Atom, Formula, Implies, Not, Var, conjoin, conjuncts, negate, substitute
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import for_all, strip_universals, variables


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
        for atom, required in filter(None, (_requirement(name, part) for part in conjuncts(rule.formula))):
            if any(rule.label in other.overrides and not _mentions(other, name) for other in rules):
                raise InputError("enough takes no requirement that an exception lifts; fold the exception into it")
            head = head or atom
            conditions.append(_about(head, atom, required))
    if head is None:
        raise InputError(f"no formula that cites those clauses is a requirement {name} → … or a bar … → ¬{name}")
    return for_all(variables(head), Implies(conjoin(dict.fromkeys(conditions)), head))


def _mentions(rule: Entry, name: str) -> bool:
    return any(each.text == name for each in names_in(filter(None, [rule.formula])))


def _requirement(name: str, rule: Formula) -> tuple[Atom, Formula] | None:
    """The atom called `name` in a rule that limits it, and what must hold for it."""
    conditions, conclusion = [], strip_universals(rule)[1]
    while isinstance(conclusion, Implies):
        conditions += conjuncts(conclusion.left)
        conclusion = strip_universals(conclusion.right)[1]
    for atom in conditions:
        if isinstance(atom, Atom) and atom.name == name:
            others = [condition for condition in conditions if condition is not atom]
            return atom, Implies(conjoin(others), conclusion) if others else conclusion
    for denial in conjuncts(conclusion):
        if conditions and isinstance(denial, Not) and isinstance(denial.body, Atom) and denial.body.name == name:
            return denial.body, negate(conjoin(conditions))
    return None


def _about(head: Atom, atom: Atom, required: Formula) -> Formula:
    """`required`, which is said of the arguments of `atom`, as said of those of `head`."""
    renamed = {own: shared for own, shared in zip(atom.args, head.args, strict=False) if isinstance(own, Var)}
    if substitute(atom, renamed) != head:  # pyright: ignore[reportArgumentType]
        raise InputError(f"enough needs the same arguments in each requirement, but there are {head} and {atom}")
    others = [name for name in variables(required) if Var(name) not in renamed]
    return substitute(for_all(others, required), renamed)  # pyright: ignore[reportArgumentType]
