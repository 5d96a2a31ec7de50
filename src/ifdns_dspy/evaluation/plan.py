"""What a run is made of: questions, a method and a model, and the record of them that its folder keeps."""

import hashlib
import json
import platform
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dspy

from ifdns_dspy.datasets import load_dataset, passage_id
from ifdns_dspy.evaluation.folder import Manifest
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.models.kinds import is_embedded
from ifdns_dspy.pipeline.program import Program

_REMOTE_THREADS = 8


class Questions:
    """The examples that `load_dataset` gives for these arguments."""

    def __init__(self, name: str, path: Path | None, download: bool = False, **selection: Any) -> None:
        self.examples = load_dataset(name, path, download=download, **selection)
        self.file = path and "/".join(path.absolute().parts[1:][-2:])
        digest = hashlib.sha256()
        for example in self.examples:
            digest.update(json.dumps([example.id, example.answer, dict(example.inputs())], sort_keys=True).encode())
        self.settings = {
            "dataset": name,
            "variant": None,
            **selection,
            "questions": len(self.examples),
            "data_hash": digest.hexdigest()[:16],
        }


@dataclass(frozen=True)
class Method:
    """The arguments of `build_program`."""

    method: str
    answerer: str = "cot"
    program: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def build(self) -> Program:
        return build_program(self.method, self.answerer, self.program, **self.settings)

    @property
    def label(self) -> str:
        """Such as "checked", "lot+cot" or "ifdns+direct rounds=0"."""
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
        if self.program is None:
            return set()
        return set(json.loads(Path(self.program).read_bytes()).get("ifdns", {}).get("passages", []))


def describe(questions: Questions, method: Method, lm: dspy.BaseLM) -> Manifest:
    """The record of a run. It holds no key and no server address, so a resumed run may use another node."""
    program_hash = method.program and hashlib.sha256(Path(method.program).read_bytes()).hexdigest()[:16]
    return Manifest(
        settings={
            **questions.settings,
            "method": method.method,
            "answerer": method.answerer,
            **method.settings,
            "program_hash": program_hash,
            "model": lm.model,
            "release": version("ifdns-dspy"),
        },
        about={
            "label": method.label,
            "file": questions.file,
            "compiled_on": method.compiled_on(questions.examples),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": {
                "python": platform.python_version(),
                **{name: version(name) for name in ("dspy", "z3-solver")},
            },
        },
    )


def default_threads(lm: dspy.BaseLM) -> int:
    """One for the embedded model, which takes every core for one question."""
    return 1 if is_embedded(lm) else _REMOTE_THREADS
