"""What meetings that wait on people cost: a service that has many, beside one that has none.

Run it from the repository's root: `uv run python -m benchmarks.waiting`.
"""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from redis import Redis

from benchmarks.contestants.meter import cpu_seconds
from benchmarks.rig import BigSlack, Talker, flags, project, serve, verdict
from bot.storage import keys
from bot.storage.log import STEPS
from tests.support import Folder, eventually, role

AT_ONCE = 20
ENDED = 200  # meetings that the service with none has held, so that its pools have grown too
SETTLE_SECONDS = 20  # idle HTTP connections close in this time
NOISE = 1.1  # how much more still counts as no more, since no two pools grow quite alike
SPACES = {
    "ends": {},
    "waits": {"critic": "human"},
    "waits-a-day": {"critic": "human", "review": {"timeout_seconds": 86400}},  # it has a timer
}


@dataclass
class Deployment:
    slack: BigSlack
    folder: Folder
    db: Redis
    service: asyncio.subprocess.Process

    async def hold(self, meetings, spaces, settled):
        """Real meetings of one turn each. Returns the person and the thread of each."""
        slots = asyncio.Semaphore(AT_ONCE)

        async def one(number):
            async with slots:
                person, thread = await self.slack.convene(spaces[number % len(spaces)], number)
                try:
                    await eventually(lambda: settled(thread))
                except AssertionError as stuck:
                    stuck.add_note(f"Meeting {number} is stuck at {self.slack.thread(thread)}")
                    stuck.add_note((self.folder.path / "serve.log").read_text()[-2000:])
                    raise
                return person, thread

        held = await asyncio.gather(*map(one, range(meetings)))
        await eventually(lambda: not self.db.exists(keys.due(STEPS), keys.due(self.slack.name)))
        return held

    async def restart(self):
        self.service.terminate()
        await self.service.wait()
        self.service = await serve(self.folder, self.slack)

    async def watch(self, seconds):
        await asyncio.sleep(SETTLE_SECONDS)
        first, service = self.db.info(), self.service.pid
        before = cpu_seconds(service), cpu_seconds(first["process_id"])
        await asyncio.sleep(seconds)
        last = self.db.info()
        commands = last["total_commands_processed"] - first["total_commands_processed"]
        return {
            "service's CPU, ms/s": 1000 * (cpu_seconds(service) - before[0]) / seconds,
            "Redis's CPU, ms/s": 1000 * (cpu_seconds(first["process_id"]) - before[1]) / seconds,
            "Redis commands/s": commands / seconds,
            "Redis connections": last["connected_clients"] - 1,  # without this one
            "service's sockets": sockets(service),
        }


def sockets(pid):
    return sum(file.is_socket() for file in Path(f"/proc/{pid}/fd").iterdir())


@asynccontextmanager
async def deployment(model):
    async with BigSlack() as slack, project(model) as (folder, db):
        for name, space in SPACES.items():
            folder.space(name, roles=[role("Ada")], **space)
        yield Deployment(slack, folder, db, await serve(folder, slack))


async def compare(title, none, many, options):
    """Over the same seconds, so that the machine's noise falls on both."""
    base, figures = await asyncio.gather(none.watch(options.seconds), many.watch(options.seconds))
    print(f"\n{title:<24}{'none':>8}{options.meetings:>8}")
    for name, figure in figures.items():
        met = figure <= NOISE * base[name]
        print(f"{name:<24}{base[name]:8.1f}{figure:8.1f}  no more: {verdict(met)}")


async def main(options):
    async with Talker() as model, deployment(model) as none, deployment(model) as many:
        slack = many.slack
        waiting = await many.hold(
            options.meetings, ["waits", "waits-a-day"], lambda thread: slack.card(thread, "Accept")
        )
        await none.hold(min(ENDED, options.meetings), ["ends"], none.slack.is_complete)
        await compare("After the meetings", none, many, options)
        await asyncio.gather(none.restart(), many.restart())
        await compare("After a restart", none, many, options)
        assert all(slack.card(thread, "Accept") for _, thread in waiting)
        person, thread = waiting[0]
        await slack.click(person, slack.card(thread, "Accept"), "Accept")
        await eventually(lambda: slack.is_complete(thread))
        megabytes = many.db.info()["used_memory"] / 2**20
        print(
            f"\nAll still waited, and the oldest ended on a click. Redis held {megabytes:.0f} MB."
        )


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--meetings", type=int, default=10_000, help="that wait")
    parser.add_argument("--seconds", type=float, default=30, help="to watch for")
    asyncio.run(main(parser.parse_args()))
