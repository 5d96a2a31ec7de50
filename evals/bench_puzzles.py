"""Time two puzzles beside direct z3 encodings of them. Writes evals/results/puzzles.json.

    python evals/bench_puzzles.py

All times are CPU time, and the median of turns taken alternately. Ours include reading the rulebook and finding the
smallest set of clauses. The direct encoding builds its expressions, and gives only the answers: for a value it finds
one and shows that there is no other. It is timed in a z3 context of its own, as ours is, and in z3's shared one.
"""

import json
import statistics
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import click
import z3

from ifdns_dspy.documents.files import write_text
from ifdns_dspy.logic import Theory

HERE = Path(__file__).resolve().parent
BOATS = (HERE.parent / "examples" / "five-boats.logic").read_text(encoding="utf-8")
CREWS = (HERE.parent / "examples" / "two-crews.logic").read_text(encoding="utf-8")
GROUPS = [
    "ada ben cleo dev eli",
    "red green white yellow blue",
    "tea coffee milk juice water",
    "dog snail fox horse heron",
    "chess golf darts poker bowls",
]
OPTIONS = [("fay", "gus"), ("hal", "ivy"), ("fay", "jon"), ("gus", "kim"), ("kim", "hal")]  # both on the day crew


def boats_ours() -> Any:
    return Theory(BOATS).value("berth(heron)")[0]


def boats_direct(context: Any) -> Any:
    at = {name: z3.Int(name, context) for group in GROUPS for name in group.split()}
    solver = z3.Solver(ctx=context)
    solver.add([z3.And(berth >= 1, berth <= 5) for berth in at.values()])
    solver.add([z3.Distinct([at[name] for name in group.split()]) for group in GROUPS])
    same = "ada red, ben dog, coffee green, cleo tea, chess snail, golf yellow, poker juice, eli bowls"
    solver.add([at[one] == at[other] for one, other in map(str.split, same.split(", "))])
    solver.add(at["green"] == at["white"] + 1, at["milk"] == 3, at["dev"] == 1)
    beside = [("darts", "fox"), ("golf", "horse"), ("dev", "blue")]
    solver.add([z3.Or(at[one] - at[other] == 1, at[other] - at[one] == 1) for one, other in beside])
    solver.check()
    berth: Any = solver.model()[at["heron"]]
    solver.add(at["heron"] != berth)
    return berth.as_long() if solver.check() == z3.unsat else None


def crews_ours() -> Any:
    theory = Theory(CREWS)
    return [theory.could(f"crew({one}) = day ∧ crew({other}) = day").verdict == "true" for one, other in OPTIONS]


def crews_direct(context: Any) -> Any:
    day = {name: z3.Bool(name, context) for name in ["fay", "gus", "hal", "ivy", "jon", "kim", "lou"]}
    solver = z3.Solver(ctx=context)
    solver.add(z3.Sum([z3.If(each, 1, 0) for each in day.values()]) == 4)
    solver.add(day["fay"] != day["gus"], z3.Implies(day["hal"], z3.Not(day["ivy"])))
    solver.add(z3.Implies(day["jon"], z3.Not(day["hal"])), day["lou"] == day["fay"])
    solver.add([z3.Or(one, other) for one, other in combinations([day["gus"], day["ivy"], day["kim"]], 2)])
    return [solver.check(day[one], day[other]) == z3.sat for one, other in OPTIONS]


def compare(text: str, ours: Callable[[], Any], direct: Callable[[Any], Any], turns: int) -> dict[str, Any]:
    ways = {"ours": ours, "z3": lambda: direct(z3.Context()), "z3_shared_context": lambda: direct(z3.main_ctx())}
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(turns):
        answers = []
        for name, way in ways.items():
            start = time.process_time()
            answers.append(way())
            times[name].append(1000 * (time.process_time() - start))
        if any(answer != answers[0] for answer in answers):
            raise click.ClickException(f"the answers differ: {answers}")
    medians = {name: statistics.median(each) for name, each in times.items()}
    return {
        "formulas": len(Theory(text).lines),
        **{f"{name}_ms": round(median, 2) for name, median in medians.items()},
        "times_z3": round(medians["ours"] / medians["z3"], 2),
        "times_z3_shared_context": round(medians["ours"] / medians["z3_shared_context"], 2),
    }


@click.command(help=__doc__)
@click.option("--turns", default=21, show_default=True)
@click.option("--out", type=click.Path(path_type=Path), default=HERE / "results" / "puzzles.json")
def main(turns: int, out: Path) -> None:
    results = {
        "turns": turns,
        "zebra": compare(BOATS, boats_ours, boats_direct, turns),
        "grouping": compare(CREWS, crews_ours, crews_direct, turns),
    }
    write_text(out, json.dumps(results, indent=2) + "\n")
    click.echo(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
