"""Keep converted models on disk, so that each is downloaded and converted once."""

import errno
import logging
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
import platformdirs
from filelock import FileLock
from huggingface_hub import constants, hf_hub_download

from bot.llm.local.convert import CHECKPOINT_FILES, convert


def model_file(repo: str) -> Path:
    """The GGUF file for a Hugging Face repository. Only the first call uses the network."""
    folder = platformdirs.user_cache_path("greenroom") / "models"
    model = folder / f"{repo.replace('/', '--')}-Q8_0.gguf"
    if model.exists():
        return model

    try:
        with FileLock(model.with_suffix(".lock")):
            if not model.exists():  # whoever held the lock may have made it
                _build(repo, model)
    except ConnectionError:
        raise  # it names its own cure
    except OSError as error:
        raise OSError(
            f"Could not save {repo} in {folder} ({_cause(error)}). Make sure the folder is "
            "writable and has room: 6 GB is enough for any local model."
        ) from error
    return model


def _build(repo: str, model: Path) -> None:
    # A fixed name, so that the next attempt clears away what a killed one left.
    scratch = model.with_suffix(".partial")
    with suppress(FileNotFoundError):
        shutil.rmtree(scratch)
    try:
        _download(repo, scratch)
        convert(scratch, scratch / model.name)
        (scratch / model.name).replace(model)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(repo: str, folder: Path) -> None:
    print(f"Downloading {repo}. This happens only once.", file=sys.stderr)
    folder.mkdir()
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Its warnings ask for a token, which these models do not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        for name in CHECKPOINT_FILES:
            hf_hub_download(repo, name, local_dir=folder, token=False)
    except (OSError, RuntimeError, httpx2.HTTPError) as error:  # RuntimeError is from Xet storage
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ConnectionError(
            f"Could not download {repo} from {constants.ENDPOINT} "
            f"({_cause(error)}). Check your connection, or set HF_ENDPOINT to a mirror."
        ) from error


def _cause(error: BaseException) -> str:
    """One line from the innermost error: the ones wrapped around it say only that it failed."""
    while error.__cause__:
        error = error.__cause__
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
