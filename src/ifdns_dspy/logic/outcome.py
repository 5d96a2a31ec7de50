"""A verdict with its evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.facts import Fact, fact_formula
from ifdns_dspy.logic.formula import Atom, Formula, Not, Term
from ifdns_dspy.logic.items import Item

SEMANTICS = ("classical", "open-world", "closed-world")
Verdict = Literal["true", "false", "unknown", "contradictory", "timeout"]
_MOST_SHOWN = 12


class FragmentError(InputError):
    """A line that is ill-typed, or that the semantics cannot take.

    `index` is its place among the premises, or None for the claim or a declaration. `item` is the line itself, if it
    is one of the theory's. `near` is the text at fault, and `column` where that starts in the line, counting from 1.
    """

    def __init__(self, reason: str, index: int | None, item: Item | None = None, near: str = "") -> None:
        super().__init__(reason, index)
        self.reason = reason
        self.index = index
        self.item = item
        self.near = near
        self.column: int | None = None

    def __str__(self) -> str:
        if self.item and self.item.line:
            place = f"line {self.item.line}" + (f", column {self.column}" if self.column else "")
        elif self.index is not None:
            place = f"premise {self.index + 1}"
        else:
            place = "a declaration" if self.item else "the claim"
        return f"{place}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a proof: a premise, or what `rule` makes of the earlier steps in `parents`. Both count from 0.

    A premise has the `label` of its clause. A "calculation" has its `working`: the term with the figures put in. A step
    that is "overridden" has as its first two parents the rule that gives way and the rule that it gives way to.
    """

    formula: Formula
    rule: str
    premise: int | None = None
    parents: tuple[int, ...] = ()
    label: str = ""
    working: Term | None = None


@dataclass(frozen=True, slots=True)
class Situation:
    """One way for all the premises to be true."""

    facts: tuple[Fact, ...]

    @property
    def literals(self) -> list[Formula]:
        """The atoms that are true and what holds of each quantity. Every other atom is false."""
        return [fact_formula(fact) for fact in self.facts if fact[0][0] in "+#"]

    def apart_from(self, other: "Situation") -> list[Formula]:
        """What holds here and not in `other`."""
        here, there = set(self.facts), set(other.facts)
        added = Situation(tuple(fact for fact in self.facts if fact not in there)).literals
        lacking = Situation(tuple(fact for fact in other.facts if fact not in here)).literals
        return added + [Not(atom) for atom in lacking if isinstance(atom, Atom)]


@dataclass(frozen=True, slots=True)
class Unmet:
    """A rule that would give `conclusion`, and those of its conditions that are not met."""

    premise: int
    conclusion: Formula
    conditions: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    """A verdict and its evidence.

    "true" and "false" have a `proof` of the claim or its negation, and `support` lists the premises in it. For
    "contradictory", `support` is the conflict. "unknown" has a situation in which the claim `holds` and one in which
    it `fails`, or the rules whose conditions are `unmet`, or the `cycle` that leaves it undefined. "timeout" names the
    `limit`. `by_failure` says that the verdict rests on something not being derivable.

    `assumptions` are the assumed premises that it rests on. `needs` are the inputs that an "unknown" turns on, and
    `undefined` the terms in its way that have no value, such as a division by zero. `unfixed` are the quantities in its
    way that are not inputs, and that no rule gives for this case.
    """

    verdict: Verdict
    proof: list[Step]
    support: tuple[int, ...] = ()
    by_failure: bool = False
    holds: Situation | None = None
    fails: Situation | None = None
    unmet: tuple[Unmet, ...] = ()
    cycle: tuple[Formula, ...] = ()
    limit: str | None = None
    assumptions: tuple[int, ...] = ()
    needs: tuple[Formula | Term, ...] = ()
    undefined: tuple[Term, ...] = ()
    unfixed: tuple[Formula | Term, ...] = ()

    @classmethod
    def proved(cls, verdict: Verdict, proof: list[Step], unmet: tuple[Unmet, ...] = ()) -> "Outcome":
        by_failure = any(step.rule in ("not derivable", "every individual") for step in proof)
        return cls(verdict, proof, premises_of(proof), by_failure, unmet=unmet)

    @property
    def explanation(self) -> list[str]:
        """The evidence that is not a proof, in sentences."""
        lines = []
        if self.limit:
            lines.append(f"No verdict within {self.limit}.")
        lines += [f"{term} has no value." for term in self.undefined]
        if self.needs:
            lines.append(f"It turns on: {_listed(self.needs)}.")
        elif self.unfixed:
            lines.append(f"No rule or fact fixes the value of: {_listed(self.unfixed)}.")
        elif self.holds and not self.fails:
            lines.append(f"It holds in this arrangement: {', '.join(map(str, self.holds.literals)) or 'none is true'}.")
        elif self.holds and self.fails and not self.undefined:
            lines.append(f"The claim holds in a situation {_describe(self.holds.apart_from(self.fails))}.")
            lines.append(f"The claim fails in a situation {_describe(self.fails.apart_from(self.holds))}.")
        if self.cycle:
            lines.append(f"These depend on their own negation, in a cycle: {_listed(self.cycle)}.")
        lines += [f"{unmet.conclusion} would follow from: {_listed(unmet.conditions)}." for unmet in self.unmet]
        if self.verdict == "unknown" and not lines:
            lines.append("No rule concludes the claim or its negation.")
        return lines


Answer = tuple[Any, Outcome]  # with the value of a term, if it has one


def premises_of(proof: list[Step]) -> tuple[int, ...]:
    return tuple(sorted({step.premise for step in proof if step.premise is not None}))


def _describe(literals: list[Formula]) -> str:
    return f"where {_listed(literals)}" if literals else "that differs in nothing that has a name"


def _listed(formulas: Iterable[Formula | Term]) -> str:
    formulas = list(formulas)
    text = ", ".join(map(str, formulas[:_MOST_SHOWN]))
    return text if len(formulas) <= _MOST_SHOWN else f"{text} and {len(formulas) - _MOST_SHOWN} more"
