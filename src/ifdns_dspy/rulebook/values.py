"""One value among a case's JSON facts, checked against the type and the unit of its input."""

import datetime
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from ifdns_dspy.checked.inputs import ANY_NAME, TRUTH, Slot
from ifdns_dspy.english.lexicon import singular, split_words
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.facts import plain_number, value_term
from ifdns_dspy.logic.signature import WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER
from ifdns_dspy.logic.typed.fitting import is_among, not_a_member

Types = Mapping[str, Sequence[Any] | None]

_MOST_DIGITS = 60
_SIGNS = {"$": "dollar", "£": "pound", "€": "euro", "¥": "yen", "%": "percent"}
_AMOUNT = re.compile(r"([$£€¥]?)(-?\d{1,60}(?:\.\d{1,60}|/[1-9]\d{0,59})?) ?([^\W\d][^\d,]*|%)?")


def value_schema(slot: Slot, types: Types) -> dict[str, Any]:
    members = types.get(slot.result)
    if isinstance(members, range):
        return {"type": "integer", "minimum": members[0], "maximum": members[-1]}
    if members:
        return {"type": "string" if isinstance(members[0], str) else "integer", "enum": list(members)}
    return {
        TRUTH: {"type": "boolean"},
        NUMBER: {"type": "number"},
        WHOLE: {"type": "integer", "minimum": 0},
        DATE: {"type": "string", "format": "date"},
    }.get(slot.result, {"type": "string"})


def read_value(slot: Slot, value: Any, types: Types) -> Any:
    """A truth, an exact number, a date or a name. Nothing is converted, and nothing is guessed."""
    if slot.result == TRUTH:
        if not isinstance(value, bool):
            raise InputError(f"expected true or false, found {shown(value)}")
        return value
    if slot.result == DATE:
        return _date(value)
    members = types.get(slot.result)
    if slot.result in (NUMBER, WHOLE) or (members and not isinstance(members[0], str)):
        value = plain_number(_number(slot, value))
    elif not isinstance(value, str) or not value.strip():
        raise InputError(
            f"expected a name{'' if slot.result == ANY_NAME else f' from {slot.result}'}, found {shown(value)}"
        )
    if slot.result == WHOLE and not (isinstance(value, int) and value >= 0):
        raise InputError(f"{value_term(value)} is not a whole number (0, 1, 2 and so on)")
    if members and not is_among(value, members):
        raise InputError(not_a_member(value_term(value), slot.result, members))
    return value


def _date(value: Any) -> datetime.date:
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        return value
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return datetime.date.fromisoformat(value)
    raise InputError(f"expected a date as year-month-day, such as 2025-03-31, found {shown(value)}")


def _number(slot: Slot, value: Any) -> Fraction:
    if isinstance(value, str) and (amount := _AMOUNT.fullmatch(value.strip())):
        for unit in filter(None, (amount[1], amount[3])):
            _check_unit(slot, unit)
        return Fraction(amount[2])
    if isinstance(value, Fraction):
        return value
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        exact = Decimal(int(value)) if isinstance(value, Integral) else Decimal(str(value))
        if exact.is_finite() and abs(exact.adjusted()) < _MOST_DIGITS and len(exact.as_tuple().digits) <= _MOST_DIGITS:
            return Fraction(exact)
    raise InputError(
        f"expected a number{f' of {slot.unit}' if slot.unit else ''}, such as 1200.5, found {shown(value)}"
    )


def _check_unit(slot: Slot, unit: str) -> None:
    """An input with no declared unit may have one in its name, as `owe_dollar` does."""
    stated = unit_words(unit)
    if stated != unit_words(slot.unit) and (slot.unit or stated != unit_words(slot.name)[-1:]):
        has = f"is in {slot.unit}" if slot.unit else "has no unit"
        raise InputError(f"{slot.name} {has}, and {unit!r} is never converted")


def unit_words(unit: str) -> list[str]:
    return [_SIGNS[unit]] if unit in _SIGNS else list(map(singular, split_words(unit)))


def shown(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "a list"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value[:40]) if isinstance(value, str) else str(Decimal(value) if isinstance(value, int) else value)[:40]
