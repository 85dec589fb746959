"""Erasing on request, and removing what the config keeps no longer. For the terminal."""

import math
from collections.abc import Callable

from bot import clock
from bot.app.application import App
from bot.app.conversations import every_id, find, whole_id
from bot.archive import records as minutes
from bot.errors import UserError
from bot.experiments import records
from bot.meeting.messages import status
from bot.meeting.values import HERE, Person
from bot.storage import audit
from bot.text import counted, shorten
from bot.upkeep import erasure, experiments, retention


async def expire(app: App) -> retention.Expired:
    """Removes now what the hourly clean-up would."""
    return await retention.expire(app.project, app.store, clock.now())


async def describe(app: App, name: str, *, with_audit: bool) -> tuple[str, str]:
    """The whole id of what `name` stands for, and what to know before erasing it."""
    store = app.store
    stored, gone = await every_id(app), await audit.kept(store)
    run = {each.experiment.id: each.experiment for each in await records.load_all(store)}
    with_minutes = await minutes.filed_before(store, math.inf)
    found = whole_id(name, [*stored, *gone, *run, *with_minutes])
    if it := run.get(found):
        size, subject = counted(it.size, "run"), shorten(it.subject, 60)
        return found, f"{found}: an experiment of {size} · {subject}"
    if found not in stored and (left := await minutes.load(store, [found])):
        return (
            found,
            f"{found}: the minutes of a conversation that is gone · {shorten(left[0].topic, 60)}",
        )
    if found in gone:
        if not with_audit:
            raise UserError(f"Only the audit of {found} is left. To erase that too, add --audit.")
        return found, f"{found}: the audit of a conversation that is gone."
    state = (await find(app, found)).state
    if whole := state.start.experiment:
        raise UserError(
            f"{found} belongs to an experiment, whose results quote it. To erase all of that: "
            f"greenroom erase {whole}"
        )
    where = f"{state.space.name} in {state.place.channel_id}"
    lines = [f"{found}: {where} · {status(state)} · {shorten(state.start.topic, 60)}"]
    if not state.ending:
        lines.append("Its meeting has not ended, and will be stopped.")
    if any(execution.is_unknown for execution in state.executions[state.inherited_executions :]):
        lines.append("Nobody has checked what came of one of its writes.")
    return found, "\n".join(lines)


async def erase(
    app: App, by: Person, found: str, *, with_audit: bool, tell: Callable[[str], None]
) -> str:
    """Erases a conversation or an experiment, by its whole id. Returns what is left, in words."""
    project, store, place = app.project, app.store, HERE
    log, lines = await store.log(found), [f"Erased {found}."]
    if record := await records.load(store, found):
        place = record.experiment.place
        await experiments.erase(project, record, by)
    elif log.length:
        place = log.state.place
        await erasure.erase(project, store, log, by, keep_audit=not with_audit, tell=tell)
    elif left := await minutes.load(store, [found]):
        place = left[0].place
    await minutes.forget(store, found)
    if place.in_chat:
        lines.append(f"Its posts stay in {place.platform}. Delete them there.")
    if with_audit:
        await audit.drop(store, found)
    elif rows := await audit.kept_rows(store, found):
        lines.append(
            f"The audit keeps its {counted(len(rows), 'write')}. To erase that too: "
            f"greenroom erase {found} --audit"
        )
    if not project.settings.redis_url:
        await erasure.rewrite_file(store)
    for fork in await erasure.forks(store, found):
        lines.append(f"A fork keeps a copy of its turns. To erase that too: greenroom erase {fork}")
    return "\n".join(lines)
