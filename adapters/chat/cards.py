"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

import json
import re
import unicodedata
from dataclasses import dataclass

from adapters.chat.actions import Action
from adapters.chat.markdown import code_block, literal
from adapters.chat.platform import Button, Post
from bot.meeting.approvals import NO_APPROVERS
from bot.meeting.limits import token_limit
from bot.meeting.messages import OUTCOMES, status
from bot.meeting.state import State, Use
from bot.meeting.values import Policy
from bot.text import shorten

STATUS = "status"

# With these a card fits in Discord's 2,000 characters, however much of it has to be escaped.
ARGUMENT_CHARACTERS = 900
REASON_CHARACTERS = 200

# What a platform would hide, act on or decode, even in a code block.
UNSAFE = re.compile(r"[^ -~\n]|`(?=``)|<(?=[!@#\\&])|@(?=everyone|here|channel)|&(?=#?\w+;)", re.I)


@dataclass(frozen=True)
class Cards:
    conversation: str
    state: State
    policy: Policy

    def draw(self, key: str) -> Post:
        match key.split(":"):
            case ["review", number]:
                return self._review(int(number))
            case ["approval", number]:
                return self._approval(self.state.uses[int(number)])
        return self._status()

    def _status(self) -> Post:
        state = self.state
        doing = status(state)
        if state.ending and state.ending.by:
            doing += f" by {state.ending.by.name}"
        spent = f"{state.spend.tokens:,} tokens"
        if state.space.limits.tokens:
            spent = f"{state.spend.tokens:,} of {token_limit(state):,} tokens"
        lines = [
            f"**{literal(state.space.name)}** · {brief(doing, 200)}",
            brief(", ".join(state.space.cast), 250),
            f"Round {max(state.round, 1)} of {state.rounds} · {spent} · `{self.conversation}`",
            *[brief(turn.retry.why, 250) for turn in state.open.values() if turn.retry][:1],
        ]
        pause, resume = self._button("Pause", "pause"), self._button("Resume", "resume")
        stop = Button("Stop", str(Action("stop", self.conversation)), "danger")
        if state.ending:
            return Post("\n".join(lines), buttons=(resume,) * (state.ending.reason == "failed"))
        return Post("\n".join(lines), buttons=(resume if state.paused else pause, stop))

    def _review(self, number: int) -> Post:
        review = self.state.reviews[number]
        head = f"**Round {review.round}** · "
        if verdict := review.verdict:
            who = brief(verdict.by.name, 80)
            said = {
                "accept": f"accepted by {who}",
                "revise": f"sent back by {who}: {brief(verdict.note, 600)}",
                "leave": f"{who} let the meeting go on without a critic",
            }
            return Post(head + said[verdict.verdict])
        if not self.state.in_review or number != len(self.state.reviews) - 1:
            return Post(head + "not reviewed, as the meeting ended")
        return Post(
            head + "waiting for a critic. Anyone here may answer.",
            buttons=(
                Button("Accept", str(Action("accept", self.conversation, number)), "primary"),
                self._button("Revise", "revise", number),
                self._button("Continue without me", "leave", number),
            ),
        )

    def _approval(self, use: Use) -> Post:
        caller, tool = literal(self.state.caller(use)), brief(use.call.tool, 100)
        arguments = exact_arguments(use)
        lines = [f"**{caller}** asks to run **{tool}**, which writes."]
        lines.append(f"Reason: {brief(use.reason, REASON_CHARACTERS) or 'none given'}")
        if not fits_on_card(arguments):
            lines.append("These arguments are only the start. **Read them in full above.**")
            arguments = arguments[: ARGUMENT_CHARACTERS // 3] + " …"
        text = "\n".join([*lines, code_block(arguments, "json"), self._standing(use)])
        if not use.awaits_approval:
            return Post(text)
        approve = Button("Approve", str(Action("approve", self.conversation, use.id)), "primary")
        deny = Button("Deny", str(Action("deny", self.conversation, use.id)), "danger")
        return Post(text, buttons=(approve, deny))

    def _standing(self, use: Use) -> str:
        voters = brief(", ".join(dict.fromkeys(vote.by.name for vote in use.votes)), 100)
        approved = f"Approved by {voters}. " if voters else ""
        if use.end and use.end.by:
            return f"{OUTCOMES[use.end.outcome].capitalize()} by {brief(use.end.by.name, 80)}."
        if use.end:
            return f"{approved}{OUTCOMES[use.end.outcome].capitalize()}."
        if use.cleared:
            return approved.strip()
        if not self.policy.approvers:
            return NO_APPROVERS
        if self.policy.quorum > 1:
            return f"{approved}Waiting: it takes {self.policy.quorum} approvers."
        return "Waiting for an approver."

    def _button(self, label: str, verb: str, number: int = 0) -> Button:
        return Button(label, str(Action(verb, self.conversation, number)))


def brief(text: str, length: int) -> str:
    return literal(shorten(text, length))


def exact_arguments(use: Use) -> str:
    """JSON for the very same value, in which no character is invisible or live."""
    pretty = json.dumps(json.loads(use.call.arguments), ensure_ascii=False, indent=2)
    return UNSAFE.sub(lambda found: _escaped(found[0]), pretty)


def fits_on_card(arguments: str) -> bool:
    return len(arguments.encode("utf-16-le")) // 2 <= ARGUMENT_CHARACTERS


def _escaped(character: str) -> str:
    if character.isascii():
        return f"\\u{ord(character):04x}"
    visible = unicodedata.category(character)[0] not in "CZ"
    return character if visible else json.dumps(character)[1:-1]
