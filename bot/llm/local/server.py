"""Serve a local model through the OpenAI API.

llama.cpp runs in a child process because it cannot be stopped in ours: with a request in flight,
dropping its server hangs and leaving the interpreter crashes.
"""

import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from bot.llm.local import LOCAL_MODELS, Family
from bot.llm.local.cache import model_file


@dataclass(frozen=True)
class LocalServer:
    """An OpenAI-compatible server on 127.0.0.1. It stops when closed or when this process ends."""

    base_url: str
    api_key: str = field(repr=False)
    _engine: subprocess.Popen[str] = field(repr=False)

    def close(self) -> None:
        """Stop at once, dropping any request in flight. Closing twice is harmless."""
        _stop(self._engine)


def start(name: str) -> LocalServer:
    """Serve one of `LOCAL_MODELS`, downloading it on first use. Blocks until it takes requests.

    Raises `OSError`, with one line for the user, if it cannot be downloaded, saved or loaded.
    """
    if name not in LOCAL_MODELS:
        raise ValueError(
            f"There is no local model {name!r}. Use one of: {', '.join(LOCAL_MODELS)}."
        )
    model = LOCAL_MODELS[name]
    return serve(model_file(model), model.family)


def serve(model: Path, family: Family = "smollm2") -> LocalServer:
    """Serve a GGUF file. Blocks until it takes requests."""
    engine = subprocess.Popen(
        # -P keeps files in the user's working directory from shadowing modules.
        [sys.executable, "-P", "-m", "bot.llm.local.server_process", model, family],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,  # Ctrl-C is for the parent, which may want to finish a turn
    )
    assert engine.stdout
    try:
        match engine.stdout.readline().split():
            case [address, api_key]:
                return LocalServer(f"{address}/v1", api_key, engine)
            case _:
                raise OSError(
                    f"Could not load {model}. If memory is short, choose a smaller model; "
                    "otherwise delete the file to have it downloaded again."
                )
    except BaseException:
        _stop(engine)
        raise


def _stop(engine: subprocess.Popen[str]) -> None:
    with engine:  # leaving closes the pipes and reaps the process
        engine.kill()
