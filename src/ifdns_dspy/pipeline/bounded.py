"""A predictor whose reply, on a small embedded model, cannot outgrow its input."""

from collections.abc import Sequence

import dspy

from ifdns_dspy.models.adapters import Bounds, CompactAdapter
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.pipeline.predictor import Demo, Predictor


class BoundedPredictor(Predictor):
    """`bounds` limits the lists and texts of a reply, so that a small model that loops still ends in one that parses.

    A larger embedded model is held only to the types of the fields, and any other model to nothing.
    """

    def __init__(self, signature: type[dspy.Signature], presets: Sequence[Demo], bounds: Bounds) -> None:
        super().__init__(signature, presets)
        self.task = signature.__name__
        self.bounds = bounds

    def default_adapter(self, lm: dspy.BaseLM) -> dspy.Adapter:
        return CompactAdapter(self.bounds) if is_embedded(lm) else super().default_adapter(lm)

    def _shape(self) -> str:
        """With the Signature's name, since an ablation has the same fields under other instructions."""
        return f"{self.task}: {super()._shape()}"
