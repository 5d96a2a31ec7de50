"""A rulebook beside a newer version of its text: which lines still stand, and where new ones go."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeGuard

from ifdns_dspy.checked.closures import closed_by
from ifdns_dspy.checked.draft import redeclared
from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.english.glosses import gloss
from ifdns_dspy.logic.format import FORMAT
from ifdns_dspy.logic.items import Comment, Entry, Fingerprints, Item, Only, Setting, Type, Unreviewed, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.tokens import BUILT_IN
from ifdns_dspy.rulebook.contexts import dependent, moved
from ifdns_dspy.rulebook.fingerprints import line_hash, recorded, text_hash
from ifdns_dspy.rulebook.relabelling import labels_now, with_labels

ORPHANED = "this is your formula, but its text has changed or gone; delete the line, or the ? to use it again"
_RULE_WENT = "the rule that it overrides has changed or gone; check its @overrides, and delete the ? to use it again"
_FINGERPRINTS_NOTE = Comment(
    "By these two lines, `ifdns formalize` tells what changed in the text and what you edited."
)
_NUMBERED = re.compile(r"[\d(]")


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
        cited = [item for item in self.items if _is_cited(item)]
        current = [entry for entry in cited if not self._is_outdated(entry)]
        self.edited = {text for entry in current if self._is_users(entry) for text in _texts(entry)}
        self.stale = self._numbers.keys() - {text for entry in current for text in _texts(entry)}
        self.stale |= self._disturbed(cited) - self.edited
        self._bound = [set(_texts(entry)) for entry in current if not self._is_users(entry)] + dependent(clauses)
        self._bound += self._exceptions(current)
        self.spread([])
        self._renumber()

    def _disturbed(self, cited: Sequence[Entry]) -> set[str]:
        """The clauses that have moved, that shared a line with one that has gone, or were an exception to it."""
        outdated = [entry for entry in cited if self._is_outdated(entry)]
        lost = {entry.label for entry in outdated}
        exceptions = [entry for entry in cited if not lost.isdisjoint(entry.overrides)]
        texts = {text for entry in [*outdated, *exceptions] for text in _texts(entry)}
        if self._source is None:
            return texts & self._numbers.keys()
        return texts & self._numbers.keys() | moved(self.clauses, self._source, filter(self._has_gone, texts))

    def _exceptions(self, current: Sequence[Entry]) -> list[set[str]]:
        """Each of our exceptions with the rules that it overrides, since either is of no use without the other."""
        ours = [entry for entry in current if not self._is_users(entry)]
        return [
            {*_texts(exception), *_texts(rule)}
            for exception in ours
            if exception.overrides
            for rule in ours
            if rule.label in exception.overrides
        ]

    def _renumber(self) -> None:
        """Follow the text's labels. The user's own lines do so only once the rest of the text shows a change."""
        rules = self.standing_rules()
        ours = {place: rule for place, rule in rules.items() if not self._is_users(rule)}
        has_changed = self._source not in (None, tuple(text_hash(clause.text) for clause in self.clauses))
        if has_changed or labels_now(ours, self.clauses):
            named_by_user = [place for place in rules.keys() - ours if not _NUMBERED.match(rules[place].label)]
            rules |= {place: replace(rules[place], numbers=()) for place in named_by_user}
            self.relabel(labels_now(rules, self.clauses))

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
        return [item for slot in self._numbered_slots() for item in slot]

    def standing_rules(self) -> dict[int, Entry]:
        """The formulas among them, by their place in `items`."""
        kept = ((place, item) for place, slot in enumerate(self._numbered_slots()) for item in slot)
        return {place: item for place, item in kept if isinstance(item, Entry) and item.formula}

    def idle(self) -> list[Type | Word]:
        """Our declarations that new ones may replace: the types, and the words that no standing line uses."""
        kept = self.standing()
        used = _names(kept)
        ours = [item for item in kept if isinstance(item, Type | Word) and not self._is_users(item)]
        return [item for item in ours if isinstance(item, Type) or item.name not in used]

    def relabel(self, labels: Mapping[int, str]) -> None:
        """Give the lines at these places new labels. The exceptions to them follow, and our lines stay ours."""
        slots = self._slots()
        kept = [item if slot == [item] else Comment() for item, slot in zip(self.items, slots, strict=True)]
        changed = {place: new for place, new in enumerate(with_labels(kept, labels)) if new is not kept[place]}
        ours = {line_hash(new) for place, new in changed.items() if not self._is_users(kept[place])}
        self.items = [changed.get(place, item) for place, item in enumerate(self.items)]
        self._written = self._written | ours

    def apply(self, new: Sequence[Item], text: str) -> list[Item]:
        """The items with the `new` ones in their places, and with fresh fingerprints."""
        slots = self._slots()
        self._drop_closures(slots, _names(item for item in new if _is_cited(item)))
        replaced = [item for item in redeclared(self.idle(), new) if item not in new]
        slots = [[item for item in slot if item not in replaced] for slot in slots]
        old = {_unglossed(item) for slot in slots for item in slot if not _is_cited(item)}
        new = [item for item in new if _unglossed(item) not in old]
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

    def _slots(self) -> list[list[Item]]:
        """What is left of each item. Our assumptions go with any rule that they share a name with.

        An exception that outlives its rule is opened, and so in turn is an exception to that one.
        """
        slots = [self._carried_over(item) if _is_cited(item) else [item] for item in self.items]
        gone = [item for item, slot in zip(self.items, slots, strict=True) if slot != [item]]
        names = _names(gone)
        slots = [[item for item in slot if not self._has_lapsed(item, names)] for slot in slots]
        while labels := {item.label for item in gone if isinstance(item, Entry) and item.formula}:
            gone = []
            for slot in slots:
                match slot:
                    case [Entry() as entry] if entry.formula and not labels.isdisjoint(entry.overrides):
                        slot[0] = opened(entry, _RULE_WENT)
                        gone.append(entry)
        return slots

    def _has_lapsed(self, item: Item, changed_names: set[str]) -> bool:
        """Whether one of our lines that has no sentence of its own rested on what has changed."""
        if not isinstance(item, Entry | Only) or _is_cited(item) or self._is_users(item):
            return False
        if isinstance(item, Entry) or item.assumed:
            return not changed_names.isdisjoint(_names([item]))
        rest = item.reason  # It quotes the clauses that state it.
        for text in sorted(self._numbers.keys() - self.stale, key=len, reverse=True):
            rest = rest.replace(text, "")
        return bool(rest.strip())

    def _drop_closures(self, slots: list[list[Item]], new_names: set[str]) -> None:
        """That the old requirements for something are enough cannot be assumed once a new rule speaks of it."""
        rules = [item for slot in slots for item in slot if _is_cited(item)]
        for slot, item in zip(slots, self.items, strict=True):
            if not (new_names and isinstance(item, Entry) and item.assumed and item.formula):
                continue
            if not self._is_users(item) and not new_names.isdisjoint(closed_by(item.formula, rules)):
                slot.clear()

    def _carried_over(self, entry: Entry) -> list[Item]:
        """A line whose text has gone is dropped, unless it holds the user's work. Then it is kept, but not used."""
        if not self._is_users(entry):
            return [] if self._is_outdated(entry) or not self.stale.isdisjoint(_texts(entry)) else [entry]
        if not self._is_outdated(entry):
            return [entry]
        return [opened(entry, ORPHANED)] if entry.formula or entry.draft else []

    def _numbered_slots(self) -> list[list[Item]]:
        """A clause that the text repeats is taken to be the first one that does not come before the last line's."""
        slots, reached = self._slots(), 0
        for slot in slots:
            if slot and _is_cited(slot[0]):
                numbers = self._numbers_from(reached, slot[0])
                slot[0] = replace(slot[0], numbers=numbers)
                reached = numbers[0] if numbers else reached
            elif slot and isinstance(slot[0], Entry):
                slot[0] = replace(slot[0], numbers=())
        return slots

    def _numbers_from(self, start: int, entry: Entry) -> tuple[int, ...]:
        numbers = []
        for text in _texts(entry):
            if text not in self._numbers:
                return ()
            later = [number for number in self._numbers[text] if number >= start] or self._numbers[text]
            start = next((number for number in later if self.clauses[number - 1].label == entry.label), later[0])
            numbers.append(start)
        return tuple(numbers)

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


def opened(entry: Entry, reason: str) -> Entry:
    """The line with all that it says, but out of use."""
    return replace(entry, formula=None, draft=str(entry.formula or entry.draft), reasons=(reason,), assumed=False)


def _is_cited(item: Item) -> TypeGuard[Entry]:
    """Whether it is the line of some sentence."""
    return isinstance(item, Entry) and bool(item.sentence) and not item.assumed


def _unglossed(item: Item) -> Item:
    return replace(item, meaning="") if isinstance(item, Word) else item


def _is_setting(item: Item, name: str) -> bool:
    return isinstance(item, Setting) and item.name == name


def _texts(entry: Entry) -> tuple[str, ...]:
    return entry.sentence, *entry.also


def _names(items: Iterable[Item]) -> set[str]:
    items = list(items)
    formulas = [item.formula for item in items if isinstance(item, Entry) and item.formula]
    return {name.text for name in names_in(formulas)} | {item.name for item in items if isinstance(item, Only)}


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
