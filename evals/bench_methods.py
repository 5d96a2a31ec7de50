"""The methods side by side on the same ProofWriter questions and the embedded model.

    python evals/bench_methods.py comparison|smoke|cost DATA_DIR RUNS_DIR

`comparison` scores three methods on 100 questions, and `smoke` all seven on 3. `cost` runs two on 10, each in a new
process and past the cache of replies. Each resumes, and writes results/NAME.json.
"""

import json
import subprocess
import sys
from pathlib import Path

from ifdns_dspy.evaluation.methods import METHODS

RESULTS = Path(__file__).resolve().parent / "results"
PLANS = {
    "comparison": (["direct", "cot", "checked"], ["--limit", "100"]),
    "smoke": (list(METHODS), ["--limit", "3"]),
    "cost": (["checked", "ifdns"], ["--limit", "10", "--no-cache"]),
}


def main(name: str, data: str, runs: str) -> None:
    methods, options = PLANS[name]
    questions = ["proofwriter", str(Path(data, "proofwriter/logic-lm/dev.json")), "--sample", "paper", *options]
    results = {}
    for method in methods:
        command = ["eval", *questions, "--method", method, "--out", str(Path(runs, name, method)), "--json"]
        totals = json.loads(subprocess.check_output([sys.executable, "-m", "ifdns_dspy", *command]))
        results[method] = {key: totals[key] for key in ("n", "correct", "failed", "proved", "proved_correct")}
        results[method] |= {key: totals["usage"][key] for key in ("calls", "input_tokens", "output_tokens")}
        if "--no-cache" in options:
            results[method] |= {"reused_tokens": totals["usage"]["reused_tokens"], "seconds": round(totals["seconds"])}
        print(method, results[method], flush=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
