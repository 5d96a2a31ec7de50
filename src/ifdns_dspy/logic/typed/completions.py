"""Filling in what a case leaves open with plain guesses, which often spares a call to z3."""

import datetime
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from copy import copy
from random import Random
from typing import Any

from ifdns_dspy.logic.outcome import Situation
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED
from ifdns_dspy.logic.sorts import DATE, THING
from ifdns_dspy.logic.typed.clerk import Clerk, Conflict
from ifdns_dspy.logic.typed.ledger import Cell

Order = Callable[[list[Any]], list[Any]]  # in which to try the guesses for a cell

_DAYS = [datetime.date(year, 1, 1) for year in (2000, 1800, 2200)]
_NUMBERS = [1, 0, 10, 100, 1_000_000]
_TRIES = 8


def can_be_completed(clerk: Clerk) -> bool:
    """Whether guesses for all that is unknown satisfy every rule, which shows that the rules are consistent."""
    if not _has_few_instances(clerk):
        return False
    if not clerk.pending and not clerk.bounds:
        return True
    return bool(completed(clerk, list) or completed(clerk, lambda guesses: guesses[::-1]))


def two_answers(clerk: Clerk) -> dict[Any, Situation]:
    """Two answers that the rules allow to the case's question, each with a situation; or none, if none are found."""
    return {answer: _situation(trial) for answer, trial in two_completions(clerk).items()}


def two_completions(clerk: Clerk) -> dict[Any, Clerk]:
    random = Random(0)  # the same guesses every time

    def shuffled(guesses: list[Any]) -> list[Any]:
        return random.sample(guesses, len(guesses))

    trials: dict[Any, Clerk] = {}
    for _ in range(_TRIES if _has_few_instances(clerk) else 0):
        trial = completed(clerk, shuffled)
        if trial and (answer := _answer(trial, shuffled)) is not None:
            trials[answer] = trial
        if len(trials) > 1:
            return trials
    return {}


def _has_few_instances(clerk: Clerk) -> bool:
    """Whether no rule is about every number or every date."""
    return not any(type in UNBOUNDED and type != ANYTHING for rule in clerk.case.rules for _, type in rule.variables)


def completed(clerk: Clerk, order: Order) -> Clerk | None:
    trial = copy(clerk)
    trial.known, trial.bounds, trial.reasons = dict(clerk.known), dict(clerk.bounds), dict(clerk.reasons)
    trial.pending, trial.queue = dict(clerk.pending), deque(clerk.pending)
    trial.watchers = defaultdict(list, {cell: list(instances) for cell, instances in clerk.watchers.items()})
    trial.weights, trial.undefined = dict(clerk.weights), []
    trial.all_named = {ANYTHING, *clerk.case.signature.types}
    try:
        trial.propagate()
        while cells := _to_guess(trial):
            if not all(_guess(trial, cell, order) for cell in cells):
                return None
    except Conflict:
        return None
    return None if trial.pending else trial


def _answer(trial: Clerk, order: Order) -> Any:
    """What the question comes to, once the cells that no rule waits for have a guess too."""
    while True:
        trial.used, trial.blocked = [], []
        answer = trial.value(trial.case.question, {})  # type: ignore[arg-type]
        cells, trial.used = trial.blocked, []
        if answer is not None or not cells or not all(_guess(trial, cell, order) for cell in cells):
            return answer


def _situation(trial: Clerk) -> Situation:
    known = [(cell, value) for cell, value in trial.known.items() if cell[0] not in trial.case.theory.flags]
    return Situation(
        tuple(cell if value is True else (*cell, "=", value) for cell, value in known if value is not False)
    )


def _to_guess(clerk: Clerk) -> list[Cell]:
    """The cells that are waited for. Those that no rule concludes come first, as the others may follow from them."""
    theory = clerk.case.theory
    waited_for = dict.fromkeys([*(cell for cells in clerk.pending.values() for cell in cells), *clerk.bounds])
    cells = [cell for cell in waited_for if cell not in clerk.known and cell[0] not in theory.flags]
    return [cell for cell in cells if cell[0] not in theory.concluded] or cells


def _guess(trial: Clerk, cell: Cell, order: Order) -> bool:
    """Give `cell` a value, if it lacks one and one is possible. Raises Conflict."""
    if cell not in trial.known:
        value = next((value for value in order([*_guesses(trial, cell)]) if trial.is_possible(cell, value)), None)
        if value is None:
            return False
        trial.used = []  # a guess rests on nothing
        trial.record(cell, value)
        trial.propagate()
    return True


def _guesses(clerk: Clerk, cell: Cell) -> Iterator[Any]:
    case, symbol = clerk.case, cell[0][1:]
    type, sort = case.signature.result(symbol), case.sorts.sort(symbol)
    if cell[0][0] == "+":
        yield from (False, True)
        return
    if sort != THING:
        step: Any = datetime.timedelta(1) if sort == DATE else 1
        yield from _DAYS if sort == DATE else _NUMBERS
        for *_, edge in clerk.bounds.get(cell, ()):
            yield from [edge] if edge in (datetime.date.min, datetime.date.max) else [edge, edge + step, edge - step]
    if sort == THING or type not in UNBOUNDED:
        yield from case.members(type)[:100]
