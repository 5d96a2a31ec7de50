"""From a PDF to blocks. A PDF stores only where letters stand, so paragraphs and headings are found from the layout."""

import logging
import re
from collections import Counter
from itertools import islice, pairwise
from math import inf
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pdfplumber
from pdfminer.pdfpage import PDFPage

from ifdns_dspy.documents.blocks import Block, Line, joined
from ifdns_dspy.documents.limits import MAX_PAGES, MAX_PASSAGE_BYTES
from ifdns_dspy.documents.markers import marker_of
from ifdns_dspy.documents.pdf_page import Printed, read_page
from ifdns_dspy.documents.punctuation import is_finished
from ifdns_dspy.errors import InputError

_PAGE_NUMBER = re.compile(r"[-– ]*\d{1,3}[-– ]*|\d+ ?(?:/|of) ?\d+|.*\bPage \d+(?: ?(?:/|of) ?\d+)?", re.I)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\d+$")
_MARGIN = 0.12  # the share of a page's height, at each end, in which a header or footer may stand
_EDGE = 50  # points from the edge, within which a lone page's margin holds only a header or footer

logging.getLogger("pdfminer").addHandler(logging.NullHandler())  # It warns of faults that do not touch the text.


class _Page(NamedTuple):
    lines: list[Printed]
    height: float


class _Column(NamedTuple):
    lines: list[Printed]
    left: float
    right: float


def pdf_blocks(path: Path) -> list[Block]:
    columns = _columns(_without_running_lines(_read_pages(path)))
    if not columns:
        raise InputError("it has no text to read; if it is a scan, run OCR on it first")
    layout = _Layout([line for column in columns for line in column.lines])
    for column in columns:
        layout.add(column)
    return layout.blocks


def _read_pages(path: Path) -> list[_Page]:
    pages = []
    characters = 0
    with pdfplumber.open(path, pages=list(range(1, MAX_PAGES + 1))) as pdf:
        if next(islice(PDFPage.create_pages(pdf.doc), MAX_PAGES, None), None):
            raise InputError(f"it has more pages than the limit of {MAX_PAGES}")
        for page in pdf.pages:
            characters += len(page.chars)
            if characters > MAX_PASSAGE_BYTES:
                raise InputError(f"its text is longer than the limit of {MAX_PASSAGE_BYTES:,} characters")
            pages.append(_Page(read_page(page), page.height))
            page.close()
    return pages


