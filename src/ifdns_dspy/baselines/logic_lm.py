"""The Logic-LM baseline (Pan et al., arXiv 2305.12295): formulate, solve, refine from the solver's errors."""

from collections.abc import Mapping
from typing import Any

import dspy
import pydantic
from rapidfuzz import fuzz, process

from ifdns_dspy.errors import InputError
from ifdns_dspy.evidence.proofs import Sources, cite
from ifdns_dspy.evidence.records import ProofStep, Round, Stage
from ifdns_dspy.logic import Formula, Outcome, Theory, free_variables, parse
from ifdns_dspy.models.adapters import list_of, record_of, text_of, why_unread
from ifdns_dspy.paper.sentences import sentences_of
from ifdns_dspy.pipeline.answerers import CoT
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Program, progress
from ifdns_dspy.pipeline.result import Result

SAME_SENTENCE = 90  # How alike, out of 100, a quotation must be for the proof to cite the sentence.


class Premise(pydantic.BaseModel):
    sentence: str
    formula: str


class LogicProgram(pydantic.BaseModel):
    predicates: list[str]
    premises: list[Premise]
    conclusions: list[str]

    def lines(self) -> list[str]:
        return [*(premise.formula for premise in self.premises), *(f"? {claim}" for claim in self.conclusions)]


class FormulateProblem(dspy.Signature):
    """Write the problem in first-order logic for a solver, with ¬ ∧ ∨ ⊕ → ↔ ∀ ∃ and brackets.
    First declare the predicates, and reuse each one with the same arguments. Then quote each sentence of the context
    and give its formula; a general rule is ∀x (conditions → conclusion). Then give the conclusions: with no options,
    the one formula that the question asks about, with its negation if it has one; else a formula for each option,
    which follows from the premises just when that option is the answer."""

    context: str = dspy.InputField()
    question: str = dspy.InputField()
    options: list[str] = dspy.InputField(desc="empty unless this is a multiple-choice question")
    program: LogicProgram = dspy.OutputField()


class RefineProgram(dspy.Signature):
    """The solver refused this first-order program. Correct what its errors name, keep the meaning of each quoted
    sentence, and give the whole program. Use ¬ ∧ ∨ ⊕ → ↔ ∀ ∃ and brackets."""

    context: str = dspy.InputField()
    question: str = dspy.InputField()
    options: list[str] = dspy.InputField(desc="empty unless this is a multiple-choice question")
    program: LogicProgram = dspy.InputField()
    errors: list[str] = dspy.InputField(desc="the solver's messages")
    revised: LogicProgram = dspy.OutputField()


def _demo(question: str, options: list[str], predicates: list[str], formulas: dict[str, str], *claims: str) -> Any:
    premises = [Premise(sentence=sentence, formula=formula) for sentence, formula in formulas.items()]
    program = LogicProgram(predicates=predicates, premises=premises, conclusions=list(claims))
    return {"context": " ".join(formulas), "question": question, "options": options, "program": program}


FORMULATE_DEMOS = [
    _demo(
        "Ines is not busy.",
        [],
        ["Cellist(x)", "Busy(x)", "Teaches(x, y)"],
        {
            "Ines is a cellist.": "Cellist(ines)",
            "Ines teaches Omar.": "Teaches(ines, omar)",
            "Cellists who teach Omar are busy.": "∀x (Cellist(x) ∧ Teaches(x, omar) → Busy(x))",
        },
        "¬Busy(ines)",
    ),
    _demo(
        "Which must be true?",
        ["The Osprey is slow.", "Some ferry is new."],
        ["Ferry(x)", "Slow(x)", "New(x)"],
        {
            "Every ferry is slow or new.": "∀x (Ferry(x) → Slow(x) ∨ New(x))",
            "The Osprey is a ferry but is not new.": "Ferry(osprey) ∧ ¬New(osprey)",
        },
        "Slow(osprey)",
        "∃x (Ferry(x) ∧ New(x))",
    ),
]
_SOUND = FORMULATE_DEMOS[0]["program"]
_UNBOUND = Premise(sentence=_SOUND.premises[2].sentence, formula="Cellist(x) ∧ Teaches(x, omar) → Busy(x)")
REFINE_DEMOS = [
    FORMULATE_DEMOS[0]
    | {
        "program": _SOUND.model_copy(update={"premises": [*_SOUND.premises[:2], _UNBOUND]}),
        "errors": [f"{_UNBOUND.formula}: x has no quantifier"],
        "revised": _SOUND,
    }
]


def _bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    sentences = sentences_of(inputs["context"])
    formula = text_of(max(map(len, [*sentences, inputs["question"], *inputs["options"]])) + 40)
    claims = len(inputs["options"]) or 1
    program = record_of(
        predicates=list_of(text_of(40), most=len(sentences) + 4),
        premises=list_of(record_of(sentence={"enum": sentences or [""]}, formula=formula), most=len(sentences)),
        conclusions=list_of(formula, most=claims, least=claims),
    )
    return {"program": program, "revised": program}


