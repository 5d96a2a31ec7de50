"""Arithmetic on a row's inputs, worked out exactly for many rows at once."""

import decimal
import operator
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import repeat
from typing import Any

from ifdns_dspy.logic.facts import HOLDS
from ifdns_dspy.logic.tokens import UNITS
from ifdns_dspy.logic.typed.arithmetic import FUNCTIONS, combine, shift

INPUT = "input"

EXACT = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)

# Decimals are many times quicker than fractions, and as exact for everything but division.
_ON_DECIMALS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "abs": abs,
    "sum": lambda *numbers: sum(numbers),
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "floor": lambda number: number.to_integral_value(decimal.ROUND_FLOOR),
    "ceil": lambda number: number.to_integral_value(decimal.ROUND_CEILING),
    "round": EXACT.quantize,
    **HOLDS,
}
_AS_THE_PROVER: dict[str, Callable[..., Any]] = {
    **{op: partial(combine, op) for op in "+-*/"},
    **{f"plus {unit}": partial(shift, unit=unit) for unit in UNITS},
    **FUNCTIONS,
    **HOLDS,
}


def as_decimal(number: object) -> Decimal | None:
    """The same number, if it is one and its decimals end."""
    if not isinstance(number, int | Fraction):
        return None
    quotient = decimal.Context(prec=200).divide(number.numerator, number.denominator)
    return quotient if quotient == number else None


class Figure:
    """An operation on other figures and constants, or the INPUT in the column that is its one argument.

    Its `degree` is the number of inputs that are multiplied in it, which bounds its size.
    """

    def __init__(self, op: str, args: tuple[Any, ...], is_decimal: bool = False) -> None:
        self.op, self.args, self.is_decimal, self.degree = op, args, is_decimal, 1
        if op == INPUT:
            return
        degrees = [arg.degree for arg in args if isinstance(arg, Figure)]
        self.degree = sum(degrees) if op in ("*", "/") else max(degrees)
        if op == "/" and not isinstance(args[1], Figure) and args[1]:
            self.op, self.args = "*", (args[0], 1 / Fraction(args[1]))
        quick = [arg if isinstance(arg, Figure) else as_decimal(arg) for arg in self.args]
        are_decimal = all(arg.is_decimal if isinstance(arg, Figure) else arg is not None for arg in quick)
        if self.op in _ON_DECIMALS and are_decimal:
            self.is_decimal = True
            self.args = (quick[0], Decimal(1).scaleb(-(args[1:] or (0,))[0])) if op == "round" else tuple(quick)


class Figures:
    """Makes each figure once, so that equal ones are the same object."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, tuple[Any, ...]], Figure] = {}

    def of(self, op: str, *args: Any) -> Figure:
        if (op, args) not in self._made:
            self._made[op, args] = Figure(op, args)
        return self._made[op, args]


class Sheet:
    """The values of figures in some rows. `inputs` gives those of a column."""

    def __init__(self, inputs: Callable[[Any], Sequence[Any]]) -> None:
        self._inputs = inputs
        self._values: dict[Figure, Sequence[Any]] = {}

    def values(self, figure: Figure) -> Sequence[Any]:
        """None stands for no value, as after a division by zero."""
        if figure not in self._values:
            self._values[figure] = self._work_out(figure)
        return self._values[figure]

    def _work_out(self, figure: Figure) -> Sequence[Any]:
        if figure.op == INPUT:
            return self._inputs(figure.args[0])
        columns: list[Iterable[Any]] = [
            self.values(arg) if isinstance(arg, Figure) else repeat(arg) for arg in figure.args
        ]
        if figure.is_decimal:
            with decimal.localcontext(EXACT):
                return list(map(_ON_DECIMALS[figure.op], *columns))
        work = _AS_THE_PROVER[figure.op]
        rows = zip(*(map(exact, column) for column in columns), strict=False)
        return [None if any(arg is None for arg in args) else work(*args) for args in rows]


def exact(value: Any) -> Any:
    """A value as the prover holds it."""
    if type(value) is not Decimal:
        return value
    numerator, denominator = value.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)
