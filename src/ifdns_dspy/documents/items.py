"""Cutting paragraphs into list items and headings.

Markdown knows few of the markers that people use, and takes any line that starts with one for an item.
Here a marker starts an item only where hard wrapping cannot have put it.
"""

import re
from collections.abc import Iterator

from ifdns_dspy.documents.blocks import Block, Line
from ifdns_dspy.documents.markers import Place, is_bullet, is_decimal, marker_of, places
from ifdns_dspy.documents.plain_tables import find_tables, join_spaced_rows
from ifdns_dspy.documents.punctuation import ends_sentence, is_capitalised, is_finished, needs_more

_RULE = re.compile(r"([-=*_~])(?: ?\1){2,}+")
_CITES = re.compile(r"(?:(?:section|paragraph|clause|rule|item|article)s?|\b(?:the|than|least|most))$", re.I)
_MOST_MARKERS = 5


def split_items(blocks: list[Block]) -> list[Block]:
    """The blocks, with one for each list item and with markers moved from the text to `markers`."""
    used = {place for block in blocks for line in block.lines for place in _places_at(line)}
    found: list[Block] = []
    for block in join_spaced_rows(blocks):
        if block.kind == "heading":
            heading = _start_block(block.lines[0], block, used)
            heading.lines += block.lines[1:]
            found.append(heading if heading.text else block)
            continue
        for piece in find_tables(block):
            found += _split_paragraph(piece, used) if piece.kind == "text" else [piece]
    return found


def _places_at(line: Line) -> list[Place]:
    marker = marker_of(line.text)
    return places(marker) if marker and not line.escaped else []


def _split_paragraph(paragraph: Block, used: set[Place]) -> Iterator[Block]:
    lines = paragraph.lines
    begun: dict[Place, int] = {}
    block: Block | None = None
    for line, after, has_next in zip(lines, [*lines[1:], None], _have_next(lines), strict=True):
        if _RULE.fullmatch(line.text):
            if block:
                yield _underlined(block, line.text)
            block = None
        elif block is None or _is_at_title(block, line, after) or _starts_item(line, block, begun, has_next, used):
            if block:
                yield block
            block = _start_block(line, paragraph, used)
            if block.markers:
                begun.update(dict.fromkeys(_places_at(line), line.indent))
        elif block.lines[0].text:
            block.lines.append(line)
        else:  # The marker had a line to itself.
            block.lines[0] = line._replace(indent=block.indent)
    if block:
        yield block


def _have_next(lines: list[Line]) -> list[bool]:
    """For each line, whether the next marker of its series follows before another lead-in."""
    later: set[tuple[Place, int]] = set()
    found = []
    for line in reversed(lines):
        here = [(place, line.indent if place.series == "-" else 0) for place in _places_at(line)]
        found.append(any((_step(place, 1), indent) in later for place, indent in here))
        later.update(here)
        if line.text.endswith(":") and (not here or ". " in line.text[4:]):
            later.clear()
            found[-1] = False
    return found[::-1]


def _step(place: Place, by: int) -> Place:
    return place if place.series == "-" else Place(place.series, place.value + by)


def _underlined(block: Block, rule: str) -> Block:
    is_title = len(block.lines) == 1 and not block.text.endswith(".") and not any(map(is_bullet, block.markers))
    if is_title and block.text and rule[0] in "=-":
        block.kind, block.level = "heading", 1 if rule[0] == "=" else 2
    return block


def _is_at_title(block: Block, line: Line, after: Line | None) -> bool:
    """Whether `line` is, or comes after, a line in bold or in capitals that may be a heading."""
    previous = block.lines[-1]
    if ends_sentence(previous.text) and not previous.bold:
        return line.bold or (after is not None and is_capitalised(line.text) and after.text[0].isupper())
    if len(block.lines) > 1 or block.markers or line.bold or not line.text[0].isupper():
        return False
    return previous.bold or (is_capitalised(previous.text) and not is_capitalised(line.text))


def _starts_item(line: Line, block: Block, begun: dict[Place, int], has_next: bool, used: set[Place]) -> bool:
    """Whether `line` starts an item, rather than going on with `block`."""
    marker, previous = _marker(line, used), block.lines[-1].text
    if not marker:
        return False
    if is_finished(previous) or not previous:
        return True
    if _CITES.search(previous[-12:]) and marker.isascii():
        return False
    if is_bullet(marker):
        is_capital = line.text[1:].lstrip()[:1].isupper() and not needs_more(previous)
        is_sibling = any(map(is_bullet, block.markers)) and line.indent <= block.indent + 1
        return has_next or marker not in "-+–—" or is_capital or is_sibling
    indents = [begun[before] for place in places(marker) if (before := _step(place, -1)) in begun]
    if indents:
        return line.indent <= indents[0] + 1
    is_repeat = marker == "1." and block.markers == (marker,)
    return has_next or is_repeat or (is_decimal(marker) and not needs_more(previous))


def _marker(line: Line, used: set[Place]) -> str:
    """The marker of a line. One that may be an initial or an amount ("A. Lee", "2.5 kg") needs others of its series."""
    marker = "" if line.escaped else marker_of(line.text)
    if not marker:
        return ""
    rest = line.text[len(marker) :].lstrip(' ("“')
    in_series = _is_in_series(marker, used)
    if is_decimal(marker):
        parent = marker.rstrip(".").rpartition(".")[0]
        has_parent = any(place in used for place in places(parent + "."))
        is_subclause = has_parent and (in_series or not rest[:1].islower())
        is_sentence = rest[:1].isupper() and (in_series or not rest[:2].isupper() or rest[1:2] == " ")
        return marker if is_sentence or is_subclause else ""
    if marker[0].isalpha() and marker.endswith(".") and not in_series:
        return ""
    return marker


def _is_in_series(marker: str, used: set[Place]) -> bool:
    return any(_step(place, by) in used for place in places(marker) for by in (-1, 1))


def _start_block(line: Line, within: Block, used: set[Place]) -> Block:
    markers: list[str] = []
    marker = _marker(line, used)
    while marker and len(markers) < _MOST_MARKERS:
        markers.append(marker)
        line = line._replace(text=line.text[len(marker) :].lstrip())
        marker = _marker(line, used)
        if not (marker.startswith("(") or (is_bullet(markers[-1]) and (len(marker) > 1 or marker == markers[-1]))):
            break
    if len(markers) == 1 and not line.text and len(within.lines) == 1 and not _is_in_series(markers[0], used):
        line, markers = within.lines[0], []  # It marks nothing, so it is a number or a letter.
    return Block([line], within.kind, level=within.level, markers=tuple(markers), quoted=within.quoted)
