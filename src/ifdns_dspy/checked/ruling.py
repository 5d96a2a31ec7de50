"""The verdict on one claim, or the value of one term."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Any

from ifdns_dspy.checked.missing import missing_facts, next_question
from ifdns_dspy.checked.proved import Standing, judge
from ifdns_dspy.checked.translation import Translation, clause_label, place, sources
from ifdns_dspy.evidence.proofs import cite
from ifdns_dspy.evidence.records import Answer, Assumption, Basis, ProofStep
from ifdns_dspy.logic import Compare, Formula, Term, negate
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.views import html_fragment

Value = Fraction | date | str


class Ruling:
    """The `verdict`, and for a term its `value`, with evidence that is worked out when it is first asked for.

    It is `settled` if it is "true" or "false" and nothing keeps that from being proved. `notes` say what does.
    """

    def __init__(
        self, translation: Translation, claim: Formula | Term, given: Sequence[Entry] = (), assume: bool = True
    ) -> None:
        theory, facts = translation.theory, [entry.formula for entry in given if entry.formula is not None]
        self.translation = translation
        self.claim = theory.as_term(claim) if theory.is_term(claim) else claim
        self.given = given
        self.assume = assume
        self.remarks: list[str] = []
        self.value: Value | None = None
        if isinstance(self.claim, Term):
            self.value, self.outcome = theory.value(self.claim, facts, assume)
        else:
            self.outcome = theory.prove(self.claim, facts, assume)
        self.verdict = self.outcome.verdict

    def __repr__(self) -> str:
        found = f"verdict={self.verdict!r}" if self.value is None else f"value={self.found}"
        return f"Ruling({found}, basis={self.basis!r}, lines={[rule.line for rule in self.cited]})"

    @cached_property
    def standing(self) -> Standing:
        claim = self.claim
        if isinstance(claim, Term):
            claim = self.outcome.proof[-1].formula if self.outcome.proof else Compare("=", claim, claim)
        return judge(self.translation, claim, self.given, self.outcome, self.assume)

    @property
    def basis(self) -> Basis:
        return self.standing.basis

    @property
    def assumptions(self) -> list[Assumption]:
        return self.standing.assumptions

    @property
    def settled(self) -> bool:
        return self.verdict in ("true", "false") and self.basis != "none"

    @property
    def found(self) -> str:
        """The value as text, or else the verdict."""
        if isinstance(self.value, Fraction) and self.value.denominator != 1:
            return f"{float(self.value):.15g}"
        return self.verdict if self.value is None else str(self.value)

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *self.standing.objections, *self.standing.notes]

    @property
    def cited(self) -> list[Entry]:
        """The rules in the proof, or those that clash."""
        lines = self.translation.theory.lines
        used = [lines[index] for index in self.outcome.support if index < len(lines)]
        return [line for line in used if isinstance(line, Entry)]

    @cached_property
    def proof(self) -> list[ProofStep]:
        lines = self.translation.theory.lines
        quoted = {index: sources(lines[index]) if index < len(lines) else [] for index in self.outcome.support}
        steps = cite(self.outcome, quoted, self.translation.glosses)
        labels = {entry.numbers: clause_label(entry) for entry in self.cited if clause_label(entry)}
        return [
            replace(step, clauses=[labels[tuple(step.sentences)]]) if tuple(step.sentences) in labels else step
            for step in steps
        ]

    @cached_property
    def _missing(self) -> dict[str, list[tuple[Formula, ...]]]:
        missing: dict[str, list[tuple[Formula, ...]]] = {"true": [], "false": []}
        is_open = self.verdict == "unknown" or (self.outcome.by_failure and self.verdict != "contradictory")
        if isinstance(self.claim, Term) or not is_open:
            return missing
        facts = [entry.formula for entry in self.given if entry.formula is not None]
        for verdict, goal in (("true", self.claim), ("false", negate(self.claim))):
            if verdict != self.verdict:
                missing[verdict] = missing_facts(self.translation.theory, self.translation.conclusions, goal, facts)
        return missing

    @property
    def missing(self) -> dict[str, list[list[str]]]:
        """Under "true" and "false", the smallest sets of facts that would make an unproved claim so."""
        return {verdict: [list(map(str, facts)) for facts in sets] for verdict, sets in self._missing.items()}

    @property
    def next_question(self) -> str | None:
        """With "unknown", what to find out next, in English."""
        if self.verdict != "unknown":
            return None
        return next_question(self.translation, [*self._missing["true"], *self._missing["false"]], self.outcome.needs)

    @property
    def explanation(self) -> list[str]:
        """The sentences that clash, or the facts that are missing, or else the prover's own evidence."""
        if self.verdict == "contradictory":
            first = len(self.translation.theory.lines)
            given = [f"Given: {self.given[index - first].text}" for index in self.outcome.support if index >= first]
            return ["These cannot all hold:", *(f"{place(rule)}: {rule.text}" for rule in self.cited), *given]
        lines = [
            f"It would be {verdict} given: {'; '.join(facts)}"
            for verdict, sets in self.missing.items()
            for facts in sets
        ]
        return lines + (self.outcome.explanation if not lines or self.outcome.cycle else [])

    def typed(self) -> Answer:
        """What the views show."""
        is_in_doubt = bool(self.standing.objections)
        return Answer(
            f"not settled ({self.found} so far; see the notes)" if is_in_doubt else self.found,
            self.basis,
            self.verdict,
            proof=self.proof,
            assumptions=self.assumptions,
            explanation=self.explanation,
            missing=self.missing,
            next_question=self.next_question,
            notes=self.notes,
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "settled": self.settled,
            "basis": self.basis,
            "value": _json_value(self.value),
            "exact": None if self.value is None else str(self.value),
            "proof": [asdict(step) for step in self.proof],
            "cited": [
                {"line": rule.line, "clause": clause_label(rule), "formula": str(rule.formula), "text": rule.text}
                for rule in self.cited
            ],
            "assumptions": [asdict(assumption) for assumption in self.assumptions],
            "by_failure": self.outcome.by_failure,
            "missing": self.missing,
            "next_question": self.next_question,
            "explanation": self.explanation,
            "notes": self.notes,
        }

    def _repr_html_(self) -> str:
        return html_fragment(self.typed(), str(self.claim), heading="Verdict")


def _json_value(value: Value | None) -> int | float | str | None:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return None if value is None else str(value)
