"""The prompting methods of section 4.2. Each works alone, or as the last step of a pipeline."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from ifdns_dspy.models.adapters import CutOffError, text_of, why_unread
from ifdns_dspy.pipeline.answers import read_answer
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.predictor import Demo
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Program
from ifdns_dspy.pipeline.result import Result

NUMBER = "a number"
REASONING_CHARACTERS = 500

_MEANINGS = {
    "classical": {
        "true": "yes, it follows from the context",
        "false": "no, its opposite follows",
        "unknown": "the context does not settle it",
    },
    "open-world": {
        "true": "yes, the facts and rules derive it",
        "false": "no, they derive its opposite",
        "unknown": "they derive neither",
    },
    "closed-world": {
        "true": "yes, it holds when all that cannot be derived is taken as false",
        "false": "no, it fails when all that cannot be derived is taken as false",
        "unknown": "the rules are circular and leave it open",
    },
}


class AnswerDirectly(dspy.Signature):
    """Answer the question from the context alone, even where the context departs from common knowledge.
    If the question is a statement, say whether it holds. Give the answer with no explanation."""

    context: str = dspy.InputField()
    question: str = dspy.InputField()
    choices: dict[str, str] = dspy.InputField(desc="each possible answer, and what it means")
    answer: str = dspy.OutputField(desc="one key of choices, or the bare number")


class AnswerStepByStep(dspy.Signature):
    """Answer the question from the context alone, even where the context departs from common knowledge.
    If the question is a statement, say whether it holds. Think step by step, then give the answer."""

    context: str = dspy.InputField()
    question: str = dspy.InputField()
    choices: dict[str, str] = dspy.InputField(desc="each possible answer, and what it means")
    reasoning: str = dspy.OutputField(desc="the steps that lead to the answer")
    answer: str = dspy.OutputField(desc="one key of choices, or the bare number")


def pose(problem: Problem) -> dict[str, Any]:
    """An answerer's inputs for `problem`."""
    if problem.answer_kind == "choice":
        choices = dict(zip(problem.labels, problem.options, strict=True))
    elif problem.answer_kind == "number":
        choices = {NUMBER: "in digits, without a unit"}
    else:
        choices = {label: _MEANINGS[problem.semantics][label] for label in problem.labels}
    return {"context": problem.context, "question": problem.question, "choices": choices}


def _demo(context: str, question: str, reasoning: str, answer: str, **settings: Any) -> Demo:
    return pose(Problem.of(context, question, **settings)) | {"reasoning": reasoning, "answer": answer}


_KILN = "The kiln is lit. If the kiln is lit, the studio is warm. Warm places are not damp."
_SETTLED = [
    (_KILN, "The studio is damp.", "The kiln is lit, so the studio is warm. So it is not damp.", "false"),
    (
        "Every cellist reads music. Whoever reads music may audition. Ines is a cellist.",
        "May Ines audition?",
        "Ines is a cellist, so she reads music. So she may audition.",
        "true",
    ),
]
DEMOS = [
    *(_demo(*row, answer_kind="two-way") for row in _SETTLED),
    _demo(
        "Ferries that carry cars are slow. The Osprey is slow.",
        "The Osprey carries cars.",
        "Carrying cars makes a ferry slow, but a ferry may be slow for other reasons.",
        "unknown",
    ),
    *(_demo(*row) for row in _SETTLED),
    _demo(
        "The museum opens only if a guard is on duty. No guard is on duty on Mondays.",
        "Which must be true?",
        "Opening needs a guard, and Mondays have none. So the museum is shut on Mondays.",
        "B",
        options=["It opens on Tuesdays.", "It is shut on Mondays.", "A guard is on duty on Sundays."],
    ),
    _demo(
        "Sales rose after the shop was painted, so the owner says that the paint drew customers.",
        "Which most weakens the owner's claim?",
        "The claim assumes that nothing else changed. A rival's closing is another cause of the rise.",
        "C",
        options=["The paint was cheap.", "Customers like the colour.", "A rival shop closed that week."],
    ),
    _demo(
        "A crate holds 12 jars. Omar has 3 crates and sells 10 jars.",
        "How many jars are left?",
        "Omar has 3 * 12 = 36 jars. After the sale he has 36 - 10 = 26.",
        "26",
    ),
]


