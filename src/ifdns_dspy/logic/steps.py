"""Laying evidence out as the numbered steps of a proof."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ifdns_dspy.logic.formula import Formula, Term
from ifdns_dspy.logic.outcome import Step


class Inference:
    """What `rule` makes of `grounds`. Each is a premise's number, an Inference, or a key for one."""

    __slots__ = ("formula", "grounds", "rule", "working")

    def __init__(self, formula: Formula, rule: str, grounds: Sequence[Any] = (), working: Term | None = None) -> None:
        self.formula = formula
        self.rule = rule
        self.grounds = grounds
        self.working = working


def lay_out(goal: Hashable, premise: Callable[[int], Formula], look_up: Callable[[Any], Inference]) -> list[Step]:
    """The steps to `goal`, with grounds before conclusions. No recursion: a chain may be very long."""
    steps: list[Step] = []
    places: dict[Hashable, int] = {}
    pending: list[tuple[Hashable, Inference | None]] = [(goal, None)]
    while pending:
        evidence, inference = pending.pop()
        if evidence in places:
            continue
        if inference:
            parents = tuple(dict.fromkeys(places[ground] for ground in inference.grounds))
            if len(parents) == 1 and steps[parents[0]].formula == inference.formula:
                places[evidence] = parents[0]
                continue
            steps.append(Step(inference.formula, inference.rule, None, parents, "", inference.working))
        elif isinstance(evidence, int):
            steps.append(Step(premise(evidence), "premise", evidence))
        else:
            inference = evidence if isinstance(evidence, Inference) else look_up(evidence)
            pending.append((evidence, inference))
            pending += [(ground, None) for ground in reversed(inference.grounds)]
            continue
        places[evidence] = len(steps) - 1
    return steps


def entailment(goal: Formula, premises: Sequence[int], premise: Callable[[int], Formula]) -> list[Step]:
    """A proof in one step, for a claim that takes reasoning by cases."""
    steps = [Step(premise(index), "premise", index) for index in premises]
    return [*steps, Step(goal, "entailment", None, tuple(range(len(steps))))]
