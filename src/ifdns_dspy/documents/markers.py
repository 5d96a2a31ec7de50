"""List markers and clause numbers: `-`, `3.`, `(iv)`, `4.2`."""

import re
from typing import NamedTuple

_ORDINAL = r"(?:\d{1,3}[A-Za-z]?|[ivx]{2,6}|[IVX]{2,6}|[A-Za-z]|aa|bb|cc|dd)"
_MARKER = re.compile(
    r"[-*+–—](?= |$)|[•◦▪▫●○■□‣⁃·➢►]"  # bullets
    rf"|\({_ORDINAL}\)(?=[ (]|$)|{_ORDINAL}[.)](?= |$)"  # (a), a), a.
    r"|\d{1,3}(?:\.\d{1,3})+\.?(?=[ (]|$)"  # 4.2
)
_ROMAN = (("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50), ("xl", 40))
_ROMAN += (("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


class Place(NamedTuple):
    """Where a marker stands in its series. `(c)` is the third of the series `(a)`. A bullet's `value` is 0."""

    series: str
    value: int


def marker_of(text: str) -> str:
    """What could be a marker at the start of `text`, or ""."""
    match = _MARKER.match(text)
    return match[0] if match else ""


def is_bullet(marker: str) -> bool:
    return len(marker) == 1


def is_decimal(marker: str) -> bool:
    """Whether it is like `4.2`, which names its parents itself."""
    return "." in marker[:-1]


def places(marker: str) -> list[Place]:
    """Each way to read a marker.

    >>> places("(i)")
    [Place(series='(i)', value=1), Place(series='(a)', value=9)]
    """
    if is_bullet(marker):
        return [Place("-", 0)]
    if is_decimal(marker):
        parents, _, last = marker.rstrip(".").rpartition(".")
        return [Place(f"{parents}.1", int(last))]
    name = marker.strip("().")
    if name[0].isdigit():
        return [Place(marker.replace(name, "1"), int(re.sub(r"\D", "", name)))]
    found = []
    if value := next((n for n in range(1, 40) if ordinal(n, "i") == name.lower()), 0):
        found.append(Place(marker.replace(name, "i" if name.islower() else "I"), value))
    if len(name) == 1 or not found:
        first = ("a" if name.islower() else "A") * len(name)
        found.append(Place(marker.replace(name, first), ord(name[0].lower()) - ord("a") + 1))
    return found


def ordinal(value: int, first: str) -> str:
    """The name of an item in the series that starts with `first`: "1", "a", "A", "i" or "I".

    >>> ordinal(14, "I"), ordinal(3, "a"), ordinal(28, "a")
    ('XIV', 'c', 'bb')
    """
    if first not in ("a", "A", "i", "I") or not 0 < value < 4000:
        return str(value)
    if first in "aA":
        rounds, letter = divmod(value - 1, 26)
        return chr(ord(first) + letter) * (rounds + 1)
    name = ""
    for letters, worth in _ROMAN:
        times, value = divmod(value, worth)
        name += letters * times
    return name if first == "i" else name.upper()


def label_under(parent: str, marker: str) -> str:
    """The label of an item in the paragraph labelled `parent`.

    >>> label_under("", "4."), label_under("4", "b."), label_under("4", "4.2"), label_under("4", "-")
    ('4', '4(b)', '4.2', '4')
    """
    name = marker.strip("().")
    if is_bullet(marker):
        return parent
    if is_decimal(marker):
        return name
    if parent or marker.startswith("(") or (marker.endswith(")") and name.isalpha()):
        return f"{parent}({name})"
    return name
