"""The default method: IFDNS with a checked translation and a proved answer."""

import dspy

from ifdns_dspy.checked.deduce import Deduce
from ifdns_dspy.checked.extract import Extract
from ifdns_dspy.checked.reorder import Reorder
from ifdns_dspy.checked.symbolize import Granularity, Symbolize
from ifdns_dspy.checked.verbalize import Verbalize
from ifdns_dspy.models.kinds import is_small
from ifdns_dspy.pipeline.answerers import CoT
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Pipeline
from ifdns_dspy.pipeline.result import Result
from ifdns_dspy.translation.verified import verifying


class CheckedIFDNS(Pipeline):
    """Translates each sentence to logic, checks and refines the translation, and answers with a proof.

    Where there is no proof, `answerer` guesses from the augmented context if `guess` allows it, and `basis` says so.
    Left alone, the small default model translates by sentence and never guesses; any other, by passage, and guesses.
    The result also has `readings`: each sentence with its formula and what the checks found.
    """

    def __init__(
        self,
        answerer: dspy.Module | None = None,
        rounds: int = 3,
        granularity: Granularity = "auto",
        guess: bool | None = None,
    ) -> None:
        super().__init__(answerer or CoT())
        self.extract = Extract()
        self.symbolize = Symbolize(rounds, granularity)
        self.deduce = Deduce()
        self.verbalize = Verbalize()
        self.reorder = Reorder()
        self.guess = guess

    def solve(self, problem: Problem) -> Result:
        with verifying() as verified:
            staged = self.run_stages(problem)
            result = self.conclude(problem, staged, self.answerer)
            if result.basis == "proof" and result.proof:
                verified += staged["symbolize"].demos
        return result

    def conclude(self, problem: Problem, staged: dict[str, dspy.Prediction], answerer: dspy.Module) -> Result:
        deduced, symbolized = staged["deduce"], staged["symbolize"]
        found = {"verdict": deduced.verdict, "explanation": deduced.explanation, "readings": symbolized.output}
        proved = self.record(staged, deduced.answer, basis="proof", proof=deduced.proof, **found)
        may_guess = not is_small(dspy.settings.lm) if self.guess is None else self.guess
        if not (symbolized.assessment.needs_agreement if deduced.answer else may_guess):
            return proved
        guessed = super().conclude(problem, staged, answerer)
        if deduced.answer and guessed.answer == deduced.answer:
            return proved
        if deduced.answer:
            found |= {"verdict": "untranslated", "explanation": ["The formulas leave it open, but the model does not."]}
        kept = {name: guessed[name] for name in ("stages", "notes", "reasoning")}
        return Result.of(guessed.answer if may_guess else None, **found, **kept)
