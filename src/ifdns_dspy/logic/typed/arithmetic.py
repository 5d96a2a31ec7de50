"""The built-in functions on exact numbers and on dates. Each gives None where it has no value."""

import math
import operator
from datetime import date
from fractions import Fraction
from typing import Any

from ifdns_dspy.logic.budget import OutOfBudget
from ifdns_dspy.logic.comparisons import MAX_BITS
from ifdns_dspy.logic.facts import Number, plain_number

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction}


def combine(op: str, left: Number, right: Number) -> Number | None:
    if op == "/" and right == 0:
        return None
    result = _OPERATORS[op](left, right)
    if result.numerator.bit_length() > MAX_BITS or result.denominator.bit_length() > MAX_BITS:
        raise OutOfBudget(f"the limit of {MAX_BITS:,} bits for a number")
    return plain_number(result)


def shift(day: date, amount: Number, unit: str) -> date | None:
    """A day that the month lacks becomes its last.

    >>> print(shift(date(2024, 2, 29), 1, "years"))
    2025-02-28
    """
    from dateutil.relativedelta import relativedelta

    if amount.denominator != 1:
        return None
    try:
        return day + relativedelta(**{unit: int(amount)})  # type: ignore[arg-type]
    except (OverflowError, ValueError):  # outside the years 1 to 9999
        return None


def _months(start: date, end: date) -> int:
    """The greatest n with `start + n months ≤ end`."""
    months = 12 * (end.year - start.year) + end.month - start.month
    return months if (shift(start, months, "months") or end) <= end else months - 1


def _round(number: Number, places: int = 0) -> Number:
    scale = Fraction(10) ** places
    size = math.floor(abs(number) * scale + Fraction(1, 2)) / scale
    return plain_number(size if number >= 0 else -size)


FUNCTIONS: dict[str, Any] = {
    "sum": lambda *numbers: plain_number(sum(numbers)),
    "min": lambda *values: min(values, default=None),
    "max": lambda *values: max(values, default=None),
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": _round,
    "days": lambda start, end: (end - start).days,
    "weeks": lambda start, end: (end - start).days // 7,
    "months": _months,
    "years": lambda start, end: _months(start, end) // 12,
}
