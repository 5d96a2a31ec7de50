"""Whether a reply is the model's whole answer to the whole prompt."""

import re

from dspy.lm15 import Request, Response

from ifdns_dspy.errors import ModelError

# The reasons for which a server says that a model ended by itself. DSPy reads one that it does not know as "stop".
_OWN_ENDS = re.compile("stop|eos|end|complete|tool|function", re.IGNORECASE)
# A gateway may pass on the maker's own word for the token limit.
_AT_LIMIT = re.compile(r"length|max_(\w+_)?tokens", re.IGNORECASE)
_SMALLEST_CONTEXT = 128


class ReplyLimitError(ModelError):
    """A reply stopped at its token limit. Its text is withheld, since the start of an answer can read as another."""

    def __init__(self, model: str) -> None:
        super().__init__(f"{model}: the reply was cut off at its token limit; raise --max-reply-tokens", transient=True)


def is_refused(response: Response) -> bool:
    """Whether a filter or the model itself withheld the reply, which asking again would not change."""
    return response.finish_reason == "content_filter" or any(part.type == "refusal" for part in response.message.parts)


def is_cut(response: Response) -> bool:
    """Whether the reply stopped at its token limit."""
    return response.finish_reason == "length" or _AT_LIMIT.match(_reason_given(response)) is not None


def flaw(response: Response) -> str | None:
    """Why `response` is no reply at all, whatever text it has."""
    if is_refused(response):
        return "the reply was withheld by a content filter or refused"
    if is_cut(response):
        return None
    if not _OWN_ENDS.match(reason := _reason_given(response)):
        return f"the server broke off its reply ({reason[:40]})"
    if response.tool_calls:
        return None
    has_content = any(part.type != "thinking" and getattr(part, "text", "?").strip() for part in response.message.parts)
    return None if has_content else "the reply was empty"


def _reason_given(response: Response) -> str:
    """Why the reply ended, in the server's own word."""
    if response.finish_reason == "error":
        return "error"
    match response.provider_data:
        case {"choices": [{"finish_reason": str(reason)}, *_]} | {"candidates": [{"finishReason": str(reason)}, *_]}:
            return reason or "stop"
    return "stop"


def shortfall(request: Request, response: Response) -> ModelError | None:
    """The error if the server read only part of the prompt, or the model wrote only part of its reply."""
    text = " ".join([str(request.system or ""), *(message.text or "" for message in request.messages)])
    fewest_tokens = min(len(text.split()), len(text) // 5)  # No tokenizer needs fewer.
    read = response.usage.input_tokens or 0
    if _SMALLEST_CONTEXT <= read < fewest_tokens:
        return ModelError(
            f"{request.model}: the server cut the prompt to {read:,} tokens, of more than {fewest_tokens:,}; give the "
            "model a longer context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384)",
            transient=True,
        )
    return ReplyLimitError(request.model) if is_cut(response) else None
