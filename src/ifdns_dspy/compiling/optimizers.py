"""The optimizers by their names on the command line."""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Any

import dspy

from ifdns_dspy.compiling.verified_demos import VerifiedDemos
from ifdns_dspy.datasets import split_by_passage
from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.evaluation.metrics import accuracy, accuracy_with_feedback
from ifdns_dspy.pipeline.predictor import Predictor
from ifdns_dspy.pipeline.program import adopt

DEMOS = 4
CANDIDATES = 4


def optimize(
    program: Any,
    trainset: Sequence[dspy.Example],
    optimizer: str,
    *,
    teacher: dspy.LM | None = None,
    use_gold: bool = True,
    threads: int = 1,
    seed: int = 0,
) -> Any:
    """A compiled copy of `program`. The `teacher` model writes the demos, and any new instructions."""
    teacher = teacher or dspy.settings.lm
    taught: dict[str, Any] = {"metric": accuracy, "teacher_settings": {"lm": teacher}}
    sizes: dict[str, Any] = {"max_bootstrapped_demos": DEMOS, "max_labeled_demos": DEMOS}
    trainset = [example if use_gold else example.copy(formulas=None) for example in trainset]
    if optimizer == "verified":
        return VerifiedDemos(**taught).compile(program, trainset=trainset)
    if optimizer == "labeled":
        return dspy.LabeledFewShot(k=DEMOS).compile(program, trainset=trainset)
    if optimizer == "bootstrap":
        return dspy.BootstrapFewShot(**taught, **sizes).compile(program, trainset=trainset)
    # A search picks among its candidates on passages of its own, so that the caller's validation stays unseen.
    train, judged = split_by_passage(trainset, seed=seed)
    if not (train and judged):
        raise InputError(f"the optimizer {optimizer} needs training questions on at least two passages")
    if optimizer in ("mipro", "gepa"):
        program = _InUse(program, train)
    match optimizer:
        case "random-search":
            search = dspy.BootstrapFewShotWithRandomSearch(
                **taught, **sizes, num_candidate_programs=CANDIDATES, num_threads=threads
            )
            return search.compile(program, trainset=train, valset=judged)
        case "mipro":
            mipro = dspy.MIPROv2(**taught, **sizes, prompt_model=teacher, num_threads=threads, seed=seed)
            return mipro.compile(program, trainset=train, valset=judged).program
        case "gepa":
            metric: Any = accuracy_with_feedback  # GEPA reads any prediction that has a score and feedback.
            gepa = dspy.GEPA(
                metric,
                auto="light",
                reflection_lm=teacher,
                component_selector=_InTurn(program),
                num_threads=threads,
                seed=seed,
            )
            return gepa.compile(program, trainset=train, valset=judged).program
    raise InputError(f"unknown optimizer {optimizer!r}")


def keep_usable_demos(program: dspy.Module) -> int:
    """Drop the demos that no prompt can show, such as labelled rows given to a middle stage. Count the others."""
    for predictor in program.predictors():
        predictor.demos = [demo for demo in predictor.demos if _can_show(predictor, demo)]
    return sum(len(predictor.demos) for predictor in program.predictors())


def _can_show(predictor: Any, demo: Any) -> bool:
    if isinstance(predictor, Predictor):
        alone = copy.copy(predictor)
        alone.demos = [demo]
        return bool(alone.compiled_demos())
    sides = predictor.signature.input_fields, predictor.signature.output_fields
    return all(any(name in demo for name in fields) for fields in sides)


class _InUse(dspy.Module):
    """`program`, of whose predictors an optimizer sees only those that run on some of the `examples`."""

    def __init__(self, program: dspy.Module, examples: Sequence[dspy.Example]) -> None:
        super().__init__()
        self.program = adopt(program)
        called = set()
        for example in examples:
            with dspy.context(trace=[]):
                _try(self.program, example)
                called |= {id(predictor) for predictor, _, _ in dspy.settings.trace}
        self.names = {name for name, predictor in super().named_parameters() if id(predictor) in called}
        if not self.names:
            raise InputError("the program calls no model on these questions, so it has no prompt to improve")

    def named_parameters(self) -> list[tuple[str, Any]]:
        return [(name, predictor) for name, predictor in super().named_parameters() if name in self.names]

    def forward(self, **inputs: Any) -> dspy.Prediction:
        return self.program(**inputs)


def _try(program: dspy.Module, example: dspy.Example) -> None:
    try:
        program(**example.inputs())
    except ModelError as error:
        if not error.transient:
            raise


class _InTurn:
    """GEPA's choice of what to rewrite: the predictors in turn, passing over those that its sample did not call."""

    def __init__(self, program: dspy.Module) -> None:
        self.fields = {name: _fields(predictor) for name, predictor in program.named_predictors()}
        self.turns: Counter[str] = Counter()

    def __call__(self, state: Any, trajectories: list[Any], *others: Any, **named: Any) -> list[str]:
        called = {_fields(step[0]) for trajectory in trajectories for step in trajectory["trace"]}
        names = [name for name, fields in self.fields.items() if fields in called] or list(self.fields)
        name = min(names, key=lambda name: self.turns[name])
        self.turns[name] += 1
        return [name]


def _fields(predictor: Any) -> str:
    """Unlike its instructions, a predictor's fields are the same in every candidate."""
    return predictor.signature.signature
