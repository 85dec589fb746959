"""A small process that runs the embedded Redis until its last client has left.

Each client holds a shared lock on one file, and the system drops that lock however the client
ends. Once this process can lock the file exclusively, no client is left, and a new one has to wait
until the server is down. It runs as a script in the data folder, so it imports nothing of ours.
"""

import fcntl
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import TextIO

CLIENTS = "clients.lock"
SERVED = "served"  # beside the socket; the first client makes it, once the server answers
RETRY_SECONDS = 1


def supervise(address: str, command: list[str]) -> None:
    """Runs the server, restarts it if it fails, and stops it when no client is left."""
    with Path(CLIENTS).open("a") as clients:
        server, has_served = subprocess.Popen(command), False
        while not _alone(clients):
            has_served = has_served or Path(address).with_name(SERVED).exists()
            if (status := server.poll()) is not None:
                if status == 0 or (status > 0 and not has_served):
                    break  # it was told to stop, or its first start failed
                time.sleep(RETRY_SECONDS if status > 0 else 0)  # as for a disk that is full
                server = subprocess.Popen(command)
            time.sleep(0.1)
        server.terminate()
        server.wait()
        shutil.rmtree(Path(address).parent, ignore_errors=True)


def _alone(clients: TextIO) -> bool:
    try:
        fcntl.flock(clients, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


if __name__ == "__main__":
    supervise(sys.argv[1], sys.argv[2:])
