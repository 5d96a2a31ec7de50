"""The report as one HTML page that loads nothing: tables, plots, and the wrong answers."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ifdns_dspy.evaluation.report import interval_text, report_tables
from ifdns_dspy.evaluation.runs import Run
from ifdns_dspy.evaluation.statistics import wilson_interval
from ifdns_dspy.evaluation.tables import Table, percent

MAX_WRONG_SHOWN = 200  # for each run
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
    environment = Environment(
        loader=PackageLoader("ifdns_dspy.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    groups = [(data, list(group)) for data, group in groupby(runs, key=lambda run: run.data)]
    return environment.get_template("report.html").render(
        tables=[*first_tables, *report_tables(runs)],
        plots=[(data, group, [*_by_tokens(group), *_by_depth(group)]) for data, group in groups],
        methods=list(dict.fromkeys(run.label for run in runs)),
        runs=runs,
        max_wrong=MAX_WRONG_SHOWN,
    )


def _point(x: float, correct: int, n: int, name: str) -> Point:
    description = f"{name}: {percent(correct / n)}% of {n} ({interval_text(correct, n)})"
    return Point(x, correct / n, *wilson_interval(correct, n), description)


def _by_tokens(runs: list[Run]) -> list[Plot]:
    """The plot, if there are runs to compare."""
    if len(runs) < 2:
        return []
    tokens = [max(run.tally.tokens / run.tally.n, 1) for run in runs]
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
