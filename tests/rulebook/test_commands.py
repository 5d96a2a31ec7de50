import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ifdns_dspy.cli import main

RULES = """\
∀x (Student(x) ∧ age(x) < 26 ∧ income(x) ≤ 1200.5 → Eligible(x))  # <b>Young</b> students may apply.
∀x (age(x) ≥ 26 ∨ LivesIn(x, paris) → ¬Eligible(x))               # =Others may not.\x1b[2J
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.logic").write_text(RULES, encoding="utf-8")

    def invoke(command, *args, **files):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        return CliRunner().invoke(main, [command, "rules.logic", *args])

    return invoke


def test_prove_prints_a_cited_proof_and_text_stays_text(run, tmp_path):
    result = run("prove", "Eligible(bob)", "--given", "age(bob) = 30")
    assert result.exit_code == 0
    assert "Verdict: false" in result.stdout
    assert r"=Others may not.\x1b[2J  (sentence 2)" in result.stdout
    assert "¬Eligible(bob)" not in result.stdout
    assert "¬Eligible(bob)" in run("prove", "Eligible(bob)", "--given", "age(bob) = 30", "--formulas").stdout
    facts = "Student(a) ∧ age(a) = 3 ∧ income(a) = 0"
    printed = json.loads(run("prove", "Eligible(a)", "--given", facts, "--json", "--html", "out.html").stdout)
    assert (printed["verdict"], printed["proof"][-1]["formula"]) == ("true", "Eligible(a)")
    assert "&lt;b&gt;Young" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_unknown_is_an_answer_and_semantics_can_be_changed(run):
    assert run("prove", "Eligible(ann)").exit_code == 0
    assert "Verdict: false" in run("prove", "Eligible(ann)", "--semantics", "closed-world").stdout


def test_a_verdict_that_an_open_line_could_change_is_not_shown_as_settled(run):
    result = run(
        "prove", "Eligible(a)", "--given", "age(a) = 30", **{"rules.logic": RULES + "? # Veterans are eligible."}
    )
    assert "not settled" in result.stdout.splitlines()[0].lower()


@pytest.mark.parametrize(
    ("args", "files", "message"),
    [
        (["Eligible(ann"], {}, "the claim, column 13"),
        (["A", "--given", "B ∧"], {}, "given fact 1, column 4"),
        (["A"], {"rules.logic": "A\nB ∧ ∧"}, "rules.logic, line 2, column 5"),
        (["A", "--html", "rules.logic"], {}, "would overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(run, args, files, message):
    result = run("prove", *args, **files)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_check_exits_with_1_on_a_fault(run):
    result = run("check", "--json")
    assert (result.exit_code, [each["kind"] for each in json.loads(result.stdout)["findings"]]) == (1, ["clash"])
    result = run("check", **{"rules.logic": "A → B\n? # Later.\n@expect true: B given A"})
    assert result.exit_code == 0
    assert "Faults: 0. Warnings: 1. Expectations met: 1 of 1." in result.stdout


def test_prove_and_check_load_no_heavy_library(run):
    script = (
        "import sys; from ifdns_dspy.cli import main\n"
        "main(['prove', 'rules.logic', 'Eligible(ann)'], standalone_mode=False)\n"
        "try: main(['check', 'rules.logic'])\n"
        "finally: print(sorted({'dspy', 'litellm', 'pydantic', 'z3', 'jinja2', 'simplemma'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True).stdout.endswith(b"[]\n")
