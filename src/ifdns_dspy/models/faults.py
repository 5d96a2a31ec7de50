"""One clear line for each way in which a model call fails, and whether to try again."""

import json
import os
import re
import traceback

import dspy

from ifdns_dspy.errors import ModelError
from ifdns_dspy.models.server import ServerLM

LONGEST_WAIT_SECONDS = 120

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
# DSPy gives these no class of their own when they come from vLLM or llama.cpp, or from its HTTP client.
_TOO_LONG = re.compile("context (length|size|window)|maximum model length", re.IGNORECASE)
_BROKE_OFF = re.compile("(read|write) timed out|connection (closed|reset)|closed (the )?connection", re.IGNORECASE)
_MODERATED = re.compile("moderat|flagged|content.(filter|management|policy)", re.IGNORECASE)
_DELAY_IN_BODY = re.compile(r'(?:"retryDelay":\s*"|retry in )(\d+(?:\.\d+)?)s')
_CLIENTS_ADVICE = re.compile("To fix:|credential came from:")
_BLAME = {"temperature": "temperature", "max_tokens": r"max_(\w+_)?tokens|(completion|output) tokens|the completion"}


def explain(error: dspy.LMError, lm: dspy.BaseLM | None) -> ModelError:
    """The `ModelError` for DSPy's `error`, with no key in it."""
    settings = lm.kwargs if lm else {}
    model = lm.model if lm else error.model
    message = " ".join(_CLIENTS_ADVICE.split(_message(error))[0].split())
    for name, value in [*os.environ.items(), *settings.items()]:
        if _SECRET_NAME.search(name) and isinstance(value, str) and len(value) >= 8:
            message = message.replace(value, "[hidden]")
    detail, delay = message[:300], _delay(error) or 0
    match error:
        case dspy.LMAuthError() | dspy.LMInvalidRequestError() if _MODERATED.search(message):
            return ModelError(f"{model}: the provider's content filter refused the text ({detail})", transient=True)
        case dspy.LMAuthError() if error.status == 403:
            return ModelError(f"{model}: access was denied ({detail})")
        case dspy.LMAuthError():
            variable = "IFDNS_API_KEY" if isinstance(lm, ServerLM) else "the provider's key variable"
            return ModelError(f"{model}: the API key was refused; check {variable}")
        case dspy.LMInvalidRequestError() if isinstance(error, dspy.ContextWindowExceededError) or _TOO_LONG.search(
            message
        ):
            return ModelError(f"{model}: the prompt is longer than the model's context ({detail})", transient=True)
        case dspy.LMUnsupportedModelError():
            return ModelError(f"{model}: unknown model ({detail})")
        case dspy.LMTransportError() if _BROKE_OFF.search(detail):
            return ModelError(f"{model}: no reply after retries ({detail.partition(';')[0]})", transient=True)
        case dspy.LMTransportError():
            where = re.sub(r"//[^/@]*@", "//", str(settings.get("api_base") or "the provider"))
            return ModelError(f"{model}: cannot reach {where} ({detail})")
        case _ if delay > LONGEST_WAIT_SECONDS:
            return ModelError(f"{model}: the provider asks for a wait of {delay:,.0f} seconds ({detail})")
        case dspy.LMRateLimitError() | dspy.LMServerError() | dspy.LMTimeoutError():
            return ModelError(f"{model}: no reply after retries ({detail})", transient=True)
        case _:
            return ModelError(f"{model}: {detail}")


def refuses(error: dspy.LMError, setting: str) -> bool:
    """Whether `error` blames the request's "temperature" or "max_tokens". vLLM counts the latter into its context."""
    is_refusal = isinstance(error, dspy.LMInvalidRequestError | dspy.LMUnsupportedFeatureError)
    return is_refusal and re.search(_BLAME[setting], _message(error)) is not None


def seconds_to_wait(error: dspy.LMError, attempt: int) -> float | None:
    """How long to wait before asking again, counting attempts from 0. None if that would not help."""
    timed_out = isinstance(error, dspy.LMTimeoutError) or "timed out" in _message(error)
    if not dspy.is_retryable_lm_error(error) or (timed_out and attempt > 0):
        return None
    delay = _delay(error)
    if delay is None:
        return min(2.0**attempt, LONGEST_WAIT_SECONDS)
    return delay if delay <= LONGEST_WAIT_SECONDS else None


def _delay(error: dspy.LMError) -> float | None:
    """The wait that the provider asks for: in a header, or like Gemini in the body."""
    if error.retry_after is not None:
        return error.retry_after
    found = _DELAY_IN_BODY.search(f"{_body(error)} {error.message}")
    return float(found[1]) if found else None


def _message(error: dspy.LMError) -> str:
    """DSPy reads only `error.message` in a body. An older vLLM has `message` at the top, and FastAPI `detail`."""
    try:
        body = json.loads(_body(error))
    except ValueError:
        body = None
    match body:
        case {"message": str(text)} | {"detail": str(text)} if "error" not in body:
            return text
    return error.message or type(error).__name__


def _body(error: dspy.LMError) -> str:
    """The body of the HTTP response behind `error`. DSPy keeps it nowhere but in the frame that raised."""
    frames = traceback.walk_tb(error.__cause__.__traceback__ if error.__cause__ else None)
    values = [value for frame, _ in frames for value in frame.f_locals.values()]
    responses = [value for value in values if type(value).__name__ == "HttpResponse"]
    return responses[-1].text() if responses else ""
