"""A method's CPU time per question on an instant model, beside the same calls made by bare `dspy.Predict`.

    python evals/bench_overhead.py      # writes results/overhead.json

The bare calls have the same Signatures, demos, inputs and replies, under DSPy's own XML adapter.
"""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import dspy
from workloads import Policy, handbook, instant_script, policy

from ifdns_dspy import IFDNS, CheckedIFDNS, CoT

RESULTS = Path(__file__).resolve().parent / "results" / "overhead.json"
QUESTIONS = 40


def measure(program: dspy.Module, rules: Policy) -> tuple[int, float, float]:
    """The number of calls, our seconds, and those of the bare calls."""
    from mocks import scripted_lm

    with dspy.context(lm=scripted_lm(instant_script(rules)), trace=[]):
        program(context=rules.text, question=rules.question)  # The critic is probed once for each model.
        dspy.settings.trace.clear()
        started = time.process_time()
        program(context=rules.text, question=rules.question)
        ours = time.process_time() - started
        calls = [
            (dspy.Predict(predictor.signature), {"demos": predictor.choose_demos(inputs), **inputs})
            for predictor, inputs, _ in dspy.settings.trace
        ]
        with dspy.context(adapter=dspy.XMLAdapter()):
            started = time.process_time()
            for predict, inputs in calls:
                predict(**inputs)
            return len(calls), ours, time.process_time() - started


def main() -> None:
    programs = {
        "cot": CoT(),
        "ifdns": IFDNS(),
        "checked by passage": CheckedIFDNS(granularity="passage"),
    }
    workloads = {"5 sentences": partial(policy, 5), "20 sentences": partial(policy, 20)}
    workloads["a handbook of 23 clauses"] = partial(handbook, 23)
    results: dict[str, Any] = {}
    for name, program in programs.items():
        for kind, workload in workloads.items():
            _, *runs = (measure(program, workload(seed)) for seed in range(QUESTIONS + 1))
            calls, ours, bare = (sum(column) / QUESTIONS for column in zip(*runs, strict=True))
            row = {"calls": calls, "ms": 1000 * ours, "bare_ms": 1000 * bare, "ratio": ours / bare}
            results[f"{name}, {kind}"] = {key: round(value, 2) for key, value in row.items()}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    print(*results.items(), sep="\n")


if __name__ == "__main__":
    main()
