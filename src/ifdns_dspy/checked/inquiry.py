"""What a case that is not settled lacks: the missing facts, and the one input to ask for next."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ifdns_dspy.checked.inputs import Inputs
from ifdns_dspy.checked.missing import Facts, Missing
from ifdns_dspy.checked.translation import Translation, states_facts
from ifdns_dspy.checked.trials import Interview, Trials, Wanted, completed
from ifdns_dspy.logic import Atom, Compare, Const, Each, Formula, Func, Member, Not, Outcome, Term, negate
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.logic.typed.nodes import nodes_in

_MOST_RANKED = 24
_MOST_EXAMINED = 6
_MOST_TRIALS = 120  # for each input that is examined
_ANSWERS_SAMPLED = 3


class Need(NamedTuple):
    """An input without a value, and the rule that needs it, if any does."""

    input: Wanted
    rule: Entry | None


class Inquiry:
    def __init__(
        self, translation: Translation, claim: Formula | Term, given: Sequence[Formula], outcome: Outcome, assume: bool
    ) -> None:
        theory = translation.theory
        assumed = [index for index, line in enumerate(theory.lines) if line.assumed and not assume]
        self.inputs = Inputs(theory.without(assumed) if assumed else theory)
        self.theory = self.inputs.theory
        self.claim, self.given, self.outcome = claim, given, outcome
        self._asked = claim.body if isinstance(claim, Not) else claim
        self._translation = translation

    @cached_property
    def _search(self) -> Missing:
        return Missing(self.theory, self._translation.conclusions, self.claim, self.given, self._is_input)

    @cached_property
    def _required(self) -> set[str]:
        return self.inputs.required_for(self._asked.name) if isinstance(self._asked, Atom) else set()

    def _is_input(self, fact: Formula) -> bool:
        parts = self.inputs.parts_of(fact)
        return bool(parts) and all(part.name in self.inputs or part.name in self._required for part in parts)

    @cached_property
    def missing(self) -> dict[str, list[Facts]]:
        """Under "true" and "false", the smallest sets of facts that would make the claim so."""
        missing: dict[str, list[Facts]] = {"true": [], "false": []}
        verdict = self.outcome.verdict
        is_open = verdict == "unknown" or (self.outcome.by_failure and verdict != "contradictory")
        if is_open and not isinstance(self.claim, Term):
            goals = {"true": self.claim, "false": negate(self.claim)}
            missing |= {wanted: self._search.sets(goal) for wanted, goal in goals.items() if wanted != verdict}
        return missing

    @cached_property
    def need(self) -> Need | None:
        """The input that does most to settle an "unknown", or None if no answer could settle it."""
        if self.outcome.verdict != "unknown":
            return None
        if self.outcome.needs:
            return self._by_trial() or self._by_missing_facts()
        if isinstance(self.claim, Term):
            return None
        return self._by_missing_facts() or (self._by_trial() if self._may_have_missed_some() else None)

    def _by_missing_facts(self) -> Need | None:
        """Each fact in a smallest set can change the verdict. A set counts for half as much with each fact in it."""
        if isinstance(self.claim, Term):
            return None
        weights: Counter[Wanted] = Counter()
        first: dict[Wanted, tuple[Formula, Facts]] = {}
        for goal, sets in ((self.claim, self.missing["true"]), (negate(self.claim), self.missing["false"])):
            for facts in (facts for facts in sets if all(map(self._is_input, facts))):
                for part in dict.fromkeys(part for fact in facts for part in self._open_parts(fact)):
                    weights[part] += 2 ** -len(facts)
                    first.setdefault(part, (goal, facts))
        if not weights:
            return None
        ((wanted, _),) = weights.most_common(1)
        outcome = self._search.outcome(*first[wanted])
        return Need(wanted, self._rule_for(wanted, outcome.support if outcome else ()))

    def _open_parts(self, fact: Formula) -> list[Atom | Func | Const]:
        parts = self.inputs.parts_of(fact)
        if len(parts) == 1:
            return parts
        return [part for part in parts if self.theory.value(part, self.given)[0] is None]

    def _may_have_missed_some(self) -> bool:
        """Whether the search for missing facts could have overlooked an input, as it does one inside a sum."""
        if self._search.was_cut_short or self.theory.signature.inputs:
            return True
        sets = [*self.missing["true"], *self.missing["false"]]
        facts = [self.claim, *(fact for facts in sets for fact in facts)]
        return any(isinstance(part, Compare) for fact in facts for part in nodes_in(fact))

    @cached_property
    def _trials(self) -> Trials:
        trials = Trials(self.inputs)
        for formula in [self.claim, *self.given]:
            trials.note(formula)
        return trials

    def _by_trial(self) -> Need | None:
        """The best input for which two answers give different ends in some case."""
        interview = Interview(self.inputs, self.claim)
        needs = [wanted for wanted in self.outcome.needs or interview.needs(self.given) if self._may_ask(wanted)]
        firsts = {getattr(wanted, "name", ""): wanted for wanted in reversed(needs)}.values()
        ranked = [wanted for wanted in needs if wanted in firsts][:_MOST_RANKED]  # One bag's weight stands for all.
        if ranked[1:]:
            ranked.sort(key=lambda wanted: self._left_after(wanted, interview))
        for wanted in [*ranked, *(wanted for wanted in needs if wanted not in ranked)][:_MOST_EXAMINED]:
            if (support := self._changed_by(wanted)) is not None:
                return Need(wanted, self._rule_for(wanted, support))
        if ranked and self._may_be_settled(needs):
            return Need(ranked[0], self._rule_for(ranked[0], ()))
        return None

    def _may_ask(self, wanted: Wanted) -> bool:
        """The question is not handed back to whoever asked it, unless it is declared as theirs to answer."""
        return wanted != self._asked or bool(self.theory.signature.inputs)

    def _left_after(self, wanted: Wanted, interview: Interview) -> float:
        """How many inputs an answer leaves to ask for, on average. A list comes first, as it brings inputs with it."""
        if isinstance(wanted, Const) and self.inputs.is_listed(wanted.name):
            return -1
        answers = self._trials.answers(wanted, self.given)
        sampled = answers[:: max(len(answers) // _ANSWERS_SAMPLED, 1)]
        return sum(len(interview.needs([*self.given, answer])) for answer in sampled) / len(sampled)

    def _changed_by(self, wanted: Wanted) -> tuple[int, ...] | None:
        """The premises that settle a case whose end turns on `wanted`, if such a case is found."""
        interview = Interview(self.inputs, self.claim)
        for case in completed([interview], self._trials, self.given, _MOST_TRIALS, but=wanted):
            ends: dict[object, list[Formula]] = {}
            for facts in ([*case, answer] for answer in self._trials.answers(wanted, case)):
                if further := interview.needs(facts):
                    ends[frozenset(further)] = facts
                elif (end := interview.end(facts)).is_possible:
                    ends[end] = facts
                if len(ends) > 1:
                    return tuple(index for each in ends.values() for index in self._support(each))
        return None

    def _support(self, facts: Sequence[Formula]) -> tuple[int, ...]:
        if isinstance(self.claim, Term):
            return self.theory.value(self.claim, facts)[1].support
        return self.theory.prove(self.claim, facts).support

    def _may_be_settled(self, needs: Sequence[Wanted]) -> bool:
        """False only if every run of answers is known to end with no verdict."""
        interview = Interview(self.inputs, self.claim)
        if not self.outcome.undefined and not all(map(self._trials.covers, needs)):
            return True
        cases = completed([interview], self._trials, self.given, _MOST_TRIALS)
        is_settled = any(interview.end(case).verdict in ("true", "false") for case in cases)
        return is_settled or interview.asked >= _MOST_TRIALS

    def _rule_for(self, wanted: Wanted, support: Sequence[int]) -> Entry | None:
        """A rule that mentions `wanted`: one of the premises in `support`, if it can be, and not an assumed one."""
        lines = self.theory.lines
        rules = [lines[index] for index in support if index < len(lines)] + lines
        assert isinstance(wanted, Atom | Func | Const)
        users = (rule for rule in rules if isinstance(rule, Entry) and _mentions(rule, wanted.name))
        first = None
        for rule in (rule for rule in users if not states_facts(rule)):
            if not rule.assumed:
                return rule
            first = first or rule
        return first


def _mentions(rule: Entry, name: str) -> bool:
    for part in nodes_in(rule.formula) if rule.formula else ():
        match part:
            case Atom(used) | Func(used) | Const(used) | Member(_, used) if used == name:
                return True
            case Each(_, ranges) if any(domain == name for _, domain in ranges):
                return True
    return False
