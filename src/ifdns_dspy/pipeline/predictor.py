"""`dspy.Predict` with preset demos, whole replies and one-line model errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from ifdns_dspy.errors import InputError
from ifdns_dspy.models.adapters import CompactAdapter, CutOffError, TaggedAdapter
from ifdns_dspy.models.embedded import EmbeddedLM
from ifdns_dspy.models.faults import explain
from ifdns_dspy.models.guard import guarded, unguarded
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.models.replies import ReplyLimitError

Demo = Mapping[str, Any]


class Predictor(dspy.Predict):
    """A predictor whose presets live outside `demos`, where no optimizer clears them.

    A reply that cannot be parsed raises `dspy.AdapterParseError`, and one cut at its limit that error's subclass
    `CutOffError`. Any other fault of the model raises `ModelError`.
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

    def model(self) -> dspy.BaseLM | None:
        """The model that this predictor would call: its own, else the configured one."""
        return unguarded(self.lm or dspy.settings.lm)

    def default_adapter(self, lm: dspy.BaseLM) -> dspy.Adapter:
        """The prompt format for this model, unless DSPy is configured with one."""
        return CompactAdapter() if is_embedded(lm) else TaggedAdapter()

    def forward(self, **kwargs: Any) -> dspy.Prediction:
        lm = kwargs.pop("lm", None) or self.model()
        if not isinstance(lm, dspy.BaseLM):
            raise InputError("no model is set: call dspy.configure(lm=load_lm()) first")
        if "demos" not in kwargs:
            kwargs["demos"] = self.choose_demos(kwargs)
        adapter = dspy.settings.adapter or self.default_adapter(lm)
        try:
            with dspy.context(adapter=adapter):
                return super().forward(lm=guarded(lm), **kwargs)
        except ReplyLimitError as error:
            signature: Any = self.signature
            raise CutOffError(type(adapter).__name__, signature, "", str(error)) from None
        except dspy.LMError as error:  # From building the request.
            raise explain(error, lm) from None

    async def aforward(self, **kwargs: Any) -> dspy.Prediction:
        return await forward_in_thread(self, **kwargs)

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {**super().dump_state(json_mode), "shape": self._shape()}

    def load_state(self, state: dict[str, Any], **options: Any) -> "Predictor":
        """Refuse state saved for other fields, which DSPy would match to ours by position.

        Where the file names no model, this predictor keeps its own.
        """
        if state.get("shape") != self._shape():
            raise InputError(
                f"the program was compiled for other Signatures ({state.get('shape')}, where this one has "
                f"{self._shape()}); compile it again"
            )
        own, embedded = self.lm, EmbeddedLM.restored(state["lm"])
        saved = {key: value for key, value in state.items() if key != "shape"}
        super().load_state(saved | {"lm": None} if embedded else saved, **options)
        self.lm = embedded or self.lm or own
        return self

    def _shape(self) -> str:
        return self.signature.signature


async def forward_in_thread(module: dspy.Module, /, *args: Any, **kwargs: Any) -> Any:
    """An `aforward` from the module's `forward`, which is taken from the class: on the instance, DSPy warns."""
    kind: Any = type(module)
    forward: Any = dspy.asyncify(kind.forward)
    return await forward(module, *args, **kwargs)
