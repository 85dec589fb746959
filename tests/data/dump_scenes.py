"""What happens in the dump of the present format."""

import sys
import time
from dataclasses import replace

from bot.app import App, alerts
from bot.app.alerts.incoming import ReceivedAlert
from bot.archive import records
from bot.experiments.design import Design
from bot.experiments.planning import propose
from bot.experiments.records import ExperimentRecord
from bot.knowledge import snapshots
from bot.knowledge.reply_cache import ReplyCache
from bot.meeting import commands as c
from bot.meeting.values import HERE, Alert, AlertLink, Person, Place
from bot.meeting_setup import plan
from bot.schedules import stored
from bot.storage.access import first_workspaces
from tests.data.parts import ORDER
from tests.doubles.model import Refuse, Say
from tests.knowledge.graphs import GraphModel
from tests.saved_spaces.conftest import DRAFTED
from tests.support import OPS, app_on, eventually
from tests.tools.samples import picture
from tests.worker.conftest import KIM

SEAT = {"expertise": "Knows it well.", "boundary": "Leaves the rest."}
KEPT = {"broken": []}
SERVED = [
    "aids",
    "task_card",
    "rules",
    "troubles",
    "panel",
    "writes",
    "unattended",
    "incident",
    "quick",
    "follow_up",
    "servers",
    "waiting",
]


