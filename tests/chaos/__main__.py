"""Holds meetings on three processes while everything goes wrong. See docs/chaos.md."""

import argparse
import asyncio
import shutil
import signal
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.chaos.guards import GUARDS
from tests.chaos.nursery import Nursery

FEWEST = 34
SHOWN = 5  # breaches of each promise


def main():
    flags = argparse.ArgumentParser("python -m tests.chaos", description=__doc__)
    flags.add_argument("--meetings", type=int, default=FEWEST)
    flags.add_argument("--seed", type=int, default=1)
    how = flags.add_mutually_exclusive_group()
    how.add_argument("--failover", action="store_true", help="use sentinels, and kill the primary")
    how.add_argument("--upgrade-from", metavar="PROGRAM", help="begin on this earlier `greenroom`")
    flags.add_argument("--without", choices=GUARDS, help="take this guard out; the run must fail")
    flags.add_argument("--seconds", type=int, help="give up after so long (240, and 4 a meeting)")
    flags.add_argument("--keep", action="store_true", help="keep the logs and Redis's data")
    given = flags.parse_args()
    if given.meetings < FEWEST:
        flags.error(f"it takes {FEWEST} meetings to meet each kind of fault")
    # A socket's path holds about 100 bytes, which TMPDIR may pass.
    path = Path(tempfile.mkdtemp(prefix="chaos-", dir="/tmp"))
    try:
        with closing(Nursery(given.without)) as nursery:
            from tests.chaos.run import Run  # while the nursery imports Greenroom

            report = asyncio.run(_play(Run(given, path, nursery)))
    except (asyncio.CancelledError, KeyboardInterrupt):
        sys.exit("Interrupted.")
    finally:
        print(f"The logs are in {path}") if given.keep else shutil.rmtree(path)
    sys.exit(_tell(report))


async def _play(run):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    return await run.play()


def _tell(report):
    for title, counts in (
        ("Faults", sorted(report.faults.items())),
        ("Figures", report.figures.items()),
    ):
        print(title, *(f"{count:>11,}  {name}" for name, count in counts), sep="\n")
    missed = [("faults", f"never happened: {name}") for name, n in report.faults.items() if not n]
    broken = report.broken + missed
    for promise in dict.fromkeys(promise for promise, _ in broken):
        breaches = [how for each, how in broken if each == promise]
        print(f"BROKEN {promise} ({len(breaches)})", *breaches[:SHOWN], sep="\n  ")
    print("FAILED" if broken else "Every promise held.")
    return int(bool(broken))


main()
