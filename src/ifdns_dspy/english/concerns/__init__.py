"""What outside a proof may change its verdict: open lines, and in prose, sentences that may be exceptions."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from ifdns_dspy.english.concerns.cases import Case, Said, take_apart
from ifdns_dspy.english.concerns.near_misses import linked_names, near_misses
from ifdns_dspy.english.concerns.sidelines import Sidelines
from ifdns_dspy.english.lexicon import lemma, split_words, word_set
from ifdns_dspy.english.marks import is_loose_end
from ifdns_dspy.english.signs import DUTIES, REFERENCES, SPEECH, has_sign, topics
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import Compare, Formula, Func
from ifdns_dspy.logic.items import Entry, Item, Word
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.outcome import Outcome
from ifdns_dspy.logic.parser import parse
from ifdns_dspy.logic.theory import Theory

_EXCEPTION_WORDS = word_set("unless except exception exceptions however notwithstanding otherwise this above despite")
_MOST_NEAR_MISSES = 1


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
    def _meanings(self) -> dict[str, str]:
        return {item.name: item.meaning for item in self._items if isinstance(item, Word)}

    def about(self, claim: Formula, given: Sequence[Entry], outcome: Outcome) -> list[Concern]:
        if outcome.verdict == "unknown" and self._loose_ends and not self._marked:
            linked = linked_names(Case(self._lines, self._theory, claim, given))
            loose = [entry for entry in self._loose_ends if _bears_on(entry, linked)]
            if loose or self._is_literal:
                return [Concern(entry, f"is in doubt: {entry.doubts[0]}", "blocks") for entry in loose]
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
            return [Concern(None, reason, "blocks") for reason in islice(near_misses(case), _MOST_NEAR_MISSES)]
        sidelines = Sidelines(case, outcome, used)
        concerns = self._open_lines(claim, given, outcome, used, sidelines.known_of_them)
        concerns += [Concern(entry, reason, effect) for entry, reason, effect in sidelines.concerns()]
        if outcome.verdict == "false" and _is_bare_count(claim):
            concerns.append(Concern(None, "the number asked about may be a limit; ask for the number itself", "blocks"))
        return concerns

    def _open_lines(
        self, claim: Formula, given: Sequence[Entry], outcome: Outcome, used: set[Formula], known: frozenset[str]
    ) -> list[Concern]:
        """A proof is at risk only from an exception. `known` are the topics of the facts about its individuals."""
        names = [name.text for name in names_in(step.formula for step in outcome.proof)]
        involved = known.union(*(topics(f"{name} {self._meanings.get(name, '')}") for name in names))
        concerns = []
        for entry in (each for each in self._marked if each.formula not in used):
            about = topics(f"{entry.text} {entry.draft}")
            is_related = not about or not about.isdisjoint(involved) or self._looks_like_exception(entry)
            if is_related or self._draft_changes(entry, claim, given, outcome):
                concerns.append(Concern(entry, _state(entry, "could change this verdict"), "blocks"))
            else:
                effect = "harmless" if self._is_literal else "assumed"
                concerns.append(Concern(entry, _state(entry, "has no word in common with this proof"), effect))
        return concerns

    def _looks_like_exception(self, entry: Entry) -> bool:
        words = split_words(entry.text)
        if self._is_literal:
            return not _EXCEPTION_WORDS.isdisjoint(words)
        is_fragment = words[:1] in (["or"], ["and"], ["if"]) or entry.sentence.endswith(":") or len(words) < 3
        refers_back = not (REFERENCES - {"we", "you"}).isdisjoint([*words, *map(lemma, words)])
        demands = not DUTIES.isdisjoint(words) or not SPEECH.isdisjoint(map(lemma, words))
        return has_sign(entry.text) or demands or is_fragment or refers_back or not entry.text.isascii()

    def _draft_changes(self, entry: Entry, claim: Formula, given: Sequence[Entry], outcome: Outcome) -> bool:
        facts = [each.formula for each in given if each.formula is not None]
        with suppress(InputError):
            return (
                bool(entry.draft) and self._theory.prove(claim, [*facts, parse(entry.draft)]).verdict != outcome.verdict
            )
        return False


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
