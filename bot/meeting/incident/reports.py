"""What is written of an incident: its likely cause, its minutes and its postmortem."""

import re

from bot.errors import RefusedError
from bot.meeting import events as e
from bot.meeting.incident.alert_summaries import by_name
from bot.meeting.incident.response_times import seconds_to_acknowledge, seconds_to_resolve
from bot.meeting.incident.timeline import timeline
from bot.meeting.state import State
from bot.meeting.values import IncidentReport, Person
from bot.text import duration, local_time, shorten
from bot.translation import Translator, translator_for

_CAUSE = re.compile(r"(?im)(?:likely cause|可能的原因)[*_ ]*[:：][*_\s]*(.+)")
_FIRST_SENTENCE = re.compile(r"[\s#*_>-]*(.+?(?:[.!?](?=\s)|[。！？]|$))", re.MULTILINE)


def likely_cause(state: State) -> str:
    """The cause in one line: by the minutes, or by the latest diagnosis. Empty if there is none."""
    if state.incident.report and not state.minutes_due:
        return state.incident.report.cause
    for turn in reversed(state.kept_turns()):
        found = _CAUSE.search(state.text(turn))
        if not found and state.turns[turn].cue == "diagnose":
            found = _FIRST_SENTENCE.match(state.text(turn))
        if found:
            return found[1].replace("**", "").strip()
    return ""


def has_report(state: State) -> bool:
    """Whether the minutes are an incident's. A space with its own prompts for them keeps those."""
    return state.is_incident and not state.space.prompts.keys() & {"ask_minutes", "minutes"}


def report_text(report: IncidentReport, tr: Translator) -> str:
    """An incident's minutes in Markdown, without the timeline."""
    parts = [
        tr("**Impact:** {text}", text=report.impact),
        tr("**Cause:** {text}", text=report.cause),
        tr("**Remedy:** {text}", text=report.remedy),
    ]
    lists = {tr("Ruled out"): report.ruled_out, tr("Follow-ups"): report.follow_ups}
    parts += (f"**{heading}**\n{bullets(lines)}" for heading, lines in lists.items() if lines)
    return "\n\n".join(parts)


def timeline_text(state: State, until: float, tr: Translator) -> str:
    """The timeline in Markdown, under a heading."""
    heading = tr("**Timeline, from the log** ({zone})", zone=state.start.zone)
    return f"{heading}\n{bullets(timeline(state, until, tr))}"


def bullets(lines: tuple[str, ...] | list[str]) -> str:
    """The lines as a Markdown list."""
    return "\n".join(f"- {line}" for line in lines)


def draft_postmortem(state: State, by: Person, now: float) -> list[e.Event]:
    """Makes a draft from the log and the minutes. It names no person, and calls no model."""
    if not state.is_incident:
        raise RefusedError("A postmortem is drafted only in an incident's thread.")
    tr, incident = translator_for(state.start.topic, state.space), state.incident
    report = incident.report or IncidentReport("", likely_cause(state), "")
    corrected = [x.text for x in state.results.versions if isinstance(x, e.MinutesCorrected)]
    sections = {
        **({tr("Corrections to the minutes"): "\n\n".join(corrected)} if corrected else {}),
        tr("Summary"): bullets(_summary(state, tr)),
        tr("Impact"): report.impact,
        tr("Cause"): report.cause,
        tr("Remedy"): report.remedy,
        tr("Ruled out"): bullets(report.ruled_out),
        tr("Timeline"): bullets(timeline(state, now, tr, lambda _: tr("a responder"))),
        tr("What went well"): "",
        tr("What made it harder"): "",
        tr("Follow-ups"): bullets(report.follow_ups),
    }
    parts = [
        tr("# Postmortem: {topic}", topic=shorten(state.start.topic.removeprefix("Alert: "), 200)),
        tr(
            "A blameless draft: it asks what in the system allowed this, and not who. The summary "
            "and the timeline come from the log. A model wrote the rest, so check it."
        ),
        *(f"## {title}\n\n{text or tr('_To fill in._')}" for title, text in sections.items()),
    ]
    return [e.PostmortemDrafted(by, _without_names(state, "\n\n".join(parts), tr) + "\n")]


def _summary(state: State, tr: Translator) -> list[str]:
    incident, zone = state.incident, state.start.zone
    began = incident.opened.time if incident.opened else state.start.time
    lines = [tr("Opened: {time}", time=local_time(began, zone))]
    if incident.alerts:
        lines.append(tr("Alerts: {alerts}", alerts=by_name(incident.alerts.values(), 50)))
    if (seconds := seconds_to_acknowledge(incident)) is not None:
        lines.append(tr("Time to acknowledge: {time}", time=duration(seconds)))
    if (seconds := seconds_to_resolve(incident)) is not None:
        lines.append(tr("Time to resolve: {time}", time=duration(seconds)))
    elif incident.alerts:
        lines.append(tr("Its alerts are still firing."))
    return lines


def _without_names(state: State, text: str, tr: Translator) -> str:
    """A model or a reason for a denial may name someone who took part."""
    people = [] if state.incident.opened else [state.start.by]
    people += (each.by for each in state.incident.acknowledgements)
    people += (x.by for x in state.results.versions if isinstance(x, e.MinutesCorrected))
    people += (item.by for item in state.history.items if isinstance(item, e.Replied | e.Asked))
    for execution in state.executions:
        people += (vote.by for vote in execution.votes)
        people += [execution.end.by] if execution.end and execution.end.by else []
    for name in sorted({each.name for each in people if each.name}, key=len, reverse=True):
        text = re.sub(rf"@?(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", tr("a responder"), text)
    return text
