"""What one `greenroom serve` takes to start, to idle, to react to a mention and to play a turn.

Run it from the repository's root: `uv run python -m benchmarks.service`.
"""

import asyncio
import statistics
import time

from benchmarks.contestants.meter import cpu_seconds
from benchmarks.rig import BigSlack, Talker, flags, project, serve, verdict
from tests.support import eventually

COMMANDS_A_SECOND, MENTION_MS, ROUND_TRIPS = 10, 50, 4
IDLE_SECONDS, TURNS = 30, 100


async def start_cpu(folder, slack):
    process = await serve(folder, slack)
    seconds = cpu_seconds(process.pid)
    process.terminate()
    await process.wait()
    return seconds


async def counted(db, name, work):
    """By how much one of Redis's counters grows, without this client's own command."""
    before = db.info()[name]
    await work
    return db.info()[name] - before - 1


async def hold(slack, space, number):
    _, thread = await slack.convene(space, number)
    await eventually(lambda: slack.is_complete(thread))


async def mention_ms(slack, model, number):
    await asyncio.sleep(0.3)
    calls, began = len(model.calls), time.time()
    await hold(slack, "duo", number)
    return 1000 * (model.calls[calls].began - began)


async def main(options):
    async with Talker() as model, BigSlack() as slack, project(model) as (folder, db):
        folder.space()
        folder.space("long", rounds=TURNS // 2)
        starts = [await start_cpu(folder, slack) for _ in range(options.runs)]
        print(f"From the start to a connection: {statistics.median(starts):.2f} s of CPU")
        await serve(folder, slack)
        first, *later = [await mention_ms(slack, model, number) for number in range(21)]
        middle = statistics.median(later)
        print(
            f"From a mention to the model's call: median {middle:.0f} ms, slowest {max(later):.0f} "
            f"ms, the first {first:.0f} ms; target {MENTION_MS}: {verdict(middle <= MENTION_MS)}"
        )
        idle = await counted(db, "total_commands_processed", asyncio.sleep(IDLE_SECONDS))
        idle /= IDLE_SECONDS
        is_met = idle <= COMMANDS_A_SECOND
        print(f"Idle: {idle:.1f} commands a second; target {COMMANDS_A_SECOND}: {verdict(is_met)}")
        model.seconds = 0.02  # so that each turn is posted by itself
        trips = await counted(db, "total_reads_processed", hold(slack, "long", 21)) / TURNS
        is_met = trips <= ROUND_TRIPS
        print(f"Round trips a turn: {trips:.1f}; target {ROUND_TRIPS}: {verdict(is_met)}")


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--runs", type=int, default=5, help="starts to take the median of")
    asyncio.run(main(parser.parse_args()))
