"""Reading run folders back, with shards merged."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.folder import MANIFEST, RESULTS, Manifest, Row, read_rows
from ifdns_dspy.evaluation.tally import Tally

_NEGATION = re.compile(r"\b(?:not|cannot)\b|n['’]t\b", re.IGNORECASE)


@dataclass
class Run:
    """The results of one set of settings, in question order. Only a wrong answer keeps its stages."""

    manifest: Manifest
    folder: Path
    label: str
    rows: list[Row] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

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
    """The runs in or below these folders, by data set. Folders with the same settings are parts of one run."""
    runs: dict[str, Run] = {}
    rows: dict[str, dict[int, Row]] = {}
    for folder in _run_folders(folders):
        manifest = Manifest.read(folder)
        key = json.dumps(manifest.settings, sort_keys=True)
        runs.setdefault(key, Run(manifest, folder, manifest.about["label"]))
        merged = rows.setdefault(key, {})
        for path in sorted(folder.glob(RESULTS)):
            for row in read_rows(path):
                if row["index"] not in merged or merged[row["index"]]["error"] is not None:
                    merged[row["index"]] = _slim(row)
    for key, run in runs.items():
        run.rows = [rows[key][index] for index in sorted(rows[key])]
        for row in run.rows:
            run.tally.add(row)
    found = [run for run in runs.values() if run.rows]
    if not found:
        raise InputError("these runs hold no results yet")
    _tell_apart(found)
    order = list(dict.fromkeys(run.data for run in found))
    return sorted(found, key=lambda run: order.index(run.data))


def _slim(row: Row) -> Row:
    """What a report needs: of the stages, each one's last draft and its feedback, and only to explain a miss."""
    if row["correct"]:
        return row | {"stages": [], "readings": []}
    stages = [
        {
            "name": stage["name"],
            "draft": stage["rounds"][-1]["after"],
            "feedback": [line for attempt in stage["rounds"] for line in attempt["feedback"]],
        }
        for stage in row["stages"]
        if stage["rounds"]
    ]
    return row | {"stages": stages}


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
