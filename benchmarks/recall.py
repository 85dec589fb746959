"""How long recall takes with 20,000 meetings' minutes in one channel.

Run it from the repository's root: `uv run python -m benchmarks.recall`.
"""

import asyncio
import statistics
import string
import tempfile
import time
from pathlib import Path

from benchmarks.words import writer
from bot.app.service import load_slow_parts
from bot.archive import filing, search
from bot.meeting import events as e
from bot.meeting.values import HERE, Minutes, Person, Point
from bot.meeting_setup import task_for
from bot.project.config.recall import Recall
from bot.storage import keys
from bot.storage.store import open_store
from tests.support import Folder

MEETINGS, SEARCHES = 20_000, 200
TOPIC_WORDS, MINUTES_WORDS = 12, 150


async def main() -> None:
    write, by = writer([*string.ascii_lowercase], range(3, 9), " "), Person("terminal:you", "you")
    load_slow_parts()
    with tempfile.TemporaryDirectory() as scratch:
        project = Folder(Path(scratch), {"GREENROOM_DATA_DIR": "data"}).project()
        space = project.spaces.get("expert-meeting")
        async with open_store(project) as store:
            topics = [write(TOPIC_WORDS) for _ in range(MEETINGS)]

            async def hold(topic: str) -> None:
                minutes = e.MinutesWritten(Minutes(Point(write(MINUTES_WORDS))))
                events = [e.Started(HERE, by, topic, space, 0), minutes, e.Ended("completed")]
                await filing.file(store, await store.open(task_for(space, HERE), HERE, events))

            for start in range(0, MEETINGS, 50):
                await asyncio.gather(*map(hold, topics[start : start + 50]))
            size = await store.redis.memory_usage(keys.keywords(HERE.audience), samples=0)
            print(f"{MEETINGS:,} meetings. Their keywords take {size / 1e6:.0f} MB.")
            for name, subjects in (
                ("an earlier topic", topics[:: MEETINGS // SEARCHES]),
                ("a new topic of 300 words", [write(300) for _ in range(SEARCHES)]),
            ):
                times, found = [], 0
                for subject in subjects:
                    began = time.perf_counter()
                    recalled = await search.recall(store, Recall(), HERE, subject, apart_from="")
                    times.append(1000 * (time.perf_counter() - began))
                    found += subject in (each.topic for each in recalled)
                print(
                    f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} "
                    f"ms, its own minutes found {found} of {len(subjects)} times"
                )


asyncio.run(main())
