"""A term with only a few possible values, as the condition for each. Puzzles then need no arithmetic from z3."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, product
from math import prod
from typing import Any

from ifdns_dspy.logic.typed.code import Code, junction, negation

Choice = dict[Any, Any]  # exactly one of the conditions holds

MOST_VALUES = 16
_MOST_COMBINATIONS = 300


def combined(operation: Callable[..., Any], choices: Sequence[Choice | None]) -> Choice | None:
    """What `operation` makes of `choices`, unless one is missing or there are too many ways, or it has no value."""
    known = [choice for choice in choices if choice is not None]
    if len(known) < len(choices) or prod(map(len, known)) > _MOST_COMBINATIONS:
        return None
    ways = defaultdict(list)
    for picks in product(*(choice.items() for choice in known)):
        ways[operation(*(value for value, _ in picks))].append([condition for _, condition in picks])
    if None in ways:
        return None
    return {value: junction(True, (junction(False, way) for way in each)) for value, each in ways.items()}


def compared(holds: Callable[[Any, Any], bool], left: Choice, right: Choice) -> Any:
    """Whatever value one side has, the other has one that fits. In this form z3 can rule values out at once."""
    if len(left) > len(right):
        return compared(lambda one, other: holds(other, one), right, left)
    fitting = [(when, [right[other] for other in right if holds(value, other)]) for value, when in left.items()]
    return junction(
        False, (junction(True, [negation(when), *fits]) for when, fits in fitting if len(fits) < len(right))
    )


def all_different(choices: Sequence[Choice]) -> Any:
    takers = defaultdict(list)
    for choice in choices:
        for value, condition in choice.items():
            takers[value].append(condition)
    parts = [at_most_one(conditions) for conditions in takers.values()]
    if len(takers) == len(choices):  # every value is taken
        parts += [junction(True, conditions) for conditions in takers.values()]
    return junction(False, parts)


def at_most_one(conditions: Sequence[Any]) -> Any:
    if len(conditions) > 2 and all(type(condition) is Code for condition in conditions):
        return Code(f"((_ at-most 1) {' '.join(conditions)})")
    return junction(False, (negation(junction(False, pair)) for pair in combinations(conditions, 2)))


def counted(op: str, conditions: Sequence[Code], number: int) -> Any:
    """That the count of the `conditions` that hold is `op number`."""
    if op in ("=", "!="):
        exactly = junction(False, [counted(">=", conditions, number), counted("<=", conditions, number)])
        return exactly if op == "=" else negation(exactly)
    most = number if op in ("<=", ">") else number - 1
    at_most = Code(f"((_ at-most {most}) {' '.join(conditions)})") if 0 <= most < len(conditions) else most >= 0
    return at_most if op[0] == "<" else negation(at_most)
