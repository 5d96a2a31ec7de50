"""A user's own `dspy.Module`, run as a method."""

import inspect
from typing import Any

import dspy

from ifdns_dspy.models.adapters import why_unread
from ifdns_dspy.models.faults import explain
from ifdns_dspy.models.guard import guarded
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.pipeline.answers import read_answer
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import BrokenProgramError, Program, adopt
from ifdns_dspy.pipeline.result import Result
from ifdns_dspy.pipeline.stored import About

INPUTS = ("context", "question", "options", "semantics", "answer_kind")


def as_program(module: dspy.Module) -> Program:
    return module if isinstance(module, Program) else Variant(module)


class Variant(Program):
    """Gives `module` those of a problem's inputs that it takes, and reads its `answer` as the answerers' are read.

    Its program file is the module's own, so that `module.load` opens it too.
    """

    def __init__(self, module: dspy.Module) -> None:
        super().__init__()
        self.module = adopt(module)
        self.takes = _inputs_of(module)
        for predictor in self.module.predictors():
            predictor.lm = predictor.lm and guarded(predictor.lm)

    def solve(self, problem: Problem) -> Result:
        lm, adapter = dspy.settings.lm, dspy.settings.adapter
        if adapter is None and is_embedded(lm):
            adapter = dspy.JSONAdapter()  # It brings a grammar, without which a small model rambles.
        try:
            with dspy.context(lm=lm and guarded(lm), adapter=adapter):
                prediction = self.module(**self._inputs(problem))
        except dspy.AdapterParseError as error:
            return Result.of(None, notes=[f"a reply {why_unread(error)}"])
        except dspy.LMError as error:  # From a model that the module calls by itself.
            raise explain(error, None) from None
        if isinstance(prediction, Result):
            return prediction
        if not isinstance(prediction, dspy.Prediction) or "answer" not in prediction:
            raise BrokenProgramError(f"{type(self.module).__name__} must give a dspy.Prediction with an `answer`")
        reasoning = prediction.get("reasoning")
        answer = read_answer(str(prediction.answer), problem)
        notes = [] if answer is not None else [f"no answer could be read from {str(prediction.answer)[:80]!r}"]
        return Result.of(answer, reasoning=None if reasoning is None else str(reasoning), notes=notes)

    def _inputs(self, problem: Problem) -> dict[str, Any]:
        """A module that takes no `options`, or no `context`, finds them in its `question`."""
        inputs = problem.inputs()
        if "options" not in self.takes:
            lines = [f"{letter}. {option}" for letter, option in zip(problem.labels, problem.options, strict=False)]
            inputs["question"] = "\n".join([problem.question, *lines])
        if "context" not in self.takes:
            inputs["question"] = f"{problem.context}\n\n{inputs['question']}".strip()
        return {name: inputs[name] for name in self.takes}

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {"ifdns": About.of(self.module, {}).model_dump(), **self.module.dump_state(json_mode=json_mode)}

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        about, own = About.read(state), About.of(self.module, {})
        about.check_fits(own)
        if about.method:
            raise BrokenProgramError(f"the program was compiled for the method {about.method}, not for this variant")
        models = [predictor.lm for predictor in self.module.predictors()]
        self.module.load_state({name: part for name, part in state.items() if name != "ifdns"}, **options)
        for predictor, model in zip(self.module.predictors(), models, strict=True):
            predictor.lm = guarded(predictor.lm) if predictor.lm else model  # DSPy drops one that the file lacks.


def _inputs_of(module: dspy.Module) -> list[str]:
    """The inputs that `forward` names. If it takes any keyword, like `dspy.Predict`, its first predictor's."""
    name = type(module).__name__
    if not hasattr(type(module), "forward"):
        raise BrokenProgramError(f"{name} has no `forward` method")
    _, *parameters = inspect.signature(inspect.getattr_static(module, "forward")).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    if unknown := [each.name for each in named if each.default is each.empty and each.name not in INPUTS]:
        raise BrokenProgramError(f"{name} needs `{unknown[0]}`, but a question has only {', '.join(INPUTS)}")
    takes = [each.name for each in named if each.name in INPUTS]
    if "question" not in takes and any(each.kind is each.VAR_KEYWORD for each in parameters):
        takes = _inputs_of_first_predictor(module)
    if "question" not in takes:
        raise BrokenProgramError(f"{name} must take a `question`")
    return takes


def _inputs_of_first_predictor(module: dspy.Module) -> list[str]:
    parts = [part for _, part in module.named_sub_modules() if isinstance(part, Program | dspy.Predict)]
    first: Any = parts[0] if parts else None
    if not isinstance(first, dspy.Predict):
        return list(INPUTS)
    signature: Any = first.signature
    return [name for name in signature.input_fields if name in INPUTS]
