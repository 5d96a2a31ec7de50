"""Stage 2: a checked first-order formula for each sentence, refined only where it is faulty."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import dspy

from ifdns_dspy.checked.examination import Draft, Examination, Translation
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import FULL_MARKS, METRICS
from ifdns_dspy.models.kinds import is_small
from ifdns_dspy.pipeline.feedback import Feedback, Scores
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.translation.names import symbols_of
from ifdns_dspy.translation.passage import PassageTranslation, PassageTranslator
from ifdns_dspy.translation.reading import Reading
from ifdns_dspy.translation.sentence.translator import SentenceTranslation, SentenceTranslator
from ifdns_dspy.verdicts.query import Query, as_statement

Granularity = Literal["auto", "passage", "sentence"]


class Check(dspy.Module):
    """The critic: each metric falls from 5 with the share of sentences that have a finding under it."""

    def forward(self, draft: Draft, examination: Examination) -> dspy.Prediction:
        readings = examination.assess(draft).decision.readings[len(examination.fixed) :]
        scores = {}
        for metric in METRICS:
            faulty = sum(any(finding.metric == metric for finding in reading.findings) for reading in readings)
            scores[metric] = FULL_MARKS - 1 - (FULL_MARKS - 2) * faulty // len(readings) if faulty else FULL_MARKS
        feedback = [f"{r.label}. {r.text} — {finding.message}" for r in readings for finding in r.findings]
        return dspy.Prediction(scores=Scores(**scores), feedback=feedback)


class ReviseFaulty(dspy.Module):
    """The reviser: translates the faulty sentences again, and keeps the better version of each."""

    def forward(self, draft: Draft, feedback: list[str], examination: Examination) -> dspy.Prediction:
        """`feedback` is the record of the findings, which reach the model sentence by sentence."""
        assessed = examination.assess(draft).decision.readings[len(examination.fixed) :]
        places = [index for index, reading in enumerate(assessed) if reading.findings]
        faulty = [replace(draft[index], findings=assessed[index].findings) for index in places]
        others = [reading for reading in assessed if not reading.findings]
        revised = list(draft)
        for index, new in zip(places, examination.translation.revise(faulty, others), strict=True):
            revised[index] = draft[index] if new.written == draft[index].written else new
        checked = examination.settle(tuple(revised))
        best = tuple(
            new if _weight(after) <= _weight(before) else old
            for old, new, before, after in zip(draft, revised, assessed, checked, strict=True)
        )
        return dspy.Prediction(revised=best, stuck=best == draft)


class Symbolize(dspy.Module):
    """Gives the `assessment` of the translation, and the `demos` that a proof from it would verify."""

    def __init__(self, rounds: int = 3, granularity: Granularity = "auto") -> None:
        super().__init__()
        if granularity not in get_args(Granularity):
            raise InputError(f"granularity must be one of {', '.join(get_args(Granularity))}, not {granularity!r}")
        self.granularity = granularity
        self.by_passage = PassageTranslator()
        self.by_sentence = SentenceTranslator()
        self.feedback = Feedback(Check(), ReviseFaulty(), _lines, rounds, stop_early=True)

    def forward(self, problem: Problem, extracted: dspy.Prediction) -> dspy.Prediction:
        """`extracted.fixed`, if there is one, holds premises that are already translated."""
        fixed, query = extracted.get("fixed") or (), extracted.query
        translation = self._translation(fixed)
        headings = {str(sentence.number) for sentence in extracted.sentences if sentence.heading}
        blank = [Reading(str(sentence.number), sentence.text) for sentence in extracted.sentences]
        blank += _asked(query, max((number for r in [*fixed, *blank] for number in r.numbers), default=0), translation)
        done = {r.label: r for r in translation.translate([r for r in blank if r.label not in headings])}
        examination = Examination(problem, query, translation, fixed)
        refined = self.feedback(draft=tuple(done.get(r.label, r) for r in blank), examination=examination)
        assessment = examination.assess_finally(refined.draft)
        used = {r.label for trial in assessment.decision.evidence for r in [*trial.support, trial.claim]}
        return dspy.Prediction(
            assessment=assessment,
            demos=translation.demos_from([reading for reading in refined.draft if reading.label in used]),
            output=[reading.as_json() for reading in assessment.decision.readings],
            rounds=refined.rounds,
            notes=refined.notes,
        )

    def _translation(self, fixed: Sequence[Reading]) -> Translation:
        if self.granularity == "sentence" or (self.granularity == "auto" and is_small(dspy.settings.lm)):
            return SentenceTranslation(self.by_sentence, self.by_passage.taught())
        return PassageTranslation(self.by_passage, list(dict.fromkeys(symbols_of(r.formula for r in fixed))))


def _asked(query: Query, last_number: int, translation: Translation) -> list[Reading]:
    """The question's own statements, numbered on from the passage, and its claims."""
    restate = as_statement if query.kind == "number" and translation.word_for_word else str
    role = "option" if query.kind == "options" else "claim"
    given = [Reading(str(number), text, "given") for number, text in enumerate(query.given, last_number + 1)]
    return [*given, *(Reading(label, restate(text), role) for label, text in query.claims.items())]


def _lines(draft: Draft) -> list[str]:
    return [reading.line() for reading in draft]


def _weight(reading: Reading) -> tuple[bool, int]:
    """Lower is better. Dropping a sentence as having no logic does not mend its formula."""
    return reading.formula is None, len(reading.findings)
