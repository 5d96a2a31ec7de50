"""The paper's five stages on real weights: in this process, and behind llama.cpp's own server."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import dspy
import pytest
from click.testing import CliRunner

from ifdns_dspy import IFDNS, load_lm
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


@pytest.fixture(scope="module")
def llama_server():
    binary = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    if not binary:
        pytest.skip("llama-server is neither on PATH nor in LLAMA_SERVER")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "--model": find_weights(DEFAULT_MODEL.removeprefix("local/")),
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": os.environ.get("IFDNS_THREADS", -1),
        "--ctx-size": SERVER_CONTEXT_TOKENS,
        "--parallel": 1,
        "--n-predict": 100,
    }
    command = [binary, *(str(part) for setting in settings.items() for part in setting)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            _wait_until_healthy(f"http://127.0.0.1:{port}/health", process)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _wait_until_healthy(url, process):
    for _ in range(600):
        assert process.poll() is None, "llama-server stopped"
        with suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return
        time.sleep(0.2)
    pytest.fail("llama-server did not start")


def ask(url, passage, *flags):
    arguments = ["ask", "-", "-q", QUESTION, "--model", "smollm2", "--api-base", url, "--no-cache", "--json", *flags]
    return CliRunner().invoke(main, arguments, passage, catch_exceptions=False)


def test_all_five_stages_through_llama_server(llama_server):
    run = ask(llama_server, CONTEXT, "--method", "ifdns", "--rounds", "0")
    result = json.loads(run.stdout)
    assert (run.exit_code, result["basis"]) == (0, "model")
    assert [stage["name"] for stage in result["stages"]] == list(STAGES)
    assert result["stages"][1]["output"]["propositions"]
    assert result["usage"]["output_tokens"] > 0


def test_a_proof_through_llama_server(llama_server):
    result = json.loads(ask(llama_server, "The café is full.").stdout)
    assert (result["answer"], result["basis"]) == ("true", "proof")


def test_a_prompt_too_long_for_llama_server_is_refused_not_cut(llama_server):
    run = ask(llama_server, "It rains. " * SERVER_CONTEXT_TOKENS, "--method", "direct")
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "longer than the model's context" in run.stderr
