"""`checked` beside `cot` on real questions, with a capable model.

    python evals/bench_real.py SET DATA_DIR RUNS_DIR --model NAME [--api-base URL] [--method checked|cot|ifdns]

A set is a seeded sample of 50. It leaves out the questions that the prompts were tuned on: `real/sample.jsonl`, which
is the set `tuning`, an earlier sample of each set, and for OR-ShARC every question on a rule text that those had.
Each run resumes, and adds its figures to results/real.json.
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

import dspy

from ifdns_dspy import evaluate, load_dataset, load_lm
from ifdns_dspy.evaluation.folder import Shard, read_rows
from ifdns_dspy.evaluation.methods import build_program

RESULTS = Path(__file__).resolve().parent / "results" / "real.json"
TUNING = "real/sample.jsonl"
SEED, SIZE = 2027, 50
FILES = {
    "sharc": "or-sharc/dev.jsonl",
    "folio": "folio/folio-validation.jsonl",
    "lsat-analytical": "ar-lsat/analytical-dev.json",
    "logical-deduction": "logical-deduction/dev.json",
    "r-gsm": "r-gsm/r-gsm.jsonl",
}


def questions(name: str, data: Path) -> list[dspy.Example]:
    tuning = load_dataset("custom", data / TUNING)
    if name == "tuning":
        return tuning
    path, seen = data / FILES[name], {_words(example.context) for example in tuning}
    earlier = [each for each in load_dataset(name, path, limit=120, seed=SEED) if _words(each.context) not in seen]
    tuned = {example.id for example in earlier[:SIZE]}
    rest = [each for each in load_dataset(name, path) if each.id not in tuned and _words(each.context) not in seen]
    if name == "sharc":
        rules = {_rules(example) for example in [*earlier[:SIZE], *load_dataset(name, path, limit=300, seed=5)[:80]]}
        rest = [example for example in rest if _rules(example) not in rules]
    return random.Random(SEED).sample(rest, SIZE)


def _rules(example: dspy.Example) -> str:
    return example.context.partition("# My situation")[0]


def figures(rows: list[dict[str, Any]]) -> dict[str, Any]:
    proved = [row for row in rows if row.get("basis") in ("proof", "conditional")]
    wrong = [row for row in proved if not row["correct"]]
    usage = [row["usage"] for row in rows if row.get("usage")]
    return {
        "n": len(rows),
        "right": sum(row["correct"] for row in rows),
        "proved_and_right": len(proved) - len(wrong),
        "definite": sum(row["answer"] != "unknown" for row in proved),
        "wrong_definite": [row["id"] for row in wrong if row["answer"] != "unknown"],
        "wrong_unknown": [row["id"] for row in wrong if row["answer"] == "unknown"],
        "conditional": sum(row["basis"] == "conditional" for row in proved),
        "by_reader": sum(row.get("translator") == "reader" for row in proved),
        "calls": round(sum(each["calls"] for each in usage) / len(rows), 2),
        "tokens": round(sum(each["input_tokens"] + each["output_tokens"] for each in usage) / len(rows)),
    }


def record(name: str, method: str, found: dict[str, Any]) -> None:
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results.setdefault(name, {})[method] = found
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    print(name, method, found)


def _words(text: str) -> tuple[str, ...]:
    return tuple(sorted(text.lower().split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuning", *FILES])
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    parser.add_argument("--method", default="checked")
    parser.add_argument("--first", type=int, help="Ask only the first so many.")
    given = parser.parse_args()
    examples = questions(given.set, given.data)[: given.first]
    out = given.runs / given.set / given.method
    with dspy.context(lm=load_lm(given.model, given.api_base)):
        evaluate(build_program(given.method), examples, out, label=given.method, threads=len(examples))
    record(given.set, given.method, figures(list(read_rows(out / Shard().file_name))))


if __name__ == "__main__":
    main()
