import json

import pytest
from click.testing import CliRunner
from mocks import MockServer, always
from paper_script import CONTEXT, QUESTION, paper_script

from ifdns_dspy.cli import main
from ifdns_dspy.documents.limits import MAX_PASSAGE_BYTES
from ifdns_dspy.pipeline.program import STAGES


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.txt").write_text(CONTEXT)
    with MockServer(paper_script()) as server:
        yield server


def ask(server, *flags, file="rules.txt", method="ifdns", stdin=None):
    model = ["--model", "mock", "--api-base", server.url, "--no-cache", "--method", method]
    return CliRunner().invoke(main, ["ask", file, "-q", QUESTION, *model, *flags], stdin, catch_exceptions=False)


def test_the_answer_goes_to_stdout_and_progress_to_stderr(server):
    run = ask(server)
    assert run.exit_code == 0
    assert run.stdout.startswith("A guess, not proved: yes.\nAnswer: true\nThe model's own answer, not proved.\n")
    assert "Derived rule 1 holds." in run.stdout
    assert run.stderr.splitlines()[:5] == [f"stage {number}/5: {name}" for number, name in enumerate(STAGES, 1)]


def test_json_and_html(server, tmp_path):
    result = json.loads(ask(server, "--json", "--html", "out/answer.html").stdout)
    assert (result["answer"], result["basis"], result["verdict"], result["proof"]) == ("true", "model", None, [])
    assert [stage["name"] for stage in result["stages"]] == list(STAGES)
    assert result["usage"]["calls"] == len(server.requests) == 17
    assert min(result["usage"]["input_tokens"], result["usage"]["output_tokens"]) > 0
    assert QUESTION in (tmp_path / "out/answer.html").read_text()


@pytest.mark.parametrize(
    ("method", "flags", "calls"),
    [
        ("ifdns", ["--rounds", "0"], 5),
        ("ifdns", ["--no-reorder"], 16),
        ("ifdns", ["--stop-early", "--answerer", "cot-sc"], 11),
        ("lot", [], 3),
        ("cot-sc", ["--guess"], 5),
    ],
)
def test_flags_reach_the_program(server, method, flags, calls):
    assert json.loads(ask(server, "--json", *flags, method=method).stdout)["usage"]["calls"] == calls


def test_no_fine_grained(server):
    ask(server, "--no-fine-grained")
    assert "quantifier" not in server.script.calls[7].prompt


def test_stdin_as_windows_saves_it_with_given_facts_and_options(server):
    server.script.default = always("b.")
    flags = ["--given", "It is May.", "-o", "Yes", "-o", "Peut-être"]
    run = ask(server, *flags, file="-", method="direct", stdin="\ufeffIl gèle.\r\n下雨。\r\n".encode())
    assert server.script.calls[0].inputs["context"] == "Il gèle.\n下雨。\n\nIt is May."
    assert run.stdout.splitlines()[1] == "Answer: B) Peut-être"


def test_no_answer_exits_with_3_and_says_what_to_do(server):
    server.script.default = always("perhaps")
    run = ask(server, method="cot")
    assert (run.exit_code, run.stdout.splitlines()[1]) == (3, "No answer")
    assert "--model" in run.stderr


@pytest.mark.parametrize(
    ("flags", "settings", "words"),
    [
        ([], {"file": "missing.txt"}, "cannot read missing.txt"),
        ([], {"file": "-", "stdin": " \n"}, "standard input is empty"),
        ([], {"file": "-", "stdin": b"caf\xe9"}, "not UTF-8"),
        ([], {"file": "-", "stdin": "a" * (MAX_PASSAGE_BYTES + 1)}, "larger than the limit"),
        ([], {"file": "rules.logic"}, "--method does not apply"),
        (["-q", " "], {}, "the question is empty"),
        (["-q", "caf\udce9"], {}, "not UTF-8"),
        (["--no-reorder"], {"method": "cot"}, "has no setting reorder"),
        (["--answerer", "direct"], {"method": "cot"}, "has no setting answerer"),
        (["--program", "rules.txt"], {}, "not a compiled program"),
        (["--html", "rules.txt"], {}, "would overwrite"),
    ],
)
def test_bad_input_is_one_line_before_any_model_call(server, flags, settings, words):
    run = ask(server, *flags, **settings)
    assert (run.exit_code, run.stdout, run.stderr.count("\n"), server.requests) == (2, "", 1, [])
    assert words in run.stderr


def ask_the_reader(question, *flags):
    arguments = ["ask", "-", "-q", question, "--given", "Tom is a cat.", *flags]
    return CliRunner().invoke(main, arguments, "All cats purr.", catch_exceptions=False, env={"IFDNS_MODEL": None})


def test_a_checked_answer_shows_its_proof_in_the_users_sentences():
    run = ask_the_reader("Does Tom purr?")
    assert run.exit_code == 0
    assert run.stdout.startswith("Yes: Tom purrs.\nAnswer: true\nProved from sentences 1, 2.\n")
    assert "Cat(tom)" not in run.stdout
    assert "Tom is a cat.  (sentence 2)\n     Cat(tom)\n" in ask_the_reader("Does Tom purr?", "--formulas").stdout


def test_what_was_not_read_is_named_with_the_ways_out():
    run = ask_the_reader("Does Tom usually purr?")
    assert run.exit_code == 3
    assert 'stopped at "usually"' in run.stdout
    assert "--model" in run.stderr
    assert "--guess" in run.stderr