class LogicLM(Program):
    """One call writes a logic program, which gets up to `rounds` revisions while the solver refuses it.

    Where the solver gives no answer, chain of thought does, and `basis` is "model".
    """

    def __init__(self, rounds: int = 3) -> None:
        super().__init__()
        self.rounds = rounds
        self.formulate = BoundedPredictor(FormulateProblem, FORMULATE_DEMOS, _bounds)
        self.refine = BoundedPredictor(RefineProgram, REFINE_DEMOS, _bounds)
        self.fallback = CoT()

    def solve(self, problem: Problem) -> Result:
        if problem.answer_kind == "number":
            return self._fall_back(problem, "Logic-LM has no formulation for a number", None, [])
        program, outcomes, formulated = self._formulate(problem)
        verdicts = [outcome.verdict for outcome in outcomes]
        stages = [formulated, Stage("solve", verdicts)]
        if not outcomes:
            return self._fall_back(problem, "the solver refused the program", "untranslated", stages)
        if problem.options and verdicts.count("true") == 1:
            answer, outcome = problem.labels[verdicts.index("true")], outcomes[verdicts.index("true")]
        elif not problem.options and verdicts[0] in problem.labels:
            answer, outcome = verdicts[0], outcomes[0]
        else:
            return self._fall_back(problem, f"the solver gave {', '.join(verdicts)}", verdicts, stages)
        evidence = {"proof": _proof(outcome, program, problem), "explanation": outcome.explanation}
        return Result.of(answer, "proof", verdict=outcome.verdict, stages=stages, notes=formulated.notes, **evidence)

    def _formulate(self, problem: Problem) -> tuple[LogicProgram, list[Outcome], Stage]:
        """The last program, its outcomes (none if the solver refused it), and the record of its revisions."""
        progress.info("formulating")
        inputs = {"context": problem.context, "question": problem.question, "options": list(problem.options)}
        notes, rounds = [], []
        try:
            program = self.formulate(**inputs).program
        except dspy.AdapterParseError as error:
            program = LogicProgram(predicates=[], premises=[], conclusions=[])
            notes.append(f"the first program {why_unread(error)}, so an empty one took its place")
        outcomes, errors = _run(program, problem)
        while errors and len(rounds) < self.rounds:
            progress.info("refining")
            before, note = program.lines(), None
            try:
                program = self.refine(**inputs, program=program, errors=errors).revised
            except dspy.AdapterParseError as error:
                note = f"round {len(rounds) + 1} was lost: the revision {why_unread(error)}"
                notes.append(note)
            rounds.append(Round(None, errors, before, program.lines(), note))
            outcomes, errors = _run(program, problem)
        return program, outcomes, Stage("formulate", program.model_dump(), rounds, notes + errors)

    def _fall_back(self, problem: Problem, reason: str, verdict: str | list[str] | None, stages: list[Stage]) -> Result:
        """Chain of thought's answer. Of a list of verdicts, one for each conclusion, that of its choice is kept."""
        progress.info("answering")
        result = self.fallback(**problem.inputs())
        if isinstance(verdict, list):
            verdict = (
                dict(zip(problem.labels, verdict, strict=True)).get(result.answer) if problem.options else verdict[0]
            )
        notes = [*(note for stage in stages for note in stage.notes), f"{reason}, so the model answered", *result.notes]
        return Result.of(result.answer, verdict=verdict, stages=stages, notes=notes, reasoning=result.reasoning)


def _run(program: LogicProgram, problem: Problem) -> tuple[list[Outcome], list[str]]:
    """The solver's outcome for each conclusion, or else its errors."""
    errors: list[str] = []
    premises = _read([premise.formula for premise in program.premises], errors)
    claims = _read(program.conclusions, errors)
    if len(program.conclusions) != (wanted := len(problem.options) or 1):
        errors.append(f"the number of conclusions must be {wanted}, not {len(program.conclusions)}")
    if not program.premises:
        errors.append("the program has no premises")
    if errors:
        return [], errors
    try:
        theory = Theory(premises, problem.semantics)
        return [theory.prove(claim) for claim in claims], []
    except InputError as error:
        return [], [str(error)]


def _read(texts: list[str], errors: list[str]) -> list[Formula]:
    formulas = []
    for text in texts:
        try:
            formulas.append(parse(text))
            errors += [f"{text}: {name} has no quantifier" for name in free_variables(formulas[-1])]
        except InputError as error:
            errors.append(f"{text}: {error}")
    return formulas


def _proof(outcome: Outcome, program: LogicProgram, problem: Problem) -> list[ProofStep]:
    """The solver's steps. A premise cites the sentence that it quotes, and none if the passage has no such sentence."""
    sentences = sentences_of(problem.context)
    sources: list[Sources] = []
    for premise in program.premises:
        match = process.extractOne(premise.sentence, sentences, scorer=fuzz.ratio, score_cutoff=SAME_SENTENCE)
        sources.append([(match[2] + 1, match[0]) if match else (None, f"{premise.sentence} (not in the passage)")])
    return cite(outcome, sources)
