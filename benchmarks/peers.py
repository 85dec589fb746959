"""The contestants' scripts, and the environment of its own that uv makes for each peer."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from uv import find_uv_bin

SCRIPTS = Path(__file__).parent / "contestants"
PEERS = ("camel", "autogen", "langgraph")  # the bare SDK is the floor under all of them, not a peer
NO_TELEMETRY = {
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    "LANGFUSE_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "TRACEROOT_ENABLED": "false",
}


def script(name):
    return SCRIPTS / f"with_{name}.py"


@cache
def python(name):
    """A peer runs on the same Python as we do, with the versions that its script pins."""
    if name == "greenroom":
        return sys.executable
    uv, which = find_uv_bin(), ["--script", script(name)]
    subprocess.run([uv, "sync", "--quiet", "--python", sys.executable, *which], check=True)
    return subprocess.check_output([uv, "python", "find", *which], text=True).strip()
