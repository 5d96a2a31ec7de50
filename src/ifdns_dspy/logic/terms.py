"""Reading what a formula is about: names, calls, totals, choices between values, and types."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

from ifdns_dspy.logic.formula import (
    FALSE,
    TRUE,
    Arith,
    Atom,
    Conditional,
    Const,
    Date,
    Domain,
    Each,
    Formula,
    Func,
    Num,
    Term,
    Var,
)
from ifdns_dspy.logic.scanner import Scanner
from ifdns_dspy.logic.tokens import AGGREGATES, TRUTH_WORDS, reads_as_arithmetic

_LARGEST_TYPE = 10**15
_LONGEST_RANGE = 1000  # written inside a formula


class TermParser(Scanner, ABC):
    """A term may hold a formula, so the climb over operators is left to `Parser`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.bound: list[str] = []

    @abstractmethod
    def formula(self, power: int) -> Formula: ...

    @abstractmethod
    def term(self, power: int) -> Term: ...

    @abstractmethod
    def operand(self, wanted: str) -> Any: ...

    def domain(self) -> Domain:
        """The name of a type, `{a, b}` or `1..8`."""
        if self.ahead(0).kind == "number":
            numbers = self.range()
            if len(numbers[: _LONGEST_RANGE + 1]) > _LONGEST_RANGE:
                self.fail(f"a range of more than {_LONGEST_RANGE:,} numbers needs a @type", self.at - 1)
            return tuple(Num(Fraction(number)) for number in numbers)
        if not self.take("{"):
            return self.name("a type, or members in braces such as {a, b}")
        terms = [] if self.ahead(0).kind == "}" else self.terms()
        self.close("}", "',' or '}'")
        return tuple(terms)

    def range(self) -> range:
        start = self.at
        first = self.operand("a whole number")
        self.close("..", "'..', as in 1..8")
        ends = [end.value for end in (first, self.operand("a whole number")) if isinstance(end, Num)]
        if len(ends) < 2 or ends[0] > ends[1] or any(end.denominator != 1 for end in ends):
            self.fail("expected two whole numbers, the lesser first, as in 1..8", start)
        if ends[1] - ends[0] >= _LARGEST_TYPE:
            self.fail(f"a range may have at most {_LARGEST_TYPE:,} numbers; use the type whole", start)
        return range(int(ends[0]), int(ends[1]) + 1)

    def conditional(self) -> Term:
        self.descend()
        self.at += 1
        condition = self.formula(0)
        if not self.take_word("then"):
            self.expected("a connective or 'then'")
        then = self.next_quantity(0)
        if not self.take_word("else"):
            self.expected("'else' ('if' chooses between two values; a rule is written A → B)")
        otherwise = self.next_quantity(0)
        self.level -= 1
        return Conditional(condition, then, otherwise)

    def named(self) -> Term:
        name = self.name("a name")
        if not self.take("("):
            return Var(name) if name in self.bound else Const(name)
        if self.take(")"):
            return Const(name)
        self.descend()
        if name.lower() in AGGREGATES and (names := self.looped_over()):
            name, args = name.lower(), [self.each(name.lower(), names)]
        else:
            args = self.terms()
        self.close(")", "',' or ')'")
        self.level -= 1
        return Func(name, tuple(args))

    def terms(self) -> list[Term]:
        terms = [self.term(0)]
        while self.take(","):
            terms.append(self.term(0))
        return terms

    def each(self, aggregate: str, names: list[str]) -> Each:
        self.bound += names
        if aggregate != "count":
            body = self.next_quantity(0)
        elif self.ahead(0).text in names and self.ahead(1).text == "for":  # count(x for x in T if F)
            self.at += 1
            body = TRUE
        else:
            body = self.formula(0)
        ranges = []
        while self.take_word("for"):
            var = self.name("a variable")
            if not self.take_in():
                self.expected("'in'")
            ranges.append((var, self.domain()))
        if not ranges:
            self.expected("'for'")
        condition = self.formula(0) if self.take_word("if") else TRUE
        del self.bound[-len(names) :]
        return Each(body, tuple(ranges), condition)

    def to_formula(self, node: Any, start: int) -> Formula:
        match node:
            case Func(name, args):
                return Atom(name, args)
            case Const(name):
                if name.lower() in TRUTH_WORDS and self.tokens[start].kind != "quoted":
                    return TRUE if name.lower() == "true" else FALSE
                return Atom(name)
            case Var() | Num() | Date() | Arith() | Conditional():
                self.expected("a comparison (= ≠ < ≤ > ≥) after a number or variable")
        return node

    def to_term(self, node: Any, start: int) -> Term:
        if not isinstance(node, Term):
            self.fail("expected a name or a number, found a formula", start)
        return node

    def next_quantity(self, power: int) -> Term:
        start = self.at
        return self.quantity(self.term(power), start)

    def quantity(self, node: Any, start: int) -> Term:
        """One side of a comparison or a sum."""
        if isinstance(node, Const) and self.tokens[start].kind == "name":
            if node.name.lower() in TRUTH_WORDS:
                self.fail(f"expected P(x) or ¬P(x), not a comparison with '{node.name}'", start)
            if reads_as_arithmetic(node.name):
                self.fail(f"'{node.name}' is ambiguous: put spaces around an operator, or quotes around a name", start)
        return self.to_term(node, start)
