"""What a Theory is handed, as items and formulas, and where in that an error lies."""

import re
from collections.abc import Iterable, Sequence

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import Formula, Listing, Term
from ifdns_dspy.logic.items import Entry, Item, Type
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.parser import ParseError, parse

Line = str | Formula | Item
_BEYOND_A_FORMULA = re.compile(r"[#@\n]|^\s*\?")


def read_lines(lines: Iterable[Line] | str) -> list[Item]:
    items: list[Item] = []
    text: list[str] = []  # strings in a row are read together, so that a @clause may follow its formula
    for line in [lines] if isinstance(lines, str) else lines:
        if isinstance(line, str):
            text.append(line)
            continue
        items += _read_text(text)
        items.append(line if isinstance(line, Item) else Entry(line))
        text = []
    return items + _read_text(text)


def _read_text(strings: list[str]) -> list[Item]:
    if not any(map(_BEYOND_A_FORMULA.search, strings)):
        return [_entry(string) for string in strings]
    from ifdns_dspy.logic.format import read_items

    return read_items("\n".join(map(_unwrapped, strings)), "the theory")


def _unwrapped(string: str) -> str:
    """One formula may run over several lines."""
    if "\n" not in string or re.search("[#@]", string):
        return string
    try:
        parse(string)
    except ParseError:
        return string
    return " ".join(string.split("\n"))


def _entry(string: str) -> Entry:
    entry = Entry(parse(string))
    object.__setattr__(entry, "spelling", string)
    return entry


def read_given(given: Iterable[Line] | str) -> tuple[list[Formula], list[Line]]:
    """The facts of a case as formulas, and as they were handed in."""
    if not given:
        return [], []
    sources: list[Line] = [given] if isinstance(given, str) else list(given)
    return [_fact(source) for source in sources], sources


def _fact(source: Line) -> Formula:
    if isinstance(source, str):
        return parse(source)
    if not isinstance(source, Item):
        return source
    if isinstance(source, Entry) and source.formula is not None:
        return source.formula
    if isinstance(source, Type) and isinstance(source.members, tuple):
        return Listing(source.name, tuple(map(str, source.members)))
    raise InputError(f"a given fact is a formula or lists a type, and {source} does neither")


def locate(error: FragmentError, lines: Sequence[Line], question: Formula | Term | None = None) -> FragmentError:
    """`error` with the item that it is about, and the column at which the text at fault is first written there."""
    from ifdns_dspy.logic.format import spell

    source = error.item or (question if error.index is None else lines[error.index])
    if isinstance(source, Item):
        error.item = source
    text = spell(source) if isinstance(source, Item) else str(source)
    pattern = r"\s*".join(map(re.escape, error.near.split()))
    if pattern and (found := re.search(rf"(?<![\w@.]){pattern}(?!\w)", text.partition("\n")[0])):
        error.column = found.start() + 1
    return error
