"""Formulas as the type checker leaves them.

Every quantifier has a domain. A `Const` is an individual, and a bare name with a value is a `Func` of no arguments.
What is built in is a `Call` or a `Distinct`; `count` has become a sum, and ⊕ other connectives.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from ifdns_dspy.logic.formula import TRUE, Atom, Const, Domain, Each, Exists, ForAll, Formula, Func, Num, Term, ranged
from ifdns_dspy.logic.operations import children, map_children
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED
from ifdns_dspy.logic.sorts import symbol

ZERO, ONE = Num(Fraction(0)), Num(Fraction(1))


class Call(Func):
    """A built-in function. The second argument of `position` names the type."""

    __slots__ = ()


class Distinct(Atom):
    __slots__ = ()


def key(node: Atom | Func) -> str:
    """What the facts about a predicate or function start with."""
    return ("+" if isinstance(node, Atom) else "#") + symbol(node)


def nodes_in(node: Formula | Term) -> Iterator[Formula | Term]:
    """`node` and all the formulas and terms inside it."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        pending += reversed(children(part))


def applications(node: Formula | Term) -> list[Any]:
    """Each use in `node` of a predicate or function that is not built in."""
    return [part for part in nodes_in(node) if type(part) is Atom or type(part) is Func]


def written(node: Any) -> Any:
    """`node` as a person would write it."""
    match node:
        case ForAll(var) | Exists(var) if ranged(node)[0] in UNBOUNDED:
            return type(node)(var, written(ranged(node)[1]))
        case Call("position", (term, _)):
            return Func("position", (written(term),))
        case Call("sum", (Each(body, ranges, condition),)) if body == ONE:
            return Func("count", (Each(written(condition), ranges, TRUE),))
        case Func(name, args):
            return Func(name, tuple(map(written, args))) if args else Const(name)
        case Distinct(name, args):
            return Atom(name, tuple(map(written, args)))
    return map_children(node, written)


def range_of(formula: ForAll | Exists) -> tuple[Domain, Formula]:
    domain, body = ranged(formula)
    return ANYTHING if domain is None else domain, body
