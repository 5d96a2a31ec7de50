"""The CPU time from a text to its proof with no model, beside what no program could avoid. Writes results/path.json.

    python evals/bench_path.py DATA_DIR

The first command of the README runs in turn with a bare import of DSPy, each in a new process with empty caches.
A ProofWriter question goes from its text to its worded proof, in turn with plain z3 on the same finished formulas.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ifdns_dspy import CheckedIFDNS, load_dataset
from ifdns_dspy.logic import parse

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from logic_reference import PlainZ3  # noqa: E402

STARTS = 11


def command_seconds(*arguments: str) -> float:
    with TemporaryDirectory() as caches:
        environment = os.environ | dict.fromkeys(("XDG_CACHE_HOME", "HF_HOME", "DSPY_CACHEDIR"), caches)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, env=environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime


def first_command() -> dict[str, float]:
    ask = ("-m", "ifdns_dspy", "ask", "examples/grant.txt", "-q", "Does Ann get a rail card?")
    pairs = [(command_seconds(*ask), command_seconds("-c", "from dspy import Predict")) for _ in range(STARTS)]
    ours, bare = (median(column) for column in zip(*pairs, strict=True))
    return {"seconds": round(ours, 3), "import_seconds": round(bare, 3), "ratio": round(ours / bare, 2)}


def beside_z3(data: Path) -> dict[str, float]:
    first, *examples = load_dataset("proofwriter", data / "proofwriter/logic-lm/dev.json")
    program, ours, theirs = CheckedIFDNS(), 0.0, 0.0
    program(**first.inputs())
    for example in examples:
        started = time.process_time()
        result = program(**example.inputs())
        ours += time.process_time() - started
        formulas = [parse(reading["formula"]) for reading in result.readings if reading["formula"]]
        started = time.process_time()
        plain = PlainZ3()
        *premises, claim = map(plain.formula, formulas)
        plain.verdict(premises, claim)
        theirs += time.process_time() - started
    times = {"ms": 1000 * ours / len(examples), "z3_ms": 1000 * theirs / len(examples), "ratio": ours / theirs}
    return {"questions": len(examples)} | {name: round(value, 2) for name, value in times.items()}


if __name__ == "__main__":
    text = json.dumps({"first_command": first_command(), "proofwriter": beside_z3(Path(sys.argv[1]))}, indent=1)
    (ROOT / "evals" / "results" / "path.json").write_text(text + "\n")
    print(text)
