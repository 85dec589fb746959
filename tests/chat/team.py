"""A team on a chat platform, with Greenroom serving it."""

import asyncio
import re

from adapters.cli.handlers.serve import Server
from bot.app import App
from bot.storage import keys
from tests.support import eventually

AGENTS = ("Ada", "Bob", "Minutes")


class Team:
    """Kim may approve writes and Lee may not. The channel's space is `duo`."""

    def __init__(self, chat, folder):
        self.chat, self.folder = chat, folder
        self.kim, self.lee = chat.add_user("Kim"), chat.add_user("Lee")
        self.replicas = []
        self._stop = asyncio.Event()
        folder.env |= chat.env
        folder.space()
        folder.config(
            channels={self.id(chat.channel): "duo"}, approvals={"approvers": [self.id(self.kim)]}
        )

    def id(self, bare):
        return f"{self.chat.name}:{bare}"

    async def serve(self, wait=True, chat=True):
        """A replica in this process, which is quick to start."""

        async def replica():
            async with App(self.folder.project()).open() as app:
                await Server(app, chat=chat).run(self._stop)

        before = self.chat.connections
        self.replicas.append(task := asyncio.create_task(replica()))
        if wait:
            await eventually(lambda: task.done() or self.chat.connections > before)
            assert not task.done(), task.exception()
            await self.commands_known()
        return task

    async def spawn(self, output=None):
        """A replica in a process of its own, which can be killed."""
        before = self.chat.connections
        process = await self.folder.start("serve", stdout=output, stderr=output)
        await eventually(lambda: self.chat.connections > before)
        await self.commands_known()
        return process

    async def kill(self, process):
        before = self.chat.connections
        process.kill()
        await process.wait()
        await eventually(lambda: self.chat.connections < before)

    async def commands_known(self):
        if self.chat.name == "discord":
            await eventually(lambda: "sync" in self.chat.calls)

    async def close(self):
        self._stop.set()
        await asyncio.gather(*self.replicas)
        await self.folder.end_processes()

    async def mention(self, text, user=None, **where):
        """Returns the id of the thread that the answer belongs in."""
        if not (self.replicas or self.folder.processes):
            await self.serve()
        message = await self.chat.say(user or self.kim, f"{self.chat.mention} {text}", **where)
        return where.get("thread") or message.id

    def turns(self, thread):
        return [(m.author, m.text) for m in self.chat.thread(thread) if m.author in AGENTS]

    def find(self, thread, text):
        return [message for message in self.chat.thread(thread) if text in message.text]

    async def post(self, thread, text, times=1):
        """The latest of our messages that hold this text, once there are so many."""
        await eventually(lambda: len(self.find(thread, text)) >= times)
        return self.find(thread, text)[-1]

    async def file(self, thread, name):
        """The text of a file in the thread."""

        def contents():
            files = [file for message in self.chat.thread(thread) for file in message.files.items()]
            return [content for each, content in files if each == name]

        return (await eventually(contents))[-1].decode()

    async def card(self, thread, label):
        messages = self.chat.thread
        return (await eventually(lambda: [m for m in messages(thread) if label in m.buttons]))[-1]

    async def ended(self, thread, how="is complete", times=1):
        ending = await self.post(thread, f"The meeting {how}", times)
        await eventually(lambda: "Stop" not in self.chat.thread(thread)[0].buttons)
        return ending

    async def ended_in_chinese(self, thread):
        await self.post(thread, "会议已完成")
        await eventually(lambda: "停止" not in self.chat.thread(thread)[0].buttons)

    async def deny(self, user, card, reason=""):
        form = await self.chat.click(user, card, "Deny")
        await self.chat.submit(form, {"Reason": reason} if reason else {})

    async def told(self, user, text):
        """A private answer or, to a message on Discord, which allows none, an open one."""

        def answers():
            private = [said for who, said in self.chat.private if who == user]
            public = [m.text for m in self.chat.messages if m.from_app] * (
                self.chat.name != "slack"
            )
            return [said for said in private + public if text in said]

        return (await eventually(answers))[-1]

    async def told_privately(self, user, text):
        private = self.chat.private
        return (await eventually(lambda: [t for u, t in private if u == user and text in t]))[-1]

    def pinged(self):
        """Takes the pings that a test expects, so that only others count against it."""
        pings, self.chat.pings[:] = list(self.chat.pings), []
        return [re.sub(r"[<@&>]", "", ping) for ping in pings]

    async def idle(self, db):
        """Until no queue has anything left to do."""
        await eventually(lambda: not db.keys(keys.due("*")) + db.keys(keys.lease("*", "*")))
