"""Splitting plain text and Markdown into numbered sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ifdns_dspy.documents.limits import MAX_SENTENCES
from ifdns_dspy.english.lexicon import FUNCTION_WORDS, word_set
from ifdns_dspy.errors import InputError

_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*$|\*\*([^*.]+)\*\*$")
_RULE_LINE = re.compile(r"([-=*_~`])\1{2,}\w*$")
_MARKER = re.compile(
    r"(?:[-*+•◦▪–]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|(?:\d{1,3}|[a-z])\.|\d{1,3}(?:\.\d{1,3})+\.?(?=\s+[A-Z]))\s+"
)
_END = re.compile(r"""[.!?]+["'”’)\]]*(?:\s+|(?<=[a-z]{2}[.!?])(?=[A-Z](?:[a-z]|\s)))|[。！？]+["”’」]*\s*""")
_ABBREVIATIONS = word_set("mr mrs ms dr prof st mt jr sr vs cf approx dept e.g i.e")
_BEFORE_NUMBERS = word_set("no fig art sec para")
_LEADS_TO_CONDITIONS = re.compile(r"\b(?:if|unless|when|who|provided|except|either)\b", re.I)
_FOLLOWING = re.compile(
    r"\s*(?:(?:they|he|she|it|you) (?:meets?|satisf(?:y|ies)) )?(all|each|both|any|one|either|at least one) of "
    r"(?:the following|these)(?: \w+)?(?: (?:is|are) (?:true|met)| appl(?:y|ies)| holds?)?$",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Sentence:
    number: int
    text: str
    line: int
    heading: bool = False


@dataclass
class _Block:
    """A paragraph, heading or list item, with its hard-wrapped lines."""

    line: int
    kind: str
    marker: str = ""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def split_sentences(text: str) -> list[Sentence]:
    """Every sentence of `text`, with the line on which its paragraph or list item starts.

    A list that completes its lead-in is joined to it, since its items mean nothing alone.

    >>> [s.text for s in split_sentences("Dr. Lee pays $3.50. You may vote if you:\\n- are 18, and\\n- live here.")]
    ['Dr. Lee pays $3.50.', 'You may vote if you are 18 and live here.']
    """
    sentences: list[Sentence] = []
    for block in _join_lists(list(_blocks(text))):
        heading = block.kind == "heading"
        for part in [block.text] if heading else _split_paragraph(block.lines):
            sentences.append(Sentence(len(sentences) + 1, part, block.line, heading))
        if len(sentences) > MAX_SENTENCES:
            raise InputError(f"the passage has more sentences than the limit of {MAX_SENTENCES:,}")
    return sentences


def _blocks(text: str) -> Iterator[_Block]:
    block: _Block | None = None
    for number, raw in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line = " ".join(raw.split()).lstrip("> ")
        heading, marker = _HEADING.match(line), _MARKER.match(line)
        if block and block.lines[-1].rpartition(" ")[2] in FUNCTION_WORDS - {"and", "or"} and line[:1].isdigit():
            marker = None  # "... at the age of\n18. They ..." is a wrapped line, not a clause number.
        if block and (heading or marker or not line or _RULE_LINE.match(line)):
            if line.startswith(("==", "--")) and len(block.lines) == 1 and not block.text.endswith("."):
                block.kind = "heading"
            yield block
            block = None
        if heading:
            yield _Block(number, "heading", lines=[_unformat(heading[1] or heading[2] or "")])
        elif line and not _RULE_LINE.match(line):
            block = block or _Block(number, "item" if marker else "paragraph", _style(marker[0]) if marker else "")
            block.lines.append(_unformat(line[marker.end() :] if marker else line))
    if block:
        yield block


def _style(marker: str) -> str:
    return re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", marker.strip()))


def _unformat(line: str) -> str:
    """The line without Markdown's emphasis, code marks and link targets."""
    if not re.search(r"(?<!\w)[*_`]+\w|\]\(", line):
        return line
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark", {"html": False}).parseInline(line)[0].children or []
    return "".join(token.content for token in tokens)


