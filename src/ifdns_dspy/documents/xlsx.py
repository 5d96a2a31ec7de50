"""The cells of an Excel workbook, as text."""

import datetime
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EmptyCell

from ifdns_dspy.errors import InputError

_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]')


class Workbook:
    """With `units`, a number is followed by the currency or unit that its format shows."""

    def __init__(self, path: Path, units: bool = False) -> None:
        self._text = _with_unit if units else _text
        self._path = path
        self._values = _open(path, data_only=True)
        self._formulas: Any = None

    def close(self) -> None:
        self._values.close()
        if self._formulas:
            self._formulas.close()

    def visible_sheets(self) -> list[str]:
        return [sheet.title for sheet in self._values.worksheets if sheet.sheet_state == "visible"]

    def early_rows(self, sheet: str, count: int) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in _rows(self._values, sheet, count)]

    def rows(self, sheet: str) -> Iterator[list[str]]:
        """Every row from the first, empty ones too."""
        formulas = self._formula_rows(sheet)
        for number, row in enumerate(_rows(self._values, sheet), 1):
            # A formula that was never calculated looks like a blank, so only a row with one needs its formulas.
            if blanks := [column for column, cell in enumerate(row) if _may_be_formula(cell)]:
                written = next(cells for at, cells in formulas if at == number)
                if place := next((written[at].coordinate for at in blanks if written[at].data_type == "f"), None):
                    raise InputError(f"the formula in {place} has no saved value; open the file and save it again")
            yield [self._text(cell) for cell in row]

    def _formula_rows(self, sheet: str) -> Iterator[tuple[int, Any]]:
        self._formulas = _open(self._path, data_only=False)
        yield from enumerate(_rows(self._formulas, sheet), 1)


def _open(path: Path, data_only: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # They are about styles and features that hold no values.
        return openpyxl.load_workbook(path, read_only=True, data_only=data_only, keep_links=False)


def _rows(book: Any, sheet: str, count: int | None = None) -> Iterator[Any]:
    book[sheet].reset_dimensions()  # Some programs state too small a size, which would cut the table short.
    return book[sheet].iter_rows(max_row=count)


def _may_be_formula(cell: Any) -> bool:
    return cell.value is None and cell.data_type == "n" and not isinstance(cell, EmptyCell)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int() | float():
            return _number(Decimal(repr(value)), cell.number_format)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


def _with_unit(cell: Any) -> str:
    text = _text(cell)
    if type(cell.value) not in (int, float) or not (unit := _unit(cell.number_format)):
        return text
    return f"{text}0 {unit}" if re.search(r"\.\d{3}$", text) else f"{text} {unit}"  # 1.234 € could be read as 1234


def _unit(number_format: str) -> str:
    """
    >>> [_unit(each) for each in ('_("$"* #,##0_)', "0 [$€-407]", '0.0 "kg"', "[$-409]0.00", '#,##0,"k"')]
    ['$', '€', 'kg', '', '']
    """
    shown = number_format.partition(";")[0]
    if re.search(r"[0#],+(?![0#,])", shown):  # It shows thousands, so its unit is not that of the stored number.
        return ""
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', shown)
    parts = re.findall(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|([$£€¥])', shown)
    return "".join(map("".join, parts)).strip(" ()+-")


def _number(value: Decimal, number_format: str) -> str:
    """Every stored digit, with the percent sign or the leading zeros that the sheet shows.

    >>> _number(Decimal("0.125"), "0%"), _number(Decimal("2134"), "00000"), _number(Decimal("1E-7"), "0.00")
    ('12.5%', '02134', '0.0000001')
    """
    if "%" in number_format and "%" in _LITERALS.sub("", number_format):
        return f"{(value * 100).normalize():f}%"
    digits = f"{value.normalize():f}"
    return digits.zfill(len(number_format)) if digits.isdigit() and not number_format.strip("0") else digits
