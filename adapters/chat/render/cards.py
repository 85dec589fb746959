"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Button, Post
from adapters.chat.render.language import translator_of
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
        tr = translator_of(log.state)
        return Post("\n".join([tr("**Checklist**"), *(brief(line, 150) for line in lines)]))
    return request_card(app, log.id, request_at(key, log.state))


def withheld(card: Post, log: Log) -> Post:
    """A notice for a post that was refused, without the buttons that need it to be read."""
    buttons = tuple(button for button in card.buttons if not button.needs_reading)
    tr = translator_of(log.state)
    text = tr("A message was refused here. `greenroom show {id}` has it.", id=log.id)
    return Post(text, buttons=buttons, ping=card.ping)


def _status(conversation: str, state: State) -> Post:
    tr = translator_of(state)
    doing = status(state, tr)
    if state.ending and state.ending.by:
        doing = tr("{ended} by {name}", ended=doing, name=state.ending.by.name)
    spent = tr("{spent:,} tokens", spent=state.spend.tokens)
    if state.space.limits.tokens:
        spent = tr(
            "{spent:,} of {most:,} tokens", spent=state.spend.tokens, most=token_limit(state)
        )
    if most := Allowance.of(None, state.space.limits.cost).cost:
        spent += tr(" · cost {spent} of {most}", spent=money(state.spend.cost), most=money(most))
    elif state.spend.cost:
        spent += tr(" · cost {spent}", spent=money(state.spend.cost))
    rounds = tr("Round {round} of {rounds}", round=max(state.round, 1), rounds=state.rounds)
    retries = [turn.retry for turn in state.turns.open.values() if turn.retry]
    lines = [
        f"**{literal(state.space.name)}** · {brief(doing, 200)}",
        brief(", ".join(state.space.cast), 250),
        f"{rounds} · {spent} · `{conversation}`",
        *(brief(tr.stored(retry.why), 250) for retry in retries[:1]),
    ]
    pause = Button(tr("Pause"), str(ActionId("pause", conversation)))
    resume = Button(tr("Resume"), str(ActionId("resume", conversation)))
    stop = Button(tr("Stop"), str(ActionId("stop", conversation)), "danger")
    if state.ending:
        return Post("\n".join(lines), buttons=(resume,) if state.ending.reason == "failed" else ())
    return Post("\n".join(lines), buttons=(resume if state.paused else pause, stop))
