"""What `export`, `audit`, `backup`, `restore` and `stats` take as the stored data grows.

Run it from the repository's root: `uv run python -m benchmarks.year`.
"""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import redis

from benchmarks.rig import Talker, flags, project, verdict
from bot.storage import keys
from bot.storage.embedded_redis import embedded_redis

GROWTH, BLOCKED_MS, STATS_SECONDS = 1.5, 100, 3
COMMANDS = ("export", "audit", "backup copy.jsonl", "restore copy.jsonl", "stats", "stats --json")


def copy_meeting(db, first, last):
    """Stores the one real meeting again under new ids, as if from before an upgrade."""
    [task] = db.hkeys(keys.TASKS)
    original = db.lindex(keys.conversations(task), 0)
    with db.pipeline(transaction=False) as pipe:
        for name in (f"{number:010x}" for number in range(first, last)):
            pipe.copy(keys.log(original), keys.log(name))
            pipe.rpush(keys.conversations(task), name)
            pipe.zadd(keys.ENDED, {name: time.time()})
            if len(pipe) > 300:
                pipe.execute()
        pipe.execute()


def measure(folder, command, db, data):
    """Seconds, peak megabytes, and the milliseconds of the slowest Redis command."""
    db.config_set("slowlog-log-slower-than", 1000)
    db.config_set("slowlog-max-len", 100_000)
    db.slowlog_reset()
    program, began = Path(sys.executable).with_name("greenroom"), time.monotonic()
    process = subprocess.Popen(
        [program, *command.split()],
        cwd=folder.path,
        env=os.environ | folder.env | {"GREENROOM_DATA_DIR": data},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    slowest = max((each["duration"] for each in db.slowlog_get(100_000)), default=1000)
    return time.monotonic() - began, usage.ru_maxrss / 1024, slowest / 1000


def measure_each(folder, db, count):
    for command in COMMANDS:
        if command.startswith("restore"):
            with (
                embedded_redis(folder.path / f"empty-{count}") as url,
                redis.Redis.from_url(url) as empty,
            ):
                yield command, measure(folder, command, empty, f"empty-{count}")
        else:
            yield command, measure(folder, command, db, "data")


async def main(options):
    async with Talker() as model, project(model) as (folder, db):
        folder.space(rounds=options.turns // 2)
        assert (await folder.cli("run", "duo", "Plan the launch.")).status == 0
        stored, smallest = 1, {}
        for count in options.meetings:
            copy_meeting(db, stored, stored := count)
            print(f"\n{count:,} meetings, {db.info()['used_memory'] / 2**20:.0f} MB in Redis")
            for command, (seconds, megabytes, blocked) in measure_each(folder, db, count):
                growth = megabytes / smallest.setdefault(command, megabytes)
                is_met = growth <= GROWTH and blocked <= BLOCKED_MS
                is_met &= command != "stats --json" or seconds <= STATS_SECONDS
                print(
                    f"{command:<20}{seconds:7.1f} s{megabytes:6.0f} MB ({growth:.2f} of the first)"
                    f"{blocked:5.0f} ms in one Redis command: {verdict(is_met)}",
                    flush=True,
                )


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--meetings", type=int, nargs="+", default=[150, 1500, 20_000])
    parser.add_argument("--turns", type=int, default=20, help="in each meeting; even")
    asyncio.run(main(parser.parse_args()))
