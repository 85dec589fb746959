"""`greenroom backup` and `restore`."""

import os
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

from adapters.cli.bootstrap import with_any_config
from adapters.terminal.keyboard import current_user
from bot.app import backups
from bot.errors import UserError
from bot.text import counted, printable, shorten, utc


def backup(path: Path) -> None:
    """Writes a backup that only its owner can read. An old file is replaced only on success."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as {path / 'greenroom.jsonl'}.")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"{path} can't be written. Name a file in a folder that exists.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            count = with_any_config(lambda app: backups.write(app, draft))
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    print(f"Backed up {counted(count, 'conversation')}, and all else that is stored, to {path}.")


def restore(path: Path) -> None:
    """Loads a backup, and lists the writes that someone has to check."""
    try:
        with path.open("rb") as file:
            if file.seekable():  # a damaged file is refused before anything is loaded
                deque(backups.read(file, str(path))[1], maxlen=0)
                file.seek(0)
            made, rows = backups.read(file, str(path))
            restore = partial(backups.restore, by=current_user(), rows=rows)
            restored = with_any_config(restore, to_restore=True)
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from None
    print(f"Restored {counted(restored.conversations, 'conversation')} as of {utc(made)}.")
    print("All writes are frozen, as Greenroom knows nothing of those that ran after that.")
    if restored.writes:
        print("Find out whether each of these has run. If it has, use 'greenroom stop ID':")
    for conversation, executions in restored.writes.items():
        for execution in executions:
            stage = "running" if execution.began else "approved" if execution.cleared else "waiting"
            call = shorten(f"{execution.call.tool} {execution.call.arguments}", 200)
            print(printable(f"  {conversation}  {stage}  {call}"))
    print("When that is safe, lift the freeze: greenroom freeze --lift")
