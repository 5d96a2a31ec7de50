"""The clauses whose words are the same in a new version of a text, but not what they stand under or point back to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ifdns_dspy.documents.clauses import Clause
from ifdns_dspy.rulebook.fingerprints import text_hash

Scope = tuple[set[str], Sequence[Clause]]  # the hashes of some openers, and the clauses that the last of them governs

_POINTS_BACK = re.compile(r"(?:he|she|it|they|his|her|its|their|this|that|these|such|but|however|or)\b", re.IGNORECASE)


def dependent(clauses: Sequence[Clause]) -> list[set[str]]:
    """Each list item with its lead-in, and each sentence that points back with the one before it."""
    items = [{each.text, clauses[each.lead_in - 1].text} for each in clauses if each.lead_in]
    pairs = [{one.text, other.text} for one, other in pairwise(clauses) if _POINTS_BACK.match(other.text)]
    return items + pairs


def moved(clauses: Sequence[Clause], source: Sequence[str], gone: Iterable[str]) -> set[str]:
    """`source` has the hashes of the old clauses in order, and `gone` the texts of those that are no longer there."""
    hashes = [text_hash(clause.text) for clause in clauses]
    before, now, followed = Counter(source), Counter(hashes), set(pairwise(source))
    texts = set()
    for clause, mark, previous in zip(clauses, hashes, ["", *hashes], strict=False):
        has_new_neighbour = previous and _POINTS_BACK.match(clause.text) and (previous, mark) not in followed
        if has_new_neighbour or before[mark] != now[mark]:
            texts.add(clause.text)
    # A file does not say what kind a clause was. One that has gone is taken for a heading if it ended in no stop.
    lost = {text_hash(text) for text in gone if not text.endswith(tuple(".;,!?。")) and " | " not in text}
    for openers, members in [*_sections(clauses, source, lost), *_lists_and_tables(clauses)]:
        old, new = _above(source, openers), _above(hashes, openers)
        texts |= {each.text for each in members if old[hashes[each.number - 1]] != new[hashes[each.number - 1]]}
    displaced = {each.text for each in clauses if each.kind == "heading" and each.text in texts}
    return texts | {each.text for each in clauses if not displaced.isdisjoint(each.headings)}


def _sections(clauses: Sequence[Clause], source: Sequence[str], lost: set[str]) -> Iterator[Scope]:
    headings = [each for each in clauses if each.kind == "heading"]
    depths = {text_hash(each.text): len(each.headings) for each in headings}
    for level in set(depths.values()):
        outer = {mark for mark, depth in depths.items() if depth <= level}
        yield outer, [each for each in clauses if len(each.headings) > level]
    # A heading that is the first under its own may have come out from under another.
    firsts = [*headings[:1], *(one for other, one in pairwise(headings) if len(one.headings) > len(other.headings))]
    body = [each for each in clauses if each.kind != "heading"]
    yield depths.keys() | lost, [*body, *firsts]
    # Nothing shows how far an outer heading reached, once it is deleted with no other in its place.
    yield {mark for mark, following in pairwise(source) if mark in lost and depths.get(following) == 0}, body


def _lists_and_tables(clauses: Sequence[Clause]) -> Iterator[Scope]:
    lead_ins = {text_hash(clauses[each.lead_in - 1].text) for each in clauses if each.lead_in}
    yield lead_ins, [each for each in clauses if each.lead_in]
    headers = {text_hash(each.text) for each in clauses if each.kind == "row" and each.cells == each.columns}
    yield headers, [each for each in clauses if each.kind == "row" and each.cells != each.columns]


def _above(hashes: Sequence[str], openers: set[str]) -> dict[str, list[str]]:
    """For each clause, the last opener before each of its occurrences."""
    above, opener = defaultdict(list), ""
    for mark in hashes:
        above[mark].append(opener)
        if mark in openers:
            opener = mark
    return above
