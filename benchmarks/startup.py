"""How long `greenroom --help` takes, against the imports that a peer needs for a meeting.

Run it from the repository's root: `uv run python -m benchmarks.startup`.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.peers import NO_TELEMETRY, PEERS, SCRIPTS, python, script
from benchmarks.rig import flags, verdict

TARGET = 0.25
OURS = "greenroom --help"


def ours():
    """The whole process, with Python's own start and exit."""
    command, start = [Path(sys.executable).with_name("greenroom"), "--help"], time.perf_counter()
    subprocess.run(command, env=NO_TELEMETRY, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def theirs(name):
    """The imports alone."""
    code = (
        "from time import perf_counter as now; start = now(); "
        f"import {script(name).stem}; print(now() - start)"
    )
    return float(subprocess.check_output([python(name), "-c", code], cwd=SCRIPTS, env=NO_TELEMETRY))


def main(options):
    _, *runs = (  # the first run compiles bytecode and fills the disk's cache
        {OURS: ours(), **{name: theirs(name) for name in (*PEERS, "sdk")}}
        for _ in range(options.runs + 1)
    )
    medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    for name, seconds in medians.items():
        print(f"{name:<18}{1000 * seconds:6.0f} ms")
    fastest = min(PEERS, key=medians.get)
    share = medians[OURS] / medians[fastest]
    print(f"{share:.2f} of {fastest}'s imports; target {TARGET}: {verdict(share <= TARGET)}")


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--runs", type=int, default=7, help="to take the median of")
    main(parser.parse_args())
