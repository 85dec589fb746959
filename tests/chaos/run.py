"""One run: sets the stage, plays the meetings under the faults, lets it settle, and judges."""

import asyncio
import random
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from bot.meeting.values import Place
from bot.storage import keys
from bot.storage.ledger import DEPLOYMENT, balance, period_key
from bot.storage.store import open_store
from tests.chaos import judge
from tests.chaos.chats import StormyDiscord, StormySlack
from tests.chaos.cluster import Cluster
from tests.chaos.havoc import Havoc
from tests.chaos.model import FlakyModel
from tests.chaos.people import People
from tests.chaos.redis_servers import OneServer, Sentinels
from tests.chaos.scenes import SCENES, Incident, Scene
from tests.chaos.story import ROUNDS, CutShort, Faults, Traps, plan, until
from tests.support import Folder, role

AT_ONCE = 40
CAP_A_MEETING = 1200  # tokens, which is about half of what one needs
STALLED_SECONDS = 90  # with no post and no call to the model
SETTLING_SECONDS = 30


@dataclass
class Report:
    faults: Faults = field(default_factory=Faults)
    figures: Counter = field(default_factory=Counter)
    broken: list = field(default_factory=list)  # (promise, how)


class Run:
    def __init__(self, given, path, nursery):
        self.report = Report()
        self._count, self._seed = given.meetings, given.seed
        self._seconds = given.seconds or 240 + 4 * given.meetings
        self._redis = (Sentinels if given.failover else OneServer)(path, nursery)
        self._cluster = Cluster(path, nursery, self._redis, given.upgrade_from)
        self._upgrade_at = given.meetings // 2 if given.upgrade_from else 0  # meetings begun
        self._folder, self._traps = Folder(path, {}), Traps()
        self._began = time.time()

    async def play(self):
        faults, traps = self.report.faults, self._traps
        async with AsyncExitStack() as stack:
            self._chats = [
                await stack.enter_async_context(c()) for c in (StormySlack, StormyDiscord)
            ]
            for chat in self._chats:
                chat.furnish(faults, traps, self._dice(chat.name))
            self._meetings = [*plan(self._count, self._chats, self._seed, SCENES, self._upgrade_at)]
            model = FlakyModel(self._meetings, faults, traps, self._dice("model"))
            self._model = await stack.enter_async_context(model)
            self._write_project()
            if not self._upgrade_at:
                self._add_scenes()
            try:
                async with asyncio.TaskGroup() as group:
                    watchers = [group.create_task(w()) for w in (self._watch, self._watch_writes)]
                    await self._cluster.open(model, self._chats)
                    await self._storm()
                    await self._settle()
                    for watcher in watchers:
                        watcher.cancel()
            except* CutShort as cut:
                self.report.broken.append(("endings", str(cut.exceptions[0])))
            await self._judge()
        return self.report

    def _dice(self, purpose):
        return random.Random(f"{self._seed} {purpose}")

    def _cap(self, chat):
        return CAP_A_MEETING * max(1, sum(each.channel == chat.capped for each in self._meetings))

    def _write_project(self):
        folder, chats = self._folder, self._chats
        folder.write("ops.py", Path(__file__).with_name("ops.py").read_text())
        folder.config(
            models={"default": {"reply_tokens": 300}},
            python_tools={"ops": {"functions": ["ops:deploy"]}},
            approvals={
                "approvers": [f"{c.name}:{one}" for c in chats for one in (c.kim, c.sam)],
                "quorum": 2,
                "remind_seconds": 0,
            },
            caps={
                "channels": {
                    f"{c.name}:{c.capped}": {"month": {"tokens": self._cap(c)}} for c in chats
                }
            },
        )
        usual = {"rounds": ROUNDS, "tools": ["ops.*"], "minutes": True, "limits": {"tokens": 10**6}}
        folder.space("reviewed", critic="human", **usual)
        folder.space("edited", critic=role("Editor"), **usual)
        folder.space("panel", critic=role("Editor"), mode="panel", **usual)

    def _add_scenes(self):
        """An earlier release would refuse these keys."""
        incidents = [each for each in self._meetings if isinstance(each, Incident)]
        routes = [
            {"match": {"scene": str(each.number)}, "channel": f"{each.chat.name}:{each.channel}"}
            for each in incidents
        ]
        routes.append({"channel": f"{self._chats[0].name}:{self._chats[0].free[0]}"})
        for scene in (each for each in SCENES if each.SPACE):
            self._folder.space(scene.__name__.lower(), **scene.SPACE)
        self._folder.config(
            models={"default": {"reply_tokens": 300, "images": True}},
            alerts={"routes": [route | {"space": "incident"} for route in routes]},
        )
        self._cluster.is_upgraded.set()

    async def _storm(self):
        """Each blow comes with its share of the meetings, so that it has something to hit."""
        cluster, faults, calm = self._cluster, self.report.faults, asyncio.Event()
        havoc = Havoc(cluster, self._chats, faults, self._traps, self._dice("havoc"))
        others = Havoc(cluster, self._chats, faults, self._traps, self._dice("Redis"))
        people, seats = People(cluster, faults), asyncio.Semaphore(AT_ONCE)

        async def attend(meeting):
            try:
                await people.attend(meeting)
            finally:
                seats.release()

        async with asyncio.TaskGroup() as group:
            group.create_task(others.trouble_redis_and_sockets(calm))
            blows, attending = havoc.blows(self._count), []
            for number, blow in enumerate(blows):
                await cluster.ready()
                share = self._count * (number + 1) // len(blows)
                if share > self._upgrade_at and not cluster.is_upgraded.is_set():
                    await cluster.upgrade()
                    self._add_scenes()
                if (discord := self._chats[1]).connections == 2:
                    discord.forget_the_dead()
                for meeting in self._meetings[len(attending) : share]:
                    await seats.acquire()
                    attending.append(group.create_task(attend(meeting)))
                all_over = group.create_task(asyncio.wait(attending))
                await havoc.strike(*blow, all_over)
            calm.set()

    async def _settle(self):
        """Late copies, late edits and the last cards have this long."""

        def is_settled():
            queues = map(keys.due, ("steps", "slack", "discord"))
            due = self._redis.ask(lambda db: db.exists(*queues))
            checks = (judge.posts, judge.ending)
            return not due and not any(any(check(m)) for m in self._meetings for check in checks)

        await until(is_settled, SETTLING_SECONDS)
        await asyncio.sleep(1)

    async def _watch(self):
        """Whatever else hangs, this ends the run."""
        seen, since = None, time.time()
        while True:
            await asyncio.sleep(1)
            now = len(self._model.requests), *(len(c.weather.arrivals) for c in self._chats)
            seen, since = now, since if now == seen else time.time()
            self._cluster.supervise()
            if time.time() > since + STALLED_SECONDS:
                raise CutShort(f"nothing happened for {STALLED_SECONDS} s")
            if time.time() > self._began + self._seconds:
                raise CutShort(f"the run's {self._seconds} s are up")

    async def _watch_writes(self):
        with self._folder.write("writes.jsonl", "").open() as file:
            while True:
                await asyncio.sleep(0.02)
                if file.read():
                    self._traps.spring("write", self._folder.writes[-1]["pid"])

    async def _judge(self):
        broken, writes = self.report.broken, self._folder.writes
        for meeting in self._meetings:
            broken += meeting.check() if isinstance(meeting, Scene) else judge.turns(meeting)
            broken += [*judge.ending(meeting), *judge.posts(meeting)]
            broken += judge.writes(meeting, writes)
        broken += judge.failovers(self._redis.pauses)
        for chat in self._chats:
            broken += [*judge.platform(chat), *judge.cap(chat, self._meetings, self._cap(chat))]
        if self._redis.ask(lambda db: db.ping()):
            await self._judge_the_store()
        self._count_up(writes)
        self._save_threads()

    def _save_threads(self):
        """For whoever looks into a breach, with `--keep`."""
        for meeting in self._meetings:
            posts = (each for each in meeting.chat.messages if each.channel == meeting.channel)
            own = posts if isinstance(meeting, Scene) else meeting.posts
            text = "".join(f"--- {p.author} {p.buttons}\n{p.text}\n" for p in own)
            self._folder.write(f"threads/{meeting.number}.txt", text)

    async def _judge_the_store(self):
        self._folder.env["REDIS_URL"] = self._redis.url
        async with open_store(self._folder.project()) as store:
            for meeting in self._meetings:
                place = Place(meeting.chat.name, meeting.channel, meeting.thread)
                try:
                    self.report.broken += judge.record(meeting, await store.log_in(place))
                except (AssertionError, LookupError) as error:
                    self.report.broken.append(("turns", f"{meeting}'s log is senseless: {error!r}"))
            months = {period_key("month", moment) for moment in (self._began, time.time())}
            accounts = [await balance(store.redis, month, DEPLOYMENT) for month in months]
        self.report.broken += judge.ledger(accounts, self._model)
        self.report.figures["tokens charged"] = sum(account.tokens for account in accounts)

    def _count_up(self, writes):
        meetings, figures, faults = self._meetings, self.report.figures, self.report.faults
        posts = [post for meeting in meetings for post in meeting.posts]
        arrived = sum(len(chat.weather.arrivals) for chat in self._chats)
        faults["meeting stopped by the cap"] = sum("cap" in (m.ending or "") for m in meetings)
        faults["doubled post deleted"] = arrived - len(posts)
        figures["tokens billed"] = self._model.billed
        figures["meetings complete"] = sum("cap" not in (m.ending or "cap") for m in meetings)
        figures["meetings waiting on a person"] = sum(m.left_waiting for m in meetings)
        figures.update(f"{m.space} scenes" for m in meetings if isinstance(m, Scene))
        if pauses := self._redis.pauses:
            figures["longest pause after a promotion, in ms"] = round(1000 * max(pauses))
        figures["posts"] = len(posts)
        figures["model calls"] = len(self._model.requests)
        figures["writes run"] = len(writes)
        figures["writes of unknown outcome"] = sum("**Outcome unknown" in p.text for p in posts)
        for chat in self._chats:
            figures[f"{chat.name}: capped channel's bill"] = judge.billed(chat, meetings).total()
            figures[f"{chat.name}: capped channel's cap"] = self._cap(chat)
        figures["seconds"] = round(time.time() - self._began)
