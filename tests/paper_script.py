"""The paper's bald-eagle example (section 3), as a script for every Signature of IFDNS."""

from mocks import Script

from ifdns_dspy.evidence.records import METRICS
from ifdns_dspy.paper import extract, reorder, symbolize, verbalize

STATEMENTS = [
    "If something chases the bald eagle and has a dependence on the lion, "
    "then it must also have a dependence on the mouse.",
    "If the lion chases the bald eagle and notices the dog, then it also observes the mouse.",
]
FACT = "The lion chases the bald eagle."
CONTEXT = " ".join([*STATEMENTS, FACT])
QUESTION = "The lion observes the mouse."
LOGIC = {
    "propositions": {
        "A": "something chases the bald eagle",
        "B": "something has a dependence on the lion",
        "C": "something has a dependence on the mouse",
        "D": "the lion chases the bald eagle",
        "E": "the lion notices the dog",
        "F": "the lion observes the mouse",
    },
    "implications": ["A ∧ B → C", "D ∧ E → F"],
}
COARSE_LOGIC = {"propositions": {"A": "chases", "B": "notices", "C": "observes"}, "implications": ["A → B", "B → C"]}


def critique(score=5, feedback="Fine."):
    return {"scores": dict.fromkeys(METRICS, score), "feedback": feedback}


def keep(inputs):
    return {"revised": inputs["draft"]}


def word(inputs):
    return {"sentences": [f"Derived rule {number} holds." for number in range(1, len(inputs["implications"]) + 1)]}


def paper_script(changes=None, default=None):
    """A well-behaved model, but for `changes`. The coarse Signatures get the replies of the fine ones."""
    replies = {
        extract.ExtractStatements: {"statements": STATEMENTS},
        extract.CritiqueStatements: critique(),
        extract.ReviseStatements: keep,
        symbolize.SymbolizeFinely: {"logic": LOGIC},
        symbolize.CritiqueLogic: critique(),
        symbolize.ReviseLogic: keep,
        verbalize.WordImplications: word,
        reorder.ReorderSentences: lambda inputs: {"reordered": inputs["sentences"][::-1]},
    }
    return Script(replies | (changes or {}), default)
