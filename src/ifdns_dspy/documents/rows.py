"""Rows of named cells from CSV with any common separator, Excel, JSON Lines or a JSON array, as people save them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ifdns_dspy.documents.limits import MAX_WORKBOOK_BYTES
from ifdns_dspy.documents.packages import check_unpacked_size, faults_named, require
from ifdns_dspy.errors import InputError

_GAP = re.compile(r"[\s,]*")
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    separator: str = ","


def json_rows(text: str, name: str, decoder: json.JSONDecoder) -> Iterator[Row]:
    """The objects of an array, or objects one after another, as in JSON Lines."""
    text = text.rstrip()
    position = counted = 0
    line = 1
    if text.lstrip().startswith("["):
        if not text.endswith("]"):
            raise InputError(f"{name}, line {text.count(chr(10)) + 1}: the array does not end with ]")
        text, position = text[:-1], text.index("[") + 1
    while (position := _skip_gap(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            problem = f"{error.msg} at line {error.lineno}, column {error.colno}"
            raise InputError(f"{name}, line {line}: not valid JSON ({problem})") from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{name}, line {line}: a value is too deeply nested or too long") from error
        if not isinstance(value, dict):
            raise InputError(f"{name}, line {line}: expected an object with named fields")
        yield Row(line, value)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def csv_rows(
    text: str, name: str, score: Callable[[list[str]], int], expected: str, title: Callable[[str], str] = str.strip
) -> Iterator[Row]:
    """The rows that are not empty, with each cell under the `title` of its column.

    The header is the early row with the best `score`. If none scores, the error says what was `expected`.
    """

    def reader(separator: str, strict: bool = False) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)

    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    line = 1
    try:
        choices = [
            (score(cells), separator, number)
            for separator in _SEPARATORS
            for number, cells in enumerate(islice(reader(separator), _MOST_TITLE_ROWS))
        ]
        best, separator, title_rows = max(choices, key=lambda choice: choice[0], default=(0, ",", 0))
        if not best:
            raise InputError(f"{name}: expected {expected}")
        rows = reader(separator, strict=True)
        header = [title(cell) for cell in next(islice(rows, title_rows, None))]
        line = rows.line_num + 1
        _check_titles(header, f"{name}, line {rows.line_num}")
        for cells in rows:
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"{name}, line {line}: more cells than columns; quote text that holds {separator!r}")
            if _holds_data(cells, header, title):
                yield Row(line, dict(zip(header, cells, strict=False)), separator)
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: not valid CSV ({error})") from error


def xlsx_rows(
    path: str | Path, score: Callable[[list[str]], int], expected: str, title: Callable[[str], str] = str.strip
) -> Iterator[Row]:
    """As `csv_rows`, from the visible sheet with the best header. A row's `line` is its number in the sheet.

    Cells are text: dates as ISO, numbers with every stored digit, and a percentage with its sign.
    """
    path = Path(path)
    require("openpyxl", path)
    from ifdns_dspy.documents.xlsx import Workbook

    with faults_named(path):
        check_unpacked_size(path, MAX_WORKBOOK_BYTES)
        with closing(Workbook(path)) as book:
            early = {sheet: book.early_rows(sheet, _MOST_TITLE_ROWS) for sheet in book.visible_sheets()}
            sheet, title_rows = _best_header(early, score, expected)
            header = [title(cell) for cell in early[sheet][title_rows]]
            _check_titles(header, f"row {title_rows + 1}")
            for number, cells in islice(enumerate(book.rows(sheet), 1), title_rows + 1, None):
                if any(map(str.strip, cells[len(header) :])):
                    raise InputError(f"row {number} has a cell in a column with no title")
                cells = (cells + [""] * len(header))[: len(header)]
                if _holds_data(cells, header, title):
                    yield Row(number, dict(zip(header, cells, strict=True)))


def _best_header(
    sheets: dict[str, list[list[str]]], score: Callable[[list[str]], int], expected: str
) -> tuple[str, int]:
    """The sheet that holds the table, and the number of rows above its header."""
    scores = {(sheet, number): score(cells) for sheet, rows in sheets.items() for number, cells in enumerate(rows)}
    best = max(scores.values(), default=0)
    if not best:
        raise InputError(f"expected {expected}")
    places = [place for place in scores if scores[place] == best]
    if places[0][0] != places[-1][0]:
        raise InputError(f"the sheets {places[0][0]!r} and {places[-1][0]!r} both hold a table; hide or remove one")
    return places[0]


def _check_titles(header: list[str], place: str) -> None:
    if twice := [column for column, count in Counter(header).items() if column and count > 1]:
        raise InputError(f"{place}: two columns are called {twice[0]!r}")


def _holds_data(cells: list[str], header: list[str], title: Callable[[str], str]) -> bool:
    """Whether a row is neither empty nor the header again."""
    return any(map(str.strip, cells)) and list(map(title, cells)) != header
