"""Turning the fields of a record into the one kind of example that every method takes."""

import ast
import json
import re
from decimal import Decimal
from string import ascii_uppercase
from typing import Any

import dspy

from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.problem import Problem

Fields = dict[str, Any]

TRUTH_VALUES = {
    "true": "true",
    "yes": "true",
    "false": "false",
    "no": "false",
    "unknown": "unknown",
    "uncertain": "unknown",
}
_NUMBER = re.compile(r"[-+]?(\d{1,25}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?")
_PYTHON_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")


def make_example(
    *,
    id: Any,
    context: str,
    question: str,
    answer: str,
    answer_kind: str,
    options: list[str] | None = None,
    semantics: str | None = "classical",
    **known: Any,
) -> dspy.Example:
    """An example. With `semantics` None, its text is ordinary prose and is not to be taken literally.

    Of the fields in `known`, such as `depth` and `formulas`, those that are None are left out.
    """
    if answer_kind == "two-way" and answer == "unknown":
        raise InputError("the answer is 'unknown', but the question is two-way")
    inputs = Problem.of(context, question, options, semantics, answer_kind).inputs()
    return dspy.Example(
        id=None if id is None else str(id).strip(),
        **inputs,
        answer=answer,
        **{name: value for name, value in known.items() if value is not None},
    ).with_inputs(*inputs)


def optional(fields: Fields, *names: str) -> Any:
    """The value of the first of these fields that is not blank, or None."""
    for name in names:
        value = fields.get(name)
        if isinstance(value, str):
            value = value.strip()
        if value not in (None, "", []):
            return value
    return None


def required(fields: Fields, *names: str) -> Any:
    value = optional(fields, *names)
    if value is None:
        raise InputError(f"the field {names[0]!r} is missing or empty")
    return value


def text(fields: Fields, *names: str) -> str:
    value = required(fields, *names)
    if not isinstance(value, str):
        raise InputError(f"the field {names[0]!r} should be text")
    return value


def texts(value: Any) -> list[str]:
    """A list of texts: a list, one printed into a CSV cell, or a text with an item a line or between bars.

    >>> texts('["a, b", "c"]'), texts("['a' 'b']"), texts("a | b")
    (['a, b', 'c'], ['a', 'b'], ['a', 'b'])
    """
    if isinstance(value, str):
        value = _split_cell(value)
    if not isinstance(value, list) or not all(isinstance(item, str | int | float) for item in value):
        raise InputError("expected a list of texts")
    return [str(item).strip() for item in value]


def _split_cell(cell: str) -> Any:
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell.split("\n" if "\n" in cell else "|")
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        # pandas prints a list as Python does, and an array likewise but with no commas.
        if _PYTHON_STRING.sub("", cell).strip("[], \n"):
            raise InputError(f"cannot read {cell[:40]!r} as a list of texts") from None
    try:
        return [ast.literal_eval(item) for item in _PYTHON_STRING.findall(cell)]
    except (SyntaxError, ValueError) as error:
        raise InputError(f"cannot read {cell[:40]!r} as a list of texts") from error


def option_texts(value: Any) -> list[str]:
    """The options, without their letters if each starts with its own, as in "A) ...", "B) ..."."""
    options = texts(value)
    if not 2 <= len(options) <= len(ascii_uppercase) or not all(options):
        raise InputError(f"expected 2 to {len(ascii_uppercase)} options, none of them empty")
    lettered = [
        re.fullmatch(rf"\(?{letter}[).:]\s+(.+)", option, re.IGNORECASE | re.DOTALL)
        for letter, option in zip(ascii_uppercase, options, strict=False)
    ]
    bare = [match[1] for match in lettered if match]
    return bare if len(bare) == len(options) else options


def letter(label: Any, options: list[str]) -> str:
    """The letter of the option that `label` names, by a letter or by its position from 0."""
    letters = list(ascii_uppercase[: len(options)])
    name = str(label).strip("(). ").upper()
    if name in letters:
        return name
    if name in map(str, range(len(options))):
        return letters[int(name)]
    raise InputError(f"the answer {label!r} names none of the {len(options)} options")


def truth(label: Any) -> str:
    name = str(label).strip().rstrip(".").lower()
    if name not in TRUTH_VALUES:
        raise InputError(f"the answer {label!r} is not true, false or unknown")
    return TRUTH_VALUES[name]


def number(label: Any) -> str:
    """A number as plain text.

    >>> number(500), number("2.50"), number(1e3)
    ('500', '2.5', '1000')
    """
    if not _NUMBER.fullmatch(str(label)):
        raise InputError(f"the answer {label!r} is not a number written like 1234.5")
    return format(Decimal(str(label)).normalize(), "f")


def depth(value: Any) -> int | None:
    if value is None:
        return None
    if not _NUMBER.fullmatch(str(value)) or not number(value).isdigit():
        raise InputError(f"the depth {value!r} is not a whole number")
    return int(number(value))


def objects(value: Any, name: str) -> list[Fields]:
    """The objects in a list, or the values of a map of objects."""
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"the field {name!r} should hold objects")
    return items
