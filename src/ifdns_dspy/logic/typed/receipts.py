"""The clerk's work as a proof: each clause used, the figures put into it, and what came out."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import Any

from ifdns_dspy.logic.facts import Fact, fact_formula, value_term
from ifdns_dspy.logic.formula import And, Arith, Compare, Conditional, Each, Formula, Not, Span, Term, Var
from ifdns_dspy.logic.operations import is_literal, map_children, signed, substitute
from ifdns_dspy.logic.outcome import Step
from ifdns_dspy.logic.steps import Inference, lay_out
from ifdns_dspy.logic.typed.clerk import Clerk, Reason
from ifdns_dspy.logic.typed.exceptions import applies_atom
from ifdns_dspy.logic.typed.fitting import Literal
from ifdns_dspy.logic.typed.ledger import Env, Failure
from ifdns_dspy.logic.typed.nodes import ZERO, Call, key, written

_LONGEST_SUM = 40  # whose parts are shown


def cell_formula(cell: Fact) -> Formula | Term:
    """The atom or the term that a cell is."""
    formula = fact_formula(cell if cell[0][0] == "+" else (*cell, "=", 0))
    return formula.left if isinstance(formula, Compare) else formula


def instance_of(node: Any, env: Env) -> Any:
    return written(substitute(node, {Var(name): value_term(value) for name, value in env.items()}))


class Receipt:
    def __init__(self, clerk: Clerk) -> None:
        self.clerk = clerk
        self.flags = clerk.case.theory.flags
        self.failures: dict[Formula, Inference] = {}
        self.gave_way: dict[Fact, list[Fact]] = defaultdict(list)  # the flags of the rules that each one overrode
        for cell in clerk.known if self.flags else ():
            if cell[0] in self.flags and (winner := self._winner(cell)):
                self.gave_way[winner].append(cell)

    def proof(self, goal: Formula, grounds: Iterable[Any], term: Term | None = None) -> list[Step]:
        """The steps to `goal`, which was worked out from `grounds`; for a value, as that of the checked `term`."""
        working = self._working((term, {})) if term else None
        core = goal.body if isinstance(goal, Not) else goal
        rule = "arithmetic" if is_literal(goal) else "conjunction" if isinstance(core, And) else "evaluation"
        last = Inference(goal, "calculation" if working else rule, self._evidence(grounds), working)
        return lay_out(last, self.clerk.case.premise, self._inference)

    def conflict(self, reason: Reason) -> list[Step]:
        """The steps that lead to the clerk's Conflict."""
        return self.proof(Not(And(())), [*reason.grounds, reason.instance[0].premise])

    def _winner(self, flag: Fact) -> Fact | None:
        """The flag of the rule that this one gave way to, if it did."""
        if self.clerk.known[flag]:
            return None
        grounds = self.clerk.reasons[flag].grounds
        return next((each for each in grounds if self._is_flag(each) and self.clerk.known[each]), None)

    def _is_flag(self, ground: Any) -> bool:
        return isinstance(ground, tuple) and ground[0] in self.flags

    def _evidence(self, grounds: Iterable[Any]) -> list[Any]:
        """`grounds` as steps. A rule that applies, or whose conditions fail, needs no step of its own to say so."""
        evidence = []
        for ground in grounds:
            if isinstance(ground, Failure):
                formula = signed(instance_of(ground.formula, ground.env), ground.truth)
                law = "not derivable" if ground.cells else "every individual"
                evidence.append(self.failures.setdefault(formula, Inference(formula, law)))
            elif self._is_flag(ground) and not self._winner(ground):
                evidence += self._evidence(self.clerk.reasons[ground].grounds)
            else:
                evidence.append(ground)
        return evidence

    def _inference(self, fact: Fact) -> Inference:
        clerk = self.clerk
        (rule, args), grounds, law, working = clerk.reasons[fact]
        if winner := self._is_flag(fact) and self._winner(fact):
            formula = Not(applies_atom(rule, map(value_term, args), clerk.case.theory.lines))
            return Inference(
                formula, "overridden", [rule.premise, self.flags[winner[0]].premise, *self._evidence(grounds)]
            )
        evidence = self._evidence(grounds)
        if rule.flag:
            evidence += [loser for loser in self.gave_way[key(rule.flag), *args] if self._was_in_play(loser)]
        if rule.closes:
            evidence += [other.premise for other in rule.cites]
            law = "no rule applies" if law == "modus ponens" else law
        elif law == "modus ponens" and rule.exceptions and not rule.conditions:
            law = "no exception applies"
        elif law == "modus ponens" and not rule.conditions:
            law = "instantiation" if rule.variables else "simplification"
        evidence.append(rule.premise)
        if fact[0][0] == "+":
            return Inference(signed(fact_formula(fact), clerk.known[fact]), law, evidence)
        if fact not in clerk.known:
            return Inference(fact_formula(fact), law, evidence)
        formula, figures = fact_formula((*fact, "=", clerk.known[fact])), self._working(working)
        return Inference(formula, "calculation" if figures or not working else law, evidence, figures)

    def _was_in_play(self, flag: Fact) -> bool:
        """Whether a rule that gave way would or might otherwise have applied."""
        instance = self.clerk.reasons[flag].instance
        return self.clerk.truth(And(tuple(instance[0].conditions)), self.clerk.start(instance)) is not False

    def _working(self, working: tuple[Term, Env] | None) -> Term | None:
        figures = self.figures(*working) if working else None
        return None if isinstance(figures, Literal) else figures

    def figures(self, term: Any, env: Env) -> Term:
        """`term` with a figure in the place of each name, and the branch that was taken in the place of each `if`."""
        clerk = self.clerk
        match term:
            case Conditional(condition, then, otherwise):
                return self.figures(then if clerk.truth(condition, env) else otherwise, env)
            case Call(name, (Each(body, ranges, condition),)):
                envs = [each for each in clerk.instances(ranges, env) if clerk.truth(condition, each)]
                if isinstance(body, Literal) or len(envs) > _LONGEST_SUM:
                    return value_term(clerk.value(term, env))
                parts = [self.figures(body, each) for each in envs]
                if name == "sum" or len(parts) == 1:
                    return reduce(lambda total, part: Arith("+", total, part), parts) if parts else ZERO
                return written(Call(name, tuple(parts)))
            case Arith() | Span() | Call() if not (isinstance(term, Call) and term.name == "position"):
                return written(map_children(term, lambda part: self.figures(part, env)))
        value = clerk.value(term, env)
        return instance_of(term, env) if value is None else value_term(value)
