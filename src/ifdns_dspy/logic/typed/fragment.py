"""What open-world and closed-world rules cannot take."""

from collections.abc import Iterator

from ifdns_dspy.logic.formula import (
    And,
    Atom,
    Compare,
    Const,
    Each,
    Exists,
    ForAll,
    Formula,
    Func,
    Implies,
    Member,
    Not,
    Or,
    Var,
)
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED
from ifdns_dspy.logic.typed.nodes import Distinct, applications, nodes_in, range_of
from ifdns_dspy.logic.typed.rules import Rule

_CHOICE = "a choice between conclusions (∨, ⊕, 'in' or a negated ∧)"
_QUANTIFIER = "an existential conclusion (∃) or a universal condition (∀)"


def unsupported(rule: Rule, closed: bool) -> Iterator[str]:
    """Each part of `rule` that is beyond these semantics, by name."""
    yield from _in_conclusion(rule.conclusion, True)
    for condition in rule.conditions if not closed else ():
        yield from _in_open_condition(condition, True)
    whole = rule.closed(And((*rule.conditions, rule.conclusion)))
    arguments = {arg for part in applications(whole) if isinstance(part, Atom) for arg in part.args}
    for part in nodes_in(whole):
        if isinstance(part, ForAll | Exists) and range_of(part)[0] in UNBOUNDED.keys() - {ANYTHING}:
            if Var(part.var) not in arguments:
                yield f"a variable that ranges over all numbers ({part.var})"
            elif any(isinstance(head, Atom) and _is_computed(head) for head, _ in rule.heads):
                yield "a computed argument beside a variable that ranges over numbers"


def _is_computed(atom: Atom) -> bool:
    return any(applications(arg) for arg in atom.args)


def _in_conclusion(formula: Formula, positive: bool) -> Iterator[str]:
    match formula:
        case Not(body):
            yield from _in_conclusion(body, not positive)
        case And(parts) | Or(parts) if isinstance(formula, And) == positive or not parts:
            for part in parts:
                yield from _in_conclusion(part, positive)
        case ForAll() | Exists():
            if isinstance(formula, ForAll) != positive:
                yield _QUANTIFIER
            yield from _in_conclusion(range_of(formula)[1], positive)
        case Distinct():
            yield "distinct as a conclusion"
        case Compare(op, Const(), Const()) if positive == (op == "="):
            yield "an equation between two names"
        case Compare(_, left, right):
            is_definition = type(left) is Func or type(right) is Func
            if not is_definition and any(isinstance(part, Each) for part in nodes_in(formula)):
                yield "a count or total as a conclusion"
        case Member() if not positive:
            pass
        case Atom():
            pass
        case _:
            yield _CHOICE


def _in_open_condition(formula: Formula, positive: bool) -> Iterator[str]:
    match formula:
        case Not(body):
            yield from _in_open_condition(body, not positive)
        case And(parts) | Or(parts):
            for part in parts:
                yield from _in_open_condition(part, positive)
        case Implies(left, right):
            yield from _in_open_condition(Or((Not(left), right)), positive)
        case ForAll() | Exists():
            domain, body = range_of(formula)
            if isinstance(formula, ForAll) == positive and domain in UNBOUNDED:
                yield f"{_QUANTIFIER} without a type"
            yield from _in_open_condition(body, positive)
