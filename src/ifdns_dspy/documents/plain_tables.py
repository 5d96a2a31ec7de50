"""Tables typed with tabs, bars or runs of spaces, and no Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby

from ifdns_dspy.documents.blocks import Block, Line
from ifdns_dspy.documents.markers import marker_of
from ifdns_dspy.documents.punctuation import ends_sentence

_BORDER = re.compile(r"[-=+|: ]+")


def join_spaced_rows(blocks: list[Block]) -> Iterator[Block]:
    """The blocks, with one paragraph for each run of barred rows that have blank lines between them."""
    for is_row, group in groupby(
        blocks, lambda block: block.kind == "text" and len(block.lines) == 1 and "|" in block.text
    ):
        run = list(group)
        if is_row and len({(_width(block.lines[0]), block.quoted) for block in run}) == 1 and _width(run[0].lines[0]):
            yield Block([block.lines[0] for block in run], quoted=run[0].quoted)
        else:
            yield from run


def find_tables(paragraph: Block) -> Iterator[Block]:
    """The paragraph in pieces, with rows for each run of lines that have the same number of cells."""
    if sum(1 for line in paragraph.lines if line.cells) < 2:
        yield paragraph
        return
    text: list[Line] = []
    for width, group in groupby((line for line in paragraph.lines if not _BORDER.fullmatch(line.text)), _width):
        lines = list(group)
        if not width or len(lines) < 2:
            text += lines
            continue
        if text:
            yield Block(text, quoted=paragraph.quoted)
            text = []
        for line in lines:
            yield Block([line], "header" if line is lines[0] else "row", quoted=paragraph.quoted, cells=line.cells)
    if text:
        yield Block(text, quoted=paragraph.quoted)


def _width(line: Line) -> int:
    """The number of cells; 0 if the gap only follows a list marker or a sentence."""
    if not line.cells or marker_of(line.cells[0]):
        return 0
    return 0 if ends_sentence(line.cells[0]) and line.cells[0].count(" ") > 1 else len(line.cells)
