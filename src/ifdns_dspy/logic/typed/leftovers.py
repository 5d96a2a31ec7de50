"""What is left once the clerk has finished: which inputs are lacking, and whether the rest can be filled in."""

import datetime
from collections import defaultdict, deque
from collections.abc import Iterator
from copy import copy
from typing import Any

from ifdns_dspy.logic.formula import Formula, Term
from ifdns_dspy.logic.operations import conjuncts
from ifdns_dspy.logic.signature import ANYTHING, UNBOUNDED
from ifdns_dspy.logic.sorts import DATE, THING
from ifdns_dspy.logic.typed.clerk import Clerk, Conflict, Instance
from ifdns_dspy.logic.typed.evaluation import Cell

_ANY_DAY = datetime.date(2000, 1, 1)


def lacking(clerk: Clerk, question: Formula | Term) -> list[Cell]:
    """The cells without a value that `question` turns on, following the rules back as far as the inputs.

    This leaves in `clerk.undefined` the terms without a value that it met.
    """
    theory = clerk.case.theory
    givers: dict[Cell | str, list[Instance]] = defaultdict(list)
    for instance in clerk.pending:
        rule, env = instance[0], clerk.start(instance)
        for head in [*(head for head, _ in rule.heads), *([rule.flag] if rule.flag else [])]:
            givers[clerk.head_cell(head, env)].append(instance)
    clerk.blocked, clerk.undefined = [], []
    clerk.value(question, {})  # type: ignore[arg-type]
    found: dict[Cell, None] = {}
    unlisted = clerk.awaiting_lists()
    queue = deque(clerk.blocked)
    while queue:
        cell = queue.popleft()
        if cell in found:
            continue
        found[cell] = None
        queue += [type for name, type in unlisted if name == cell[0]]
        for instance in () if is_input(clerk, cell) else [*givers.get(cell, ()), *givers.get(cell[0], ())]:
            rule, env = instance[0], clerk.start(instance)
            clerk.truth(rule.guard, env)
            queue += clerk.blocked
            for part in conjuncts(rule.conclusion) if cell[0] not in theory.flags else ():
                clerk.truth(part, clerk.start(instance))
                if cell in clerk.blocked or cell[0] in givers:  # the other parts cannot matter to it
                    queue += clerk.blocked
    return [cell for cell in found if cell[0] not in theory.flags]


def is_input(clerk: Clerk, cell: Cell) -> bool:
    theory = clerk.case.theory
    return cell[0] not in theory.flags and theory.is_input(cell[0][1:].rpartition("/")[0])


def can_be_completed(clerk: Clerk) -> bool:
    """Whether plain guesses for all that is unknown satisfy every rule, which shows that the rules are consistent."""
    case = clerk.case
    if any(type in UNBOUNDED and type != ANYTHING for rule in case.rules for _, type in rule.variables):
        return False
    if not clerk.pending and not clerk.bounds:
        return True
    trial = copy(clerk)
    trial.known, trial.bounds, trial.reasons = dict(clerk.known), dict(clerk.bounds), dict(clerk.reasons)
    trial.pending, trial.queue = dict(clerk.pending), deque(clerk.pending)
    trial.watchers = defaultdict(list, {cell: list(instances) for cell, instances in clerk.watchers.items()})
    trial.all_named = {ANYTHING, *case.signature.types}
    try:
        trial.propagate()
        while cells := _to_guess(trial):
            for cell in cells:
                if cell not in trial.known:
                    value = next((value for value in _guesses(trial, cell) if trial.is_possible(cell, value)), None)
                    if value is None:
                        return False
                    trial.record(cell, value)
                    trial.propagate()
    except Conflict:
        return False
    return not trial.pending


def _to_guess(clerk: Clerk) -> list[Cell]:
    """The cells that are waited for. Those that no rule concludes come first, as the others may follow from them."""
    theory = clerk.case.theory
    waited_for = dict.fromkeys([*(cell for cells in clerk.pending.values() for cell in cells), *clerk.bounds])
    cells = [cell for cell in waited_for if cell not in clerk.known and cell[0] not in theory.flags]
    return [cell for cell in cells if cell[0] not in theory.concluded] or cells


def _guesses(clerk: Clerk, cell: Cell) -> Iterator[Any]:
    case, symbol = clerk.case, cell[0][1:]
    type, sort = case.signature.result(symbol), case.sorts.sort(symbol)
    if cell[0][0] == "+":
        yield False
        return
    if sort != THING:
        step: Any = datetime.timedelta(1) if sort == DATE else 1
        yield _ANY_DAY if sort == DATE else 1
        for *_, edge in clerk.bounds.get(cell, ()):
            yield from [edge] if edge in (datetime.date.min, datetime.date.max) else [edge, edge + step, edge - step]
    if sort == THING or type not in UNBOUNDED:
        yield from case.members(type)[:100]
