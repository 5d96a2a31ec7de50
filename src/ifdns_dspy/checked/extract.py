"""Stage 1: every sentence, numbered, with its place in the text. No model is called."""

from dataclasses import asdict

import dspy

from ifdns_dspy.documents.sentences import split_sentences
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.verdicts.query import read_query


class Extract(dspy.Module):
    """Gives the passage's `sentences`, and in `query` what the question asks."""

    def forward(self, problem: Problem) -> dspy.Prediction:
        sentences = split_sentences(problem.context)
        return dspy.Prediction(sentences=sentences, query=read_query(problem), output=list(map(asdict, sentences)))
