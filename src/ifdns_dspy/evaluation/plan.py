"""What a run is made of: questions, a method and a model, and the record of them that its folder keeps."""

import hashlib
import inspect
import json
import platform
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dspy

from ifdns_dspy.datasets import load_dataset, passage_id
from ifdns_dspy.evaluation.folder import Manifest
from ifdns_dspy.evaluation.methods import about_program, build_program
from ifdns_dspy.models.kinds import identity, is_embedded
from ifdns_dspy.pipeline.program import Program
from ifdns_dspy.pipeline.stored import foreign_parts

_REMOTE_THREADS = 8


class Questions:
    """Examples, with the record of where they came from."""

    def __init__(
        self, examples: list[dspy.Example], name: str = "examples", path: Path | None = None, **selection: Any
    ) -> None:
        self.examples = examples
        self.file = path and "/".join(path.absolute().parts[1:][-2:])
        digest = hashlib.sha256()
        for example in examples:
            digest.update(json.dumps([example.id, example.answer, dict(example.inputs())], sort_keys=True).encode())
        self.settings = {
            "dataset": name,
            "variant": None,
            **selection,
            "questions": len(examples),
            "data_hash": digest.hexdigest()[:16],
        }

    @classmethod
    def load(cls, name: str, path: Path | None, download: bool = False, **selection: Any) -> "Questions":
        """Those that `load_dataset` gives for these arguments."""
        return cls(load_dataset(name, path, download=download, **selection), name, path, **selection)


@dataclass(frozen=True)
class Method:
    """The arguments of `build_program`, or just the label of a program that was built `in_python`."""

    method: str
    answerer: str = "cot"
    program: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    in_python: bool = False

    def build(self) -> Program:
        return build_program(self.method, self.answerer, self.program, **self.settings)

    @property
    def label(self) -> str:
        """Such as "checked", "lot+cot" or "ifdns+direct rounds=0"."""
        if self.in_python:
            return self.method
        shows_answerer = self.method in ("ifdns", "lot") or self.answerer not in ("cot", self.method)
        words = [f"{self.method}+{self.answerer}" if shows_answerer else self.method]
        words += [f"{setting}={str(value).lower()}" for setting, value in self.settings.items()]
        return " ".join([*words, Path(self.program).name] if self.program else words)

    def compiled_on(self, examples: list[dspy.Example]) -> int:
        """How many of these questions are on a passage that the program was compiled on."""
        seen = self.passages()
        return sum(passage_id(example.context) in seen for example in examples) if seen else 0

    def passages(self) -> set[str]:
        """The `passage_id` of each passage that the program was compiled on."""
        return set(about_program(self.program).passages) if self.program else set()

    @property
    def is_users_own(self) -> bool:
        return self.in_python or ":" in self.method

    def models(self, built: Program, lm: dspy.BaseLM | None) -> str:
        """The name of `lm`, or of every model in use where predictors have their own."""
        models = [predictor.lm or lm for predictor in built.predictors()] if self.is_users_own else []
        return " + ".join(dict.fromkeys(map(identity, filter(None, models)))) or identity(lm)

    def program_hash(self, built: Program) -> str | None:
        """What tells `built` from another program that goes by the same name and settings."""
        if self.is_users_own:
            parts = [_prompts(built), *_own_models(built), *_sources(built)]
            return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]
        return self.program and hashlib.sha256(Path(self.program).read_bytes()).hexdigest()[:16]


def _prompts(program: Program) -> str:
    """Its state without its models, whose addresses may change, and which DSPy cannot always save."""
    bare = program.deepcopy()
    bare.set_lm(None)
    return json.dumps(bare.dump_state(), sort_keys=True, default=str)


def _own_models(program: Program) -> list[str]:
    own = {name: predictor.lm for name, predictor in program.named_predictors() if predictor.lm}
    return [f"{name} {identity(lm)} {lm.kwargs.get('temperature')}" for name, lm in own.items()]


def _sources(program: Program) -> list[str]:
    """The code of the user's own modules, so that a run is not resumed after an edit."""
    sources = []
    for part in foreign_parts(program).values():
        with suppress(OSError, TypeError):  # Python keeps no source for a class that was typed in.
            sources.append(inspect.getsource(type(part)))
    return sources


def describe(questions: Questions, method: Method, built: Program, lm: dspy.BaseLM | None) -> Manifest:
    """The record of a run. It holds no key and no server address, so a resumed run may use another node."""
    temperature = lm.kwargs.get("temperature") if lm else None
    adapter = dspy.settings.adapter
    return Manifest(
        settings={
            **questions.settings,
            "method": method.method,
            "answerer": method.answerer,
            **method.settings,
            "program_hash": method.program_hash(built),
            "model": method.models(built, lm),
            **({} if adapter is None else {"adapter": type(adapter).__name__}),
            **({} if temperature is None else {"temperature": temperature}),
            "release": version("ifdns-dspy"),
        },
        about={
            "label": method.label if temperature is None else f"{method.label} temperature={temperature:g}",
            "file": questions.file,
            "compiled_on": method.compiled_on(questions.examples),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": {
                "python": platform.python_version(),
                **{name: version(name) for name in ("dspy", "z3-solver")},
            },
        },
    )


def default_threads(lm: dspy.BaseLM | None) -> int:
    """One for the embedded model, which takes every core for one question."""
    return 1 if is_embedded(lm) else _REMOTE_THREADS
