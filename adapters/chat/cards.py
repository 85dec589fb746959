"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

import json
import re
import unicodedata
from dataclasses import dataclass

from adapters.chat.actions import Action
from adapters.chat.markdown import Dialect, code_block, literal, pieces
from adapters.chat.platform import Button, Post, Style
from bot.meeting.approvals import NO_APPROVERS
from bot.meeting.limits import token_limit
from bot.meeting.messages import OUTCOMES, card_text, status
from bot.meeting.state import State, TaskCard, Use
from bot.meeting.values import Policy
from bot.text import shorten

STATUS = "status"
APPROVE = "Approve"
CARD = Dialect(chars=1600, blocks=30, tables=False)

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
            case ["task", number]:
                return self._task(int(number))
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
        stop = self._button("Stop", "stop", style="danger")
        if state.ending:
            return Post("\n".join(lines), buttons=(resume,) * (state.ending.reason == "failed"))
        return Post("\n".join(lines), buttons=(resume if state.paused else pause, stop))

    def _task(self, number: int) -> Post:
        card = self.state.cards[number]
        text = task_on_card(card) or "**The task card** is above."
        if settled := card.settled:
            did = "Edited" if settled.edited else "Started"
            return Post(f"{text}\n\n{did} by {brief(settled.by.name, 80)}.")
        if not self.state.card_waits or number != len(self.state.cards) - 1:
            return Post(f"{text}\n\nCancelled.")
        start = self._button("Start", "go", number, "primary")
        return Post(
            text,
            buttons=(
                start,
                self._button("Edit", "edit", number),
                self._button("Cancel", "cancel", number),
            ),
        )

    def _review(self, number: int) -> Post:
        review = self.state.reviews[number]
        head = f"**Round {review.round}** · "
        if verdict := review.verdict:
            who = brief(verdict.by.name, 80) if verdict.by else ""
            taken = f"draft {verdict.choice} chosen" if verdict.choice else "accepted"
            said = {
                "accept": f"{taken} by {who}",
                "revise": f"sent back by {who}: {brief(verdict.note, 600)}",
                "leave": f"{who} let the meeting go on without a person as critic",
                "unreviewed": "not reviewed",
            }
            return Post(head + said[verdict.verdict])
        if not self.state.in_review or number != len(self.state.reviews) - 1:
            return Post(head + "not reviewed, as the meeting ended")
        drafts = range(1, len(review.turns) + 1) if review.choosing else ()
        accept = [self._button(f"Draft {n}", f"choose{n}", number, "primary") for n in drafts]
        who = (
            "Anyone here" if self.state.space.review.people is None else "Only this space's critics"
        )
        return Post(
            f"{head}waiting for a critic. {who} may answer.",
            buttons=(
                *(accept or [self._button("Accept", "accept", number, "primary")]),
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
        approve = self._button(APPROVE, "approve", use.id, "primary")
        deny = self._button("Deny", "deny", use.id, "danger")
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

    def _button(self, label: str, verb: str, number: int = 0, style: Style = "plain") -> Button:
        return Button(label, str(Action(verb, self.conversation, number)), style)


def task_on_card(card: TaskCard) -> str | None:
    """None if it takes more than one message."""
    whole, *more = pieces(card_text(card), CARD)
    return None if more else whole


def withheld(card: Post, conversation: str) -> Post:
    """In place of what the platform refused. Nobody approves what they could not read."""
    buttons = tuple(button for button in card.buttons if button.label != APPROVE)
    return Post(
        f"A message was refused here. `greenroom show {conversation}` has it.", None, buttons
    )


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
