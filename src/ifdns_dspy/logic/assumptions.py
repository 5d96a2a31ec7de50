"""Resting an answer on no more assumptions than it needs."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ifdns_dspy.logic.needed import minimize
from ifdns_dspy.logic.outcome import Answer, Outcome


def with_fewest_assumptions(
    full: Answer,
    assumed: list[int],
    attempt: Callable[[Collection[int]], Answer],
    plainly_needed: Callable[[Outcome, list[int]], Collection[int]],
) -> Answer:
    """The same answer on as few assumptions as will do. A proof without any also beats a conflict with some.

    `full` is the answer with all of the `assumed` premises, and `attempt` gives the one with some left out.
    `plainly_needed` gives some of the assumptions in a proof that it cannot do without, which saves trying those.
    """
    verdict = full[1].verdict
    used = [index for index in assumed if index in full[1].support or full[1].by_failure]
    if not used and verdict != "timeout":
        return full
    needed = set(plainly_needed(full[1], used)) if verdict in ("true", "false") else set()
    bare = None if needed else attempt(assumed)
    if bare and _is_as_good(bare, full):
        return bare
    answers = [full]

    def suffices(kept: list[int]) -> list[int] | None:
        if not needed.issubset(kept):
            return None
        value, outcome = bare if bare and not kept else attempt(set(assumed) - set(kept))
        if (value, outcome.verdict) != (full[0], verdict):
            return None
        answers.append((value, outcome))
        return kept

    kept = minimize(used, suffices)
    value, outcome = answers[-1]
    return value, replace(outcome, support=tuple(sorted({*outcome.support, *kept})), assumptions=tuple(kept))


def _is_as_good(bare: Answer, full: Answer) -> bool:
    verdict = full[1].verdict
    is_proved = bare[1].verdict in ("true", "false") and not bare[1].by_failure
    return (bare[0], bare[1].verdict) == (full[0], verdict) or (is_proved and verdict in ("contradictory", "timeout"))
