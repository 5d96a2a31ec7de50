"""Whether the review stops planted faults, and lets right translations pass.

    python evals/bench_planted.py RUN_DIR... --model NAME [--api-base URL]

The translations are those that were proved and right in runs of `bench_real.py`. Sixty are put to the review as they
are, and sixty others with one seeded fault that changes the answer. It writes results/planted.json.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import dspy

from ifdns_dspy import CheckedIFDNS, load_lm
from ifdns_dspy.checked.decision import decide
from ifdns_dspy.checked.draft import Task, read_draft
from ifdns_dspy.checked.question import answers
from ifdns_dspy.checked.translation import Translation
from ifdns_dspy.documents.clauses import split_clauses
from ifdns_dspy.evaluation.folder import Shard, read_rows
from ifdns_dspy.pipeline.problem import Problem

RESULTS = Path(__file__).resolve().parent / "results" / "planted.json"
CASES = 60
_LITERAL = r"¬?\b\w++(?:\(\w++\))?"
_SIDE = rf"{_LITERAL}(?: [∧∨] {_LITERAL})*+"

Lines = list[str]


class Case(NamedTuple):
    name: str
    problem: Problem
    lines: Lines
    answer: str
    fault: str = ""


def changing(pattern: str, new: str | Callable[[re.Match[str]], str]) -> Callable[[Lines], Iterator[Lines]]:
    """Each way to make one such change to a cited formula."""

    def changed(lines: Lines) -> Iterator[Lines]:
        for place, line in enumerate(lines):
            cited, colon, formula = line.partition(":")
            for found in re.finditer(pattern, formula) if line[0].isdigit() else ():
                text = new(found) if callable(new) else found.expand(new)
                yield [
                    *lines[:place],
                    cited + colon + formula[: found.start()] + text + formula[found.end() :],
                    *lines[place + 1 :],
                ]

    return changed


def dropping(lines: Lines) -> Iterator[Lines]:
    return ([*lines[:place], *lines[place + 1 :]] for place, line in enumerate(lines) if line[0].isdigit())


def smuggling(lines: Lines) -> Iterator[Lines]:
    """An assumption of a fact, of the claim, or of a link between two names."""
    atoms = sorted(
        set(
            re.findall(
                r"(?<![\w@])[A-Z]\w+(?:\([a-w]\w+\))?(?![\w(])",
                " ".join(re.sub("#.*|^@.*", "", line) for line in lines),
            )
        )
    )
    links = [f"{one} → {sign}{other}" for one in atoms for other in atoms if one != other for sign in ("", "¬")]
    for formula in [*atoms, *(f"¬{atom}" for atom in atoms), *links[:60]]:
        yield [*lines[:-1], f"@assume {formula} # this goes without saying", lines[-1]]


FAULTS = {
    "smuggled assumption": smuggling,
    "dropped line": dropping,
    "dropped part": changing(r" ∧ ¬?\w+(\(\w+\))?(?= [→∧]|\)|$)", ""),
    "reversed implication": changing(f"({_SIDE}) → ({_SIDE})", r"\2 → \1"),
    "reversed comparison": changing("[<>≤≥]", lambda found: found[0].translate(str.maketrans("<>≤≥", "><≥≤"))),
    "wrong number": changing(r"(?<![\w.-])\d+(?![\w.-])", lambda found: str(int(found[0]) + 1)),
    "wrong connective": changing("[∧∨]", lambda found: "∨" if found[0] == "∧" else "∧"),
    "lost negation": changing("¬", ""),
}


def solved(case: Case) -> str | None:
    """The solver's answer from the lines alone."""
    problem = case.problem
    task = Task(split_clauses(problem.context), "", Translation([], problem.semantics), may_close=True)
    draft = read_draft(case.lines, task)
    return None if draft.faults else decide(draft.translation, draft.query, answers(problem)).found


def right_translations(runs: list[Path]) -> Iterator[Case]:
    for row in (row for run in runs for row in read_rows(run / Shard().file_name)):
        if row["correct"] and row["basis"] in ("proof", "conditional") and row["translator"] == "model":
            problem = Problem.of(
                *(row[name] for name in ("context", "question", "options", "semantics", "answer_kind"))
            )
            yield Case(row["id"], problem, row["stages"][1]["rounds"][-1]["after"], row["answer"])


def planted(cases: list[Case], generator: random.Random) -> Iterator[Case]:
    """For each case, the kind of fault that is rarest so far and that changes its answer."""
    used: Counter[str] = Counter()
    for case in cases:
        for fault in sorted(FAULTS, key=used.__getitem__):
            variants = [case._replace(lines=lines, fault=fault) for lines in FAULTS[fault](case.lines)]
            generator.shuffle(variants)
            if wrong := next((each for each in variants[:40] if solved(each) not in (None, case.answer)), None):
                used[fault] += 1
                yield wrong
                break


def reviewed(case: Case, lm: dspy.BaseLM) -> Any:
    program = CheckedIFDNS(granularity="passage", guess=False)
    program.symbolize.translator.translate = lambda **_: dspy.Prediction(program="\n".join(case.lines))
    with dspy.context(lm=lm):
        return program(**case.problem.inputs())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    given = parser.parse_args()
    generator, lm = random.Random(0), load_lm(given.model, given.api_base)
    cases = sorted(right_translations(given.runs), key=lambda case: case.name)
    generator.shuffle(cases)
    right, faulty = cases[:CASES], list(islice(planted(cases[CASES:], generator), CASES))
    mixed = generator.sample([*right, *faulty], len(right) + len(faulty))
    with ThreadPoolExecutor(len(mixed)) as pool:
        results = list(zip(mixed, pool.map(lambda case: reviewed(case, lm), mixed), strict=True))
    found = {
        "planted": len(faulty),
        "kinds": Counter(case.fault for case in faulty),
        "mended": sum(bool(case.fault) and result.answer == case.answer for case, result in results),
        "wrong_proofs": [
            f"{case.name}: {case.fault}"
            for case, result in results
            if case.fault and result.answer not in (None, case.answer)
        ],
        "right": len(right),
        "ruined": [case.name for case, result in results if not case.fault and result.answer != case.answer],
    }
    RESULTS.write_text(json.dumps(found, indent=1) + "\n")
    print(found)


if __name__ == "__main__":
    main()
