"""Running every row of an experiment, with one run of the five stages for all three answerers."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import dspy

from ifdns_dspy.evaluation.experiments import Experiment, run_folder
from ifdns_dspy.evaluation.plan import Method, Questions, describe
from ifdns_dspy.evaluation.runner import Evaluation, run_shard
from ifdns_dspy.evaluation.tally import add_usage
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Pipeline, Program
from ifdns_dspy.pipeline.result import Result

Staged = dict[Problem, tuple[dict[str, dspy.Prediction], dict[str, Any]]]


def shares_stages(method: Method) -> bool:
    return method.method == "ifdns" and not method.settings


class _SharedStages:
    """A pipeline that takes its stages from `staged` if it can. Their calls then count as cached ones do."""

    def __init__(self, pipeline: Pipeline, staged: Staged) -> None:
        self.pipeline, self.staged = pipeline, staged

    def __call__(self, **inputs: Any) -> Result:
        problem = Problem.of(**inputs)
        if problem in self.staged:
            stages, usage = self.staged[problem]
            usage = usage | {"cached_calls": usage["calls"], "reused_tokens": 0, "cost": 0}
        else:
            with metered() as usage:
                stages = self.pipeline.run_stages(problem)
            self.staged[problem] = stages, usage
        with metered() as answering:
            result = self.pipeline.conclude(problem, stages, self.pipeline.answerer)
        result.usage = add_usage(usage, answering)
        return result


def reproduce(
    experiment: Experiment, data: dict[str, Questions], out: Path, lm: dspy.BaseLM, threads: int
) -> Iterator[tuple[str, Method, Evaluation]]:
    """Run or resume each method on each data set, and yield each as it ends."""
    for dataset, questions in data.items():
        staged: Staged = {}
        for method in experiment.methods:
            built = method.build()
            program = _program(built, staged if shares_stages(method) else None)
            folder, manifest = run_folder(out, dataset, method), describe(questions, method, built, lm)
            with dspy.context(lm=lm):
                evaluation = run_shard(program, questions.examples, folder, manifest, threads=threads)
            yield dataset, method, evaluation


def _program(built: Program, staged: Staged | None) -> Callable[..., dspy.Prediction]:
    if staged is not None and isinstance(built, Pipeline):
        return _SharedStages(built, staged)
    return built
