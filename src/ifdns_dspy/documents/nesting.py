"""Giving each sentence its place: the headings, list items and lead-ins that are open where it stands."""

import re
from typing import NamedTuple

from ifdns_dspy.documents.blocks import Block, Line
from ifdns_dspy.documents.clause import Clause, Kind
from ifdns_dspy.documents.limits import MAX_NESTING, MAX_SENTENCES
from ifdns_dspy.documents.markers import Place, is_bullet, is_decimal, label_under, places
from ifdns_dspy.documents.punctuation import (
    ends_sentence,
    is_capitalised,
    is_finished,
    needs_more,
    sentences,
    statements,
)
from ifdns_dspy.errors import InputError

# Headings that have no mark rank below Markdown's six levels.
_TITLE, _BOLD, _PLAIN, _NUMBERED = 7, 8, 9, 10
_STATES = re.compile(r" (?:is|are|was|were|has|have|must|may|can|cannot|shall|will|do|does|[<>=≤≥]=?) ")
_ASKS = re.compile(r"(?:Who|What|When|Where|Why|How|Which|If) ")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|these)\b", re.I)


class _Open(NamedTuple):
    """A heading or list item that later text may stand under."""

    label: str = ""
    headings: tuple[str, ...] = ()
    level: int = 0
    place: Place | None = None
    indent: int = -1
    item: int | None = None
    lead_in: Clause | None = None


def place_clauses(blocks: list[Block]) -> list[Clause]:
    document = _Document()
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        document.add(block, following)
    return document.clauses


