"""Counting results."""

from dataclasses import dataclass, field
from typing import Any

from ifdns_dspy.evaluation.folder import Row

_USAGE = (
    "calls",
    "input_tokens",
    "output_tokens",
    "reused_tokens",
    "cached_calls",
    "cost",
    "probe_calls",
    "probe_tokens",
)


@dataclass
class Tally:
    """Running totals. A failed question counts in `n` and in `failed`; one without an answer in `unanswered`.

    `proved` leaves out the `conditional` answers. `by_reader` counts those of both kinds that needed no model.
    """

    n: int = 0
    correct: int = 0
    failed: int = 0
    unanswered: int = 0
    proved: int = 0
    proved_correct: int = 0
    conditional: int = 0
    conditional_correct: int = 0
    by_reader: int = 0
    seconds: float = 0.0
    usage: dict[str, Any] = field(default_factory=lambda: dict.fromkeys(_USAGE, 0))
    proved_by_verdict: dict[str, dict[str, int]] = field(default_factory=dict)

    def add(self, row: Row) -> None:
        self.n += 1
        self.correct += row["correct"]
        self.failed += row["error"] is not None
        self.unanswered += row["error"] is None and row["answer"] is None
        self.seconds += row["seconds"]
        if row["basis"] == "proof":
            self.proved += 1
            self.proved_correct += row["correct"]
            counts = self.proved_by_verdict.setdefault(str(row["verdict"]), {"n": 0, "correct": 0})
            counts["n"] += 1
            counts["correct"] += row["correct"]
        if row["basis"] == "conditional":
            self.conditional += 1
            self.conditional_correct += row["correct"]
        if row["basis"] in ("proof", "conditional") and row.get("translator") == "reader":
            self.by_reader += 1
        self.usage = add_usage(self.usage, row["usage"])

    @property
    def tokens(self) -> int:
        return self.usage["input_tokens"] + self.usage["output_tokens"] + self.usage["probe_tokens"]


def add_usage(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return {name: first.get(name, 0) + second.get(name, 0) for name in _USAGE}
