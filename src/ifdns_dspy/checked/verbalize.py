"""Stage 4: what was derived, in the source's own words. No model is called."""

import dspy

from ifdns_dspy.english.wording import wording
from ifdns_dspy.pipeline.problem import Problem


class Verbalize(dspy.Module):
    """Gives in `added` a sentence for each derived step of the proof, or for each formula of the extension."""

    def forward(self, problem: Problem, deduced: dspy.Prediction) -> dspy.Prediction:
        added = [step.wording for step in deduced.proof if not step.sentences]
        added += [f"{wording(formula, problem.context)}." for formula in deduced.derived]
        return dspy.Prediction(added=added, proof=deduced.proof, readings=deduced.readings, output=added)
