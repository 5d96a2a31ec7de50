"""Rulebooks in format 1, which quote a list as one sentence and a heading with its number."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.logic.items import Entry, Fingerprints, Item, Setting
from ifdns_dspy.rulebook.fingerprints import line_hash, recorded, text_hash

_JOINTS = ("and", "or")


def in_own_words(items: Sequence[Item], clauses: Sequence[Clause]) -> list[Item]:
    """`items`, quoting each of `clauses` as it is split now, so that an unchanged text leaves every formula in use."""
    if Setting("format", "1") not in items:
        return list(items)
    present = {clause.text for clause in clauses}
    quoted = {text for item in items if isinstance(item, Entry) for text in (item.sentence, *item.also)}
    renamed = {old: new for old in quoted - present if (new := _clauses_of(old, clauses))}
    if not renamed:
        return list(items)
    upgraded = [_requoted(item, renamed) if isinstance(item, Entry) else item for item in items]
    marks = recorded(items)
    hashes = {text_hash(old): tuple(map(text_hash, new)) for old, new in renamed.items()}
    hashes |= {line_hash(old): (line_hash(new),) for old, new in zip(items, upgraded, strict=True) if old != new}
    return [
        Fingerprints(item.name, tuple(new for old in marks[item.name] for new in hashes.get(old, (old,))))
        if isinstance(item, Fingerprints)
        else item
        for item in upgraded
    ]


def _requoted(entry: Entry, renamed: dict[str, list[str]]) -> Entry:
    texts = (entry.sentence, *entry.also)
    if renamed.keys().isdisjoint(texts):
        return entry
    first, *rest = (new for old in texts for new in renamed.get(old, [old]))
    return replace(entry, sentence=first, also=tuple(rest))


def _clauses_of(quoted: str, clauses: Sequence[Clause]) -> list[str]:
    """The heading, or the lead-in and its items, that `quoted` was made from."""
    words, lists = _words(quoted), defaultdict(list)
    for clause in clauses:
        if clause.kind == "heading" and words == _words(f"{clause.label} {clause.text}"):
            return [clause.text]
        if clause.lead_in:
            lists[clause.lead_in].append(clause.text)
    for lead_in, listed in lists.items():
        opening, ending = _words(clauses[lead_in - 1].text), _words(" ".join(listed))
        kept = words[: -len(ending)]  # Format 1 left out a closing "all of the following".
        if kept and words[len(kept) :] == ending and kept == opening[: len(kept)]:
            return [clauses[lead_in - 1].text, *listed]
    return []


def _words(text: str) -> list[str]:
    return [word for word in split_words(text) if word not in _JOINTS]
