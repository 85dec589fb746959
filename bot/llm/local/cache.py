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

from bot.llm.local import LocalModel
from bot.llm.local.convert import checkpoint_files, convert


def cache_path(model: LocalModel) -> Path:
    """Where the model's GGUF file is kept, once it is downloaded."""
    name = f"{model.repo.replace('/', '--')}-{model.quantization}.gguf"
    return platformdirs.user_cache_path("greenroom") / "models" / name


def model_file(model: LocalModel) -> Path:
    """The model's GGUF file. Only the first call uses the network."""
    file = cache_path(model)
    if file.exists():
        return file

    try:
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():  # whoever held the lock may have made it
                _build(model, file)
    except ConnectionError:
        raise  # it names its own cure
    except OSError as error:
        raise OSError(
            f"Could not save {model.repo} in {file.parent} ({_cause(error)}). Make sure the folder "
            "is writable and has room: 9 GB is enough for any local model."
        ) from error
    return file


def _build(model: LocalModel, file: Path) -> None:
    # A fixed name, so that the next attempt clears away what a killed one left.
    scratch = file.with_suffix(".partial")
    with suppress(FileNotFoundError):
        shutil.rmtree(scratch)
    try:
        _download(model.repo, checkpoint_files(model), scratch)
        convert(model, scratch, scratch / file.name)
        (scratch / file.name).replace(file)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(repo: str, names: tuple[str, ...], folder: Path) -> None:
    print(f"Downloading {repo}. This happens only once.", file=sys.stderr)
    folder.mkdir()
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Its warnings ask for a token, which these models do not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        for name in names:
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
