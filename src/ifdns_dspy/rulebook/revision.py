"""A rulebook beside a newer version of its text: which lines still stand, and where new ones go."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeGuard

from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.english.glosses import gloss
from ifdns_dspy.logic.format import FORMAT
from ifdns_dspy.logic.items import Comment, Entry, Fingerprints, Item, Only, Setting, Type, Unreviewed, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.tokens import BUILT_IN
from ifdns_dspy.rulebook.fingerprints import line_hash, recorded, text_hash

ORPHANED = "this is your formula, but its text has changed or gone; delete the line, or the ? to use it again"
_FINGERPRINTS_NOTE = Comment(
    "By these two lines, `ifdns formalize` tells what changed in the text and what you edited."
)
_POINTS_BACK = re.compile(r"(?:he|she|it|they|his|her|its|their|this|that|these|such|but|however|or)\b", re.IGNORECASE)


class Revision:
    """Clauses are known by their text. The `stale` ones need translating; the `edited` ones have the user's lines."""

    def __init__(self, items: Sequence[Item], clauses: Sequence[Clause]) -> None:
        marks = recorded(items)
        self.clauses = clauses
        self.items = [item for item in items if not isinstance(item, Fingerprints)]
        self._source = marks.get("source")
        self._was_in_source = set(self._source or ())
        self._written = set(marks.get("written", ()))
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for clause in clauses:
            self._numbers[clause.text].append(clause.number)
        current = [item for item in self.items if _is_cited(item) and not self._is_outdated(item)]
        self.edited = {text for entry in current if self._is_users(entry) for text in _texts(entry)}
        covered = {text for entry in current for text in _texts(entry)}
        self.stale = {clause.text for clause in clauses if clause.text not in covered} | self._moved()
        outdated = [item for item in self.items if _is_cited(item) and self._is_outdated(item)]
        self.stale |= {text for entry in outdated for text in _texts(entry) if text in self._numbers} - self.edited
        self._bound = [set(_texts(entry)) for entry in current if not self._is_users(entry)] + self._dependent()
        self.spread([])

    def spread(self, groups: Iterable[set[str]]) -> None:
        """Make every clause stale that shares a line, or one of `groups`, with a stale one."""
        groups_of: dict[str, list[set[str]]] = defaultdict(list)
        for group in [*self._bound, *groups]:
            for text in group:
                groups_of[text].append(group)
        pending = list(self.stale)
        while pending:
            reached = set().union(*groups_of.pop(pending.pop(), ())) - self.stale
            self.stale |= reached
            pending += reached

    def stale_clauses(self) -> list[Clause]:
        return [clause for clause in self.clauses if clause.text in self.stale]

    def standing(self) -> list[Item]:
        """The lines that need no translation, each with the numbers that its clauses have now."""
        kept = [new for slot in self._slots() for new in slot]
        return [self._renumbered(item) if isinstance(item, Entry) else item for item in kept]

    def relabel(self, labels: Sequence[tuple[Entry, str]]) -> None:
        """Give these lines a label by which a new exception can name them."""
        for entry, label in labels:
            place, new = self.items.index(entry), replace(entry, label=label)
            if not self._is_users(entry):
                self._written.add(line_hash(new))
            self.items[place] = new

    def apply(self, new: Sequence[Item], text: str) -> list[Item]:
        """The items with the `new` ones in their places, and with fresh fingerprints."""
        slots = self._slots()
        old = {item for slot in slots for item in slot if not _is_cited(item)}
        new = [item for item in new if item not in old]
        self._place([item for item in new if isinstance(item, Entry)], slots)
        items = [item for slot in slots for item in slot]
        declarations = [item for item in new if not isinstance(item, Entry)]
        declarations += _glosses(new, [*items, *declarations], text)
        items = self._without_unused_words(_declared(items, declarations))
        if new:
            items = [Setting("format", FORMAT) if _is_setting(item, "format") else item for item in items]
        written = self._written | {line_hash(item) for item in [*new, *declarations]}
        return [
            *items,
            *([] if _FINGERPRINTS_NOTE in items else [Comment(), _FINGERPRINTS_NOTE]),
            Fingerprints("source", tuple(text_hash(clause.text) for clause in self.clauses)),
            Fingerprints("written", tuple(mark for mark in dict.fromkeys(map(line_hash, items)) if mark in written)),
        ]

    def _is_users(self, item: Item) -> bool:
        return line_hash(item) not in self._written

    def _is_outdated(self, entry: Entry) -> bool:
        return any(map(self._has_gone, _texts(entry)))

    def _has_gone(self, text: str) -> bool:
        """A comment that was never in the text is the user's own. With no record of the text, any could have been."""
        return text not in self._numbers and (self._source is None or text_hash(text) in self._was_in_source)

    def _moved(self) -> set[str]:
        """The clauses whose words are the same, but not what they stand under or point back to."""
        if self._source is None:
            return set()
        hashes = [text_hash(clause.text) for clause in self.clauses]
        before, now, followed = Counter(self._source), Counter(hashes), set(pairwise(self._source))
        headings = {mark for mark, clause in zip(hashes, self.clauses, strict=True) if clause.kind == "heading"}
        old_sections, new_sections = _sections(self._source, headings), _sections(hashes, headings)
        moved = set()
        for clause, mark, previous in zip(self.clauses, hashes, ["", *hashes], strict=False):
            points_back = previous and _POINTS_BACK.match(clause.text)
            has_new_neighbour = points_back and (previous, mark) not in followed
            if has_new_neighbour or before[mark] != now[mark] or old_sections[mark] != new_sections[mark]:
                moved.add(clause.text)
        return moved - self.edited

    def _dependent(self) -> list[set[str]]:
        """Each list item with its lead-in, and each sentence that points back with the one before it."""
        items = [{each.text, self.clauses[each.lead_in - 1].text} for each in self.clauses if each.lead_in]
        pairs = [{one.text, other.text} for one, other in pairwise(self.clauses) if _POINTS_BACK.match(other.text)]
        return items + pairs

    def _slots(self) -> list[list[Item]]:
        """What is left of each item. Our assumptions go with any rule that they share a name with."""
        slots = [self._carried_over(item) if _is_cited(item) else [item] for item in self.items]
        gone = [item for item, slot in zip(self.items, slots, strict=True) if slot != [item]]
        names = _names(gone)
        for slot, item in zip(slots, self.items, strict=True):
            is_ours = isinstance(item, Entry | Only) and not _is_cited(item) and not self._is_users(item)
            if is_ours and not names.isdisjoint(_names([item])):
                slot.clear()
        return slots

    def _carried_over(self, entry: Entry) -> list[Item]:
        """A line whose text has gone is dropped, unless it holds the user's work. Then it is kept, but not used."""
        if not self._is_users(entry):
            return [] if self._is_outdated(entry) or not self.stale.isdisjoint(_texts(entry)) else [entry]
        if not self._is_outdated(entry):
            return [entry]
        draft = str(entry.formula or entry.draft)
        return [Entry(None, entry.sentence, entry.also, draft, (ORPHANED,))] if draft else []

    def _renumbered(self, entry: Entry) -> Entry:
        numbers = tuple(self._numbers[text][0] for text in _texts(entry) if text in self._numbers)
        return replace(entry, numbers=numbers if len(numbers) == 1 + len(entry.also) else ())

    def _place(self, entries: Sequence[Entry], slots: list[list[Item]]) -> None:
        """Put each line after the last old one that is no later in the text. One that cites nothing goes last."""
        anchors, positions, reached = [], [], 0.0
        for index, item in enumerate(self.items):
            if _is_cited(item):
                numbers = self._numbers.get(item.sentence, [])
                later = numbers[bisect_left(numbers, int(reached)) :]
                reached = max(reached, later[0]) if later else int(reached) + 0.5
                anchors.append(index)
                positions.append(reached)
        start = anchors[0] - 1 if anchors else len(slots) - 1
        end = len(self.clauses) + 1
        for entry in sorted(entries, key=lambda entry: entry.numbers[0] if entry.numbers else end):
            number = entry.numbers[0] if entry.numbers else end
            count = bisect_right(positions, number)
            slot = slots[anchors[count - 1] if count else start]
            is_heading = entry.no_logic and self.clauses[number - 1].kind == "heading"
            if not anchors and (is_heading or not any(isinstance(item, Entry) for item in slot[-1:])):
                slot.append(Comment())
            slot.append(entry)

    def _without_unused_words(self, items: list[Item]) -> list[Item]:
        used = _names(items)
        drafts = " ".join(item.draft for item in items if isinstance(item, Entry))
        return [
            item
            for item in items
            if not isinstance(item, Word) or item.name in used or item.name in drafts or self._is_users(item)
        ]


