"""The child process that runs llama.cpp's server.

It takes the model's path and family as arguments, prints its address and API key on one line, and
serves until its standard input closes.
"""

import os
import secrets
import sys
from importlib.resources import files

import xllamacpp  # type: ignore[import-untyped]

from bot.llm.local import CONTEXT_TOKENS

_SLOTS = 4
_MAX_THREADS = 8
_SILENT = -1


def main(model: str, family: str) -> None:
    api_key = secrets.token_urlsafe()
    try:
        server = xllamacpp.Server(_params(model, family, api_key))
    except RuntimeError:
        sys.exit(1)  # the parent explains; llama.cpp's error gives no reason
    try:
        print(server.listening_address, api_key, flush=True)
        sys.stdin.read()  # the system closes the pipe however the parent ends, even by kill -9
    finally:
        os._exit(0)  # an orderly exit hangs or crashes while a request is in flight


def _params(model: str, family: str, api_key: str) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.chat_template = files("bot.llm.local").joinpath(f"{family}.jinja").read_text("utf-8")
    params.verbosity = _SILENT

    params.hostnames = ["127.0.0.1"]
    params.port = 0  # any free one
    params.api_keys = [api_key]
    params.ui = False

    # The slots share room for two full contexts: four would take 6 GB with the largest model.
    params.n_parallel = _SLOTS
    params.kv_unified = True
    params.n_ctx = 2 * CONTEXT_TOKENS
    params.cache_ram_mib = 512  # for prompts that lost their slot; the default is 8 GB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()

    if family == "smollm2":
        _tune(params.sampling)
    else:
        params.sampling.temp = 0.6  # what its makers recommend
    return params


def _tune(sampling: xllamacpp.CommonParamsSampling) -> None:
    """Defaults for a model small enough to loop, or to copy the last speaker."""
    sampling.temp = 0.5
    sampling.penalty_freq = 0.15  # against short loops such as "Maya: Maya: Maya:"
    # DRY ("don't repeat yourself") penalises a run copied from earlier in the prompt. It has to
    # start late and rise slowly: a steep penalty escapes the run by changing "4.1" to "4.2".
    sampling.dry_multiplier = 0.5
    sampling.dry_base = 1.2
    sampling.dry_allowed_length = 8
    sampling.dry_penalty_last_n = 2048


def _threads() -> int:
    """Half the CPUs, or two: the threads wait for each other, so a busy CPU stalls them all."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cpus, max(2, cpus // 2), _MAX_THREADS)


if __name__ == "__main__":
    main(*sys.argv[1:])
