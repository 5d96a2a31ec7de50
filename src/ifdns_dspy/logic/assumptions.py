"""Resting an answer on no more assumptions than it needs."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ifdns_dspy.logic.needed import minimize
from ifdns_dspy.logic.outcome import Answer


def with_fewest_assumptions(full: Answer, assumed: list[int], attempt: Callable[[Collection[int]], Answer]) -> Answer:
    """The same answer on as few assumptions as will do. A proof without any also beats a conflict with some.

    `full` is the answer with all of the `assumed` premises, and `attempt` gives the one with some left out.
    """
    verdict = full[1].verdict
    used = [index for index in assumed if index in full[1].support or full[1].by_failure]
    if not used and verdict != "timeout":
        return full
    bare = attempt(assumed)
    is_proved = bare[1].verdict in ("true", "false") and not bare[1].by_failure
    if (bare[0], bare[1].verdict) == (full[0], verdict) or (is_proved and verdict in ("contradictory", "timeout")):
        return bare
    answers = [full]

    def suffices(kept: list[int]) -> list[int] | None:
        value, outcome = attempt(set(assumed) - set(kept)) if kept else bare
        if (value, outcome.verdict) != (full[0], verdict):
            return None
        answers.append((value, outcome))
        return kept

    kept = minimize(used, suffices)
    value, outcome = answers[-1]
    return value, replace(outcome, support=tuple(sorted({*outcome.support, *kept})), assumptions=tuple(kept))
