"""The lines and ruled tables on one page of a PDF, in the order in which they were set."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pdfplumber.utils.text import extract_words

from ifdns_dspy.documents.blocks import joined, raised
from ifdns_dspy.documents.markers import marker_of
from ifdns_dspy.errors import InputError

_BOLD = re.compile(r"bold|black|heavy|demi|cmbx", re.I)
_SYMBOL_BULLET = re.compile(r"[\ue000-\uf8ff]|\(cid:\d+\)")
_MOST_STROKES = 5_000


class Printed(NamedTuple):
    """A line of text, in `cells` if wide gaps part it; or a ruled table, with its `rows`."""

    cells: tuple[str, ...]
    left: float
    right: float
    top: float
    bottom: float
    size: float = 0
    bold: bool = False
    rows: tuple[tuple[str, ...], ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def read_page(page: Any) -> list[Printed]:
    if len(page.lines) + len(page.rects) + len(page.curves) > _MOST_STROKES:
        raise InputError(f"page {page.page_number} has more drawn lines than the limit of {_MOST_STROKES:,}")
    chars = _shown_chars(page)
    _refuse_scan(page, chars)
    tables = [table for table in page.find_tables() if len(table.columns) > 1]
    within: dict[int, list[Any]] = {}
    runs = []
    for index, group in groupby(chars, lambda char: _holder(char, [table.bbox for table in tables])):
        run = list(group)
        if index is None or index not in within:
            runs.append((index, run))
        if index is not None:
            within.setdefault(index, []).extend(run)
    printed: list[Printed] = []
    for index, run in runs:
        printed += _lines(run) if index is None else [_table(tables[index], within[index])]
    if any("(cid:" in text for line in printed for row in (line.cells, *line.rows) for text in row):
        raise InputError(f"page {page.page_number} has a font that does not say what its letters are; run OCR on it")
    return _with_drawn_bullets(printed, page)


def _with_drawn_bullets(lines: list[Printed], page: Any) -> list[Printed]:
    """A browser prints a bullet as a small shape, and not as a character."""
    dots = [
        mark
        for mark in (*page.curves, *page.rects)
        if 2 < mark["width"] < 8 and abs(mark["width"] - mark["height"]) < 1
    ]

    def marked(line: Printed) -> Printed:
        for dot in dots:
            if (
                line.cells
                and line.top < dot["top"] < dot["bottom"] < line.bottom
                and 0 < line.left - dot["x1"] < 2 * line.size
            ):
                return line._replace(cells=(f"• {line.cells[0]}", *line.cells[1:]), left=dot["x0"])
        return line

    return [marked(line) for line in lines]


def _refuse_scan(page: Any, chars: list[Any]) -> None:
    pictured = sum(image["width"] * image["height"] for image in page.images)
    if len(chars) < 20 and pictured > page.width * page.height / 2:
        raise InputError(f"page {page.page_number} is a scan, with no text to read; run OCR on it first")


def _shown_chars(page: Any) -> list[Any]:
    """The characters that are neither struck out nor tagged as a page's furniture."""
    strokes = [
        ((mark["top"] + mark["bottom"]) / 2, mark["x0"], mark["x1"])
        for mark in (*page.lines, *page.rects)
        if mark["height"] < 2.5
    ]
    strokes = sorted([*strokes, *_strikeouts(page)])
    heights = [stroke[0] for stroke in strokes]

    def is_struck(char: Any) -> bool:
        baseline = char["bottom"] - (char["matrix"][5] - char["y0"])
        low, high = baseline - 0.55 * char["height"], baseline - 0.12 * char["height"]
        middle = (char["x0"] + char["x1"]) / 2
        return any(x0 <= middle <= x1 for _, x0, x1 in strokes[bisect_left(heights, low) : bisect_right(heights, high)])

    def is_furniture(char: Any) -> bool:
        return char.get("tag") == "Artifact" and not 0.12 < char["top"] / page.height < 0.88

    return [char for char in page.chars if char["upright"] and not is_struck(char) and not is_furniture(char)]


