"""Verdicts and values for a case. The clerk goes first; under classical semantics, z3 decides what that leaves."""

from dataclasses import replace
from typing import Any

from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.classical import both_sides
from ifdns_dspy.logic.facts import Value, Witness, value_term
from ifdns_dspy.logic.formula import Compare, Formula, Term
from ifdns_dspy.logic.needed import MINIMIZING_WORK, minimize
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.outcome import Answer, Outcome, Situation, Verdict
from ifdns_dspy.logic.sorts import DATE, symbol
from ifdns_dspy.logic.steps import entailment
from ifdns_dspy.logic.typed.clerk import Clerk, Conflict
from ifdns_dspy.logic.typed.completions import can_be_completed, two_answers
from ifdns_dspy.logic.typed.leftovers import lacking
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.receipts import Receipt, cell_formula, instance_of

_CALENDAR_SHARE = 5  # z3 gets this many times less than the budget, for months and years with an input missing


def answer(case: Case, question: Formula | Term, meter: Meter) -> Answer:
    """`question` is the case's question as it was written."""
    is_classical = case.theory.semantics == "classical"
    clerk = Clerk(case, meter.renewed(meter.work // 5 if is_classical else None))
    found, unsettled = None, Outcome("unknown", [])
    if case.aliases:
        return _solved(case, question, meter, found, _unsettled(clerk, question))
    try:
        clerk.run()
        found = _worked_out(clerk, question)
        if found and (not is_classical or can_be_completed(clerk)):
            return found
        if not found:
            unsettled = _unsettled(clerk, question)
        if not is_classical:
            return None, unsettled
        if _is_worth_guessing(case, unsettled) and (situations := two_answers(clerk)):
            return None, _with_situations(unsettled, question, situations.get(True), situations.get(False))
    except Conflict as conflict:
        return None, _contradiction(clerk, conflict, meter)
    except OutOfBudget:
        if not is_classical:
            raise
    return _solved(case, question, meter, found, unsettled)


def _unsettled(clerk: Clerk, question: Formula | Term) -> Outcome:
    """The verdict "unknown", with what the clerk lacks."""
    needs, gaps = (tuple(map(cell_formula, cells)) for cells in lacking(clerk, clerk.case.question))
    undefined = tuple(dict.fromkeys(instance_of(term, env) for term, env in clerk.undefined))
    if isinstance(question, Term) and not (needs or gaps or undefined):
        gaps = (question,)
    return Outcome("unknown", [], needs=needs, undefined=undefined, unfixed=gaps)


def _is_worth_guessing(case: Case, unsettled: Outcome) -> bool:
    """Guesses seldom meet the clues of a puzzle, which has no declared inputs and no dates."""
    if case.signature.inputs:
        return bool(unsettled.needs)
    return any(case.sorts.sort(symbol(need)) == DATE for need in unsettled.needs)  # type: ignore[arg-type]


def _with_situations(
    unsettled: Outcome, question: Formula | Term, holds: Situation | None, fails: Situation | None
) -> Outcome:
    return unsettled if isinstance(question, Term) else replace(unsettled, holds=holds, fails=fails)


def _worked_out(clerk: Clerk, question: Formula | Term) -> Answer | None:
    checked: Any = clerk.case.question
    clerk.used = []
    value = clerk.value(checked, {})
    if value is not None and not isinstance(value, Witness):
        verdict, goal = _goal(question, value)
        proof = Receipt(clerk).proof(goal, clerk.used[:], checked if isinstance(question, Term) else None)
        return value, Outcome.proved(verdict, proof)
    return None


def _goal(question: Formula | Term, value: Any) -> tuple[Verdict, Formula]:
    if isinstance(question, Term):
        return "true", Compare("=", question, value_term(value))
    return "true" if value else "false", signed(question, value)


def _contradiction(clerk: Clerk, conflict: Conflict, meter: Meter) -> Outcome:
    found = Outcome.proved("contradictory", Receipt(clerk).conflict(conflict.reason))
    meter = meter.renewed(MINIMIZING_WORK)
    supports = [found.support]

    def used(subset: list[int]) -> list[int] | None:
        fewer = Clerk(clerk.case, meter, set(subset))
        try:
            fewer.run()
        except Conflict as again:
            outcome = Outcome.proved("contradictory", Receipt(fewer).conflict(again.reason))
            if not outcome.by_failure and set(outcome.support) <= set(subset):
                supports.append(outcome.support)
                return list(outcome.support)
        return None

    if not found.by_failure:
        minimize(found.support, used)
    return Outcome("contradictory", [], supports[-1], found.by_failure)


def _solved(case: Case, question: Formula | Term, meter: Meter, found: Answer | None, unsettled: Outcome) -> Answer:
    """z3's answer, with the evidence that the clerk has `found` if the two agree, or with what it left `unsettled`.

    z3 is slow on the calendar. If it gives up there, a proof stands, and an input that is lacking is asked for.
    """
    from ifdns_dspy.logic.typed.smt import Smt  # z3 is slow to import, and most questions do without it

    with Smt(case, meter) as smt:
        can_give_up = smt.script.has_calendar and bool(found or unsettled.needs)
        if can_give_up:
            smt.meter = meter.renewed(meter.work // _CALENDAR_SHARE)
        try:
            value, outcome, core = _decided(smt, question)
        except OutOfBudget as limit:
            if not can_give_up:
                raise
            return found or (None, replace(unsettled, limit=str(limit)))
        if outcome.verdict == "contradictory":
            return None, outcome
        if outcome.verdict == "unknown":
            return None, _with_situations(unsettled, question, outcome.holds, outcome.fails)
        if found and found[0] == value:
            return found
        verdict, goal = _goal(question, value)
        needed = minimize(core, lambda subset: smt.check(subset, verdict == "false"))
        return value, Outcome.proved(verdict, entailment(goal, smt.with_what_they_use(needed), case.premise))


def _decided(smt: Any, question: Formula | Term) -> tuple[Value | bool | None, Outcome, list[int]]:
    """The value or the truth of `question`, the outcome but for a proof, and premises that suffice for one."""
    if not isinstance(question, Term):
        outcome, core = both_sides(smt)
        outcome = replace(outcome, support=tuple(smt.with_what_they_use(outcome.support)))
        return outcome.verdict == "true", outcome, core
    if (conflict := smt.check(None, None)) is not None:
        return None, _conflict(smt, conflict), []
    value = smt.propose()
    core = None if value is None else smt.check(None, False)
    return value, Outcome("unknown" if core is None else "true", []), core or []


def _conflict(smt: Any, core: list[int]) -> Outcome:
    needed = minimize(core, lambda subset: smt.check(subset, None))
    return Outcome("contradictory", [], tuple(smt.with_what_they_use(needed)))


def could(case: Case, claim: Formula, meter: Meter) -> Outcome:
    """An arrangement in which `claim` and the premises hold, or a proof that there is none."""
    from ifdns_dspy.logic.typed.smt import Smt

    with Smt(case, meter) as smt:
        core = smt.check(None, True)
        if core is None:
            return Outcome("true", [], holds=smt.situation())
        if (conflict := smt.check(None, False)) is not None:
            return _conflict(smt, [*{*core, *conflict}])
        needed = minimize(core, lambda subset: smt.check(subset, True))
        return Outcome.proved("false", entailment(signed(claim, False), smt.with_what_they_use(needed), case.premise))


def glance(case: Case, meter: Meter) -> Answer:
    clerk = Clerk(case, meter)
    try:
        clerk.run()
        value = clerk.value(case.question, {})  # type: ignore[arg-type]
        if value is None or isinstance(value, Witness):
            return None, Outcome("unknown", [], needs=tuple(map(cell_formula, lacking(clerk, case.question)[0])))
    except Conflict:
        return None, Outcome("contradictory", [])
    except OutOfBudget as limit:
        return None, Outcome("timeout", [], limit=str(limit))
    return value, Outcome("false" if value is False else "true", [])
