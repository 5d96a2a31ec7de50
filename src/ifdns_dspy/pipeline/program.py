"""What every method shares, and the five-stage pipeline that both IFDNS programs fill."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dspy

from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import Stage
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.predictor import forward_in_thread
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.result import Result

STAGES = ("extract", "symbolize", "deduce", "verbalize", "reorder")
PROGRAM_FORMAT = 1

progress = logging.getLogger("ifdns_dspy.progress")


class Program(dspy.Module):
    """A reasoning method. A subclass writes `solve`."""

    def forward(
        self,
        context: str,
        question: str,
        options: Sequence[str] | None = None,
        semantics: str | None = None,
        answer_kind: str | None = None,
    ) -> Result:
        problem = Problem.of(context, question, options, semantics, answer_kind)
        with metered() as usage:
            result = self.solve(problem)
        result.usage = usage
        return result

    async def aforward(self, *args: Any, **kwargs: Any) -> Result:
        return await forward_in_thread(self, *args, **kwargs)

    def solve(self, problem: Problem) -> Result:
        raise NotImplementedError

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        """Refuse a file from a later release, or one compiled for another method."""
        if (version := state.get("ifdns", {}).get("format", PROGRAM_FORMAT)) != PROGRAM_FORMAT:
            raise InputError(f"the compiled program has format {version}; this release reads format {PROGRAM_FORMAT}")
        if missing := [name for name, _ in self.named_parameters() if name not in state]:
            raise InputError(
                f"the program was compiled for other Signatures than those of this {type(self).__name__} "
                f"(it lacks {missing[0]}); use the method and answerer that it was compiled for"
            )
        super().load_state(state, **options)


class Pipeline(Program):
    """Five replaceable stages, then an answerer.

    The first stage is called with the problem, and each later one with the problem and the prediction of the stage
    before it. A stage's prediction holds `output` (JSON-ready), optionally `rounds` and `notes`, and whatever the next
    stage needs. The last one holds the `context` that the answerer reads.
    """

    extract: dspy.Module
    symbolize: dspy.Module
    deduce: dspy.Module
    verbalize: dspy.Module
    reorder: dspy.Module

    def __init__(self, answerer: dspy.Module) -> None:
        super().__init__()
        self.answerer = adopt(answerer)

    def solve(self, problem: Problem) -> Result:
        return self.conclude(problem, self.run_stages(problem), self.answerer)

    def run_stages(self, problem: Problem) -> dict[str, dspy.Prediction]:
        """Each stage's prediction by name. Several answerers can `conclude` from one such run."""
        staged: dict[str, dspy.Prediction] = {}
        previous: tuple[dspy.Prediction, ...] = ()
        for number, name in enumerate(STAGES, 1):
            progress.info("stage %d/%d: %s", number, len(STAGES), name)
            staged[name] = getattr(self, name)(problem, *previous)
            previous = (staged[name],)
        return staged

    def conclude(self, problem: Problem, staged: dict[str, dspy.Prediction], answerer: dspy.Module) -> Result:
        """Let `answerer` read the augmented context."""
        progress.info("answering")
        answered = answerer(**replace(problem, context=staged["reorder"].context).inputs())
        result = self.record(staged, answered.answer)
        result.notes += answered.get("notes") or []
        result.reasoning = answered.get("reasoning")
        return result

    @staticmethod
    def record(staged: dict[str, dspy.Prediction], answer: str | None, **fields: Any) -> Result:
        """A result that keeps every stage and gathers their notes."""
        stages = [Stage(name, p.output, p.get("rounds") or [], p.get("notes") or []) for name, p in staged.items()]
        notes = [f"{stage.name}: {note}" for stage in stages for note in stage.notes]
        return Result.of(answer, stages=stages, notes=notes, **fields)


def adopt(module: dspy.Module) -> dspy.Module:
    """A copy to use as a sub-module. DSPy hides a compiled one from its parent, which would then not save it."""
    copy = module.deepcopy()
    copy._compiled = False
    return copy
