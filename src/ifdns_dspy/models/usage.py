"""The count of what a program spends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import dspy
from dspy.clients.costs import estimate_cost

from ifdns_dspy.models.server import SERVER_PREFIX

_probing = ContextVar("probing", default=False)


class _Tally(list[Any]):
    """A module history that adds calls up and keeps none."""

    def __init__(self) -> None:
        counts = ("calls", "input_tokens", "output_tokens", "reused_tokens", "cached_calls")
        self.usage: dict[str, Any] = {**dict.fromkeys(counts, 0), "cost": 0.0}
        self.is_of_a_probe = _probing.get()

    def append(self, entry: dict[str, Any]) -> None:
        tokens = entry["response"].usage
        sent, received = tokens.input_tokens or 0, tokens.output_tokens or 0
        cached = not entry["usage"] and tokens.input_tokens is not None
        if _probing.get() and not self.is_of_a_probe:
            counts = {"probe_calls": 1, "probe_tokens": sent + received}
        else:
            counts = {"calls": 1, "input_tokens": sent, "output_tokens": received}
            counts |= {"reused_tokens": tokens.cache_read_tokens or 0, "cached_calls": int(cached)}
        for name, count in {**counts, "cost": 0.0 if cached else _cost(entry)}.items():
            self.usage[name] = self.usage.get(name, 0) + count


def _cost(entry: dict[str, Any]) -> float:
    """What the provider says that a call cost, as OpenRouter does, else DSPy's estimate."""
    match entry["response"].provider_data:
        case {"usage": {"cost": int(dollars) | float(dollars)}}:
            return dollars
    # A gateway calls its models like "openai/gpt-4o", and mostly charges the maker's price.
    maker, slash, name = entry["model"].removeprefix(SERVER_PREFIX).partition("/")
    if not entry["cost"] and entry["model"].startswith(SERVER_PREFIX) and slash:
        return estimate_cost(entry["response"], provider=maker, requested_model=name)[0] or 0.0
    return entry["cost"] or 0.0


@contextmanager
def metered() -> Iterator[dict[str, Any]]:
    """Yield a dict that counts the model calls made in the block.

    Calls answered from DSPy's cache count too, so that the figures repeat; only `cost` leaves them out.
    `reused_tokens` is the part of `input_tokens` that the model took from its prefix cache.
    """
    # DSPy adds each call, with its cost, to the history of every module on the call stack.
    meter, tally = dspy.Module(), _Tally()
    meter.history = tally
    with dspy.context(
        caller_modules=[*(dspy.settings.caller_modules or []), meter],
        disable_history=False,
        max_history_size=max(1, dspy.settings.max_history_size),
    ):
        yield tally.usage


@contextmanager
def probing() -> Iterator[None]:
    """Count the block's calls apart, as `probe_calls` and `probe_tokens`: they test a model, and serve no question."""
    token = _probing.set(True)
    try:
        yield
    finally:
        _probing.reset(token)
