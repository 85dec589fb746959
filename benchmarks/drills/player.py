"""Plays one fault as the person on call. It goes by buttons' actions, never by a post's words."""

import asyncio
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from adapters.chat.interactions.action_ids import PREFIX, ActionId
from benchmarks.drills.scoring import ANSWERS, Score, Write, score
from benchmarks.drills.stack import DrillError, Stack
from bot.meeting.messages import status
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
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
    is_finished: bool  # no failure or limit cut it off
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
        self._answered: set[ActionId] = set()

    async def play(self, seconds: float) -> Result:
        await self._wait_for_the_alert()
        began = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._attend(), seconds)
        state = await self._stack.meeting()
        self._check_the_monitoring(state)
        is_finished = bool(state.ending and state.ending.reason == "completed")
        return Result(
            score=score(
                self._fault,
                [state.text(turn) for turn in state.kept_turns()],
                proposed=[_write(each) for each in state.executions if each.call.write],
                refused=[_write(each) for each in state.executions if _was_refused(each)],
                finished=is_finished,
            ),
            ending=_ending(state),
            is_finished=is_finished,
            posts=len(self._slack.messages),
            seconds=time.monotonic() - began,
            thread=_as_text(self._slack.messages),
        )

    def _check_the_monitoring(self, state: State) -> None:
        """Raises `DrillError` if Prometheus lost sight of the fault, which misleads the model."""
        is_fixed = any(each.call.write and each.began for each in state.executions)
        if state.incident.is_resolved and not is_fixed:
            raise DrillError(
                f"The alerts of {self._fault} resolved while the fault was still there. "
                "Play it again when the machine is less busy."
            )

    async def _wait_for_the_alert(self) -> None:
        await self._until(lambda: self._slack.connections)  # a local model may download first
        try:
            await asyncio.wait_for(self._until(lambda: self._slack.messages), ALERT_SECONDS)
        except TimeoutError:
            logs = "\n".join(map(self._stack.log, ("prometheus", "alertmanager", "greenroom")))
            raise DrillError(f"No alert was posted in {ALERT_SECONDS} s:\n{logs}") from None

    async def _attend(self) -> None:
        """Answers each card, until the meeting has ended and the thread is quiet."""
        seen = None
        while True:
            await self._until(lambda seen=seen: self._changes() != seen)
            seen = self._changes()
            for card, _, action in self._buttons("approve"):
                if action not in self._answered:
                    await self._answer(card, action)
            if not self._buttons("stop") and (await self._stack.meeting()).ending:
                await asyncio.sleep(QUIET_SECONDS)
                if self._changes() == seen:
                    return

    async def _answer(self, card: Message, action: ActionId) -> None:
        self._answered.add(action)
        write = _write((await self._stack.meeting()).executions[action.number])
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


def _write(execution: ToolExecution) -> Write:
    try:
        return Write(execution.call.tool, json.loads(execution.call.arguments))
    except ValueError:
        return Write(execution.call.tool, {})


def _was_refused(execution: ToolExecution) -> bool:
    """Whether a call failed and was put to nobody. The log marks no such call as a write."""
    return execution.outcome == "error" and not execution.call.write


def _ending(state: State) -> str:
    """How the meeting ended. A failure comes with its cause and its fix."""
    if not (ending := state.ending):
        return "out of time"
    if ending.reason == "completed":
        return (ending.outcome or ending.reason).replace("_", " ")
    return f"{status(state)}: {ending.detail}"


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
