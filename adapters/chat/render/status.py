"""The card that says where a meeting stands. An incident's also says where the incident stands."""

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief, literal
from adapters.chat.markdown.card_size import within
from adapters.chat.platform import Button, Post
from adapters.chat.render.alerts import card_lines
from adapters.chat.render.language import translator_of
from bot.meeting import events as e
from bot.meeting.budget.limits import token_limit
from bot.meeting.incident.reports import likely_cause
from bot.meeting.incident.response_times import seconds_to_resolve
from bot.meeting.messages import status
from bot.meeting.state import State
from bot.meeting.values import Allowance
from bot.meeting.waits import phase
from bot.meeting.waits.request import Emphasis
from bot.text import clock, duration, money
from bot.translation import Translator


def status_card(conversation: str, state: State) -> Post:
    """The card as it should look now."""
    tr = translator_of(state)
    if state.incident.opened:
        return _incident_card(conversation, state, state.incident.opened, tr)
    rounds = tr("Round {round} of {rounds}", round=max(state.round, 1), rounds=state.rounds)
    lines = [
        f"**{literal(state.space.name)}** · {brief(_doing(state, tr), 200)}",
        brief(", ".join(state.space.cast), 250),
        f"{rounds} · {_spent(state, tr)} · `{conversation}`",
        *(brief(tr.stored(why), 250) for why in _retries(state)[:1]),
    ]
    return Post("\n".join(lines), buttons=_buttons(conversation, state, tr))


def _incident_card(
    conversation: str, state: State, opened: e.IncidentOpened, tr: Translator
) -> Post:
    incident, cause = state.incident, likely_cause(state)
    lead = [*incident.firing, *incident.alerts.values()][0]
    troubles = [*_retries(state), *(each.failure for each in incident.runbooks if each.failure)]
    lines = [
        f"{'✅' if incident.is_resolved else '🚨'} **{within(lead.title, 200)}**",
        " · ".join(filter(None, [within(lead.severity, 24), *_standing(state, opened, tr)])),
        *([tr("**Likely cause:** {cause}", cause=within(cause, 180))] if cause else []),
        *card_lines(state, tr),
        *(f"⚠️ {within(tr.stored(why), 120)}" for why in troubles[:1] if not state.ending),
        tr("Meeting: {doing}", doing=within(_doing(state, tr), 70))
        + f" · {_spent(state, tr)} · `{conversation}`",
    ]
    ping = () if incident.holder or incident.is_resolved else opened.responders
    return Post("\n".join(lines), buttons=_buttons(conversation, state, tr), ping=ping)


def _standing(state: State, opened: e.IncidentOpened, tr: Translator) -> list[str]:
    """Whether it fires, and who has it."""
    incident, zone = state.incident, state.start.zone
    if (seconds := seconds_to_resolve(incident)) is not None:
        parts = [tr("**Resolved** after {time}", time=duration(seconds))]
    else:
        began = min(alert.began or opened.time for alert in incident.alerts.values())
        since = f"{clock(began, zone, since=opened.time)[:-3]} {literal(zone)}"
        parts = [tr("**Firing** since {time}", time=since)]
    if incident.holder:
        name = within(incident.holder.name, 40)
        return [*parts, tr("acknowledged by {name}", name=name)]
    return parts if incident.is_resolved else [*parts, tr("nobody has it yet")]


def _doing(state: State, tr: Translator) -> str:
    if state.ending and state.ending.by:
        return tr("{ended} by {name}", ended=status(state, tr), name=state.ending.by.name)
    is_handed_over = state.ending and state.ending.outcome == "handed_over"
    return tr("handed over") if is_handed_over else status(state, tr)


def _retries(state: State) -> list[str]:
    return [turn.retry.why for turn in state.turns.open.values() if turn.retry]


def _spent(state: State, tr: Translator) -> str:
    spend, limits = state.spend, state.space.limits
    spent = tr("{spent:,} tokens", spent=spend.tokens)
    if limits.tokens:
        spent = tr("{spent:,} of {most:,} tokens", spent=spend.tokens, most=token_limit(state))
    if most := Allowance.of(None, limits.cost).cost:
        return spent + tr(" · cost {spent} of {most}", spent=money(spend.cost), most=money(most))
    return spent + tr(" · cost {spent}", spent=money(spend.cost)) if spend.cost else spent


def _buttons(conversation: str, state: State, tr: Translator) -> tuple[Button, ...]:
    incident, ending = state.incident, state.ending
    is_firing = bool(incident.opened and not incident.is_resolved)
    is_resumable = ending.reason == "failed" if ending else bool(state.paused)
    possible: list[tuple[bool, str, str, Emphasis]] = [
        (is_firing and not incident.holder, tr("Acknowledge"), "acknowledge", "primary"),
        (is_firing and state.is_held, tr("Start meeting"), "start-held", "plain"),
        (is_firing and bool(incident.holder and ending), tr("Resolve"), "resolve", "plain"),
        (phase(state) == "waiting", tr("Check now"), "check-now", "plain"),
        (is_resumable, tr("Resume"), "resume", "plain"),
        (not (ending or state.paused), tr("Pause"), "pause", "plain"),
        (not ending, tr("Stop"), "stop", "danger"),
    ]
    return tuple(
        Button(label, str(ActionId(verb, conversation)), emphasis)
        for is_offered, label, verb, emphasis in possible
        if is_offered
    )
