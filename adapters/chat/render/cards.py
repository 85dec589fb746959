"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

from dataclasses import dataclass

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import MessageLimits, brief, literal, pieces
from adapters.chat.platform import Button, Post, Style
from adapters.chat.render import write_cards
from bot.meeting.budget.limits import token_limit
from bot.meeting.messages import card_text, checklist_text, status
from bot.meeting.rules.lines import rule_line
from bot.meeting.state import State, TaskCard
from bot.meeting.values import Allowance
from bot.project import Project
from bot.text import money

STATUS, CHECKLIST = "status", "checklist"
CARD = MessageLimits(chars=1600, blocks=30, tables=False)


@dataclass(frozen=True)
class Cards:
    conversation: str
    state: State
    project: Project

    def draw(self, key: str) -> Post:
        match key.split(":"):
            case ["task", number]:
                return self._task(int(number))
            case ["review", number]:
                return self._review(int(number))
            case ["approval", number]:
                return write_cards.approval(self._button, self.project, self.state, int(number))
            case ["unknown", number]:
                return write_cards.unknown(self._button, self.state.uses[int(number)])
            case ["ruling", number]:
                return self._ruling(int(number))
        return self._checklist() if key == CHECKLIST else self._status()

    def _status(self) -> Post:
        state = self.state
        doing = status(state)
        if state.ending and state.ending.by:
            doing += f" by {state.ending.by.name}"
        spent = f"{state.spend.tokens:,} tokens"
        if state.space.limits.tokens:
            spent = f"{state.spend.tokens:,} of {token_limit(state):,} tokens"
        if most := Allowance.of(None, state.space.limits.cost).cost:
            spent += f" · cost {money(state.spend.cost)} of {money(most)}"
        elif state.spend.cost:
            spent += f" · cost {money(state.spend.cost)}"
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

    def _checklist(self) -> Post:
        lines = checklist_text(self.state.checklist).splitlines()
        return Post("\n".join(["**Checklist**", *(brief(line, 150) for line in lines)]))

    def _ruling(self, number: int) -> Post:
        """A held turn is not on the card: whoever may rule on it reads it privately."""
        breach = self.state.breaches[number]
        lines = [brief(rule_line(self.state, breach.event), 800)]
        if breach.event.use is not None:
            lines.append(
                f"Arguments: {brief(self.state.uses[breach.event.use].public.call.arguments, 400)}"
            )
        if ruling := breach.ruling:
            said = rule_line(self.state, ruling) if ruling.by else "This no longer needs an answer."
            return Post("\n".join([*lines, brief(said, 300)]))
        allow = self._button("Allow", "allow", number, "primary")
        buttons = [allow, self._button("Refuse", "refuse", number, "danger")]
        buttons += [self._button("Read it", "read", number)] * (breach.event.turn is not None)
        return Post("\n".join(lines), buttons=tuple(buttons))

    def _button(self, label: str, verb: str, number: int = 0, style: Style = "plain") -> Button:
        return Button(label, str(ActionId(verb, self.conversation, number)), style)


def task_on_card(card: TaskCard) -> str | None:
    """None if it takes more than one message."""
    whole, *more = pieces(card_text(card), CARD)
    return None if more else whole


def withheld(card: Post, conversation: str) -> Post:
    """In place of what the platform refused. Nobody approves what they could not read."""
    buttons = tuple(
        button for button in card.buttons if button.label not in ("Approve", "Allow", "Edit")
    )
    return Post(
        f"A message was refused here. `greenroom show {conversation}` has it.",
        None,
        buttons,
        ping=card.ping,
    )
