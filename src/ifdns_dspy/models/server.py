"""A model behind an OpenAI-compatible address: Ollama, LM Studio, llama.cpp, vLLM or a gateway."""

import os
from typing import Any
from urllib.parse import urlsplit

from ifdns_dspy.errors import InputError
from ifdns_dspy.models.sourced import SourcedLM

SERVER_PREFIX = "hosted_vllm/"
"""DSPy's route for any server that speaks chat completions."""

USUAL_ADDRESSES = {
    "ollama": "http://localhost:11434",
    "ollama_chat": "http://localhost:11434",
    "lm_studio": "http://localhost:1234",
}


class ServerLM(SourcedLM):
    """The only key that it sends is IFDNS_API_KEY, whatever provider its name suggests."""

    def __init__(self, model: str, **settings: Any) -> None:
        # Given no key, DSPy would look for one among the provider's variables.
        settings = {"model_type": "chat", "api_key": os.environ.get("IFDNS_API_KEY") or "none", **settings}
        super().__init__(model, **settings)

    @property
    def supports_response_schema(self) -> bool:
        """All the usual servers can hold a reply to a schema, which DSPy's JSON adapter then sends."""
        return True

    @property
    def supported_params(self) -> set[str]:
        return super().supported_params | {"response_format"}

    def origin(self) -> str:
        return str(self.kwargs["api_base"])


def server_lm(name: str, api_base: str, **settings: Any) -> ServerLM:
    """The model that the server knows as `name`. A prefix that only names a kind of server is not part of it."""
    kind, slash, rest = name.partition("/")
    if slash and (kind in USUAL_ADDRESSES or kind + slash == SERVER_PREFIX):
        name = rest
    if not name:
        raise InputError(f"--model needs the model's name after {kind}/")
    return ServerLM(SERVER_PREFIX + name, api_base=_api_root(api_base), **settings)


def _api_root(address: str) -> str:
    """The address to which /chat/completions is added.

    >>> _api_root("http://localhost:11434/"), _api_root("https://example.org/api/v2/chat/completions")
    ('http://localhost:11434/v1', 'https://example.org/api/v2')
    """
    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise InputError(f"--api-base is not an address: {error}") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("--api-base must start with http:// or https:// and a host")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1").geturl()
