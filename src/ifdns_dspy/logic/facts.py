"""Ground facts as plain tuples, which hash and compare far faster than formulas, and a store of them.

    ("+Likes/2", "ann", "bob")     Likes(ann, bob)
    ("-Likes/2", "ann", "bob")     ¬Likes(ann, bob)
    ("#age/1", "ann", ">=", 18)    age(ann) ≥ 18: a bound on the quantity ("#age/1", "ann")
    ("∈", "ann")                   ann is an individual

A pattern is a fact with slots such as `("x",)` among its arguments. A binding gives slots their values.
"""

import datetime
import operator
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from ifdns_dspy.logic.formula import Atom, Compare, Const, Date, Formula, Func, Not, Num, Term

if TYPE_CHECKING:
    from ifdns_dspy.logic.rules import Rule


@dataclass(frozen=True, slots=True)
class Witness(Const):
    """An individual without a name of its own. It may be the same as any other."""


Number = int | Fraction
Value = str | Number | datetime.date | Witness
Fact = tuple[Any, ...]
Pattern = tuple[Any, ...]
Binding = dict[Any, Any]

FALSUM: Fact = ("⊥",)
INDIVIDUAL = "∈"
NEGATED = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
HOLDS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Reason(NamedTuple):
    """Why a fact holds. An assumption has no premises and no parents."""

    premises: tuple[int, ...] = ()
    parents: tuple[Fact, ...] = ()
    rule: "Rule | None" = None
    binding: Binding | None = None


ASSUMED = Reason()


def fill(pattern: Pattern, binding: Binding) -> Pattern:
    return tuple(map(binding.get, pattern, pattern))


def match(pattern: Pattern, fact: Fact, binding: Binding) -> Binding | None:
    """`binding`, extended so that `pattern` becomes `fact`, if it can be."""
    binding = binding.copy()
    for wanted, found in zip(pattern, fact, strict=True):
        if wanted != found and (type(wanted) is not tuple or binding.setdefault(wanted, found) != found):
            return None
    return binding


def opposite(fact: Fact) -> Fact:
    if fact[0][0] == "#":
        return (*fact[:-2], NEGATED[fact[-2]], fact[-1])
    return (("-" if fact[0][0] == "+" else "+") + fact[0][1:], *fact[1:])


def plain_number(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def value_term(value: Value) -> Term:
    if isinstance(value, Witness):
        return value
    if isinstance(value, datetime.date):
        return Date(value)
    return Const(value) if isinstance(value, str) else Num(Fraction(value))


def fact_formula(fact: Fact) -> Formula:
    kind, name = fact[0][0], fact[0][1:].rpartition("/")[0]
    if kind == "#":
        _, *args, op, value = fact
        return Compare(op, Func(name, tuple(map(value_term, args))) if args else Const(name), value_term(value))
    atom = Atom(name, tuple(map(value_term, fact[1:])))
    return atom if kind == "+" else Not(atom)


def compare_values(op: str, left: Value, right: Value) -> bool | None:
    """Whether `left op right`, or None if the values do not settle it. Different names are different individuals."""
    if isinstance(left, Number) and isinstance(right, Number):
        return HOLDS[op](left, right)
    if isinstance(left, datetime.date) and isinstance(right, datetime.date):
        return HOLDS[op](left, right)
    if op in ("=", "!=") and (left == right or (isinstance(left, str) and isinstance(right, str))):
        return HOLDS[op](left, right)
    return None


def bound_entails(known: Fact, op: str, value: Value) -> bool:
    """Whether the quantity that `known` bounds must be `op value`."""
    known_op, known_value = known[-2:]
    if known_op == "=":
        return bool(compare_values(op, known_value, value))
    if known_op == "!=":
        return op == "!=" and known_value == value
    side = known_op[0]
    if op != "!=" and op[0] != side:
        return False
    may_touch = known_op == side or op == side + "="
    return bool(compare_values(side + "=" if may_touch else side, known_value, value))


class Facts:
    """Facts in order of arrival, each with its reason. Facts that cannot hold together bring in FALSUM."""

    def __init__(self) -> None:
        self.reasons: dict[Fact, Reason] = {}
        self.order: list[Fact] = []
        self.bounds: dict[Fact, list[Fact]] = defaultdict(list)
        self.trail: list[list] = []  # each list that was appended to, so that the append can be undone

    def add(self, fact: Fact, reason: Reason) -> None:
        if fact in self.reasons:
            return
        rivals = self.rivals(fact)
        self.reasons[fact] = reason
        self.order.append(fact)
        if fact[0][0] == "#":
            self.append(self.bounds[fact[:-2]], fact)
        if rivals:
            self.add(FALSUM, Reason((), (fact, *rivals)))

    def append(self, items: list, item: Any) -> None:
        items.append(item)
        self.trail.append(items)

    def rivals(self, fact: Fact) -> tuple[Fact, ...]:
        """Known facts that together rule `fact` out; none if it is possible."""
        kind = fact[0][0]
        if kind in "+-":
            rival = opposite(fact)
            return (rival,) if rival in self.reasons else ()
        if kind != "#" or not self.bounds.get(fact[:-2]):
            return ()
        if rival := self.entailing(opposite(fact)):
            return (rival,)
        squeeze = tuple((*fact[:-2], op, fact[-1]) for op in (">=", "<=", "!=") if op != fact[-2])
        return squeeze if len(squeeze) == 2 and all(bound in self.reasons for bound in squeeze) else ()

    def entailing(self, fact: Fact) -> Fact | None:
        """A known fact that makes `fact` true."""
        if fact in self.reasons:
            return fact
        if fact[0][0] == "#":
            for known in self.bounds.get(fact[:-2], ()):
                if known[-2] != "!=" and bound_entails(known, fact[-2], fact[-1]):
                    return known
        return None

    def exact(self, quantities: list[Fact]) -> list[Fact]:
        """The facts that give `quantities` a value, for those that have one."""
        values = ([bound for bound in self.bounds.get(quantity, ()) if bound[-2] == "="] for quantity in quantities)
        return [found[0] for found in values if found]

    def ancestry(self, fact: Fact) -> dict[Fact, Reason]:
        """`fact` and all that it rests on."""
        found = {fact: self.reasons[fact]}
        pending = [fact]
        while pending:
            for parent in found[pending.pop()].parents:
                if parent not in found:
                    found[parent] = self.reasons[parent]
                    pending.append(parent)
        return found

    def premises_behind(self, fact: Fact) -> list[int]:
        return sorted({premise for reason in self.ancestry(fact).values() for premise in reason.premises})
