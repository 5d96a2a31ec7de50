"""Letting DSPy's optimizers keep verified translations, and only those, as demos.

An optimizer keeps one traced call for each predictor and problem, right or wrong. So each traced translation is given
a `verified` field with all that the problem's proof confirmed, and the predictor reads its demos from that field.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import dspy

from ifdns_dspy.english.lexicon import split_words
from ifdns_dspy.pipeline.predictor import Demo, Predictor
from ifdns_dspy.translation.gold import gold_demo

MAX_DEMOS_SHOWN = 3
MAX_DEMO_CHARACTERS = 8_000


class VerifiedPredictor(Predictor):
    def compiled_demos(self) -> list[dict[str, Any]]:
        """The verified demos, and any that were set by hand."""
        by_hand = [demo for demo in self.demos if not demo.get("augmented")]
        verified = [inner for demo in self.demos for inner in demo.get("verified") or ()]
        return self.complete_demos([*verified, *by_hand])


class PassageDemos(VerifiedPredictor):
    """Also learns from the `formulas` of labelled rows, and shows only the few demos nearest in wording."""

    def compiled_demos(self) -> list[dict[str, Any]]:
        return [*super().compiled_demos(), *filter(None, map(gold_demo, self.demos))]

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Demo]:
        def words(fields: Mapping[str, Any]) -> set[str]:
            return set(split_words(" ".join(fields["sentences"])))

        asked, room, chosen = words(inputs), MAX_DEMO_CHARACTERS, []
        for demo in sorted(self.compiled_demos(), key=lambda demo: len(words(demo) & asked), reverse=True):
            size = sum(map(len, [*demo["sentences"], *demo["translations"]]))
            if size <= room and len(chosen) < MAX_DEMOS_SHOWN and demo not in chosen:
                chosen.insert(0, demo)
                room -= size
        return [*self.presets, *chosen]


@contextmanager
def verifying() -> Iterator[list[dict[str, Any]]]:
    """Yield a list for the verified demos, which the translations traced in the block will carry."""
    verified: list[dict[str, Any]] = []
    outer, trace = dspy.settings.trace, []
    try:
        with dspy.context(trace=trace):
            yield verified
    finally:
        for predictor, _, prediction in trace:
            if isinstance(predictor, VerifiedPredictor):
                prediction.verified = verified
        if outer is not None:
            outer += trace
            del outer[: -max(1, dspy.settings.max_trace_size)]
