"""Showing that a proof needs a premise by a situation in which all the others hold, and its conclusion fails."""

from collections.abc import Collection
from contextlib import suppress

from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.needed import MINIMIZING_WORK
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.smt import Smt


def indispensable(case: Case, used: Collection[int], unused: Collection[int], meter: Meter) -> list[int]:
    """Premises among `used` without which the case's claim does not follow, when the `unused` ones are left out.

    The rules are written for z3 once, and each premise is switched off in turn. None is listed unless that is the same
    as deleting it, so the rest may or may not be needed.
    """
    found: list[int] = []
    if case.aliases or not _are_self_contained(case, {*used, *unused}):
        return found
    kept = [index for index in range(case.size) if index not in unused]
    with suppress(OutOfBudget), Smt(case, meter.renewed(MINIMIZING_WORK)) as smt:
        is_slow = smt.script.has_quantifiers or smt.script.has_calendar or smt.script.is_nonlinear
        for premise in () if is_slow else used:
            if smt.check([index for index in kept if index != premise], False) is None:
                found.append(premise)
    return found


def _are_self_contained(case: Case, premises: Collection[int]) -> bool:
    """Whether the other premises mean the same without these, unlike @only without one of the rules for its name."""
    cited = {other.premise for rule in case.rules for other in rule.cites if other.premise != rule.premise}
    listing = {index for index, _ in case.listings.values()}
    return cited.isdisjoint(premises) and listing.isdisjoint(premises)
