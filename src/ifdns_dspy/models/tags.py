"""Output fields between tags, as DSPy's XML adapter has them. Reading forgives the slips that models make."""

# A Signature class is what AdapterParseError takes; DSPy's annotations say otherwise.
# pyright: reportArgumentType=false

import functools
import re
from collections.abc import Mapping
from typing import Any, get_origin
from xml.sax.saxutils import unescape

import dspy
import pydantic
from dspy.adapters.chat_adapter import FieldInfoWithName
from pydantic_core import to_jsonable_python

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_THINKING_STARTS = re.compile(r"<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_FENCE = re.compile(r"^\s*```\w*\s*$", re.MULTILINE)


def outline(signature: type[dspy.Signature]) -> str:
    """The form of a reply, with "..." for its values."""
    forms = []
    for name, field in signature.output_fields.items():
        if field.annotation is str:
            forms.append(_between_tags(name, "..."))
        elif field.annotation == dict[str, str]:
            forms.append(_between_tags(name, "key: value\n..."))
        elif marks := _marks(field.annotation):
            forms.append(_between_tags(name, ", ".join(f"{mark} N" for mark in marks) + _scale(field.annotation)))
        else:
            forms.append(dspy.XMLAdapter().format_field_structure(_only(signature, name)).partition("\n")[2])
    return "\n".join(forms)


def write(signature: type[dspy.Signature], outputs: Mapping[str, Any]) -> str:
    """A reply with those of the fields that `outputs` has."""
    parts = []
    for name, field in signature.output_fields.items():
        if name not in outputs:
            continue
        value = to_jsonable_python(outputs[name])
        if field.annotation == dict[str, str]:
            parts.append(_between_tags(name, "\n".join(f"{key}: {text}" for key, text in value.items())))
        elif _marks(field.annotation):
            parts.append(_between_tags(name, ", ".join(f"{mark} {number}" for mark, number in value.items())))
        else:
            text = dspy.XMLAdapter().format_field_with_value({FieldInfoWithName(name, field): value})
            parts.append(_with_entries(text, _keys(outputs[name], field.annotation)))
    return "\n".join(parts)


def _keys(value: Any, kind: Any) -> list[str]:
    """The keys of the dicts among the fields of a pydantic model."""
    if not (isinstance(kind, type) and issubclass(kind, pydantic.BaseModel)):
        return []
    tables = [name for name, field in kind.model_fields.items() if get_origin(field.annotation) is dict]
    return [key for name in tables for key in to_jsonable_python(value).get(name, {})]


def _with_entries(text: str, keys: list[str]) -> str:
    """DSPy asks for `<entry key="A">`, and itself writes `<A>`."""
    for key in keys:
        text = text.replace(f"<{key}>", f'<entry key="{key}">').replace(f"</{key}>", "</entry>")
    return text


def read(signature: type[dspy.Signature], reply: str) -> dict[str, Any]:
    """The output fields in `reply`."""
    bodies = _bodies(signature, _without_thinking(signature, reply))
    values = {}
    for name, field in signature.output_fields.items():
        try:
            if name in bodies:
                values[name] = _value(signature, name, bodies[name])
            elif field.is_required():
                raise ValueError(f"it has no <{name}>")
            else:
                values[name] = field.get_default(call_default_factory=True)
        except (ValueError, dspy.AdapterParseError) as error:
            reason = str(error).partition("\n")[0]
            raise dspy.AdapterParseError("TaggedAdapter", signature, reply, reason) from error
    return values


def _without_thinking(signature: type[dspy.Signature], reply: str) -> str:
    """What follows any thinking, whose opening tag some chat templates write themselves. A field's tag is none."""

    def marks(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
        return [mark for mark in pattern.finditer(text) if mark[0].strip("</>") not in signature.output_fields]

    if ends := marks(_THINKING_ENDS, reply):
        reply = reply[ends[-1].end() :]
    if starts := marks(_THINKING_STARTS, reply):
        reply = reply[: starts[0].start()]
    return reply


def _bodies(signature: type[dspy.Signature], reply: str) -> dict[str, str]:
    """Each field's text: from its opening tag to the next tag of any field, or to the end.

    A closed field wins over a mere mention of its tag. One that is given twice, differently, is not given.
    """
    fields = signature.output_fields
    any_tag = rf"<(/?)({'|'.join(fields)})\s*(/?)>"
    spelt = {name.lower(): name for name in fields} | {name: name for name in fields}
    reply = re.sub(
        any_tag, lambda tag: f"<{tag[1]}{spelt.get(tag[2]) or spelt[tag[2].lower()]}{tag[3]}>", reply, flags=re.I | re.A
    )
    tags = list(re.finditer(any_tag, reply))
    closed: dict[str, set[str]] = {}
    unclosed: dict[str, str] = {}
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag[1]:
            continue
        body = "" if tag[3] else reply[tag.end() : following.start() if following else None]
        if tag[3] or (following and following[1] and following[2] == tag[2]):
            closed.setdefault(tag[2], set()).add(body.strip())
        else:
            unclosed[tag[2]] = body.strip()
    bodies = {name: body for name, body in unclosed.items() if name not in closed}
    bodies |= {name: texts.pop() for name, texts in closed.items() if len(texts) == 1}
    first, *others = fields
    if fields[first].annotation is str and first not in closed | unclosed and all(name in bodies for name in others):
        lead = reply[: tags[0].start()] if tags else reply
        if lead.strip() or first == "reasoning":
            bodies[first] = lead.strip()  # Such as reasoning that runs untagged up to <answer>.
    return bodies


def _value(signature: type[dspy.Signature], name: str, body: str) -> Any:
    field = signature.output_fields[name]
    kind, text = field.annotation, _CDATA.sub(r"\1", _FENCE.sub("", body)).strip()
    plain = _plain_value(kind, text)
    if plain is not None:
        return _validator(field.rebuild_annotation()).validate_python(_unescaped(plain))
    text = _with_items(kind, text)
    parsed = dspy.XMLAdapter().parse(_only(signature, name), _between_tags(name, text) if text else f"<{name} />")
    return _unescaped(parsed[name])


def _plain_value(kind: Any, text: str) -> Any:
    """The value of a text, a list of texts, a table of texts or a row of marks; None where DSPy must read it."""
    if kind is str:
        return text
    if text.startswith("<") and not (kind == list[str] and text.startswith("<item>")):
        return None
    if text.startswith(("[", "{")):
        try:
            return _validator(kind).validate_json(text)
        except ValueError:
            pass  # A line may well start with a bracket.
    lines = [_BULLET.sub("", line.strip()) for line in text.splitlines() if line.strip()]
    if kind == list[str]:
        items = [item.strip() for item in re.split(r"</?item\s*/?>", text)] if "<item>" in text else lines
        return [item for item in items if item]
    if kind == dict[str, str] and all(":" in line for line in lines):
        return {key.strip(): value.strip() for key, value in (line.split(":", 1) for line in lines)}
    if marks := _marks(kind):
        if re.fullmatch(r"\d+(?:[\s,]+\d+)*", text):
            return dict(zip(marks, re.findall(r"\d+", text), strict=True))
        found = {mark: re.search(rf"\b{mark}\W*(\d+(?:\.\d+)?)", text, re.IGNORECASE) for mark in marks}
        return {mark: number[1] for mark, number in found.items() if number}
    return None


def _with_items(kind: Any, text: str) -> str:
    """Mend the lists of texts in a pydantic model, which DSPy reads only with every <item> in place."""
    fields = kind.model_fields if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel) else {}
    for name in [name for name, field in fields.items() if field.annotation == list[str]]:
        if found := re.search(rf"<{name}>(.*?)(?:</{name}>|(?=<(?:{'|'.join(fields)})>)|\Z)", text, re.DOTALL):
            items = [_between_tags("item", item) for item in _plain_value(list[str], found[1].strip()) or []]
            text = text[: found.start()] + _between_tags(name, "\n".join(items)) + text[found.end() :]
    return text


def _unescaped(value: Any) -> Any:
    match value:
        case str():
            return unescape(value, {"&quot;": '"', "&apos;": "'"})
        case list():
            return [_unescaped(part) for part in value]
        case pydantic.BaseModel():
            return value.model_copy(update=_unescaped(dict(value)))
        case dict():
            return {key: _unescaped(part) for key, part in value.items()}
    return value


def _between_tags(name: str, text: str) -> str:
    return f"<{name}>\n{text}\n</{name}>"


def _marks(kind: Any) -> list[str]:
    """The fields of a model that holds only whole numbers, such as scores. They fit on one line."""
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
        fields = kind.model_fields
        return list(fields) if all(field.annotation is int for field in fields.values()) else []
    return []


def _scale(kind: Any) -> str:
    """The range of a model's marks, if they share one."""
    limits = {(mark.get("minimum"), mark.get("maximum")) for mark in kind.model_json_schema()["properties"].values()}
    low, high = limits.pop()
    return "" if limits or low is None or high is None else f" (N from {low} to {high})"


@functools.lru_cache(maxsize=128)
def _only(signature: type[dspy.Signature], name: str) -> type[dspy.Signature]:
    """`signature` with one output field."""
    others = [other for other in signature.output_fields if other != name]
    return functools.reduce(lambda rest, other: rest.delete(other), others, signature)


_validator = functools.lru_cache(maxsize=128)(pydantic.TypeAdapter)
