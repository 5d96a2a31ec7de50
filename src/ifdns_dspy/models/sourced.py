"""A model whose cached replies are kept apart from those of another model with the same name."""

from typing import Any

import dspy


class SourcedLM(dspy.LM):
    """DSPy's cache goes by the name and the rollout id, so the model's `origin` joins the rollout id."""

    def origin(self) -> str:
        """What tells this model from its namesakes."""
        raise NotImplementedError

    def __call__(self, prompt: Any = None, *, rollout_id: Any = None, **options: Any) -> Any:
        return super().__call__(prompt, rollout_id=self._with_origin(rollout_id), **options)

    async def acall(self, prompt: Any = None, *, rollout_id: Any = None, **options: Any) -> Any:
        return await super().acall(prompt, rollout_id=self._with_origin(rollout_id), **options)

    def _with_origin(self, rollout_id: Any) -> tuple[str, Any]:
        return self.origin(), self.kwargs.get("rollout_id") if rollout_id is None else rollout_id

    def _warn_zero_temp_rollout(self, temperature: float | None, rollout_id: Any) -> None:
        """Every call has a rollout id here, the greedy ones too."""
