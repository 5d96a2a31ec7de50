"""`ifdns_dspy.evaluate`: the runner of `ifdns eval`, from Python."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dspy

from ifdns_dspy.datasets.custom import custom
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.plan import Method, Questions, default_threads, describe
from ifdns_dspy.evaluation.runner import Evaluation, run_shard
from ifdns_dspy.pipeline.variant import INPUTS, as_program


def evaluate(
    program: dspy.Module,
    examples: Sequence[dspy.Example],
    out: str | Path | None = None,
    *,
    label: str | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score `program` on `examples` with the configured model. Each has a `context`, a `question` and an `answer`.

    With `out`, the run is kept in that folder for `ifdns report`, under `label`, and the same call resumes it.
    """
    if not isinstance(program, dspy.Module):
        raise InputError(f"the program must be an instance of dspy.Module, not {program!r}")
    built, lm = as_program(program), dspy.settings.lm
    questions = Questions([_as_question(number, example) for number, example in enumerate(examples)])
    manifest = describe(questions, Method(label or type(program).__name__, in_python=True), built, lm)
    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        return run_shard(built, questions.examples, Path(folder), manifest, threads=threads or default_threads(lm))


def _as_question(number: int, example: dspy.Example) -> dspy.Example:
    if "question" not in example or "answer" not in example:
        raise InputError(f"example {number} needs a `question` and an `answer`")
    fields = {"id": str(number), **dict.fromkeys(INPUTS), "context": "", **dict(example.items())}
    try:
        return dspy.Example(**fields | _label(fields)).with_inputs(*INPUTS)
    except InputError as error:
        raise InputError(f"example {number}: {error}") from error


def _label(fields: dict[str, Any]) -> dict[str, str]:
    """The answer and its kind, as the data set `custom` reads them. Neither depends on the texts."""
    label = {name: fields[name] for name in ("options", "answer", "answer_kind")}
    (read,) = custom({"context": "…", "question": "…", **label})
    return {"answer": read.answer, "answer_kind": read.answer_kind}
