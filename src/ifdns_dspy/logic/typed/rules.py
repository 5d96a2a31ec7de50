"""A checked formula as rules: variables, conditions and a conclusion."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ifdns_dspy.logic.formula import (
    TRUE,
    And,
    Arith,
    Atom,
    Compare,
    Domain,
    ForAll,
    Formula,
    Func,
    Iff,
    Implies,
    Member,
    Not,
    Term,
    Var,
    over,
)
from ifdns_dspy.logic.operations import children, conjoin, conjuncts, substitute
from ifdns_dspy.logic.signature import Signature
from ifdns_dspy.logic.typed.nodes import ZERO, Distinct, applications, key, range_of

Variables = tuple[tuple[str, Domain], ...]


class Rule:
    """For all `variables`: if the `conditions` hold and none of the `exceptions` does, so does the `conclusion`.

    A rule that others refer to has a `flag`: an atom of its variables that says whether it applies. `cites` are the
    rules whose flags this one uses. A rule that `closes` a name is what @only says of it, and one that
    `defines` is half of a ↔.
    """

    def __init__(self, premise: int, variables: Variables, conditions: list[Formula], conclusion: Formula) -> None:
        self.premise = premise
        self.variables = variables
        self.names = [name for name, _ in variables]
        self.conditions = conditions
        self.conclusion = conclusion
        self.exceptions: list[Formula] = []
        self.cites: list[Rule] = []
        self.flag: Atom | None = None
        self.closes = self.defines = False

    @cached_property
    def guard(self) -> Formula:
        return conjoin([*self.conditions, *map(Not, self.exceptions)])

    @cached_property
    def heads(self) -> list[tuple[Any, bool | None]]:
        """What the conclusion is about. An atom comes with whether it is affirmed, or None if it may be either."""
        return list(_heads(self.conclusion, True))

    @cached_property
    def derivable(self) -> list[Any]:
        """The atoms that this can make true, and the functions that it can give a value."""
        atoms = [head for head, sign in self.heads if isinstance(head, Atom) and sign is not False]
        return atoms + [part for part in applications(self.conclusion) if isinstance(part, Func)]

    @cached_property
    def concluded(self) -> set[str]:
        """The keys of what this works out from something else, as a plain fact does not."""
        if self.conditions:
            return {key(head) for head, _ in self.heads}
        parts = [part for part in conjuncts(self.conclusion) if self.variables or len(applications(part)) > 1]
        return {key(head) for part in parts for head, _ in _heads(part, True)}

    def closed(self, body: Formula) -> Formula:
        """`body` for all of the variables."""
        for name, domain in reversed(self.variables):
            body = over(ForAll, name, domain, body)
        return body

    @cached_property
    def formula(self) -> Formula:
        return self.closed(self.conclusion if self.guard == TRUE else Implies(self.guard, self.conclusion))


def _heads(formula: Any, sign: bool | None) -> Iterator[tuple[Any, bool | None]]:
    opposite = None if sign is None else not sign
    match formula:
        case Compare() | Member() | Distinct():
            bare = [side for side in children(formula) if type(side) is Func]
            is_definition = isinstance(formula, Compare) and formula.op == "=" and bare
            yield from ((head, None) for head in (bare[:1] if is_definition else applications(formula)))
        case Atom():
            yield formula, sign
        case Not(body):
            yield from _heads(body, opposite)
        case Implies(left, right):
            yield from _heads(left, opposite)
            yield from _heads(right, sign)
        case _:
            for part in children(formula):
                yield from _heads(part, None if isinstance(formula, Iff) else sign)


def split(premise: int, formula: Formula, signature: Signature) -> list[Rule]:
    rules = list(_split(premise, formula, (), []))
    for rule in rules:
        if not rule.variables and not rule.conditions:
            divisors = [each for part in conjuncts(rule.conclusion) for each in _divisors(part, signature)]
            rule.conclusion = conjoin([*(Compare("!=", divisor, ZERO) for divisor in divisors), rule.conclusion])
    return rules


def _split(premise: int, formula: Formula, variables: Variables, conditions: list[Formula]) -> Iterator[Rule]:
    match formula:
        case ForAll(var):
            domain, body = range_of(formula)
            name = var
            while name in dict(variables):
                name += "″"
            body = body if name == var else substitute(body, {Var(var): Var(name)})
            yield from _split(premise, body, (*variables, (name, domain)), conditions)
        case Implies(left, right):
            yield from _split(premise, right, variables, [*conditions, *conjuncts(left)])
        case Iff(left, right):
            for half in (Implies(right, left), Implies(left, right)):
                for rule in _split(premise, half, variables, conditions):
                    rule.defines = True
                    yield rule
        case And() if any(isinstance(part, ForAll | Implies | Iff) for part in conjuncts(formula)):
            inner = [part for part in conjuncts(formula) if isinstance(part, ForAll | Implies | Iff)]
            if plain := [part for part in conjuncts(formula) if not isinstance(part, ForAll | Implies | Iff)]:
                yield Rule(premise, variables, conditions, conjoin(plain))
            for part in inner:
                yield from _split(premise, part, variables, conditions)
        case _:
            yield Rule(premise, variables, conditions, formula)


def _divisors(fact: Formula | Term, signature: Signature) -> Iterator[Term]:
    """Whoever states `120 / people = 30` states that people is not 0. An input is for the case to state."""
    if isinstance(fact, Compare | Arith):
        yield from _divisors(fact.left, signature)
        yield from _divisors(fact.right, signature)
    if isinstance(fact, Arith) and fact.op == "/":
        names = {part.name for part in applications(fact.right)}
        if names and names.isdisjoint(signature.inputs):
            yield fact.right
