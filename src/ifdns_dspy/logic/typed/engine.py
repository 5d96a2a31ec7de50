"""Verdicts and values for a case. The clerk goes first; under classical semantics, z3 decides what that leaves."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.classical import both_sides
from ifdns_dspy.logic.facts import Value, Witness, value_term
from ifdns_dspy.logic.formula import Compare, Formula, Term
from ifdns_dspy.logic.needed import MINIMIZING_WORK, minimize
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.outcome import Answer, Outcome, Verdict
from ifdns_dspy.logic.steps import entailment
from ifdns_dspy.logic.typed.clerk import Clerk, Conflict
from ifdns_dspy.logic.typed.leftovers import can_be_completed, is_input, lacking
from ifdns_dspy.logic.typed.lowering import Case
from ifdns_dspy.logic.typed.receipts import Receipt, cell_formula, instance_of


def answer(case: Case, question: Formula | Term, meter: Meter) -> Answer:
    """`question` is the case's question as it was written."""
    is_classical = case.theory.semantics == "classical"
    clerk = Clerk(case, meter.renewed(meter.work // 5 if is_classical else None))
    found = None
    try:
        if not case.aliases:
            clerk.run()
            found = _worked_out(clerk, question)
            if found and (not is_classical or can_be_completed(clerk)):
                return found
    except Conflict as conflict:
        return None, _contradiction(clerk, conflict, meter)
    except OutOfBudget:
        if not is_classical:
            raise
    value, outcome = _solved(case, question, meter, found) if is_classical else (None, Outcome("unknown", []))
    if outcome.verdict != "unknown":
        return value, outcome
    clerk.meter = meter.renewed()
    needs = _needs(clerk)
    undefined = tuple(dict.fromkeys(instance_of(term, env) for term, env in clerk.undefined))
    return None, replace(outcome, needs=needs, undefined=undefined)


def _worked_out(clerk: Clerk, question: Formula | Term) -> Answer | None:
    checked: Any = clerk.case.question
    clerk.used = []
    value = clerk.value(checked, {})
    if value is not None and not isinstance(value, Witness):
        verdict, goal = _goal(question, value)
        proof = Receipt(clerk).proof(goal, clerk.used[:], checked if isinstance(question, Term) else None)
        return value, Outcome.proved(verdict, proof)
    return None


def _needs(clerk: Clerk) -> tuple[Formula | Term, ...]:
    return tuple(cell_formula(cell) for cell in lacking(clerk, clerk.case.question) if is_input(clerk, cell))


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


def _solved(case: Case, question: Formula | Term, meter: Meter, found: Answer | None) -> Answer:
    """z3's answer, with the evidence that the clerk has `found` if the two agree."""
    from ifdns_dspy.logic.typed.smt import Smt  # z3 is slow to import, and most questions do without it

    with Smt(case, meter) as smt:
        value: Value | bool | None = None
        if isinstance(question, Term):
            if (conflict := smt.check(None, None)) is not None:
                return None, _conflict(smt, conflict)
            value = smt.propose()
            core = None if value is None else smt.check(None, False)
            if core is None:
                return None, Outcome("unknown", [])
        else:
            outcome, core = both_sides(smt)
            if outcome.verdict == "unknown":
                return None, outcome
            if outcome.verdict == "contradictory":
                return None, replace(outcome, support=tuple(smt.with_what_they_use(outcome.support)))
            value = outcome.verdict == "true"
        if found and found[0] == value:
            return found
        verdict, goal = _goal(question, value)
        needed = minimize(core, lambda subset: smt.check(subset, verdict == "false"))
        return value, Outcome.proved(verdict, entailment(goal, smt.with_what_they_use(needed), case.premise))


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


def needs(case: Case, meter: Meter) -> tuple[Formula | Term, ...]:
    clerk = Clerk(case, meter)
    with suppress(Conflict, OutOfBudget):
        clerk.run()
        return _needs(clerk)
    return ()
