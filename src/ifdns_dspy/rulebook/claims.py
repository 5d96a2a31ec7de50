"""What `verify` says of a drafted reply. Plain values, which need no DSPy."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ifdns_dspy.evidence.records import Assumption, Basis, ProofStep, Reading, Translator
from ifdns_dspy.views.terminal import plain

NO_CLAIM = "no-claim"


@dataclass(frozen=True)
class Claim:
    """One sentence of a draft. Its `verdict` is a prover's, or "untranslated", or "no-claim" as for a greeting.

    `clauses` are the rules that the verdict rests on, each after its place.
    """

    text: str
    verdict: str
    basis: Basis = "none"
    translator: Translator | None = None
    formula: str | None = None
    clauses: list[str] = field(default_factory=list)
    proof: list[ProofStep] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)
    next_question: str | None = None


@dataclass(frozen=True)
class Verification:
    """The `claims` of a draft in order, and the `readings` of the given facts."""

    claims: list[Claim]
    readings: list[Reading] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict)

    @property
    def score(self) -> float:
        """The share of its claims that are true. A draft that claims nothing scores 0, so silence earns no reward."""
        verdicts = [claim.verdict for claim in self.claims if claim.verdict != NO_CLAIM]
        return verdicts.count("true") / len(verdicts) if verdicts else 0.0

    @property
    def ok(self) -> bool:
        """Whether nothing in the draft is false, unproved or not understood."""
        return all(claim.verdict in ("true", NO_CLAIM) for claim in self.claims)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "score": self.score, **asdict(self)}

    def __str__(self) -> str:
        lines = []
        for claim in self.claims:
            assumed = [f"Assumed: {assumption.wording}" for assumption in claim.assumptions]
            asked = [f"To find out: {claim.next_question}"] if claim.next_question else []
            read = [f"Read as: {claim.formula}"] if claim.formula else []
            lines.append(f"{claim.verdict}: {claim.text}")
            lines += [f"    {line}" for line in (*read, *claim.clauses, *assumed, *asked, *claim.explanation)]
        return "\n".join(plain(" ".join(line.splitlines())) for line in lines)
