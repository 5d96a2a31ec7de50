"""Conjunctive normal form that remembers which literals were written as conditions."""

from itertools import chain, product
from math import prod
from typing import NamedTuple

from ifdns_dspy.logic.comparisons import Unsupported
from ifdns_dspy.logic.facts import Witness
from ifdns_dspy.logic.formula import (
    And,
    Atom,
    Compare,
    ExactlyOne,
    Exists,
    ForAll,
    Formula,
    Iff,
    Implies,
    Member,
    Not,
    Or,
    Term,
    Var,
    Xor,
)
from ifdns_dspy.logic.operations import negate, signed, spelled_out, substitute, variables

MAX_CLAUSES = 4096


class Literal(NamedTuple):
    """`A → B` is the clause of Literal(A, positive=False, condition=True) and Literal(B, True, False)."""

    atom: Formula
    positive: bool
    condition: bool

    @property
    def formula(self) -> Formula:
        return signed(self.atom, self.positive)

    @property
    def denial(self) -> Formula:
        return signed(self.atom, not self.positive)


Clause = tuple[Literal, ...]


class NormalForm:
    """The `clauses` of a formula. Variables are universal, and each existential has a witness named after `stem`.

    With `closed`, a condition that nothing of some kind exists stays whole, as one literal.
    """

    def __init__(self, formula: Formula, stem: str = "someone", closed: bool = False) -> None:
        self.stem = stem
        self.closed = closed
        self.witnesses: list[Witness] = []
        self._taken = set(variables(formula)) if closed else set()
        self._visits_left = 50 * MAX_CLAUSES
        self.clauses = self._convert(formula, True, False, {})

    def _convert(self, formula: Formula, positive: bool, condition: bool, scope: dict[Term, Term]) -> list[Clause]:
        self._visits_left -= 1
        if self._visits_left < 0:
            raise Unsupported("this many nested equivalences")
        match formula:
            case Atom():
                pass
            case Not():
                return self._convert(formula.body, not positive, condition, scope)
            case And() | Or():
                converted = [self._convert(part, positive, condition, scope) for part in formula.parts]
                return _all(converted) if isinstance(formula, And) == positive else _any(converted)
            case Implies():
                sides = [
                    self._convert(formula.left, not positive, condition or positive, scope),
                    self._convert(formula.right, positive, condition, scope),
                ]
                return _any(sides) if positive else _all(sides)
            case Iff(left, right) | Xor(left, right):
                if isinstance(formula, Iff) == positive:
                    both = And((Implies(left, right), Implies(right, left)))
                else:
                    both = And((Or((left, right)), Not(And((left, right)))))
                return self._convert(both, True, condition, scope)
            case Member(term, tuple() as others):
                equations = Or(tuple(Compare("=", term, other) for other in others))
                return self._convert(equations, positive, condition, scope)
            case ExactlyOne():
                return self._convert(spelled_out(formula), positive, condition, scope)
            case ForAll(var, body) | Exists(var, body):
                if isinstance(formula, ForAll) == positive:
                    term = self._variable(var)
                elif self.closed and condition:
                    example = Exists(var, body if positive else negate(body))
                    return [(Literal(substitute(example, scope), True, True),)]
                else:
                    term = self._witness(substitute(formula, scope))
                inner = scope if term == Var(var) and term not in scope else scope | {Var(var): term}
                return self._convert(body, positive, condition, inner)
        return [(Literal(substitute(formula, scope) if scope else formula, positive, condition),)]

    def _variable(self, name: str) -> Var:
        while name in self._taken:
            name += f"'{len(self._taken)}"
        self._taken.add(name)
        return Var(name)

    def _witness(self, existential: Formula) -> Witness:
        if variables(existential):
            raise Unsupported("an existential (∃) that depends on another variable")
        self.witnesses.append(Witness(f"{self.stem}_{len(self.witnesses) + 1}" if self.witnesses else self.stem))
        return self.witnesses[-1]


def _all(parts: list[list[Clause]]) -> list[Clause]:
    return list(chain.from_iterable(parts))


def _any(parts: list[list[Clause]]) -> list[Clause]:
    count = prod(map(len, parts))
    if count == 1:
        return [tuple([literal for (clause,) in parts for literal in clause])]
    if count > MAX_CLAUSES:
        raise Unsupported(f"more than {MAX_CLAUSES:,} combinations of alternatives")
    return [tuple(chain.from_iterable(choice)) for choice in product(*parts)]
