"""How long a search of the default type takes over 10,000 passages, with its trips to Redis.

Run it from the repository's root: `uv run --extra local python -m benchmarks.knowledge`. The
passages' vectors are random, to save minutes. The queries go through the real `local` model.
"""

import asyncio
import base64
import statistics
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.words import writer
from bot.app import App, Caller
from bot.app.knowledge import Knowledge
from bot.knowledge import stored, vectors
from bot.llm.local import EMBEDDING_MODEL
from bot.meeting.values import HERE, TERMINAL, Person
from tests.support import Folder

DOCUMENTS, PASSAGES, CHARACTERS, DIMENSIONS = 500, 20, 950, 384
SEARCHES = 100

Write = Callable[[int], str]


async def longest_stall(work: asyncio.Task[object]) -> float:
    longest = 0.0
    while not work.done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    await work
    return longest


async def add(knowledge: Knowledge, base: str, number: int, write: Write) -> None:
    text = "\n\n".join(write(CHARACTERS)[:CHARACTERS] for _ in range(PASSAGES))
    await knowledge.add(base, f"{number}.md", text.encode())


async def add_random_vectors(app: App, base: str) -> None:
    random = np.random.default_rng(0)
    for passage in await stored.passages(app.store.redis, base):
        vector = vectors.unit(random.normal(size=DIMENSIONS)).astype(vectors.STORED_AS)
        made = {vectors.id_of(EMBEDDING_MODEL, passage): base64.b64encode(vector.tobytes())}
        await stored.put_vectors(app.store.redis, base, made)


async def milliseconds(knowledge: Knowledge, base: str, query: str) -> float:
    start = time.perf_counter()
    assert not (await knowledge.search(base, query)).warnings
    return 1000 * (time.perf_counter() - start)


async def measure(app: App, base: str, write: Write) -> None:
    knowledge = Knowledge(app, Caller(Person(f"{TERMINAL}:you", "you"), HERE))
    for number in range(DOCUMENTS):
        await add(knowledge, base, number, write)
    if not knowledge.hint(base):
        await add_random_vectors(app, base)
    first = asyncio.create_task(milliseconds(knowledge, base, write(5)))
    stall = await longest_stall(first)
    print(f"{base}: first search {first.result():.0f} ms, longest stall {1000 * stall:.0f} ms")
    for words in (5, 300):
        times = [await milliseconds(knowledge, base, write(words)) for _ in range(SEARCHES)]
        print(f"  {words} words: median {statistics.median(times):.1f}, slowest {max(times):.1f}")
    await add(knowledge, base, DOCUMENTS, write)
    await knowledge.index(base)
    print(f"  after one more document: {await milliseconds(knowledge, base, write(5)):.0f} ms")


async def main() -> None:
    english = writer([*string.ascii_lowercase], range(3, 9), " ")
    chinese = writer([chr(0x4E00 + offset) for offset in range(3500)], range(1, 4), "")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch), {"GREENROOM_DATA_DIR": "data"})
        folder.config(knowledge_bases={"Meaning": {"embedding_model": "local"}})
        async with App(folder.project()).open() as app:
            for base, write in {"English": english, "Chinese": chinese, "Meaning": english}.items():
                await measure(app, base, write)


asyncio.run(main())
