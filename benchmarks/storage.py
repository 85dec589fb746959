"""The bytes that Redis holds for each byte said, in a meeting and in one ten times as long.

Run it from the repository's root: `uv run python -m benchmarks.storage`.
"""

import asyncio

from benchmarks.rig import BigSlack, Talker, flags, project, serve, verdict
from bot.storage import keys
from bot.storage.log import STEPS
from tests.support import eventually

TARGET = 2
FLAT = 1.05  # how much larger the longer meeting's figure may be


def payload(db, key):
    """The bytes of the key's name and of all that it holds."""
    match db.type(key):
        case "stream":
            parts = [p for at, row in db.xrange(key) for p in (at, *row, *row.values())]
        case "hash":
            parts = [part for pair in db.hgetall(key).items() for part in pair]
        case "list":
            parts = db.lrange(key, 0, -1)
        case "set":
            parts = db.smembers(key)
        case "string":
            parts = [db.get(key)]
        case kind:
            raise NotImplementedError(f"{key} is a {kind}")
    return len("".join([key, *parts]).encode(errors="surrogateescape"))


async def terminal(folder, db):
    assert (await folder.cli("run", "duo", "Plan the launch.", "--json")).status == 0


async def slack(folder, db):
    async with BigSlack() as chat:
        service = await serve(folder, chat)
        _, thread = await chat.convene("duo", 1)
        await eventually(lambda: chat.is_complete(thread))
        await eventually(lambda: not db.exists(keys.due(STEPS), keys.due(chat.name)))
        service.terminate()
        await service.wait()


async def measure(hold, turns):
    """Of every key that has the conversation's id in its name."""
    async with Talker() as model, project(model) as (folder, db):
        folder.space(rounds=turns // 2)
        await hold(folder, db)
        assert len(model.calls) == turns
        said = sum(len(call.reply.encode()) for call in model.calls)
        [log] = db.keys(keys.log("*"))
        own = db.keys(f"*{log.removeprefix(keys.log(''))}*")
        memory = sum(db.memory_usage(key, samples=0) for key in own) / said
        content = sum(payload(db, key) for key in own) / said
    print(f"{hold.__name__:<10}{turns:6}{said:9}{len(own):6}{memory:8.2f}{content:9.2f}")
    return memory, content


async def main(options):
    print(f"{'':<10}{'turns':>6}{'said':>9}{'keys':>6}{'memory':>8}{'payload':>9}")
    for hold in (terminal, slack):
        short, long = await measure(hold, options.turns), await measure(hold, 10 * options.turns)
        for name, first, second in zip(("memory", "payload"), short, long, strict=True):
            print(
                f"  {name}: at most {TARGET}: {verdict(max(first, second) <= TARGET)}; "
                f"flat: {verdict(second <= FLAT * first)}"
            )


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--turns", type=int, default=20, help="of the shorter meeting; even")
    asyncio.run(main(parser.parse_args()))
