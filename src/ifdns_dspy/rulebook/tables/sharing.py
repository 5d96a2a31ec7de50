"""Deciding many rows with few proofs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ifdns_dspy.checked.ruling import Ruling
from ifdns_dspy.evidence.records import Assumption, Basis
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.rulebook.tables.figures import INPUT, Figure, Figures, Sheet
from ifdns_dspy.rulebook.tables.tracing import Trace, trace

_MOST_KEPT = 50_000  # proofs
_ROWS_FOR_A_TRY, _MOST_TRIES = 10, 4


@dataclass(frozen=True, eq=False)
class Decision:
    """What the rows that share a proof have in common."""

    verdict: str
    settled: bool
    basis: Basis
    cited: list[Entry]
    assumptions: list[Assumption]


class Rows(Protocol):
    """Rows with the same key state the same facts, but for quantities, which lie in the same bands."""

    keys: list[Hashable]

    def rule(self, row: int) -> Ruling: ...

    def inputs(self, row: int) -> dict[int, Figure]:
        """The quantities that the rules do more with than compare them with fixed figures, by their facts' places."""
        ...

    def values(self, column: Any, rows: list[int]) -> Sequence[Any]: ...

    def is_in_key(self, test: Figure) -> bool: ...


class _Leaf(NamedTuple):
    decision: Decision
    value: Any  # or a Figure


@dataclass(eq=False)
class _Fork:
    """Sends each row on by what its `tests` come to. An input, as a test, tells all its values apart."""

    tests: list[Figure]
    branches: dict[Hashable, "_Fork | _Leaf"] = field(default_factory=dict)


class Proofs:
    """The proofs so far, in a tree whose root goes by a row's key. `count` says how often the prover was asked."""

    def __init__(self, may_share: Callable[[Ruling], bool]) -> None:
        self.count = 0
        self._may_share = may_share
        self._forget()

    def _forget(self) -> None:
        self._root = _Fork([])
        self._figures = Figures()
        self._decisions: dict[Hashable, Decision] = {}
        self._kept = 0

    def decide(self, rows: Rows) -> tuple[list[Decision], list[Any]]:
        """The decision and the value of each row."""
        if self._kept > _MOST_KEPT:
            self._forget()
        decisions: list[Any] = [None] * len(rows.keys)
        values: list[Any] = [None] * len(rows.keys)
        pending: list[tuple[_Fork, Sequence[int], Sequence[Hashable], frozenset[Figure]]]
        pending = [(self._root, range(len(rows.keys)), rows.keys, frozenset())]
        while pending:
            fork, members, outcomes, passed = pending.pop()
            groups: dict[Hashable, list[int]] = defaultdict(list)
            for row, outcome in zip(members, outcomes, strict=True):
                groups[outcome].append(row)
            for outcome, group in groups.items():
                if outcome not in fork.branches:
                    fork.branches[outcome] = self._grow(rows, group[0], passed)
                branch = fork.branches[outcome] = self._improved(fork.branches[outcome], rows, group, passed)
                if isinstance(branch, _Fork):
                    pending.append((branch, group, _outcomes(rows, group, branch), passed.union(branch.tests)))
                    continue
                decision, value = branch
                for row in group:
                    decisions[row] = decision
                if value is not None:
                    found = _sheet(rows, group).values(value) if isinstance(value, Figure) else [value] * len(group)
                    for row, each in zip(group, found, strict=True):
                        values[row] = each
        return decisions, values

    def _improved(
        self, branch: _Fork | _Leaf, rows: Rows, group: list[int], passed: frozenset[Figure]
    ) -> _Fork | _Leaf:
        """The first row may have been a rare one whose proof cannot be shared, so a few others get a try."""
        for row in group[_ROWS_FOR_A_TRY::_ROWS_FOR_A_TRY][:_MOST_TRIES] if _is_unshared(branch) else ():
            if not _is_unshared(other := self._grow(rows, row, passed)):
                return other
        return branch

    def _grow(self, rows: Rows, row: int, passed: frozenset[Figure]) -> _Fork | _Leaf:
        """The proof for `row`, behind its tests."""
        ruling = rows.rule(row)
        self.count += 1
        self._kept += 1
        places = rows.inputs(row)
        inputs = list(places.values())
        is_alone = passed.issuperset(inputs) or not self._may_share(ruling)
        tests, figure, enough = Trace([]) if is_alone else trace(ruling, places, self._figures)
        branch = _Leaf(self._decision(ruling), figure or ruling.value)
        if not enough:
            branch = _behind(inputs, branch, rows, row, passed)
        return _behind(tests, branch, rows, row, passed)

    def _decision(self, ruling: Ruling) -> Decision:
        cited, assumptions = ruling.cited, ruling.assumptions
        key = (ruling.verdict, ruling.basis, *(rule.line for rule in cited), *(each.wording for each in assumptions))
        if key not in self._decisions:
            self._decisions[key] = Decision(ruling.verdict, ruling.settled, ruling.basis, cited, assumptions)
        return self._decisions[key]


def _is_unshared(branch: _Fork | _Leaf) -> bool:
    return isinstance(branch, _Fork) and branch.tests[0].op == INPUT


def _behind(
    tests: list[Figure], branch: _Fork | _Leaf, rows: Rows, row: int, passed: frozenset[Figure]
) -> _Fork | _Leaf:
    """A fork that leads `row` to `branch`, on the tests that it has not yet `passed`."""
    fork = _Fork([test for test in tests if test not in passed and not rows.is_in_key(test)])
    if not fork.tests:
        return branch
    fork.branches[_outcomes(rows, [row], fork)[0]] = branch
    return fork


def _sheet(rows: Rows, group: list[int]) -> Sheet:
    return Sheet(lambda column: rows.values(column, group))


def _outcomes(rows: Rows, group: list[int], fork: _Fork) -> list[Hashable]:
    return list(zip(*map(_sheet(rows, group).values, fork.tests), strict=True))
