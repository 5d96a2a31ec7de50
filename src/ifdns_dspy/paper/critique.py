"""What the critics of stages 1 and 2 share."""

from collections.abc import Mapping
from typing import Any

from ifdns_dspy.evidence.records import FULL_MARKS, METRICS
from ifdns_dspy.models.adapters import text_of
from ifdns_dspy.pipeline.feedback import Feedback, Scores

FEEDBACK_CHARACTERS = 200
NOTHING_TO_CHANGE = "Nothing to change."


class StageFeedback(Feedback):
    def named_parameters(self) -> list[tuple[str, Any]]:
        """Without rounds there is nothing here for an optimizer to spend its effort on."""
        return super().named_parameters() if self.rounds else []


def marks(**lower: int) -> Scores:
    """Scores for a demo: full marks, except where given."""
    return Scores(**dict.fromkeys(METRICS, FULL_MARKS) | lower)


def critique_bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    return {"feedback": text_of(FEEDBACK_CHARACTERS)}
