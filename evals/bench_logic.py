"""Time the logic core beside plain z3, and at growing sizes. Writes evals/results/logic.json.

    python evals/bench_logic.py ../shared/data

All times are CPU time, parsing aside. Ours include loading each theory and the proof or other evidence. Plain z3 gets
a fresh solver for each question and gives only a verdict; its expressions are built once for each theory.
"""

import json
import platform
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from ifdns_dspy.documents.files import write_text
from ifdns_dspy.logic import SEMANTICS, Formula, ParseError, Theory, parse
from ifdns_dspy.rulebook import Rulebook
from ifdns_dspy.rulebook.cases import CaseTable

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))  # the readers of gold formulas and plain z3 live with the tests

import gold_formulas  # noqa: E402
from logic_reference import PlainZ3  # noqa: E402

Parsed = list[tuple[list[Formula], list[Formula]]]

SETS = [  # the name, the reader, the file, the semantics, and every how-manieth theory is timed
    ("ProofWriter", gold_formulas.triples, "proofwriter/OWA/birds-electricity/meta-test.jsonl", "open-world", 10),
    ("RuleTaker", gold_formulas.ruletaker_templates, "ruletaker/depth-5/dev.jsonl", "closed-world", 15),
    ("RuleTaker", gold_formulas.ruletaker_templates, "ruletaker/depth-5/dev.jsonl", "classical", 15),
    ("FOLIO", gold_formulas.folio, "folio/folio-validation.jsonl", "classical", 1),
    ("ProverQA easy", gold_formulas.proverqa, "proverqa/easy.json", "classical", 2),
    ("ProverQA hard", gold_formulas.proverqa, "proverqa/hard.json", "classical", 2),
]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def beside_z3(problems: list[gold_formulas.Problem], semantics: str) -> dict[str, Any]:
    parsed: Parsed = []
    for premises, questions in problems:
        try:
            parsed.append(([parse(each) for each in premises], [parse(claim) for claim, _ in questions]))
        except ParseError:
            continue
    ours = building = solving = 0.0
    questions = agreed = 0
    for premises, claims in parsed:
        seconds, verdicts = timed(partial(our_verdicts, premises, claims, semantics))
        ours += seconds
        plain = PlainZ3()
        seconds, expressions = timed(partial(list, map(plain.formula, [*premises, *claims])))
        building += seconds
        for verdict, claim in zip(verdicts, expressions[len(premises) :], strict=True):
            seconds, theirs = timed(partial(plain.verdict, expressions[: len(premises)], claim))
            solving += seconds
            questions += 1
            agreed += verdict == theirs
    return {
        "questions": questions,
        "ours_ms": round(1000 * ours / questions, 3),
        "z3_ms": round(1000 * (building + solving) / questions, 3),
        "times_faster": round((building + solving) / ours, 1),
        "times_faster_than_z3_solving_alone": round(solving / ours, 1),
        "same_verdict": agreed if semantics == "classical" else None,
    }


def our_verdicts(premises: list[Formula], claims: list[Formula], semantics: str) -> list[str]:
    theory = Theory(premises, semantics)
    outcomes = [theory.prove(claim) for claim in claims]
    return [outcome.verdict for outcome in outcomes if outcome.proof or outcome.support or outcome.explanation]


def at_size(size: int, semantics: str, with_memory: bool) -> dict[str, Any]:
    """Half facts and half rules, in chains of fifty, so that about `size` facts end up known."""
    chains = size // 100
    texts = []
    for k in range(chains):
        texts += [f"∀x (P{k}_{n}(x) ∧ Q{k}_{n % 49}(x) → P{k}_{n + 1}(x))" for n in range(50)]
        texts += [f"P{k}_0(c{k})", *(f"Q{k}_{n}(c{k})" for n in range(49))]
    work = partial(our_verdicts, [parse(text) for text in texts], [parse("P0_50(c0)")], semantics)
    seconds, verdicts = timed(work)
    if verdicts != ["true"]:
        raise click.ClickException(f"{size} formulas under {semantics} semantics gave {verdicts}")
    row = {"semantics": semantics, "formulas": size, "seconds": round(seconds, 3)}
    if with_memory:
        tracemalloc.start()
        work()
        row["peak_mb"] = round(tracemalloc.get_traced_memory()[1] / 1e6, 1)
        tracemalloc.stop()
    return row


def case_tables(folder: Path) -> dict[str, Any]:
    """Cases against 200 rules in 20 schemes, beside loading the rulebook anew for each case."""
    rules = []
    for n in range(20):
        rules += [
            f"∀x (Applies{n}(x) ∧ age(x) ≥ {18 + n} → Stage{n}_0(x))",
            *(
                f"∀x (Stage{n}_{step}(x) ∧ (Resident(x) ∨ Waived{step}(x)) → Stage{n}_{step + 1}(x))"
                for step in range(7)
            ),
            f"∀x (Stage{n}_7(x) ∧ income(x) < {30_000 + 1000 * n} ∧ ¬Barred(x) → Eligible(x))",
            f"∀x (Applies{n}(x) ∧ Barred(x) → ¬Eligible(x))",
        ]
    text = "\n".join(f"{rule}  # Rule {number}." for number, rule in enumerate(rules, 1))

    path = folder / "cases.jsonl"

    def decide() -> list[dict[str, Any]]:
        return [case.as_json() for case in CaseTable(Rulebook.parse(text), "Eligible(x)").decide(path)]

    figures = {}
    for count, repeats in ((1, 50), (1000, 1), (10_000, 1)):
        seconds = 0.0
        for start in range(repeats):
            rows = (
                {f"Applies{n % 20}": True, "age": 15 + n % 61, "income": n * 7919 % 60_000}
                | {"Resident": n % 7 > 0, "Barred": n % 11 == 0}
                for n in range(start, start + count)
            )
            write_text(path, "\n".join(map(json.dumps, rows)))
            seconds += timed(decide)[0]
        figures[count] = 1000 * seconds / count / repeats
    return {
        "rules": len(rules),
        "ms_per_case_loading_anew": round(figures[1], 2),
        "ms_per_case_of_1000": round(figures[1000], 3),
        "ms_per_case_of_10000": round(figures[10_000], 3),
        "times_faster_than_loading_anew": round(figures[1] / figures[10_000], 1),
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default=HERE / "results" / "logic.json")
def main(data: Path, out: Path) -> None:
    with TemporaryDirectory() as folder:
        cases = case_tables(Path(folder))
    results = {
        "python": platform.python_version(),
        "beside_z3": [
            {"set": name, "semantics": semantics} | beside_z3(read(data / file)[::step], semantics)
            for name, read, file, semantics, step in SETS
        ],
        "sizes": [
            at_size(size, semantics, with_memory=size < 100_000 or semantics == "open-world")
            for semantics in SEMANTICS
            for size in (1000, 10_000, 100_000)
        ],
        "case_table": cases,
    }
    write_text(out, json.dumps(results, indent=2) + "\n")
    click.echo(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
