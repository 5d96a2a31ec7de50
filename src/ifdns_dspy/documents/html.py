"""From HTML's tags and text to blocks: what a reader of the page sees, less what is struck out."""

import re
from collections.abc import Mapping
from html.parser import HTMLParser
from typing import NamedTuple

from ifdns_dspy.documents.blocks import Block, Line, cells_of, indent_of, raised
from ifdns_dspy.documents.grid import Grid
from ifdns_dspy.documents.limits import MAX_OPEN_TAGS
from ifdns_dspy.documents.markers import marker_of, ordinal
from ifdns_dspy.errors import InputError

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_STRUCK = {"del", "s", "strike"}
_UNSEEN = {"script", "style", "template", "noscript", "title", "nav", "svg", "button", "select", "iframe"}
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr", "source", "area", "base", "embed", "track"}
_BLOCKS = {*_HEADINGS, "p", "div", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "hr", "section", "article"}
_BLOCKS |= {"main", "aside", "header", "footer", "details", "summary", "figure", "figcaption", "caption", "address"}
_BLOCKS |= {"body", "html", "head", "form", "center", "fieldset", "legend"}
_TABLE = {"table", "thead", "tbody", "tfoot", "tr", "th", "td", "colgroup"}
_INLINE = {"a", "b", "strong", "i", "em", "u", "ins", "span", "font", "sup", "sub", "small", "big", "code", "kbd"}
_INLINE |= {"mark", "abbr", "cite", "q", "time", "label", "tt"}
TAGS = _STRUCK | _UNSEEN | _VOID | _BLOCKS | _TABLE | _INLINE

# A tag that ends an open one of these kinds, looking no further out than the tags in the second set.
_ENDS = {
    "li": ({"li"}, {"ul", "ol"}),
    "dt": ({"dt", "dd"}, {"dl"}),
    "dd": ({"dt", "dd"}, {"dl"}),
    "td": ({"td", "th"}, {"table"}),
    "th": ({"td", "th"}, {"table"}),
    "tr": ({"tr"}, {"table"}),
    "tbody": ({"thead", "tbody"}, {"table"}),
}
_NOT_SHOWN = re.compile(r"line-through|display:\s*none|visibility:\s*hidden")
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_STYLES |= {"lower-roman": "i", "upper-roman": "I"}


class _Element(NamedTuple):
    """An open tag, with what it and those around it do to the text inside."""

    tag: str = ""
    line: int = 0
    unused: bool = False
    bold: bool = False
    quoted: bool = False
    raised: bool = False
    level: int = 0
    indent: int = 0


