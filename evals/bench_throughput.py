"""Throughput, fault tolerance and memory of `ifdns eval --method direct` against a mock on the loopback interface.

    python evals/bench_throughput.py throughput|faults|memory

Each writes evals/results/eval-NAME.json. The client is a process of its own, with an empty cache.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from mocks import Fault, MockServer  # noqa: E402

THREADS, LATENCY, QUESTIONS = 32, 0.2, 1_000
IFDNS = "from ifdns_dspy.cli import main; main()"
# The same prompts through nothing but DSPy, to show how much of the limit is its own.
BARE_DSPY = f"""
import sys, dspy
from ifdns_dspy import load_dataset, load_lm
from ifdns_dspy.pipeline.problem import Problem
from ifdns_dspy.pipeline.answerers import Direct, pose
inputs = [pose(Problem.of(**example.inputs())) for example in load_dataset("custom", sys.argv[1])]
ours = Direct().predict
predict = dspy.Predict(ours.signature)
predict.demos = ours.choose_demos(inputs[0])
dspy.configure(lm=load_lm("mock", sys.argv[2]))
devset = [dspy.Example(each).with_inputs(*each) for each in inputs]
dspy.Evaluate(devset=devset, metric=lambda *_: True, num_threads={THREADS})(predict)
print("{{}}")
"""


def measure(count: int, latency: float, fault_share: float = 0, bare: bool = False) -> dict[str, Any]:
    """Ask `count` questions that the mock gets right. `busy_seconds` runs from the first request to the last reply."""
    rng, arrivals = random.Random(0), []

    def fault(number: int, body: dict[str, Any]) -> Fault | None:
        arrivals.append(time.perf_counter())
        kinds = [Fault(429, retry_after=0.1), Fault(500), Fault(drop=True), Fault(cut=True)]
        return rng.choice(kinds) if rng.random() < fault_share else None

    with tempfile.TemporaryDirectory() as scratch, MockServer(latency=latency, faults=fault) as server:
        file = Path(scratch, "questions.jsonl")
        file.write_text("".join(json.dumps(_question(number)) + "\n" for number in range(count)))
        options = f"--method direct --threads {THREADS} --model mock --api-base {server.url} --json".split()
        ours = [IFDNS, "eval", "custom", str(file), "--out", f"{scratch}/run", *options]
        arguments = [sys.executable, "-c", *([BARE_DSPY, str(file), server.url] if bare else ours)]
        started = time.perf_counter()
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | {"DSPY_CACHEDIR": scratch}) as client:
            output = client.stdout.read()
            _, _, resources = os.wait4(client.pid, 0)
        seconds = time.perf_counter() - started
    totals, busy = json.loads(output), arrivals[-1] + latency - arrivals[0]
    return {
        **{name: totals[name] for name in ("n", "correct", "failed", "unanswered") if name in totals},
        "requests": len(arrivals),
        "seconds": round(seconds, 2),
        "busy_seconds": round(busy, 2),
        "share_of_ideal": round(count * latency / THREADS / busy, 3) if latency else None,
        "cpu_seconds": round(resources.ru_utime + resources.ru_stime, 2),
        "peak_mb": round(_peak_bytes(resources.ru_maxrss) / 1e6),
    }


def _question(number: int) -> dict[str, str]:
    context = " ".join(
        f"If crate {number + step} is sealed then crate {number + step + 1} is sealed." for step in range(10)
    )
    return {
        "context": f"Crate {number} is sealed. {context}",
        "question": f"Crate {number + 10} is sealed.",
        "answer": "true",
    }


def _peak_bytes(max_rss: int) -> int:
    return max_rss if sys.platform == "darwin" else max_rss * 1024


BENCHMARKS = {
    "throughput": lambda: {"ifdns": measure(QUESTIONS, LATENCY), "bare_dspy": measure(QUESTIONS, LATENCY, bare=True)},
    "faults": lambda: {"a_fifth_faulty": measure(QUESTIONS, LATENCY, fault_share=0.2)},
    "memory": lambda: {str(count): measure(count, latency=0) for count in (QUESTIONS, 10 * QUESTIONS)},
}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(BENCHMARKS)))
def main(name: str) -> None:
    results = {"cores": os.cpu_count(), "load_before": round(os.getloadavg()[0], 1), "threads": THREADS}
    text = json.dumps(results | BENCHMARKS[name](), indent=2)
    (ROOT / "evals" / "results").mkdir(exist_ok=True)
    (ROOT / "evals" / "results" / f"eval-{name}.json").write_text(text + "\n")
    click.echo(text)


if __name__ == "__main__":
    main()
