"""Open-world and closed-world semantics: rules fire from their conditions to their conclusions only."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from ifdns_dspy.logic.backward import Conclusions
from ifdns_dspy.logic.budget import Meter
from ifdns_dspy.logic.chainer import Chainer, Mark
from ifdns_dspy.logic.comparisons import Unsupported
from ifdns_dspy.logic.derivation import Deriver
from ifdns_dspy.logic.facts import FALSUM, INDIVIDUAL, Facts, fact_formula, value_term
from ifdns_dspy.logic.formula import Atom, Compare, Formula, Not
from ifdns_dspy.logic.needed import MINIMIZING_WORK, doubtful_premises, minimize, tighten
from ifdns_dspy.logic.operations import negate, subformulas, variables
from ifdns_dspy.logic.outcome import Outcome, Step, Unmet, Verdict
from ifdns_dspy.logic.rules import AUXILIARY
from ifdns_dspy.logic.statements import Statement
from ifdns_dspy.logic.wellfounded import Grounder, WellFounded

_MOST_UNMET = 8


class Forward:
    def __init__(self, statements: list[Statement], closed: bool) -> None:
        self.statements = statements
        self.closed = closed
        self.named = {individual for statement in statements for individual in statement.individuals}
        self.loaded: tuple[Chainer, Mark] | None = None
        self.last: tuple[object, Facts] | None = None  # what was added to the premises, and what then followed
        for statement in statements:
            statement.forward_rules(closed)

    def prove(self, claim: Statement, given: list[Statement], meter: Meter) -> Outcome:
        statements = self.statements + given if given else self.statements
        facts = self._derive(claim, given, meter)
        if FALSUM in facts.reasons:
            return self._conflict(facts, statements, claim, meter)
        undefined = facts.undefined if isinstance(facts, WellFounded) else None
        deriver = Deriver(facts, statements, claim.numeric, meter.renewed(), undefined)
        sides: dict[Verdict, Formula] = {"true": claim.formula, "false": negate(claim.formula)}
        try:
            for verdict, goal in sides.items():
                if proof := deriver.prove(goal):
                    if proof[-1].rule == "not derivable":
                        return Outcome.proved(verdict, proof, self._unmet([negate(goal)], deriver))
                    outcome = Outcome.proved(verdict, proof)
                    if outcome.by_failure:
                        return outcome
                    return Outcome.proved(verdict, self._tighten(proof, goal, statements, claim, meter))
        except Unsupported as part:
            raise claim.outside(part, self.closed) from None
        if isinstance(facts, WellFounded):
            cycle = facts.cycle(deriver.undefined_met[0])
            return Outcome("unknown", [], cycle=tuple(fact_formula(f) for f in cycle if f[0][1] != AUXILIARY))
        atoms = [part for part in subformulas(claim.formula) if isinstance(part, Atom | Compare)]
        goals = [goal for atom in atoms if not variables(atom) for goal in (atom, Not(atom))]
        return Outcome("unknown", [], unmet=self._unmet(goals, deriver))

    def _derive(self, claim: Statement, given: list[Statement], meter: Meter) -> Facts:
        """Everything that follows. The premises are chained once, and the last case is kept for the next question."""
        if self.loaded is None:
            chainer = (Grounder if self.closed else Chainer)(meter.renewed())
            self._assume(chainer, self.statements)
            self.loaded = chainer, chainer.mark()
        chainer, start = self.loaded
        chainer.meter = meter.renewed()
        newcomers = [individual for individual in claim.individuals if individual not in self.named]
        case = [statement.formula for statement in given], newcomers, claim.numeric if given else None
        if self.last is None or self.last[0] != case:
            self.last = None
            chainer.undo(start)
            chainer.add_individuals(newcomers)
            self._assume(chainer, given)
            self.last = case, WellFounded(chainer) if isinstance(chainer, Grounder) else chainer
            chainer.meter = meter.renewed()
        return self.last[1]

    def _assume(self, chainer: Chainer, statements: Iterable[Statement]) -> None:
        for statement in statements:
            chainer.add_individuals(statement.individuals)
            chainer.add_rules(statement.forward_rules(self.closed))
        chainer.run()

    def _chain(self, statements: list[Statement], claim: Statement, meter: Meter) -> Chainer:
        """What a few statements give by themselves, without negation as failure."""
        chainer = Chainer(meter)
        chainer.add_individuals(claim.individuals)
        for statement in statements:
            chainer.add_individuals(statement.individuals)
            chainer.add_rules(rule for rule in statement.forward_rules(self.closed) if not rule.absent)
        chainer.run()
        return chainer

    def _tighten(
        self, proof: list[Step], goal: Formula, statements: list[Statement], claim: Statement, meter: Meter
    ) -> list[Step]:
        meter = meter.renewed(MINIMIZING_WORK)

        def reprove(subset: list[int]) -> list[Step] | None:
            chainer = self._chain([statements[index] for index in subset], claim, meter)
            return Deriver(chainer, statements, claim.numeric, chainer.meter).prove(goal)

        return tighten(proof, reprove, doubtful_premises(proof, statements))

    def _conflict(self, facts: Facts, statements: list[Statement], claim: Statement, meter: Meter) -> Outcome:
        meter = meter.renewed(MINIMIZING_WORK)

        def used(subset: list[int]) -> list[int] | None:
            chainer = self._chain([statements[index] for index in subset], claim, meter)
            return chainer.premises_behind(FALSUM) if FALSUM in chainer.reasons else None

        by_failure = any(reason.rule and reason.rule.absent for reason in facts.ancestry(FALSUM).values())
        return Outcome("contradictory", [], tuple(minimize(facts.premises_behind(FALSUM), used)), by_failure)

    @cached_property
    def _conclusions(self) -> Conclusions:
        return Conclusions((statement.formula for statement in self.statements), self.closed)

    def _unmet(self, goals: Iterable[Formula], deriver: Deriver) -> tuple[Unmet, ...]:
        """For the first few rules that could give one of `goals`, the fewest conditions that they lack."""
        known = self.loaded[0].index[INDIVIDUAL] if self.loaded else []
        individuals = [value_term(individual) for _, individual in known[:30]]
        ways = ((goal, *way) for goal in goals for way in self._conclusions.ways(goal, individuals))
        unmet = []
        for goal, premise, instances in islice(ways, _MOST_UNMET):
            lacking = [[each for each in instance if deriver.establish(each, True) is None] for instance in instances]
            if fewest := min(lacking, key=len, default=None):
                unmet.append(Unmet(premise, goal, tuple(fewest)))
        return tuple(unmet)
