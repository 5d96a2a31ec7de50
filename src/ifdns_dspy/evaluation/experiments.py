"""The paper's experiments, as `experiments.toml` defines them, and their result tables."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ifdns_dspy.datasets import DATASETS
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.plan import Method, Questions
from ifdns_dspy.evaluation.report import interval_text
from ifdns_dspy.evaluation.runs import Run
from ifdns_dspy.evaluation.tables import Table, percent

_DEFINED = tomllib.loads(files("ifdns_dspy.evaluation").joinpath("experiments.toml").read_text(encoding="utf-8"))
_SOURCES = _DEFINED["datasets"]
_CAUTION = "The paper's samples are not published, so its figures are for other questions as well as other models."


@dataclass(frozen=True)
class Experiment:
    title: str
    datasets: list[str]
    methods: list[Method]
    paper: dict[str, dict[tuple[str, str], float]]  # for each of its models, by data set and method label
    note: str

    @classmethod
    def named(cls, name: str) -> "Experiment":
        entry = _DEFINED[name]
        methods, paper = [], {}
        for row in entry["rows"]:
            method = Method(row["method"], row.get("answerer", "cot"), settings=row.get("settings", {}))
            methods.append(method)
            for model, figures in row.get("paper", {}).items():
                for dataset, figure in zip(entry["datasets"], figures, strict=True):
                    paper.setdefault(model, {})[dataset, method.label] = figure
        return cls(entry["title"], entry["datasets"], methods, paper, entry.get("note", _CAUTION))

    def gather(
        self, data: Path, limit: int | None, seed: int, download: bool
    ) -> tuple[dict[str, Questions], list[str]]:
        """The paper's sample of each data set that is below `data`, and a message for each that is not."""
        found, absent = {}, []
        for name in self.datasets:
            source = _SOURCES[name]
            if path := _find(name, data, download):
                found[name] = _sample(name, path, limit, seed)
                continue
            message = f"{source['title']} is absent: get it from {DATASETS[name].home} as {data / source['files'][-1]}"
            if (stand_in := source.get("stand_in")) and (path := _find(stand_in, data, download)):
                found[stand_in] = _sample(stand_in, path, limit, seed)
                message += f". {_SOURCES[stand_in]['title']} stands in, under its own name"
            absent.append(message)
        if not found:
            raise InputError(
                f"{data} holds none of the data sets; add --download for the open ones. {'. '.join(absent)}"
            )
        return found, absent

    def table(self, runs: list[Run]) -> Table:
        """The measured accuracies, with the paper's beside them."""
        measured = {(run.manifest.settings["dataset"], run.label): run for run in runs}
        present = {dataset for dataset, _ in measured}
        rows = []
        for dataset in [*self.datasets, *sorted(present - set(self.datasets))]:
            for method in self.methods:
                key = dataset, method.label
                papers = [f"{figures[key]:.2f}" if key in figures else "" for figures in self.paper.values()]
                rows.append([_SOURCES[dataset]["title"], method.label, *_measured_cells(measured.get(key)), *papers])
        header = ["data", "method", "n", "measured", "95% interval", "failed"]
        title = f"{self.title}. Accuracy (%) measured on {runs[0].model}"
        return Table(title, [*header, *(f"paper's {model}" for model in self.paper)], rows, self.note)


def run_folder(out: Path, dataset: str, method: Method) -> Path:
    """The same for every experiment, so that those with a common row run it once."""
    return out / dataset / re.sub("[ =]", "-", method.label)


def _find(name: str, data: Path, download: bool) -> Path | None:
    paths = [data / file for file in _SOURCES[name]["files"]]
    fetched = paths[-1] if download and DATASETS[name].downloads else None
    return next((path for path in paths if path.is_file()), fetched)


def _sample(name: str, path: Path, limit: int | None, seed: int) -> Questions:
    return Questions.load(name, path, download=True, limit=limit, seed=seed, sample="paper")


def _measured_cells(run: Run | None) -> list[str]:
    if run is None:
        return ["0", "absent", "", ""]
    tally = run.tally
    return [str(tally.n), percent(tally.correct / tally.n), interval_text(tally.correct, tally.n), str(tally.failed)]
