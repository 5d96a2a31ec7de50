"""Premises and claims, each prepared once for the engines."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from ifdns_dspy.logic.clauses import NormalForm
from ifdns_dspy.logic.comparisons import Unsupported
from ifdns_dspy.logic.facts import Pattern, Value, plain_number
from ifdns_dspy.logic.formula import (
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    Formula,
    Func,
    Listing,
    Member,
    Num,
    Span,
    Term,
    Var,
)
from ifdns_dspy.logic.operations import children, negate
from ifdns_dspy.logic.outcome import FragmentError
from ifdns_dspy.logic.rules import Rule, RuleMaker, literal_pattern
from ifdns_dspy.logic.sorts import NUMBER, THING, Sorts
from ifdns_dspy.logic.tokens import BUILT_IN

CLAIM = -1
_TYPED = {Date, Span, Conditional, Each, Member, Listing}


class Statement:
    """A formula, its place among the premises (or CLAIM), and its rules, which are made on first use."""

    def __init__(self, formula: Formula, index: int) -> None:
        self.formula = formula
        self.index = index
        self.numeric: Collection[str] = ()
        self.comparisons: list[Compare] = []
        self.arguments: dict[Value, None] = {}
        self.is_plain = True  # it has only the forms that the chainer knows
        self.calls = False  # it applies a name that may be built in
        self.has_inner_terms = False  # an argument is a function or a sum
        self._forward: dict[bool, list[Rule]] = {}
        pending: list[Any] = [formula]
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind is Atom or kind is Func:
                self._read_arguments(node, pending)
                continue
            if kind is Compare:
                self.comparisons.append(node)
            elif kind in _TYPED or (kind is Arith and node.op == "/" and not _is_safe_divisor(node.right)):
                self.is_plain = False
            pending += children(node)[::-1]

    def _read_arguments(self, applied: Atom | Func, pending: list[Any]) -> None:
        if applied.name.lower() in (BUILT_IN if isinstance(applied, Func) else ("distinct",)) and applied.args:
            self.calls = True
        for term in applied.args:
            if isinstance(term, Const):
                self.arguments[term.name] = None
            elif isinstance(term, Num):
                self.arguments[plain_number(term.value)] = None
            elif not isinstance(term, Var):
                self.has_inner_terms = True
                pending.append(term)

    def refusal(self, reason: str, near: str = "") -> FragmentError:
        return FragmentError(reason, None if self.index == CLAIM else self.index, near=near)

    def negated(self) -> "Statement":
        denial = Statement(negate(self.formula), self.index)
        denial.numeric = self.numeric
        return denial

    @cached_property
    def equations(self) -> list[Compare]:
        """The comparisons that are not between numbers, as far as that shows without the sorts of variables."""
        return [
            compare
            for compare in self.comparisons
            if compare.op in ("=", "!=") and not self._is_number(compare.left) and not self._is_number(compare.right)
        ]

    def _is_number(self, term: object) -> bool:
        if isinstance(term, Const | Func):
            return f"{term.name}/{len(term.args) if isinstance(term, Func) else 0}" in self.numeric
        return isinstance(term, Num | Arith)

    @cached_property
    def individuals(self) -> list[Value]:
        sides = [side for compare in self.equations for side in (compare.left, compare.right)]
        return [*self.arguments, *(side.name for side in sides if isinstance(side, Const))]

    @cached_property
    def normal_form(self) -> NormalForm:
        return NormalForm(self.formula, "someone" if self.index == CLAIM else f"someone{self.index + 1}")

    @cached_property
    def clause_patterns(self) -> list[list[Pattern]]:
        return [[literal_pattern(each.formula, self.numeric) for each in clause] for clause in self.normal_form.clauses]

    @cached_property
    def bounded(self) -> set[str]:
        """The quantities that this draws conclusions about."""
        pairs = zip(chain(*self.normal_form.clauses), chain(*self.clause_patterns), strict=True)
        return {pattern[0] for literal, pattern in pairs if pattern[0][0] == "#" and not literal.condition}

    @cached_property
    def branching_rules(self) -> list[Rule]:
        """Raises Unsupported for what only z3 can decide."""
        for compare in self.comparisons:
            sides = (compare.left, compare.right)
            is_identity = compare in self.equations and not any(isinstance(side, Func) for side in sides)
            names_a_value = any(isinstance(side, Var) for side in sides) and compare.op in ("=", "!=")
            if is_identity or (names_a_value and not any(isinstance(side, Num) for side in sides)):
                raise Unsupported("equality between individuals")
        maker = RuleMaker(self.index, self.numeric)
        return [maker.branching(clause) for clause in self.normal_form.clauses]

    @cached_property
    def reversible_rules(self) -> list[Rule]:
        """No rules, for a formula that cannot take part in a step-by-step proof."""
        maker = RuleMaker(self.index, self.numeric)
        try:
            clauses = [] if self.normal_form.witnesses else self.normal_form.clauses
            return [rule for clause in clauses for rule in maker.reversible(tuple(dict.fromkeys(clause)))]
        except Unsupported:
            return []

    def forward_rules(self, closed: bool) -> list[Rule]:
        if closed not in self._forward:
            maker = RuleMaker(self.index, self.numeric)
            try:
                form = NormalForm(self.formula, closed=closed)
                if form.witnesses:
                    raise Unsupported("an existential conclusion (∃) or a universal condition (∀)")
                self._forward[closed] = [rule for clause in form.clauses for rule in maker.forward(clause, closed)]
            except Unsupported as part:
                raise self.outside(part, closed) from None
        return self._forward[closed]

    def outside(self, part: Unsupported, closed: bool) -> FragmentError:
        semantics = "closed-world" if closed else "open-world"
        return self.refusal(f"{semantics} rules cannot take {part}, as in {self.formula}; use classical semantics")


def _is_safe_divisor(term: Term) -> bool:
    return isinstance(term, Num) and term.value != 0


def assign_sorts(statements: Sequence[Statement], known: Iterable[str] = ()) -> tuple[set[str], set[str]]:
    """Tell `statements` which symbols are numeric. Returns those, and the other symbols in their comparisons."""
    numeric, others = set(known), set()
    if comparing := [statement.formula for statement in statements if statement.comparisons]:
        sorts = Sorts(comparing, dict.fromkeys(numeric, NUMBER))
        numeric = {symbol for symbol in sorts.symbols() if sorts.sort(symbol) != THING}
        others = sorts.symbols() - numeric
    for statement in statements:
        statement.numeric = numeric
    return numeric, others
