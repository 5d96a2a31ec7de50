"""Stage 5: the clauses in the order of the proof. No model is called."""

import dspy

from ifdns_dspy.pipeline.problem import Problem


class Reorder(dspy.Module):
    """The output is the proof's clauses in its order, then the others.

    The `context` is for the answerer, which runs only where there is no proof, and so gets the text as it is.
    """

    def forward(self, problem: Problem, verbalized: dspy.Prediction) -> dspy.Prediction:
        texts = {clause.number: clause.text for clause in verbalized.clauses}
        cited = [number for step in verbalized.answer.proof for number in step.sentences if number in texts]
        order = dict.fromkeys([*cited, *texts])
        return dspy.Prediction(context=problem.context, output=[texts[number] for number in order])
