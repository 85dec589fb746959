"""Makes the dump of the present format, by holding meetings against the loopback doubles.

Run it once for each format, with `python -m tests.data.make_dump`. It never replaces a dump.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from bot.storage.embedded_redis import embedded_redis
from bot.storage.entries import FORMAT
from bot.storage.store import open_store
from tests.chat.team import Team
from tests.data.dump_scenes import SERVED, Scenes
from tests.data.parts import DUMPS, furnish
from tests.data.shapes import shapes
from tests.doubles.model import Model
from tests.doubles.slack import Slack
from tests.support import KEY, Folder, free_port


async def make(path, dump):
    with embedded_redis(path / "redis") as url:
        async with Model() as model, Slack() as chat:
            env = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY, "REDIS_URL": url}
            env |= {"GREENROOM_HTTP_PORT": str(free_port()), "GREENROOM_WEBHOOK_TOKEN": KEY}
            team = Team(chat, folder := Folder(path, env | {"GREENROOM_MODEL": "test-model"}))
            furnish(folder)
            route = {"channel": team.id(chat.channel), "space": "solo"}
            power = {"match": {"team": "power"}, "space": "outage", "escalate_seconds": 1}
            folder.config(
                alerts={"routes": [route | power | {"escalate_to": [team.id(team.lee)]}, route]}
            )
            async with open_store(folder.project()) as store:
                scenes = Scenes(team, model, store)
                await team.serve()
                try:
                    for name in SERVED:
                        await getattr(scenes, name)()
                        await scenes.quiet()
                finally:
                    await team.close()
                await scenes.models()
                await scenes.unserved()
                await scenes.cli("backup", str(dump))


if __name__ == "__main__":
    dump = DUMPS / f"format-{FORMAT}.jsonl"
    if dump.exists():
        sys.exit(f"{dump.name} exists, and every later release has to open it as it is.")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(make(Path(scratch), dump))
    dump.chmod(0o644)
    dump.with_suffix(".txt").write_text("\n".join(shapes()) + "\n")
