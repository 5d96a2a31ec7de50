"""Time and peak memory of every command and public call, on small and large inputs. Writes results/speed.json.

    python evals/bench_speed.py [PART_OF_A_NAME]

The model is an instant mock, so the time is the product's own. Each case has a process to itself. A command's time is
that of its whole process; a call's leaves out imports and a first, small call.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from workloads import Policy, instant_script, policy

import ifdns_dspy

RESULTS = Path(__file__).resolve().parent / "results" / "speed.json"
IFDNS = [sys.executable, "-m", "ifdns_dspy"]
SIZES = (20, 200, 2000)


def commands(folder: Path, url: str) -> Iterator[tuple[str, list[Any]]]:
    mock = ["--model", "mock", "--api-base", url, "--no-cache"]
    yield "python -c 'import z3'", [sys.executable, "-c", "import z3"]
    yield "python -c 'from dspy import Predict'", [sys.executable, "-c", "from dspy import Predict"]
    yield "ifdns --help", [*IFDNS, "--help"]
    for size in (20, 2000):
        rules, text, book = policy(size), folder / f"{size}.txt", folder / f"{size}.logic"
        text.write_text(rules.text)
        book.write_text(rules.rulebook, encoding="utf-8")
        yield f"ifdns prove, {size} rules", [*IFDNS, "prove", book, rules.claim]
        yield f"ifdns check, {size} rules", [*IFDNS, "check", book]
        yield f"ifdns ask, {size} sentences", [*IFDNS, "ask", text, "-q", rules.question, *mock]
        yield f"ifdns ask, {size} rules", [*IFDNS, "ask", book, "-q", rules.question, *mock]
        yield f"ifdns formalize, {size} sentences", [*IFDNS, "formalize", text, "--out", f"{text}.logic", *mock]
    for size in (20, 2000):
        cases, run = folder / f"{size}.csv", folder / f"run-{size}"
        cases.write_text("name,age\n" + "".join(f"case {n},{n % 90}\n" for n in range(size)))
        yield f"ifdns prove, {size} cases", [*IFDNS, "prove", folder / "20.logic", "age(x) > 40", "--cases", cases]
        sample = ["synthetic", "--limit", size, *mock]
        yield f"ifdns eval, {size} questions", [*IFDNS, "eval", *sample, "--method", "direct", "--out", run]
        yield f"ifdns report, {size} questions", [*IFDNS, "report", run, "--html", folder / "report.html"]
        unscored = ["--validation", 0, "--out", folder / f"{size}.json"]
        yield f"ifdns compile, {size} questions", [*IFDNS, "compile", *sample, *unscored]
    (folder / "r-gsm").mkdir()
    row = {"question": "Ann has 2 pens. How many?", "new_question": "Ann has 2 pens. How many?", "answer": "2"}
    (folder / "r-gsm" / "r-gsm.jsonl").write_text(json.dumps(row))
    paper = ["--data", folder, "--out", folder / "paper", "--dry-run"]
    yield "ifdns reproduce --dry-run", [*IFDNS, "reproduce", "table3", *paper, *mock]


def calls(rules: Policy) -> dict[str, Callable[[], Callable[[], object]]]:
    """For each call, a function that sets it up and returns it."""
    from ifdns_dspy.logic import extend, parse, prove

    formulas = list(rules.formulas.values())

    def asking(name: str, **settings: Any) -> Callable[[], Any]:
        import dspy
        from mocks import scripted_lm

        dspy.configure(lm=scripted_lm(instant_script(rules)))
        program = getattr(ifdns_dspy, name)(**settings)
        return lambda: program(context=rules.text, question=rules.question)

    def exploring() -> Callable[[], object]:
        from ifdns_dspy.explorer import Explorer

        asking("CheckedIFDNS")
        box = Explorer(rules.text, rules.question).formulas["1"]
        return lambda: setattr(box, "value", "Edited(ann)")

    return {
        "parse": lambda: lambda: list(map(parse, formulas)),
        "prove": lambda: lambda: prove(formulas, rules.claim),
        "extend, a tenth as many rules": lambda: lambda: extend(list(policy(len(formulas) // 10).formulas.values())),
        "Rulebook.check": lambda: ifdns_dspy.Rulebook.parse(rules.rulebook).check,
        "load_dataset, as many questions": lambda: lambda: ifdns_dspy.load_dataset("synthetic", limit=len(formulas)),
        "CheckedIFDNS by passage": lambda: asking("CheckedIFDNS", granularity="passage"),
        "CheckedIFDNS by the reader": lambda: asking("CheckedIFDNS", granularity="sentence"),
        "IFDNS": lambda: asking("IFDNS"),
        "a result in Jupyter": lambda: asking("CheckedIFDNS")()._repr_html_,
        "an edit in Explorer": exploring,
    }


def time_call(name: str, size: int) -> float:
    calls(policy(10, seed=1))[name]()()
    call = calls(policy(size))[name]()
    started = time.process_time()
    call()
    return time.process_time() - started


def measure(command: list[Any], reports_itself: bool = False) -> dict[str, float]:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed: {errors.read()[-500:]} {output.read()[:500]}")
        seconds = float(output.read()) if reports_itself else usage.ru_utime + usage.ru_stime
    return {"cpu_seconds": round(seconds, 3), "peak_mb": round(usage.ru_maxrss / 1024)}


def serve() -> None:
    """The mock has a process of its own, since a child's peak memory is never less than its parent's."""
    from mocks import MockServer

    small, large = policy(20), policy(2000)
    script = instant_script(large._replace(formulas=small.formulas | large.formulas | {small.question: small.claim}))
    with MockServer(script) as server:
        print(server.url, flush=True)
        sys.stdin.read()


def main(wanted: str = "") -> None:
    results = json.loads(RESULTS.read_text()) if wanted and RESULTS.exists() else {}
    this = [sys.executable, __file__]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*this, "--serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
    ):
        cases = [(name, command, False) for name, command in commands(Path(folder), server.stdout.readline().strip())]
        cases += [(f"{name}, {n}", [*this, "--call", name, n], True) for name in calls(policy(2)) for n in SIZES]
        for name, command, reports_itself in cases:
            if wanted in name:
                results[name] = measure(command, reports_itself)
                print(name, results[name], flush=True)
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve"]:
            serve()
        case ["--call", name, size]:
            print(time_call(name, int(size)))
        case wanted:
            main(*wanted)
