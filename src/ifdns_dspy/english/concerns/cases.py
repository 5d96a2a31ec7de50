"""A text's lines as they bear on one question: which are rules, which are facts, and which rules apply."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ifdns_dspy.errors import InputError
from ifdns_dspy.logic.formula import TRUE, Const, Exists, Formula, Iff, Implies, Not, Term, Var
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import conjuncts, strip_universals, subformulas, substitute
from ifdns_dspy.logic.theory import Theory


class Part(NamedTuple):
    """One rule or fact of an entry. A fact has the condition ⊤ and no variables."""

    variables: tuple[str, ...]
    condition: Formula
    conclusion: Formula

    @property
    def is_rule(self) -> bool:
        return bool(self.variables) or self.condition != TRUE or isinstance(self.conclusion, Iff)

    def about(self, individual: Term) -> "Part":
        terms: dict[Term, Term] = dict.fromkeys(map(Var, self.variables), individual)
        return Part((), substitute(self.condition, terms), substitute(self.conclusion, terms))


class Said(NamedTuple):
    """An entry taken apart. `names` are its predicates and functions."""

    entry: Entry
    parts: list[Part]
    names: frozenset[str]
    individuals: frozenset[str]
    is_rule: bool


def take_apart(entry: Entry) -> Said:
    parts = list(_parts(entry.formula)) if entry.formula is not None else []
    formulas = [entry.formula] if entry.formula is not None else []
    return Said(entry, parts, properties(formulas), individuals(formulas), any(part.is_rule for part in parts))


def _parts(formula: Formula) -> Iterator[Part]:
    for each in conjuncts(formula):
        variables, body = strip_universals(each)
        if isinstance(body, Implies):
            yield Part(tuple(variables), body.left, body.right)
        else:
            yield Part(tuple(variables), TRUE, body)


def properties(formulas: Sequence[Formula]) -> frozenset[str]:
    return frozenset(name.text for name in names_in(formulas) if name.kind != "constant")


def individuals(formulas: Sequence[Formula]) -> frozenset[str]:
    return frozenset(name.text for name in names_in(formulas) if name.kind == "constant")


class Case:
    """A claim, and all that the text and the question say."""

    def __init__(self, lines: Sequence[Said], theory: Theory, claim: Formula, given: Sequence[Entry]) -> None:
        self.theory = theory
        self.claim = claim
        self.given = [entry.formula for entry in given if entry.formula is not None]
        self.lines = [*lines, *map(take_apart, given)]
        self.asked = properties([claim])
        self.individuals = individuals([claim])
        self.in_rules = frozenset().union(*(line.names for line in self.lines if line.is_rule))

    @cached_property
    def stated(self) -> frozenset[str]:
        return frozenset().union(*(line.names for line in self.lines))

    @cached_property
    def concluded(self) -> frozenset[str]:
        """The names that something could make true: those in a conclusion, or denied in a condition."""
        parts = [part for line in self.lines for part in line.parts]
        denied = [each for part in parts for each in subformulas(part.condition) if isinstance(each, Not)]
        return properties([*denied, *(part.conclusion for part in parts)])

    def without(self, line: Said) -> Theory:
        return self.theory.without([index for index, each in enumerate(self.theory.lines) if each is line.entry])

    def facts_about(self, names: frozenset[str]) -> list[Said]:
        return [line for line in self.lines if not line.is_rule and line.individuals & names]

    def verdict(self, formula: Formula, theory: Theory | None = None) -> str:
        if formula == TRUE:
            return "true"
        with suppress(InputError):
            return (theory or self.theory).prove(formula, self.given).verdict
        return "unknown"

    def verdict_without(self, line: Said, formula: Formula) -> str:
        """Classical logic proves no more without a line, so the whole theory, which is loaded, is asked first."""
        if self.theory.semantics == "classical" and self.verdict(formula) == "unknown":
            return "unknown"
        return self.verdict(formula, self.without(line))

    def instances(self, line: Said, names: frozenset[str]) -> Iterator[Part]:
        """The line's rules, said of each of the individuals. With none, they are said of someone."""
        for part in line.parts:
            if not part.variables:
                yield part
            elif names:
                yield from (part.about(Const(name)) for name in sorted(names))
            elif len(part.variables) == 1:
                yield Part((), Exists(part.variables[0], part.condition), Exists(part.variables[0], part.conclusion))
