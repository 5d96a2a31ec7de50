"""Classical semantics: a claim is true if it holds in every situation that the premises allow."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.chainer import Chainer, Mark
from ifdns_dspy.logic.comparisons import Unsupported
from ifdns_dspy.logic.derivation import Deriver
from ifdns_dspy.logic.facts import FALSUM, Witness
from ifdns_dspy.logic.formula import Formula
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.needed import MINIMIZING_WORK, doubtful_premises, minimize, tighten
from ifdns_dspy.logic.operations import signed
from ifdns_dspy.logic.outcome import Outcome, Situation, Step, premises_of
from ifdns_dspy.logic.search import Search
from ifdns_dspy.logic.signature import Signature
from ifdns_dspy.logic.sorts import aliases
from ifdns_dspy.logic.statements import Statement
from ifdns_dspy.logic.steps import entailment


class Solver(Protocol):
    def check(self, premises: Iterable[int] | None, claim: bool | None) -> list[int] | None:
        """Those of `premises` (None for all) that rule out this truth value of the claim, or None if they allow it."""
        ...

    def situation(self) -> Situation:
        """The situation that the last check of all the premises found."""
        ...


def both_sides(solver: Solver) -> tuple[Outcome, list[int]]:
    """The outcome, but for a proof: "true" and "false" come with premises that suffice for one."""
    for_claim = solver.check(None, False)
    fails = solver.situation() if for_claim is None else None
    against = solver.check(None, True)
    if for_claim is not None and against is not None:
        conflict = minimize({*for_claim, *against}, lambda subset: solver.check(subset, None))
        return Outcome("contradictory", [], tuple(conflict)), []
    if for_claim is not None:
        return Outcome("true", []), for_claim
    if against is not None:
        return Outcome("false", []), against
    return Outcome("unknown", [], holds=solver.situation(), fails=fails), []


class _Searching:
    """The quick search as a Solver. `search` holds all of `statements`."""

    def __init__(self, search: Search, statements: Sequence[Statement], claim: Statement) -> None:
        self.search = search
        self.start = search.mark()
        self.minimizing = search.meter.renewed(MINIMIZING_WORK)
        self.statements = statements
        self.claims = {True: [claim], False: [claim.negated()], None: []}

    def check(self, premises: Iterable[int] | None, claim: bool | None) -> list[int] | None:
        if premises is None:
            search = self.search
            search.undo(self.start)
            search.meter = search.meter.renewed()
            search.assume(self.claims[claim])
        else:
            search = Search(self.minimizing)
            search.assume([*(self.statements[index] for index in premises), *self.claims[claim]])
        conflict = search.refute()
        return None if conflict is None else [index for index in conflict if index >= 0]

    def situation(self) -> Situation:
        return Situation(tuple(self.search.order))


class Classical:
    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        self.equations = [equation for statement in statements for equation in statement.equations]
        self.loaded: tuple[Search, Mark] | None = None

    def prove(self, claim: Statement, given: list[Statement], meter: Meter) -> Outcome:
        statements = self.statements + given if given else self.statements
        quick = meter.renewed(300_000 + 100 * len(statements))
        has_aliases = bool(aliases(self.equations + [each for statement in given for each in statement.equations]))
        question = _Question(statements, claim, quick, chains=not has_aliases)
        if not has_aliases:
            with suppress(Unsupported, OutOfBudget):
                return question.decide(_Searching(self._search(given, quick), statements, claim))
        from ifdns_dspy.logic.typed.lowering import Lowered
        from ifdns_dspy.logic.typed.smt import Smt  # z3 is slow to import, and most questions do without it

        lowered = Lowered([Entry(statement.formula) for statement in statements], (), Signature(()), "classical")
        with Smt(lowered.case([], claim.formula), meter) as smt:
            return question.decide(smt)

    def _search(self, given: list[Statement], meter: Meter) -> Search:
        if self.loaded is None:
            search = Search(meter.renewed())
            search.assume(self.statements)
            self.loaded = search, search.mark()
        search, start = self.loaded
        search.undo(start)
        search.meter = meter.renewed()
        search.assume(given)
        return search


class _Question:
    """Gets the verdict from a solver, and then the plainest evidence for it."""

    def __init__(self, statements: list[Statement], claim: Statement, meter: Meter, chains: bool) -> None:
        self.statements = statements
        self.claim = claim
        self.meter = meter
        self.chains = chains

    def decide(self, solver: Solver) -> Outcome:
        outcome, premises = both_sides(solver)
        if outcome.verdict not in ("true", "false"):
            return outcome
        return Outcome.proved(outcome.verdict, self._proof(solver, premises, outcome.verdict == "true"))

    def _proof(self, solver: Solver, premises: Sequence[int], truth: bool) -> list[Step]:
        goal = signed(self.claim.formula, truth)
        proof = self._chain(premises, goal)
        doubtful = doubtful_premises(proof, self.statements) if proof else None
        premises = premises_of(proof) if proof else premises
        needed = minimize(premises, lambda subset: solver.check(subset, not truth), doubtful)
        if proof and len(needed) == len(premises):
            return proof
        if proof and (shorter := self._chain(needed, goal)):
            return shorter
        if proof := proof or self._chain(range(len(self.statements)), goal):
            meter = self.meter.renewed(MINIMIZING_WORK)
            return tighten(proof, lambda subset: self._chain(subset, goal, meter))
        return entailment(goal, needed, lambda index: self.statements[index].formula)

    def _chain(self, premises: Iterable[int], goal: Formula, meter: Meter | None = None) -> list[Step] | None:
        """A step-by-step proof of `goal` from `premises`, if chaining in either direction reaches it."""
        if not self.chains:
            return None
        chainer = Chainer(meter or self.meter.renewed())
        with suppress(OutOfBudget):
            chainer.add_individuals(self.claim.individuals)
            for index in premises:
                chainer.add_individuals(self.statements[index].individuals)
                chainer.add_rules(self.statements[index].reversible_rules)
            if not chainer.order:
                chainer.add_individuals([Witness("anyone")])
            chainer.run()
        chainer.meter = meter or self.meter.renewed()
        with suppress(Unsupported, OutOfBudget):
            if FALSUM not in chainer.reasons:
                return Deriver(chainer, self.statements, self.claim.numeric, chainer.meter).prove(goal)
        return None
