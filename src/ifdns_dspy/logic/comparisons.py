"""Working out a comparison from the values that are known."""

from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from ifdns_dspy.logic.budget import OutOfBudget
from ifdns_dspy.logic.facts import (
    NEGATED,
    Binding,
    Fact,
    Number,
    Pattern,
    Value,
    Witness,
    compare_values,
    fill,
    plain_number,
)
from ifdns_dspy.logic.formula import Arith, Compare, Const, Func, Num, Term, Var

MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
MAX_BITS = 2000


class Unsupported(Exception):
    """A formula that rule chaining cannot take. The message names the part."""


def argument(term: Term, numeric: Collection[str]) -> Value | tuple[str]:
    """`term` as an argument of a pattern."""
    if type(term) is Var:  # not `match`, which is several times slower, and this runs for every argument
        return (term.name,)
    if type(term) is Const and not (numeric and f"{term.name}/0" in numeric):
        return term.name
    if isinstance(term, Witness):
        return term
    if isinstance(term, Num):
        return plain_number(term.value)
    raise Unsupported(f"the computed argument {term}")


class _Linear(NamedTuple):
    """`factor * quantity + offset`"""

    quantity: Fact
    factor: Number = 1
    offset: Number = 0


class Comparison:
    """A comparison or its negation, ready to be worked out. `numeric` says which names stand for numbers."""

    def __init__(self, compare: Compare, positive: bool, numeric: Collection[str]) -> None:
        self.op = compare.op if positive else NEGATED[compare.op]
        self.formula = Compare(self.op, compare.left, compare.right)  # type: ignore[arg-type]
        self.quantities: list[Pattern] = []
        self.left = self._compile(compare.left, numeric)
        self.right = self._compile(compare.right, numeric)
        self.is_numeric = all(quantity[0][1:] in numeric for quantity in self.quantities)
        self.bound: Pattern | None = None  # the common case, `age(x) ≥ 18`, needs no working out
        if isinstance(self.left, _Linear) and isinstance(self.right, str | Number):
            self.bound = (*self.left.quantity, self.op, self.right)

    def _compile(self, term: Term, numeric: Collection[str]) -> object:
        match term:
            case Arith(op, left, right):
                return [op, self._compile(left, numeric), self._compile(right, numeric)]
            case Func(name, args):
                quantity = (f"#{name}/{len(args)}", *[argument(arg, numeric) for arg in args])
            case Const(name) if f"{name}/0" in numeric and not isinstance(term, Witness):
                quantity = (f"#{name}/0",)
            case _:
                return argument(term, numeric)
        if quantity not in self.quantities:
            self.quantities.append(quantity)
        return _Linear(quantity)

    def reduce(self, binding: Binding, known: list[Fact]) -> bool | Fact | None:
        """Its truth given the `known` bounds that are exact, else the bound that it puts on one quantity, else None."""
        values = {fact[:-2]: fact[-1] for fact in known if fact[-2] == "="}
        op, left, right = self.op, _evaluate(self.left, binding, values), _evaluate(self.right, binding, values)
        if isinstance(left, _Linear) and isinstance(right, _Linear):
            left, right = _combine("-", left, right), 0
        elif isinstance(right, _Linear):
            op, left, right = MIRRORED[op], right, left
        if left is None or right is None:
            return None
        if not isinstance(left, _Linear):
            return None if isinstance(right, _Linear) else compare_values(op, left, right)
        if isinstance(right, Number):
            value = plain_number(Fraction(right - left.offset) / left.factor)
            return (*left.quantity, op if left.factor > 0 else MIRRORED[op], value)
        is_named = isinstance(right, str) and op in ("=", "!=") and left == _Linear(left.quantity)
        return (*left.quantity, op, right) if is_named else None


def _evaluate(part: object, binding: Binding, values: dict[Fact, Value]) -> Value | _Linear | None:
    if isinstance(part, _Linear):
        quantity = fill(part.quantity, binding)
        return values.get(quantity, _Linear(quantity))
    if isinstance(part, list):
        return _combine(part[0], _evaluate(part[1], binding, values), _evaluate(part[2], binding, values))
    return binding.get(part, part)


def _combine(op: str, left: object, right: object) -> Number | _Linear | None:
    """`left op right`, or None unless that is a number or linear in one quantity."""
    if not isinstance(left, Number | _Linear) or not isinstance(right, Number | _Linear):
        return None
    quantities = {side.quantity for side in (left, right) if isinstance(side, _Linear)}
    a, b = left[1:] if isinstance(left, _Linear) else (0, left)
    c, d = right[1:] if isinstance(right, _Linear) else (0, right)
    if len(quantities) > 1 or (op == "*" and a and c) or (op == "/" and (c or not d)):
        return None
    match op:
        case "+":
            factor, offset = a + c, b + d
        case "-":
            factor, offset = a - c, b - d
        case "*":
            factor, offset = a * d + b * c, b * d
        case _:
            factor, offset = Fraction(a) / d, Fraction(b) / d
    if max(abs(offset.numerator), offset.denominator).bit_length() > MAX_BITS:
        raise OutOfBudget(f"the limit of {MAX_BITS:,} bits for a number")
    return _Linear(quantities.pop(), factor, offset) if factor else plain_number(offset)
