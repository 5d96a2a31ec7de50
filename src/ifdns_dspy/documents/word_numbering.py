"""Word's automatic numbering, which a .docx file stores as rules and not as text."""

import re
from typing import Any

from docx.oxml.ns import qn

from ifdns_dspy.documents.markers import ordinal

_SERIES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def child(element: Any, *path: str) -> Any:
    """The element at a path of tags, or None."""
    return None if element is None else element.find("/".join(qn(f"w:{tag}") for tag in path))


def setting(element: Any, *path: str) -> str | None:
    """The value at a path of tags; "" for a tag with none, and None for no such tag."""
    found = child(element, *path)
    return None if found is None else found.get(qn("w:val"), "")


def by_attribute(element: Any, tag: str, attribute: str) -> dict[str, Any]:
    children = [] if element is None else element.findall(qn(f"w:{tag}"))
    return {found.get(qn(f"w:{attribute}")): found for found in children}


class Numbering:
    """Counts a document's numbered paragraphs in order."""

    def __init__(self, definitions: Any) -> None:
        self._lists = by_attribute(definitions, "num", "numId")
        self._schemes = by_attribute(definitions, "abstractNum", "abstractNumId")
        self._by_style = {setting(scheme, "styleLink"): key for key, scheme in self._schemes.items()}
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def level_of_style(self, list_id: str, style: str | None) -> int:
        return next((at for at in range(9) if style and setting(self.level(list_id, at), "pStyle") == style), 0)

    def level(self, list_id: str, depth: int) -> Any:
        """The definition of one level of a list, or None."""
        own = child(self._override(list_id, depth), "lvl")
        scheme = self._schemes.get(self._scheme_id(list_id))
        return by_attribute(scheme, "lvl", "ilvl").get(str(depth)) if own is None else own

    def next_marker(self, list_id: str, depth: int) -> str:
        """What the reader sees before the next paragraph at this depth of the list."""
        level = self.level(list_id, depth)
        if level is None:
            return ""
        counts = self._counts.setdefault(self._scheme_id(list_id), {})  # Lists of one scheme count on together.
        if (list_id, depth) not in self._started and child(self._override(list_id, depth), "startOverride") is not None:
            counts.pop(depth, None)
        self._started.add((list_id, depth))
        for outer in range(depth):
            counts.setdefault(outer, self._start(list_id, outer))
        counts[depth] = counts[depth] + 1 if depth in counts else self._start(list_id, depth)
        for deeper in [at for at in counts if at > depth]:
            if depth < int(setting(self.level(list_id, deeper), "lvlRestart") or deeper):
                del counts[deeper]
        if setting(level, "numFmt") == "bullet":
            return "•"

        def shown(reference: re.Match[str]) -> str:
            at = int(reference[1]) - 1
            style = "decimal" if child(level, "isLgl") is not None else setting(self.level(list_id, at), "numFmt")
            return "" if style == "none" else ordinal(counts.get(at, 1), _SERIES.get(style or "", "1"))

        return re.sub(r"%([1-9])", shown, setting(level, "lvlText") or "").strip()

    def _scheme_id(self, list_id: str) -> str:
        key = setting(self._lists.get(list_id), "abstractNumId") or ""
        linked = setting(self._schemes.get(key), "numStyleLink")
        return self._by_style.get(linked, key) if linked else key

    def _override(self, list_id: str, depth: int) -> Any:
        return by_attribute(self._lists.get(list_id), "lvlOverride", "ilvl").get(str(depth))

    def _start(self, list_id: str, depth: int) -> int:
        override = setting(self._override(list_id, depth), "startOverride")
        return int(override or setting(self.level(list_id, depth), "start") or 0)
