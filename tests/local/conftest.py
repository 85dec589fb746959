"""A tiny random checkpoint, and a stand-in for Hugging Face that serves it on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import platformdirs
import pytest
from huggingface_hub import constants

from bot.llm.local import CONTEXT_TOKENS, LOCAL_MODELS, LocalModel
from bot.llm.local.convert import convert

TINY = LocalModel(repo="acme/tiny-1.7B")
WIDTH = 64
MARKERS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
# Byte-level BPE spells the 68 unprintable bytes with the characters from U+0100 on.
BYTES = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 256 + 68))]
TOKENS = [*MARKERS, *BYTES, "Ġt", "<tool_call>"]

CONFIG = {
    "bos_token_id": 1,
    "eos_token_id": 2,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "max_position_embeddings": CONTEXT_TOKENS,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "num_key_value_heads": 1,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000,
}
TOKENIZER = {
    "added_tokens": [{"id": n, "content": text, "special": True} for n, text in enumerate(MARKERS)],
    "model": {"vocab": {token: index for index, token in enumerate(TOKENS)}, "merges": ["Ġ t"]},
}
SHAPES = {
    "model.embed_tokens.weight": (len(TOKENS), WIDTH),
    "model.layers.0.input_layernorm.weight": (WIDTH,),
    "model.layers.0.self_attn.q_proj.weight": (WIDTH, WIDTH),
    "model.layers.0.self_attn.k_proj.weight": (WIDTH // 2, WIDTH),
    "model.layers.0.self_attn.v_proj.weight": (WIDTH // 2, WIDTH),
    "model.layers.0.self_attn.o_proj.weight": (WIDTH, WIDTH),
    "model.layers.0.post_attention_layernorm.weight": (WIDTH,),
    "model.layers.0.mlp.gate_proj.weight": (WIDTH, WIDTH),
    "model.layers.0.mlp.up_proj.weight": (WIDTH, WIDTH),
    "model.layers.0.mlp.down_proj.weight": (WIDTH, WIDTH),
    "model.norm.weight": (WIDTH,),
}


def safetensors(weights):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        bits = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(bits)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += bits
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


@pytest.fixture(scope="session")
def weights():
    random = np.random.default_rng(0)
    return {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in SHAPES.items()}


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, weights):
    folder = tmp_path_factory.mktemp("checkpoint")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    (folder / "model.safetensors").write_bytes(safetensors(weights))
    return folder


@pytest.fixture(scope="session")
def model(tmp_path_factory, checkpoint):
    file = tmp_path_factory.mktemp("model") / "tiny.gguf"
    convert(TINY, checkpoint, file)
    return file


@pytest.fixture(scope="session")
def third_generation(tmp_path_factory, weights):
    """As SmolLM3 is published: in two shards, with its tags added to the vocabulary."""
    folder, names = tmp_path_factory.mktemp("smollm3"), list(weights)
    *plain, opening = TOKENS
    tokenizer = {
        "added_tokens": [
            *TOKENIZER["added_tokens"],
            {"id": len(plain), "content": f"{opening}\n", "special": False},
        ],
        "model": {"vocab": {token: n for n, token in enumerate(plain)}, "merges": [["Ġ", "t"]]},
    }
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    model = LOCAL_MODELS["local:3b"]
    for file, part in zip(model.weight_files, (names[:5], names[5:]), strict=True):
        (folder / file).write_bytes(safetensors({name: weights[name] for name in part}))
    convert(model, folder, folder / "tiny.gguf")
    return folder / "tiny.gguf"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda app: tmp_path / app)
    return tmp_path / "greenroom" / "models"


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_file_headers()

    def do_GET(self):
        self.wfile.write(self.send_file_headers())

    def send_file_headers(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append((self.command, name))
        body = (self.server.folder / name).read_bytes()
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("X-HF-Warning", "unauthenticated; Please set a HF_TOKEN.")
        self.end_headers()
        return body

    def log_message(self, *args):
        """Keep standard error for the code under test."""


@pytest.fixture
def hub(checkpoint, cache, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.folder, server.status, server.requests = checkpoint, 200, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