class Scenes:
    def __init__(self, team, model, store):
        self.team, self.model, self.store = team, model, store
        self.chat, self.folder = team.chat, team.folder

    async def cli(self, *arguments):
        done = await self.folder.cli(*arguments)
        assert done.status == 0, done.err
        return done

    async def click(self, thread, label, **typed):
        card = await self.team.card(thread, label)
        form = await self.chat.click(self.team.kim, card, label)
        if typed:
            await self.chat.submit(form, form.values | typed)
        return card

    async def settle(self, thread, label, **typed):
        card = await self.click(thread, label, **typed)
        await eventually(lambda: label not in card.buttons)

    async def alert(self, alert, **labels):
        received = ReceivedAlert(alert=alert, labels=labels)
        await alerts.receive(app_on(self.folder.project(), self.store), [received])

    async def aids(self):
        """Variables, memory, a checklist, knowledge, files, minutes, a question and a fork."""
        self.folder.write("leave.md", "Everyone has 28 days of leave.")
        await self.cli("knowledge", "add", "handbook", "leave.md")
        calls = [
            ("set_variable", {"name": "budget", "value": 7}),
            ("remember", {"note": "Fridays are frozen."}),
            ("write_checklist", {"steps": ["Count", "Decide"]}),
            ("image_generator", {"prompt": "A calendar"}),
        ]
        minutes = {"decision": {"text": "Keep 28 days.", "turn": 1}}
        self.model.script = [Refuse(429), Say(calls=calls), "It is 28 days.", "够了。", minutes]
        thread = await self.team.mention("aids: How much leave?", files={"team.txt": b"Ten of us."})
        await self.team.ended(thread)
        self.model.script = ["The handbook says so."]
        await self.team.mention("Ada: Why?", thread=thread)
        await self.team.post(thread, "The handbook says so.")
        [task] = await self.store.tasks()
        self.model.script = ["Make it 30.", minutes]
        await self.cli("fork", task.default_conversation, "--at", "1", "--hint", "Be generous.")

    async def task_card(self):
        """A task card, a nudge, a supervisor and a person as critic."""
        cast = {"instructor": {"name": "Buyer", **SEAT}, "solver": {"name": "Clerk", **SEAT}}
        self.model.script = ["List the suppliers.", cast, "1. List"]
        thread = await self.team.mention("pair: Suppliers")
        await self.team.card(thread, "Start")
        self.model.script = ["Instruction: list them.", "Thanks!", "Solution: there are two."]
        await self.settle(thread, "Start")
        await self.team.card(thread, "Accept")
        self.model.script = ["CAMEL_TASK_DONE"]
        await self.settle(thread, "Accept")
        await self.team.ended(thread)

    async def rules(self):
        """A chair, a supervisor, and a rule that asks a person."""

        def reply(request):
            answers = {"Chair": {"next": "Bob"}, "Controller": KEPT, "Ada": "The first."}
            return answers.get(request.speaker, "It is a secret.")

        self.model.reply = reply
        thread = await self.team.mention("ruled: Which supplier?")
        await self.click(thread, "Allow")
        await self.team.ended(thread)
        del self.model.reply

    async def troubles(self):
        """A tool that is away, a rule that is broken and fixed, a summary, and a time limit."""
        over, within = (("set_variable", {"name": "budget", "value": n}) for n in (9, 5))
        too_long = Refuse(400, code="context_length_exceeded")
        self.model.script = [
            Say(calls=[over]),
            Say(calls=[within]),
            "Five.",
            too_long,
            "They said 5.",
        ]
        await self.team.ended(await self.team.mention("troubled: What budget?"))
        self.model.script = ["Too late."]
        self.model.hold()
        await self.team.ended(await self.team.mention("hurried: Quickly?"), "")

    async def panel(self):
        """Drafts, a queue, a reply, a pause, a stop and more rounds."""
        self.folder.config(models={"default": {"calls_at_once": 1}})
        self.model.hold()
        thread = await self.team.mention("panel: Move offices?")
        await eventually(lambda: not self.model.script)
        await self.chat.say(self.team.lee, "Mind the rent.", thread=thread)
        for word, label in (("pause", "Resume"), ("resume", "Pause")):
            await self.team.mention(word, thread=thread)
            await self.team.card(thread, label)
        await self.team.mention("stop", thread=thread)
        await self.team.ended(thread, "was stopped")
        await self.team.mention("continue", thread=thread)
        await self.team.ended(thread)
        self.folder.config(models={})

    async def writes(self):
        """One that is edited and runs, and one with an unknown outcome. A third is erased."""
        self.model.script = [ORDER]
        thread = await self.team.mention("duo: Erased, but for its audit")
        await self.settle(thread, "Approve")
        await self.team.ended(thread)
        [task] = [each for each in await self.store.tasks() if each.space.name == "duo"]
        await self.cli("erase", task.default_conversation, "--yes")

        self.model.script = [ORDER, Say("And ink.", [("shop__order", {"item": "ink"})])]
        thread = await self.team.mention("duo: Supplies?")
        card = await self.team.card(thread, "Edit")
        form = await self.chat.click(self.team.kim, card, "Edit")
        await self.chat.submit(form, dict.fromkeys(form.values, '{"item": "pens"}'))
        await eventually(lambda: not card.buttons)
        await self.settle(thread, "Approve")
        await self.team.post(thread, "And ink.")
        hold = self.folder.write("hold", "")
        await self.settle(thread, "Approve")
        await self.settle(thread, "It worked")
        hold.unlink()
        await self.team.ended(thread)

    async def unattended(self):
        """An alert, two schedules and two experiments."""
        await self.alert(Alert("a1", "Disk full"))
        await self.quiet()
        for typed in ("`0 9 29 2 *` name=leap solo: Leap year?", "on budget name=watch aids: Why?"):
            await self.chat.command(self.team.kim, f"schedule {typed}")
        await eventually(lambda: self.store.redis.hlen(stored.WATCHES))
        leap, _ = await stored.every_schedule(self.store)
        await stored.change(self.store, leap.key, lambda it: it.but(next=time.time()))
        await eventually(lambda: stored.last_run(self.store, leap))
        await self.quiet()
        self.folder.write("experiments/sums.csv", "question,expected\nWhat is 3 + 4?,7\n")
        self.model.reply = lambda _: "Answer: 7"
        await self.chat.command(self.team.kim, "experiment solo --baseline sums.csv --repeats 1")
        await eventually(lambda: any("Right answers" in each.text for each in self.chat.messages))
        del self.model.reply
        self.model.hold()
        await self.chat.command(self.team.kim, "experiment solo: Stopped? --repeats 2 --jobs 1")
        await eventually(lambda: not self.model.script)
        await self.cli("experiments", "stop")

    async def incident(self):
        """It is escalated, fixed by a write, verified, resolved and written up."""
        runbook = AlertLink("runbook", "https://example.com/power")
        alert = Alert("a3", "Power", severity="critical", critical=True, links=(runbook,))
        self.model.script = [
            "Likely cause: a fuse",
            Say("It blew.", [("shop__order", {"item": "fuse"})]),
            "The power is back.",
            {"recovered": True},
            {"impact": "No light.", "cause": "A fuse.", "remedy": "A new one."},
        ]
        for _ in range(2):
            await self.alert(alert, team="power")
        [card] = await eventually(
            lambda: [m for m in self.chat.messages if m.text.count("Power") and not m.thread]
        )
        await self.team.post(card.id, "Nobody has acknowledged")
        await self.settle(card.id, "Approve")
        await self.team.post(card.id, "Impact")
        await self.alert(replace(alert, status="resolved"), team="power")
        await self.team.mention("postmortem", thread=card.id)
        await self.team.file(card.id, "postmortem.md")

    async def quick(self):
        """A proposal, its meeting with a dispute, a council, a question and a file."""
        self.model.script = ["Proposed meeting:\n- Buyer: the price\n- Clerk: the work"]
        thread = await self.team.mention("auto: Which printer?")
        await self.team.card(thread, "Start meeting")
        self.model.script = ["A laser.", "An inkjet.", {"disputes": ["Which costs less?"]}]
        await self.settle(thread, "Start meeting")
        await self.team.post(thread, "The meeting is complete")
        self.model.script = ["Answer: 2"] * 3
        await self.team.ended(await self.team.mention("council: How many printers?"))
        self.folder.space("writer", tools=["ask_person", "write_file"])
        asking = ("ask_person", {"question": "Which size?", "options": ["A4", "A3"]})
        self.model.script = [Say(calls=[asking, ("write_file", {"name": "a.md", "text": "A4"})])]
        thread = await self.team.mention("writer: Note the size")
        await self.settle(thread, "A4")
        await self.team.file(thread, "a.md")

    async def follow_up(self):
        """A saved space, corrected minutes, an action that falls due, and their recall."""
        self.model.script = [DRAFTED]
        await self.chat.command(self.team.kim, "space new a security review")
        [draft] = await eventually(lambda: [m for m in self.chat.messages if "Save" in m.buttons])
        await self.chat.click(self.team.kim, draft, "Save")
        await eventually(lambda: not draft.buttons)
        action = {"text": "Buy tokens.", "owner": "Kim", "due": time.strftime("%Y-01-01")}
        self.model.script = ["Yes.", "Yes.", {"decision": "Use YubiKeys.", "actions": [action]}]
        thread = await self.team.mention("security-review: YubiKeys?")
        await self.click(thread, "Take it")
        await self.team.post(thread, "is due")
        await self.team.mention("correction: two each", thread=thread)
        await self.team.post(thread, "Correction by Kim")
        await self.team.card(await self.team.mention("ask: Why YubiKeys?"), "Ask the experts")

    async def servers(self):
        """An MCP server's question, and a knowledge base with vectors."""
        server = {"command": sys.executable, "args": [str(OPS.with_name("asking.py")), "0"]}
        async with GraphModel() as embedder:
            self.folder.config(
                mcp_servers={"seller": server | {"read_only": ["quote"]}},
                models={"vectors": {"name": "embedder", "base_url": embedder.embedding_url}},
                knowledge_bases={"handbook": {}, "meanings": {"embedding_model": "vectors"}},
            )
            await self.cli("knowledge", "add", "meanings", "leave.md")
        self.folder.config(models={}, knowledge_bases={"handbook": {}})
        self.folder.space("quoting", tools=["seller.quote"])
        self.model.script = [Say(calls=[("seller__quote", {})])]
        thread = await self.team.mention("quoting: What does it cost?")
        await self.settle(thread, "Decline")
        await self.team.ended(thread)

    async def waiting(self):
        """It is left waiting, after reminders, an escalation and an approval that lapsed."""
        await self.chat.command(self.team.kim, "use duo")
        lee = [self.team.id(self.team.lee)]
        timing = {"remind_seconds": 0.3, "escalate_seconds": 0.5, "escalate_to": lee}
        self.folder.config(approvals={"approvers": [self.team.id(self.team.kim)], **timing})
        self.model.script = [ORDER]
        thread = await self.team.mention("duo: Paper?")
        await self.team.post(thread, "Reminder", times=3)
        await self.settle(thread, "Pause")
        await self.settle(thread, "Approve")
        await self.cli("freeze")
        await self.settle(thread, "Resume")
        await self.team.card(thread, "Approve")

    async def unserved(self):
        """A terminal's meeting, a graph of a stand-in's files, and work that is left queued."""
        project, redis = self.folder.project(), self.store.redis
        self.folder.config(image_reader="default")
        self.folder.write("screen.png", picture((8, 8)))
        await self.cli("run", "solo", "In a terminal?", "--attach", "screen.png")
        await first_workspaces(self.store, "discord", ["discord:80351110224678912"])
        await self.cli("knowledge", "add", "plans", "leave.md")
        header = snapshots.Header(
            type="lightrag", embedding_model="e", dimensions=2, passages={"a"}
        )
        await snapshots.save(redis, "plans", header, self.folder.write("graph/nodes", "Ada").parent)
        await ReplyCache(redis, "plans").keep("Who?", "Ada.")
        await self.alert(Alert("a2", "Disk slow"))
        place, kim = Place("slack", self.chat.channel), Person(self.team.id(self.team.kim), "Kim")
        proposed = propose(project, Design(space="solo", topic="Queued?", repeats=2), place, kim)
        await ExperimentRecord(self.store, proposed.experiment).create()
        [owing] = await records.with_open_actions(self.store)
        await (await self.store.log(owing)).submit(c.CorrectMinutes(kim, "Not filed yet."))

    async def models(self):
        """A meeting that began an hour ago, on a model that reasons and then goes down."""
        price = {"input": 2, "output": 10, "cached_input": 0.2, "cache_write": 2.5}
        self.folder.config(models={"default": {"price": price, "fallback": "spare"}, "spare": "b"})
        project = self.folder.project()
        planned = plan(project, project.spaces.get("aids"), HERE, KIM, "Is it late?")
        planned = replace(planned, started=replace(planned.started, time=time.time() - 3600))
        self.model.script = [
            Say(calls=[("write_checklist", {"steps": ["Look"]})], thinks=300),
            Refuse(503, headers={"Retry-After": "0"}),
            Refuse(402),
        ]
        async with App(project).open() as app:
            await app.driver.drive(await planned.open(app.store))
        self.folder.config(models={})

    async def quiet(self):
        async def is_quiet():
            return not await self.store.redis.keys("{greenroom}:*due:*")

        await eventually(is_quiet)
