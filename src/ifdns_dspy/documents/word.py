"""From a Word document to blocks, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ifdns_dspy.documents.blocks import Block, Line, raised
from ifdns_dspy.documents.grid import Grid
from ifdns_dspy.documents.limits import MAX_PASSAGE_BYTES
from ifdns_dspy.documents.word_numbering import Numbering, by_attribute, child, setting
from ifdns_dspy.errors import InputError

_UNUSED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B9": "≠", "F03C": "<", "F03E": ">", "F0B4": "×", "F0FC": "✓", "F0FB": "✗"}
_ASIDES = ("txbxContent", "footnoteReference", "endnoteReference")
_TWIPS_A_SPACE = 120


def word_blocks(path: Path) -> list[Block]:
    document = docx.Document(str(path))
    parts = {
        relation.reltype.rpartition("/")[2]: relation.target_part
        for relation in document.part.rels.values()
        if not relation.is_external
    }
    names = ("styles", "numbering", "footnotes", "endnotes")
    return list(_Reader({name: parse_xml(parts[name].blob) for name in names if name in parts}).read(document.element))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _inside(element: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these names, through any wrappers but those of deleted text."""
    for inner in element:
        if _name(inner) in names:
            yield inner
        elif _name(inner) not in _UNUSED and not _is_contents(inner):
            yield from _inside(inner, *names)


