"""Why not? The smallest sets of missing facts that would settle a claim."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, count, islice

from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.english.wording import English
from ifdns_dspy.logic import Atom, Const, Formula, FragmentError, Not, Term, Theory, conjoin, negate, prove, subformulas
from ifdns_dspy.logic.backward import Conclusions, clauses_of, instances, subject
from ifdns_dspy.logic.names import names_in
from ifdns_dspy.logic.operations import is_literal

MOST_SETS = 5
_MOST_CANDIDATES = 150
_LARGEST_SET_SEARCHED = 8

Facts = tuple[Formula, ...]


def missing_facts(theory: Theory, conclusions: Conclusions, goal: Formula, given: Sequence[Formula]) -> list[Facts]:
    """Sets of facts that would each prove `goal`, smallest first. No part of a set would do, and none is `goal`.

    Candidates come from reading the rules backwards, and the prover confirms each one.
    """
    names = names_in([goal, *given, *theory.premises])
    individuals: list[Term] = [Const(name.text) for name in names if name.kind == "constant"]

    @cache
    def proves(claim: Formula, facts: Facts = ()) -> bool:
        with suppress(FragmentError):
            return theory.prove(claim, [*given, *facts]).verdict == "true"
        return False

    def lacking(conditions: Sequence[Formula]) -> Facts:
        return tuple(dict.fromkeys(condition for condition in conditions if not proves(condition)))

    def candidates() -> Iterator[Facts]:
        """Fewest facts first. Each fact in a candidate may give way to the conditions of a rule that gives it."""
        order = count()
        clauses = clauses_of(negate(goal), closed=False)
        starts = [each for clause in clauses for each in instances([part.denial for part in clause], individuals)]
        pending = sorted((len(facts), next(order), facts) for facts in map(lacking, starts))
        seen: set[frozenset[Formula]] = set()
        while pending and len(seen) < _MOST_CANDIDATES:
            *_, facts = heapq.heappop(pending)
            if frozenset(facts) in seen:
                continue
            seen.add(frozenset(facts))
            yield facts
            for place, fact in enumerate(facts):
                for _, ways in conclusions.ways(fact, individuals):
                    for conditions in ways:
                        if goal not in conditions and negate(goal) not in conditions:
                            deeper = lacking([*facts[:place], *conditions, *facts[place + 1 :]])
                            heapq.heappush(pending, (len(deeper), next(order), deeper))

    def smallest_part(facts: Facts) -> Facts | None:
        if theory.semantics == "closed-world":  # more facts may prove less, so every part must be tried
            sizes = range(1, len(facts) + 1) if len(facts) <= _LARGEST_SET_SEARCHED else ()
            return next((part for size in sizes for part in combinations(facts, size) if proves(goal, part)), None)
        for fact in facts:
            rest = tuple(other for other in facts if other != fact)
            facts = rest if proves(goal, rest) else facts
        return facts

    found: dict[frozenset[Formula], Facts] = {}
    for facts in candidates():
        if len(found) >= 2 * MOST_SETS:
            break
        is_new = goal not in facts and not any(known <= set(facts) for known in found)
        if is_new and all(map(is_literal, facts)) and proves(goal, facts) and (part := smallest_part(facts)):
            found.setdefault(frozenset(part), part)
    ranked = sorted(found.values(), key=lambda facts: (len(facts), sum(map(conclusions.is_concluded, facts))))
    weakest = (facts for facts in ranked if not any(_asks_more(facts, other) for other in ranked))
    return list(islice(weakest, MOST_SETS))


def _asks_more(facts: Facts, other: Facts) -> bool:
    """Whether `facts` only tighten the thresholds in `other`, as `age(ann) < 3` does `age(ann) < 26`."""
    differing = set(facts) ^ set(other)
    if not differing or any(isinstance(part, Atom) for fact in differing for part in subformulas(fact)):
        return False
    if {subject(fact) for fact in facts} != {subject(fact) for fact in other}:
        return False
    return prove(facts, conjoin(other)).verdict == "true" and prove(other, conjoin(facts)).verdict != "true"


def next_question(translation: Translation, sets: Sequence[Facts], needs: Sequence[Formula | Term]) -> str | None:
    """A question about the first missing fact that no rule concludes."""
    facts = [fact for each in sorted(sets, key=len) for fact in each if not translation.conclusions.is_concluded(fact)]
    wanted = next(iter([*needs, *facts]), None)
    if wanted is None:
        return None
    english = English("", translation.glosses)
    if isinstance(wanted, Term):
        return f"What is {english.term(wanted)}?"
    return f"Is it the case that {english.clause(wanted.body if isinstance(wanted, Not) else wanted)}?"
