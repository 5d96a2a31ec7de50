"""IFDNS as the paper describes it (arXiv 2601.07464, section 3)."""

import dspy

from ifdns_dspy.paper.deduce import Deduce
from ifdns_dspy.paper.extract import Extract
from ifdns_dspy.paper.reorder import KeepOrder, Reorder
from ifdns_dspy.paper.symbolize import Symbolize
from ifdns_dspy.paper.verbalize import Verbalize
from ifdns_dspy.pipeline.answerers import CoT
from ifdns_dspy.pipeline.program import Pipeline


class IFDNS(Pipeline):
    """Adds derived implications to the context and reorders it, then lets `answerer` (by default `CoT`) answer.

    Stages 1 and 2 each take `rounds` of feedback, or with `stop_early` as many as it takes to reach full marks.
    The ablations of Table 3 are `rounds=0`, `fine_grained=False` and `reorder=False`.
    """

    def __init__(
        self,
        answerer: dspy.Module | None = None,
        rounds: int = 3,
        stop_early: bool = False,
        fine_grained: bool = True,
        reorder: bool = True,
    ) -> None:
        super().__init__(answerer or CoT())
        self.extract = Extract(rounds, stop_early)
        self.symbolize = Symbolize(rounds, stop_early, fine_grained)
        self.deduce = Deduce()
        self.verbalize = Verbalize()
        self.reorder = Reorder() if reorder else KeepOrder()
