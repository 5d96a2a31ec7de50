"""The Logic-of-Thought baseline (Liu et al., arXiv 2409.17539)."""

import dspy

from ifdns_dspy.paper.deduce import Deduce
from ifdns_dspy.paper.program import IFDNS


class LoT(IFDNS):
    """Extraction, extension and translation, then `answerer`.

    IFDNS is this method with feedback, fine-grained symbols, conjunctions and reordering added, so here they are off.
    """

    def __init__(self, answerer: dspy.Module | None = None) -> None:
        super().__init__(answerer, rounds=0, fine_grained=False, reorder=False)
        self.deduce = Deduce(conjunctions=False)