class Page:
    """Takes tags and text in order, and gives blocks. `line` and `indent` say where in the source the next text is."""

    def __init__(self) -> None:
        self.line = 1
        self.indent = 0
        self._blocks: list[Block] = []
        self._open = [_Element()]
        self._lines: list[Line] = []
        self._words: list[str] = []
        self._current: Line | None = None
        self._counters: list[tuple[str, int]] = []
        self._marker = ""
        self._grid: Grid | None = None
        self._tables = 0

    def open_tags(self) -> list[str]:
        return [element.tag for element in self._open]

    def read_html(self, html: str) -> None:
        if html.rfind("<!--") > html.rfind("-->"):
            line = self.line + html.count("\n", 0, html.rfind("<!--"))
            raise InputError(f"line {line}: a comment starts with <!-- and never ends")
        first = self.line
        parser = _Parser(self)
        parser.feed(html)
        parser.close()
        self.line = first + html.count("\n")

    def finish(self) -> list[Block]:
        for element in self._open:
            if element.tag in _STRUCK:
                raise InputError(f"line {element.line}: <{element.tag}> is never closed, so all after it is struck out")
        self._close_from(1)
        self._end_block()
        return self._blocks

    def start(self, tag: str, attributes: Mapping[str, str] | None = None) -> None:
        attributes = attributes or {}
        self._end_implied(tag)
        outer = self._open[-1]
        is_unseen = tag in _UNSEEN and not (tag == "button" and outer.level)  # A heading may open its section.
        unused = outer.unused or is_unseen or tag in _STRUCK or _is_hidden(attributes)
        if not unused:
            self._begin(tag, attributes)
        if tag in _VOID:
            return
        if len(self._open) > MAX_OPEN_TAGS:
            raise InputError(f"line {self.line}: tags are nested past the limit of {MAX_OPEN_TAGS} levels")
        self._open.append(
            _Element(
                tag,
                self.line,
                unused,
                bold=outer.bold or tag in ("b", "strong", "summary"),
                quoted=outer.quoted or tag in ("blockquote", "pre"),
                raised=outer.raised or tag == "sup",
                level=_HEADINGS.get(tag, outer.level),
                indent=outer.indent + (4 if tag in ("ul", "ol") else 0),
            )
        )

    def end(self, tag: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag != tag:
                continue
            struck = [element for element in self._open[depth + 1 :] if element.tag in _STRUCK]
            self._close_from(depth)
            if tag == "p":  # Markdown ends a paragraph at a blank line, but the writer's <del> goes on.
                self._open += struck
            return

    def write(self, text: str) -> None:
        for index, part in enumerate(text.split("\n")):
            if index:
                self.line += 1
                self._wrap(part)
            self._write_words(part)

    def write_escaped(self, text: str) -> None:
        in_first_word = not any(" " in words for words in self._words[:5]) and len(self._words) < 5
        self._write_words(text)
        if self._current and in_first_word:
            self._current = self._current._replace(escaped=True)

    def break_line(self) -> None:
        if self._grid and self._grid.in_cell:
            self._grid.write(" ")
        elif self._current:
            raw = "".join(self._words)
            self._lines.append(self._current._replace(text=" ".join(raw.split()), cells=cells_of(raw)))
        self._current, self._words = None, []

    def _wrap(self, next_line: str) -> None:
        if self._open[-1].tag != "pre":
            self.break_line()
            return
        if not self._current:
            self._end_block()
        self.break_line()
        self.indent = indent_of(next_line)

    def _write_words(self, text: str) -> None:
        element = self._open[-1]
        if element.unused:
            return
        if element.raised:
            text = raised(text)
        if self._grid and self._grid.in_cell:
            self._grid.write(text)
            return
        if text.strip() and self._current is None:
            self._start_line(text, element)
        elif text.strip() and self._current and self._current.bold and not element.bold:
            self._current = self._current._replace(bold=False)
        if self._current:
            self._words.append(text)

    def _start_line(self, text: str, element: _Element) -> None:
        indent = element.indent or self.indent
        if self._marker:
            indent = max(0, indent - 4)
            if self._marker != "•" or not marker_of(text.strip()):
                self._words.append(f"{self._marker} ")
            self._marker = ""
        is_marker = text.strip() == marker_of(text.strip())
        self._current = Line(self.line, "", indent, element.bold or is_marker)

    def _end_block(self) -> None:
        self.break_line()
        if self._lines:
            element = self._open[-1]
            kind = "heading" if element.level else "text"
            self._blocks.append(Block(self._lines, kind, level=element.level, quoted=element.quoted))
            self._lines = []

    def _end_implied(self, tag: str) -> None:
        if tag == "p" == self._open[-1].tag:
            self._close_from(len(self._open) - 1)
        ended, bounds = _ENDS.get(tag, ((), ()))
        for depth in range(len(self._open) - 1, 0, -1) if ended else ():
            if self._open[depth].tag in bounds:
                return
            if self._open[depth].tag in ended:
                self._close_from(depth)
                return

    def _begin(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self.break_line()
        elif tag == "img":
            self._write_words(attributes.get("alt", ""))
        elif tag in _BLOCKS or tag in _TABLE:
            self._end_block()
        if tag in ("ol", "ul"):
            self._counters.append((_series(tag, attributes), _whole(attributes, "start")))
        elif tag == "li":
            self._begin_item(attributes)
        elif tag == "table":
            self._tables += 1
            self._grid = self._grid or Grid(self.indent, self._open[-1].quoted)
        elif self._grid and self._tables == 1 and tag == "tr":
            self._grid.start_row(self.line)
        elif self._grid and self._tables == 1 and tag in ("td", "th"):
            self._grid.start_cell(_whole(attributes, "colspan"), _whole(attributes, "rowspan"), tag == "th")

    def _begin_item(self, attributes: Mapping[str, str]) -> None:
        series, value = self._counters[-1] if self._counters else ("", 1)
        value = _whole(attributes, "value", value)
        self._counters[-1:] = [(series, value + 1)]
        self._marker = f"{ordinal(value, series)}." if series else "•"
        if self._grid and self._grid.in_cell:
            self._grid.write(f"{self._marker} ")
            self._marker = ""

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            if not self._open[-1].unused:
                self._conclude(self._open[-1].tag)
            self._open.pop()

    def _conclude(self, tag: str) -> None:
        if tag in _BLOCKS or tag in _TABLE:
            self._end_block()
        if tag in ("ol", "ul"):
            del self._counters[-1:]
        elif tag == "li":
            self._marker = ""
        elif self._grid and self._tables == 1 and tag in ("td", "th"):
            self._grid.end_cell()
        elif self._grid and tag == "table":
            self._tables -= 1
            if not self._tables:
                self._blocks += self._grid.blocks()
                self._grid = None


class _Parser(HTMLParser):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._lines_before = page.line - 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._page.line = self._lines_before + self.getpos()[0]
        self._page.start(tag, {name: value or "" for name, value in attrs})

    def handle_endtag(self, tag: str) -> None:
        self._page.end(tag)

    def handle_data(self, data: str) -> None:
        self._page.line = self._lines_before + self.getpos()[0]
        self._page.write(data)


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return attributes.get("hidden") not in (None, "until-found") or bool(
        _NOT_SHOWN.search(attributes.get("style", "").lower())
    )


def _series(tag: str, attributes: Mapping[str, str]) -> str:
    """The first number of a list's series, or "" for bullets."""
    styled = [first for style, first in _LIST_STYLES.items() if style in attributes.get("style", "")]
    if tag == "ul":
        return ""
    return styled[0] if styled else attributes.get("type", "1")


def _whole(attributes: Mapping[str, str], name: str, default: int = 1) -> int:
    value = attributes.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 5 else default
