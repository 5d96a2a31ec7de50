"""Time and peak memory of every command and public call, on small and large inputs. Writes results/speed.json.

    python evals/bench_speed.py [PART_OF_A_NAME]

The model is an instant mock, so the time is the product's own. A command's time is that of its whole process. Each
call has a process in which it takes ever larger inputs; its time leaves out imports and a first, small call.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from workloads import OPPOSED, TARIFF_FACTS, Policy, handbook, instant_script, opposed, policy, tariff

import ifdns_dspy
from ifdns_dspy import logic

RESULTS = Path(__file__).resolve().parent / "results" / "speed.json"
IFDNS = [sys.executable, "-m", "ifdns_dspy"]
SIZES = (20, 200, 2000)
# Rules that are all weighed against each other come in fewer. So does prose, in which the reader examines at most 200.
SHORTER = dict.fromkeys(("opposed", "tariff", "in prose"), (50, 200))

Call = Callable[[], object]


def commands(folder: Path, url: str) -> Iterator[tuple[str, list[Any]]]:
    mock = ["--model", "mock", "--api-base", url, "--no-cache"]
    yield "python -c 'import z3'", [sys.executable, "-c", "import z3"]
    yield "python -c 'from dspy import Predict'", [sys.executable, "-c", "from dspy import Predict"]
    yield "ifdns --help", [*IFDNS, "--help"]
    for size in (20, 2000):
        yield from on_a_text(folder, size, mock)
        yield from on_a_tariff(folder, size)
        yield from on_a_data_set(folder, size, mock)
    (folder / "r-gsm").mkdir()
    row = {"question": "Ann has 2 pens. How many?", "new_question": "Ann has 2 pens. How many?", "answer": "2"}
    (folder / "r-gsm" / "r-gsm.jsonl").write_text(json.dumps(row))
    paper = ["--data", folder, "--out", folder / "paper", "--dry-run"]
    yield "ifdns reproduce --dry-run", [*IFDNS, "reproduce", "table3", *paper, *mock]


def written(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def on_a_text(folder: Path, size: int, mock: list[str]) -> Iterator[tuple[str, list[Any]]]:
    rules = policy(size)
    text, book = written(folder / f"{size}.txt", rules.text), written(folder / f"{size}.logic", rules.rulebook)
    draft = written(folder / f"{size}-draft.txt", rules.statement)
    cases = written(folder / f"{size}.csv", "name,age\n" + "".join(f"case {n},{n % 90}\n" for n in range(size)))
    yield f"ifdns prove, {size} rules", [*IFDNS, "prove", book, rules.claim]
    yield f"ifdns prove, {size} cases", [*IFDNS, "prove", folder / "20.logic", "age(x) > 40", "--cases", cases]
    yield f"ifdns check, {size} rules", [*IFDNS, "check", book]
    yield f"ifdns check --html, {size} rules", [*IFDNS, "check", book, "--html", folder / "review.html"]
    yield f"ifdns ask, {size} sentences", [*IFDNS, "ask", text, "-q", rules.question, *mock]
    yield f"ifdns ask, {size} rules", [*IFDNS, "ask", book, "-q", rules.question, *mock]
    yield f"ifdns verify, {size} rules", [*IFDNS, "verify", book, draft]
    yield f"ifdns formalize, {size} sentences", [*IFDNS, "formalize", text, "--out", f"{text}.logic", *mock]


def on_a_tariff(folder: Path, size: int) -> Iterator[tuple[str, list[Any]]]:
    book = written(folder / f"tariff-{size}.logic", tariff(size))
    old = written(folder / f"old-{size}.logic", tariff(size, surcharge=1))
    facts = written(folder / "facts.json", json.dumps(TARIFF_FACTS))
    yield f"ifdns prove --facts, a term, {size} rules", [*IFDNS, "prove", book, "total(x)", "--facts", facts]
    if size == 20:  # The larger one is among the calls.
        yield f"ifdns check --against, {size} rules", [*IFDNS, "check", book, "--against", old]


def on_a_data_set(folder: Path, size: int, mock: list[str]) -> Iterator[tuple[str, list[Any]]]:
    sample, run = ["synthetic", "--limit", size, *mock], folder / f"run-{size}"
    yield f"ifdns eval, {size} questions", [*IFDNS, "eval", *sample, "--method", "direct", "--out", run]
    yield f"ifdns report, {size} questions", [*IFDNS, "report", run, "--html", folder / "report.html"]
    unscored = ["--validation", 0, "--out", folder / f"{size}.json"]
    yield f"ifdns compile, {size} questions", [*IFDNS, "compile", *sample, *unscored]


def parsing(size: int) -> Call:
    formulas = policy(size).formulas.values()
    return lambda: list(map(logic.parse, formulas))


def proving(size: int) -> Call:
    rules = policy(size)
    return partial(logic.prove, list(rules.formulas.values()), rules.claim)


def valuing(size: int) -> Call:
    book = ifdns_dspy.Rulebook.parse(tariff(size))
    return lambda: expect(book.prove("total(x)", facts=TARIFF_FACTS).value, 9)


def comparing(size: int) -> Call:
    new, old = (ifdns_dspy.Rulebook.parse(tariff(size, surcharge)) for surcharge in (0, 1))
    return lambda: expect({finding.kind for finding in new.check(against=old)}, {"changed"})


def checking_opposed(shape: str, size: int) -> Call:
    return ifdns_dspy.Rulebook.parse(opposed(size, shape)).check


def expect(found: object, wanted: object) -> None:
    """A wrong answer may well be quick, so it is not timed."""
    if found != wanted:
        raise RuntimeError(f"expected {wanted!r}, and got {found!r}")


def scripted(rules: Policy, granularity: str) -> Any:
    import dspy
    from mocks import scripted_lm

    dspy.configure(lm=scripted_lm(instant_script(rules)))
    return ifdns_dspy.CheckedIFDNS(granularity=granularity)


def asking(workload: Callable[[int], Policy], granularity: str, size: int, **inputs: str) -> Call:
    rules = workload(size)
    program = scripted(rules, granularity)
    return lambda: expect(program(context=rules.text, question=rules.question, **inputs).verdict, "true")


def asking_as_the_paper_does(size: int) -> Call:
    rules = policy(size)
    scripted(rules, "passage")
    return partial(ifdns_dspy.IFDNS(), context=rules.text, question=rules.question)


def formalizing(granularity: str, size: int) -> Callable[..., Any]:
    rules = handbook(size)
    return partial(ifdns_dspy.Rulebook.from_text, text=rules.text, program=scripted(rules, granularity))


def formalizing_again(granularity: str, size: int) -> Call:
    formalize, text = formalizing(granularity, size), handbook(size).text
    return partial(formalize, text=text.replace("is over", "is under", 1), previous=formalize())


def asked_once(size: int) -> tuple[Any, Policy]:
    rules = handbook(size)
    scripted(rules, "auto")
    book = ifdns_dspy.Rulebook.parse(rules.rulebook)
    book.ask(rules.question)
    return book, rules


def asking_again(size: int) -> Call:
    book, rules = asked_once(size)
    return lambda: expect(book.ask(rules.question, given=["Bo is over 30."]).verdict, "true")


def verifying(size: int) -> Call:
    book, rules = asked_once(size)
    return lambda: expect(book.verify(rules.statement).ok, True)


def showing(size: int) -> Call:
    rules = policy(size)
    return scripted(rules, "auto")(context=rules.text, question=rules.question)._repr_html_


def exploring(size: int) -> Call:
    from ifdns_dspy.explorer import Explorer

    rules = policy(size)
    scripted(rules, "auto")
    box = Explorer(rules.text, rules.question).formulas["1"]
    return lambda: setattr(box, "value", "Edited(ann)")


# For each call, a function that sets it up for a size and returns it.
CALLS: dict[str, Callable[[int], Call]] = {
    "parse": parsing,
    "prove": proving,
    "extend, a tenth as many rules": lambda size: partial(logic.extend, list(policy(size // 10).formulas.values())),
    "Rulebook.prove, a term from facts": valuing,
    "Rulebook.check": lambda size: ifdns_dspy.Rulebook.parse(policy(size).rulebook).check,
    "Rulebook.check, a handbook": lambda size: ifdns_dspy.Rulebook.parse(handbook(size).rulebook).check,
    "Rulebook.check, a tariff against its last version": comparing,
    **{f"Rulebook.check, opposed {shape}": partial(checking_opposed, shape) for shape in OPPOSED},
    "load_dataset, as many questions": lambda size: partial(ifdns_dspy.load_dataset, "synthetic", limit=size),
    "CheckedIFDNS by passage": partial(asking, policy, "passage"),
    "CheckedIFDNS by the reader, taken literally": partial(asking, policy, "sentence", semantics="classical"),
    "CheckedIFDNS by passage, a handbook": partial(asking, handbook, "passage"),
    "CheckedIFDNS by the reader, a handbook": partial(asking, handbook, "sentence", semantics="classical"),
    "CheckedIFDNS by the reader, a handbook in prose": partial(asking, handbook, "sentence"),
    "IFDNS": asking_as_the_paper_does,
    "Rulebook.from_text by passage": partial(formalizing, "passage"),
    "Rulebook.from_text by the reader": partial(formalizing, "sentence"),
    "Rulebook.from_text by passage, after an edit": partial(formalizing_again, "passage"),
    "Rulebook.from_text by the reader, after an edit": partial(formalizing_again, "sentence"),
    "Rulebook.ask, a second question": asking_again,
    "Rulebook.verify": verifying,
    "a result in Jupyter": showing,
    "an edit in Explorer": exploring,
}


def time_call(name: str) -> Iterator[tuple[str, dict[str, float]]]:
    CALLS[name](10)()
    for size in next((sizes for part, sizes in SHORTER.items() if part in name), SIZES):
        call = CALLS[name](size)
        started = time.process_time()
        call()
        yield f"{name}, {size}", figures(time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF))


def figures(seconds: float, usage: resource.struct_rusage) -> dict[str, float]:
    return {"cpu_seconds": round(seconds, 3), "peak_mb": round(usage.ru_maxrss / 1024)}


def run(command: list[Any]) -> tuple[bytes, resource.struct_rusage]:
    """What a command prints, and what it used."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed: {errors.read()[-500:]} {output.read()[:500]}")
        return output.read(), usage


def serve() -> None:
    """The mock has a process of its own, since a child's peak memory is never less than its parent's."""
    from mocks import MockServer

    small, large = policy(20), policy(2000)
    script = instant_script(large._replace(formulas=small.formulas | large.formulas | {small.question: small.claim}))
    with MockServer(script) as server:
        print(server.url, flush=True)
        sys.stdin.read()


def rows(wanted: str) -> Iterator[tuple[str, dict[str, float]]]:
    this = [sys.executable, __file__]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*this, "--serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
    ):
        for name, command in commands(Path(folder), server.stdout.readline().strip()):
            if wanted in name:
                _, usage = run(command)
                yield name, figures(usage.ru_utime + usage.ru_stime, usage)
    for name in CALLS:
        if wanted in name:
            yield from map(json.loads, run([*this, "--call", name])[0].splitlines())


def main(wanted: str = "") -> None:
    results = json.loads(RESULTS.read_text()) if wanted and RESULTS.exists() else {}
    for name, row in rows(wanted):
        results[name] = row
        print(name, row, flush=True)
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve"]:
            serve()
        case ["--call", name]:
            for row in time_call(name):
                print(json.dumps(row), flush=True)
        case wanted:
            main(*wanted)
