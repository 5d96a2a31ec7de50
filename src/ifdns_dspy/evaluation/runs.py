"""Reading run folders back, with shards merged."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.folder import MANIFEST, RESULTS, Manifest, Row, read_rows
from ifdns_dspy.evaluation.tally import Tally
from ifdns_dspy.evidence.records import Answer, Assumption, ProofStep, Round, Stage

_EVIDENCE = ("stages", "readings", "proof", "declarations", "reasoning")
_NEGATION = re.compile(r"\b(?:not|cannot)\b|n['’]t\b", re.IGNORECASE)


@dataclass
class Run:
    """The results of one set of settings, in question order. `rows` leave out the evidence, which `whole_rows` reads.

    `questions` names the data set, and is the same for two runs only if they answered the very same questions.
    """

    manifest: Manifest
    folder: Path
    label: str
    rows: list[Row] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    files: list[Path] = field(default_factory=list)
    questions: str = ""

    @property
    def data(self) -> str:
        """The data set, with its file and variant."""
        settings = self.manifest.settings
        parts = (settings["dataset"], self.manifest.about["file"], settings["variant"])
        return " ".join(part for part in parts if part)

    @property
    def model(self) -> str:
        return self.manifest.settings["model"]

    @property
    def total(self) -> int:
        return self.manifest.settings["questions"]

    def whole_rows(self, indexes: Container[int]) -> list[Row]:
        """The rows of these questions, as they were recorded."""
        return _merged(row for path in self.files for row in read_rows(path) if row["index"] in indexes)

    def majority_baseline(self) -> float:
        """The accuracy of always giving the commonest label."""
        return max(Counter(row["label"] for row in self.rows).values()) / len(self.rows)

    def negation_baseline(self) -> float | None:
        """The accuracy of "false if the claim says not, else true", where the questions are claims."""
        if any(row["answer_kind"] not in ("two-way", "three-way") for row in self.rows):
            return None
        hits = sum(row["label"] == ("false" if _NEGATION.search(row["question"]) else "true") for row in self.rows)
        return hits / len(self.rows)


def load_runs(folders: Iterable[Path]) -> list[Run]:
    """The runs in or below these folders, by their questions. Folders with the same settings are parts of one run."""
    runs: dict[str, Run] = {}
    for folder in _run_folders(folders):
        manifest = Manifest.read(folder)
        run = runs.setdefault(
            json.dumps(manifest.settings, sort_keys=True), Run(manifest, folder, manifest.about["label"])
        )
        run.files += sorted(folder.glob(RESULTS))
    for run in runs.values():
        run.rows = _merged(_slim(row) for path in run.files for row in read_rows(path))
        for row in run.rows:
            run.tally.add(row)
    found = [run for run in runs.values() if run.rows]
    if not found:
        raise InputError("these runs hold no results yet")
    _name_questions(found)
    _tell_apart(found)
    data, sets = [run.data for run in found], [run.questions for run in found]
    return sorted(found, key=lambda run: (data.index(run.data), sets.index(run.questions)))


def question_key(row: Row) -> tuple[Any, ...]:
    """Equal for the same question in two runs."""
    return row["id"], row["context"], row["question"], *(row["options"] or ()), row["answer_kind"], row["semantics"]


def recorded_answer(row: Row) -> Answer:
    """A whole row's answer, as the views take it. A field that an earlier release did not record is left empty."""
    recorded: dict[str, Any] = {"answer": None}
    recorded |= {each.name: row[each.name] for each in fields(Answer) if row.get(each.name) is not None}
    parts: dict[str, Any] = {
        "proof": [ProofStep(**step) for step in recorded.get("proof", ())],
        "assumptions": [Assumption(**each) for each in recorded.get("assumptions", ())],
        "stages": [
            Stage(**stage | {"rounds": [Round(**each) for each in stage["rounds"]]})
            for stage in recorded.get("stages", ())
        ],
    }
    return Answer(**recorded | parts)


def _merged(rows: Iterable[Row]) -> list[Row]:
    """A row for each question: the first that did not fail."""
    merged: dict[int, Row] = {}
    for row in rows:
        if row["index"] not in merged or merged[row["index"]]["error"] is not None:
            merged[row["index"]] = row
    return [merged[index] for index in sorted(merged)]


def _slim(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in _EVIDENCE}


def _name_questions(runs: list[Run]) -> None:
    """Where runs on one data set answered different questions, number the sets."""
    sets: dict[str, dict[frozenset, int]] = defaultdict(dict)
    numbers = []
    for run in runs:
        known = sets[run.data]
        numbers.append(known.setdefault(frozenset(map(question_key, run.rows)), len(known) + 1))
    for run, number in zip(runs, numbers, strict=True):
        run.questions = f"{run.data}, set {number}" if len(sets[run.data]) > 1 else run.data


def _run_folders(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        manifests = sorted(folder.rglob(MANIFEST))
        if not manifests:
            raise InputError(f"{folder} holds no run; give a folder that `ifdns eval --out` wrote")
        yield from (manifest.parent for manifest in manifests)


def _tell_apart(runs: list[Run]) -> None:
    """Add to the labels the model, if there are several, and then the folder where two would still look alike."""
    if len({run.model for run in runs}) > 1:
        for run in runs:
            run.label += f" on {run.model}"
    uses = Counter((run.data, run.label) for run in runs)
    for run in runs:
        if uses[run.data, run.label] > 1:
            run.label += f" ({run.folder})"
