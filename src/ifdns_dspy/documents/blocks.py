"""What every format is read into: paragraphs, headings and rows, as a reader sees them."""

import re
from typing import Literal, NamedTuple

_GAP = re.compile(r" {0,2}\t| {3,}")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


BlockKind = Literal["text", "heading", "header", "row"]


class Line(NamedTuple):
    number: int
    text: str
    indent: int = 0
    bold: bool = False
    escaped: bool = False
    """Its first word is text, even if it looks like a list marker."""
    cells: tuple[str, ...] = ()
    """Its pieces, if bars, tabs or wide gaps part it."""


class Block:
    """A paragraph with its hard-wrapped lines, a heading of some `level`, or a row of `cells`."""

    __slots__ = ("cells", "kind", "level", "lines", "markers", "quoted")

    def __init__(
        self,
        lines: list[Line],
        kind: BlockKind = "text",
        *,
        level: int = 0,
        markers: tuple[str, ...] = (),
        quoted: bool = False,
        cells: tuple[str, ...] = (),
    ) -> None:
        self.lines = lines
        self.kind: BlockKind = kind
        self.level = level
        self.markers = markers
        self.quoted = quoted
        self.cells = cells

    @property
    def text(self) -> str:
        return joined([line.text for line in self.lines])

    @property
    def indent(self) -> int:
        return self.lines[0].indent


def spaced(texts: list[str]) -> list[str]:
    """Wrapped lines, each with the space that its end stands for. A break inside "full-time" stands for none."""
    return [
        text
        if text.endswith("-") and text[-2:-1].isalnum() and not after.startswith(("and ", "or ", "to "))
        else text + " "
        for text, after in zip(texts, texts[1:], strict=False)
    ] + texts[-1:]


def joined(texts: list[str]) -> str:
    return "".join(spaced(texts))


def raised(text: str) -> str:
    """Digits as superscripts, so that $40 with footnote 1 does not become $401."""
    return text.translate(_RAISED)


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def cells_of(line: str) -> tuple[str, ...]:
    line = line.strip()
    if "|" in line:
        pieces = line.removeprefix("|").removesuffix("|").split("|")
    elif "\t" in line or "   " in line:
        pieces = [piece for piece in _GAP.split(line) if piece.strip()]
    else:
        return ()
    return tuple(" ".join(piece.split()) for piece in pieces) if len(pieces) > 1 else ()


def plain_blocks(text: str) -> list[Block]:
    """The paragraphs of a text with no markup."""
    blocks = [Block([])]
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.split():
            blocks[-1].lines.append(Line(number, " ".join(words), indent_of(line), cells=cells_of(line)))
        elif blocks[-1].lines:
            blocks.append(Block([]))
    return [block for block in blocks if block.lines]
