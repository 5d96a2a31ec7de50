"""What every method shares, and the five-stage pipeline that both IFDNS programs fill."""

import inspect
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import dspy
from pydantic_core import to_jsonable_python

import ifdns_dspy
from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.records import Stage
from ifdns_dspy.models.usage import metered
from ifdns_dspy.pipeline.names import ANSWERERS
from ifdns_dspy.pipeline.predictor import forward_in_thread
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.result import Result
from ifdns_dspy.pipeline.stored import About

STAGES = ("extract", "symbolize", "deduce", "verbalize", "reorder")

progress = logging.getLogger("ifdns_dspy.progress")


_Module = TypeVar("_Module", bound=dspy.Module)


class BrokenProgramError(InputError):
    """A module of the user's own does not keep to its part, so that no question can be answered."""


class Program(dspy.Module):
    """A reasoning method. A subclass writes `solve`. Its constructor's arguments are saved with its state."""

    _given: inspect.BoundArguments | None = None  # In this form, DSPy does not take a module in it for a part.

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        program = super().__new__(cls)
        if args or kwargs:
            program._given = inspect.signature(cls.__init__).bind_partial(None, *args, **kwargs)
        return program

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
        result.usage = result.usage | usage
        return result

    async def aforward(self, *args: Any, **kwargs: Any) -> Result:
        return await forward_in_thread(self, *args, **kwargs)

    def solve(self, problem: Problem) -> Result:
        raise NotImplementedError

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {"ifdns": About.of(self, self._arguments()).model_dump(), **super().dump_state(json_mode)}

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        """Take on the file's settings, except those given to the constructor. Refuse a file of another method."""
        about, own = About.read(state), About.of(self, {})
        about.check_fits(own)
        is_same_method = about.method is not None and about.method == own.method
        loaded = self._with_settings(about) if is_same_method else self
        missing = {name: part.dump_state() for name, part in loaded.named_parameters() if name not in state}
        if missing and not is_same_method:
            raise InputError(
                f"the program was compiled for other Signatures than those of this {type(self).__name__} "
                f"(it lacks {next(iter(missing))}); use the method and answerer that it was compiled for"
            )
        dspy.Module.load_state(loaded, missing | state, **options)
        for name in vars(loaded).keys() - {"history", "callbacks"}:
            setattr(self, name, getattr(loaded, name))

    def _arguments(self) -> dict[str, Any]:
        """What the constructor was given, by name."""
        if self._given is None:
            return {}
        parameters = self._given.signature.parameters.values()
        by_position = dict(zip([each.name for each in parameters][1:], self._given.args[1:], strict=False))
        return {name: value for name, value in (by_position | self._given.kwargs).items() if value is not None}

    def _with_settings(self, about: About) -> Self:
        """This program as built with the file's settings. It keeps the stages and the models that were put in since."""
        given, accepted = self._arguments(), inspect.signature(type(self).__init__).parameters
        saved: dict[str, Any] = {name: value for name, value in about.settings.items() if name in accepted}
        if about.answerer in ANSWERERS and about.answerer != About.of(self, {}).answerer and "answerer" in accepted:
            saved["answerer"] = getattr(ifdns_dspy, ANSWERERS[about.answerer])()
        if saved.keys() <= given.keys():
            return self
        rebuilt, stock = type(self)(**saved | given), type(self)(**given)
        models = {name: predictor.lm for name, predictor in self.named_predictors()}
        for name, predictor in rebuilt.named_predictors():
            predictor.lm = models.get(name)
        for name, part in vars(self).items():
            if type(part) is not type(getattr(stock, name, None)):
                setattr(rebuilt, name, part)
        return rebuilt


class Pipeline(Program):
    """Five replaceable stages, then an answerer.

    The first stage is called with the problem, and each later one with the problem and the prediction of the stage
    before it. A stage's prediction holds whatever the next stage needs, and may hold `rounds`, `notes` and the
    `output` to record in place of its fields. The last one holds the `context` that the answerer reads.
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
            self.announce(f"stage {number}/{len(STAGES)}: {name}")
            staged[name] = getattr(self, name)(problem, *previous)
            if not isinstance(staged[name], dspy.Prediction):
                raise BrokenProgramError(
                    f"the stage {name} gave a {type(staged[name]).__name__}, not a dspy.Prediction"
                )
            previous = (staged[name],)
        return staged

    def announce(self, stage: str) -> None:
        progress.info(stage)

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
        stages = [Stage(name, _output(p), p.get("rounds") or [], p.get("notes") or []) for name, p in staged.items()]
        notes = [f"{stage.name}: {note}" for stage in stages for note in stage.notes]
        return Result.of(answer, stages=stages, notes=notes, **fields)


def _output(staged: dspy.Prediction) -> Any:
    if "output" in staged:
        return staged.output
    fields = {name: value for name, value in staged.items() if name not in ("rounds", "notes")}
    return to_jsonable_python(fields, fallback=str)


def adopt(module: _Module) -> _Module:
    """A copy to use as a sub-module. DSPy hides a compiled one from its parent, which would then not save it."""
    copy = module.deepcopy()
    copy._compiled = False
    return copy