def _join_lists(blocks: list[_Block]) -> Iterator[_Block]:
    index = 0
    while index < len(blocks):
        block, items = blocks[index], []
        index += 1
        if block.kind != "heading" and block.text.endswith(":"):
            for item in blocks[index:]:
                if item.kind != "item" or item.marker != blocks[index].marker:
                    break
                items.append(item)
        *before, lead = _split_paragraph(block.lines) if items else [""]
        stand_alone = all(item.text[:1].isupper() and item.text.endswith(".") for item in items)
        if not items or (stand_alone and not _LEADS_TO_CONDITIONS.search(lead)):
            yield block
            continue
        index += len(items)
        joined = _complete(lead.removesuffix(":"), [item.text for item in items])
        yield from (_Block(block.line, "paragraph", lines=[text]) for text in [*before, joined])


def _complete(lead: str, items: list[str]) -> str:
    """One sentence from a lead-in and its list. Items are joined by "and" unless the text says otherwise."""
    parts = [re.fullmatch(r"(.*?)[\s,;.]*(?:\b(and|or))?[\s,;.]*", item, re.S) for item in items]
    joints = [part[2] if part else None for part in parts[:-1]]
    stated = _FOLLOWING.search(lead)
    any_of = stated[1].lower() not in ("all", "each", "both") if stated else lead.endswith(("unless", "either"))
    default = next((joint for joint in joints if joint), "or" if any_of else "and")
    text = lead[: stated.start()] if stated else lead
    for joint, part in zip(["", *(f" {joint or default}" for joint in joints)], parts, strict=True):
        item = part[1] if part else ""
        first = item.partition(" ")[0]
        text += f"{joint} {first.lower() + item[len(first) :] if first.lower() in FUNCTION_WORDS else item}"
    return text + "."


def _split_paragraph(lines: list[str]) -> list[str]:
    """Sentences end at their punctuation, and at a line end that wrapping does not explain."""
    width = max(60, *map(len, lines))
    unpunctuated = not any(_END.search(line + " ") for line in lines)
    runs = [[lines[0]]]
    for previous, line in zip(lines, lines[1:], strict=False):
        left_short = unpunctuated or len(previous) + len(line.partition(" ")[0]) < 0.7 * width
        left_open = previous.endswith((",", ";")) or previous.rpartition(" ")[2] in FUNCTION_WORDS
        if line[:1].isupper() and left_short and not left_open:
            runs.append([])
        runs[-1].append(line)
    return [sentence for run in runs for sentence in _split_run(" ".join(run))]


def _split_run(text: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(text):
        if not _ends_abbreviation(text[max(start, end.start() - 40) : end.start()], end[0], text[end.end() :][:40]):
            yield text[start : end.end()].strip()
            start = end.end()
    if text[start:].strip():
        yield text[start:].strip()


def _ends_abbreviation(before: str, mark: str, after: str) -> bool:
    if not mark.startswith(".") or not after:
        return False
    *earlier, word = before.lstrip("(").split() or [""]
    word, next_word = word.lstrip("("), after.split()[0]
    if word.lower() in _ABBREVIATIONS or (word.lower() in _BEFORE_NUMBERS and next_word[0].isdigit()):
        return True
    if "." in word and word.replace(".", "").isalpha() or word.lower() in ("etc", "inc", "ltd", "co", "min", "max"):
        return not next_word[0].isupper() or (word.isupper() and next_word.lower() not in FUNCTION_WORDS)
    # An initial stands between names ("Mary J. Blige") or opens one; "gets an A. Bob" ends a sentence.
    is_initial = len(word) == 1 and word.isupper() and (not earlier or re.fullmatch(r"[A-Z]\.", earlier[-1]))
    return bool(is_initial or (len(word) == 1 and word.isupper() and re.fullmatch(r"[A-Z]\.", next_word)))
