"""Reading and writing the text of a `.logic` file. What was read and not changed is written back as it was."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import Atom, Const, Formula
from ifdns_dspy.logic.items import Comment, Entry, Expectation, Fingerprints, Item, Setting, Word
from ifdns_dspy.logic.parser import ParseError, parse
from ifdns_dspy.logic.theory import SEMANTICS

FORMAT = "1"
_SETTINGS = {"format": (FORMAT,), "semantics": SEMANTICS}
_VERDICTS = ("true", "false", "unknown", "contradictory")
_CONTINUATIONS = ("also", "problem", "doubt")
_QUOTED = r'"[^"]*+"|“[^“”]*+”'
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^#])*+")
_DIRECTIVE = re.compile(r"\s*@(\w*)\s*")
_COMMENT_COLUMN = 60


def read_items(text: str, name: str) -> list[Item]:
    """The items in `text`. `name` says in an error where it came from."""
    groups: list[list[tuple[int, str]]] = []
    for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
        directive = _DIRECTIVE.match(line)
        if groups and directive and directive[1].lower() in _CONTINUATIONS:
            groups[-1].append((number, line))
        else:
            groups.append([(number, line)])
    items = []
    settings: set[str] = set()
    for (number, line), *continuations in groups:
        at = number
        try:
            item = _read_line(line, number)
            if isinstance(item, Setting):
                if item.name in settings:
                    raise ParseError(f"@{item.name} is given twice", 1)
                settings.add(item.name)
            if continuations:
                at = continuations[0][0]
                item = _continued(item, [text for _, text in continuations])
        except ParseError as error:
            raise InputError(f"{name}, line {at}, {error}") from error
        object.__setattr__(item, "spelling", "\n".join([line, *(text for _, text in continuations)]))
        items.append(item)
    return items


def _read_line(line: str, number: int) -> Item:
    start = line.lstrip()
    if not start or start[0] == "#":
        return Comment(start[1:].strip(), line=number)
    if start[0] == "?":
        draft, _, sentence = start[1:].partition("#")
        return Entry(None, _one_line(sentence), draft=draft.strip(), line=number)
    end = _code_length(line)
    sentence = _one_line(line[end + 1 :])
    directive = _DIRECTIVE.match(line)
    if not directive:
        return Entry(parse(line[:end]), sentence, line=number)
    kind, offset = directive[1].lower(), directive.end()
    value = line[offset:end].strip().lower()
    if kind == "format" or kind == "semantics":
        if value not in _SETTINGS[kind]:
            raise ParseError(f"expected {' or '.join(_SETTINGS[kind])} after @{kind}, found {value[:40]!r}", offset + 1)
        return Setting(kind, value, line=number)
    if kind == "source" or kind == "written":
        return Fingerprints(kind, tuple(value.split()), line=number)
    if kind == "none" and not value:
        return Entry(None, sentence, no_logic=True, line=number)
    if kind == "word":
        return _read_word(line, offset, number)
    if kind == "expect":
        return _read_expectation(line[:end], offset, number)
    kinds = "@format, @semantics, @word, @expect, '@none  # sentence', or @also, @problem or @doubt under a formula"
    raise ParseError(f"expected {kinds}", line.index("@") + 1)


def _code_length(line: str) -> int:
    before = _BEFORE_COMMENT.match(line)
    return before.end() if before else 0


def _continued(item: Item, lines: list[str]) -> Entry:
    if not isinstance(item, Entry):
        raise ParseError("@also, @problem and @doubt belong directly under a formula or a ? line", 1)
    texts: dict[str, list[str]] = {kind: [] for kind in _CONTINUATIONS}
    for directive in filter(None, map(_DIRECTIVE.match, lines)):
        texts[directive[1].lower()].append(_one_line(directive.string[directive.end() :].removeprefix("#")))
    return replace(item, also=tuple(texts["also"]), reasons=tuple(texts["problem"]), doubts=tuple(texts["doubt"]))


def _read_word(line: str, offset: int, number: int) -> Word:
    (start, end), *rest = _split(line, offset, ":")
    match _parse_part(line, start, end):
        case Atom(name, args) if rest and all(isinstance(arg, Const) for arg in args):
            return Word(name, tuple(map(str, args)), line[end + 1 :].strip(), line=number)
    raise ParseError("expected a name and its meaning, as in: @word Eligible(x): x may apply", offset + 1)


def _read_expectation(line: str, offset: int, number: int) -> Expectation:
    verdict, colon, _ = line[offset:].partition(":")
    if not colon or verdict.strip().lower() not in _VERDICTS:
        raise ParseError(f"expected one of {', '.join(_VERDICTS)}, and then ':'", offset + 1)
    claim, *rest = _split(line, offset + len(verdict) + 1, r"(?<=\s)(?i:given)(?=\s)")
    given = read_formulas(line, rest[0][0]) if rest else []
    return Expectation(verdict.strip().lower(), _parse_part(line, *claim), tuple(given), line=number)


def read_formulas(text: str, offset: int = 0) -> list[Formula]:
    """The formulas in `text` from `offset` on, which are separated by semicolons."""
    return [_parse_part(text, start, end) for start, end in _split(text, offset, ";") if text[start:end].strip()]


def _split(text: str, offset: int, separator: str) -> list[tuple[int, int]]:
    """The start and end of each part between separators, leaving quoted names whole."""
    cuts = [match for match in re.compile(f"{_QUOTED}|({separator})").finditer(text, offset) if match[1]]
    starts = [offset, *(cut.end() for cut in cuts)]
    return list(zip(starts, [*(cut.start() for cut in cuts), len(text)], strict=True))


def _parse_part(text: str, start: int, end: int) -> Formula:
    try:
        return parse(text[start:end])
    except ParseError as error:
        raise ParseError(error.reason, start + error.column) from error


def write_items(items: Iterable[Item]) -> str:
    return "".join(f"{spell(item)}\n" for item in items)


def spell(item: Item) -> str:
    """The line or lines of `item`."""
    if item.spelling is not None:
        return item.spelling
    match item:
        case Entry():
            draft = _one_line(f"? {item.draft}").replace("#", "＃")
            code = "@none" if item.no_logic else draft if item.formula is None else str(item.formula)
            lines = [_beside(code, item.sentence), *(_beside("  @also", sentence) for sentence in item.also)]
            lines += [f"  @problem {_one_line(reason)}" for reason in item.reasons]
            return "\n".join([*lines, *(f"  @doubt {_one_line(doubt)}" for doubt in item.doubts)])
        case Word(name, parameters, meaning):
            return f"@word {Atom(name, tuple(map(Const, parameters)))}: {_one_line(meaning)}".rstrip()
        case Expectation(verdict, claim, given):
            return f"@expect {verdict}: {claim}" + (f" given {'; '.join(map(str, given))}" if given else "")
        case Setting(name, value):
            return f"@{name} {value}"
        case Fingerprints(name, hashes):
            return " ".join([f"@{name}", *hashes])
        case Comment(text):
            return f"# {_one_line(text)}" if text.strip() else ""
    raise TypeError(f"not an item of a rulebook: {item!r}")


def _beside(code: str, sentence: str) -> str:
    return f"{code:<{_COMMENT_COLUMN - 2}}  # {_one_line(sentence)}" if sentence.strip() else code


def _one_line(text: str) -> str:
    return " ".join(text.split())
