"""How long a stop from another process takes to cancel a model call in flight.

Run it from the repository's root: `uv run python -m benchmarks.stop`.
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from bot.meeting.commands import Stop
from bot.storage.store import open_store
from tests.doubles.model import Model
from tests.support import Folder, eventually, finish

RUNS = 20


async def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        async with Model() as model:
            env = {"OPENAI_BASE_URL": model.url, "GREENROOM_MODEL": "m"}
            folder = Folder(Path(scratch), env | {"GREENROOM_DATA_DIR": "data"})
            folder.space()
            async with open_store(folder.project()) as store:
                times = []
                for _ in range(RUNS):
                    model.requests.clear()
                    model.hold()
                    running = await folder.start("run", "duo", "Topic", "--json")
                    await eventually(lambda: model.requests)
                    [task] = await store.tasks()
                    log = await store.log((await store.conversations(task))[-1])
                    start = time.perf_counter()
                    await log.submit(Stop(None))
                    await eventually(lambda: model.requests[0].cancelled)
                    times.append(1000 * (time.perf_counter() - start))
                    await finish(running)
    print(f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms of {RUNS}")


asyncio.run(main())
