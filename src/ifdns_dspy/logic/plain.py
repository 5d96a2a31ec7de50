"""Theories with no types, totals, dates or exceptions, on the engines that are quickest for them."""

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.formula import Const, Func
from ifdns_dspy.logic.operations import subterms
from ifdns_dspy.logic.outcome import Outcome
from ifdns_dspy.logic.statements import Statement, assign_sorts
from ifdns_dspy.logic.tokens import BUILT_IN

if TYPE_CHECKING:
    from ifdns_dspy.logic.classical import Classical
    from ifdns_dspy.logic.forward import Forward


class Plain:
    def __init__(self, statements: list[Statement], semantics: str) -> None:
        self.semantics = semantics
        self.numeric, compared = assign_sorts(statements)
        self.not_numeric = compared | _arguments(statements)
        self.engine = self._new_engine(statements)
        self.added: list[Statement] = []  # since the engine was loaded

    def with_more(self, statements: list[Statement]) -> "Plain | None":
        """The same engine with further premises, unless they show that it took a number for a name."""
        numeric, compared = assign_sorts(statements, self.numeric)
        if not self.not_numeric.isdisjoint(numeric - self.numeric) or self.added:
            return None
        more = Plain([], self.semantics)
        more.engine, more.added, more.numeric = self.engine, statements, numeric
        more.not_numeric = self.not_numeric | compared | _arguments(statements)
        return more

    def with_statements(self, statements: list[Statement]) -> "Plain":
        """The same, for some of its own statements."""
        rest = copy(self)
        rest.engine, rest.added = self._new_engine(statements), []
        return rest

    def _new_engine(self, statements: list[Statement]) -> "Classical | Forward":
        """Each is imported on first use, as a command seldom needs both."""
        if self.semantics == "classical":
            from ifdns_dspy.logic.classical import Classical

            return Classical(statements)
        from ifdns_dspy.logic.forward import Forward

        return Forward(statements, closed=self.semantics == "closed-world")

    @cached_property
    def _in_terms(self) -> set[str]:
        """The names in comparisons and in arguments that are not simple, which are the only places for a value."""
        statements = [*self.engine.statements, *self.added]
        formulas = [each.formula for each in statements if each.comparisons or each.has_inner_terms]
        return {term.name for formula in formulas for term in subterms(formula) if isinstance(term, Const | Func)}

    def may_have_value(self, name: str) -> bool:
        """If not, `name` is known to have none without working out the sorts."""
        return name.lower() in BUILT_IN or name in self._in_terms

    def prove(self, claim: Statement, given: list[Statement], meter: Meter) -> Outcome:
        numeric, _ = assign_sorts([*given, claim], self.numeric)
        if self.not_numeric.isdisjoint(numeric - self.numeric):
            return self.engine.prove(claim, [*self.added, *given], meter)
        # What the premises took for a name turns out to be a number, so they must be read again.
        statements = [Statement(each.formula, each.index) for each in [*self.engine.statements, *self.added]]
        assign_sorts([*statements, *given, claim])
        return self._new_engine(statements).prove(claim, given, meter)


def _arguments(statements: list[Statement]) -> set[str]:
    return {f"{name}/0" for statement in statements for name in statement.arguments}
