"""What stands between a predictor and any model: defaults, retries, and the refusal of a partial reply."""

import copy
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

import dspy
from dspy.lm15 import Request, Response

from ifdns_dspy.errors import ModelError
from ifdns_dspy.models.faults import explain, refuses, seconds_to_wait
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.models.replies import flaw, is_refused, shortfall
from ifdns_dspy.models.usage import metered

SERVER_REPLY_TOKENS = 8192
"""A server sets no limit of its own, so a model that loops would write on until the call times out."""

_REFUSED: dict[tuple[str, Any], set[str]] = defaultdict(set)
_OWN = ("lm", "copy", "__class__", "__call__", "__deepcopy__", "_whole_reply", "_with_defaults", "_with_retries")


def guarded(lm: dspy.BaseLM) -> dspy.BaseLM:
    return lm if isinstance(lm, _Guard) else _Guard(lm)


def unguarded(lm: dspy.BaseLM | None) -> dspy.BaseLM | None:
    return lm.lm if isinstance(lm, _Guard) else lm


class _Guard(dspy.BaseLM):
    """`lm` in every respect, but for what a call does. A fault of the model raises `ModelError`."""

    def __init__(self, lm: dspy.BaseLM) -> None:
        self.lm = lm

    def __getattribute__(self, name: str) -> Any:
        return super().__getattribute__(name) if name in _OWN else getattr(self.lm, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Guard":
        return _Guard(copy.deepcopy(self.lm, memo))

    def copy(self, **settings: Any) -> "_Guard":
        return _Guard(self.lm.copy(**settings))

    def __call__(self, prompt: Any = None, **options: Any) -> Any:
        if not isinstance(prompt, Request):
            return self.lm(prompt, **options)
        try:
            response = self._with_defaults(prompt, options)
        except dspy.LMError as error:
            raise explain(error, self.lm) from None  # The provider's own message may quote the key.
        if error := shortfall(prompt, response):
            raise error
        return response

    def _with_defaults(self, request: Request, options: dict[str, Any]) -> Response:
        """Fill in what was left unset. A setting that the model refuses is dropped, unless the user made it."""
        refused = _REFUSED[self.lm.model, self.lm.kwargs.get("api_base")]
        ours = [name for name in ("temperature", "max_tokens") if self.lm.kwargs.get(name) is None]
        defaults = _defaults(self.lm)
        asked = {name: getattr(request.config, name) for name in ours}
        sent = {name: defaults.get(name) if value is None else value for name, value in asked.items()}
        sent |= dict.fromkeys(refused & sent.keys())
        try:
            return self._whole_reply(replace(request, config=replace(request.config, **sent)), options)
        except dspy.LMError as error:
            if not (blamed := [name for name, value in sent.items() if value is not None and refuses(error, name)]):
                raise
            refused.update(blamed)
        return self._with_defaults(request, options)

    def _whole_reply(self, request: Request, options: dict[str, Any]) -> Response:
        """Ask again after an empty or broken reply.

        DSPy has cached that reply by then, so each attempt has a cache entry of its own, and a rerun passes over the
        bad ones to a good one or to a new call.
        """
        rollout = options.get("rollout_id", self.lm.kwargs.get("rollout_id"))
        attempt, tries_left = 0, 1 + min(self.lm.num_retries, 1)
        while True:
            with metered() as usage:
                response = self._with_retries(request, options)
            reason = flaw(response)
            if usage["cached_calls"]:
                # A server may have been given more room since; the embedded model would only repeat itself.
                if not reason and (is_embedded(self.lm) or not shortfall(request, response)):
                    return response
            elif not reason:
                return response
            else:
                tries_left -= 1
                if not tries_left or is_refused(response):
                    raise ModelError(f"{self.lm.model}: {reason}", transient=True)
            attempt += 1
            options = {**options, "rollout_id": ("again", attempt, rollout)}
            if response.usage.input_tokens is None:  # Without a count, a cached reply looks like a new one.
                options["cache"] = False

    def _with_retries(self, request: Request, options: dict[str, Any]) -> Any:
        """DSPy would sleep for as long as a provider asks, and sit out every timeout."""
        if not isinstance(self.lm.engine, str):
            return self.lm(request, **options)
        once = copy.copy(self.lm)
        once.num_retries = 0
        for attempt in range(self.lm.num_retries):
            try:
                return once(request, **options)
            except dspy.LMError as error:
                if (seconds := seconds_to_wait(error, attempt)) is None:
                    raise
            time.sleep(seconds)
        return once(request, **options)


def _defaults(lm: dspy.BaseLM) -> dict[str, Any]:
    """Greedy decoding, except on a reasoning model: their makers refuse it, or warn that it makes them loop."""
    # DSPy keeps the limit of OpenAI's reasoning models under this name.
    if "max_completion_tokens" in lm.kwargs or lm.supports_reasoning:
        return {}
    if lm.kwargs.get("api_base"):
        return {"temperature": 0, "max_tokens": SERVER_REPLY_TOKENS}
    return {"temperature": 0}
