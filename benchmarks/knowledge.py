"""How long a search of the default type takes over 10,000 passages, with its trip to Redis.

Run it from the repository's root: `uv run python -m benchmarks.knowledge`.
"""

import asyncio
import statistics
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.words import writer
from bot.knowledge.bases import Bases
from bot.llm.client import Models
from bot.meeting.values import TERMINAL, Person, Place
from bot.storage.standalone_meter import StandaloneMeter
from bot.storage.store import open_store
from tests.support import Folder

DOCUMENTS, PASSAGES, CHARACTERS = 500, 20, 950
SEARCHES = 200


async def longest_stall(work: asyncio.Task[object]) -> float:
    longest = 0.0
    while not work.done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    await work
    return longest


async def measure(
    bases: Bases, tab: StandaloneMeter, name: str, write: Callable[[int], str]
) -> None:
    for number in range(DOCUMENTS):
        text = "\n\n".join(write(CHARACTERS)[:CHARACTERS] for _ in range(PASSAGES))
        await bases.add(name, f"{number}.md", text.encode())
    passages = sum(document.passages for document in await bases.documents(name))
    start = time.perf_counter()
    stall = await longest_stall(asyncio.create_task(bases.search(name, write(5), tab)))
    print(
        f"{name}: {passages:,} passages indexed in {time.perf_counter() - start:.1f} s, "
        f"holding the event loop for {1000 * stall:.0f} ms at most"
    )
    for words in (5, 300, 600):
        times, queries = [], [write(words) for _ in range(SEARCHES)]
        before = time.process_time()
        for query in queries:
            start = time.perf_counter()
            await bases.search(name, query, tab)
            times.append(1000 * (time.perf_counter() - start))
        print(
            f"  {words} words: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} "
            f"ms, mean CPU {1000 * (time.process_time() - before) / SEARCHES:.1f} ms"
        )


async def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Folder(Path(scratch), {"GREENROOM_DATA_DIR": "data"}).project()
        async with open_store(project) as store:
            bases = Bases(project, store.redis, Models())
            tab = StandaloneMeter(
                project, store, Place(TERMINAL), Person(f"{TERMINAL}:you", "you"), "knowledge"
            )
            han = [chr(0x4E00 + offset) for offset in range(3500)]
            await measure(
                bases, tab, "English", writer([*string.ascii_lowercase], range(3, 9), " ")
            )
            await measure(bases, tab, "Chinese", writer(han, range(1, 4), ""))


asyncio.run(main())
