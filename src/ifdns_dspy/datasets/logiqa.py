"""LogiQA's own text layout: a blank line, a label, a context, a question and four options for each problem."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ifdns_dspy.datasets.records import MAX_BYTES, Record, is_json, read_records
from ifdns_dspy.documents.files import read_text
from ifdns_dspy.errors import InputError

_LETTERS = ["A", "B", "C", "D"]


def read_logiqa(path: Path) -> Iterator[Record]:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx") or is_json(text := read_text(path, MAX_BYTES)):
        yield from read_records(path)
        return
    numbered = enumerate((line.strip() for line in text.split("\n")), 1)
    for filled, block in groupby(numbered, key=lambda item: bool(item[1])):
        if not filled:
            continue
        numbers, lines = zip(*block, strict=True)
        if len(lines) != 7:
            found = f"found {len(lines)} lines"
            raise InputError(f"{path}, line {numbers[0]}: expected label, context, question and four options; {found}")
        label, context, question, *options = lines
        fields = {"label": label, "context": context, "question": question, "options": _in_letter_order(options)}
        yield Record(f"line {numbers[0]}", fields)


def _in_letter_order(options: list[str]) -> list[str]:
    """The bare options. The label names the printed letter, and some rows print their options out of order."""
    if sorted(option[0] for option in options) == _LETTERS:
        return [re.sub(r"^.[.,，、?？)]?\s*", "", option) for option in sorted(options)]
    # The translation moved a letter into its sentence ("Storehouse B.3") or lower-cased it: go by position.
    return [
        re.sub(rf"^{letter.lower()}\.|\b{letter}\.", "", option, count=1).strip()
        for letter, option in zip(_LETTERS, options, strict=True)
    ]
