"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Button, Post
from adapters.chat.render.requests import request_card
from bot.app import App, Log
from bot.meeting.budget.limits import token_limit
from bot.meeting.messages import checklist_text, status
from bot.meeting.state import State
from bot.meeting.values import Allowance
from bot.meeting.waits import request_at
from bot.text import money

STATUS, CHECKLIST = "status", "checklist"


def draw(app: App, log: Log, key: str) -> Post:
    """The card that is stored under this key, as it should look now."""
    if key == STATUS:
        return _status(log.id, log.state)
    if key == CHECKLIST:
        lines = checklist_text(log.state.variables.checklist).splitlines()
        return Post("\n".join(["**Checklist**", *(brief(line, 150) for line in lines)]))
    return request_card(app, log.id, request_at(key, log.state))


def withheld(card: Post, conversation: str) -> Post:
    """A notice for a post that was refused, without the buttons that need it to be read."""
    buttons = tuple(button for button in card.buttons if not button.needs_reading)
    text = f"A message was refused here. `greenroom show {conversation}` has it."
    return Post(text, buttons=buttons, ping=card.ping)


def _status(conversation: str, state: State) -> Post:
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
        f"Round {max(state.round, 1)} of {state.rounds} · {spent} · `{conversation}`",
        *[brief(turn.retry.why, 250) for turn in state.turns.open.values() if turn.retry][:1],
    ]
    pause = Button("Pause", str(ActionId("pause", conversation)))
    resume = Button("Resume", str(ActionId("resume", conversation)))
    stop = Button("Stop", str(ActionId("stop", conversation)), "danger")
    if state.ending:
        return Post("\n".join(lines), buttons=(resume,) if state.ending.reason == "failed" else ())
    return Post("\n".join(lines), buttons=(resume if state.paused else pause, stop))
