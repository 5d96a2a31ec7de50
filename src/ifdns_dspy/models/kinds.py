"""Telling models apart, without loading a runtime."""

from typing import Any

EMBEDDED_PREFIX = "embedded/"


def is_embedded(lm: Any) -> bool:
    """Whether `lm` runs in this process, and so takes a grammar."""
    return getattr(lm, "model", "").startswith(EMBEDDED_PREFIX)


def is_chosen(lm: Any) -> bool:
    """Whether the user named `lm`. The embedded default, from a bare `load_lm()`, is not a choice."""
    return lm is not None and getattr(lm, "chosen", True)
