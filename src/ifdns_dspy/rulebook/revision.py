"""A rulebook beside a newer version of its text: which lines still stand, and where new ones go."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ifdns_dspy.documents.sentences import Sentence
from ifdns_dspy.english.glosses import gloss
from ifdns_dspy.logic.format import spell
from ifdns_dspy.logic.items import Comment, Entry, Fingerprints, Item, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.rulebook.book import Rulebook
from ifdns_dspy.translation.exceptions import is_exception

ORPHANED = "this is your formula, but its text has changed or gone; delete the line, or the ? to use it again"
_FINGERPRINTS_NOTE = Comment(
    "By these two lines, `ifdns formalize` tells what changed in the text and what you edited."
)
_POINTS_BACK = re.compile(r"^(?:he|she|it|they|his|her|its|their|this|that|these|such)\b|\bnot apply\b", re.I)


class Revision:
    """Sentences are known by their place in the new text, and lines by their place in the old `items`."""

    def __init__(self, previous: Rulebook, sentences: Sequence[Sentence]) -> None:
        recorded = {item.name: item.hashes for item in previous.items if isinstance(item, Fingerprints)}
        self.items = [item for item in previous.items if not isinstance(item, Fingerprints)]
        self.sentences = sentences
        self.texts = [sentence.text for sentence in sentences]
        self._present = set(self.texts)
        self._source = recorded.get("source")
        self._written = set(recorded.get("written", ()))
        self._entries = {index: item for index, item in enumerate(self.items) if isinstance(item, Entry)}
        self._taking_in: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries.values():
            for text in () if self._is_outdated(entry) else entry.also:
                self._taking_in[text].append(entry)
        self._lines = self._match()
        self.stale = self._find_stale()

    def entries_of(self, place: int) -> list[Entry]:
        return [self._entries[index] for index in self._lines[place]]

    def is_edited(self, place: int) -> bool:
        """Whether the user has changed a line of this sentence, or taken it into a line of their own."""
        return any(map(self._is_users, self.entries_of(place) or self._taking_in[self.texts[place]]))

    def standing(self) -> list[Entry]:
        """The lines that need no translation."""
        redone = {index for place in self.stale if not self.is_edited(place) for index in self._lines[place]}
        return [entry for index, entry in self._entries.items() if index not in redone and not self._is_outdated(entry)]

    def _is_users(self, item: Item) -> bool:
        return _line_hash(item) not in self._written

    def _has_gone(self, text: str) -> bool:
        """A comment that was never in the text is the user's own. With no record of the text, any could have been."""
        return bool(text) and text not in self._present and (self._source is None or _hash(text) in self._source)

    def _is_outdated(self, entry: Entry) -> bool:
        return any(map(self._has_gone, (entry.sentence, *entry.also)))

    def _match(self) -> list[list[int]]:
        """The lines of each sentence. A repeated sentence takes one in turn, and its last occurrence the rest."""
        waiting: dict[str, list[int]] = defaultdict(list)
        for index, entry in self._entries.items():
            waiting[entry.sentence].append(index)
        left, lines = Counter(self.texts), []
        for text in self.texts:
            left[text] -= 1
            taken = waiting[text][:1] if left[text] else waiting[text]
            waiting[text] = waiting[text][len(taken) :]
            lines.append(taken)
        return lines

    def _find_stale(self) -> set[int]:
        """The sentences to translate: the new ones, and those whose meaning is bound up with a change."""
        source = self._source or ()
        followed = set(zip(source, source[1:], strict=False))
        covered = Counter({text: len(entries) for text, entries in self._taking_in.items()})
        places = defaultdict(list)
        for place, text in enumerate(self.texts):
            places[text].append(place)
        stale: set[int] = set()
        links: dict[int, set[int]] = defaultdict(set)
        for place, text in enumerate(self.texts):
            entries, is_edited = self.entries_of(place), self.is_edited(place)
            covered[text] -= not entries
            if (not entries and covered[text] < 0) or (not is_edited and any(map(self._is_outdated, entries))):
                stale.add(place)
            bound = [
                min(places[other], key=lambda found: abs(found - place))
                for entry in entries
                for other in entry.also
                if other in self._present and not is_edited
            ]
            if place and (is_exception(text) or _POINTS_BACK.search(text)) and (place in stale or not is_edited):
                bound.append(place - 1)
                if (_hash(self.texts[place - 1]), _hash(text)) not in followed:
                    stale.add(place)
            for other in bound:
                links[place].add(other)
                links[other].add(place)
        pending = list(stale)
        while pending:
            reached = links[pending.pop()] - stale
            stale |= reached
            pending += reached
        return stale

    def apply(self, translated: Mapping[int, Entry | None], text: str) -> list[Item]:
        """The items with the `translated` lines in their places. None is a sentence that another line takes in."""
        slots = [self._carried_over(item) for item in self.items]
        cursor = min(self._entries, default=len(slots)) - 1
        for place, lines in enumerate(self._lines):
            new: list[Item] = [entry] if (entry := translated.get(place)) else []
            if lines and place in translated:
                for index in lines:
                    slots[index] = new if index == lines[0] else []
            if lines:
                cursor = lines[-1]
            elif new:
                following = next((index for index in self._entries if index > cursor), None)
                if following is not None and self._has_gone(self._entries[following].sentence):
                    cursor = following
                opens_part = not self._entries and (self.sentences[place].heading or not place)
                slots[cursor] += [Comment(), *new] if opens_part else new
        items = [item for slot in slots for item in slot]
        items, glosses = self._with_vocabulary(items, [entry for entry in translated.values() if entry], text)
        written = self._written | {_line_hash(item) for item in [*translated.values(), *glosses] if item}
        return [
            *items,
            *([] if _FINGERPRINTS_NOTE in items else [Comment(), _FINGERPRINTS_NOTE]),
            Fingerprints("source", tuple(map(_hash, self.texts))),
            Fingerprints("written", tuple(mark for mark in dict.fromkeys(map(_line_hash, items)) if mark in written)),
        ]

    def _carried_over(self, item: Item) -> list[Item]:
        """A line whose text has gone is dropped, unless it holds the user's work. Then it is kept, but not used."""
        if not isinstance(item, Entry) or not self._is_outdated(item):
            return [item]
        draft = str(item.formula or item.draft)
        if not self._is_users(item) or not draft:
            return []
        return [Entry(None, item.sentence, item.also, draft, (ORPHANED,))]

    def _with_vocabulary(self, items: list[Item], new: Iterable[Entry], text: str) -> tuple[list[Item], list[Word]]:
        """The items, with generated glosses added for new names and dropped for unused ones; and those added."""
        formulas = [item.formula for item in items if isinstance(item, Entry) and item.formula]
        used = {(name.text, name.arity) for name in names_in(formulas)}
        items = [
            i for i in items if not isinstance(i, Word) or self._is_users(i) or (i.name, len(i.parameters)) in used
        ]
        words = {index: item for index, item in enumerate(items) if isinstance(item, Word)}
        glossed = {(word.name, len(word.parameters)) for word in words.values()}
        names = names_in(entry.formula for entry in new if entry.formula)
        glosses = [gloss(n, text) for n in names if n.kind != "constant" and (n.text, n.arity) not in glossed]
        if words:
            return [*items[: max(words) + 1], *glosses, *items[max(words) + 1 :]], glosses
        end = items.index(_FINGERPRINTS_NOTE) - 1 if _FINGERPRINTS_NOTE in items else len(items)
        return [*items[:end], *([Comment(), *glosses] if glosses else []), *items[end:]], glosses


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _line_hash(item: Item) -> str:
    """Equal for lines that differ only in spelling and spacing."""
    return _hash(spell(replace(item)))
