"""A rulebook's verdict on a claim."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ifdns_dspy.checked.missing import missing_facts
from ifdns_dspy.evidence.proofs import cite
from ifdns_dspy.evidence.records import ProofStep
from ifdns_dspy.logic import Formula, Outcome, negate
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.rulebook.doubts import Doubt

if TYPE_CHECKING:
    from ifdns_dspy.rulebook.book import Rulebook


class Ruling:
    """The `verdict`, with evidence that is worked out when it is first asked for.

    It is `settled` if it is "true" or "false" and no line that is still open could change it. `notes` name those lines.
    """

    def __init__(
        self, book: "Rulebook", claim: Formula, given: list[Formula], outcome: Outcome, remarks: list[str]
    ) -> None:
        self.book = book
        self.claim = claim
        self.given = given
        self.outcome = outcome
        self.verdict = outcome.verdict
        self._remarks = remarks

    def __repr__(self) -> str:
        return f"Ruling(verdict={self.verdict!r}, settled={self.settled}, lines={[rule.line for rule in self.cited]})"

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self.book.open_lines.doubts(self.outcome, self.book.theory, self.claim, self.given)

    @property
    def could_be_overturned(self) -> bool:
        return any(doubt.could_overturn for doubt in self.doubts)

    @property
    def settled(self) -> bool:
        return self.verdict in ("true", "false") and not self.could_be_overturned

    @property
    def notes(self) -> list[str]:
        return [*self._remarks, *map(str, self.doubts)]

    @property
    def cited(self) -> list[Entry]:
        """The rules in the proof, or those that clash."""
        return [self.book.rules[index] for index in self.outcome.support if index < len(self.book.rules)]

    @cached_property
    def proof(self) -> list[ProofStep]:
        sources = self.book.sources
        cited = {index: sources[index] if index < len(sources) else [] for index in self.outcome.support}
        return cite(self.outcome, cited, self.book.glosses)

    @cached_property
    def missing(self) -> dict[str, list[list[str]]]:
        """Under "true" and "false", the smallest sets of facts that would make an unproved claim so."""
        goals = {"true": self.claim, "false": negate(self.claim)}
        is_open = self.verdict == "unknown" or (self.outcome.by_failure and self.verdict != "contradictory")
        return {
            verdict: [
                [str(fact) for fact in facts]
                for facts in missing_facts(self.book.theory, self.book.conclusions, goal, self.given)
            ]
            if is_open and verdict != self.verdict
            else []
            for verdict, goal in goals.items()
        }

    @property
    def explanation(self) -> list[str]:
        """The sentences that clash, or the facts that are missing, or else the prover's own evidence."""
        if self.verdict == "contradictory":
            rules = len(self.book.rules)
            given = [f"Given: {self.given[index - rules]}" for index in self.outcome.support if index >= rules]
            return ["These cannot all hold:", *(f"Line {rule.line}: {rule.text}" for rule in self.cited), *given]
        lines = [
            f"It would be {verdict} given: {'; '.join(facts)}"
            for verdict, sets in self.missing.items()
            for facts in sets
        ]
        return lines + (self.outcome.explanation if not lines or self.outcome.cycle else [])

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "settled": self.settled,
            "proof": [asdict(step) for step in self.proof],
            "cited": [{"line": rule.line, "formula": str(rule.formula), "text": rule.text} for rule in self.cited],
            "by_failure": self.outcome.by_failure,
            "missing": self.missing,
            "explanation": self.explanation,
            "notes": self.notes,
        }

    def as_view(self) -> dict[str, Any]:
        """What `ifdns_dspy.views` shows."""
        view = self.as_json() | {"question": str(self.claim)}
        if self.could_be_overturned:
            view["answer"] = f"not settled ({self.verdict} so far; see the notes)"
        return view

    def _repr_html_(self) -> str:
        from ifdns_dspy.views import html_fragment

        return html_fragment(self.as_view())
