"""Many meetings at once in one `greenroom serve`, on a slow model, while people click.

Run it from the repository's root: `uv run python -m benchmarks.live`.
"""

import asyncio
import itertools
import json
import math
import os
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress

from benchmarks.contestants.meter import cpu_seconds
from benchmarks.rig import POINT, BigSlack, Talker, flags, peak_megabytes, project, serve, verdict
from tests.support import eventually

MEGABYTES, ACKNOWLEDGED_SECONDS, POSTED_SECONDS = 1000, 1, 1
CLICKS_A_SECOND = 10
CLICKED = 20  # further meetings, since a pause in one of the others would lighten the load


async def open_for_clicks(slack, number):
    """Leaves it paused, with a card that has shown both buttons."""
    person, thread = await slack.convene("endless", number)
    card = await eventually(lambda: slack.card(thread, "Pause"))
    await slack.click(person, card, "Pause")
    await eventually(lambda: "Resume" in card.buttons)
    return person, card


async def click_around(slack, cards, group):
    """By the clock, so that a slow answer puts off no later click."""
    for label, (person, card) in itertools.cycle(itertools.product(("Resume", "Pause"), cards)):
        group.create_task(slack.click(person, card, label, stale=True))
        await asyncio.sleep(1 / CLICKS_A_SECOND)


async def hold(slack, cards, threads, options):
    """Fills `threads` as the meetings begin, and returns once all have ended."""

    async def meet(number):
        await asyncio.sleep(number / options.rate)
        _, threads[number] = await slack.convene("duo", number)

    async with asyncio.TaskGroup() as group:
        clicking = group.create_task(click_around(slack, cards, group))
        await asyncio.gather(*map(meet, range(options.meetings)))
        for thread in threads.values():
            while not slack.is_complete(thread):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
        clicking.cancel()


def turns_in(slack, thread):
    return [message for message in slack.thread(thread) if message.author in ("Ada", "Bob")]


def is_whole(posts, calls, turns):
    """Each turn as the model wrote it for this meeting, once and in order."""
    replies = {call.reply for call in calls}
    numbers = [post.text in replies and int(POINT.match(post.text)[1]) for post in posts]
    return numbers == [*range(1, turns + 1)]


def most_at_once(spans):
    edges = sorted(edge for start, end in spans for edge in ((start, 1), (end, -1)))
    return max(itertools.accumulate(step for _, step in edges), default=0)


def percentile(values, share):
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else math.nan


def spread(values):
    p50, p99, worst = (percentile(values, share) for share in (0.5, 0.99, 1))
    return f"median {p50:.2f} s, p99 {p99:.2f} s, worst {worst:.2f} s of {len(values)}"


def report(options, model, slack, threads, megabytes):
    calls = defaultdict(list)
    for call in model.calls:
        if (number := int(re.search(r"Plan launch (\d+)", call.prompt)[1])) in threads:
            calls[number].append(call)
    posts = {number: turns_in(slack, thread) for number, thread in threads.items()}
    ended = [number for number, thread in threads.items() if slack.is_complete(thread)]
    garbled = sum(not is_whole(posts[n], calls[n], options.turns) for n in ended)
    unfinished = options.meetings - len(ended)
    live = most_at_once((each[0].began, each[-1].ended) for each in calls.values())
    quick = percentile(slack.acknowledgements, 0.99) <= ACKNOWLEDGED_SECONDS
    print(f"Live at once: {live}; target {options.meetings}: {verdict(live == options.meetings)}")
    print(
        f"Not complete: {unfinished}, complete with a turn lost or doubled: {garbled}; "
        f"target 0: {verdict(not unfinished and not garbled)}"
    )
    print(f"Peak RSS: {megabytes:.0f} MB; target {MEGABYTES}: {verdict(megabytes < MEGABYTES)}")
    print(
        f"Clicks acknowledged: {spread(slack.acknowledgements)}; "
        f"target p99 {ACKNOWLEDGED_SECONDS} s: {verdict(quick)}"
    )
    report_pace(calls.values(), itertools.chain(*posts.values()))


def report_pace(meetings, posts):
    """A service that falls behind can meet every target, and be slow or pay twice."""
    calls = {call.reply: call for call in itertools.chain(*meetings)}
    again = sum(len(each) - len({POINT.match(c.reply)[1] for c in each}) for each in meetings)
    calling = most_at_once((call.began, call.ended) for call in calls.values())
    gaps = [b.began - a.ended for each in meetings for a, b in itertools.pairwise(each)]
    delays = [float(post.id) - calls[post.text].ended for post in posts if post.text in calls]
    print(f"Model calls: {len(calls)}, of which {again} repeated a turn; at most {calling} at once")
    print(f"From an answer to the next call: {spread(gaps)}")
    print(
        f"From an answer to its post: {spread(delays)}; target p99 {POSTED_SECONDS} s: "
        + verdict(percentile(delays, 0.99) <= POSTED_SECONDS)
    )


def report_complaints(slack, log):
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    logged = [line["event"] for line in lines if line["level"] != "info"]
    for text, times in Counter([*slack.violations, *logged]).most_common(10):
        print(f"{times} times: {text}")


async def main(options):
    model, slack, threads = Talker(options.seconds), BigSlack(), {}
    async with model, slack, project(model) as (folder, db):
        folder.space(rounds=options.turns // 2)
        folder.space("endless", rounds=1000)
        services = [await serve(folder, slack, beside) for beside in range(options.processes)]
        numbers = range(options.meetings, options.meetings + CLICKED)
        cards = await asyncio.gather(*(open_for_clicks(slack, number) for number in numbers))
        slack.acknowledgements.clear()
        pids = {f"serve {number}": each.pid for number, each in enumerate(services, 1)}
        pids |= {"Redis": db.info()["process_id"], "the doubles": os.getpid()}
        start, before = time.monotonic(), {name: cpu_seconds(pid) for name, pid in pids.items()}
        with suppress(TimeoutError):
            await asyncio.wait_for(hold(slack, cards, threads, options), options.patience)
        seconds = time.monotonic() - start
        cpu = {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
        report(options, model, slack, threads, max(peak_megabytes(s.pid) for s in services))
        for name, spent in cpu.items():
            print(
                f"CPU of {name}: {spent / seconds:.0%} of a core for {seconds:.0f} s, "
                f"{1000 * spent / len(model.calls):.1f} ms a call"
            )
        report_complaints(slack, (folder.path / "serve.log").read_text())


if __name__ == "__main__":
    parser = flags(__doc__)
    parser.add_argument("--meetings", type=int, default=1000, help="to hold at once")
    parser.add_argument("--processes", type=int, default=1, help="of `greenroom serve`")
    parser.add_argument("--turns", type=int, default=10, help="in each meeting; even")
    parser.add_argument("--seconds", type=float, default=5, help="that the model takes")
    parser.add_argument("--rate", type=float, default=50, help="meetings started a second")
    parser.add_argument("--patience", type=float, default=900, help="seconds until it gives up")
    asyncio.run(main(parser.parse_args()))
