"""One clear line for each way in which a model call fails."""

import os
import re

import dspy

from ifdns_dspy.errors import ModelError

LONGEST_WAIT_SECONDS = 120

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
# DSPy gives these no class of their own when they come from vLLM or llama.cpp, or from its HTTP client.
_TOO_LONG = re.compile("context (length|size|window)|maximum model length", re.IGNORECASE)
_BROKE_OFF = re.compile("(read|write) timed out|connection (closed|reset)|closed (the )?connection", re.IGNORECASE)


def explain(error: dspy.LMError, lm: dspy.BaseLM | None) -> ModelError:
    """The `ModelError` for DSPy's `error`, with no key in it."""
    settings = lm.kwargs if lm else {}
    model = lm.model if lm else error.model
    detail = " ".join((error.message or type(error).__name__).partition("To fix:")[0].split())
    for name, value in [*os.environ.items(), *settings.items()]:
        if _SECRET_NAME.search(name) and isinstance(value, str) and len(value) >= 8:
            detail = detail.replace(value, "[hidden]")
    too_long, detail = _TOO_LONG.search(detail), detail[:300]
    match error:
        case dspy.LMAuthError():
            return ModelError(f"{model}: the API key was refused; check the provider's key variable")
        case dspy.LMInvalidRequestError() if isinstance(error, dspy.ContextWindowExceededError) or too_long:
            return ModelError(f"{model}: the prompt is longer than the model's context ({detail})", transient=True)
        case dspy.LMUnsupportedModelError():
            return ModelError(f"{model}: unknown model ({detail})")
        case dspy.LMTransportError() if _BROKE_OFF.search(detail):
            return ModelError(f"{model}: no reply after retries ({detail.partition(';')[0]})", transient=True)
        case dspy.LMTransportError():
            where = re.sub(r"//[^/@]*@", "//", str(settings.get("api_base") or "the provider"))
            return ModelError(f"{model}: cannot reach {where} ({detail})")
        case dspy.LMRateLimitError() | dspy.LMServerError() | dspy.LMTimeoutError():
            return ModelError(f"{model}: no reply after retries ({detail})", transient=True)
        case _:
            return ModelError(f"{model}: {detail}")


def refuses(error: dspy.LMError, setting: str) -> bool:
    """Whether `error` blames the request's "temperature" or "max_tokens". vLLM counts the latter into its context."""
    if not isinstance(error, dspy.LMInvalidRequestError | dspy.LMUnsupportedFeatureError):
        return False
    blame = {"temperature": "temperature", "max_tokens": r"max_(\w+_)?tokens|(completion|output) tokens|the completion"}
    return re.search(blame[setting], error.message or "") is not None


def seconds_to_wait(error: dspy.LMError, attempt: int) -> float | None:
    """How long to wait before asking again, counting attempts from 0. None if that would not help."""
    timed_out = isinstance(error, dspy.LMTimeoutError) or "timed out" in (error.message or "")
    if not dspy.is_retryable_lm_error(error) or (timed_out and attempt > 0):
        return None
    seconds = error.retry_after if error.retry_after is not None else 2.0**attempt
    return seconds if seconds <= LONGEST_WAIT_SECONDS else None
