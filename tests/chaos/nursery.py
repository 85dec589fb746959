"""The parent of every process of a run, which kills them all when its input closes.

So none outlives the driver, even if that gets SIGKILL. It imports Greenroom once and forks each
process, which would otherwise spend seconds of every restart on imports.
"""

import importlib
import json
import os
import subprocess
import sys
from multiprocessing import get_context
from pathlib import Path

from tests.chaos.guards import GUARDS

ROOT = Path(__file__).parents[2]
SLOW_IMPORTS = (
    "adapters.cli.handlers.serve",
    "adapters.slack.connection",
    "adapters.discord.connection",
)


class Nursery:
    """The driver's end."""

    def __init__(self, without):
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, *filter(None, [without])],
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def start(self, command, folder, env, log):
        """Returns the process's id."""
        return self._ask("start", command, str(folder), env, str(log))

    def signal(self, pid, number):
        self._ask("signal", pid, number)

    def status(self, pid):
        """None while it lives."""
        return self._ask("status", pid)

    def close(self):
        self._process.communicate()

    def _ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def _become(command, folder, env, log):
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.environ.clear()
    os.environ.update(env)
    if command[0] != "greenroom":
        os.execv(command[0], command)
    sys.argv = command
    importlib.import_module("adapters.cli.main").main()


def _serve(children):
    for line in sys.stdin:
        answer = None
        match json.loads(line):
            case ["start", *how]:
                (child := get_context("fork").Process(target=_become, args=how)).start()
                children[answer := child.pid] = child
            case ["signal", pid, number] if children[pid].is_alive():
                os.kill(pid, number)
            case ["status", pid]:
                answer = children[pid].exitcode
        print(json.dumps(answer), flush=True)


def _main():
    for module in SLOW_IMPORTS:
        importlib.import_module(module)
    importlib.import_module("bot.llm.tokens").encoding()
    for guard in sys.argv[1:]:
        GUARDS[guard]().start()
    children = {}
    try:
        _serve(children)
    finally:
        for child in children.values():
            child.kill()  # which ends a stopped process too


if __name__ == "__main__":
    _main()
