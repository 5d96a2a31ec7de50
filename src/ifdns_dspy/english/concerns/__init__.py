"""What outside a proof may change its verdict: open lines, and in prose, sentences that may be exceptions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from ifdns_dspy.english.concerns.cases import Case, Said, properties, take_apart
from ifdns_dspy.english.concerns.near_misses import likely_misses, linked_names, near_misses
from ifdns_dspy.english.concerns.people import things_taken_for_people
from ifdns_dspy.english.concerns.sidelines import Sidelines
from ifdns_dspy.english.lexicon import lemma, split_words
from ifdns_dspy.english.marks import is_loose_end, limiting_heading
from ifdns_dspy.english.signs import DUTIES, EXCEPTION_WORDS, REFERENCES, SPEECH, UTTERANCES, has_sign, topics
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import TRUE, Compare, Formula, Func
from ifdns_dspy.logic.items import Entry, Item, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.outcome import Outcome
from ifdns_dspy.logic.parser import parse
from ifdns_dspy.logic.theory import Theory


class Concern(NamedTuple):
    """`reason` is a whole clause, to follow the name of the `entry` if there is one."""

    entry: Entry | None
    reason: str
    effect: Literal["blocks", "assumed", "harmless"]


class Concerns:
    """In a `literal` text the formulas are all that is meant, so only open and doubted lines count."""

    def __init__(self, items: Sequence[Item], theory: Theory, literal: bool) -> None:
        self._items = items
        self._theory = theory
        self._is_literal = literal
        marked = [item for item in items if isinstance(item, Entry) and item.is_marked]
        self._marked = [entry for entry in marked if not is_loose_end(entry)]
        # The rule semantics derive only what is spelt out, so there an unstated link is no link.
        self._loose_ends = list(filter(is_loose_end, marked)) if theory.semantics == "classical" else []

    @cached_property
    def _lines(self) -> list[Said]:
        return [take_apart(item) for item in self._items if isinstance(item, Entry) and item.formula is not None]

    @cached_property
    def _before(self) -> dict[int, Entry]:
        entries = [item for item in self._items if isinstance(item, Entry)]
        return {id(entry): before for before, entry in pairwise(entries)}

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return {item.name: item.meaning for item in self._items if isinstance(item, Word)}

    def about(self, claim: Formula, given: Sequence[Entry], outcome: Outcome) -> list[Concern]:
        if outcome.verdict == "unknown" and self._loose_ends and not self._marked:
            return self._lacking_links(Case(self._lines, self._theory, claim, given))
        if self._is_literal and not self._marked:
            return []
        if outcome.verdict == "timeout" or outcome.verdict == "contradictory" and not outcome.by_failure:
            return []
        rests_on_absence = outcome.by_failure or not outcome.proof
        if rests_on_absence and self._marked:
            return [Concern(entry, _state(entry, "could change this verdict"), "blocks") for entry in self._marked]
        used = {step.formula for step in outcome.proof if step.premise is not None}
        used |= {self._theory.premises[index] for index in outcome.support if index < len(self._theory.premises)}
        if self._is_literal:
            return self._open_lines(claim, given, outcome, used, frozenset())
        case = Case(self._lines, self._theory, claim, given)
        if rests_on_absence:
            return _first(near_misses(case))
        sidelines = Sidelines(case, outcome, used)
        concerns = self._open_lines(claim, given, outcome, used, sidelines.known_of_them)
        concerns += [Concern(entry, reason, effect) for entry, reason, effect in sidelines.concerns()]
        concerns += _first(things_taken_for_people(case, used))
        if outcome.verdict == "false" and _is_bare_count(claim):
            concerns.append(Concern(None, "the number asked about may be a limit; ask for the number itself", "blocks"))
        return concerns

    def _lacking_links(self, case: Case) -> list[Concern]:
        """A text with a loose end was matched word for word, so its "unknown" is examined even if it is literal."""
        linked = linked_names(case)
        if loose := [entry for entry in self._loose_ends if _bears_on(entry, linked)]:
            return [Concern(entry, f"is in doubt: {entry.doubts[0]}", "blocks") for entry in loose]
        return _first(likely_misses(case) if self._is_literal else near_misses(case))

    def _open_lines(
        self, claim: Formula, given: Sequence[Entry], outcome: Outcome, used: set[Formula], known: frozenset[str]
    ) -> list[Concern]:
        """A proof is at risk only from an exception. `known` are the topics of the facts about its individuals."""
        names = [name.text for name in names_in(step.formula for step in outcome.proof)]
        involved = known.union(*(topics(f"{name} {self._meanings.get(name, '')}") for name in names))
        concerns = []
        for entry in (each for each in self._marked if each.formula not in used):
            about = _subject_matter(entry)
            is_related = not about or not about.isdisjoint(involved) or self._looks_like_exception(entry)
            if is_related or self._may_correct(entry, used) or self._draft_changes(entry, claim, given, outcome):
                concerns.append(Concern(entry, _state(entry, "could change this verdict"), "blocks"))
            else:
                effect = "harmless" if self._is_literal else "assumed"
                concerns.append(Concern(entry, _state(entry, "shows no bearing on this proof"), effect))
        return concerns

    def _may_correct(self, entry: Entry, used: set[Formula]) -> bool:
        """In prose, an unread sentence may take back the fact just before it."""
        before = self._before.get(id(entry))
        return not self._is_literal and before is not None and before.formula in used and not take_apart(before).is_rule

    def _looks_like_exception(self, entry: Entry) -> bool:
        words = split_words(entry.text)
        if self._is_literal:
            return not (EXCEPTION_WORDS | {"this", "above"}).isdisjoint(map(lemma, words))
        is_fragment = words[:1] in (["or"], ["and"], ["if"]) or entry.sentence.endswith(":") or len(words) < 3
        refers_back = not (REFERENCES - {"we", "you"}).isdisjoint([*words, *map(lemma, words)])
        demands = not DUTIES.isdisjoint(words) or not (SPEECH | UTTERANCES).isdisjoint(map(lemma, words))
        return has_sign(entry.text) or demands or is_fragment or refers_back or not entry.text.isascii()

    def _draft_changes(self, entry: Entry, claim: Formula, given: Sequence[Entry], outcome: Outcome) -> bool:
        facts = [each.formula for each in given if each.formula is not None]
        with suppress(InputError):
            return (
                bool(entry.draft) and self._theory.prove(claim, [*facts, parse(entry.draft)]).verdict != outcome.verdict
            )
        return False


def _subject_matter(entry: Entry) -> frozenset[str]:
    """A rule that is open only for its heading is about what it concludes, whichever group it is for."""
    heading = limiting_heading(entry)
    if heading and not has_sign(heading):
        with suppress(InputError):
            parts = take_apart(Entry(parse(entry.draft))).parts
            if all(part.variables and part.condition != TRUE for part in parts):
                return topics(" ".join([heading, *properties([part.conclusion for part in parts])]))
    return topics(f"{entry.text} {entry.draft}")


def _first(reasons: Iterator[str]) -> list[Concern]:
    return [Concern(None, reason, "blocks") for reason in islice(reasons, 1)]


def _bears_on(entry: Entry, names: frozenset[str]) -> bool:
    return not names.isdisjoint([*take_apart(entry).names, *entry.doubts[0].replace(",", "").split()])


def _state(entry: Entry, effect: str) -> str:
    if not entry.is_open:
        return f"is in doubt, and {effect}"
    if entry.reasons:
        return f"was not read ({entry.reasons[0]}), and {effect}"
    return f"{entry.state}, and {effect}"


def _is_bare_count(claim: Formula) -> bool:
    """Someone with $500 has $100, though someone of 20 is not 18."""
    return isinstance(claim, Compare) and claim.op == "=" and isinstance(claim.left, Func) and claim.left.name != "age"
