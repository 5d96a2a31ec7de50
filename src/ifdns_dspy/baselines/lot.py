"""The Logic-of-Thought baseline (Liu et al., arXiv 2409.17539)."""

import functools
from typing import Any

import dspy

from ifdns_dspy.paper.deduce import Deduce
from ifdns_dspy.paper.program import IFDNS
from ifdns_dspy.paper.symbolize import HOW_TO_READ, LESSONS, LESSONS_COARSE, Logic, logic_bounds, logic_of
from ifdns_dspy.pipeline.bounded import BoundedPredictor


class SymbolizeSimply(dspy.Signature):
    """Turn the statements into propositions and implications, using only ¬ (not) and → (if, then).
    A proposition is stated positively and named by a capital letter (A2, B2 and so on after Z).
    Phrases that mean the same share a symbol. Each side of an implication is one symbol, so a condition with several
    parts is one proposition."""

    statements: list[str] = dspy.InputField(desc=HOW_TO_READ)
    logic: Logic = dspy.OutputField(desc="each symbol's meaning, and the implications")


DEMOS = [
    {
        "statements": ["If something is wooden and hollow, it floats.", "If something floats, it is not heavy."],
        "logic": logic_of(["wooden and hollow", "floats", "heavy"], "A → B", "B → ¬C"),
    },
    {"statements": LESSONS, "logic": LESSONS_COARSE},
]


class LoT(IFDNS):
    """Extraction, extension and translation, then `answerer`.

    IFDNS is this method with feedback, fine-grained symbols, conjunctions and reordering added, so here they are off.
    """

    def __init__(self, answerer: dspy.Module | None = None) -> None:
        super().__init__(answerer, rounds=0, fine_grained=False, reorder=False)
        symbolize: Any = self.symbolize
        symbolize.predict = BoundedPredictor(
            SymbolizeSimply, DEMOS, functools.partial(logic_bounds, conjunctions=False)
        )
        self.deduce = Deduce(conjunctions=False)

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        """A file of format 1 has the same fields under the name SymbolizeCoarsely."""
        saved = state.get("symbolize.predict", {})
        if saved.get("shape", "").startswith("SymbolizeCoarsely:") and state.get("ifdns", {}).get("format", 1) == 1:
            state = state | {"symbolize.predict": saved | {"shape": saved["shape"].replace("Coarsely", "Simply")}}
        super().load_state(state, **options)