def _strikeouts(page: Any) -> Iterator[tuple[float, float, float]]:
    """The strokes that a reviewer added as annotations."""
    for note in page.annots:
        if getattr(note["data"].get("Subtype"), "name", "") == "StrikeOut":
            points = note["data"].get("QuadPoints") or note["data"]["Rect"] * 2
            for start in range(0, len(points), 8):
                xs, ys = points[start : start + 8 : 2], points[start + 1 : start + 8 : 2]
                yield page.height - sum(ys) / len(ys), min(xs), max(xs)


def _holder(char: Any, boxes: list[Any]) -> int | None:
    x, y = (char["x0"] + char["x1"]) / 2, (char["top"] + char["bottom"]) / 2
    return next((at for at, box in enumerate(boxes) if box[0] <= x < box[2] and box[1] <= y < box[3]), None)


def _table(table: Any, chars: list[Any]) -> Printed:
    """A cell that spans is repeated in each place that it covers."""
    lefts, tops = sorted({cell[0] for cell in table.cells}), sorted({cell[1] for cell in table.cells})
    covering = {
        (row, column): cell
        for cell in table.cells
        for row in range(bisect_left(tops, cell[1]), bisect_left(tops, cell[3]))
        for column in range(bisect_left(lefts, cell[0]), bisect_left(lefts, cell[2]))
    }
    inside: dict[Any, list[Any]] = {}
    for char in chars:
        row = bisect_right(tops, (char["top"] + char["bottom"]) / 2) - 1
        column = bisect_right(lefts, (char["x0"] + char["x1"]) / 2) - 1
        inside.setdefault(covering.setdefault((row, column), (row, column)), []).append(char)
    texts = {cell: joined([line.text for line in _lines(held)]) for cell, held in inside.items()}
    rows = [[texts.get(covering.get((row, at)), "") for at in range(len(lefts))] for row in range(len(tops))]
    left, top, right, bottom = table.bbox
    return Printed((), left, right, top, bottom, rows=tuple(map(tuple, rows)))


def _lines(chars: list[Any]) -> list[Printed]:
    lines: list[list[Any]] = []
    for word in extract_words(chars, use_text_flow=True, x_tolerance_ratio=0.15, return_chars=True):
        last = lines[-1][-1] if lines else None
        if last and word["top"] < last["bottom"] - 2 and word["bottom"] > last["top"] + 2 and word["x0"] > last["x0"]:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [_line(words) for words in lines]


def _line(words: list[Any]) -> Printed:
    if _SYMBOL_BULLET.fullmatch(words[0]["text"]) or _is_courier_bullet(words):
        words[0]["chars"][:] = [{**words[0]["chars"][0], "text": "•"}]
        words[0]["text"] = "•"
    has_marker = len(words) > 1 and marker_of(words[0]["text"]) == words[0]["text"]
    chars = [char for word in (words[1:] if has_marker else words) for char in word["chars"]]
    middle = sorted(chars, key=lambda char: char["size"])[len(chars) * 2 // 3]

    def text_of(word: Any) -> str:
        if not any(_is_raised(char, middle) for char in word["chars"]):
            return word["text"]
        return "".join(raised(char["text"]) if _is_raised(char, middle) else char["text"] for char in word["chars"])

    cells = [text_of(words[0])]
    for before, word in pairwise(words):
        gap = word["x0"] - before["x1"]
        if gap > 2 * middle["size"] and not (has_marker and before is words[0]):
            cells.append(text_of(word))
        else:
            cells[-1] += text_of(word) if gap < 0.1 * middle["size"] and not has_marker else f" {text_of(word)}"
    is_bold = all(_BOLD.search(char["fontname"]) for char in chars)
    size = round(middle["size"] * 2) / 2
    return Printed(tuple(cells), words[0]["x0"], words[-1]["x1"], middle["top"], middle["bottom"], size, is_bold)


def _is_courier_bullet(words: list[Any]) -> bool:
    """Word's bullet of the second level is the letter o."""
    return words[0]["text"] == "o" and "Courier" in words[0]["chars"][0]["fontname"]


def _is_raised(char: Any, usual: Any) -> bool:
    return char["size"] < 0.85 * usual["size"] and char["bottom"] < usual["bottom"] - 0.2 * usual["size"]
