"""`ifdns eval` against a server on the loopback interface."""

import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from filelock import FileLock
from mocks import Fault, MockServer

from ifdns_dspy import Direct
from ifdns_dspy.datasets import passage_id
from ifdns_dspy.evaluation.runs import load_runs

IFDNS = [sys.executable, "-c", "from ifdns_dspy.cli import main; main()"]


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


@pytest.fixture
def server():
    with MockServer() as server:
        yield server


@pytest.fixture
def command(questions, server, tmp_path):
    def command(out="run", *extra):
        model = ["--model", "mock", "--api-base", server.url, "--no-cache"]
        return ["eval", "custom", questions, "--out", tmp_path / out, "--method", "direct", "--json", *model, *extra]

    return command


def rows(*folders):
    (run,) = load_runs(folders)
    return [row | {"seconds": 0} for row in run.rows]


def ids_in(folder):
    return sorted(json.loads(line)["id"] for line in (folder / "results.jsonl").read_text().splitlines())


def about(lamp, fault):
    return lambda number, body: fault if f"Lamp {lamp} " in str(body["messages"][-1]) else None


def test_a_run_is_counted_and_a_second_asks_nothing(ifdns, command, server):
    totals = json.loads(ifdns(*command()).stdout)
    assert [totals[name] for name in ("n", "correct", "failed", "proved", "proved_correct")] == [30, 20, 0, 0, 0]
    assert totals["usage"]["calls"] == 30
    assert json.loads(ifdns(*command()).stdout)["usage"] == totals["usage"]
    assert len(server.requests) == 30


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_to_an_unbroken_one(ifdns, command, server, tmp_path, stop, status):
    half_way = threading.Event()

    def hang_from_the_sixteenth(number, body):
        if number == 16:  # Both threads are now waiting, so fifteen rows are written.
            half_way.set()
        return Fault(hang=number >= 15)

    server.faults = hang_from_the_sixteenth
    with subprocess.Popen([*IFDNS, *map(str, command("broken", "--threads", 2))]) as process:
        reached = half_way.wait(120)
        process.send_signal(stop)
    assert (reached, process.returncode) == (True, status)
    with (tmp_path / "broken/results.jsonl").open("a") as file:
        file.write('{"id": "q29", "cut sho')
    server.faults, server.requests = (), []
    ifdns(*command("broken"))
    assert len(server.requests) == 15
    ifdns(*command("whole"))
    assert rows(tmp_path / "broken") == rows(tmp_path / "whole")
    assert ids_in(tmp_path / "broken") == ids_in(tmp_path / "whole")


def test_merged_shards_equal_an_unbroken_run(ifdns, command, server, tmp_path):
    for number in range(3):
        ifdns(*command(f"apart/{number}", "--shard", f"{number + 1}/3"))
        ifdns(*command("together", "--shard", f"{number}/3"))
    assert len(server.requests) == 60
    ifdns(*command("whole"))
    assert rows(tmp_path / "apart") == rows(tmp_path / "together") == rows(tmp_path / "whole")


def test_nothing_is_lost_when_a_fifth_of_the_replies_are_faults(ifdns, command, server):
    faults = [None, None, Fault(429, retry_after=0), Fault(500), Fault(drop=True), Fault(cut=True), *[None] * 14]
    server.faults = faults * 2
    totals = json.loads(ifdns(*command("run", "--threads", 4)).stdout)
    assert (totals["n"], totals["correct"], totals["failed"]) == (30, 20, 0)
    assert len(server.requests) == 38


@pytest.mark.parametrize("fault", [Fault(500), Fault(cut=True), Fault(400, "blocked by a filter")])
def test_a_failed_question_is_counted_and_asked_again_on_resume(ifdns, command, server, tmp_path, fault):
    server.faults = about(7, fault)
    result = ifdns(*command("run", "--threads", 1))
    totals = json.loads(result.stdout)
    assert (totals["n"], totals["correct"], totals["failed"]) == (30, 19, 1)
    assert "run again to retry" in result.stderr
    server.faults, server.requests = (), []
    totals = json.loads(ifdns(*command()).stdout)
    assert (totals["correct"], totals["failed"], len(server.requests), len(ids_in(tmp_path / "run"))) == (20, 0, 1, 30)


def test_a_broken_set_up_stops_at_once_and_leaves_the_folder_free(ifdns, command, server):
    server.faults = [Fault(401)]
    assert "key was refused" in ifdns(*command("run", "--threads", 1), status=1).stderr
    assert len(server.requests) == 1
    ifdns(*command("run", "--model", "other"))


def test_a_set_up_that_breaks_half_way_stops_the_run(ifdns, command, server, tmp_path):
    server.faults = lambda number, body: Fault(401) if number >= 10 else None
    ifdns(*command("run", "--threads", 1), status=1)
    assert len(ids_in(tmp_path / "run")) == 12


def test_other_settings_other_data_and_a_second_writer_are_refused(ifdns, command, questions, tmp_path):
    ifdns(*command())
    before = rows(tmp_path / "run")
    assert "method was direct, now cot" in ifdns(*command("run", "--method", "cot"), status=2).stderr
    assert "shards was 1, now 2" in ifdns(*command("run", "--shard", "1/2"), status=2).stderr
    with FileLock(tmp_path / "run/.results.jsonl.lock"):
        assert "another run is writing" in ifdns(*command(), status=2).stderr
    questions.write_text(questions.read_text().replace("dark", "dim"))
    assert "data_hash was" in ifdns(*command(), status=2).stderr
    assert rows(tmp_path / "run") == before


def test_limits_stop_a_run_that_can_then_go_on(ifdns, command):
    stopped = ifdns(*command("run", "--threads", 1, "--max-tokens", 1), status=1)
    assert "stopped after 1 of 30" in stopped.stderr
    assert "no price is known" in ifdns(*command("run", "--max-cost", 5), status=1).stderr
    assert json.loads(ifdns(*command()).stdout)["n"] == 30
    priced = command("priced", "--model", "openai/gpt-4o", "--threads", 1, "--max-cost", 0.003, "--limit", 20)
    assert "reaches --max-cost" in ifdns(*priced, status=1).stderr


def test_a_full_disk_loses_nothing(ifdns, command, tmp_path):
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); {IFDNS[-1]}"
    full = subprocess.run([sys.executable, "-B", "-c", limited, *map(str, command())], capture_output=True, text=True)
    assert full.returncode == 1
    assert full.stderr.splitlines()[-1].startswith("ifdns: cannot write")
    assert 0 < len(ids_in(tmp_path / "run")) < 30
    assert json.loads(ifdns(*command()).stdout)["correct"] == 20


def test_overlap_with_the_compiled_passages_is_told(ifdns, command, tmp_path):
    state = Direct().dump_state() | {"ifdns": {"passages": [passage_id("Lamp 3 is lit.")]}}
    (tmp_path / "program.json").write_text(json.dumps(state))
    assert "1 of these 30 questions overlap" in ifdns(*command("run", "--program", tmp_path / "program.json")).stderr
    assert "compiled on the passages of 1 " in ifdns("report", tmp_path / "run").stdout


def test_no_key_reaches_the_folder(ifdns, command, server, tmp_path, monkeypatch):
    monkeypatch.setenv("IFDNS_API_KEY", "mock-key-123456")
    server.faults = about(7, Fault(500, "bad luck, mock-key-123456"))
    ifdns(*command("run", "--model", "openai/mock"))
    saved = "".join(path.read_text() for path in (tmp_path / "run").iterdir())
    assert "bad luck" in saved
    assert "mock-key" not in saved
