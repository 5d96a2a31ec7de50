"""The report as one HTML page that loads nothing: tables, plots, and each question with its evidence."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from jinja2 import ChoiceLoader, PackageLoader

from ifdns_dspy.evaluation.folder import Row
from ifdns_dspy.evaluation.report import interval_text, report_tables
from ifdns_dspy.evaluation.runs import Run, recorded_answer
from ifdns_dspy.evaluation.statistics import wilson_interval
from ifdns_dspy.evaluation.tables import Table, percent
from ifdns_dspy.views.html import templates
from ifdns_dspy.views.layout import Layout

MAX_OPENED = 2000  # questions, shared among the runs
LEAST_OPENED = 50  # for each run, however many there are
_MAX_TICKS = 12


class Point(NamedTuple):
    """`x`, `y` and the interval from `low` to `high` are shares of the plot's width and height."""

    x: float
    y: float
    low: float
    high: float
    description: str


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    ticks: list[tuple[float, str]]
    series: dict[str, list[Point]]


def render_page(runs: list[Run], first_tables: tuple[Table, ...] = ()) -> str:
    loader = ChoiceLoader([PackageLoader("ifdns_dspy.evaluation", "."), PackageLoader("ifdns_dspy.views")])
    groups = [(questions, list(group)) for questions, group in groupby(runs, key=lambda run: run.questions)]
    template = templates().overlay(loader=loader).get_template("report.html")
    return template.render(
        tables=[*first_tables, *report_tables(runs)],
        plots=[(data, group, [*_by_tokens(group), *_by_depth(group)]) for data, group in groups],
        methods=list(dict.fromkeys(run.label for run in runs)),
        runs=[(run, _opened(run, max(MAX_OPENED // len(runs), LEAST_OPENED))) for run in runs],
    )


def _opened(run: Run, most: int) -> Iterator[tuple[Row, Layout]]:
    """The questions that the page opens, wrong answers first."""
    wrong_first = sorted(run.rows, key=lambda row: row["correct"])[:most]
    for row in sorted(run.whole_rows({row["index"] for row in wrong_first}), key=lambda row: row["correct"]):
        yield row, Layout(recorded_answer(row), row["options"] or ())


def _point(x: float, correct: int, n: int, name: str) -> Point:
    description = f"{name}: {percent(correct / n)}% of {n} ({interval_text(correct, n)})"
    return Point(x, correct / n, *wilson_interval(correct, n), description)


def _by_tokens(runs: list[Run]) -> list[Plot]:
    """The plot, if there are runs to compare that differ in cost."""
    tokens = [max(run.tally.tokens / run.tally.n, 1) for run in runs]
    if len(set(tokens)) < 2:
        return []
    low = math.floor(math.log10(min(tokens)))
    span = math.floor(math.log10(max(tokens))) + 1 - low
    series = {
        run.label: [
            _point(
                (math.log10(count) - low) / span, run.tally.correct, run.tally.n, f"{run.label}, {count:,.0f} tokens"
            )
        ]
        for run, count in zip(runs, tokens, strict=True)
    }
    ticks = [(step / span, f"{10 ** (low + step):,}") for step in range(span + 1)]
    return [Plot("Accuracy against tokens", "tokens per question (log scale)", ticks, series)]


def _by_depth(runs: list[Run]) -> list[Plot]:
    """The plot, if the questions have more than one depth."""
    depths = sorted({row["depth"] for run in runs for row in run.rows} - {None})
    if len(depths) < 2:
        return []
    places = {depth: (place + 0.5) / len(depths) for place, depth in enumerate(depths)}
    series = {}
    for number, run in enumerate(runs):
        scores = defaultdict(list)
        for row in run.rows:
            scores[row["depth"]].append(row["correct"])
        nudge = (number - (len(runs) - 1) / 2) * 0.3 / (len(runs) * len(depths))  # so that intervals do not overlap
        series[run.label] = [
            _point(places[depth] + nudge, sum(scores[depth]), len(scores[depth]), f"{run.label}, depth {depth}")
            for depth in depths
            if depth in scores
        ]
    ticks = [(places[depth], str(depth)) for depth in depths[:: math.ceil(len(depths) / _MAX_TICKS)]]
    return [Plot("Accuracy by depth", "depth of the question", ticks, series)]
