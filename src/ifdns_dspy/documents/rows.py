"""Rows of named cells from CSV with any common separator, Excel, JSON Lines or a JSON array, as people save them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ifdns_dspy.documents.limits import MAX_WORKBOOK_BYTES
from ifdns_dspy.documents.packages import check_unpacked_size, faults_named, require
from ifdns_dspy.errors import InputError

BATCH_ROWS = 2048
MAX_ROW_CHARACTERS = 10_000_000

_GAP = re.compile(r"[\s,]*")
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_MOST_TITLE_LINES = 200

Score = Callable[[list[str]], int]
Title = Callable[[str], str]


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]


class Batch(NamedTuple):
    """Rows that follow one another, by column."""

    lines: Sequence[int]
    columns: dict[str, Sequence[Any]]
    separator: str = ","


def json_rows(chunks: Iterable[str], name: str, decoder: json.JSONDecoder) -> Iterator[Row]:
    """The objects of an array, or objects one after another, as in JSON Lines. `chunks` are the text, in order."""
    stream = _JsonStream(iter(chunks), name, decoder)
    is_array = stream.peek() == "["
    if is_array:
        stream.advance(stream.position + 1)
    while stream.peek() not in ("", "]" if is_array else ""):
        yield stream.row()
    if is_array:
        ending = stream.peek()
        stream.advance(stream.position + len(ending))
        if not ending or stream.peek():
            raise InputError(f"{name}, line {stream.line}: the array does not end with ]")


class _JsonStream:
    def __init__(self, chunks: Iterator[str], name: str, decoder: json.JSONDecoder) -> None:
        self.chunks, self.name, self.decoder = chunks, name, decoder
        self.text, self.position, self.line = "", 0, 1

    def advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def _read_on(self) -> bool:
        if chunk := next(self.chunks, ""):
            self.text, self.position = self.text[self.position :] + chunk, 0
        return bool(chunk)

    def peek(self) -> str:
        """The next character after any spaces and commas, or "" at the end."""
        while gap := _GAP.match(self.text, self.position):
            self.advance(gap.end())
            if self.position < len(self.text) or not self._read_on():
                break
        return self.text[self.position : self.position + 1]

    def row(self) -> Row:
        line = self.line
        while True:
            try:
                value, end = self.decoder.raw_decode(self.text, self.position)
                break
            except json.JSONDecodeError as error:
                if len(self.text) - self.position > MAX_ROW_CHARACTERS or not self._read_on():
                    place = line + self.text.count("\n", self.position, error.pos)
                    problem = f"{error.msg} at line {place}, column {error.colno}"
                    raise InputError(f"{self.name}, line {line}: not valid JSON ({problem})") from error
            except InputError as error:
                raise InputError(f"{self.name}, line {line}: {error}") from error
            except (RecursionError, ValueError) as error:
                raise InputError(f"{self.name}, line {line}: a value is too deeply nested or too long") from error
        if not isinstance(value, dict):
            raise InputError(f"{self.name}, line {line}: expected an object with named fields")
        self.advance(end)
        return Row(line, value)


def csv_rows(text: str, name: str, score: Score, expected: str, title: Title = str.strip) -> Iterator[Row]:
    """The rows of `csv_batches`, one by one."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for batch in csv_batches(io.StringIO(text), name, score, expected, title):
        for line, *cells in zip(batch.lines, *batch.columns.values(), strict=True):
            yield Row(line, dict(zip(batch.columns, cells, strict=True)))


def csv_batches(
    lines: Iterator[str], name: str, score: Score, expected: str, title: Title = str.strip
) -> Iterator[Batch]:
    """The rows that are not empty, with each column under its `title`. A short row ends in empty cells.

    The header is the early row with the best `score`. If none scores, the error says what was `expected`.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    early = list(islice(lines, _MOST_TITLE_LINES))
    rows: list[list[str]] = []
    start = 1
    try:
        choices = [
            (score(cells), separator, number)
            for separator in _SEPARATORS
            for number, cells in enumerate(islice(_reader(early, separator, strict=False), _MOST_TITLE_ROWS))
        ]
        best, separator, title_rows = max(choices, key=lambda choice: choice[0], default=(0, ",", 0))
        if not best:
            raise InputError(f"{name}: expected {expected}")
        reader = _reader(chain(early, lines), separator, strict=True)
        header = [title(cell) for cell in next(islice(reader, title_rows, None))]
        _check_titles(header, f"{name}, line {reader.line_num}")
        while True:
            start, rows = reader.line_num + 1, []
            rows.extend(islice(reader, BATCH_ROWS))  # After an error, this holds the rows before it.
            if not rows:
                return
            has_breaks = reader.line_num - start >= len(rows)
            starts = _starts(rows, start)[:-1] if has_breaks else range(start, start + len(rows))
            if (batch := _batch(starts, rows, header, title, separator, name)).lines:
                yield batch
    except csv.Error as error:
        raise InputError(f"{name}, line {_starts(rows, start)[-1]}: not valid CSV ({error})") from error


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _starts(rows: list[list[str]], start: int) -> list[int]:
    """The line on which each row starts, and the next row too."""
    starts = [start]
    for cells in rows:
        starts.append(starts[-1] + 1 + "".join(cells).count("\n"))
    return starts


def _batch(
    lines: Sequence[int], rows: list[list[str]], header: list[str], title: Title, separator: str, name: str
) -> Batch:
    width = len(header)
    if set(map(len, rows)) == {width}:
        columns = [list(map(itemgetter(column), rows)) for column in range(width)]
        if {"", header[0]}.isdisjoint(map(title, columns[0])):  # so no row is empty, or the header again
            return Batch(lines, dict(zip(header, columns, strict=True)), separator)
    kept = {}
    for line, cells in zip(lines, rows, strict=True):
        if any(map(str.strip, cells[width:])):
            raise InputError(f"{name}, line {line}: more cells than columns; quote text that holds {separator!r}")
        cells = (cells + [""] * width)[:width]
        if _holds_data(cells, header, title):
            kept[line] = cells
    return Batch(list(kept), dict(zip(header, zip(*kept.values(), strict=True), strict=False)), separator)


def xlsx_rows(
    path: str | Path, score: Score, expected: str, title: Title = str.strip, units: bool = False
) -> Iterator[Row]:
    """As `csv_rows`, from the visible sheet with the best header. A row's `line` is its number in the sheet.

    Cells are text: dates as ISO, numbers with every stored digit, and a percentage with its sign. With `units`, a
    number also has the currency or unit that its format shows.
    """
    path = Path(path)
    require("openpyxl", path)
    from ifdns_dspy.documents.xlsx import Workbook

    with faults_named(path):
        check_unpacked_size(path, MAX_WORKBOOK_BYTES)
        with closing(Workbook(path, units)) as book:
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


def _best_header(sheets: dict[str, list[list[str]]], score: Score, expected: str) -> tuple[str, int]:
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


def _holds_data(cells: list[str], header: list[str], title: Title) -> bool:
    """Whether a row is neither empty nor the header again."""
    return any(map(str.strip, cells)) and list(map(title, cells)) != header
