"""Every Signature of every method, and the types of their fields. Each is defined beside the stage that uses it."""

from ifdns_dspy.baselines.logic_lm import FormulateProblem, LogicProgram, Premise, RefineProgram
from ifdns_dspy.baselines.lot import SymbolizeSimply
from ifdns_dspy.checked.critic import Critique
from ifdns_dspy.checked.review import Revise
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.paper.extract import CritiqueStatements, ExtractStatements, ReviseStatements
from ifdns_dspy.paper.reorder import ReorderSentences
from ifdns_dspy.paper.symbolize import (
    CritiqueCoarseLogic,
    CritiqueLogic,
    Logic,
    ReviseCoarseLogic,
    ReviseLogic,
    SymbolizeCoarsely,
    SymbolizeFinely,
)
from ifdns_dspy.paper.verbalize import WordImplications
from ifdns_dspy.pipeline.answerers import AnswerDirectly, AnswerStepByStep
from ifdns_dspy.pipeline.feedback import Scores

__all__ = [
    "AnswerDirectly",
    "AnswerStepByStep",
    "Critique",
    "CritiqueCoarseLogic",
    "CritiqueLogic",
    "CritiqueStatements",
    "ExtractStatements",
    "FormulateProblem",
    "Logic",
    "LogicProgram",
    "Premise",
    "RefineProgram",
    "ReorderSentences",
    "Revise",
    "ReviseCoarseLogic",
    "ReviseLogic",
    "ReviseStatements",
    "Scores",
    "SymbolizeCoarsely",
    "SymbolizeFinely",
    "SymbolizeSimply",
    "Translate",
    "WordImplications",
]
