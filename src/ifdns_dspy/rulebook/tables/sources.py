"""A table of cases as batches of rows, read as they are needed. A cell is text, a tuple of texts, or `Nested`."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ifdns_dspy.documents.rows import (
    BATCH_ROWS,
    MAX_ROW_CHARACTERS,
    Batch,
    Row,
    Score,
    csv_batches,
    json_rows,
    xlsx_rows,
)
from ifdns_dspy.errors import InputError

_HEADER = "a header with a word of the rulebook or 'given'"
_CHUNK = 1 << 16


class Nested(str):
    """The JSON text of an object, or of a list of them."""

    __slots__ = ()


def is_workbook(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".xlsx", ".xlsm")


def file_batches(path: str | Path, score: Score) -> Iterator[Batch]:
    """The header is the early row with the best `score`."""
    if is_workbook(path):
        yield from _batched(xlsx_rows(path, score, _HEADER, units=True))
        return
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            yield from _text_batches(file, str(path), score)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8, or as .xlsx") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _text_batches(file: TextIO, name: str, score: Score) -> Iterator[Batch]:
    start = file.read(_CHUNK)
    if re.match(r"\s*(\{|\[\s*[{\]])", start):
        decoder = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_once_each)
        return _batched(json_rows(chain([start], iter(partial(file.read, _CHUNK), "")), name, decoder))
    rest = file.readline(MAX_ROW_CHARACTERS)
    if len(rest) == MAX_ROW_CHARACTERS:
        raise InputError(f"{name} has a line of more than {MAX_ROW_CHARACTERS:,} characters")
    lines = chain(re.findall(r".*\n|.+", start + rest), file)
    return csv_batches(lines, name, score, f"JSON Lines, or {_HEADER}")


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        twice = next(key for (key, _), kept in zip(pairs, [*fields, None], strict=False) if key != kept)
        raise InputError(f"an object gives {twice!r} twice")
    return fields


def record_batches(records: Iterable[Mapping[str, Any]]) -> Iterator[Batch]:
    return _batched(Row(number, dict(record)) for number, record in enumerate(records, 1))


def _batched(rows: Iterator[Row]) -> Iterator[Batch]:
    while some := list(islice(rows, BATCH_ROWS)):
        titles = dict.fromkeys(chain.from_iterable(row.cells for row in some))
        columns: dict[str, Any] = {str(title): [_cell(row.cells.get(title)) for row in some] for title in titles}
        yield Batch([row.line for row in some], columns)


def _cell(value: Any) -> str | tuple[str, ...]:
    if type(value) is str:
        return value
    if isinstance(value, list | tuple) and not any(isinstance(each, Mapping | list | tuple) for each in value):
        return tuple(map(_text, value))
    if isinstance(value, Mapping | list | tuple):
        return Nested(json.dumps(value, default=_text))
    return _text(value)


def _text(value: Any) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)
