"""Stage 1: the text's clauses, each with its own words and its place. No model is called."""

import dspy

from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.pipeline.problem import Problem


class Extract(dspy.Module):
    """Gives the `clauses`."""

    def forward(self, problem: Problem) -> dspy.Prediction:
        clauses = split_clauses(problem.context)
        output = [
            {"number": each.number, "label": each.label, "line": each.line, "kind": each.kind, "text": each.text}
            for each in clauses
        ]
        return dspy.Prediction(clauses=clauses, output=output)
