"""How a Signature becomes a prompt: tags for a hosted model, bare values under a grammar for an embedded one."""

# A Signature class is hashable and is what AdapterParseError takes; DSPy's annotations say otherwise.
# pyright: reportArgumentType=false

import functools
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import dspy
import pydantic
from dspy.adapters import Prompt
from dspy.lm15 import Message
from pydantic_core import to_json, to_jsonable_python

from ifdns_dspy.models import tags
from ifdns_dspy.models.kinds import may_loop

Bounds = Callable[[Mapping[str, Any]], Mapping[str, Any]]
"""From a call's inputs to a narrower JSON schema for some of its output fields."""

_LONGEST_REPETITION = 1000  # llama.cpp refuses a grammar that repeats one rule some 2,000 times.


class CutOffError(dspy.AdapterParseError):
    """A reply stopped at its token limit. Its text is withheld, since the start of an answer can read as another."""


def why_unread(error: dspy.AdapterParseError) -> str:
    """What became of a reply, to follow its name in a note."""
    return "was cut off at its token limit" if isinstance(error, CutOffError) else "could not be parsed"


class TaggedAdapter(dspy.XMLAdapter):
    """DSPy's XML format in fewer words, which also reads a reply whose tags are slightly wrong."""

    def format(self, signature: type[dspy.Signature], demos: list[dict[str, Any]], inputs: dict[str, Any]) -> Prompt:
        system, reminder = _tagged_instructions(signature, signature.instructions)
        turns = [turn for demo in demos for turn in _tagged_demo(signature, to_json(dict(demo), fallback=str))]
        inputs = _inert(inputs, _markers(tuple(signature.fields)))
        request = self.format_user_message_content(signature, inputs, suffix=reminder)
        return Prompt(system=system, messages=(*turns, Message.user(request)))

    def format_system_message(self, signature: type[dspy.Signature]) -> str:
        return f"{self.format_field_description(signature)}\n\n{signature.instructions}"

    def user_message_output_requirements(self, signature: type[dspy.Signature]) -> str:
        return f"Reply in this form, with nothing escaped:\n{tags.outline(signature)}"

    def format_assistant_message_content(
        self, signature: type[dspy.Signature], outputs: dict[str, Any], missing_field_message: str | None = None
    ) -> str:
        return tags.write(signature, outputs)

    def parse(self, signature: type[dspy.Signature], completion: str) -> dict[str, Any]:
        return tags.read(signature, completion)


class CompactAdapter(dspy.Adapter):
    """Inputs as `name: value` lines, and outputs as JSON that a grammar holds to their types.

    On the smallest models it also holds them to `bounds`.
    """

    def __init__(self, bounds: Bounds | None = None) -> None:
        super().__init__()
        self.bounds = bounds

    def __call__(
        self,
        lm: dspy.BaseLM,
        lm_kwargs: dict[str, Any],
        signature: type[dspy.Signature],
        demos: list[dict[str, Any]],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        schema = dict(_output_schema(signature))
        bounds = self.bounds(inputs) if self.bounds and may_loop(lm) else {}
        schema["properties"] = {name: bounds.get(name, field) for name, field in schema["properties"].items()}
        return super().__call__(lm, {"json_schema": schema, **lm_kwargs}, signature, demos, inputs)

    def format(self, signature: type[dspy.Signature], demos: list[dict[str, Any]], inputs: dict[str, Any]) -> Prompt:
        messages = []
        for demo in demos:
            reply = _as_text({name: demo[name] for name in signature.output_fields if name in demo})
            messages += [Message.user(_input_lines(signature, demo)), Message.assistant(reply)]
        return Prompt(
            system=signature.instructions, messages=(*messages, Message.user(_input_lines(signature, inputs)))
        )

    def parse(self, signature: type[dspy.Signature], completion: str) -> dict[str, Any]:
        try:
            return dict(_output_model(signature).model_validate_json(completion))
        except pydantic.ValidationError as error:
            raise dspy.AdapterParseError(type(self).__name__, signature, completion, str(error)) from error


def text_of(characters: int) -> dict[str, Any]:
    """The schema of a text of at most so many characters."""
    return {"type": "string", "minLength": 1, "maxLength": min(max(characters, 1), _LONGEST_REPETITION)}


def list_of(item: Mapping[str, Any], most: int, least: int = 0) -> dict[str, Any]:
    """The schema of a list of `least` to `most` items."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": min(most, _LONGEST_REPETITION)}


def record_of(**fields: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with just these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


# DSPy builds JSON schemas anew for every prompt, which takes several times as long as the rest of a call.
@functools.lru_cache(maxsize=128)
def _tagged_instructions(signature: type[dspy.Signature], instructions: str) -> tuple[str, str]:
    """The system message and the closing reminder. `instructions` is in the key because it can change in place."""
    adapter = TaggedAdapter()
    return adapter.format_system_message(signature), adapter.user_message_output_requirements(signature)


@functools.lru_cache(maxsize=1024)
def _tagged_demo(signature: type[dspy.Signature], demo: bytes) -> list[Message]:
    return TaggedAdapter().format_demos(signature, [_inert(json.loads(demo), _markers(tuple(signature.fields)))])


@functools.lru_cache(maxsize=128)
def _output_model(signature: type[dspy.Signature]) -> type[pydantic.BaseModel]:
    fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), ...) for name, field in signature.output_fields.items()
    }
    return pydantic.create_model("Reply", **fields)


@functools.lru_cache(maxsize=128)
def _output_schema(signature: type[dspy.Signature]) -> dict[str, Any]:
    return _output_model(signature).model_json_schema()


def _input_lines(signature: type[dspy.Signature], values: Mapping[str, Any]) -> str:
    return "\n".join(f"{name}: {_as_text(values[name])}" for name in signature.input_fields if values.get(name))


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(to_jsonable_python(value), ensure_ascii=False)
    return _inert(text, _markers(()))


@functools.lru_cache(maxsize=128)
def _markers(fields: tuple[str, ...]) -> re.Pattern[str]:
    """The `<` of a field's tag, of a chat template's `<|token|>`, and of DSPy's marker for attached files."""
    names = "|".join(("item", "think", "thinking", *fields))
    return re.compile(rf"<(?=/?(?i:{names})\s*/?>|\|\w+\|>|<CUSTOM-TYPE-)")


def _inert(value: Any, markers: re.Pattern[str]) -> Any:
    """`value` as plain data in which no text can end its field or pose as another."""
    match value:
        case str():
            return markers.sub("‹", value)
        case list() | tuple():
            return [_inert(part, markers) for part in value]
        case dict():
            return {key: _inert(part, markers) for key, part in value.items()}
        case pydantic.BaseModel():
            return _inert(value.model_dump(mode="json"), markers)
    return value
