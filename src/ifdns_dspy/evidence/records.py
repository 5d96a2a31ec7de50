"""What a result is made of. Plain values, so that commands without a model can use them too."""

from dataclasses import dataclass, field
from typing import Any

METRICS = ("completeness", "faithfulness", "consistency", "relevance", "clarity")
FULL_MARKS = 5


@dataclass(frozen=True, slots=True)
class ProofStep:
    """One line of a proof. A premise cites `sentences`; a derived line cites earlier `steps`. Both count from 1."""

    number: int
    formula: str
    wording: str
    rule: str
    sentences: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Round:
    """One critique and the revision that followed it. `before` and `after` are the draft, line by line."""

    scores: dict[str, int] | None
    feedback: list[str]
    before: list[str]
    after: list[str]
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Stage:
    """What a stage gave (`output` is JSON-ready), its feedback rounds, and what went wrong on the way."""

    name: str
    output: Any
    rounds: list[Round] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
