"""The wordings that compiling teaches the reader, as a part of the program that is saved with it."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from dspy.predict.parameter import Parameter

from ifdns_dspy.checked.demos import Pair, sentence_pairs
from ifdns_dspy.english.taught import TaughtWordings


class Wordings(Parameter):
    """`pairs` of a sentence and its formula. Each vouches for the sentences that are worded like it."""

    def __init__(self) -> None:
        self.pairs: list[Pair] = []

    def taught(self, demos: Sequence[Mapping[str, Any]]) -> TaughtWordings | None:
        """These pairs, and those in the translator's `demos`."""
        pairs = (*self.pairs, *(pair for demo in demos for pair in sentence_pairs(demo)))
        return _taught(pairs) if pairs else None

    def reset(self) -> None:
        """Optimizers reset a program's demos. What was taught stays."""

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {"wordings": [{"sentence": sentence, "formula": formula} for sentence, formula in self.pairs]}

    def load_state(self, state: dict[str, Any]) -> None:
        self.pairs = [(str(each["sentence"]), str(each["formula"])) for each in state["wordings"]]


_taught = functools.lru_cache(maxsize=8)(TaughtWordings)
