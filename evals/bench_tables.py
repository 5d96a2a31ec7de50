"""Time tables of cases, from CSV to CSV with citations, beside zen-engine. Writes evals/results/tables.json.

    uv run --group bench python evals/bench_tables.py

Each figure is one fresh process, with its start, its CPU time and its peak memory. Ours is `ifdns prove --cases`.
zen-engine gets the same decision as a first-hit decision table whose rows carry the same citations, loaded once, and
is called in each of its two quick ways; the quicker counts. Its script converts the cells and checks nothing. The
outputs are compared row by row. `zen_expression` is the decision written by hand as one bare expression.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

RESULTS = Path(__file__).resolve().parent / "results" / "tables.json"
ZEN_WAYS = ["zen_evaluate", "zen_evaluate_batch", "zen_expression"]
RATES = ["0.1", "0.12", "0.22", "0.24", "0.35"]
EDGES = {
    "single": [0, 11_000, 45_000, 95_000, 182_000],
    "joint": [0, 22_000, 90_000, 190_000, 364_000],
    "head": [0, 16_000, 60_000, 96_000, 183_000],
}


class Rule(NamedTuple):
    formula: str
    sentence: str
    conditions: dict[str, str]  # for zen-engine
    result: str


class Decision(NamedTuple):
    declarations: list[str]
    rules: list[Rule]
    claim: str
    column: str
    inputs: dict[str, Callable[[str], Any]]
    rows: Callable[[random.Random, int], Iterator[list[Any]]]


def eligibility() -> Decision:
    def rows(rng: random.Random, count: int) -> Iterator[list[Any]]:
        for _ in range(count):
            yield [rng.randrange(16, 70), rng.randrange(60_000), *rng.choices(["yes", "no"], [3, 1], k=2)]

    rules = [
        Rule("¬Resident(x) → ¬Eligible(x)", "Only residents may apply.", {"resident": "false"}, "false"),
        Rule("¬Student(x) → ¬Eligible(x)", "Only students may apply.", {"student": "false"}, "false"),
        Rule("age(x) ≥ 26 → ¬Eligible(x)", "Applicants must be under 26.", {"age": ">= 26"}, "false"),
        Rule("income(x) > 30000 → ¬Eligible(x)", "Income may not exceed $30,000.", {"income": "> 30000"}, "false"),
        Rule(
            "Resident(x) ∧ Student(x) ∧ age(x) < 26 ∧ income(x) ≤ 30000 → Eligible(x)",
            "Resident students under 26 with an income of up to $30,000 are eligible.",
            {"resident": "true", "student": "true", "age": "< 26", "income": "<= 30000"},
            "true",
        ),
    ]
    inputs = {"age": int, "income": int, "student": "yes".__eq__, "resident": "yes".__eq__}
    return Decision([], rules, "Eligible(x)", "verdict", inputs, rows)


def tax() -> Decision:
    def rows(rng: random.Random, count: int) -> Iterator[list[Any]]:
        for number in range(count):
            cents = number * 7_654_321 % 40_000_003  # all different
            yield [rng.choice(list(EDGES)), f"{cents // 100}.{cents % 100:02}"]

    rules = []
    for status, edges in EDGES.items():
        base = Decimal(0)
        for rate, (low, high) in zip(RATES, pairwise([*edges, 0]), strict=True):
            bounds = [f"{op} {edge}" for op, edge in ((">", low), ("<=", high)) if edge]
            within = " ∧ ".join(f"income(x) {bound}" for bound in bounds)
            amount = f"round({base} + {rate} * (income - {low}), 2)"
            formula = f"status(x) = {status} ∧ {within} → tax(x) = {amount.replace('income', 'income(x)')}"
            sentence = f"A {status} filer pays ${base:,} plus {Decimal(rate):.0%} of the excess over ${low:,}."
            band = f"({low}..{high}]" if low and high else bounds[0]
            rules.append(Rule(formula, sentence, {"status": f"'{status}'", "income": band}, amount))
            base += Decimal(rate) * (high - low)
    declarations = [
        "@type Status = single, joint, head",
        "@input status(x) -> Status: the filing status of x",
        "@input income(x) -> number dollars: the taxable income of x",
    ]
    return Decision(declarations, rules, "tax(x)", "value", {"status": str, "income": float}, rows)


DECISIONS = {"eligibility": eligibility, "tax": tax}


def zen_graph(decision: Decision) -> dict[str, Any]:
    rules = [
        dict.fromkeys(decision.inputs, "")
        | {"_id": str(line), **rule.conditions, "result": rule.result, "line": str(line), "rule": f"'{rule.sentence}'"}
        for line, rule in enumerate(decision.rules, 1)
    ]
    inputs, outputs = (
        [{"id": name, "name": name, "field": name} for name in names]
        for names in (decision.inputs, ["result", "line", "rule"])
    )
    table = {"hitPolicy": "first", "inputs": inputs, "outputs": outputs, "rules": rules}
    nodes = [{"type": "inputNode"}, {"type": "decisionTableNode", "content": table}, {"type": "outputNode"}]
    return {
        "nodes": [{"id": str(number), "name": str(number), **node} for number, node in enumerate(nodes)],
        "edges": [{"id": f"e{number}", "sourceId": str(number), "targetId": str(number + 1)} for number in (0, 1)],
    }


def zen_expression(decision: Decision) -> str:
    def holds(name: str, test: str) -> str:
        return f"{name} {test if test[0] in '<>' else 'in ' + test if test[0] == '(' else '== ' + test}"

    branches = [
        f"{' and '.join(holds(*each) for each in rule.conditions.items())} ? "
        f"{{result: {rule.result}, line: {line}, rule: '{rule.sentence}'}} : "
        for line, rule in enumerate(decision.rules, 1)
    ]
    return "".join(branches) + "null"


def run_zen(way: str, name: str, path: str) -> None:
    import zen

    decision = DECISIONS[name]()
    engine = zen.ZenEngine({"loader": {"type": "static", "content": {name: zen_graph(decision)}}})
    expression = zen.compile_expression(zen_expression(decision))
    with Path(path).open(newline="") as file, open(1, "w", newline="") as out:  # noqa: PTH123
        reader, writer = csv.reader(file), csv.writer(out)
        next(reader)
        writer.writerow(["case", decision.column, "lines", "rules"])
        while rows := list(islice(reader, 1000)):
            labels, *columns = zip(*rows, strict=True)
            typed = zip(*map(map, decision.inputs.values(), columns), strict=True)
            cases = [dict(zip(decision.inputs, values)) for values in typed]  # noqa: B905
            if way == "zen_evaluate":
                results = [engine.evaluate(name, case)["result"] for case in cases]
            elif way == "zen_evaluate_batch":
                replies = engine.evaluate_batch([{"key": name, "context": case} for case in cases])
                results = [reply["data"]["result"] for reply in replies]
            else:
                results = list(map(expression.evaluate, cases))
            cited = zip(labels, results, strict=True)
            writer.writerows((label, each["result"], int(each["line"]), each["rule"]) for label, each in cited)


def measure(command: list[Any], out: Path) -> dict[str, float]:
    with out.open("wb") as file:
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, *map(str, command)], stdout=file).pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return {"cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2), "peak_mb": round(usage.ru_maxrss / 1024)}


def differences(ours: Path, theirs: Path, column: str) -> int:
    read = Decimal if column == "value" else str.lower
    with ours.open() as one, theirs.open() as other:
        pairs = zip(csv.DictReader(one), csv.DictReader(other), strict=True)
        return sum(read(a[column]) != read(b[column]) or not a["rules"] for a, b in pairs)


def compare(name: str, count: int, folder: Path) -> dict[str, Any]:
    decision = DECISIONS[name]()
    book, table, ours, theirs = (folder / file for file in ("rules.logic", "in.csv", "ours.csv", "theirs.csv"))
    lines = [*decision.declarations, *(f"∀x ({rule.formula})  # {rule.sentence}" for rule in decision.rules)]
    book.write_text("\n".join(lines), encoding="utf-8")
    figures: dict[str, Any] = {}
    for key, rows in (("ours_on_a_tenth", count // 10), ("ours", count)):
        with table.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", *decision.inputs])
            writer.writerows([number, *row] for number, row in enumerate(decision.rows(random.Random(0), rows), 1))
        figures[key] = measure(["-m", "ifdns_dspy", "prove", book, decision.claim, "--cases", table], ours)
    for way in ZEN_WAYS:
        figures[way] = measure([__file__, way, name, table], theirs)
        figures[way]["rows_that_differ"] = differences(ours, theirs, decision.column)
    quickest = min(figures[way]["cpu_seconds"] for way in ZEN_WAYS[:2])
    return figures | {"times_as_fast": round(quickest / figures["ours"]["cpu_seconds"], 2)}


def main(count: int = 1_000_000) -> None:
    from importlib.metadata import version

    with tempfile.TemporaryDirectory() as folder:
        figures = {name: compare(name, count, Path(folder)) for name in DECISIONS}
    text = json.dumps({"rows": count, "zen_engine": version("zen-engine"), **figures}, indent=1) + "\n"
    print(text)
    if count == 1_000_000:
        RESULTS.write_text(text)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [way, name, path]:
            run_zen(way, name, path)
        case counts:
            main(*map(int, counts))
