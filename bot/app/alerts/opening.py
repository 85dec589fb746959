"""The first events of an incident, and of a storm's list. A broken space hides no alert."""

from contextlib import suppress
from dataclasses import replace

from bot import clock
from bot.app.application import App
from bot.errors import UserError
from bot.meeting import events as e
from bot.meeting.decide import with_consequences
from bot.meeting.fold import begin
from bot.meeting.values import ALERT, Alert, Person, Place
from bot.meeting_setup import plan, task_for
from bot.project.config.alerts import Route
from bot.spaces.templates import Role, Space
from bot.storage.tasks import Task

MONITORING = Person(f"{ALERT}:monitoring", "Monitoring")
STORM = "Alert storm: further alerts are listed here, with no meeting of their own."
HELD = e.Ended("stopped", "The cap on meetings is reached.", again=True, cause="shared_cap")
STAND_IN = Space(name="alerts", roles=(Role(name="Responder", system_prompt="You triage alerts."),))

Opening = tuple[Task, list[e.Event]]


async def incident_opening(
    app: App, route: Route, place: Place, alerts: list[Alert], *, is_held: bool
) -> Opening:
    """An incident of these alerts, the most severe first. A held one calls no model yet."""
    headline, now = alerts[0].title, round(clock.now(), 3)
    task, started, failure = await _started(app, route, place, headline)
    events: list[e.Event] = [started]
    if not place.thread:
        events.append(e.ThreadWanted(route.responders, headline))
    events.append(
        e.IncidentOpened(now, route.responders, route.escalate_to, route.escalate_seconds)
    )
    events.append(e.Alerted(tuple(alerts), time=now))
    if failure or is_held:
        events.append(failure or HELD)
    return task, with_consequences(begin(started), events, now)


async def list_opening(app: App, route: Route, place: Place, alerts: list[Alert]) -> Opening:
    """A thread for the alerts that get no incident."""
    task, started, _ = await _started(app, route, place, STORM)
    return task, [
        started,
        e.ThreadWanted(route.responders, STORM),
        e.Alerted(tuple(alerts), listed=True, time=round(clock.now(), 3)),
        e.Ended("stopped", "No meeting is held for these.", again=True),
    ]


async def _started(
    app: App, route: Route, place: Place, headline: str
) -> tuple[Task, e.Started, e.Ended | None]:
    """Also gives the ending of a meeting that can't be held."""
    project, topic, failure = app.project, f"Alert: {headline}", None
    try:
        planned = plan(project, project.spaces.get(route.space), place, MONITORING, topic)
        task, started = planned.task, await planned.opening(app.store)
    except UserError as error:
        why = project.public_error(str(error))
        space = STAND_IN
        failure = e.Ended("stopped", f"{why} Once that is fixed, say '{route.space}: TOPIC'.")
        with suppress(UserError):
            space = task_for(project.spaces.get(route.space), place).space
            failure = e.Ended("failed", why)
        task = Task.of(place.channel_id, space)
        started = e.Started(place, MONITORING, topic, space, 2048, zone=project.config.time_zone)
    if route.wait_seconds is not None:
        space = started.space.model_copy(update={"wait_seconds": route.wait_seconds})
        started = replace(started, space=space)
    return task, started, failure
