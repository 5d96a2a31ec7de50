"""The individuals and values that a rulebook names, and the cells that mean them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from ifdns_dspy.english.names import look_alike
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.names import Name

_JOINT = re.compile(r"(?<=[^\W_])[\s_-]+(?=[^\W\d_])|(?<=[^\W\d_])[\s_-]+(?=\d)")
_BETWEEN_NAMES = re.compile(r"\s*(?:[,;/|&+\n]|\band\b|\bor\b)\s*", re.IGNORECASE)


def folded(text: str) -> str:
    """Without case, and without what joins words. A sign after a word, or between figures, is part of the name.

    >>> folded("Full-time") == folded("full_time"), folded("A-") == folded("a"), folded("1-2") == folded("12")
    (True, False, False)
    """
    text = text.casefold()
    return text if text.isascii() and text.isalnum() else _JOINT.sub("", unicodedata.normalize("NFC", text.strip()))


def listed_parts(cell: str) -> list[str]:
    return list(filter(None, _BETWEEN_NAMES.split(cell)))


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self.spellings: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            self.spellings[folded(name)].append(name)

    def find(self, cell: str) -> str | None:
        found = self.spellings.get(folded(cell), [])
        if cell in found:
            return cell
        if len(found) > 1:
            raise InputError(f"{cell!r} could be {' or '.join(found)}")
        return found[0] if found else None

    def refuse_slip(self, cell: str) -> None:
        """A name that is new to the rules differs from all of theirs, so it must not be a slip for one."""
        if cell.endswith("-"):  # as a grade does
            return
        for name in (name for names in self.spellings.values() for name in names):
            has_lost_zeros = cell.isdigit() and cell.removesuffix(".0").lstrip("0") == name.lstrip("0")
            if has_lost_zeros or look_alike(Name("constant", cell), Name("constant", name)):
                raise InputError(f"the rulebook does not know {cell[:40]!r}; did you mean {name}?")
