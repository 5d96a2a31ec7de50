"""The multi-round feedback of section 3: score a draft on five metrics, say what to change, revise."""

from collections.abc import Callable
from typing import Any

import dspy
import pydantic

from ifdns_dspy.evidence.records import FULL_MARKS, Round

_Score = pydantic.Field(ge=1, le=FULL_MARKS)


class Scores(pydantic.BaseModel):
    """Informational completeness, faithfulness, logical consistency, evidential relevance and clarity, from 1 to 5."""

    completeness: int = _Score
    faithfulness: int = _Score
    consistency: int = _Score
    relevance: int = _Score
    clarity: int = _Score


class Feedback(dspy.Module):
    """A bounded loop around a critic and a reviser, each a predictor or a module.

    `critic(draft=, **inputs)` gives `scores` and `feedback`; `reviser(draft=, feedback=, **inputs)` gives `revised`,
    and `stuck=True` if more rounds cannot help.
    A reply that cannot be parsed costs its round and leaves the draft as it was. `lines` shows a draft in the record.
    """

    def __init__(
        self,
        critic: dspy.Module,
        reviser: dspy.Module,
        lines: Callable[[Any], list[str]],
        rounds: int = 3,
        stop_early: bool = False,
    ) -> None:
        super().__init__()
        if rounds < 0:
            raise ValueError(f"rounds must be 0 or more, not {rounds}")
        self.critic = critic
        self.reviser = reviser
        self.lines = lines
        self.rounds = rounds
        self.stop_early = stop_early

    def forward(self, draft: Any, **inputs: Any) -> dspy.Prediction:
        """Give the last `draft`, every round in `rounds`, and in `notes` the rounds that were lost."""
        rounds: list[Round] = []
        for number in range(1, self.rounds + 1):
            before, scores, feedback, note, finished = self.lines(draft), None, [], None, False
            try:
                critique = self.critic(draft=draft, **inputs)
                scores = critique.scores.model_dump()
                feedback = [critique.feedback] if isinstance(critique.feedback, str) else list(critique.feedback)
                finished = self.stop_early and critique.get("approved", min(scores.values()) == FULL_MARKS)
                if not finished:
                    revision = self.reviser(draft=draft, feedback=critique.feedback, **inputs)
                    draft, finished, note = revision.revised, revision.get("stuck", False), revision.get("note")
            except dspy.AdapterParseError:
                note = f"round {number} was lost: the {'revision' if scores else 'critique'} could not be parsed"
            rounds.append(Round(scores, feedback, before, self.lines(draft), note))
            if finished:
                break
        return dspy.Prediction(draft=draft, rounds=rounds, notes=[r.note for r in rounds if r.note])