def _answer_bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    if NUMBER in inputs["choices"]:
        return {"answer": {"type": "string", "pattern": r"^-?[0-9]{1,12}([.][0-9]{1,4})?$"}}
    return {"answer": {"enum": list(inputs["choices"])}}


def _reasoning_bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    characters = REASONING_CHARACTERS + len(inputs["context"]) // 10
    return {"reasoning": text_of(characters), **_answer_bounds(inputs)}


class AnswerPredictor(BoundedPredictor):
    """Shows the presets of the question's own kind, and takes a data set's labelled rows as demos too."""

    def compiled_demos(self) -> list[dict[str, Any]]:
        rows = [demo for demo in self.demos if all(name in demo for name in ("context", "question", "answer"))]
        posed = [dict(row) if "choices" in row else _pose_row(row) for row in rows]
        fields = self.signature.fields  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
        return [{name: demo[name] for name in fields if name in demo} for demo in posed]

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Demo]:
        alike = [demo for demo in self.presets if _kind(demo["choices"]) == _kind(inputs["choices"])]
        return [*alike, *self.compiled_demos()]


def _pose_row(row: Mapping[str, Any]) -> dict[str, Any]:
    settings = {name: row.get(name) for name in ("options", "semantics", "answer_kind")}
    return {**row, **pose(Problem.of(row["context"], row["question"], **settings))}


def _kind(choices: Mapping[str, str]) -> list[str]:
    return ["A"] if "A" in choices else list(choices)


class Direct(Program):
    """One call that gives the answer and nothing else."""

    def __init__(self) -> None:
        super().__init__()
        self.predict = AnswerPredictor(AnswerDirectly, DEMOS, _answer_bounds)

    def solve(self, problem: Problem) -> Result:
        return _ask(self.predict, problem)


class CoT(Program):
    """Chain of thought: one call that reasons, then answers. The result has the `reasoning`."""

    def __init__(self) -> None:
        super().__init__()
        self.predict = AnswerPredictor(AnswerStepByStep, DEMOS, _reasoning_bounds)

    def solve(self, problem: Problem) -> Result:
        return _ask(self.predict, problem)


class CoTSC(CoT):
    """Self-consistency: the commonest answer of several sampled chains, the earliest on a tie. The result has `votes`.

    The samples are separate calls, so that one which cannot be read costs only its own vote.
    """

    def __init__(self, samples: int = 5, temperature: float = 1.0) -> None:
        super().__init__()
        if samples < 1:
            raise ValueError(f"samples must be 1 or more, not {samples}")
        self.samples = samples
        self.temperature = temperature

    def solve(self, problem: Problem) -> Result:
        sampling = {"temperature": self.temperature, "top_k": None}
        chains = [_ask(self.predict, problem, rollout_id=number, **sampling) for number in range(self.samples)]
        votes = Counter(chain.answer for chain in chains if chain.answer is not None)
        notes = [f"sample {number}: {note}" for number, chain in enumerate(chains, 1) for note in chain.notes]
        winner = max(chains, key=lambda chain: votes[chain.answer or ""])
        return Result.of(winner.answer, reasoning=winner.reasoning, votes=dict(votes), notes=notes)


def _ask(predict: AnswerPredictor, problem: Problem, **config: Any) -> Result:
    try:
        prediction = predict(**pose(problem), config=config)
        reply, reasoning = prediction.answer, prediction.get("reasoning")
    except dspy.AdapterParseError as error:
        if isinstance(error, CutOffError):
            return Result.of(None, notes=[f"the model's reply {why_unread(error)}; raise --max-reply-tokens"])
        reply, reasoning = error.lm_response or "", None  # A bare "B" without its tags is still an answer.
    answer = read_answer(reply, problem)
    notes = [] if answer is not None else [f"no answer could be read from the model's reply: {reply[:80]!r}"]
    return Result.of(answer, reasoning=reasoning, notes=notes)
