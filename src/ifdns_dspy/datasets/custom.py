"""A user's own questions: `context`, `question` and `answer`, and optionally options and the other example fields."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any, get_args

import dspy

from ifdns_dspy.datasets import fields as read
from ifdns_dspy.datasets.fields import TRUTH_VALUES, Fields, make_example
from ifdns_dspy.datasets.records import plain_keys
from ifdns_dspy.errors import InputError
from ifdns_dspy.pipeline.problem import Semantics

_OPTION_COLUMN = re.compile(r"(?:option|choice)_?([a-z]|\d\d?)|([a-h])")


def custom(row: Fields) -> Iterator[dspy.Example]:
    """The example of a row, or those of an object that lists rows, which then share its other fields."""
    lists = [name for name, value in row.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) != 1 or read.optional(row, "question", "claim"):
        yield _example(row)
        return
    for number, inner in enumerate(read.objects(row[lists[0]], lists[0]), 1):
        try:
            yield _example({**row, **plain_keys(inner)})
        except InputError as error:
            raise InputError(f"in item {number} of {lists[0]!r}, {error}") from error


def _example(row: Fields) -> dspy.Example:
    context, question = _context(row), read.text(row, "question", "claim")
    options = _options(row)
    answer, kinds = _answer(read.required(row, "answer", "label"), options)
    kind = read.optional(row, "kind")
    formulas = read.optional(row, "formulas")
    return make_example(
        id=read.optional(row, "id"),
        context=context,
        question=question,
        options=options,
        answer=answer,
        answer_kind=_setting(row, "answer_kind", kinds),
        semantics=_setting(row, "semantics", get_args(Semantics)) if read.optional(row, "semantics") else None,
        depth=read.depth(read.optional(row, "depth")),
        kind=None if kind is None else str(kind),
        formulas=formulas if isinstance(formulas, dict) else None,
    )


def _context(row: Fields) -> str:
    names = ("context", "passage", "premises")
    value = read.required(row, *names)
    return "\n".join(read.texts(value)) if isinstance(value, list) else read.text(row, *names)


def _options(row: Fields) -> list[str] | None:
    """The `options` field, or the columns `option_a`, `option_b`... (or `A`, `B`..., or `option 1`...)."""
    if (listed := read.optional(row, "options", "choices")) is not None:
        return read.option_texts(listed)
    matches = filter(None, map(_OPTION_COLUMN.fullmatch, row))
    columns = sorted(((match[1] or match[2]).zfill(2), match[0]) for match in matches)
    cells = [read.optional(row, name) for _, name in columns]
    while cells and cells[-1] is None:
        cells.pop()
    return read.option_texts(["" if cell is None else cell for cell in cells]) if cells else None


def _answer(label: Any, options: list[str] | None) -> tuple[str, tuple[str, ...]]:
    """The answer, and the values of `answer_kind` that fit it, the default first."""
    name = str(label).lower()
    if options:
        return _chosen_letter(name, options), ("choice",)
    if name.rstrip(".") in TRUTH_VALUES:
        return read.truth(label), ("three-way", "two-way")
    if not re.search(r"\d", name):
        raise InputError(
            f"the answer {label!r} is not true, false, unknown, yes, no or a number, and there are no options"
        )
    return read.number(label), ("number",)


def _chosen_letter(name: str, options: list[str]) -> str:
    lowered = [option.lower() for option in options]
    if name.strip("().").upper() in list(ascii_uppercase[: len(options)]):
        return read.letter(name, options)
    if lowered.count(name) == 1:
        return ascii_uppercase[lowered.index(name)]
    # A position is refused, since nothing says whether it counts from 0 or from 1.
    raise InputError(f"the answer {name!r} is neither the letter nor the text of one option")


def _setting(row: Fields, name: str, allowed: tuple[str, ...]) -> str:
    value = re.sub(r"[\s_]+", "-", str(read.optional(row, name) or allowed[0]).lower())
    if value not in allowed:
        raise InputError(f"{name} is {value!r}; for this row it can be {' or '.join(allowed)}")
    return value
