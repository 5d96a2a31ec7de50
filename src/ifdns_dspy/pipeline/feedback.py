"""The multi-round feedback of section 3: score a draft, say what to change, revise."""

from collections.abc import Callable
from typing import Any

import dspy
import pydantic

from ifdns_dspy.evidence.records import FULL_MARKS, Round
from ifdns_dspy.models.adapters import CutOffError, why_unread


class Scores(pydantic.BaseModel):
    """Informational completeness, faithfulness, logical consistency, evidential relevance and clarity, from 1 to 5."""

    completeness: int = pydantic.Field(ge=1, le=5)
    faithfulness: int = pydantic.Field(ge=1, le=5)
    consistency: int = pydantic.Field(ge=1, le=5)
    relevance: int = pydantic.Field(ge=1, le=5)
    clarity: int = pydantic.Field(ge=1, le=5)


def _lines_of(draft: Any) -> list[str]:
    return list(map(str, draft)) if isinstance(draft, list) else str(draft).splitlines()


class Feedback(dspy.Module):
    """A bounded loop around a critic and a reviser, each a predictor or a module.

    `critic(draft=, **inputs)` gives `feedback`, and may give `scores`: a number, or any metrics in a dict or a pydantic
    model. With `stop_early` the loop ends when the critic gives `approved=True` or, if it does not say, `full_marks`.
    `reviser(draft=, feedback=, **inputs)` gives `revised`, and may give a `note`, or `stuck=True` if more rounds cannot
    help. A reply that cannot be read costs its round and leaves the draft as it was. `lines` shows a draft.
    """

    def __init__(
        self,
        critic: dspy.Module,
        reviser: dspy.Module,
        lines: Callable[[Any], list[str]] = _lines_of,
        rounds: int = 3,
        stop_early: bool = False,
        full_marks: float = FULL_MARKS,
    ) -> None:
        super().__init__()
        if rounds < 0:
            raise ValueError(f"rounds must be 0 or more, not {rounds}")
        self.critic = critic
        self.reviser = reviser
        self.lines = lines
        self.rounds = rounds
        self.stop_early = stop_early
        self.full_marks = full_marks

    def forward(self, draft: Any, **inputs: Any) -> dspy.Prediction:
        """Give the last `draft`, every round in `rounds`, and their `notes`."""
        rounds: list[Round] = []
        for number in range(1, self.rounds + 1):
            before, scores, feedback, note, step = self.lines(draft), None, [], None, "critique"
            try:
                critique = self.critic(draft=draft, **inputs)
                scores = _by_metric(critique.get("scores"))
                feedback = [critique.feedback] if isinstance(critique.feedback, str) else list(critique.feedback)
                finished = self.stop_early and critique.get("approved", self._has_full_marks(scores))
                if not finished:
                    step = "revision"
                    revision = self.reviser(draft=draft, feedback=critique.feedback, **inputs)
                    draft, finished, note = revision.revised, revision.get("stuck", False), revision.get("note")
            except dspy.AdapterParseError as error:
                note = f"round {number} was lost: the {step} {why_unread(error)}"
                finished = isinstance(error, CutOffError)  # The next round would send the same again.
            rounds.append(Round(scores, feedback, before, self.lines(draft), note))
            if finished:
                break
        return dspy.Prediction(draft=draft, rounds=rounds, notes=[r.note for r in rounds if r.note])

    def _has_full_marks(self, scores: dict[str, Any] | None) -> bool:
        return bool(scores) and min(scores.values()) >= self.full_marks


def _by_metric(scores: Any) -> dict[str, Any] | None:
    if scores is None:
        return None
    return {"score": scores} if isinstance(scores, int | float) else dict(scores)
