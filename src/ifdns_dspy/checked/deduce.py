"""Stage 3: the solver's verdict. No model is called."""

import dspy

from ifdns_dspy.checked.decision import decide
from ifdns_dspy.checked.question import answers
from ifdns_dspy.pipeline.problem import Problem


class Deduce(dspy.Module):
    """Gives the `decision`, and passes on what `symbolized` holds. Without `assume`, it uses no assumption."""

    def __init__(self, assume: bool = True) -> None:
        super().__init__()
        self.assume = assume

    def forward(self, problem: Problem, symbolized: dspy.Prediction) -> dspy.Prediction:
        decision = decide(symbolized.translation, symbolized.query, answers(problem), self.assume)
        output = {"verdict": decision.verdict, "basis": decision.basis}
        return dspy.Prediction(decision=decision, symbolized=symbolized, output=output)
