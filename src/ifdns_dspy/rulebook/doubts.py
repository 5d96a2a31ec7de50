"""Whether a line that is still open, or in doubt, could overturn a verdict."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ifdns_dspy.english.lexicon import FUNCTION_WORDS, split_words, word_set
from ifdns_dspy.errors import InputError
from ifdns_dspy.logic import Formula, Outcome, Theory, parse
from ifdns_dspy.logic.items import Entry, Word
from ifdns_dspy.logic.names import names_in

_EXCEPTION_WORDS = word_set("unless except exception exceptions however notwithstanding otherwise this above despite")
_STEM_LETTERS = 4


class Doubt(NamedTuple):
    entry: Entry
    could_overturn: bool

    def __str__(self) -> str:
        effect = "could change this verdict" if self.could_overturn else "has no word in common with this proof"
        return f"Line {self.entry.line} {self.entry.state}; it {effect}: {self.entry.text}"


class OpenLines:
    """Any open line could supply what an unproved claim lacks. A proof is at risk only from an exception, so from a
    line that shares a word with it, reads like an exception, or has a draft that changes the verdict."""

    def __init__(self, entries: Iterable[Entry], words: Iterable[Word]) -> None:
        self.entries = [entry for entry in entries if entry.is_marked]
        self.meanings = {word.name: word.meaning for word in words}
        self.stems = [_stems(f"{entry.text} {entry.draft}") for entry in self.entries]
        self.drafts = [_draft(entry) for entry in self.entries]
        self.vague = [
            not stems or not _EXCEPTION_WORDS.isdisjoint(split_words(entry.text))
            for entry, stems in zip(self.entries, self.stems, strict=True)
        ]

    def doubts(self, outcome: Outcome, theory: Theory, claim: Formula, given: list[Formula]) -> list[Doubt]:
        if not self.entries or (outcome.verdict == "contradictory" and not outcome.by_failure):
            return []
        if outcome.by_failure or not outcome.proof:
            return [Doubt(entry, True) for entry in self.entries]
        used = {theory.premises[index] for index in outcome.support if index < len(theory.premises)}
        names = [name.text for name in names_in(step.formula for step in outcome.proof)]
        involved = _stems(" ".join([*names, *(self.meanings.get(name, "") for name in names)]))

        def changes_verdict(draft: Formula | None) -> bool:
            with suppress(InputError):
                return draft is not None and theory.prove(claim, [*given, draft]).verdict != outcome.verdict
            return False

        return [
            Doubt(entry, vague or not stems.isdisjoint(involved) or changes_verdict(draft))
            for entry, stems, draft, vague in zip(self.entries, self.stems, self.drafts, self.vague, strict=True)
            if entry.formula not in used
        ]


def _stems(text: str) -> set[str]:
    """Crude keys for the content words. They match too much rather than too little, and need no dictionary."""
    stems = set()
    for word in split_words(text):
        if word in FUNCTION_WORDS or (len(word) == 1 and word in "uvwxyz"):
            continue
        if word.isascii():
            forms = [word, *(word.removeprefix(prefix) for prefix in ("in", "un", "non", "dis"))]
            stems |= {form[:_STEM_LETTERS].rstrip("eisy") or form for form in forms if form}
        else:  # Chinese and Japanese put no spaces between words.
            stems |= {word[start : start + 2] for start in range(max(1, len(word) - 1))}
    return stems


def _draft(entry: Entry) -> Formula | None:
    with suppress(InputError):
        return parse(entry.draft)
    return None
