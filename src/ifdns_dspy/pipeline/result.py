"""The prediction that every program returns."""

from typing import Any, Literal

import dspy
from pydantic_core import to_jsonable_python

from ifdns_dspy.evidence.records import ProofStep, Stage

Basis = Literal["proof", "model", "none"]


class Result(dspy.Prediction):
    """An answer and what it rests on.

    `basis` is "proof", "model" (a guess) or "none" (`answer` is None). `notes` tell of anything lost, repaired or
    left unproved. `explanation` is the evidence for a verdict without a proof. `usage` counts the model calls.
    """

    answer: str | None
    basis: Basis
    verdict: str | None
    proof: list[ProofStep]
    stages: list[Stage]
    notes: list[str]
    explanation: list[str]
    usage: dict[str, Any]

    @classmethod
    def of(cls, answer: str | None, basis: Basis = "model", **fields: Any) -> "Result":
        """A result with every field present. No answer has no basis."""
        empty = {"verdict": None, "proof": [], "stages": [], "notes": [], "explanation": [], "usage": {}}
        return cls(answer=answer, basis="none" if answer is None else basis, **(empty | fields))

    def as_json(self) -> dict[str, Any]:
        """Every field as plain JSON values."""
        return to_jsonable_python(dict(self.items()))

    def _repr_html_(self) -> str:
        from ifdns_dspy.views import html_fragment

        return html_fragment(self.as_json())
