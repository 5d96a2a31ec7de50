"""Write a Llama-architecture safetensors checkpoint as an 8-bit GGUF file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (registers bfloat16 with numpy, which safetensors needs)
import numpy as np
from safetensors import safe_open

from ifdns_dspy.errors import ModelError

CONFIG, TOKENIZER, TOKENIZER_CONFIG = "config.json", "tokenizer.json", "tokenizer_config.json"
TEMPLATE, TENSORS = "chat_template.jinja", "model.safetensors"

_VOCABULARY_SIZE = 49_152
_OTHER_FAMILY = "only SmolLM2 checkpoints are converted here; name a GGUF file of this model instead"


def read_config(checkpoint: Path) -> dict[str, Any]:
    config = _read(checkpoint / CONFIG)
    if config.get("model_type") != "llama":
        raise ModelError(_OTHER_FAMILY)
    return config | (config.get("rope_parameters") or {})  # Where transformers 5 keeps rope_theta.


def read_tokenizer(checkpoint: Path) -> dict[str, Any]:
    """SmolLM2's splits at digits, then into bytes. transformers 5 saves it without the first step."""
    tokenizer = _read(checkpoint / TOKENIZER)
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = [step.get("type") for step in splitter.get("pretokenizers", [splitter])]
    is_resaved = steps == ["ByteLevel"] and len(tokenizer["model"]["vocab"]) == _VOCABULARY_SIZE
    if steps != ["Digits", "ByteLevel"] and not is_resaved:
        raise ModelError(_OTHER_FAMILY)
    return tokenizer


def read_template(checkpoint: Path) -> str | None:
    if (checkpoint / TEMPLATE).is_file():
        return (checkpoint / TEMPLATE).read_text(encoding="utf-8")
    return _read(checkpoint / TOKENIZER_CONFIG).get("chat_template")


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"{path.parent} is not a checkpoint: {path.name} is missing or damaged") from error


def convert(checkpoint: Path, target: Path) -> None:
    """Quantize the SmolLM2 checkpoint in the folder `checkpoint` to Q8_0."""
    config, tokenizer, template = read_config(checkpoint), read_tokenizer(checkpoint), read_template(checkpoint)
    shards = sorted(checkpoint.glob("model*.safetensors"))
    if not template or not shards:
        raise ModelError(f"{checkpoint} lacks {'its ' + TENSORS if template else 'a chat template'}")
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, tensor in _tensors(shards):
        name = str(names.get_name(source_name, try_suffixes=(".weight",)))
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            tensor = _interleave_rotary_halves(tensor, heads if "attn_q" in name else kv_heads)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(shards: list[Path]) -> Iterator[tuple[str, np.ndarray]]:
    for shard in shards:
        with safe_open(shard, "numpy") as tensors:
            for name in tensors.keys():  # noqa: SIM118  (not a dict)
                yield name, tensors.get_tensor(name).astype(np.float32)


def _interleave_rotary_halves(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers stores each head's rotary pairs as two halves; llama.cpp wants them adjacent."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
