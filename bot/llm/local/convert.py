"""Turn a SmolLM2 or SmolLM3 checkpoint into the quantized GGUF file that llama.cpp loads.

llama.cpp's own converter needs torch, which is a bigger download than the model.
"""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from bot.llm.local import Family, LocalModel

# llama.cpp's names for a family's architecture, and for the way its text is split into words.
_ARCHITECTURES: dict[Family, str] = {"smollm2": "llama", "smollm3": "smollm3"}
_PRE_TOKENIZERS: dict[Family, str] = {"smollm2": "smollm", "smollm3": "smaug-bpe"}


def checkpoint_files(model: LocalModel) -> tuple[str, ...]:
    """The files of the model's repository that `convert` reads."""
    return "config.json", "tokenizer.json", *model.weight_files


def convert(model: LocalModel, checkpoint: Path, target: Path) -> None:
    """Write the model whose files are in the folder `checkpoint` to `target`."""
    config_file, tokenizer_file, *shards = (checkpoint / name for name in checkpoint_files(model))
    config = json.loads(config_file.read_bytes())
    tensors = {name: bits for shard in shards for name, bits in _map_safetensors(shard).items()}
    with closing(gguf.GGUFWriter(target, _ARCHITECTURES[model.family])) as writer:
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{model.quantization}"])
        writer.add_tokenizer_pre(_PRE_TOKENIZERS[model.family])
        _add_architecture(writer, config)
        _add_tokenizer(writer, config, json.loads(tokenizer_file.read_bytes()))
        _add_tensors(writer, config, tensors, gguf.GGMLQuantizationType[model.quantization])
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def interleave_rotary(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Reorder the rows of a query or key projection for llama.cpp's rotary embedding.

    The checkpoint rotates each row of a head's first half with its twin in the second half.
    llama.cpp rotates neighbours. Without this the model still loads, and writes nonsense.
    """
    halves = np.arange(len(weights)).reshape(heads, 2, -1)
    return weights[halves.transpose(0, 2, 1).ravel()]


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    # llama.cpp leaves control tokens out of a reply, so <tool_call> must not be one.
    kinds = {
        token["content"]: gguf.TokenType["CONTROL" if token["special"] else "USER_DEFINED"]
        for token in added
    }
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")  # llama.cpp's name for any byte-level BPE
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)  # the chat template opens with it already


def _add_tensors(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tensors: dict[str, NDArray[np.uint16]],
    quantization: gguf.GGMLQuantizationType,
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, bits in track(tensors.items(), "Converting", console=Console(stderr=True)):
        name = f"{names[source.removesuffix('.weight')]}.weight"
        weights = _widen(bits)
        if name.endswith("attn_q.weight"):
            weights = interleave_rotary(weights, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            weights = interleave_rotary(weights, config["num_key_value_heads"])

        if weights.ndim == 1:  # llama.cpp wants the norms in full precision
            writer.add_tensor(name, weights)
        else:
            # The embedding also scores each next token, where four bits lose too much.
            kind = gguf.GGMLQuantizationType.Q8_0 if name == "token_embd.weight" else quantization
            writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)


def _map_safetensors(file: Path) -> dict[str, NDArray[np.uint16]]:
    """Each tensor's raw BF16 bits, left on disk until used. NumPy has no BF16 type."""
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        data = np.asarray(np.memmap(file, mode="r", offset=stream.tell()))
    header.pop("__metadata__", None)

    tensors = {}
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} in {file} is {entry['dtype']}; only BF16 can be converted.")
        start, end = entry["data_offsets"]
        tensors[name] = data[start:end].view(np.uint16).reshape(entry["shape"])
    return tensors


def _widen(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    """A BF16 number is the upper half of a float32."""
    return np.left_shift(bits, 16, dtype=np.uint32).view(np.float32)
