"""Stage 2, proposition and implication expression extraction (section 3)."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

import dspy
import pydantic

from ifdns_dspy.models.adapters import list_of, record_of, text_of, why_unread
from ifdns_dspy.paper.critique import NOTHING_TO_CHANGE, StageFeedback, critique_bounds, marks
from ifdns_dspy.pipeline.bounded import BoundedPredictor
from ifdns_dspy.pipeline.feedback import Scores
from ifdns_dspy.pipeline.predictor import Demo
from ifdns_dspy.pipeline.problem import Problem

HOW_TO_READ = """Every proposition of a statement that is someone's claim ends in "(according to NAME)", and shares \
no symbol with a fact or with another's claim. A statement whose consequence follows only sometimes ("often", \
"most", "might") gets no implication."""


class Logic(pydantic.BaseModel):
    """Each symbol's meaning, and implications between the symbols such as `A ∧ ¬B → C`."""

    propositions: dict[str, str]
    implications: list[str]

    def lines(self) -> list[str]:
        return [*(f"{symbol}: {meaning}" for symbol, meaning in self.propositions.items()), *self.implications]


class SymbolizeFinely(dspy.Signature):
    """Turn the statements into propositions and implications, using only ¬ (not), ∧ (and) and → (if, then).
    A proposition is one simple positive clause, named by a capital letter (A2, B2 and so on after Z).
    Clauses that mean the same share a symbol. Keep each clause's subject and quantifier: "something is wet",
    "all roads are wet" and "the lane is wet" get different symbols. Write "B or C" as ¬(¬B ∧ ¬C), and
    "if and only if" as two implications."""

    statements: list[str] = dspy.InputField(desc=HOW_TO_READ)
    logic: Logic = dspy.OutputField(desc="each symbol's meaning, and the implications")


class CritiqueLogic(dspy.Signature):
    """Judge the propositions and implications drafted from the statements. Score each metric from 1 (poor) to 5
    (faultless). completeness: every statement and condition is there. faithfulness: clauses that mean the same share
    a symbol, and clauses with different subjects or quantifiers do not. consistency: each ¬, ∧ and → is right, and
    each symbol is defined. relevance: nothing is invented. clarity: each proposition is one simple positive clause
    with its subject. Then say exactly what to add, change or remove."""

    statements: list[str] = dspy.InputField(desc=HOW_TO_READ)
    draft: Logic = dspy.InputField(desc="the propositions and implications to judge")
    scores: Scores = dspy.OutputField()
    feedback: str = dspy.OutputField(desc="the changes to make")


class ReviseLogic(dspy.Signature):
    """Revise the propositions and implications as the feedback asks, where the statements bear it out.
    Use only ¬, ∧ and →, and a different symbol for each subject and quantifier. Keep what is right, and give all."""

    statements: list[str] = dspy.InputField(desc=HOW_TO_READ)
    draft: Logic = dspy.InputField(desc="the propositions and implications to revise")
    feedback: str = dspy.InputField()
    revised: Logic = dspy.OutputField(desc="all the propositions and implications")


class SymbolizeCoarsely(SymbolizeFinely):
    """Turn the statements into propositions and implications, using only ¬ (not), ∧ (and) and → (if, then).
    A proposition is one property or event, stated positively and named by a capital letter (A2, B2 and so on after Z).
    Phrases that mean the same share a symbol."""


class CritiqueCoarseLogic(CritiqueLogic):
    """Judge the propositions and implications drafted from the statements. Score each metric from 1 (poor) to 5
    (faultless). completeness: every statement and condition is there. faithfulness: phrases that mean the same share
    a symbol. consistency: each ¬, ∧ and → is right, and each symbol is defined. relevance: nothing is invented.
    clarity: each proposition is one property or event. Then say exactly what to add, change or remove."""


class ReviseCoarseLogic(ReviseLogic):
    """Revise the propositions and implications as the feedback asks, where the statements bear it out.
    Use only ¬, ∧ and →. Keep what is right, and give all."""


def logic_of(meanings: list[str], *implications: str) -> Logic:
    return Logic(propositions=dict(zip(ascii_uppercase, meanings, strict=False)), implications=list(implications))