def _without_running_lines(pages: list[_Page]) -> list[list[Printed]]:
    """Each page without its header and footer, and without the entries of a table of contents."""

    def key(line: Printed, number: int) -> tuple[str, int]:
        return re.sub(rf"(?<![\d.,$£€]){number}(?![\d.,%])", "#", line.text), round(line.top / 3)

    def is_running(line: Printed, number: int, page: _Page) -> bool:
        is_repeated = repeats[key(line, number)] >= max(2, (len(pages) - 1) // 2)  # Odd and even pages may differ.
        at_edge = len(pages) == 1 and min(line.top, page.height - line.bottom) < _EDGE and not is_finished(line.text)
        return is_repeated or at_edge or bool(_PAGE_NUMBER.fullmatch(line.text))

    margins = [_in_margins(page) for page in pages]
    repeats = Counter(key(line, number) for number, lines in enumerate(margins, 1) for line in lines)
    bodies = []
    for number, (page, margin) in enumerate(zip(pages, margins, strict=True), 1):
        running = {line for line in margin if is_running(line, number, page)}
        bodies.append([line for line in page.lines if line not in running and not _CONTENTS_ENTRY.search(line.text)])
    return bodies


def _in_margins(page: _Page) -> list[Printed]:
    """The lines near the top or bottom that a gap parts from the text, and that are no larger than it."""
    lines = sorted(page.lines, key=lambda line: line.top)
    usual = median([line.size for line in lines if line.cells] or [0])
    gaps = [at for at in range(1, len(lines)) if lines[at].top - lines[at - 1].bottom > usual]
    start = max((at for at in gaps if lines[at - 1].top < _MARGIN * page.height), default=0)
    stop = min((at for at in gaps if lines[at].top > (1 - _MARGIN) * page.height), default=len(lines))
    return [line for line in lines[:start] + lines[max(start, stop) :] if line.cells and line.size <= 1.15 * usual]


def _columns(pages: list[list[Printed]]) -> list[_Column]:
    """A new column starts where the text goes back up the page, to the right of the line before."""
    runs: list[tuple[int, list[Printed]]] = []
    for lines in filter(None, pages):
        runs.append((0, [lines[0]]))
        for above, line in pairwise(lines):
            if line.bottom < above.top and line.left > above.right:
                runs.append((runs[-1][0] + 1, []))
            runs[-1][1].append(line)
    lefts: dict[int, float] = {}
    for place, lines in runs:
        lefts[place] = min([lefts.get(place, inf), *(line.left for line in lines if line.cells)])
    columns = []
    for (place, lines), following in zip(runs, [*runs[1:], (0, [])], strict=False):
        bound = lefts[following[0]] if following[0] else inf  # A title may span the next column too.
        rights = [line.right for line in lines if line.right < bound and line.cells]
        columns.append(_Column(lines, lefts[place], max(rights, default=0)))
    return columns


class _Layout:
    """Gathers lines into blocks."""

    def __init__(self, lines: list[Printed]) -> None:
        self.blocks: list[Block] = []
        sizes = Counter[float]()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._size = sizes.most_common(1)[0][0] or 10
        self._heading_sizes = sorted((size for size in sizes if size > 1.08 * self._size), reverse=True)
        steps = Counter(round(below.top - above.top) for above, below in pairwise(lines) if below.text[:1].islower())
        self._step = min((step for step in steps if step >= 0.9 * self._size), default=1.25 * self._size)
        self._previous: Printed | None = None
        self._right = 0.0
        self._header: tuple[str, ...] = ()

    def add(self, column: _Column) -> None:
        lines = column.lines
        for index, line in enumerate(lines):
            neighbours = lines[max(index - 1, 0) : index] + lines[index + 1 : index + 2]
            if line.rows:
                self._add_rows(line.rows, goes_on=index == 0)
            elif _is_row(line) and any(len(other.cells) == len(line.cells) and _is_row(other) for other in neighbours):
                self._add_rows((line.cells,), goes_on=True)
            else:
                self._add_line(line, indent=min(int((line.left - column.left) / (self._size / 2)), 80))
            self._previous, self._right = line, column.right

    def _add_rows(self, rows: tuple[tuple[str, ...], ...], goes_on: bool) -> None:
        """Rows that follow others as wide, as at the top of a page, go on with that table."""
        if not (goes_on and self.blocks and len(self.blocks[-1].cells) == len(rows[0])):
            self._header = rows[0]
            self.blocks.append(Block([Line(0, "")], "header", cells=self._header))
        body = [row for row in rows if row != self._header]
        if goes_on and body and self.blocks[-1].kind == "row" and _is_rest_of_row(body[0]):
            halves = zip(self.blocks[-1].cells, body.pop(0), strict=True)
            self.blocks[-1].cells = tuple(joined([start, rest]).strip() for start, rest in halves)
        self.blocks += [Block([Line(0, "")], "row", cells=row) for row in body]

    def _add_line(self, line: Printed, indent: int) -> None:
        if not self._goes_on(line):
            is_heading = line.size in self._heading_sizes
            level = self._heading_sizes.index(line.size) + 1 if is_heading else 0
            first = Line(0, line.text, indent, line.bold)
            self.blocks.append(Block([first], "heading" if is_heading else "text", level=level))
        elif marker_of(line.text):  # It may start an item, which `items` judges.
            self.blocks[-1].lines.append(Line(0, line.text, indent))
        else:
            last = self.blocks[-1].lines[-1]
            self.blocks[-1].lines[-1] = last._replace(text=joined([last.text, line.text]), bold=last.bold and line.bold)
        block = self.blocks[-1]
        if line.size in self._heading_sizes:  # Large print that ends as a sentence does is no heading.
            block.kind = "text" if line.text.endswith(".") else "heading"

    def _goes_on(self, line: Printed) -> bool:
        """Whether a line is the next of the last paragraph: close below it, and only because that line was full."""
        above = self._previous
        if above is None or self.blocks[-1].cells or abs(above.size - line.size) > 0.08 * line.size:
            return False
        if line.top - above.top > 1.2 * self._step * max(line.size / self._size, 1):
            return False
        if line.text[0].islower() and not marker_of(line.text) and not is_finished(above.text):
            return True
        if above.bold != line.bold and (above.bold or is_finished(above.text)):
            return False
        first_word = len(line.text.partition(" ")[0]) + 2
        return above.right + 1.25 * first_word * (line.right - line.left) / len(line.text) > self._right


def _is_rest_of_row(cells: tuple[str, ...]) -> bool:
    """Whether the first row on a page is the end of one that the page break cut."""
    return not all(cells) and all(cell[0].islower() for cell in cells if cell)


def _is_row(line: Printed) -> bool:
    return len(line.cells) > 1
