"""Keep converted models on disk, so that each is downloaded and converted once."""

import errno
import logging
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import httpx2
import platformdirs
from filelock import FileLock
from huggingface_hub import constants, hf_hub_download

from bot.llm.local import LocalModel
from bot.llm.local.convert import checkpoint_files, convert


def cache_path(model: LocalModel) -> Path:
    """Where the model's GGUF file is kept, once it is downloaded."""
    return _path(f"{model.repo}-{model.quantization}.gguf")


def model_file(model: LocalModel) -> Path:
    """The model's GGUF file. Only the first call uses the network."""

    def build(scratch: Path) -> Path:
        _download(model.repo, checkpoint_files(model), scratch)
        convert(model, scratch, scratch / "converted.gguf")
        return scratch / "converted.gguf"

    return _made_once(cache_path(model), model.repo, build)


def downloaded(repo: str, names: tuple[str, ...]) -> Path:
    """A folder with these files of a model. Only the first call uses the network."""

    def build(scratch: Path) -> Path:
        _download(repo, names, scratch)
        return scratch

    return _made_once(_path(repo), repo, build)


def _path(name: str) -> Path:
    return platformdirs.user_cache_path("greenroom") / "models" / name.replace("/", "--")


def _made_once(path: Path, repo: str, build: Callable[[Path], Path]) -> Path:
    """`build` works in a scratch folder, and returns what is to be moved to the path."""
    if path.exists():
        return path
    # A fixed name, so that the next attempt clears away what a killed one left.
    scratch = path.with_suffix(".partial")
    try:
        with FileLock(path.with_suffix(".lock")):
            try:
                if not path.exists():  # whoever held the lock may have made it
                    shutil.rmtree(scratch, ignore_errors=True)
                    build(scratch).replace(path)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except ConnectionError:
        raise  # it names its own cure
    except OSError as error:
        raise OSError(
            f"Could not save {repo} in {path.parent} ({_cause(error)}). Make sure the folder "
            "is writable and has room: 9 GB is enough for any local model."
        ) from error
    return path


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
