"""From blocks to Markdown that reads back as the same blocks."""

import re

from ifdns_dspy.documents.blocks import Block, Line
from ifdns_dspy.documents.markers import is_bullet, marker_of

_MARKUP = re.compile(r"[\\`*|]|~(?=~)|(?<=~)~|(?<!\w)_|\](?=[(:])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|^[#>]|(?<= )#+$")


def as_markdown(blocks: list[Block]) -> str:
    parts = []
    for block in blocks:
        margin = "> " if block.quoted else ""
        parts.append("\n" if block.kind == "row" else "\n\n")
        parts.append("\n".join(margin + line for line in _lines(block)))
    return "".join(parts).lstrip("\n") + "\n"


def _lines(block: Block) -> list[str]:
    if block.kind == "heading":
        return [f"{'#' * min(block.level, 6)} {_escaped(block.text)}"]
    if block.kind == "text":
        return [" " * line.indent + _line(line, block.quoted) for line in block.lines]
    rows = [map(_escaped, block.cells)]
    if block.kind == "header":
        rows.append(map(_escaped, ["---"] * len(block.cells)))
    return [f"{' ' * block.indent}| {' | '.join(row)} |" for row in rows]


def _line(line: Line, quoted: bool) -> str:
    marker = marker_of(line.text)
    if marker and is_bullet(marker):
        return f"- {_escaped(line.text[1:].lstrip())}"
    text = _escaped(line.text)
    if line.bold:
        return f"**{text}**"
    if quoted and not marker and re.match(r"[$£€\d]", text):  # "> 18" would be read as "more than 18".
        return f"&#{ord(text[0])};{text[1:]}"
    return text


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: "\\" + mark[0], text)