class _Document:
    def __init__(self) -> None:
        self.clauses: list[Clause] = []
        self.open = [_Open()]
        self.table = _Open()
        self.columns: tuple[str, ...] = ()

    def add(self, block: Block, following: Block | None) -> None:
        if block.kind in ("header", "row"):
            self._add_row(block)
        elif level := block.level or self._implied_level(block, following):
            self._add_heading(block, level, following)
        else:
            if block.markers:
                self._open_items(block, following)
            else:
                self._close_items(block.indent)
            self._add_text(block)
        if len(self.open) > MAX_NESTING:
            raise InputError(f"line {block.lines[0].number}: lists are nested past the limit of {MAX_NESTING} levels")

    def _append(
        self, text: str, line: int, kind: Kind, under: _Open, quoted: bool, cells: tuple[str, ...] = ()
    ) -> None:
        if len(self.clauses) == MAX_SENTENCES:
            raise InputError(f"the passage has more sentences than the limit of {MAX_SENTENCES:,}")
        lead = under.lead_in
        self.clauses.append(
            Clause(
                len(self.clauses) + 1,
                text,
                line,
                kind,
                under.label,
                under.headings,
                lead.number if lead else None,
                under.item,
                quoted,
                self.columns if cells else (),
                cells,
                (*lead.lead_ins, lead.text) if lead else (),
            )
        )

    def _add_text(self, block: Block) -> None:
        if not block.lines[0].text:
            return
        under = self.open[-1]
        lead = None
        for run in statements(block.lines):
            if lead:  # A list with no markers: one item a line, after a colon.
                under = under._replace(lead_in=lead, item=len(self.clauses) + 1)
            for text, line in sentences(run):
                self._append(text, line, "sentence", under, block.quoted)
            if run[-1].text.endswith(":"):
                lead = self.clauses[-1]

    def _add_row(self, row: Block) -> None:
        if row.kind == "header":
            self._close_items(row.indent)
            self.columns = row.cells
            self.table = self.open[-1]._replace(lead_in=self._lead_in(row) or self.open[-1].lead_in)
        if any(row.cells):
            self._append(" | ".join(row.cells), row.lines[0].number, "row", self.table, row.quoted, row.cells)

    def _lead_in(self, block: Block) -> Clause | None:
        """The sentence just before a list or table, if it introduces it."""
        last = self.clauses[-1] if self.clauses else None
        if last is None or last.kind != "sentence":
            return None
        is_unfinished = not ends_sentence(last.text)
        if last.item != self.open[-1].item:
            return last if last.text.endswith(":") else None
        if is_unfinished or block.text[:1].islower():
            return last
        if block.markers and is_decimal(block.markers[0]):
            return None
        return last if last.item or _POINTS_AHEAD.search(last.text) else None

    def _close_items(self, indent: int) -> None:
        """Close the items that a paragraph at `indent` is not indented under."""
        while self.open[-1].item and self.open[-1].indent >= indent:
            self.open.pop()

    def _open_items(self, block: Block, following: Block | None) -> None:
        for index, marker in enumerate(block.markers):
            place = self._place(marker, following)
            sibling = None if index else self._close_to_sibling(marker, place, block.indent)
            parent = self.open[-1]
            if sibling and sibling.item:
                lead = sibling.lead_in
                if marker == "1." and sibling.place:  # Markdown counts for those who write "1." each time.
                    place = Place(place.series, sibling.place.value + 1)
                    marker = f"{place.value}."
            else:
                lead = parent.lead_in if index else self._lead_in(block) or parent.lead_in
            restarts = parent.level and parent.place and parent.place.series == place.series
            label = label_under("" if restarts else parent.label, marker)
            self.open.append(_Open(label, parent.headings, 0, place, block.indent, len(self.clauses) + 1, lead))

    def _place(self, marker: str, following: Block | None) -> Place:
        """Whether `(i)` is a letter or a numeral: the series that it goes on with, or that goes on from it."""
        choices = places(marker)
        after = places(following.markers[0]) if following and following.markers else []
        before = [entry.place for entry in reversed(self.open)]
        for place in choices:
            if Place(place.series, place.value + 1) in after:
                return place
        for earlier in before:
            for place in choices:
                if earlier == Place(place.series, place.value - 1):
                    return place
        return choices[0]

    def _close_to_sibling(self, marker: str, place: Place, indent: int) -> _Open | None:
        """Close the item before this one in its list, and all under it. If there is none, close what is deeper."""
        aligned, counted = [], []
        for depth in range(len(self.open) - 1, 0, -1):
            entry = self.open[depth]
            if entry.level and entry.level != _NUMBERED:
                break
            if entry.item and entry.place and entry.place.series == place.series and abs(indent - entry.indent) < 2:
                aligned.append(depth)
            elif entry.place == Place(place.series, place.value - 1):
                counted.append(depth)
        if depths := aligned + counted:
            sibling = self.open[depths[0]]
            del self.open[depths[0] :]
            return sibling
        while self.open[-1].item and not _may_hold(self.open[-1], marker, indent):
            self.open.pop()
        return None

    def _implied_level(self, block: Block, following: Block | None) -> int:
        """The level of a line that is set out as a heading with no mark, else 0."""
        if (
            following is None
            or len(block.lines) > 1
            or not block.text
            or block.quoted
            or any(map(is_bullet, block.markers))
        ):
            return 0
        line = block.lines[0]
        if not _looks_like_heading(line, following):
            return 0
        if block.markers:
            return 0 if self._is_listed(block, following) else _NUMBERED
        if self.open[-1].item and line.indent > self.open[-1].indent:
            return 0
        if not line.bold and self.clauses and self.clauses[-1].text.endswith(":"):
            return 0
        if following.level or (len(following.lines) == 1 and _is_title(following.lines[0].text)):
            return _BOLD if line.bold and not following.lines[0].bold else _TITLE
        return _BOLD if line.bold else _PLAIN

    def _is_listed(self, block: Block, following: Block) -> bool:
        """Whether a short numbered line is one of a list of such lines, and so no heading."""
        series = {place.series for place in places(block.markers[0])}
        if following.markers and series & {place.series for place in places(following.markers[0])}:
            return True
        last = self.clauses[-1] if self.clauses else None
        if last is None or last.kind != "sentence":
            return False
        top = self.open[-1]
        in_list = bool(top.item and top.place and top.place.series in series)
        return last.text.endswith(":") or (in_list and (top.lead_in is not None or not ends_sentence(last.text)))

    def _add_heading(self, block: Block, level: int, following: Block | None) -> None:
        self._close_items(-1)
        place = self._place(block.markers[0], following) if block.markers else None
        if level == _NUMBERED and place:
            self._close_numbered(block.markers[0], place)
        else:
            while self.open[-1].level >= level:
                self.open.pop()
        parent = self.open[-1]
        label = parent.label
        for marker in block.markers:
            label = label_under(label, marker)
        heading = _Open(label, parent.headings, level, place)
        self._append(block.text, block.lines[0].number, "heading", heading, block.quoted)
        self.open.append(heading._replace(headings=(*parent.headings, block.text)))

    def _close_numbered(self, marker: str, place: Place) -> None:
        for depth in range(len(self.open) - 1, 0, -1):
            entry = self.open[depth]
            if entry.level >= _TITLE and entry.place and entry.place.series == place.series:
                del self.open[depth:]
                return
        while (
            is_decimal(marker) and self.open[-1].level == _NUMBERED and not marker.startswith(self.open[-1].label + ".")
        ):
            self.open.pop()


def _may_hold(item: _Open, marker: str, indent: int) -> bool:
    """Whether a list of another series starts inside `item`."""
    if item.place and item.place.series == "-":
        return indent > item.indent
    if is_decimal(marker):
        return marker.startswith(item.label + ".")
    return indent >= item.indent


def _looks_like_heading(line: Line, following: Block) -> bool:
    starts_list = bool(following.markers) or following.kind == "header"
    if following.text[:1].islower() and not line.bold:
        return False
    if line.bold:
        introduces = starts_list and (line.text.endswith(":") or needs_more(line.text))
        return not introduces and not line.text.endswith((".", "!", ";", ",")) and len(line.text) <= 120
    stands_alone = following.lines[0].number > line.number + 1 or is_capitalised(line.text)
    if line.text.endswith(":"):
        return not starts_list and line.text.count(" ") < 3 and _is_title(line.text[:-1])
    is_text = starts_list or bool(following.level) or is_finished(following.text) or _is_title(following.text)
    return _is_title(line.text) and is_text and (stands_alone or starts_list)


def _is_title(text: str) -> bool:
    """Whether `text` is short and unpunctuated, and does not read as a statement."""
    if not text or len(text) > 100 or text.count(" ") > 11 or text[0].islower():
        return False
    if is_finished(text) or needs_more(text) or re.search(r"[a-z]{2}[.!?] |: ?[$£€\d]", text):
        return False
    return bool(_ASKS.match(text)) or not _STATES.search(f"{text} ")
