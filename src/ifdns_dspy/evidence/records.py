"""An answer and its parts. Plain values, so that commands without a model can use them too."""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

METRICS = ("completeness", "faithfulness", "consistency", "relevance", "clarity")
FULL_MARKS = 5

Basis = Literal["proof", "conditional", "model", "none"]
Translator = Literal["reader", "model"]
Role = Literal["premise", "given", "claim", "option"]


@dataclass(frozen=True, slots=True)
class ProofStep:
    """One line of a proof. A premise cites `sentences`; a derived line cites earlier `steps`. Both count from 1.

    `clauses` are the document's own labels for those sentences, where it has any.
    """

    number: int
    formula: str
    wording: str
    rule: str
    sentences: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Assumption:
    """Something that a conditional answer needs and that the text does not say."""

    wording: str
    formula: str
    reason: str


class Reading(TypedDict):
    """Some sentences, the question or an option, with the formula that it was read as, or why it has none.

    `clause` is the document's own label, and `overrides` has those of the rules that give way to this one.
    """

    label: str
    role: Role
    sentences: list[int]
    text: str
    formula: str | None
    status: Literal["passed", "failed", "no-logic"]
    findings: list[str]
    clause: NotRequired[str]
    overrides: NotRequired[list[str]]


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


@dataclass(frozen=True)
class Answer:
    """An answer and what it rests on: what every method and every rulebook gives, and what the views show.

    `basis` is "proof", "conditional" (a proof from the text and the `assumptions`), "model" (a guess) or "none".
    `explanation` is the evidence that is not a proof. With "unknown", `missing` lists under "true" and "false" the
    sets of facts that would make it so, and `next_question` asks for the input that does most to settle it, which is
    `needed_by` a clause. `notes` tell of anything lost or repaired. `quantity` is the term whose value was asked for,
    and `declarations` are the `@word` lines by which formulas are put into English when they are shown.
    """

    answer: str | None
    basis: Basis
    verdict: str | None = None
    translator: Translator | None = None
    proof: list[ProofStep] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)
    missing: dict[str, list[list[str]]] = field(default_factory=lambda: {"true": [], "false": []})
    next_question: str | None = None
    needed_by: str | None = None
    readings: list[Reading] = field(default_factory=list)
    quantity: str | None = None
    declarations: list[str] = field(default_factory=list)
    reasoning: str | None = None
    notes: list[str] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict)