def _is_cited(item: Item) -> TypeGuard[Entry]:
    """Whether it is the line of some sentence."""
    return isinstance(item, Entry) and bool(item.sentence) and not item.assumed


def _is_setting(item: Item, name: str) -> bool:
    return isinstance(item, Setting) and item.name == name


def _texts(entry: Entry) -> tuple[str, ...]:
    return entry.sentence, *entry.also


def _names(items: Iterable[Item]) -> set[str]:
    items = list(items)
    formulas = [item.formula for item in items if isinstance(item, Entry) and item.formula]
    return {name.text for name in names_in(formulas)} | {item.name for item in items if isinstance(item, Only)}


def _sections(hashes: Sequence[str], headings: set[str]) -> dict[str, list[str]]:
    """For each sentence, the heading above each of its occurrences."""
    sections, heading = defaultdict(list), ""
    for mark in hashes:
        if mark in headings:
            heading = mark
        else:
            sections[mark].append(heading)
    return sections


def _glosses(new: Sequence[Item], items: Sequence[Item], text: str) -> list[Item]:
    """A gloss for each new name that has none. One for a built-in function would take its meaning away."""
    glossed = {(item.name, len(item.parameters)) for item in items if isinstance(item, Word)}
    names = names_in(item.formula for item in new if isinstance(item, Entry) and item.formula)
    own = [name for name in names if name.kind != "constant" and name.text.lower() not in BUILT_IN]
    return [gloss(name, text) for name in own if (name.text, name.arity) not in glossed]


def _declared(items: list[Item], declarations: Sequence[Item]) -> list[Item]:
    """`items` with the mark of an unreviewed file under its settings, and the declarations after the last old one."""
    marks = [item for item in declarations if isinstance(item, Unreviewed)]
    others = [item for item in declarations if not isinstance(item, Unreviewed)]
    ends = [index + 1 for index, item in enumerate(items) if isinstance(item, Type | Word)]
    if others and not ends:
        others = [Comment(), *others]
    end = max(ends, default=items.index(_FINGERPRINTS_NOTE) - 1 if _FINGERPRINTS_NOTE in items else len(items))
    items = [*items[:end], *others, *items[end:]]
    top = max((index + 1 for index, item in enumerate(items) if isinstance(item, Setting)), default=0)
    return [*items[:top], *marks, *items[top:]]
