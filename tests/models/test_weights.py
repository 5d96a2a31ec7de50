"""Fetching and converting a model, with stand-ins for the hub and for the conversion."""

import copy
import errno
import json
import os
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import dspy
import numpy as np
import pytest
from safetensors.numpy import save_file

from ifdns_dspy import Direct, load_lm
from ifdns_dspy.errors import ModelError
from ifdns_dspy.models import DEFAULT_MODEL, convert, weights
from ifdns_dspy.models.kinds import is_chosen


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(weights.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(weights, "_download", lambda source, folder: [tmp_path])
    return tmp_path / "cache"


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_interrupted_conversion_leaves_nothing_and_the_next_run_succeeds(cache, monkeypatch, fault):
    def fail(checkpoint, target):
        target.write_bytes(b"GG")
        raise fault

    monkeypatch.setattr(convert, "convert", fail)
    with pytest.raises(type(fault)):
        weights.find_weights("owner/model")
    assert not [path for path in cache.rglob("*") if path.is_file() and path.name != "lock"]
    monkeypatch.setattr(convert, "convert", lambda checkpoint, target: target.write_bytes(b"GGUF"))
    assert weights.find_weights("owner/model").read_bytes() == b"GGUF"


def test_two_first_runs_convert_once(cache, monkeypatch):
    conversions = []

    def slowly(checkpoint, target):
        conversions.append(target)
        time.sleep(0.1)
        target.write_bytes(b"GGUF")

    monkeypatch.setattr(convert, "convert", slowly)
    first, second = ThreadPoolExecutor(2).map(weights.find_weights, ["owner/model"] * 2)
    assert first == second
    assert len(conversions) == 1


def test_a_broken_download_is_one_line(tmp_path, monkeypatch):
    def drop(*args, **kwargs):
        raise ConnectionError("connection reset\nand a long trace")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", drop)
    with pytest.raises(ModelError, match=r"^cannot fetch owner/model .*: connection reset$"):
        weights._download("owner/model", tmp_path)


def test_a_missing_or_foreign_file_is_named(tmp_path):
    with pytest.raises(ModelError, match="no such model file"):
        load_lm(f"local/{tmp_path}/absent.gguf")("Hello.")
    (tmp_path / "notes.gguf").write_text("notes")
    with pytest.raises(ModelError, match="not a GGUF file"):
        load_lm(f"local/{tmp_path}/notes.gguf")("Hello.")


def test_loading_fetches_nothing_and_only_a_named_model_is_chosen(monkeypatch):
    monkeypatch.delenv("IFDNS_MODEL", raising=False)
    monkeypatch.setattr(weights, "find_weights", lambda source: pytest.fail("fetched"))
    bare, named = load_lm(), load_lm(DEFAULT_MODEL)
    assert [is_chosen(lm) for lm in (None, bare, bare.copy(temperature=1), copy.deepcopy(bare))] == [False] * 4
    assert [is_chosen(lm) for lm in (named, named.copy(), copy.deepcopy(named), dspy.LM("any/model"))] == [True] * 4
    monkeypatch.setenv("IFDNS_MODEL", DEFAULT_MODEL)
    assert is_chosen(load_lm())


def test_new_weights_under_an_old_name_have_their_own_cache_entries(tmp_path):
    origins = []
    for content in (b"GGUF one", b"GGUF two"):
        (tmp_path / "model.gguf").write_bytes(content)
        origins.append(load_lm(f"local/{tmp_path}/model.gguf").origin())
    assert origins[0] != origins[1]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub that has the `files`, and lists in `fetched` the name and revision of each that is asked for."""
    hub = SimpleNamespace(files={}, fetched=[])

    def download(repository, name, revision=None, local_dir=tmp_path / "snapshot"):
        hub.fetched.append((name, revision))
        (local_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (local_dir / name).write_text(hub.files[name])
        return local_dir / name

    monkeypatch.setattr(weights.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda repository: list(hub.files))
    return hub


@pytest.mark.parametrize("source", ["owner/big-GGUF", "owner/big-GGUF/q4/big-Q4_K_M-00002-of-00002.gguf"])
def test_every_part_of_a_split_file_is_fetched_once_and_keeps_its_name(hub, source):
    parts = [f"big-Q4_K_M-0000{number}-of-00002.gguf" for number in (1, 2)]
    hub.files = dict.fromkeys(["big-Q8_0.gguf", *(f"q4/{part}" for part in parts)], "GGUF")
    first = weights.find_weights(source)
    assert [first.name, first.with_name(parts[1]).is_file()] == [parts[0], True]
    assert (weights.find_weights(source), len(hub.fetched)) == (first, 2)


def test_another_familys_checkpoint_is_refused_before_its_weights_are_fetched(hub):
    hub.files = {"config.json": '{"model_type": "qwen3"}'}
    with pytest.raises(ModelError, match="name a GGUF file"):
        weights.find_weights("owner/other")
    assert hub.fetched == [("config.json", None)]


def test_the_default_is_fetched_at_a_fixed_revision(hub):
    with pytest.raises(ModelError):
        weights.find_weights(DEFAULT_MODEL.removeprefix("local/"))
    assert re.fullmatch("[0-9a-f]{40}", hub.fetched[0][1])


def save_as_transformers_5(folder, weight):
    """A one-tensor SmolLM2, with its rope settings nested, its template apart, and no step for digits."""
    folder.mkdir(exist_ok=True)
    sizes = ("num_attention_heads", "num_key_value_heads", "num_hidden_layers", "bos_token_id", "eos_token_id")
    config = {
        "model_type": "llama",
        "rms_norm_eps": 1e-5,
        "rope_parameters": {"rope_theta": 100_000},
        **dict.fromkeys(sizes, 1),
        **dict.fromkeys(("max_position_embeddings", "hidden_size", "intermediate_size"), 32),
    }
    model = {"vocab": {f"t{number}": number for number in range(49_152)}, "merges": [["t1", "t2"]]}
    tokenizer = {"pre_tokenizer": {"type": "ByteLevel"}, "added_tokens": [], "model": model}
    for name, content in {"config": config, "tokenizer": tokenizer, "tokenizer_config": {}}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    (folder / "chat_template.jinja").write_text("{{ messages }}")
    save_file({"model.norm.weight": np.full(32, weight, np.float32)}, folder / "model.safetensors")
    os.utime(folder / "model.safetensors", (weight, weight))


def test_a_folder_is_converted_again_when_it_is_trained_again(hub, tmp_path):
    for weight in (1, 2):
        save_as_transformers_5(tmp_path / "tuned", weight)
        file = weights.find_weights(str(tmp_path / "tuned"))
        assert file.read_bytes().endswith(np.full(32, weight, np.float32).tobytes())
    assert list(file.parent.glob("*.gguf")) == [file]


@pytest.mark.model
def test_a_cached_model_needs_no_network(monkeypatch):
    load_lm().origin()
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **options: attempts.append(address) or [])
    with dspy.context(lm=load_lm(cache=False)):
        assert Direct()(context="Uma swims.", question="Does Uma swim?").usage["output_tokens"]
    assert attempts == []


@pytest.mark.model
def test_a_prompt_longer_than_the_context_is_refused_not_cut():
    with dspy.context(lm=load_lm(cache=False)), pytest.raises(ModelError, match="longer than the model's context"):
        Direct()(context="Uma swims. " * 5000, question="Does Uma swim?")
