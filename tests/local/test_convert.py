import shutil

import gguf
import numpy as np
import pytest

from bot.llm.local.convert import convert, interleave_rotary
from tests.local.conftest import TINY


def test_rotary_halves_are_interleaved_within_each_head():
    rows = np.arange(12, dtype=np.float32).reshape(12, 1)

    assert interleave_rotary(rows, 2).ravel().tolist() == [0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11]


@pytest.mark.parametrize(
    ("source", "name", "rotary_heads"),
    [
        ("model.layers.0.self_attn.q_proj.weight", "blk.0.attn_q.weight", 2),
        ("model.layers.0.self_attn.k_proj.weight", "blk.0.attn_k.weight", 1),
        ("model.layers.0.self_attn.v_proj.weight", "blk.0.attn_v.weight", None),
        ("model.norm.weight", "output_norm.weight", None),
    ],
)
def test_weights_survive_conversion(model, weights, source, name, rotary_heads):
    [tensor] = [tensor for tensor in gguf.GGUFReader(model).tensors if tensor.name == name]
    expected = interleave_rotary(weights[source], rotary_heads) if rotary_heads else weights[source]

    assert gguf.dequantize(tensor.data, tensor.tensor_type) == pytest.approx(expected, abs=0.005)


def test_other_number_formats_are_refused(checkpoint, tmp_path):
    shutil.copytree(checkpoint, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "model.safetensors"
    file.write_bytes(file.read_bytes().replace(b'"BF16"', b' "F16"'))

    with pytest.raises(ValueError, match="is F16; only BF16"):
        convert(TINY, tmp_path, tmp_path / "tiny.gguf")
