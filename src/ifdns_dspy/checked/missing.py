"""Why not? The smallest sets of missing facts that would settle a claim."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations, count, groupby, islice

from ifdns_dspy.logic import Atom, Const, Formula, FragmentError, Outcome, Term, Theory, conjoin, negate, prove
from ifdns_dspy.logic.backward import Conclusions, clauses_of, instances, subject
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import is_literal, subformulas

MOST_SETS = 5
_MOST_CANDIDATES = 150
_LARGEST_SET_SEARCHED = 8

Facts = tuple[Formula, ...]


class Missing:
    """Finds the sets of facts that a case lacks. `is_input` tells the facts that a case can supply from the others.

    Candidates come from reading the rules backwards, and the prover confirms each one.
    """

    def __init__(
        self,
        theory: Theory,
        conclusions: Conclusions,
        claim: Formula | Term,
        given: Sequence[Formula],
        is_input: Callable[[Formula], bool],
    ) -> None:
        self.theory = theory
        self.conclusions = conclusions
        self.claim = claim
        self.given = given
        self.is_input = cache(is_input)
        self.was_cut_short = False
        self._outcomes: dict[tuple[Formula, Facts], Outcome | None] = {}

    def outcome(self, claim: Formula, facts: Facts = ()) -> Outcome | None:
        if (claim, facts) not in self._outcomes:
            self._outcomes[claim, facts] = None
            with suppress(FragmentError):
                self._outcomes[claim, facts] = self.theory.prove(claim, [*self.given, *facts])
        return self._outcomes[claim, facts]

    def _proves(self, claim: Formula, facts: Facts = ()) -> bool:
        outcome = self.outcome(claim, facts)
        return outcome is not None and outcome.verdict == "true"

    def sets(self, goal: Formula) -> list[Facts]:
        """Sets of facts that would each prove `goal`, smallest first. No part of a set would do, and none is `goal`.

        They hold inputs alone, if any such set will do, and otherwise as few other facts as the rules allow.
        """
        found = self._confirmed(goal, (facts for facts in self._candidates(goal) if not self._count_derived(facts)))
        if not found:
            direct = sorted(self._candidates(goal, as_written=True), key=self._count_derived)
            for _, alike in groupby(direct, self._count_derived):
                if found := self._confirmed(goal, alike):
                    break
        ranked = sorted(found, key=len)
        weakest = (facts for facts in ranked if not any(_asks_more(facts, other) for other in ranked))
        return list(islice(weakest, MOST_SETS))

    def _count_derived(self, facts: Facts) -> int:
        return sum(not self.is_input(fact) for fact in facts)

    @cached_property
    def _individuals(self) -> list[Term]:
        names = names_in([self.claim, *self.given, *self.theory.premises])
        return [Const(name.text) for name in names if name.kind == "constant"]

    def _candidates(self, goal: Formula, as_written: bool = False) -> Iterator[Facts]:
        """Fewest facts first. The first that a rule can give, and that is no input, gives way to its conditions."""
        individuals = self._individuals
        order = count()
        clauses = clauses_of(negate(goal), closed=False)
        starts = [each for clause in clauses for each in instances([part.denial for part in clause], individuals)]
        pending = sorted((len(facts), next(order), facts) for facts in map(self._lacking, starts))
        seen: set[frozenset[Formula]] = set()
        while pending and len(seen) < _MOST_CANDIDATES:
            *_, facts = heapq.heappop(pending)
            if frozenset(facts) in seen:
                continue
            seen.add(frozenset(facts))
            yield facts
            for place, fact in enumerate(facts):
                if fact != goal and self.is_input(fact):
                    continue
                rules = self.conclusions.ways(fact, individuals, as_written)
                ways = [each for _, some in rules for each in some if goal not in each and negate(goal) not in each]
                for conditions in ways:
                    deeper = self._lacking([*facts[:place], *conditions, *facts[place + 1 :]])
                    heapq.heappush(pending, (len(deeper), next(order), deeper))
                if ways:
                    break
        self.was_cut_short |= bool(pending)

    def _lacking(self, conditions: Sequence[Formula]) -> Facts:
        return tuple(dict.fromkeys(condition for condition in conditions if not self._proves(condition)))

    def _confirmed(self, goal: Formula, candidates: Iterable[Facts]) -> list[Facts]:
        found: dict[frozenset[Formula], Facts] = {}
        for facts in candidates:
            is_new = goal not in facts and not any(known <= set(facts) for known in found)
            is_enough = is_new and all(map(is_literal, facts)) and self._proves(goal, facts)
            if is_enough and (part := self._smallest_part(goal, facts)):
                found.setdefault(frozenset(part), part)
            if len(found) >= 2 * MOST_SETS:
                break
        return list(found.values())

    def _smallest_part(self, goal: Formula, facts: Facts) -> Facts | None:
        if self.theory.semantics == "closed-world":  # more facts may prove less, so every part must be tried
            sizes = range(1, len(facts) + 1) if len(facts) <= _LARGEST_SET_SEARCHED else ()
            parts = (part for size in sizes for part in combinations(facts, size))
            return next((part for part in parts if self._proves(goal, part)), None)
        for fact in facts if facts[1:] else ():
            rest = tuple(other for other in facts if other != fact)
            facts = rest if self._proves(goal, rest) else facts
        return facts


def _asks_more(facts: Facts, other: Facts) -> bool:
    """Whether `facts` only tighten the thresholds in `other`, as `age(ann) < 3` does `age(ann) < 26`."""
    differing = set(facts) ^ set(other)
    if not differing or any(isinstance(part, Atom) for fact in differing for part in subformulas(fact)):
        return False
    if {subject(fact) for fact in facts} != {subject(fact) for fact in other}:
        return False
    return prove(facts, conjoin(other)).verdict == "true" and prove(other, conjoin(facts)).verdict != "true"
