"""The meeting that every contestant holds, and its meter. It needs only the standard library."""

import gc
import json
import os
import signal
import sys
import time
import traceback

TOPIC = "Plan the launch of a small product."
ROLES = {
    "Ada": "You plan the work. Propose the next step.",
    "Bob": "You test the plan. Find its weak point.",
}
WARM_UP = 4


def cpu_seconds(pid):
    """User and system time of all of a process's threads, by Linux's clock for that process."""
    return time.clock_gettime(~pid << 3 | 2)


def sampled():
    """A list that gains the stack, innermost call first, at each tick of this process's CPU."""

    def sample(_, frame):
        frames = (each for each, _ in traceback.walk_stack(frame))
        stacks.append(
            [f"{each.f_globals.get('__name__')}:{each.f_code.co_name}" for each in frames]
        )

    stacks = []
    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    return stacks


def meetings(**others):
    """Yields the turns of a warm-up and then of the real meeting, and prints what that cost.

    `others` names more processes to meter.
    """
    yield WARM_UP
    gc.collect()  # or what the imports left behind would be billed to some turn
    turns, pids = int(sys.argv[1]), {"cpu": os.getpid(), **others}
    stacks = sampled() if os.environ.get("PROFILE") else []
    clock, before = time.perf_counter(), {name: cpu_seconds(pid) for name, pid in pids.items()}
    yield turns
    spent = {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
    spent["wall"] = time.perf_counter() - clock
    signal.setitimer(signal.ITIMER_PROF, 0)
    ms = {name: 1000 * each / turns for name, each in spent.items()}
    print(json.dumps([ms, stacks]), file=sys.stderr)
