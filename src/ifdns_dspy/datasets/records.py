"""Reading JSON, JSON Lines, CSV, Excel and Parquet files as records that know where they stand in the file."""

import json
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ifdns_dspy.documents.files import read_text
from ifdns_dspy.documents.rows import csv_rows, json_rows, xlsx_rows
from ifdns_dspy.errors import InputError

MAX_BYTES = 500_000_000
_QUESTION_COLUMNS = {"question", "claim", "conclusion", "query"}


class Record(NamedTuple):
    place: str  # such as "line 12"
    fields: dict[str, Any]


def read_records(path: Path) -> Iterator[Record]:
    """The records of a file. Field names are given in lower case, with `_` for spaces and hyphens."""
    if path.suffix.lower() == ".parquet":
        return _parquet_records(path)
    if path.suffix.lower() == ".xlsx":
        rows = xlsx_rows(path, _is_header, "a header such as context, question, answer", _field_name)
        return (Record(f"row {row.line}", row.cells) for row in rows)
    text = read_text(path, MAX_BYTES)
    if path.suffix.lower() not in (".csv", ".tsv") and is_json(text):
        rows = json_rows([text], str(path), json.JSONDecoder())
    else:
        expected = "JSON, JSON Lines, or CSV with a header such as context,question,answer"
        rows = csv_rows(text, str(path), _is_header, expected, _field_name)
    return (Record(f"line {row.line}", plain_keys(row.cells)) for row in rows)


def is_json(text: str) -> bool:
    return re.match(r"\s*[\[{]", text) is not None


def plain_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {_field_name(key): value for key, value in fields.items()}


def _field_name(key: str) -> str:
    return re.sub(r"[\s_-]+", "_", key.strip().lower())


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and not _QUESTION_COLUMNS.isdisjoint(map(_field_name, cells))


def _parquet_records(path: Path) -> Iterator[Record]:
    if find_spec("pyarrow") is None:
        raise InputError(f"{path}: reading Parquet needs pyarrow; run `pip install pyarrow`")
    import pyarrow
    import pyarrow.parquet

    try:
        rows = pyarrow.parquet.read_table(path).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error})") from error
    for number, row in enumerate(rows, 1):
        yield Record(f"row {number}", plain_keys(row))
