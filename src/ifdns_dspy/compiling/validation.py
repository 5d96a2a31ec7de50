"""Accuracy before and after compiling, on the same unseen questions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory

import dspy

from ifdns_dspy.datasets import passage_id
from ifdns_dspy.evaluation.folder import Manifest, Row, Shard, read_rows
from ifdns_dspy.evaluation.runner import run_shard
from ifdns_dspy.evaluation.tally import Tally


def answer_all(program: dspy.Module, examples: Sequence[dspy.Example], label: str, threads: int = 1) -> list[Row]:
    """The rows that `ifdns eval` would write, in the order of the examples."""
    with TemporaryDirectory() as folder:
        run_shard(program, examples, Path(folder), Manifest({}, {"label": label}), threads=threads)
        return sorted(read_rows(Path(folder) / Shard().file_name), key=lambda row: row["index"])


@dataclass(frozen=True)
class Gain:
    """`points` and its 95% `interval` are percentage points of accuracy."""

    before: Tally
    after: Tally
    points: float
    interval: tuple[float, float]

    @classmethod
    def between(cls, before: Sequence[Row], after: Sequence[Row]) -> "Gain":
        tallies, changes = (Tally(), Tally()), defaultdict(list)
        for old, new in zip(before, after, strict=True):
            tallies[0].add(old)
            tallies[1].add(new)
            changes[passage_id(old["context"])].append(new["correct"] - old["correct"])
        low, high = paired_interval(list(changes.values()))
        points = 100 * (tallies[1].correct - tallies[0].correct) / len(before)
        return cls(*tallies, round(points, 1), (round(100 * low, 1), round(100 * high, 1)))

    def __str__(self) -> str:
        lines = [
            f"{name}: {tally.correct} of {tally.n} right ({tally.correct / tally.n:.1%}); {tally.proved} proved, "
            f"{tally.proved - tally.proved_correct} of them wrong; {tally.conditional} conditional; "
            f"{tally.failed} failed"
            for name, tally in (("before", self.before), ("after", self.after))
        ]
        low, high = self.interval
        return "\n".join([*lines, f"gain: {self.points:+} points (paired 95% interval {low:+} to {high:+})"])


def paired_interval(passages: Sequence[Sequence[int]]) -> tuple[float, float]:
    """The 95% interval of a mean change, from each passage's changes: 1 (now right), 0 or -1 (now wrong).

    It is Wald's for paired shares with half a question added to each of the four outcomes, and is widened if the
    questions on a passage change together.

    >>> [round(bound, 2) for bound in paired_interval([[1]] * 20 + [[0]] * 20)]
    [0.32, 0.63]
    >>> [round(bound, 2) for bound in paired_interval([[1] * 10] * 2 + [[0] * 10] * 2)]
    [-0.06, 1.0]
    """
    changes = [change for passage in passages for change in passage]
    n = len(changes) + 2
    mean = sum(changes) / n
    variance = ((sum(map(abs, changes)) + 1) / n - mean**2) / n
    if len(passages) > 1:
        spread = sum((sum(passage) - mean * len(passage)) ** 2 for passage in passages)
        variance = max(variance, spread / n**2 * len(passages) / (len(passages) - 1))
    margin = NormalDist().inv_cdf(0.975) * math.sqrt(variance)
    return max(mean - margin, -1.0), min(mean + margin, 1.0)
