"""The default method: IFDNS with a checked translation and a proved answer."""

from typing import Any

import dspy

from ifdns_dspy.checked.deduce import Deduce
from ifdns_dspy.checked.extract import Extract
from ifdns_dspy.checked.reorder import Reorder
from ifdns_dspy.checked.stored import upgraded
from ifdns_dspy.checked.symbolize import Granularity, Symbolize
from ifdns_dspy.checked.verbalize import Verbalize
from ifdns_dspy.models.kinds import is_chosen
from ifdns_dspy.pipeline.answerers import CoT
from ifdns_dspy.pipeline.predictor import Predictor
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.program import Pipeline
from ifdns_dspy.pipeline.result import Result


class CheckedIFDNS(Pipeline):
    """Translates the text to logic, and answers with a proof that cites it.

    With `granularity="auto"` the reader translates where that is safe, and otherwise the model, if the user has
    chosen one; "sentence" is the reader alone, and "passage" the model alone, with up to `rounds` revisions.
    Where there is no proof, `answerer` guesses if `guess` allows it, which by default it does with a chosen model.
    Without `assume`, no answer is conditional.
    """

    def __init__(
        self,
        answerer: dspy.Module | None = None,
        rounds: int = 3,
        granularity: Granularity = "auto",
        guess: bool | None = None,
        assume: bool = True,
    ) -> None:
        super().__init__(answerer or CoT())
        self.extract = Extract()
        self.symbolize = Symbolize(rounds, granularity, needs_proof=guess is False)
        self.deduce = Deduce(assume)
        self.verbalize = Verbalize()
        self.reorder = Reorder()
        self.guess = guess

    def announce(self, stage: str) -> None:
        """Only a call to a model takes time here, and the translator tells of those."""

    def conclude(self, problem: Problem, staged: dict[str, dspy.Prediction], answerer: dspy.Module) -> Result:
        result = self.without_guessing(staged)
        if result.answer is not None:
            for demo in staged["symbolize"].traced:
                demo.verified = bool(result.proof)
            return result
        if not self._may_guess(answerer):
            return result
        if staged["symbolize"].is_unchecked and staged["deduce"].decision.found is not None:
            result.answer, result.basis = staged["deduce"].decision.found, "model"
            return result
        guessed = super().conclude(problem, staged, answerer)
        result.answer, result.basis, result.reasoning = guessed.answer, guessed.basis, guessed.reasoning
        result.notes = list(dict.fromkeys([*result.notes, *guessed.notes]))
        return result

    def without_guessing(self, staged: dict[str, dspy.Prediction]) -> Result:
        """The result of the stages alone."""
        answer, recorded = staged["verbalize"].answer, self.record(staged, None)
        return Result(**vars(answer) | {"stages": recorded.stages, "notes": [*recorded.notes, *answer.notes]})

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        super().load_state(upgraded(state, self.dump_state()), **options)

    def _may_guess(self, answerer: dspy.Module) -> bool:
        if self.guess is not None:
            return self.guess
        models = [each.model() for each in answerer.predictors() if isinstance(each, Predictor)]
        return any(map(is_chosen, models or [dspy.settings.lm]))
