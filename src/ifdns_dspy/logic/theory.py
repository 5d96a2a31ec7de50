"""Premises that are loaded once and asked many times."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from ifdns_dspy.logic.assumptions import with_fewest_assumptions
from ifdns_dspy.logic.budget import Meter, OutOfBudget
from ifdns_dspy.logic.formula import TRUE, Const, Formula, Term
from ifdns_dspy.logic.lines import locate, read_given
from ifdns_dspy.logic.loading import BUDGET, SECONDS, Lines, Loaded
from ifdns_dspy.logic.naming import refuse_free_variables
from ifdns_dspy.logic.outcome import Answer, FragmentError, Outcome
from ifdns_dspy.logic.parser import as_formula, parse_question
from ifdns_dspy.logic.statements import CLAIM, Statement

if TYPE_CHECKING:
    from ifdns_dspy.logic.typed.lowering import Case


class Theory(Loaded):
    """Lines under one semantics. Each solve stops after `budget` steps of work, and each question after `seconds`.

    `premises` may be formulas, items and text in the rule language. Those that a proof can cite are numbered from 0,
    and kept in `lines`. Left out, `semantics` is that of their @semantics line, or else classical.

    >>> cats = Theory(["∀x (Cat(x) → Animal(x))"])
    >>> cats.prove("Animal(tom)").verdict, cats.prove("Animal(tom)", given=["Cat(tom)"]).verdict
    ('unknown', 'true')
    """

    def prove(self, claim: str | Formula, given: Lines = (), assume: bool = True) -> Outcome:
        """The verdict on `claim`, with `given` as further premises, which are numbered after the others."""
        return self._ask(Theory._prove, as_formula(claim), given, assume)[1]

    def value(self, term: str | Term | Formula, given: Lines = (), assume: bool = True) -> tuple[Any, Outcome]:
        """The Fraction, date or name that the premises fix for `term` and the proof of that, or None and the reason.

        >>> Theory(["apples = 3", "pears = 2 * apples"]).value("apples + pears")[0]
        Fraction(9, 1)
        """
        value, outcome = self._ask(Theory._work_out, self.as_term(term), given, assume)
        return Fraction(value) if isinstance(value, int) else value, outcome

    def could(self, claim: str | Formula, given: Lines = (), assume: bool = True) -> Outcome:
        """Whether `claim` could be true: if so, with an arrangement in which it `holds`, and if not, with a proof."""
        return self._ask(Theory._could, as_formula(claim), given, assume)[1]

    def needs(self, question: str | Formula | Term, given: Lines = ()) -> tuple[Formula | Term, ...]:
        """The inputs without a value that a claim or a term turns on, as atoms and terms."""
        return self.glance(question, given)[1].needs

    def glance(self, question: str | Formula | Term, given: Lines = ()) -> Answer:
        """What applying the rules makes of a question, with no proof and no reasoning by cases, and so quickly."""
        from ifdns_dspy.logic.typed.engine import glance

        question = parse_question(question) if isinstance(question, str) else question
        question = self.as_term(question) if self.is_term(question) else question
        facts, sources = read_given(given)
        try:
            with self._lock:
                return glance(self._lowered.case(facts, question), Meter(self.budget, self.seconds))
        except FragmentError as error:
            raise locate(error, [*self.lines, *sources], question) from None

    def case(self, question: Formula | Term, facts: Sequence[Formula], left_out: Collection[int] = ()) -> "Case":
        """The checked rules, less the assumptions that are `left_out`, with the facts and the question of one case."""
        with self._lock:
            return self._without_assumptions(left_out)._lowered.case(facts, question)

    def _ask(self, solve: Callable[..., Answer], question: Formula | Term, given: Lines, assume: bool) -> Answer:
        facts, sources = read_given(given)
        meter = Meter(self.budget, self.seconds)

        def attempt(left_out: Collection[int]) -> Answer:
            try:
                return solve(self._without_assumptions(left_out), question, facts, meter)
            except OutOfBudget as limit:
                return None, Outcome("timeout", [], limit=str(limit))

        try:
            with self._lock:
                value, outcome = attempt(() if assume else self._assumed)
                if assume and self._assumed:
                    plainly_needed = partial(self._plainly_needed, facts, meter)
                    value, outcome = with_fewest_assumptions((value, outcome), self._assumed, attempt, plainly_needed)
        except FragmentError as error:
            raise locate(error, [*self.lines, *sources], question) from None
        return value, self._labelled(outcome) if self._has_labels else outcome

    def _plainly_needed(self, facts: list[Formula], meter: Meter, outcome: Outcome, used: list[int]) -> list[int]:
        """Of several assumptions in a proof, those that z3 shows to be needed. That spares a solve for each."""
        if self._plain or self.semantics != "classical" or len(used) < 2 or not outcome.proof:
            return []
        from ifdns_dspy.logic.typed.indispensable import indispensable

        case = self._lowered.case(facts, outcome.proof[-1].formula)
        return indispensable(case, used, set(self._assumed) - set(used), meter)

    def _labelled(self, outcome: Outcome) -> Outcome:
        labels = {index: self.lines[index].label for index in outcome.support if index < len(self.lines)}
        proof = [replace(step, label=label) if (label := labels.get(step.premise)) else step for step in outcome.proof]  # type: ignore[arg-type]
        return replace(outcome, proof=proof)

    def _statements_of(self, question: Formula | Term, facts: list[Formula]) -> list[Statement]:
        """The statements of a case, with the question last."""
        case = [Statement(formula, index) for index, formula in enumerate(facts, len(self.lines))]
        case.append(Statement(question, CLAIM))  # type: ignore[arg-type]
        refuse_free_variables(case, self._is_known, self._capitals)
        return case

    def _prove(self, claim: Formula, facts: list[Formula], meter: Meter) -> Answer:
        case = self._statements_of(claim, facts)
        if self._plain and all(statement.is_plain for statement in case) and not self._calls_built_in(case):
            return None, self._plain.prove(case[-1], case[:-1], meter)
        from ifdns_dspy.logic.typed.engine import answer

        return None, answer(self._lowered.case(facts, claim), claim, meter)[1]

    def _work_out(self, term: Term, facts: list[Formula], meter: Meter) -> Answer:
        from ifdns_dspy.logic.typed.engine import answer

        self._statements_of(term, facts)
        case = self._lowered.case(facts, term)
        if isinstance(case.question, Const) and case.question.name not in self.signature.members:
            outcome = self._prove(TRUE, facts, meter)[1]  # a name that nothing gives a value
            return None, Outcome("unknown", [], unfixed=(term,)) if outcome.verdict == "true" else outcome
        return answer(case, term, meter)

    def _could(self, claim: Formula, facts: list[Formula], meter: Meter) -> Answer:
        from ifdns_dspy.logic.typed.engine import could

        if self.semantics == "closed-world" and (outcome := self._prove(claim, facts, meter)[1]).verdict != "unknown":
            return None, outcome
        self._statements_of(claim, facts)
        return None, could(self._lowered.case(facts, claim), claim, meter)


def prove(
    premises: Lines, claim: str | Formula, semantics: str | None = None, budget: int = BUDGET, seconds: float = SECONDS
) -> Outcome:
    """The verdict on one claim. For several, make a `Theory`."""
    return Theory(premises, semantics, budget, seconds).prove(claim)
