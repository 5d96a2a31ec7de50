"""The examples of docs/variants.md, run as a user's file, and what a program file remembers."""

import importlib
import json
import re
import shlex
import sys

import dspy
import pytest
from click.testing import CliRunner
from mocks import Fault, MockServer, Script, always, scripted_lm
from paper_script import CONTEXT, QUESTION, critique, paper_script
from support import ROOT
from translator_script import translator_script

from ifdns_dspy import IFDNS, Direct, LoT, evaluate, load_lm
from ifdns_dspy.cli import main
from ifdns_dspy.errors import InputError
from ifdns_dspy.evaluation.methods import build_program
from ifdns_dspy.signatures import CritiqueStatements, SymbolizeFinely

PAGE = (ROOT / "docs" / "variants.md").read_text(encoding="utf-8")
RELEASED = ROOT.parent / "shared" / "released"
MORE = """
instance = dspy.ChainOfThought("question -> answer")
mute = dspy.Predict("question -> verdict")
class Needy(dspy.Module):
    def forward(self, question, documents): ...
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("\n".join([*re.findall(r"```python\n(.*?)```", PAGE, re.S), MORE]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("mine")
    del sys.modules["mine"]


@pytest.fixture
def server():
    with MockServer(paper_script()) as server:
        yield server


@pytest.fixture
def ifdns(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        words = shlex.split(line.replace(" --model openai/gpt-4o-mini", ""))
        model = [] if words[0] == "report" else ["--model", "mock", "--api-base", server.url, "--no-cache"]
        result = CliRunner().invoke(main, [*words, *model], CONTEXT, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def run(program, script=None):
    with dspy.context(lm=scripted_lm(script or paper_script())):
        return program(context=CONTEXT, question=QUESTION)


def test_a_plain_module_goes_through_eval_compile_and_report(mine, ifdns):
    *_, report = [ifdns(line) for line in re.findall(r"^ifdns (.*)", PAGE, re.M)]
    assert re.search(r"ifdns\+cot +mine:Skeptic +8 ", report.stdout)
    asked = ifdns("ask - -q Wet? --method mine:Skeptic --program skeptic.json --json")
    assert json.loads(asked.stdout)["usage"]["calls"] == 2
    plain = mine.Skeptic()
    plain.load("skeptic.json")
    assert plain.doubt.demos
    assert "variant with Skeptic" in ifdns("ask - -q Wet? --program skeptic.json", status=2).stderr


def test_an_instance_finds_the_passage_and_the_options_in_its_question(mine, ifdns, server):
    server.script = Script(default=always("(b)"))
    assert json.loads(ifdns("ask - -q Which? -o one -o two --method mine:instance --json").stdout)["answer"] == "B"
    assert server.script.calls[0].inputs == {"question": f"{CONTEXT}\n\nWhich?\nA. one\nB. two"}


@pytest.mark.parametrize(
    ("method", "message", "calls"),
    [
        ("absent:Thing", "cannot import absent", 0),
        ("mine:polished", "no dspy.Module", 0),
        ("mine:Needy", "needs `documents`", 0),
        ("mine:mute", "with an `answer`", 1),
        ("cot2", "or MODULE:NAME", 0),
    ],
)
def test_a_faulty_variant_stops_the_run_in_one_line(method, message, calls, mine, ifdns, server):
    assert message in ifdns(f"eval synthetic --limit 8 --threads 1 --method {method} --out run", status=2).stderr
    assert len(server.requests) == calls


def test_evaluate_resumes_until_the_program_changes(mine, ifdns):
    script = Script()
    with dspy.context(lm=scripted_lm(script)):
        assert mine.score_skeptic() == mine.score_skeptic()
        assert len(script.calls) == 16
        assert "Skeptic" in ifdns("report runs --html page.html").stdout
        rows = [dspy.Example(context="It rains.", question="Is it wet?", answer=answer) for answer in (True, False)]
        assert evaluate(Direct(), rows, out="own").accuracy == 0.5
        with pytest.raises(InputError, match="program_hash"):
            evaluate(dspy.LabeledFewShot(k=1).compile(Direct(), trainset=rows), rows, out="own")


@pytest.mark.parametrize(
    ("label", "options", "reply"), [("Yes", None, "true"), (12, None, "12"), ("dry", ["wet", "dry"], "B")]
)
def test_evaluate_reads_a_label_as_a_custom_file_has_it(label, options, reply):
    row = dspy.Example(question="What now?", options=options, answer=label)
    with dspy.context(lm=scripted_lm(Script(default=always(reply)))):
        assert evaluate(dspy.Predict("question -> answer"), [row]).accuracy == 1


def test_evaluate_refuses_a_label_that_no_answer_could_match():
    with pytest.raises(InputError, match="example 0: the answer 'Leeds' is not"):
        evaluate(Direct(), [dspy.Example(question="Where?", answer="Leeds")])


def test_a_run_names_each_predictors_model_and_keeps_to_its_adapter(tmp_path):
    program, rows = LoT(), [dspy.Example(context=CONTEXT, question=QUESTION, answer=True)]
    program.symbolize.set_lm(scripted_lm(paper_script(), "scripted/strong"))
    with dspy.context(lm=scripted_lm(paper_script(), "scripted/cheap")):
        evaluate(program, rows, tmp_path)
        with dspy.context(adapter=dspy.JSONAdapter()), pytest.raises(InputError, match="now JSONAdapter"):
            evaluate(program, rows, tmp_path)
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["model"] == "scripted/cheap + scripted/strong"


def test_a_predictors_own_model_may_move_to_another_address_but_not_change(tmp_path):
    def score(name):
        program = Direct()
        with MockServer() as server:
            program.set_lm(load_lm(name, server.url, cache=False))
            evaluate(program, [dspy.Example(question="Is it wet?", answer=True)], tmp_path)
        return len(server.requests)

    assert [score("own"), score("own")] == [1, 0]
    with pytest.raises(InputError, match="now hosted_vllm/other"):
        score("other")


def test_a_variants_own_model_has_its_replies_checked():
    filtered = Fault(text="[[ ## answer ## ]]\n12", finish="content_filter")
    program = dspy.Predict("question -> answer")
    with MockServer(faults=lambda *_: filtered) as server:
        program.set_lm(load_lm("own", server.url, cache=False))
        run = evaluate(program, [dspy.Example(question="How many?", answer=12)])
    assert (run.accuracy, run.tally.failed) == (0, 1)
    assert "content filter" in run.last_error


def test_a_variant_keeps_its_own_model_under_a_program_file(mine):
    build_program("mine:instance").save("own.json")
    mine.instance.set_lm(scripted_lm(Script(default=always("false"))))
    assert run(build_program("mine:instance", program="own.json"), Script()).answer == "false"


def test_a_replaced_stage_needs_no_output_and_its_file_fits_only_the_variant(mine):
    assert run(mine.derived_first).as_json()["stages"][-1]["output"]["context"].startswith("Derived rule 1")
    mine.derived_first.save("variant.json")
    build_program("mine:derived_first", program="variant.json")
    with pytest.raises(InputError, match="DerivedFirst as its reorder"):
        IFDNS().load("variant.json")


def test_a_stage_that_gives_no_prediction_fails_before_the_next_call():
    class Bare(dspy.Module):
        def forward(self, problem):
            return ["It rains."]

    program, script = IFDNS(), paper_script()
    program.extract = Bare()
    with pytest.raises(InputError, match="the stage extract gave a list"):
        run(program, script)
    assert script.calls == []


def test_a_sixth_metric_counts_towards_full_marks(mine):
    wordy, brief = (critique() | {"scores": critique()["scores"] | {"brevity": mark}} for mark in (2, 5))
    rounds = run(mine.six_metrics, paper_script({CritiqueStatements: [wordy, brief]})).stages[0].rounds
    assert [attempt.scores["brevity"] for attempt in rounds] == [2, 5]


def test_feedback_on_another_task_and_scale(mine):
    critiques = [{"scores": {"tone": mark}, "feedback": "Be kind."} for mark in (5, 10)]
    script = Script(
        {mine.polish.critic.signature: critiques, mine.polish.reviser.signature: {"revised": "Please pay."}}
    )
    with dspy.context(lm=scripted_lm(script)):
        assert (mine.polished("Pay."), len(script.calls)) == ("Please pay.", 3)


def test_two_stages_on_two_models(mine):
    strong, cheap = paper_script(), paper_script()
    mine.with_two_models(scripted_lm(strong), scripted_lm(cheap))(context=CONTEXT, question=QUESTION)
    assert (len(strong.calls), len(cheap.calls), cheap.to(SymbolizeFinely)) == (7, 10, [])


def test_a_program_file_keeps_its_method_and_settings_unless_a_flag_changes_them(ifdns):
    flags = "--method ifdns --rounds 0 --no-fine-grained --answerer direct --optimizer labeled --validation 0"
    assert "with 4 demos" in ifdns(f"compile synthetic --limit 8 --out p.json {flags}").stdout
    calls = [
        json.loads(ifdns(f"ask - -q Wet? --program p.json --json {more}").stdout)["usage"]["calls"]
        for more in ("", "--rounds 1")
    ]
    assert calls == [5, 9]
    loaded = IFDNS()
    loaded.load("p.json")
    assert (run(loaded).usage["calls"], type(loaded.answerer), len(loaded.answerer.predict.demos)) == (5, Direct, 4)


def test_a_file_from_a_later_release_is_refused():
    with pytest.raises(InputError, match="format 3"):
        Direct().load_state(Direct().dump_state() | {"ifdns": {"format": 3}})


def test_lot_opens_a_file_of_format_1():
    state = IFDNS(fine_grained=False).dump_state() | {"ifdns": {"format": 1, "method": "lot"}}
    state["symbolize.predict"]["signature"]["instructions"] = "Be brief."
    program = LoT()
    program.load_state(state)
    assert program.symbolize.predict.signature.instructions == "Be brief."


@pytest.mark.skipif(not RELEASED.is_dir(), reason="the released files are not in ../shared/released")
def test_released_files_open_whole(ifdns):
    program = IFDNS()
    program.load(RELEASED / "ifdns-program.json")
    assert [len(predictor.demos) for predictor in program.predictors()] == [3] * 9
    asked = ifdns(f"ask - -q Wet? --program {RELEASED}/ifdns-program.json --json")
    assert json.loads(asked.stdout)["usage"]["calls"] == 17
    (old,) = json.loads(ifdns(f"report {RELEASED}/run --json --html page.html").stdout)["runs"]
    assert (old["n"], old["conditional"], old["by_reader"]) == (3, 0, 0)


def test_the_checked_method_takes_a_critic_of_its_own(mine):
    program = "1: Wet(street)\nask Wet(street)"
    translator, critic = translator_script(program), translator_script(program)
    assert run(mine.with_a_critic(scripted_lm(critic)), translator).basis == "proof"
    assert [{call.name for call in each.calls} for each in (translator, critic)] == [{"Translate"}, {"Critique"}]
