"""What is lacking once the clerk has finished."""

from collections import defaultdict, deque

from ifdns_dspy.logic.formula import Formula, Term
from ifdns_dspy.logic.operations import conjuncts
from ifdns_dspy.logic.typed.clerk import Clerk, Instance
from ifdns_dspy.logic.typed.ledger import Cell


def lacking(clerk: Clerk, question: Formula | Term) -> tuple[list[Cell], list[Cell]]:
    """The inputs without a value that `question` turns on, and the other quantities in its way that no rule can give.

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
        for instance in () if _is_input(clerk, cell) else [*givers.get(cell, ()), *givers.get(cell[0], ())]:
            rule, env = instance[0], clerk.start(instance)
            clerk.truth(rule.guard, env)
            queue += clerk.blocked
            for part in conjuncts(rule.conclusion) if cell[0] not in theory.flags else ():
                clerk.truth(part, clerk.start(instance))
                if cell in clerk.blocked or cell[0] in givers:  # the other parts cannot matter to it
                    queue += clerk.blocked
    inputs = [cell for cell in found if _is_input(clerk, cell)]
    ungiven = [cell for cell in found if cell[0][0] == "#" and cell not in givers and cell[0] not in givers]
    return inputs, [cell for cell in ungiven if not _is_input(clerk, cell)]


def _is_input(clerk: Clerk, cell: Cell) -> bool:
    theory = clerk.case.theory
    return cell[0] not in theory.flags and theory.is_input(cell[0][1:].rpartition("/")[0])
