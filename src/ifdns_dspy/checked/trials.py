"""Trying answers out: the values worth trying for an input, and the cases that a run of answers leads to."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from ifdns_dspy.checked.inputs import ANY_NAME, Inputs
from ifdns_dspy.logic import Atom, Compare, Const, Formula, FragmentError, Func, Listing, Member, Not, Num, Term
from ifdns_dspy.logic.facts import value_term
from ifdns_dspy.logic.operations import children
from ifdns_dspy.logic.signature import WHOLE
from ifdns_dspy.logic.sorts import DATE, NUMBER, symbol
from ifdns_dspy.logic.typed.arithmetic import shift
from ifdns_dspy.logic.typed.fitting import Literal, literal_value
from ifdns_dspy.logic.typed.nodes import applications, nodes_in

Wanted = Formula | Term  # an input of one case: an atom, a quantity, or the name of a type to list

_MOST_MEMBERS = 50  # A longer range of numbers is tried at its thresholds.
_MOST_BORROWED = 8
_IN_ORDER = 40
_ANY_DAY = datetime.date(2025, 6, 15)


class End(NamedTuple):
    """A verdict, and for a term its value."""

    verdict: str
    value: Any = None

    @property
    def is_possible(self) -> bool:
        return self.verdict in ("true", "false", "unknown")


class Glance(NamedTuple):
    end: End
    needs: tuple[Wanted, ...]


class Trials:
    """Answers to try for the `inputs` of one theory, or of two versions of it."""

    def __init__(self, *inputs: Inputs) -> None:
        self.inputs = inputs
        self._compared: dict[str, list[Any]] = defaultdict(list)  # by name, the figures that it is compared with
        self._computed_with: set[str] = set()
        for formula in (formula for each in inputs for formula in each.formulas):
            self.note(formula)

    def note(self, formula: Formula | Term) -> None:
        """Take in the thresholds in `formula`."""
        match formula:
            case Compare(_, Func(name) | Const(name) as side, other) if self._is_figure(other, side):
                self._compared[name].append(literal_value(other))
            case Compare(_, other, Func(name) | Const(name) as side) if self._is_figure(other, side):
                self._compared[name].append(literal_value(other))
            case Member(Func(name) | Const(name), tuple() as others) if all(isinstance(o, Literal) for o in others):
                self._compared[name] += map(literal_value, others)
            case Func(name) | Const(name):
                self._computed_with.add(name)
                for part in children(formula):
                    self.note(part)
            case _:
                for part in children(formula):
                    self.note(part)

    def _is_figure(self, term: Term, side: Term) -> bool:
        has_value = any(each.slot(side) for each in self.inputs)
        return has_value and isinstance(term, Literal) and not any(each.slot(term) for each in self.inputs)

    def thresholds(self, name: str) -> list[Any]:
        """The figures at which rules may treat a quantity differently."""
        return [*self._compared.get(name, []), *(self._thresholds if name in self._computed_with else [])]

    def covers(self, wanted: Wanted) -> bool:
        """Whether any other answer would come to the same as one of `answers`."""
        if isinstance(wanted, Atom) or self._members(wanted):
            return True
        return isinstance(wanted, Func | Const) and wanted.name in self._compared.keys() - self._computed_with

    def answers(self, wanted: Wanted, facts: Sequence[Formula] = ()) -> list[Formula]:
        """Facts that each answer for `wanted` in a case with these `facts`. Numbers and dates come in order."""
        if not isinstance(wanted, Func | Const):
            return [wanted, Not(wanted)] if isinstance(wanted, Atom) else []
        if any(each.is_listed(wanted.name) for each in self.inputs):
            named = self._placed(wanted.name, facts)
            more = [f"{wanted.name.lower()}{len(named) + extra}" for extra in (1, 2, 3)]
            return [Listing(wanted.name, (*named, *more[:extra])) for extra in (1, 0, 2, 3)]
        return [Compare("=", wanted, value_term(value)) for value in self._members(wanted) or self._values(wanted)]

    def _result(self, wanted: Wanted) -> tuple[str, Sequence[Any]]:
        """The type of a quantity, and its members if it has any."""
        for each in self.inputs:
            if slot := each.slot(wanted):
                return slot.result, each.theory.signature.types.get(slot.result) or ()
        return NUMBER, ()

    def _members(self, wanted: Wanted) -> Sequence[Any]:
        members = self._result(wanted)[1]
        return () if isinstance(members, range) and members[_MOST_MEMBERS:] else members

    def _placed(self, type: str, facts: Sequence[Formula]) -> list[str]:
        """The names that `facts` take as members of `type`."""
        signature = self.inputs[0].theory.signature
        uses = [part for fact in facts for part in applications(fact)]
        args = (arg for use in uses for at, arg in enumerate(use.args) if signature.parameter(symbol(use), at) == type)
        return list(dict.fromkeys(arg.name for arg in args if isinstance(arg, Const)))

    def _values(self, wanted: Func | Const) -> list[Any]:
        (result, members), figures = self._result(wanted), self._compared.get(wanted.name, [])
        is_computed_with = wanted.name in self._computed_with
        if result == DATE:
            return _dates(figures, self._thresholds if is_computed_with or not figures else [])
        if result == ANY_NAME or not (members or result in (NUMBER, WHOLE)):
            return [*dict.fromkeys(figures), "something_else"]
        figures = [*figures, *([0, *self._thresholds] if is_computed_with or not figures else [])]
        if members:
            return [number for number in _numbers([*figures, members[0], members[-1]], True) if number in members]
        return _numbers(figures, result == WHOLE)

    @cached_property
    def _thresholds(self) -> list[Any]:
        """A few of the numbers that anything is compared with, for an input that reaches them through a sum."""
        nodes = (node for each in self.inputs for formula in each.formulas for node in nodes_in(formula))
        tests = [node for node in nodes if isinstance(node, Compare) and node.op != "="]
        sides = (side for test in tests for side in children(test) if isinstance(side, Num))
        return list(dict.fromkeys(map(literal_value, sides)))[:_MOST_BORROWED]


def _numbers(figures: Sequence[Any], is_whole: bool) -> list[Any]:
    """Each figure, and a number in each stretch between and around them. None is negative unless a figure is.

    >>> _numbers([5, 10], is_whole=True), _numbers([0, 1], is_whole=False)
    ([4, 5, 6, 10, 11], [0, Fraction(1, 2), 1, 2])
    """
    if is_whole:
        figures = [max(figure // 1, 0) for figure in figures]
    edges = sorted(set(figures))
    numbers = {*edges, edges[-1] + 1}
    for low, high in pairwise([edges[0] - 2 if edges[0] < 0 else max(edges[0] - 2, 0), *edges]):
        if high - low > 1:
            numbers.add(low + 1)
        elif high > low and not is_whole:
            numbers.add(Fraction(low + high) / 2)
        elif low < edges[0]:
            numbers.add(low)
    return sorted(numbers)


def _dates(days: Sequence[Any], amounts: Sequence[Any]) -> list[datetime.date]:
    """Each of `days` with its neighbours, and dates that lie each of `amounts` of days or years apart."""
    dates = {shift(day, step, "days") for day in days or [_ANY_DAY] for step in (-1, 0, 1)}
    for amount in (int(amount) for amount in amounts):
        dates |= {shift(_ANY_DAY, amount + 1, "days"), shift(_ANY_DAY, -amount, "days")}
        dates.add(shift(_ANY_DAY, -amount, "years"))
    return sorted(date for date in dates if isinstance(date, datetime.date))


class Interview:
    """One `question` to one theory, with the answers so far as `facts`. It counts how often it is `asked`."""

    def __init__(self, inputs: Inputs, question: Formula | Term) -> None:
        self.theory = inputs.theory
        self.question = question
        self.asked = 0
        self._last: tuple[Sequence[Formula], Glance] | None = None

    def glance(self, facts: Sequence[Formula]) -> Glance:
        """What the rules give when they are just applied. `end` may make more of an "unknown"."""
        if self._last is None or self._last[0] != facts:
            self.asked += 1
            try:
                value, outcome = self.theory.glance(self.question, facts)
                self._last = facts, Glance(End(outcome.verdict, value), outcome.needs)
            except FragmentError:
                self._last = facts, Glance(End("contradictory"), ())
        return self._last[1]

    def needs(self, facts: Sequence[Formula]) -> tuple[Wanted, ...]:
        return self.glance(facts).needs

    def end(self, facts: Sequence[Formula]) -> End:
        if (end := self.glance(facts).end).verdict != "unknown":
            return end
        try:
            if not isinstance(self.question, Term):
                return End(self.theory.prove(self.question, facts).verdict)
            value, outcome = self.theory.value(self.question, facts)
        except FragmentError:
            return End("contradictory")
        return End(outcome.verdict, value)


def completed(
    interviews: Sequence[Interview], trials: Trials, facts: Sequence[Formula], most: int, but: Wanted | None = None
) -> Iterator[list[Formula]]:
    """Each case that `facts` can grow into by answering all that the `interviews` need, until they are asked `most`
    times. With `but`, just the cases that still need that input, which is left open.

    The first cases come in order. After those it jumps about, so that a search that is cut short has seen all parts.
    """
    pending, chance = [list(facts)], Random(0)
    while pending and interviews[0].asked < most:
        case = pending.pop()
        needs = list(dict.fromkeys(wanted for interview in interviews for wanted in interview.needs(case)))
        others = [wanted for wanted in needs if wanted not in (but, interviews[0].question)]
        is_wanted = but is None or but in needs
        is_jumping = interviews[0].asked > _IN_ORDER
        if is_wanted and others:
            answers = [answer for answer in trials.answers(others[0], case) if answer not in case][::-1]
            if is_jumping:
                chance.shuffle(answers)
            pending += [[*case, answer] for answer in answers]
            continue
        if is_wanted:
            yield case
        if is_jumping and pending:
            pending.append(pending.pop(chance.randrange(len(pending))))
