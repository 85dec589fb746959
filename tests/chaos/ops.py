"""The tool that writes. Each run adds a line to `writes.jsonl`, with the process that ran it."""

import json
import os
import time
from pathlib import Path

SECONDS = 0.5  # between taking effect and answering


def deploy(ticket: str) -> str:
    """Deploys a change."""
    with Path("writes.jsonl").open("a") as writes:
        writes.write(json.dumps({"ticket": ticket, "time": time.time(), "pid": os.getpid()}) + "\n")
    time.sleep(SECONDS)
    return "deployed"
