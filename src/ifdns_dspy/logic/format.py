"""Reading and writing the text of a `.logic` file. What was read and not changed is written back as it was."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.declarations import read_type, read_word, spell_type, spell_word
from ifdns_dspy.logic.formula import Atom, Const, Date, Formula, Num, Term
from ifdns_dspy.logic.items import (
    Comment,
    Entry,
    Expectation,
    Fingerprints,
    Item,
    Only,
    Setting,
    Type,
    Unreviewed,
    Word,
)
from ifdns_dspy.logic.outcome import SEMANTICS
from ifdns_dspy.logic.parser import ParseError, Parser, parse, parse_question, parse_term
from ifdns_dspy.logic.slips import did_you_mean

FORMAT = "2"
_SETTINGS = {"format": ("1", FORMAT), "semantics": SEMANTICS}
_VERDICTS = ("true", "false", "unknown", "contradictory")
_DIRECTIVES = ("format", "semantics", "type", "input", "word", "only", "assume", "expect", "none", "unreviewed")
_CONTINUATIONS = ("also", "problem", "doubt", "clause", "overrides")
_QUOTED = r'"[^"]*+"|“[^“”]*+”'
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^#])*+")
_DIRECTIVE = re.compile(r"\s*@(\w*)\s*")
_LABEL = re.compile(r'\s*+(?:"((?:[^"]|"")*+)"|([^,#]++))')
_COMMENT_COLUMN = 60

Read = TypeVar("Read")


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
    for group in groups:
        at, line = group[0]
        try:
            item = _read_line(line, at)
            if isinstance(item, Setting):
                if item.name in settings:
                    raise ParseError(f"@{item.name} is given twice", 1)
                settings.add(item.name)
            for at, line in group[1:]:  # noqa: B007
                item = _continued(item, line)
        except ParseError as error:
            raise InputError(f"{name}, line {at}, {error}") from error
        items.append(_spelt(item, "\n".join(line for _, line in group)))
    return items


def read_item(line: str) -> Item:
    """The item on one line, or a ParseError. Lines such as @clause may follow it."""
    first, *continuations = line.rstrip().split("\n")
    item = _read_line(first, 0)
    for continuation in continuations:
        item = _continued(item, continuation)
    return _spelt(item, line.rstrip())


def _spelt(item: Item, spelling: str) -> Item:
    object.__setattr__(item, "spelling", spelling)
    return item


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
    match kind:
        case "format" | "semantics":
            if value not in _SETTINGS[kind]:
                wanted = " or ".join(_SETTINGS[kind])
                raise ParseError(f"expected {wanted} after @{kind}, found {value[:40]!r}", offset + 1)
            return Setting(kind, value, line=number)
        case "source" | "written":
            return Fingerprints(kind, tuple(value.split()), line=number)
        case "none" if not value:
            return Entry(None, sentence, no_logic=True, line=number)
        case "unreviewed" if not value:
            return Unreviewed(sentence, line=number)
        case "word" | "input":
            return _part(lambda text: read_word(text, kind == "input", number), line, offset, len(line))
        case "type":
            return _part(lambda text: read_type(text, sentence, number), line, offset, end)
        case "only":
            return Only(_part(_read_only, line, offset, end), False, sentence, line=number)
        case "assume" if only := re.match(r'@?only\s+(?=[\w"“])', value):
            return Only(_part(_read_only, line, offset + only.end(), end), True, sentence, line=number)
        case "assume":
            return Entry(_part(parse, line, offset, end), sentence, assumed=True, line=number)
        case "expect":
            return _read_expectation(line[:end], offset, number)
    column = line.index("@") + 1
    if kind in _CONTINUATIONS:
        raise ParseError(f"@{kind} belongs directly under a formula", column)
    if kind in _DIRECTIVES:
        raise ParseError(f"expected only a comment after @{kind}", offset + 1)
    kinds = [f"@{each}" for each in (*_DIRECTIVES, *_CONTINUATIONS)]
    raise ParseError(f"expected {', '.join(kinds[:-1])} or {kinds[-1]}{did_you_mean(f'@{kind}', kinds)}", column)


def _code_length(line: str) -> int:
    before = _BEFORE_COMMENT.match(line)
    return before.end() if before else 0


def _continued(item: Item, line: str) -> Item:
    """`item` with what a line under it adds."""
    directive = _DIRECTIVE.match(line)
    if not directive or (kind := directive[1].lower()) not in _CONTINUATIONS:
        raise ParseError("expected one formula or declaration, on one line", 1)
    if not isinstance(item, Entry) and not (isinstance(item, Only) and kind == "clause"):
        raise ParseError(f"@{kind} belongs directly under a formula", 1)
    rest = line[directive.end() :]
    if kind == "clause":
        if item.label:
            raise ParseError("a formula has only one @clause", 1)
        return replace(item, label=", ".join(_read_labels(rest, kind, directive.end())))
    field = {"also": "also", "problem": "reasons", "doubt": "doubts", "overrides": "overrides"}[kind]
    added = _read_labels(rest, kind, directive.end()) if kind == "overrides" else [_one_line(rest.removeprefix("#"))]
    return replace(item, **{field: (*getattr(item, field), *added)})


def _read_labels(text: str, kind: str, offset: int) -> list[str]:
    """Labels are separated by commas. One that holds a comma or # stands in double quotes."""
    found = _LABEL.findall(text[: _code_length(text)])
    labels = [label for quoted, bare in found if (label := _one_line(quoted.replace('""', '"') or bare))]
    if not labels:
        raise ParseError(f"expected a label, as in: @{kind} 4.2", offset + 1)
    return labels


