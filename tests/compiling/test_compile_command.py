import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from mocks import Fault, MockServer, Script, always
from translator_script import from_table, translator_script

from ifdns_dspy import load_dataset
from ifdns_dspy.checked.translator import Translate
from ifdns_dspy.cli import main
from ifdns_dspy.cli.compile import OPTIMIZERS
from ifdns_dspy.datasets import passage_id

EXAMPLES = load_dataset("synthetic", limit=8)
FORMULAS = {text: formula for example in EXAMPLES for text, formula in example.formulas.items()}
KEY = "sk-test-not-a-real-key"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOSTED_VLLM_API_KEY", KEY)
    with MockServer(translator_script(from_table(FORMULAS))) as server:
        yield server


def run(server, command, *flags):
    model = ["--model", "mock", "--api-base", server.url, "--no-cache", "--granularity", "passage"]
    return CliRunner().invoke(main, [command, "synthetic", "--limit", "8", *model, *flags], catch_exceptions=False)


def test_validation_is_on_other_passages_and_eval_tells_of_overlap(server, tmp_path):
    outcome = json.loads(run(server, "compile", "--out", "new/program.json", "--json").stdout)
    text = (tmp_path / "new" / "program.json").read_text(encoding="utf-8")
    about = json.loads(text)["ifdns"]
    assert (about["format"], about["method"], len(about["passages"]), outcome["trained_on"]) == (2, "checked", 6, 6)
    assert KEY not in text and server.url not in text
    asked = {call.inputs["text"].splitlines()[0] for call in server.script.to(Translate)}
    held_out = [example for example in EXAMPLES if passage_id(example.context) not in about["passages"]]
    assert asked == {f"[1] {next(iter(example.formulas))}" for example in held_out}
    assert outcome["validation"]["before"]["n"] == outcome["validation"]["after"]["n"] == 2
    assert (
        "6 of these 8 questions overlap" in run(server, "eval", "--out", "run", "--program", "new/program.json").stderr
    )


def test_the_gain_is_shown_and_a_new_process_loads_the_program(server):
    def only_when_taught(messages, temperature):
        has_only_the_preset = "Write what the text means" in messages[0][1] and len(messages) == 4
        return "I cannot." if has_only_the_preset else able(messages, temperature)

    able, server.script = server.script, only_when_taught
    shown = run(server, "compile", "--out", "program.json", "--no-guess", "--rounds", "0", "--validation", "0.5").stdout
    assert "before: 0 of 4 right" in shown
    assert "gain: +" in shown and "gain: +0.0" not in shown
    code = (
        "from ifdns_dspy import CheckedIFDNS; program = CheckedIFDNS(); program.load('program.json');"
        "print(f'with {sum(len(each.demos) for each in program.predictors())} demos')"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() in shown


def test_the_teacher_alone_sees_the_training_questions(server):
    with MockServer(Script()) as student:
        teacher = ["--teacher", "large", "--teacher-api-base", server.url]
        done = run(student, "compile", "--out", "program.json", "--no-gold", "--validation", "0", *teacher)
    assert (done.exit_code, student.requests) == (0, [])
    assert len(server.script.to(Translate)) == 8


@pytest.mark.parametrize("optimizer", OPTIMIZERS[1:])
def test_each_optimizer_by_name_writes_a_program_that_helps(optimizer, server, tmp_path):
    def reply(call):
        is_taught = "It follows." in call.prompt or "Ann" in "".join(text for _, text in call.messages[:-1])
        return always("true" if is_taught or "answer" not in call.outputs else "false")(call)

    rows = [{"context": f"Ann has {n} cats.", "question": "Ann has a cat.", "answer": "true"} for n in range(2, 10)]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    server.script = Script(default=reply)
    flags = ["--method", "direct", "--optimizer", optimizer, "--model", "mock", "--api-base", server.url, "--no-cache"]
    done = CliRunner().invoke(main, ["compile", "custom", "rows.json", "--out", "program.json", *flags, "--json"])
    assert json.loads(done.stdout)["validation"]["points"] == 100


def test_a_run_that_keeps_nothing_or_fails_leaves_the_old_file(server, tmp_path):
    (tmp_path / "program.json").write_text("old")
    server.script = translator_script("ask none")
    assert "found nothing to keep" in run(server, "compile", "--out", "program.json", "--no-gold").stderr
    server.faults = lambda number, body: Fault(401)
    assert run(server, "compile", "--out", "program.json").exit_code == 1
    assert (tmp_path / "program.json").read_text() == "old"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "program.pkl"], "must end in .json"),
        (["--out", "p.json", "--method", "cot", "--optimizer", "verified"], "for the method checked"),
        (["--out", "p.json", "--teacher-api-base", "http://127.0.0.1"], "needs --teacher"),
        (["--out", "rows.json", "rows.json"], "would overwrite the data"),
    ],
)
def test_bad_usage_is_refused_before_any_call(flags, message, server, tmp_path):
    (tmp_path / "rows.json").write_text("[]")
    done = run(server, "compile", *flags)
    assert (done.exit_code, server.requests) == (2, [])
    assert message in done.stderr
