"""A brute-force reading of typed theories: try every world. It shares no reasoning code with the logic core."""

import calendar
import math
import operator
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import product

from ifdns_dspy.logic import (
    And,
    Arith,
    Atom,
    Compare,
    Conditional,
    Const,
    Date,
    Each,
    ExactlyOne,
    Exists,
    ForAll,
    Func,
    Iff,
    Implies,
    Member,
    Not,
    Num,
    Or,
    Span,
    Var,
    Xor,
)

OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
OPERATORS |= {">=": operator.ge, "+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction}


def later(day, amount, unit):
    if unit in ("days", "weeks"):
        return day + timedelta(**{unit: amount})
    year, month = divmod(12 * day.year + day.month - 1 + amount * (12 if unit == "years" else 1), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def whole_units(unit):
    def between(start, end):
        count = (end - start).days // {"days": 1, "weeks": 7, "months": 30, "years": 365}[unit] + 3
        while later(start, count, unit) > end:
            count -= 1
        return count

    return between


def rounded(number, places=0):
    number = Fraction(number)
    return Fraction(
        (Decimal(number.numerator) / number.denominator).quantize(Decimal(10) ** -int(places), ROUND_HALF_UP)
    )


FUNCTIONS = {"abs": abs, "floor": math.floor, "ceil": math.ceil, "round": rounded}
FUNCTIONS |= {unit: whole_units(unit) for unit in ("days", "weeks", "months", "years")}
TOTALS = {"count": sum, "sum": sum, "min": min, "max": max, "distinct": lambda all: len(set(all)) == len(all)}


class World:
    """`cells` maps ("age", "ann") and the like to values. Every quantifier has a type."""

    def __init__(self, types, cells):
        self.types, self.cells = types, cells

    def members(self, domain, env):
        return self.types[domain] if isinstance(domain, str) else [self.get(term, env) for term in domain]

    def get(self, node, env):
        match node:
            case Var(name):
                return env[name]
            case Const(name):
                return self.cells.get((name,), name)
            case Num(value) | Date(value):
                return value
            case Func(name, (Each(body, ((var, domain),), condition),)) | Atom(
                name, (Each(body, ((var, domain),), condition),)
            ):
                envs = [env | {var: member} for member in self.members(domain, env)]
                return TOTALS[name]([self.get(body, each) for each in envs if self.get(condition, each)])
            case Func(name, args) | Atom(name, args):
                values = [self.get(arg, env) for arg in args]
                if name in TOTALS:
                    return TOTALS[name](values)
                return FUNCTIONS[name](*values) if name in FUNCTIONS else self.cells[(name, *values)]
            case Arith(op, left, Span(amount, unit)):
                return later(self.get(left, env), int(OPERATORS[op](0, self.get(amount, env))), unit)
            case Arith(op, left, right) | Compare(op, left, right):
                return OPERATORS[op](self.get(left, env), self.get(right, env))
            case Conditional(condition, then, otherwise):
                return self.get(then if self.get(condition, env) else otherwise, env)
            case Member(term, domain):
                return self.get(term, env) in self.members(domain, env)
            case Not(body):
                return not self.get(body, env)
            case And(parts) | Or(parts):
                return (all if isinstance(node, And) else any)(self.get(part, env) for part in parts)
            case ExactlyOne(parts):
                return sum(self.get(part, env) for part in parts) == 1
            case Implies(left, right):
                return not self.get(left, env) or self.get(right, env)
            case Iff(left, right) | Xor(left, right):
                return (self.get(left, env) == self.get(right, env)) == isinstance(node, Iff)
            case ForAll(var, Implies(Member(_, domain), body)) | Exists(var, And((Member(_, domain), body))):
                truths = [self.get(body, env | {var: member}) for member in self.members(domain, env)]
                return all(truths) if isinstance(node, ForAll) else any(truths)
        raise TypeError(node)


def worlds(types, ranges):
    """Every way to give the cells in `ranges` one of their values."""
    return [World(types, dict(zip(ranges, values, strict=True))) for values in product(*ranges.values())]


def answers(question, premises, candidates):
    """What `question` comes to in the worlds where the premises hold."""
    return {world.get(question, {}) for world in candidates if all(world.get(each, {}) for each in premises)}


def replay(outcome, premises, candidates):
    """Each step must be a premise or hold in every world where its parents do, and its figures must come out right."""
    steps = outcome.proof
    assert outcome.support == tuple(sorted({step.premise for step in steps} - {None}))
    assert {parent for step in steps for parent in step.parents} == set(range(len(steps) - 1))
    for number, step in enumerate(steps):
        assert all(parent < number for parent in step.parents)
        if step.rule == "premise":
            assert step.formula == premises[step.premise]
            continue
        parents = [steps[parent].formula for parent in step.parents]
        assert answers(step.formula, parents, candidates) == {True}, f"{step.formula} does not follow"
        if step.working:
            assert World({}, {}).get(step.working, {}) == World({}, {}).get(step.formula.right, {})
