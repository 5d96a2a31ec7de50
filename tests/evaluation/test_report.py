import csv
import json

import pytest
from mocks import scripted_lm

from ifdns_dspy.checked.readings import reading_of
from ifdns_dspy.evaluation import page
from ifdns_dspy.evaluation.folder import Shard
from ifdns_dspy.evaluation.plan import Method, Questions, describe
from ifdns_dspy.evaluation.runner import run_shard
from ifdns_dspy.evidence.records import Assumption, Round, Stage
from ifdns_dspy.logic import parse
from ifdns_dspy.logic.items import Entry
from ifdns_dspy.pipeline.result import Result

MARKUP = "=1+1 | <script>alert(1)</script>\x1b[2J"


def reader(context, **_):
    """Proves every lamp's state, and is wrong about lamp 0."""
    answer = "true" if "lit" in context and "Lamp 0" not in context else "false"
    return Result.of(answer, "proof", verdict=answer, notes=[MARKUP], usage={"calls": 2, "input_tokens": 900})


def optimist(**_):
    return Result.of("true", usage={"calls": 1, "input_tokens": 90, "output_tokens": 10, "cost": 0.01})


@pytest.fixture
def run(questions, tmp_path):
    def run(program, method, model="scripted/model", shard=None):
        data = Questions.load("custom", questions)
        manifest = describe(data, Method(method), None, scripted_lm(name=model))
        run_shard(program, data.examples, tmp_path / "runs" / method, manifest, shard=shard)
        return tmp_path / "runs"

    return run


def test_the_figures(ifdns, run):
    run(reader, "checked")
    report = json.loads(ifdns("report", run(optimist, "direct"), "--json").stdout)
    checked, direct = report["runs"]
    assert (checked["correct"], checked["proved"], checked["proved_correct"]) == (29, 30, 29)
    assert checked["proved_by_verdict"] == {"true": {"n": 19, "correct": 19}, "false": {"n": 11, "correct": 10}}
    assert direct["accuracy"] == direct["majority_baseline"] == direct["negation_baseline"] == 20 / 30
    assert direct["interval"] == pytest.approx([0.4878, 0.8077], abs=1e-4)
    assert (direct["usage"]["cost"], checked["usage"]["cost"]) == (pytest.approx(0.3), 0)
    (pair,) = report["paired_tests"]
    assert (pair["n"], pair["only_first"], pair["only_second"], pair["p"]) == (30, 10, 1, 24 / 2048)


def assumer(context, **_):
    """Is read by the reader on the dark lamps, and assumes wrongly about lamp 0."""
    if "dark" in context:
        return Result.of("false", "proof", verdict="false", translator="reader")
    readings = [reading_of(Entry(parse("Misread(lamp)"), context, numbers=(1,)), "premise")]
    assumptions = [Assumption("A lit lamp is off.", "Lit → Off", "it seems so")]
    stages = [Stage("symbolize", None, [Round(None, ["Line 1 is in doubt."], [], [])])]
    answer = "false" if "Lamp 0" in context else "true"
    return Result.of(
        answer, "conditional", translator="model", readings=readings, assumptions=assumptions, stages=stages
    )


def test_conditional_answers_are_counted_apart_and_a_miss_is_explained(ifdns, run, tmp_path):
    runs = run(assumer, "checked")
    (figures,) = json.loads(ifdns("report", runs, "--json", "--html", tmp_path / "r.html").stdout)["runs"]
    assert [figures[name] for name in ("proved", "conditional", "conditional_correct", "by_reader")] == [10, 20, 19, 10]
    assert "66.7 95.0 33.3" in " ".join(ifdns("report", runs).stdout.split())
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(part in html for part in ("Misread(lamp)", "A lit lamp is off.", "Line 1 is in doubt."))
    assert "the reader, not the model, answered 33.3%" in html
    assert "Accuracy against tokens" not in html


def test_a_missing_shard_shows(ifdns, run):
    assert "15 of 30" in ifdns("report", run(optimist, "direct", shard=Shard(1, 2))).stdout


def test_text_stays_text(ifdns, run, tmp_path):
    out, markdown, table = (tmp_path / name for name in ("r.html", "r.md", "r.csv"))
    printed = ifdns("report", run(reader, "checked", MARKUP), "--html", out, "--markdown", markdown, "--csv", table)
    assert "\\x1b[2J" in printed.stdout
    html = out.read_text(encoding="utf-8")
    assert "<script" not in html
    assert all(part in html for part in ("&lt;script&gt;", "Accuracy by depth", "Lamp 0 is lit."))
    assert r"\| \<script\>" in markdown.read_text(encoding="utf-8")
    (row,) = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    assert (row["model"], row["correct"], row["calls"]) == (f"'{MARKUP}", "29", "60")


def test_a_folder_without_a_run_or_with_a_damaged_line(ifdns, run, tmp_path):
    assert "holds no run" in ifdns("report", tmp_path / "nowhere", status=2).stderr
    results = run(optimist, "direct") / "direct/results.jsonl"
    results.write_text("oops\n" + results.read_text())
    assert "line 1 is damaged" in ifdns("report", results.parent, status=2).stderr


def test_any_question_can_be_printed(ifdns, run):
    runs = run(assumer, "checked")
    shown = ifdns("report", runs, "--question", "q0").stdout
    assert all(part in shown for part in ("Wrong: the label is true.", "Misread(lamp)", "Line 1 is in doubt."))
    assert "Right" in ifdns("report", runs, "--question", "q1").stdout
    assert "no run has" in ifdns("report", runs, "--question", "q99", status=2).stderr


def test_only_runs_on_the_same_questions_share_a_group_or_a_plot(ifdns, run, tmp_path):
    run(reader, "checked")
    runs = run(optimist, "direct", shard=Shard(1, 2))
    printed = ifdns("report", runs, "--html", tmp_path / "r.html").stdout
    assert all(part in printed for part in ("set 1  checked", "\n\ncustom", "set 2  direct", "only within a group"))
    assert "Accuracy against tokens" not in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_long_run_opens_its_wrong_answers_first(ifdns, run, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_OPENED", 12)
    monkeypatch.setattr(page, "LEAST_OPENED", 1)
    ifdns("report", run(optimist, "direct"), "--html", tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (html.count("Wrong:"), html.count("Right:"), "12 of the 30" in html) == (10, 2, True)
