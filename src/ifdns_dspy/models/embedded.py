"""llama.cpp in this process, as a DSPy engine. Nothing is fetched or loaded before the first call."""

import asyncio
import functools
import hashlib
import os
import secrets
import threading
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from dspy.lm15 import ContextLengthError, InvalidRequestError, Message, Request, Response, Usage, response_to_events

from ifdns_dspy.errors import ModelError
from ifdns_dspy.models.kinds import EMBEDDED_PREFIX
from ifdns_dspy.models.sourced import SourcedLM

LOCAL_PREFIX = "local/"
DEFAULT_SOURCE = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_TOKENS = 8192
MAX_REPLY_TOKENS = 4096
PREFIX_CACHE_MIB = 1024


class EmbeddedLM(SourcedLM):
    """The model at `source`, a path or a hub id. It is not `chosen` when it only stands in as the default."""

    def __init__(self, source: str, chosen: bool = True, **settings: Any) -> None:
        self.chosen = chosen
        self.local = LocalModel(source)
        name = EMBEDDED_PREFIX + Path(source).name.removesuffix(".gguf")
        super().__init__(name, engine=self.local, async_engine=_AsyncEngine(self.local), **settings)

    def origin(self) -> str:
        return self.local.runtime.fingerprint

    def dump_state(self) -> dict[str, Any]:
        source = {"source": self.local.source, "chosen": self.chosen}
        return {"_dspy_lm_class": f"{__name__}.EmbeddedLM", **source, "cache": self.cache, **self.kwargs}

    @classmethod
    def restored(cls, state: dict[str, Any] | None) -> "EmbeddedLM | None":
        """The model that `state` describes, if any file may name it: the default, or weights that are on this disk."""
        match state:
            case {"source": str(source)} if source == DEFAULT_SOURCE or Path(source).expanduser().exists():
                names = ("chosen", "cache", "temperature", "max_tokens")
                return cls(source, **{name: state[name] for name in names if name in state})
        return None


class LocalModel:
    """The engine for a source. It finds its weights when they are first needed, and keeps to them."""

    supports_response_schema = True
    supported_params = frozenset({"temperature", "max_tokens", "response_format"})

    def __init__(self, source: str) -> None:
        self.source = source

    def __deepcopy__(self, memo: dict[int, Any]) -> "LocalModel":
        return self

    @functools.cached_property
    def runtime(self) -> "Runtime":
        from ifdns_dspy.models.weights import find_weights, parts_of

        parts = [Path(part) for part in parts_of(str(find_weights(self.source)))]
        with _LOADING:
            return _runtime_for(parts[0], _fingerprint(parts), sum(part.stat().st_size for part in parts))

    def complete(self, request: Request) -> Response:
        return self.runtime.complete(request)

    def stream(self, request: Request) -> Iterator[Any]:
        """The whole reply, as one piece."""
        yield from response_to_events(self.complete(request))


class _AsyncEngine:
    def __init__(self, engine: LocalModel) -> None:
        self.engine = engine

    async def complete(self, request: Request) -> Response:
        return await asyncio.to_thread(self.engine.complete, request)

    async def stream(self, request: Request) -> AsyncIterator[Any]:
        for event in response_to_events(await self.complete(request)):
            yield event


def _fingerprint(parts: list[Path]) -> str:
    """A hash of each file's metadata, which has the chat template, and of its last tensors."""
    digest = hashlib.sha256()
    for part in parts:
        if not part.is_file():
            raise ModelError(f"{part} is missing; a split model needs all its parts in one folder")
        with part.open("rb") as file:
            head = file.read(4 << 20)
            if not head.startswith(b"GGUF"):
                raise ModelError(f"{part} is not a GGUF file")
            file.seek(max(0, part.stat().st_size - (1 << 20)))
            digest.update(head + file.read())
    return digest.hexdigest()[:12]


class Runtime:
    """Serves one request at a time, and reuses the longest prefix that it has seen among recent prompts.

    A request's extensions may hold a `json_schema`, which the reply must then keep to.
    """

    def __init__(self, weights: Path, fingerprint: str, size: int) -> None:
        self.weights = weights
        self.fingerprint = fingerprint
        self.size = size
        self.reuse_prefixes = True
        self._lock = threading.Lock()

    @functools.cached_property
    def _server(self) -> Any:
        import xllamacpp

        llama: Any = xllamacpp  # A compiled module without type stubs.
        params = llama.CommonParams()
        params.model.path = str(self.weights)
        params.n_ctx = int(os.environ.get("IFDNS_CONTEXT", CONTEXT_TOKENS))
        params.n_parallel = 1
        params.cache_ram_mib = PREFIX_CACHE_MIB
        params.slot_prompt_similarity = 0.0  # Look through all saved prefixes, not just the last prompt.
        params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_ENABLED
        params.verbosity = -1
        params.warmup = params.ui = params.fit_params = False
        params.api_keys = [secrets.token_hex()]  # The library also listens on a loopback port: lock it.
        if threads := os.environ.get("IFDNS_THREADS"):
            params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(threads)
        try:
            return llama.Server(params)
        except RuntimeError as error:
            raise InvalidRequestError(f"cannot load {self.weights}: {error}") from error

    def complete(self, request: Request) -> Response:
        config = request.config
        messages = [{"role": message.role, "content": message.text} for message in request.messages]
        if request.system:
            messages.insert(0, {"role": "system", "content": str(request.system)})
        body = {
            "messages": messages,
            "max_tokens": config.max_tokens or MAX_REPLY_TOKENS,
            "temperature": config.temperature or 0,
            "cache_prompt": self.reuse_prefixes,
            **({} if config.temperature else {"top_k": 1}),
            **(config.extensions or {}),
        }
        if config.response_format:
            body["json_schema"] = config.response_format.get("schema", {"type": "object"})
        with self._lock:
            reply = self._server.handle_chat_completions(body)
        if error := reply.get("error"):
            kind = ContextLengthError if error["type"] == "exceed_context_size_error" else InvalidRequestError
            raise kind(error["message"])
        choice, usage = reply["choices"][0], reply["usage"]
        return Response(
            id=None,
            model=request.model,
            message=Message.assistant(choice["message"]["content"] or ""),
            finish_reason="length" if choice["finish_reason"] == "length" else "stop",
            usage=Usage(
                input_tokens=usage["prompt_tokens"],
                output_tokens=usage["completion_tokens"],
                cache_read_tokens=usage["prompt_tokens_details"]["cached_tokens"],
            ),
        )


_LOADING = threading.Lock()
_runtime_for = functools.cache(Runtime)