def _is_contents(element: Any) -> bool:
    return _name(element) == "sdt" and setting(element, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents"


class _Reader:
    def __init__(self, parts: dict[str, Any]) -> None:
        self._styles = by_attribute(parts.get("styles"), "style", "styleId")
        self._numbering = Numbering(parts.get("numbering"))
        self._notes = {kind: by_attribute(parts.get(f"{kind}s"), kind, "id") for kind in ("footnote", "endnote")}
        self._asides: list[tuple[str, Any]] = []
        self._notes_read = 0
        self._characters = 0

    def read(self, body: Any) -> Iterator[Block]:
        """The blocks in order. Footnotes and text boxes follow the paragraph or table that they belong to."""
        for blocks in self._parts(body):
            yield from blocks
            asides, self._asides = self._asides, []
            for mark, aside in asides:
                for block in self.read(aside):
                    if mark and block.kind == "text":
                        block.lines[0] = block.lines[0]._replace(text=f"{mark} {block.lines[0].text}")
                        mark = ""
                    yield block

    def _parts(self, body: Any) -> Iterator[list[Block]]:
        runs: list[tuple[str, bool]] = []
        for element in _inside(body, "p", "tbl"):
            if _name(element) == "tbl":
                yield self._table(element)
                continue
            runs += self._runs(element)
            if all(child(element, "pPr", "rPr", change) is None for change in ("del", "moveFrom")):
                yield self._paragraph(element, runs)  # Otherwise its end was deleted, and it runs into the next.
                runs = []

    def _style_chain(self, style_id: str | None) -> list[Any]:
        chain = []
        while style_id in self._styles and self._styles[style_id] not in chain:
            chain.append(self._styles[style_id])
            style_id = setting(chain[-1], "basedOn")
        return chain

    def _runs(self, paragraph: Any) -> Iterator[tuple[str, bool]]:
        """The text of each run that is shown, and whether it is bold."""
        styles = self._style_chain(setting(paragraph, "pPr", "pStyle"))
        for run in _inside(paragraph, "r"):
            sources = [run, *self._style_chain(setting(run, "rPr", "rStyle")), *styles]
            if any(_is_on(sources, name) for name in ("strike", "dstrike", "vanish")):
                continue
            text = "".join(map(self._text, _inside(run, "t", "sym", *_CHARACTERS, *_ASIDES)))
            self._characters += len(text) + 1
            if self._characters > MAX_PASSAGE_BYTES:
                raise InputError(f"its text is longer than the limit of {MAX_PASSAGE_BYTES:,} characters")
            is_raised = _inherited(sources, "rPr", "vertAlign") == "superscript"
            yield raised(text) if is_raised else text, _is_on(sources, "b")

    def _text(self, element: Any) -> str:
        name = _name(element)
        if name == "t":
            return element.text or ""
        if name == "sym":
            return _SYMBOLS.get(element.get(qn("w:char"), "").upper(), "\ufffd")
        if name == "txbxContent":
            self._asides.append(("", element))
        elif name.endswith("Reference"):
            note = self._notes[name.removesuffix("Reference")].pop(element.get(qn("w:id")), None)
            if note is not None:
                self._notes_read += 1
                self._asides.append((raised(str(self._notes_read)), note))
                return self._asides[-1][0]
        return _CHARACTERS.get(name, "")

    def _paragraph(self, paragraph: Any, runs: list[tuple[str, bool]]) -> list[Block]:
        styles = self._style_chain(setting(paragraph, "pPr", "pStyle"))
        names = [(setting(style, "name") or "").lower() for style in styles]
        marker, indent = self._marker_and_indent(paragraph, styles)
        texts = [" ".join(line.split()) for line in "".join(text for text, _ in runs).split("\n") if line.strip()]
        if not texts or any(re.fullmatch(r"(toc|contents) (\d|heading)", name) for name in names[:1]):
            return []
        texts[0] = f"{marker} {texts[0]}".lstrip()
        is_bold = all(bold for text, bold in runs if text.strip())
        lines = [Line(0, text, indent, is_bold) for text in texts]
        level = _heading_level([paragraph, *styles], names)
        if level and not texts[-1].endswith((".", ";", ",", "; and", "; or")):  # Contracts number clauses as headings.
            return [Block(lines, "heading", level=level)]
        return [Block(lines, quoted=any("quot" in name for name in names))]

    def _marker_and_indent(self, paragraph: Any, styles: list[Any]) -> tuple[str, int]:
        sources = [paragraph, *styles]
        list_id = _inherited(sources, "pPr", "numPr", "numId") or "0"
        own_depth = _inherited(sources, "pPr", "numPr", "ilvl")
        depth = int(own_depth or self._numbering.level_of_style(list_id, setting(paragraph, "pPr", "pStyle")))
        level = self._numbering.level(list_id, depth)
        indents = [child(source, "pPr", "ind") for source in (paragraph, level, *styles)]
        twips = _twips(indents, "left", "start") - _twips(indents, "hanging")
        return self._numbering.next_marker(list_id, depth), min(max(twips // _TWIPS_A_SPACE, 0), 80)

    def _table(self, table: Any) -> list[Block]:
        rows = [row for row in _inside(table, "tr") if child(row, "trPr", "del") is None]
        if len(rows) == 1 and len(list(_inside(rows[0], "tc"))) == 1:  # a box around some paragraphs
            return [block for blocks in self._parts(rows[0]) for block in blocks]
        grid = Grid()
        above: dict[int, str] = {}
        for row in rows:
            grid.start_row(0)
            column = int(setting(row, "trPr", "gridBefore") or 0)
            if column:
                grid.start_cell(column)
            for cell in _inside(row, "tc"):
                span = int(setting(cell, "tcPr", "gridSpan") or 1)
                if setting(cell, "tcPr", "vMerge") not in ("", "continue"):
                    blocks = [block for blocks in self._parts(cell) for block in blocks]
                    above[column] = " ".join(" ".join(block.cells) or block.text for block in blocks)
                grid.start_cell(span, is_header=child(row, "trPr", "tblHeader") is not None)
                grid.write(above.get(column, ""))
                column += span
        return grid.blocks()


def _inherited(sources: list[Any], *path: str) -> str | None:
    """The value in the first of an element and its styles that sets it."""
    return next((value for source in sources if (value := setting(source, *path)) is not None), None)


def _is_on(sources: list[Any], name: str) -> bool:
    return _inherited(sources, "rPr", name) not in (None, "0", "false", "off")


def _twips(indents: list[Any], *names: str) -> int:
    values = (indent.get(qn(f"w:{name}"), "") for indent in indents if indent is not None for name in names)
    return next((int(value) for value in values if value.lstrip("-").isdecimal()), 0)


def _heading_level(sources: list[Any], style_names: list[str]) -> int:
    """1 for the title, one more than its own level for a heading, and 0 for other text."""
    if style_names[:1] == ["title"]:
        return 1
    outline = _inherited(sources, "pPr", "outlineLvl")
    if outline:
        return int(outline) + 2 if int(outline) < 9 else 0
    named = re.fullmatch(r"heading (\d)", style_names[0]) if style_names else None
    return int(named[1]) + 1 if named else 0
