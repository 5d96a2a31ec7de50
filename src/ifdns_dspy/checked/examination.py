"""One passage's translation under examination: what the checks find, and what can be concluded so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import dspy

from ifdns_dspy.english.lexicon import word_keys
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.translation.names import symbols_of
from ifdns_dspy.translation.reading import Finding, Reading
from ifdns_dspy.translation.settle import settle
from ifdns_dspy.verdicts.decision import Decision, Trial, decide
from ifdns_dspy.verdicts.doubts import doubts
from ifdns_dspy.verdicts.query import Query

Draft = tuple[Reading, ...]


class Translation(Protocol):
    """A way to translate one passage: whole, or a sentence at a time."""

    @property
    def word_for_word(self) -> bool: ...

    def translate(self, readings: Sequence[Reading]) -> list[Reading]: ...

    def revise(self, faulty: Sequence[Reading], others: Sequence[Reading]) -> list[Reading]: ...

    def review(self, readings: Sequence[Reading]) -> list[Finding | None]: ...

    def demos_from(self, readings: Sequence[Reading]) -> list[dict[str, Any]]: ...


@dataclass(frozen=True)
class Assessment:
    """`doubts` keep the decision from being a proof. So does `needs_agreement`, until the answerer agrees."""

    decision: Decision
    doubts: list[str]
    needs_agreement: bool = False


@dataclass
class Examination:
    """`fixed` are premises whose formulas are taken as they are, such as those of a reviewed rulebook."""

    problem: Problem
    query: Query
    translation: Translation
    fixed: Sequence[Reading] = ()
    _reviews: dict[tuple[str, str], Finding | None] = field(default_factory=dict)
    _assessments: dict[Draft, Assessment] = field(default_factory=dict)

    def settle(self, draft: Draft) -> list[Reading]:
        known = list(dict.fromkeys(symbols_of(reading.formula for reading in self.fixed)))
        return settle(draft, self.translation.word_for_word, known)

    def assess(self, draft: Draft) -> Assessment:
        """Run the program's checks, deduce, and take a second look at what the verdict rests on."""
        if draft not in self._assessments:
            settled = self.settle(draft)
            decision = self._decide(settled)
            while unseen := [r for r in self._worth_a_look(decision) if _key(r) not in self._reviews]:
                keys = set(map(_key, unseen))
                as_written = [reading for reading in draft if _key(reading) in keys]
                self._reviews.update(zip(map(_key, as_written), self.translation.review(as_written), strict=True))
                if any(self._reviews[_key(reading)] for reading in unseen):
                    decision = self._decide(settled)
            self._assessments[draft] = Assessment(decision, _doubts(decision), self._needs_agreement(decision))
        return self._assessments[draft]

    def assess_finally(self, draft: Draft) -> Assessment:
        """As `assess`, but a review that cannot be parsed is a doubt rather than an error."""
        try:
            return self.assess(draft)
        except dspy.AdapterParseError:
            decision = self._decide(self.settle(draft))
            return Assessment(decision, ["The critique of the translation could not be parsed."])

    def _decide(self, settled: Sequence[Reading]) -> Decision:
        """The decision on all formulas, unless those that passed give the same answer alone."""
        readings = [*self.fixed, *(r.faulted(*filter(None, [self._reviews.get(_key(r))])) for r in settled)]
        decision = decide(readings, self.query, self.problem.semantics, self.problem.labels)
        readings = decision.readings
        if any(reading.findings for trial in decision.evidence for reading in trial.support):
            sound = [replace(reading, formula=None) if reading.findings else reading for reading in readings]
            cleaner = decide(sound, self.query, self.problem.semantics, self.problem.labels)
            if cleaner.answer and cleaner.answer == decision.answer and not _doubts(cleaner):
                return replace(cleaner, readings=readings)
        # A claim that was read word for word cannot have strayed from its sentence.
        if decision.verdict == "unknown" and self.query.kind == "claim" and not self.translation.word_for_word:
            return _check_relevance(decision)
        return decision

    def _worth_a_look(self, decision: Decision) -> list[Reading]:
        """The free prose under an otherwise clean answer; all that is involved in a contradiction or a missing proof.

        A look can fault a reading for what its sentence says, but never accepts one for the verdict that it gives.
        """
        if not self.problem.question:  # A rulebook: any sentence may come to matter.
            involved = [reading for reading in decision.readings if not reading.plain]
        elif decision.answer is None:
            involved = [r for trial in decision.evidence for r in _rests_on(trial)] * (not _has_failed(decision))
        elif _doubts(decision) or self._needs_agreement(decision):
            involved = []
        else:
            involved = [r for trial in decision.evidence for r in _rests_on(trial) if not r.plain]
        return [reading for reading in involved if reading.status == "passed" and reading not in self.fixed]

    def _needs_agreement(self, decision: Decision) -> bool:
        """For "unknown" on free prose. A small model's answer is worth nothing, so it translates again instead."""
        is_prose = not all(r.plain or r in self.fixed for trial in decision.evidence for r in _rests_on(trial))
        asks_claim = self.query.kind == "claim" and not self.fixed
        return is_prose and asks_claim and decision.verdict == "unknown" and not self.translation.word_for_word


def _key(reading: Reading) -> tuple[str, str]:
    return reading.label, reading.written


def _rests_on(trial: Trial) -> list[Reading]:
    return [*(trial.premises if trial.rests_on_absence else trial.support), trial.claim]


def _doubts(decision: Decision) -> list[str]:
    return list(dict.fromkeys(doubt for trial in decision.evidence for doubt in doubts(trial, decision.readings)))


def _has_failed(decision: Decision) -> bool:
    """Whether a known fault may already explain the missing answer."""
    return decision.verdict != "contradictory" and any(reading.findings for reading in decision.readings)


def _check_relevance(decision: Decision) -> Decision:
    (trial,) = decision.evidence
    said = {
        key
        for reading in decision.readings
        if reading.is_premise
        for key in word_keys(f"{reading.text} {reading.formula}")
    }
    if not said.isdisjoint(word_keys(" ".join(symbol.name for symbol in symbols_of([trial.claim.formula])))):
        return decision
    claim = trial.claim.faulted(Finding("relevance", "the claim shares nothing with the passage"))
    readings = [claim if reading.label == claim.label else reading for reading in decision.readings]
    return replace(decision, readings=readings, evidence=[replace(trial, claim=claim)])
