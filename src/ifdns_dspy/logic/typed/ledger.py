"""The values known so far in a case, and what the answer that is being worked out rests on."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import Any

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.facts import Fact
from ifdns_dspy.logic.formula import (
    Domain,
    Formula,
    Term,
)
from ifdns_dspy.logic.signature import UNBOUNDED
from ifdns_dspy.logic.typed.lowering import Case

Env = dict[str, Any]
Cell = Fact  # an atom or a function with its arguments' values, as ("+Adult/1", "ann") or ("#age/1", "ann")
_HEAVIEST = 10**9


class Failure:
    """That `formula` is taken to have this `truth` because the world is closed, and `cells` cannot be derived."""

    __slots__ = ("cells", "env", "formula", "truth")

    def __init__(self, formula: Formula, env: Env, cells: list[Cell], truth: bool = False) -> None:
        self.formula, self.env, self.cells, self.truth = formula, env, cells, truth


class Ledger:
    """Evaluating notes in `used` what the answer rests on: cells, bounds, Failures and the premises that list a type.

    Without an answer, it notes in `blocked` the cells that it lacked, and in `undefined` what has no value at all.
    """

    def __init__(self, case: Case, meter: Meter) -> None:
        self.case = case
        self.meter = meter
        self.known: dict[Cell, Any] = {}
        self.bounds: dict[Cell, list[Fact]] = {}
        self.weights: dict[Cell, int] = {}  # about how many lines it takes to show each known cell
        self.used: list[Any] = []
        self.blocked: list[Cell] = []
        self.undefined: list[tuple[Term, Env]] = []
        self.derivable: set[Cell | str] | None = None  # once set, what is neither in it nor an input is false
        self.all_named: Iterable[Domain] = ()  # endless types that are taken to have only their named members

    def instances(self, ranges: Iterable[tuple[str, Domain]], env: Env) -> Iterator[Env]:
        names = [name for name, _ in ranges]
        pools = [self.case.members(domain) for _, domain in ranges]
        self.meter.spend(sum(map(len, pools)) + prod(map(len, pools)))
        for values in product(*pools):
            self.meter.spend(0)
            yield env | dict(zip(names, values, strict=True))

    def _is_complete(self, domain: Any) -> bool:
        """Whether all the members of `domain` are known."""
        if domain in self.case.listings:
            self.used.append(self.case.listings[domain][0])
        elif not self.case.is_finite(domain) and domain not in self.all_named:
            self.blocked += [] if domain in UNBOUNDED else [(f"#{domain}/0",)]
            return False
        return True

    def _cannot_be_derived(self, cell: Cell) -> bool:
        if self.derivable is None or cell in self.derivable or cell[0] in self.derivable:
            return False
        signature, symbol = self.case.signature, cell[0][1:]
        name = symbol.rpartition("/")[0]
        is_open = name in signature.inputs or name in signature.types or signature.result(symbol)
        is_maths = cell[0][0] == "#" and cell[1:] and str not in map(type, cell[1:])  # such as sqrt(4)
        return not is_open and not is_maths and cell[0] not in self.case.theory.flags

    def weight(self, grounds: list[Any]) -> int:
        """A Failure counts for more than any proof, so that a verdict rests on one only where it must."""
        weights = (_HEAVIEST if type(ground) is Failure else self.weights.get(ground, 1) for ground in set(grounds))
        return min(sum(weights), _HEAVIEST)
