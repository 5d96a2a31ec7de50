"""`dspy.Predict` with preset demos, greedy decoding and one-line model errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from ifdns_dspy.errors import InputError
from ifdns_dspy.models.adapters import CompactAdapter, CutOffError, TaggedAdapter
from ifdns_dspy.models.faults import explain
from ifdns_dspy.models.kinds import is_embedded, needs_schema
from ifdns_dspy.models.usage import metered

Demo = Mapping[str, Any]

_REFUSE_TEMPERATURE: set[str] = set()


class Predictor(dspy.Predict):
    """A predictor whose presets live outside `demos`, where no optimizer clears them.

    A reply that cannot be parsed, or is cut off twice, raises `dspy.AdapterParseError`; any other fault of the model
    raises `ModelError`.
    """

    signature: type[dspy.Signature]  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, signature: type[dspy.Signature], presets: Sequence[Demo] = (), **config: Any) -> None:
        super().__init__(signature, **config)
        self.presets = presets

    def compiled_demos(self) -> list[dict[str, Any]]:
        """The demos from an optimizer."""
        return self.complete_demos(self.demos)

    def complete_demos(self, demos: Sequence[Demo]) -> list[dict[str, Any]]:
        """`demos` less those that lack a field: optimizers hand labelled rows to every predictor."""
        fields = self.signature.fields
        return [{name: demo[name] for name in fields} for demo in demos if all(name in demo for name in fields)]

    def choose_demos(self, inputs: Mapping[str, Any]) -> Sequence[Demo]:
        """The demos to show for these inputs."""
        return [*self.presets, *self.compiled_demos()]

    def choose_adapter(self, lm: dspy.BaseLM) -> dspy.Adapter:
        """The prompt format for this model."""
        return CompactAdapter() if needs_schema(lm) else TaggedAdapter()

    def forward(self, **kwargs: Any) -> dspy.Prediction:
        lm = kwargs.get("lm") or self.lm or dspy.settings.lm
        if not isinstance(lm, dspy.BaseLM):
            raise InputError("no model is set: call dspy.configure(lm=load_lm()) first")
        # An optimizer that wants varied samples hands over a copy of the model with a rollout id and a temperature.
        greedy = {} if lm.kwargs.get("rollout_id") is not None else {"temperature": 0}
        config = {**greedy, **self.config, **kwargs.pop("config", {})}
        # DSPy keeps the limit of OpenAI's reasoning models under this name.
        if lm.model in _REFUSE_TEMPERATURE or "max_completion_tokens" in lm.kwargs:
            config["temperature"] = None
        if "demos" not in kwargs:
            kwargs["demos"] = self.choose_demos(kwargs)
        try:
            with dspy.context(adapter=self.choose_adapter(lm)):
                return self._whole_reply(lm, kwargs, config)
        except dspy.LMError as error:
            refusal = isinstance(error, dspy.LMInvalidRequestError | dspy.LMUnsupportedFeatureError)
            if refusal and "temperature" in str(error) and config.get("temperature") is not None:
                _REFUSE_TEMPERATURE.add(lm.model)
                return self.forward(**kwargs, config=config)
            raise explain(error, lm) from None  # The provider's own message may quote the key.

    def _whole_reply(self, lm: dspy.BaseLM, inputs: dict[str, Any], config: dict[str, Any]) -> dspy.Prediction:
        """Ask once more after a cut-off reply. The retry has a cache entry of its own, so that a rerun is free."""
        try:
            return super().forward(**inputs, config=config)
        except CutOffError:
            if is_embedded(lm):  # It would only repeat itself.
                raise
        retry = {**config, "rollout_id": ("after a cut", config.get("rollout_id", lm.kwargs.get("rollout_id")))}
        with metered() as usage:
            try:
                return super().forward(**inputs, config=retry)
            except CutOffError:
                if not usage["cached_calls"]:
                    raise
        return super().forward(**inputs, config={**config, "cache": False})

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {**super().dump_state(json_mode), "shape": self._shape()}

    def load_state(self, state: dict[str, Any], **options: Any) -> "Predictor":
        """Refuse state saved for other fields, which DSPy would match to ours by position."""
        if state.get("shape") != self._shape():
            raise InputError(
                f"the program was compiled for other Signatures ({state.get('shape')}, where this one has "
                f"{self._shape()}); compile it again"
            )
        super().load_state({key: value for key, value in state.items() if key != "shape"}, **options)
        return self

    def _shape(self) -> str:
        return self.signature.signature
