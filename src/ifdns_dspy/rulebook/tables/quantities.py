"""The numbers or dates in one column, read by the type and the unit of its input."""

import datetime
import re
from collections.abc import Collection
from decimal import Decimal
from itertools import filterfalse
from typing import Any

from ifdns_dspy.checked.inputs import Slot
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.signature import WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER
from ifdns_dspy.rulebook.tables.spellings import EMPTY, Amount, date_order, read_amount, read_date
from ifdns_dspy.rulebook.values import Types, read_value, unit_words

Quantity = Decimal | datetime.date

_MOST_KEPT = 50_000
_PLAIN = {  # what Decimal reads rightly as it stands
    NUMBER: re.compile(r"(?!-?[1-9]\d{0,2}\.\d{3}\Z)-?\d{1,30}(?:\.\d{1,30})?"),
    WHOLE: re.compile(r"\d{1,30}"),
}
_CURRENCIES = {"$": "dollar", "usd": "dollar", "£": "pound", "gbp": "pound", "€": "euro", "eur": "euro", "¥": "yen"}


class CellError(InputError):
    """`cell` is the one at fault."""

    def __init__(self, cell: Any, reason: object) -> None:
        super().__init__(str(reason))
        self.cell = cell


class Quantities:
    """`remark` is what the title has in brackets. `sentences` are those of the rules that use the input."""

    def __init__(self, slot: Slot, types: Types, remark: str, sentences: str, separator: str) -> None:
        self.slot, self._types, self._sentences, self._separator = slot, types, sentences, separator
        self.currency = ""  # the one in the cells, where the rulebook names none
        self._marks: set[str] = set()  # the decimal marks that cells have shown
        self._relied_on: dict[str, str] = {}  # a cell that could be read two ways, by the mark that it was read with
        self._kept: dict[Any, Quantity | None] = {}
        self._order = date_order(remark) if slot.result == DATE else ""
        if remark and not self._order and remark.lower() != slot.result:
            self._check_unit(remark.removeprefix("in "))

    def read(self, cells: Collection[Any]) -> dict[Any, Any]:
        """The value in each of the different `cells`, or None if it is empty. Raises CellError."""
        if nested := [cell for cell in cells if type(cell) is not str]:
            raise CellError(nested[0], "expected one value, found a list or an object")
        pattern = _PLAIN.get(self.slot.result)
        odd = list(filterfalse(pattern.fullmatch, cells) if pattern else cells)
        plain = list(filterfalse(set(odd).__contains__, cells)) if odd else cells
        if "." not in self._marks and (cell := next((cell for cell in plain if "." in cell), None)):
            self._note_mark(".", cell)
        values: dict[Any, Any] = dict(zip(plain, map(Decimal, plain), strict=True))
        if len(self._kept) > _MOST_KEPT:
            self._kept.clear()
        self._read_new([cell for cell in odd if cell not in self._kept])
        return values | {cell: self._kept[cell] for cell in odd}

    def _read_new(self, cells: list[str]) -> None:
        """A cell that can be read two ways waits until the others have shown their decimal mark."""
        amounts = {}
        cell = ""
        try:
            for cell in cells:
                if cell.strip().lower() in EMPTY:
                    self._kept[cell] = None
                elif self.slot.result == DATE:
                    self._kept[cell] = read_date(cell.strip(), self._order)
                else:
                    amounts[cell] = amount = read_amount(cell)
                    for unit in amount.units:
                        self._check_unit(unit)
                    if len(amount.readings) == 1:
                        self._note_mark(next(iter(amount.readings)), cell)
            for cell, amount in amounts.items():
                number = self._reading(cell, amount)
                read_value(self.slot, number, self._types)
                self._kept[cell] = number
        except InputError as error:
            raise CellError(cell, error) from error

    def _note_mark(self, mark: str, cell: str) -> None:
        self._marks.add(mark)
        for other, earlier in self._relied_on.items():
            if other != mark:
                raise CellError(cell, f"{cell!r} has another decimal mark than {earlier!r} was read with; use one")

    def _reading(self, cell: str, amount: Amount) -> Decimal:
        if len(set(amount.readings.values())) == 1:
            return next(iter(amount.readings.values()))
        marks = self._marks
        has_whole_units = self.slot.result != NUMBER or any(unit.lower() in _CURRENCIES for unit in amount.units)
        if self._separator == "," and (marks or not ("." in cell and has_whole_units)):
            marks = marks | {"."}  # Where the comma is a decimal mark, spreadsheets put something else between cells.
        if len(marks) != 1:
            raise InputError(f"{cell!r} could have a decimal mark or a thousands separator; drop it, or add a 0")
        (mark,) = marks
        self._relied_on.setdefault(mark, cell)
        return amount.readings[mark]

    def _check_unit(self, unit: str) -> None:
        """An input with no declared unit may have one in its name, its meaning, or the signs in its rules."""
        slot, stated = self.slot, _unit(unit)
        if stated == (_unit(slot.unit) or _unit(slot.name)[-1:]) or (not slot.unit and self._is_implied(stated)):
            return
        if slot.unit:
            raise InputError(f"{slot.name} is in {slot.unit}, and {unit!r} is never converted")
        words = _unit(f"{slot.name} {slot.meaning} {self._sentences}")
        named = {currency for sign, currency in _CURRENCIES.items() if sign in words or currency in words}
        if unit.lower() in _CURRENCIES and named <= set(stated) and self.currency in ("", stated[0]):
            self.currency = "" if named else stated[0]
            return
        advice = f"if it is in that unit, declare so with @input, as in -> number {unit}"
        raise InputError(f"{unit!r} may not be the unit of {slot.name}, and is never converted; {advice}")

    def _is_implied(self, stated: list[str]) -> bool:
        meaning = _unit(self.slot.meaning)
        if "in" in meaning:
            return meaning[meaning.index("in") + 1 :] == stated
        return self.slot.name.lower() == "age" and stated == ["year"] and "month" not in _unit(self._sentences)


def _unit(text: str) -> list[str]:
    """The words, signs and figures of `text`, spelt alike for a sign and its word, and for singular and plural."""
    parts = re.findall(r"[^\W\d]+|\d+|[^\w\s.]", text)
    words = (word for part in parts for word in unit_words(part) or [part])
    return [_CURRENCIES.get(word, word) for word in words]
