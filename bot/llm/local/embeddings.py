"""`embedding_model: local`: a small English model that runs in this process, on ONNX Runtime."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from bot.llm.embeddings import Embedder
from bot.llm.endpoint import Endpoint
from bot.llm.local.cache import downloaded
from bot.llm.model import Usage

WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
MOST_TOKENS = 256  # of one text, as its makers advise
MOST_THREADS = 4


class LocalEmbedder(Embedder):
    """Making one blocks, at first for as long as the download takes. It raises `OSError`."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        folder = downloaded(endpoint.model, (WEIGHTS, TOKENIZER))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = max(1, min((os.cpu_count() or 1) // 2, MOST_THREADS))
        onnxruntime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options)
        except Exception as error:  # neither library has a base class for its errors
            raise OSError(f"Could not load {folder}. Delete it to download it again.") from error
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MOST_TOKENS), None
        self._tokenizer = tokenizer.compile()
        self._thread = ThreadPoolExecutor(1, "embeddings")

    async def embed(self, texts: list[str]) -> tuple[list[list[float]], Usage | None]:
        # One text at a time: a query need not wait for a batch, and 8-bit results don't vary.
        made = [await asyncio.wrap_future(self._thread.submit(self._one, text)) for text in texts]
        return [vector for vector, _ in made], Usage(sum(tokens for _, tokens in made), 0)

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def understands(self, text: str) -> bool:
        letters = [each for each in text if each.isalpha()]
        return 2 * sum(map(str.isascii, letters)) >= len(letters)

    def _one(self, text: str) -> tuple[list[float], int]:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [[states]] = self._session.run(["last_hidden_state"], {"input_ids": ids, **masks})
        return states.mean(axis=0).tolist(), ids.size
