"""Loading a model by name: the embedded one, a local GGUF file, a server, or anything that DSPy reaches."""

import os
import re
from typing import Any

import dspy

from ifdns_dspy.errors import InputError, ModelError
from ifdns_dspy.models.embedded import DEFAULT_SOURCE, LOCAL_PREFIX, EmbeddedLM
from ifdns_dspy.models.faults import explain
from ifdns_dspy.models.server import USUAL_ADDRESSES, server_lm

DEFAULT_MODEL = LOCAL_PREFIX + DEFAULT_SOURCE
TIMEOUT_SECONDS = 300


def model_name(name: str | None = None) -> str:
    """`name`, else the IFDNS_MODEL variable, else the embedded model. An API key alone never picks a provider."""
    return name or os.environ.get("IFDNS_MODEL") or DEFAULT_MODEL


def load_lm(
    name: str | None = None,
    api_base: str | None = None,
    cache: bool = True,
    temperature: float | None = None,
    max_reply_tokens: int | None = None,
) -> dspy.LM:
    """A `dspy.LM` for `name`: any DSPy model name, or `local/` and a hub id or path, fetched at its first call.

    With `api_base`, `name` is what that OpenAI-compatible server calls its model.
    """
    chosen = bool(name or os.environ.get("IFDNS_MODEL"))
    name = model_name(name)
    settings: dict[str, Any] = {"cache": cache, "temperature": temperature, "max_tokens": max_reply_tokens}
    if name.startswith(LOCAL_PREFIX):
        if api_base:
            raise InputError("--api-base needs --model, the name that the server knows its model by")
        return EmbeddedLM(name.removeprefix(LOCAL_PREFIX), chosen, **settings)
    provider, slash, _ = name.partition("/")
    if slash and not api_base and provider in USUAL_ADDRESSES:
        api_base = os.environ.get(f"{provider.removesuffix('_chat').upper()}_API_BASE") or USUAL_ADDRESSES[provider]
    try:
        if api_base:
            return server_lm(name, api_base, timeout=_timeout(), **settings)
        if re.match("azure(-chat)?[/:]", name):
            settings["api_key"] = _azure_key(name)
        return dspy.LM(name, timeout=_timeout(), **settings)
    except dspy.LMError as error:
        raise explain(error, None) from None


def _azure_key(name: str) -> str:
    """Without a key DSPy would walk Azure's chain of credentials, which asks the cloud's metadata address."""
    key = os.environ.get("AZURE_OPENAI_API_KEY") or os.environ.get("AZURE_API_KEY")
    if not key:
        raise ModelError(f"{name}: no API key; set AZURE_OPENAI_API_KEY or AZURE_API_KEY")
    return key


def _timeout() -> float:
    text = os.environ.get("IFDNS_TIMEOUT") or str(TIMEOUT_SECONDS)
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise InputError(f"IFDNS_TIMEOUT must be a positive number of seconds, not {text!r}")
    return float(text)