def _read_only(text: str) -> str:
    parser = Parser(text)
    match parser.finish(parser.formula(0)):
        case Atom(name, args) if all(isinstance(arg, Const) for arg in args):
            return name
    raise ParseError("expected the name of one predicate, as in: @only Eligible", 1)


def _read_expectation(line: str, offset: int, number: int) -> Expectation:
    (_, colon), *rest = _split(line, offset, ":")
    verdict = line[offset:colon].strip().lower()
    value = _part(parse_term, line, offset, colon) if rest and verdict not in _VERDICTS else None
    if not rest or not isinstance(value, Num | Date | Const | None):
        raise ParseError(f"expected one of {', '.join(_VERDICTS)} or a value, and then ':'", offset + 1)
    claim, *facts = _split(line, colon + 1, r"(?<=\s)(?i:given)(?=\s)")
    given = tuple(read_formulas(line, facts[0][0]) if facts else [])
    if value is None:
        question: Formula | Term = _part(parse_question, line, *claim)
        return Expectation(verdict, question, given, line=number)
    return Expectation("true", _part(parse_term, line, *claim), given, value, line=number)


def read_formulas(text: str, offset: int = 0) -> list[Formula]:
    """The formulas in `text` from `offset` on, which are separated by semicolons."""
    return [_part(parse, text, start, end) for start, end in _split(text, offset, ";") if text[start:end].strip()]


def _split(text: str, offset: int, separator: str) -> list[tuple[int, int]]:
    """The start and end of each part between separators, leaving quoted names whole."""
    cuts = [match for match in re.compile(f"{_QUOTED}|({separator})").finditer(text, offset) if match[1]]
    starts = [offset, *(cut.end() for cut in cuts)]
    return list(zip(starts, [*(cut.start() for cut in cuts), len(text)], strict=True))


def _part(read: Callable[[str], Read], text: str, start: int, end: int) -> Read:
    """What `read` makes of a part of `text`. An error counts columns in the whole."""
    try:
        return read(text[start:end])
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
            lines = [_beside(_entry_code(item), item.sentence), *_labelled("clause", item.label)]
            lines += [line for label in item.overrides for line in _labelled("overrides", label)]
            lines += [_beside("  @also", sentence) for sentence in item.also]
            lines += [_remark("problem", reason) for reason in item.reasons]
            return "\n".join([*lines, *(_remark("doubt", doubt) for doubt in item.doubts)])
        case Only(name, assumed, reason, label):
            first = _beside(f"{'@assume only' if assumed else '@only'} {Atom(name)}", reason)
            return "\n".join([first, *_labelled("clause", label)])
        case Word():
            return _one_line(f"{'@input' if item.is_input else '@word'} {spell_word(item)}: {item.meaning}")
        case Type():
            return _beside(f"@type {spell_type(item)}", item.comment)
        case Unreviewed(comment):
            return f"@unreviewed  # {_one_line(comment)}" if comment.strip() else "@unreviewed"
        case Expectation(verdict, claim, given, value):
            wanted = verdict if value is None else _spell_value(value)
            return f"@expect {wanted}: {claim}" + (f" given {'; '.join(map(str, given))}" if given else "")
        case Setting(name, value):
            return f"@{name} {value}"
        case Fingerprints(name, hashes):
            return " ".join([f"@{name}", *hashes])
        case Comment(text):
            return f"# {_one_line(text)}" if text.strip() else ""
    raise TypeError(f"not an item of a rulebook: {item!r}")


def _entry_code(entry: Entry) -> str:
    if entry.no_logic:
        return "@none"
    if entry.formula is None:
        return _one_line(f"? {entry.draft}").replace("#", "＃")
    if not entry.assumed:
        return str(entry.formula)
    return (
        f"@assume ({entry.formula})" if str(entry.formula).lower().startswith("only ") else f"@assume {entry.formula}"
    )


def _spell_value(value: Term) -> str:
    return f'"{value.name}"' if isinstance(value, Const) and value.name.lower() in _VERDICTS else str(value)


def _labelled(kind: str, label: str) -> list[str]:
    label = _one_line(label)
    if re.search('[,#"“]', label):
        label = '"' + label.replace('"', '""') + '"'
    return [f"  @{kind} {label}"] if label else []


def _remark(kind: str, text: str) -> str:
    text = _one_line(text)
    return f"  @{kind} # {text}" if text.startswith("#") else f"  @{kind} {text}"


def _beside(code: str, sentence: str) -> str:
    code = code.replace("\n", " ").replace("\r", " ")  # a name made in code may hold a line break
    return f"{code:<{_COMMENT_COLUMN - 2}}  # {_one_line(sentence)}" if sentence.strip() else code


def _one_line(text: str) -> str:
    return " ".join(text.split())
