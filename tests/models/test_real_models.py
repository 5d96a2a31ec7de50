"""The paper's five stages on real weights: in this process, behind llama.cpp's own server, and behind Ollama."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import dspy
import pytest
from click.testing import CliRunner

from ifdns_dspy import IFDNS, Direct, load_lm
from ifdns_dspy.cli import main
from ifdns_dspy.models import DEFAULT_MODEL
from ifdns_dspy.models.weights import find_weights
from ifdns_dspy.pipeline.program import STAGES

pytestmark = pytest.mark.model

CONTEXT = 'If it rains, the café "Élan" is full. It rains.'
QUESTION = "Is the café full?"
SERVER_CONTEXT_TOKENS = 2048


def test_every_reply_of_the_embedded_model_parses():
    with dspy.context(lm=load_lm(DEFAULT_MODEL, cache=False)):
        result = IFDNS(rounds=0)(context=CONTEXT, question=QUESTION)
    assert result.answer in ("true", "false", "unknown")
    assert [note for note in result.notes if "could not be parsed" in note] == []
    assert "It rains." in result.stages[-1].output


def test_the_embedded_model_streams_and_is_saved_with_a_program(tmp_path):
    program = Direct()
    program.set_lm(load_lm(cache=False))
    *chunks, result = dspy.streamify(program, async_streaming=False)(context=CONTEXT, question=QUESTION)
    assert chunks and result.answer in ("true", "false", "unknown")
    program.save(tmp_path / "program.json")
    restored = Direct()
    restored.load(tmp_path / "program.json")
    assert restored(context=CONTEXT, question=QUESTION).answer == result.answer


def test_dspys_json_adapter_holds_the_embedded_model_to_its_schema():
    with dspy.context(lm=load_lm(cache=False), adapter=dspy.JSONAdapter()):
        assert isinstance(dspy.Predict("question -> count: int")(question="How many legs has a cat?").count, int)


def _binary(name, variable):
    return os.environ.get(variable) or shutil.which(name) or pytest.skip(f"{name} is neither on PATH nor in {variable}")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _serving(command, health, variables=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=variables, start_new_session=True, **quiet) as process:
        try:
            _wait_until_healthy(health, process)
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # With the runner that Ollama starts.


@pytest.fixture(scope="module")
def llama_server():
    binary, port = _binary("llama-server", "LLAMA_SERVER"), _free_port()
    settings = {
        "--model": find_weights(DEFAULT_MODEL.removeprefix("local/")),
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": os.environ.get("IFDNS_THREADS", -1),
        "--ctx-size": SERVER_CONTEXT_TOKENS,
        "--parallel": 1,
    }
    command = [binary, *(str(part) for setting in settings.items() for part in setting)]
    with _serving(command, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """Ollama's root address, as its docs give it. It serves our own GGUF file as "smollm2"."""
    binary, home, host = _binary("ollama", "OLLAMA"), tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{_free_port()}"
    (home / "Modelfile").write_text(
        f"FROM {find_weights(DEFAULT_MODEL.removeprefix('local/'))}\nPARAMETER num_thread 2\n"
    )
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "512",
    }
    with _serving([binary, "serve"], f"http://{host}", variables):
        subprocess.run([binary, "create", "smollm2"], cwd=home, env=variables, check=True, capture_output=True)
        yield f"http://{host}"
    shutil.rmtree(home)


def _wait_until_healthy(url, process):
    for _ in range(600):
        assert process.poll() is None, "the server stopped"
        with suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return
        time.sleep(0.2)
    pytest.fail("the server did not start")


def ask(url, passage, *flags):
    arguments = ["ask", "-", "-q", QUESTION, "--model", "smollm2", "--api-base", url, "--no-cache", "--json", *flags]
    return CliRunner().invoke(main, arguments, passage, catch_exceptions=False)


def test_all_five_stages_through_llama_server(llama_server):
    run = ask(llama_server, CONTEXT, "--method", "ifdns", "--rounds", "0", "--max-reply-tokens", "100")
    result = json.loads(run.stdout)
    assert [stage["name"] for stage in result["stages"]] == list(STAGES)
    assert "It rains." in result["stages"][-1]["output"]
    assert result["usage"]["output_tokens"] > 0


def test_an_answer_through_ollama(ollama):
    run = ask(ollama, CONTEXT, "--method", "direct", "--max-reply-tokens", "30")
    assert (run.exit_code, json.loads(run.stdout)["basis"]) == (0, "model")


def test_a_prompt_that_ollama_cuts_is_refused(ollama):
    run = ask(ollama, "It rains a lot in the old town. " * 200, "--method", "direct", "--max-reply-tokens", "5")
    assert (run.exit_code, run.stdout) == (1, "")
    assert "OLLAMA_CONTEXT_LENGTH" in run.stderr


def test_a_model_that_ollama_lacks_is_named(ollama):
    assert "unknown model" in ask(ollama, CONTEXT, "--method", "direct", "--model", "absent").stderr


def test_a_prompt_too_long_for_llama_server_is_refused_not_cut(llama_server):
    run = ask(llama_server, "It rains. " * SERVER_CONTEXT_TOKENS, "--method", "direct")
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "longer than the model's context" in run.stderr
