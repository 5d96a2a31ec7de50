"""A table of text, and its forms for a terminal, Markdown and CSV. Text stays text in each."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ifdns_dspy.views.terminal import plain, spreadsheet_cell


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 2  # how many columns, from the left, hold names and not figures
    is_grouped: bool = False  # whether only rows with the same first cell may be compared

    def as_text(self) -> str:
        lines = [[_one_line(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligns = self._by_column("<", ">")
        body = [
            "  ".join(f"{cell:{align}{width}}" for cell, align, width in zip(line, aligns, widths, strict=True))
            for line in lines
        ]
        starts = self.group_starts()
        spaced = [("\n" if place in starts else "") + line.rstrip() for place, line in enumerate(body, -1)]
        return "\n".join([plain(self.title), *spaced, plain(self.note)]).rstrip()

    def group_starts(self) -> set[int]:
        """The places of the rows whose first cell differs from the one above."""
        if not self.is_grouped:
            return set()
        return {place for place, (above, row) in enumerate(pairwise(self.rows), 1) if above[0] != row[0]}

    def as_markdown(self) -> str:
        header, *rows = ([_markdown(cell) for cell in row] for row in (self.header, *self.rows))
        body = "\n".join(f"| {' | '.join(row)} |" for row in (header, self._by_column("---", "---:"), *rows))
        return f"## {_markdown(self.title)}\n\n{body}\n\n{_markdown(self.note)}".rstrip()

    def as_csv(self) -> str:
        file = io.StringIO()
        csv.writer(file).writerows([spreadsheet_cell(cell) for cell in row] for row in (self.header, *self.rows))
        return file.getvalue()

    def _by_column(self, text: str, figure: str) -> list[str]:
        return [text if column < self.text_columns else figure for column in range(len(self.header))]


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def _one_line(text: str) -> str:
    return plain(" ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(text))
