"""What each kind of service is sent: the address, the model's name, the key and the sampling settings."""

import dspy
import pytest
from click.testing import CliRunner
from mocks import Fault, MockServer

from ifdns_dspy import CoT, CoTSC, Direct, load_lm
from ifdns_dspy.cli import main
from ifdns_dspy.errors import ModelError

KEY = "sk-made-up-0123456789abcdef"
GEMINI_REPLY = {
    "candidates": [
        {"content": {"role": "model", "parts": [{"text": "<answer>true</answer>"}]}, "finishReason": "STOP"}
    ],
    "usageMetadata": {"promptTokenCount": 900, "candidatesTokenCount": 5, "totalTokenCount": 905},
}


def ask(lm, program=None):
    with dspy.context(lm=lm):
        return (program or Direct())(context="It rains.", question="Is it wet?")


@pytest.fixture
def server():
    with MockServer() as server:
        yield server


@pytest.mark.parametrize(
    "name", ["llama", "Qwen/Qwen3-8B", "/models/llama.gguf", "openai/gpt-oss-20b", "deepseek/r1", "anthropic/claude"]
)
def test_a_server_gets_its_own_model_name_and_no_providers_key(name, server, monkeypatch):
    monkeypatch.delenv("IFDNS_API_KEY", raising=False)
    for provider in ("OPENAI", "DEEPSEEK", "ANTHROPIC", "HOSTED_VLLM", "VLLM"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    assert ask(load_lm(name, server.url, cache=False)).answer == "true"
    assert server.requests[0]["model"] == name
    assert KEY not in str(server.requests)


def test_a_server_gets_our_own_key_which_is_never_saved(server, monkeypatch, tmp_path):
    monkeypatch.setenv("IFDNS_API_KEY", KEY)
    program = Direct()
    program.set_lm(load_lm("llama", server.url, cache=False))
    ask(None, program)
    program.save(tmp_path / "program.json")
    assert server.requests[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in (tmp_path / "program.json").read_text()


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
@pytest.mark.parametrize("name", ["qwen3:8b", "ollama_chat/qwen3:8b", "lm_studio/qwen3:8b", "hosted_vllm/qwen3:8b"])
def test_ollama_and_lm_studio_work_from_any_address_that_their_docs_give(name, path, server):
    ask(load_lm(name, server.url.removesuffix("/v1") + path, cache=False))
    assert (server.requests[0]["path"], server.requests[0]["model"]) == ("/v1/chat/completions", "qwen3:8b")


def test_their_prefixes_stand_for_their_usual_addresses(monkeypatch):
    monkeypatch.delenv("OLLAMA_API_BASE", raising=False)
    monkeypatch.delenv("LM_STUDIO_API_BASE", raising=False)
    assert load_lm("ollama/qwen3").kwargs["api_base"] == "http://localhost:11434/v1"
    assert load_lm("lm_studio/qwen/qwen3-8b").kwargs["api_base"] == "http://localhost:1234/v1"


def sampling(request):
    return request.get("temperature"), request.get("max_tokens")


def test_our_sampling_settings_are_only_defaults(server):
    ask(load_lm("llama", server.url, cache=False))
    ask(dspy.LM("hosted_vllm/llama", api_base=server.url, api_key=KEY, cache=False, temperature=0.6, max_tokens=99))
    flags = ["--model", "llama", "--api-base", server.url, "--temperature", "0.7", "--max-reply-tokens", "20000"]
    CliRunner().invoke(main, ["ask", "-", "-q", "Is it wet?", "--method", "cot", "--no-cache", *flags], "It rains.")
    assert list(map(sampling, server.requests)) == [(0, 8192), (0.6, 99), (0.7, 20000)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ("max_tokens", "This model's maximum context length is 4096 tokens. However, you requested 8592 tokens "
         "(400 in the messages, 8192 in the completion)."),
    ],
)  # fmt: skip
def test_a_refused_default_is_sent_once(setting, message, server):
    server.faults = lambda number, body: Fault(400, message) if setting in body else None
    assert [ask(load_lm("picky", server.url, cache=False)).answer for _ in range(2)] == ["true", "true"]
    assert [setting in body for body in server.requests] == [True, False, False]


def test_self_consistency_runs_on_a_model_that_refuses_every_temperature(server):
    server.faults = lambda number, body: Fault(400, "temperature is not supported") if "temperature" in body else None
    assert ask(load_lm("no-heat", server.url, cache=False), CoTSC()).votes == {"true": 5}


def test_a_refusal_of_the_users_own_temperature_is_an_error(server):
    server.faults = [Fault(400, "temperature must be 1")]
    with pytest.raises(ModelError, match="temperature must be 1"):
        ask(load_lm("strict", server.url, cache=False, temperature=0.3), CoT())


@pytest.fixture
def gemini(server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_BASE", server.url)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    return load_lm("gemini/gemini-3-pro-preview", cache=False)


def test_gemini_keeps_its_own_temperature_and_gets_the_wait_in_its_body(gemini, server, waits):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    quota = {"error": {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED", "details": details}}
    server.faults = [Fault(429, body=quota), Fault(body=GEMINI_REPLY)]
    assert (ask(gemini).answer, waits) == ("true", [37])
    assert "temperature" not in str(server.requests)


def test_gemini_stopping_for_a_reason_of_its_own_is_no_answer(gemini, server):
    stopped = GEMINI_REPLY | {"candidates": [GEMINI_REPLY["candidates"][0] | {"finishReason": "OTHER"}]}
    server.faults = [Fault(body=stopped)] * 2
    with pytest.raises(ModelError, match="OTHER"):
        ask(gemini)


def test_the_cost_that_openrouter_reports_is_counted(server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_BASE", server.url)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    server.faults = [Fault(usage={"cost": 0.0125})]
    assert ask(load_lm("openrouter/maker/new-model", cache=False)).usage["cost"] == 0.0125


def test_azure_takes_either_key_variable_and_refuses_to_load_without_one(monkeypatch):
    """No call is made, so that no chain of credentials is walked."""
    monkeypatch.setenv("AZURE_API_BASE", "http://127.0.0.1:1")
    monkeypatch.delenv("AZURE_OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("AZURE_API_KEY", raising=False)
    with pytest.raises(ModelError, match="set AZURE_OPENAI_API_KEY or AZURE_API_KEY"):
        load_lm("azure/deployment")
    monkeypatch.setenv("AZURE_API_KEY", KEY)
    assert load_lm("azure/deployment").kwargs["api_key"] == KEY
