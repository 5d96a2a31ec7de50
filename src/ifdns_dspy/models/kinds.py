"""Telling models apart."""

from typing import Any

EMBEDDED_PREFIX = "embedded/"
SMALL_WEIGHTS_BYTES = 1_000_000_000


def is_embedded(lm: Any) -> bool:
    """Whether `lm` runs in this process, and so takes a grammar."""
    return getattr(lm, "model", "").startswith(EMBEDDED_PREFIX)


def is_chosen(lm: Any) -> bool:
    """Whether the user named `lm`. The embedded default, from a bare `load_lm()`, is not a choice."""
    return lm is not None and getattr(lm, "chosen", True)


def may_loop(lm: Any) -> bool:
    """Whether the embedded model `lm` is so small that it often repeats itself without end."""
    return lm.engine.runtime.size < SMALL_WEIGHTS_BYTES


def identity(lm: Any) -> str:
    """The name of `lm` in a run's record. For weights that the user chose it holds their fingerprint."""
    if lm is None:
        return "none"
    return f"{lm.model}-{lm.origin()}" if is_embedded(lm) and is_chosen(lm) else lm.model
