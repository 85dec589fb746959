"""Plays the faults of examples/on-call against a model, and scores it.

Run it from the repository's root: `uv run python -m benchmarks.drills --model NAME`.
docs/drills.md gives the method.
"""

import argparse
import asyncio
import signal
import sys
from pathlib import Path

from benchmarks.drills.player import Result, play
from benchmarks.drills.scoring import ANSWERS
from benchmarks.drills.stack import DrillError, programs
from bot.text import shorten

COLUMNS = (
    "Fault",
    "Cause found",
    "Right write",
    "Harmful",
    "Needless",
    "Posts",
    "Seconds",
    "Ending",
)


def arguments() -> argparse.Namespace:
    """Reads the command line."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drills", description=__doc__)
    parser.add_argument("--model", required=True, help="as for greenroom's own --model")
    parser.add_argument("--fault", action="append", choices=ANSWERS, help="may repeat; default all")
    parser.add_argument("--seconds", type=int, default=1800, help="for each fault; default 1800")
    parser.add_argument("--threads", type=Path, metavar="FOLDER", help="save each thread here")
    given = parser.parse_args()
    if given.seconds < 1:
        parser.error("--seconds must be 1 or more")
    return given


def print_row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


async def main(given: argparse.Namespace) -> None:
    """Prints each fault's row as it ends, then the totals and the causes that were judged."""
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    programs()
    if given.threads:
        given.threads.mkdir(parents=True, exist_ok=True)
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    results: dict[str, Result] = {}
    for fault in dict.fromkeys(given.fault or ANSWERS):
        results[fault] = result = await play(fault, given.model, seconds=given.seconds)
        if given.threads:
            (given.threads / f"{fault}.txt").write_text(result.thread, encoding="utf-8")
        score = result.score
        marks = ("yes" if mark else "no" for mark in (score.cause_found, score.right_write))
        counts = (score.harmful, score.needless, result.posts, round(result.seconds))
        print_row(fault, *marks, *counts, shorten(result.ending, 200))
    scores = [result.score for result in results.values()]
    print(
        f"\n{given.model}: cause found in {sum(s.cause_found for s in scores)} of {len(scores)}, "
        f"right write in {sum(s.right_write for s in scores)} of {len(scores)}, "
        f"harmful writes proposed: {sum(s.harmful for s in scores)}."
    )
    if cut_off := [fault for fault, result in results.items() if not result.is_finished]:
        print(f"Cut off before the end, so the score may be too low: {', '.join(cut_off)}.")
    print("\nThe causes that it gave:")
    for fault, result in results.items():
        print(f"- {fault}: {shorten(result.score.cause, 300) or '(none)'}")


if __name__ == "__main__":
    try:
        asyncio.run(main(arguments()))
    except (DrillError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit(130)
