import json

import pytest
from mocks import MockServer, always
from paper_script import CONTEXT, QUESTION, paper_script

from ifdns_dspy.evaluation.runs import load_runs
from ifdns_dspy.paper.extract import ExtractStatements


@pytest.fixture
def server():
    with MockServer(paper_script(default=always("true"))) as server:
        yield server


@pytest.fixture
def reproduce(ifdns, server, tmp_path):
    """Run an experiment on a data folder with two PrOntoQA rows and one LSAT row, all written here."""
    files = {
        "prontoqa/logic-lm/dev.json": [
            {"context": CONTEXT, "question": QUESTION, "answer": "true"},
            {"context": CONTEXT, "question": "The dog barks.", "answer": "false"},
        ],
        "ar-lsat/test_lr.json": [{"context": CONTEXT, "question": "Who?", "answers": ["Lion", "Dog"], "label": 0}],
    }
    for name, rows in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True)
        (tmp_path / "data" / name).write_text(json.dumps(rows))

    def reproduce(name, *extra):
        model = ["--model", "mock", "--api-base", server.url, "--no-cache"]
        return ifdns("reproduce", name, "--data", tmp_path / "data", "--out", tmp_path / "out", *model, *extra)

    return reproduce


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_table1_shares_stages_names_what_is_absent_and_resumes(reproduce, server, tmp_path):
    result = reproduce("table1")
    assert "ReClor is absent" in result.stderr
    assert "LSAT stands in" in result.stderr
    assert "PrOntoQA ifdns+cot 2 50.0 9.5–90.5 0 76.80 92.70" in lines(result)
    assert "ReClor direct 0 absent 75.40 83.60" in lines(result)
    assert len(server.script.to(ExtractStatements)) == 3
    calls = {run.label: run.tally.usage["calls"] for run in load_runs([tmp_path / "out/prontoqa"])}
    assert calls["ifdns+direct"] == calls["ifdns+cot"] == calls["ifdns+cot-sc"] - 2 * 4 > 2 * 15
    asked = len(server.requests)
    assert reproduce("table1").stdout == result.stdout
    assert len(server.requests) == asked
    assert "paper&#39;s GPT-4o" in (tmp_path / "out/table1.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("table2", "PrOntoQA lot+cot 2 50.0 9.5–90.5 0 75.10 86.20 89.50"),
        ("figure3", "in no stated order: 30.00, 17.16"),
        ("table3", "PrOntoQA ifdns+cot reorder=false 2 50.0 9.5–90.5 0 87.50"),
    ],
)
def test_the_other_experiments(reproduce, name, expected):
    assert any(expected in line for line in lines(reproduce(name)))


def test_a_dry_run_calls_nothing_and_comes_near_the_real_count(reproduce, server, tmp_path):
    dry_run = reproduce("table1", "--dry-run", "--model", "openai/gpt-4o")
    (total,) = (line for line in lines(dry_run) if line.startswith("total"))
    calls, tokens_in, tokens_out, cost = (float(figure.replace(",", "")) for figure in total.split()[1:])
    assert cost == pytest.approx((2.5 * tokens_in + 10 * tokens_out) / 1e6, abs=0.01)
    assert not server.requests
    assert not (tmp_path / "out").exists()
    reproduce("table1")
    assert calls == pytest.approx(len(server.requests), rel=0.3)
    assert tokens_in == pytest.approx(sum(len(call.prompt) for call in server.script.calls) / 4, rel=0.4)


def test_no_data_at_all_is_an_error(ifdns, tmp_path):
    assert (
        "none of the data sets" in ifdns("reproduce", "table3", "--data", tmp_path, "--out", tmp_path, status=2).stderr
    )