_BOATS = ["If something is wooden and hollow, it floats.", "If the raft is wooden, the raft is not heavy."]
_BOATS_FINE = logic_of(
    ["something is wooden", "something is hollow", "something floats", "the raft is wooden", "the raft is heavy"],
    "A ∧ B → C",
    "D → ¬E",
)
_BOATS_COARSE = logic_of(["wooden", "hollow", "floats", "heavy"], "A ∧ B → C", "A → ¬D")
LESSONS = [
    "If Lena does not practise, she fails.",
    "If Lena does not pass, she retakes the test.",
    "If Lena is tired, she often yawns.",
    "According to Max, if Lena rests, she passes.",
]
_LESSONS_FINE = logic_of(
    [
        "Lena practises",
        "Lena passes",
        "Lena retakes the test",
        "Lena rests (according to Max)",
        "Lena passes (according to Max)",
    ],
    "¬A → ¬B",
    "¬B → C",
    "D → E",
)
LESSONS_COARSE = logic_of(
    ["practises", "passes", "retakes the test", "rests (according to Max)", "passes (according to Max)"],
    *_LESSONS_FINE.implications,
)


def _demos(boats: Logic, lessons: Logic, fault: str, scores: Scores, feedback: str) -> list[Demo]:
    """Demos with the fields of all three Signatures: a draft whose last implication is `fault`, and a sound one."""
    draft = Logic(propositions=boats.propositions, implications=[boats.implications[0], fault])
    return [
        {"statements": _BOATS, "logic": boats, "revised": boats}
        | {"draft": draft, "scores": scores, "feedback": feedback},
        {"statements": LESSONS, "logic": lessons, "revised": lessons}
        | {"draft": lessons, "scores": marks(), "feedback": NOTHING_TO_CHANGE},
    ]


FINE_DEMOS = _demos(
    _BOATS_FINE,
    _LESSONS_FINE,
    "A → E",
    marks(faithfulness=3, consistency=2),
    "Statement 2 is about the raft and has a negation, so write D → ¬E.",
)
COARSE_DEMOS = _demos(
    _BOATS_COARSE, LESSONS_COARSE, "A → D", marks(consistency=2), "Statement 2 has a negation, so write A → ¬D."
)

_SYMBOLS = [letter + suffix for suffix in ("", "2", "3", "4") for letter in ascii_uppercase]


def logic_bounds(inputs: Mapping[str, Any], conjunctions: bool = True) -> dict[str, Any]:
    statements = inputs["statements"]
    symbols = _SYMBOLS[: min(3 * len(statements), len(statements) + 8) or 1]
    meaning = text_of(max(map(len, statements), default=0))
    literal = f"(¬)?({'|'.join(symbols)})"
    left, right = (f"{literal}( ∧ {literal}){{0,{more}}}" if conjunctions else literal for more in (3, 2))
    implication = {"type": "string", "pattern": f"^{left} → {right}$"}
    logic = record_of(
        propositions=record_of(**dict.fromkeys(symbols, meaning)) | {"required": symbols[:1]},
        implications=list_of(implication, most=len(statements) + 1),
    )
    return {"logic": logic, "revised": logic}


class Symbolize(dspy.Module):
    """Gives the statements' `logic`, after `rounds` of feedback. With no statements, no model is called.

    Without `fine_grained`, no prompt asks for subjects and quantifiers to be kept apart (Table 3).
    """

    def __init__(self, rounds: int = 3, stop_early: bool = False, fine_grained: bool = True) -> None:
        super().__init__()
        if fine_grained:
            symbolize, critique, revise, demos = SymbolizeFinely, CritiqueLogic, ReviseLogic, FINE_DEMOS
        else:
            symbolize, critique, revise, demos = SymbolizeCoarsely, CritiqueCoarseLogic, ReviseCoarseLogic, COARSE_DEMOS
        self.predict = BoundedPredictor(symbolize, demos, logic_bounds)
        critic = BoundedPredictor(critique, demos, critique_bounds)
        reviser = BoundedPredictor(revise, demos, logic_bounds)
        self.feedback = StageFeedback(critic, reviser, Logic.lines, rounds, stop_early)

    def forward(self, problem: Problem, extracted: dspy.Prediction) -> dspy.Prediction:
        if not extracted.statements:
            return dspy.Prediction(logic=logic_of([]), output=logic_of([]).model_dump())
        try:
            draft, notes = self.predict(statements=extracted.statements).logic, []
        except dspy.AdapterParseError as error:
            draft = logic_of([])
            notes = [f"the first draft {why_unread(error)}, so an empty one took its place"]
        refined = self.feedback(draft, statements=extracted.statements)
        logic = refined.draft
        return dspy.Prediction(
            logic=logic, output=logic.model_dump(), rounds=refined.rounds, notes=notes + refined.notes
        )
