"""The meeting that every contestant holds, and its meter. It needs only the standard library."""

import cProfile
import gc
import json
import os
import sys
import time

TOPIC = "Plan the launch of a small product."
ROLES = {
    "Ada": "You plan the work. Propose the next step.",
    "Bob": "You test the plan. Find its weak point.",
}
WARM_UP = 4


def cpu_seconds(pid):
    """User and system time of all of a process's threads, by Linux's clock for that process."""
    return time.clock_gettime(~pid << 3 | 2)


def meetings(**others):
    """Yields the turns of a warm-up and then of the real meeting, and prints what that cost.

    `others` names more processes to meter.
    """
    yield WARM_UP
    gc.collect()  # or what the imports left behind would be billed to some turn
    turns, pids = int(sys.argv[1]), {"cpu": os.getpid(), **others}
    if path := os.environ.get("PROFILE"):
        (profile := cProfile.Profile()).enable()
    clock, before = time.perf_counter(), {name: cpu_seconds(pid) for name, pid in pids.items()}
    yield turns
    spent = {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
    spent["wall"] = time.perf_counter() - clock
    if path:
        profile.dump_stats(path)
    print(json.dumps({name: 1000 * each / turns for name, each in spent.items()}), file=sys.stderr)
