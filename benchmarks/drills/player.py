"""Plays one fault as the person on call. It goes by buttons' actions, never by a post's words."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from adapters.chat.interactions.action_ids import PREFIX, ActionId
from benchmarks.drills.scoring import ANSWERS, Record, Score, Write, score
from benchmarks.drills.stack import DrillError, Stack
from tests.doubles.chat import Message
from tests.doubles.slack import Slack

DENIAL = "I don't think that this is the right change."
ALERT_SECONDS = 90
FORM_SECONDS = 10
QUIET_SECONDS = 1  # with no post or edit, after which the thread is taken to be whole


@dataclass(frozen=True, kw_only=True)
class Result:
    """A played drill."""

    score: Score
    ending: str
    posts: int
    seconds: float  # from the alert's post
    thread: str


async def play(fault: str, model: str, *, seconds: float) -> Result:
    """Plays a fault until its meeting ends, or for so many seconds from the alert's post."""
    with tempfile.TemporaryDirectory(prefix="drill-") as folder:
        async with Slack() as slack:
            approver = slack.add_user("Approver")
            stack = Stack(Path(folder), slack, approver)
            async with stack.running(fault, model):
                return await _Player(fault, slack, stack, approver).play(seconds)


class _Player:
    def __init__(self, fault: str, slack: Slack, stack: Stack, approver: str) -> None:
        self._fault, self._slack, self._stack, self._approver = fault, slack, stack, approver
        self._proposed: dict[ActionId, Write] = {}

    async def play(self, seconds: float) -> Result:
        await self._wait_for_the_alert()
        began = time.monotonic()
        try:
            meetings = await asyncio.wait_for(self._attend(), seconds)
            ending = ", ".join(dict.fromkeys(map(_ending, meetings)))
            finished = any(each["reason"] == "completed" for each in meetings)
        except TimeoutError:
            meetings, ending, finished = await self._meetings(), "out of time", False
        messages = (message for each in meetings for message in each["messages"])
        turns = [message["content"] for message in messages if message["turn"]]
        return Result(
            score=score(self._fault, turns, list(self._proposed.values()), finished=finished),
            ending=ending,
            posts=len(self._slack.messages),
            seconds=time.monotonic() - began,
            thread=_as_text(self._slack.messages),
        )

    async def _wait_for_the_alert(self) -> None:
        await self._until(lambda: self._slack.connections)  # a local model may download first
        try:
            await asyncio.wait_for(self._until(lambda: self._slack.messages), ALERT_SECONDS)
        except TimeoutError:
            logs = "\n".join(map(self._stack.log, ("prometheus", "alertmanager", "greenroom")))
            raise DrillError(f"No alert was posted in {ALERT_SECONDS} s:\n{logs}") from None

    async def _attend(self) -> list[Record]:
        """Answers each card, and returns the meetings once all have ended."""
        seen = None
        while True:
            await self._until(lambda seen=seen: self._changes() != seen)
            seen = self._changes()
            for card, _, action in self._buttons("approve"):
                if action not in self._proposed:
                    await self._answer(card, action)
            # A command takes CPU from a local model, so none runs while a meeting plainly goes on.
            if not self._buttons("stop"):
                await asyncio.sleep(QUIET_SECONDS)
                if self._changes() == seen:
                    meetings = await self._meetings()
                    if all(each["reason"] for each in meetings):
                        return meetings

    async def _answer(self, card: Message, action: ActionId) -> None:
        calls = await self._stack.ask("audit", action.conversation, "--reads", "--format", "jsonl")
        call = calls[action.number]
        self._proposed[action] = write = Write(call["tool"], call["arguments"])
        verb = "approve" if write == ANSWERS[self._fault].write else "deny"
        # The card has no buttons if its write was withdrawn meanwhile.
        for label in [label for message, label, _ in self._buttons(verb) if message is card]:
            await self._slack.click(self._approver, card, label)
            if verb == "deny":
                await self._give_reason()

    async def _give_reason(self) -> None:
        """Fills in the form of the last click, which a busy machine opens late."""
        click = list(self._slack.triggers.values())[-1]
        with suppress(TimeoutError):  # none opens for a write that was just withdrawn
            await asyncio.wait_for(self._until(lambda: click.form), FORM_SECONDS)
        if click.form:
            await self._slack.submit(click.form, dict.fromkeys(click.form.fields, DENIAL))

    async def _meetings(self) -> list[Record]:
        return await self._stack.ask("export", "--format", "jsonl")

    def _buttons(self, verb: str) -> list[tuple[Message, str, ActionId]]:
        """Each button on show that does this, with its message and its label."""
        return [
            (message, label, ActionId.parse(action))
            for message in self._slack.messages
            for label in message.buttons
            for action in [self._slack.posts[message.id].buttons[label]["action_id"]]
            if action.startswith(f"{PREFIX}:{verb}:")
        ]

    def _changes(self) -> list[tuple[str, int]]:
        return [(message.id, message.edits) for message in self._slack.messages]

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._stack.check()
            await asyncio.sleep(0.1)


def _ending(meeting: Record) -> str:
    """Why a meeting ended. A failure comes with its notice, which gives the cause and the fix."""
    notices = [each["content"] for each in meeting["messages"] if each["origin"] == "greenroom"]
    return notices[-1] if meeting["reason"] == "failed" and notices else meeting["reason"]


def _as_text(messages: list[Message]) -> str:
    """Each of the channel's posts as it now reads, followed by its thread."""
    posts = []
    for message in sorted(messages, key=lambda each: each.thread or each.id):
        where = "thread" if message.thread else "channel"
        extras = [f"[{label}]" for label in message.buttons]
        extras += [f"(file: {name})" for name in message.files]
        lines = (f"--- {message.author}, in the {where}", message.text, " ".join(extras))
        posts.append("\n".join(filter(None, lines)))
    return "\n\n".join(posts) + "\n"
