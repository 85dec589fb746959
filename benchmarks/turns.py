"""The CPU that a turn costs us, our peers and the bare SDK, on a model that answers at once.

Run it from the repository's root: `uv run python -m benchmarks.turns`.
"""

import asyncio
import json
import statistics
from collections import Counter

from benchmarks.contestants.meter import WARM_UP
from benchmarks.peers import NO_TELEMETRY, PEERS, python, script
from benchmarks.rig import POINT, Talker, flags, project, verdict

OURS = [("greenroom", "terminal"), ("greenroom", "worker")]
OTHER_APIS = [("greenroom", "worker", "responses"), ("greenroom", "worker", "messages")]
OTHERS = [
    ("camel",),
    ("autogen",),
    ("langgraph", "memory"),
    ("langgraph", "sqlite"),
    ("sdk", "create"),
    ("sdk", "post"),
]
TARGETS = {20: 1.0, 200: 0.5}  # turns -> our share of the best peer's CPU
PARTS = {
    "the model's SDK and HTTP": (
        "openai",
        "httpx",
        "aiohttp",
        "bot.llm.client",
        "bot.llm.providers",
    ),
    "the Redis client": ("redis", "bot.storage.batching"),
    "counting tokens": ("bot.llm.tokens",),
    "the meeting's rules and prompts": ("bot.meeting", "bot.spaces"),
    "the event loop": ("asyncio.base_events:_run_once",),
    "the rest of Greenroom": ("bot", "adapters"),
}


async def hold(contestant, turns, **env):
    """One meeting in a new process. Returns its milliseconds a turn, and any sampled stacks."""
    name, *way = contestant
    async with Talker() as model, project(model) as (folder, _):
        folder.env |= NO_TELEMETRY | env
        if contestant in OTHER_APIS:
            folder.config(models={"default": {"api": way[-1]}})
        process = await folder.start(
            str(turns),
            *way,
            command=(python(name), script(name)),
            stdout=asyncio.subprocess.DEVNULL,
        )
        said = (await process.communicate())[1].decode()
    assert process.returncode == 0, said
    check(name, model.calls[WARM_UP:], turns)
    return json.loads(said.splitlines()[-1])


def check(name, calls, turns):
    """Each prompt must hold every earlier reply: whole, once, and in order."""
    assert len(calls) == turns, f"{name} made {len(calls)} calls for {turns} turns"
    for index, call in enumerate(calls):
        found = list(POINT.finditer(call.prompt))
        assert len(found) == index, f"{name}'s call {index + 1} holds {len(found)} earlier turns"
        for point, earlier in zip(found, calls, strict=False):
            assert call.prompt.startswith(earlier.reply, point.start()), f"{name} changed a turn"


def report(turns, results):
    medians = {
        contestant: {key: statistics.median(run[key] for run in runs) for key in runs[0]}
        for contestant, runs in results.items()
    }
    print(f"\n{f'{turns} turns, ms a turn':<28}{'CPU':>7}{'range':>15}{'Redis':>7}{'wall':>7}")
    for contestant, ms in medians.items():
        cpu = [run["cpu"] for run in results[contestant]]
        spread, redis = f"{min(cpu):.2f}-{max(cpu):.2f}", ms.get("redis")
        print(
            f"{' '.join(contestant):<28}{ms['cpu']:7.2f}{spread:>15}"
            f"{f'{redis:.2f}' if redis else '':>7}{ms['wall']:7.2f}"
        )
    if peers := {key: ms["cpu"] for key, ms in medians.items() if key[0] in PEERS}:
        best, target = min(peers, key=peers.get), TARGETS.get(turns)
        for ours in OURS:
            share, redis = (medians[ours][key] / peers[best] for key in ("cpu", "redis"))
            print(
                f"{ours[1]}: {share:.2f} of {' '.join(best)}, {share + redis:.2f} with Redis"
                + (f"; target {target}: {verdict(share <= target)}" if target else "")
            )


async def profile(turns, runs):
    """Each sample goes to the innermost call that is in one of the parts."""
    stacks = [s for _ in range(runs) for s in (await hold(OURS[1], turns, PROFILE="1"))[1]]
    shares = Counter(
        next(part for call in stack for part in PARTS if call.startswith(PARTS[part]))
        for stack in stacks
    )
    print(f"A worker's CPU, in {len(stacks):,} samples")
    for part, count in shares.most_common():
        print(f"{count / len(stacks):6.0%}  {part}")


async def main(options):
    contestants = OURS + OTHER_APIS + ([] if options.only_ours else OTHERS)
    for turns in options.turns:
        results = {contestant: [] for contestant in contestants}
        for _ in range(options.runs):  # interleaved, so that a noisy minute falls on all alike
            for contestant, runs in results.items():
                runs.append((await hold(contestant, turns))[0])
        report(turns, results)
        if options.profile:
            await profile(turns, options.profile)


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=list(TARGETS), help="even numbers")
    parser.add_argument("--runs", type=int, default=5, help="to take the median of")
    parser.add_argument("--only-ours", action="store_true", help="leave out the peers and the SDK")
    parser.add_argument("--profile", type=int, metavar="RUNS", help="more of ours, to sample")
    asyncio.run(main(parser.parse_args()))
