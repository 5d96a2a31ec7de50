"""The fixed figures that rules compare an input with. Rows in the same band between them meet the same conditions."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Mapping
from itertools import repeat
from types import NoneType
from typing import Any

from ifdns_dspy.logic.comparisons import MIRRORED
from ifdns_dspy.logic.formula import Compare, Const, Date, Formula, Func, Num, Term
from ifdns_dspy.logic.operations import children
from ifdns_dspy.rulebook.tables.figures import as_decimal


class Bands:
    """Of the input `name` in `formulas`. It is `only_compared` if they put it to no other use."""

    def __init__(self, name: str, formulas: Iterable[Formula | Term]) -> None:
        self.only_compared = True
        self.comparisons: set[tuple[str, Any]] = set()
        pending = list(formulas)
        while pending:
            match node := pending.pop():
                case Compare(op, Func(found) | Const(found), Num(edge) | Date(edge)) if found == name:
                    self.comparisons.add((op, as_decimal(edge) or edge))
                    pending += children(node.left)
                case Compare(op, Num() | Date() as left, Func() | Const() as right):
                    pending.append(Compare(MIRRORED[op], right, left))  # type: ignore[arg-type]
                case Func(found) | Const(found) if found == name:
                    self.only_compared = False
                case _:
                    pending += children(node)
        self._tops = sorted({edge for op, edge in self.comparisons if op not in ("<", ">=")})
        self._bottoms = sorted({edge for op, edge in self.comparisons if op not in ("<=", ">")})

    def of(self, values: Mapping[Any, Any]) -> dict[Any, Hashable]:
        """The band of each cell that has a value."""
        if NoneType in set(map(type, values.values())):
            values = {cell: value for cell, value in values.items() if value is not None}
        above = map(bisect_left, repeat(self._tops), values.values())
        within = map(bisect_right, repeat(self._bottoms), values.values())
        if self._tops and self._bottoms:
            return dict(zip(values, zip(above, within, strict=True), strict=True))
        return dict(zip(values, above if self._tops else within, strict=True))
