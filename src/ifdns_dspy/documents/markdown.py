"""From Markdown, with any HTML in it, to blocks. Lists are left as lines, for `items` to judge."""

import re
from bisect import bisect_right
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ifdns_dspy.documents.blocks import Block, indent_of
from ifdns_dspy.documents.html import TAGS, Page
from ifdns_dspy.documents.punctuation import is_finished, needs_more

_COMPARISON = re.compile(r">(?:=| ?[$£€]?\d(?![\d.]*[.)] |\d*\.\d+ [A-Z]))")
_TAG = re.compile(r"<!--|</?([A-Za-z][A-Za-z0-9]*)(?:\s*/?>|\s+[\w:-]+\s*=|\s+(?:hidden|open|reversed)\b)")
_QUOTE_MARKS = re.compile(r"^([ \t]*)(?:> ?)+")
_DEEPEST_QUOTE = 15  # The library drops what is nested past 20 levels.
_INTERRUPTS = ["paragraph", "reference", "blockquote"]


def markdown_blocks(text: str) -> list[Block]:
    source = text.split("\n")
    page = Page()
    for token in _parser().parse(text):
        if token.map:
            page.line = token.map[0] + 1
            page.indent = indent_of(_QUOTE_MARKS.sub(r"\1", source[token.map[0]]))
        if token.type == "inline":
            _read_inline(token, page)
        elif token.type == "html_block":
            page.read_html(token.content)
        elif token.type == "fence":
            page.line += 1
            page.start("pre")
            page.write(token.content)
            page.end("pre")
        elif token.nesting > 0:
            page.start(token.tag)
        else:
            page.end(token.tag)
    return page.finish()


def _read_inline(inline: Token, page: Page) -> None:
    first = page.line
    indents = [indent_of(line) for line in inline.content.split("\n")]
    line_starts = [end.end() for end in re.finditer("\n", inline.content)]
    for token in inline.children or []:
        if token.type in ("softbreak", "hardbreak"):
            # A code span or a link may have had line ends inside it.
            page.line = first + bisect_right(line_starts, token.meta["end"]) if token.meta else page.line + 1
            page.break_line()
            page.indent = indents[min(page.line - first, len(indents) - 1)]
        elif token.type == "html_inline" and _is_html(token.content):
            page.read_html(token.content)
        elif token.nesting > 0:
            page.start(token.tag)
        elif token.nesting < 0:
            page.end(token.tag)
        elif token.info == "escape":
            page.write_escaped(token.content)
        else:
            page.write(token.content.replace("\n", " "))


def _is_html(text: str) -> bool:
    """Whether `text` starts with a real tag, unlike "<your name>" or "a <b and c> d"."""
    match = _TAG.match(text)
    return bool(match) and (match[1] is None or match[1].lower() in TAGS)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable(["code", "list", "hr", "lheading", "text_join"])
    parser.block.ruler.at("blockquote", _blockquote, {"alt": _INTERRUPTS})
    parser.block.ruler.at("heading", _heading, {"alt": _INTERRUPTS})
    parser.block.ruler.at("html_block", _html_block, {"alt": _INTERRUPTS})
    parser.block.ruler.at("reference", _reference)
    parser.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    parser.inline.ruler.at("newline", _newline)
    parser.inline.ruler.before("strikethrough", "sign", _sign)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip() if number >= 0 else ""


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A ">" before a number, or in the middle of a sentence, means "more than"."""
    line = _line(state, start)
    if not line.startswith(">"):
        return False
    is_wrapped = silent and not is_finished(_line(state, start - 1)) and line[1:].lstrip()[:1].islower()
    if is_wrapped or _COMPARISON.match(line) or state.level >= _DEEPEST_QUOTE:
        return False
    return rules_block.blockquote(state, start, end, silent)


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A "#" in the middle of a sentence means "number"."""
    if silent and re.match(r"# [a-z\d]", _line(state, start)) and needs_more(_line(state, start - 1)):
        return False
    return rules_block.heading(state, start, end, silent)


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A short comment is left to the paragraph that it is in, so that it does not cut a sentence in two."""
    line = _line(state, start)
    if not _is_html(line) or (line.startswith("<!--") and "-->" in line):
        return False
    return rules_block.html_block(state, start, end, silent)


def _reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only an address makes a link's definition. "[Members]: free" is text."""
    is_link = re.match(r"\[[^\]^]+\]:\s*<?(?:\w+:|[./#]|\S+\.\w)", _line(state, start))
    return bool(is_link) and rules_block.reference(state, start, end, silent)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table ends at the first line with no bar, and a row with too many cells keeps the rest in its last."""
    if not rules_block.table(state, start, end, True):
        return False
    if silent:
        return True
    first_token = len(state.tokens)
    rules_block.table(
        state, start, next((at for at in range(start + 2, end) if "|" not in _line(state, at)), end), False
    )
    for line, group in groupby((token for token in state.tokens[first_token:] if token.type == "inline"), _first_line):
        cells = list(group)
        extra = escapedSplit(_line(state, line).removeprefix("|"))[len(cells) :]
        cells[-1].content = " | ".join([cells[-1].content, *(cell.strip() for cell in extra if cell.strip())])
    return True


def _first_line(token: Token) -> int:
    return token.map[0] if token.map else 0


def _newline(state: StateInline, silent: bool) -> bool:
    """Note where in its paragraph each line ends."""
    found = rules_inline.newline(state, silent)
    if found and not silent:
        state.tokens[-1].meta["end"] = state.pos
    return found


def _sign(state: StateInline, silent: bool) -> bool:
    """A star between two operands, as in 2*3, is no emphasis."""
    before, star, after = (state.src[max(at, 0) : at + 1] for at in (state.pos - 1, state.pos, state.pos + 1))
    if star != "*" or not (before.isalnum() or before in (")", "%")) or not (after.isalnum() or after in ("(", "$")):
        return False
    if not silent:
        state.pending += star
    state.pos += 1
    return True
