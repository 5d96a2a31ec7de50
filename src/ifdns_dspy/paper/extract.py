"""Stage 1, causal relationship statement extraction (section 3)."""

from collections.abc import Mapping
from typing import Any

import dspy

from ifdns_dspy.models.adapters import list_of, text_of, why_unread
from ifdns_dspy.paper.critique import NOTHING_TO_CHANGE, StageFeedback, critique_bounds, marks
from ifdns_dspy.paper.sentences import sentences_of
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.feedback import Scores
from ifdns_dspy.pipeline.problem import Problem


class ExtractStatements(dspy.Signature):
    """List every causal or conditional statement of the context, in the order in which they appear.
    Write each as one complete sentence with its condition and its consequence. Keep its subject, its quantifier, any
    negation and any hedge such as "often", and replace pronouns that point outside it. Start one that is someone's
    claim or inference, even the author's, with "According to" and who. Leave out facts, quantities and requirements
    that have no condition, and add nothing."""

    context: str = dspy.InputField()
    statements: list[str] = dspy.OutputField(desc="in source order; empty if there are none")


class CritiqueStatements(dspy.Signature):
    """Judge the causal statements drafted from the context. Score each metric from 1 (poor) to 5 (faultless).
    completeness: no causal or conditional statement is missing or cut short. faithfulness: each keeps its meaning and
    its hedges, and someone's claim or inference starts with "According to" and who. consistency: directions and
    negations are right. relevance: the context supports each one, and none is a plain fact recast as a condition.
    clarity: each can be understood alone. Then say exactly what to add, change or remove."""

    context: str = dspy.InputField()
    draft: list[str] = dspy.InputField(desc="the statements to judge")
    scores: Scores = dspy.OutputField()
    feedback: str = dspy.OutputField(desc="the changes to make")


class ReviseStatements(dspy.Signature):
    """Revise the causal statements as the feedback asks, where the context bears it out.
    Keep the statements that are right, and give the whole list in the order of the context."""

    context: str = dspy.InputField()
    draft: list[str] = dspy.InputField(desc="the statements to revise")
    feedback: str = dspy.InputField()
    revised: list[str] = dspy.OutputField(desc="all the statements, in source order")


_ORCHARD = {"context": "Pia has an orchard. If frost comes and the trees are bare, they die. Old trees are not tall."}
_ORCHARD_STATEMENTS = ["If frost comes and the trees are bare, the trees die.", "If a tree is old, it is not tall."]
_ORCHARD_DRAFT = ["If frost comes and the trees are bare."]
_ORCHARD_FEEDBACK = "Statement 1 lacks its consequence, that the trees die. Add the rule about old trees."
_FERRY = {
    "context": "Fog often delays the ferry. It must dock by six. Nobody boards without a ticket. "
    "Uma argues that higher fares would empty it."
}
_FERRY_STATEMENTS = [
    "If there is fog, the ferry is often delayed.",
    "If someone has no ticket, they do not board.",
    "According to Uma, if fares rise, the ferry is empty.",
]

EXTRACT_DEMOS = [_ORCHARD | {"statements": _ORCHARD_STATEMENTS}, _FERRY | {"statements": _FERRY_STATEMENTS}]
CRITIQUE_DEMOS = [
    _ORCHARD | {"draft": _ORCHARD_DRAFT, "scores": marks(completeness=2, clarity=2), "feedback": _ORCHARD_FEEDBACK},
    _FERRY | {"draft": _FERRY_STATEMENTS, "scores": marks(), "feedback": NOTHING_TO_CHANGE},
]
REVISE_DEMOS = [
    _ORCHARD | {"draft": _ORCHARD_DRAFT, "feedback": _ORCHARD_FEEDBACK, "revised": _ORCHARD_STATEMENTS},
    _FERRY | {"draft": _FERRY_STATEMENTS, "feedback": NOTHING_TO_CHANGE, "revised": _FERRY_STATEMENTS},
]


def _bounds(inputs: Mapping[str, Any]) -> dict[str, Any]:
    sentences = sentences_of(inputs["context"])
    statements = list_of(text_of(max(map(len, sentences), default=0) + 40), most=len(sentences) + 1)
    return {"statements": statements, "revised": statements}


class Extract(dspy.Module):
    """Gives the context's causal `statements`, after `rounds` of feedback."""

    def __init__(self, rounds: int = 3, stop_early: bool = False) -> None:
        super().__init__()
        self.predict = BoundedPredictor(ExtractStatements, EXTRACT_DEMOS, _bounds)
        critic = BoundedPredictor(CritiqueStatements, CRITIQUE_DEMOS, critique_bounds)
        reviser = BoundedPredictor(ReviseStatements, REVISE_DEMOS, _bounds)
        self.feedback = StageFeedback(critic, reviser, list, rounds, stop_early)

    def forward(self, problem: Problem) -> dspy.Prediction:
        try:
            draft, notes = self.predict(context=problem.context).statements, []
        except dspy.AdapterParseError as error:
            draft = sentences_of(problem.context)
            notes = [f"the first draft {why_unread(error)}, so every sentence was taken as a statement"]
        refined = self.feedback(draft, context=problem.context)
        statements = list(dict.fromkeys(filter(None, map(str.strip, refined.draft))))
        return dspy.Prediction(
            statements=statements, output=statements, rounds=refined.rounds, notes=notes + refined.notes
        )
