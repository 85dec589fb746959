"""`greenroom erase` and `expire`."""

import sys
import time
from functools import partial

import typer

from adapters.cli.handlers.audit import whole_id
from adapters.cli.handlers.conversations import conversation, every_conversation
from adapters.cli.process import with_records, with_store
from adapters.terminal.keyboard import current_user
from adapters.terminal.render import printable
from bot.errors import UserError
from bot.experiments import records
from bot.meeting.messages import status
from bot.meeting.values import HERE
from bot.project import Project
from bot.storage import audit
from bot.storage.store import Store
from bot.text import counted, shorten
from bot.upkeep import erasing, experiments, retention


def erase(name: str, with_audit: bool, yes: bool) -> None:
    found, description = with_records(partial(_find, name, with_audit))
    if not yes:
        if not sys.stdin.isatty():
            raise UserError(f"{description}\nNothing was erased. To erase it, add --yes.")
        typer.confirm(f"{description}\nErase it for good?", abort=True)
    print(with_records(partial(_erase, found, with_audit), read_only=False))


def expire() -> None:
    """A config with a fault is refused, or the defaults would remove what it means to keep."""
    project = Project()
    project.config  # noqa: B018
    expired = with_store(project, lambda store: retention.expire(project, store, time.time()))
    print(
        f"Removed {counted(expired.conversations, 'conversation')}, "
        f"{counted(expired.experiments, 'experiment')} and {counted(expired.audits, 'audit')}."
    )


async def _find(name: str, with_audit: bool, store: Store) -> tuple[str, str]:
    """Its whole id, and what a person should know before erasing it."""
    stored, gone = await every_conversation(store), await audit.kept(store)
    run = {each.experiment.id: each.experiment for each in await records.every(store)}
    found = whole_id(name, [*stored, *gone, *run])
    if it := run.get(found):
        size, subject = counted(it.size, "run"), shorten(it.subject, 60)
        return found, printable(f"{found}: an experiment of {size} · {subject}")
    if found in gone:
        if not with_audit:
            raise UserError(f"Only the audit of {found} is left. To erase that too, add --audit.")
        return found, f"{found}: the audit of a conversation that is gone."
    state = (await conversation(store, found)).state
    if whole := state.start.experiment:
        raise UserError(
            f"{found} belongs to an experiment, whose results quote it. To erase all of that: "
            f"greenroom erase {whole}"
        )
    where = f"{state.space.name} in {state.place.channel_id}"
    lines = [f"{found}: {where} · {status(state)} · {shorten(state.start.topic, 60)}"]
    if not state.ending:
        lines.append("Its meeting has not ended, and will be stopped.")
    if any(execution.is_unknown for execution in state.uses[state.inherited_uses :]):
        lines.append("Nobody has checked what came of one of its writes.")
    return found, printable("\n".join(lines))


async def _erase(found: str, with_audit: bool, store: Store) -> str:
    log, lines = await store.log(found), [f"Erased {found}."]
    project, by, place = Project(), current_user(), HERE
    if record := await records.load(store, found):
        place = record.experiment.place
        await experiments.erase(project, record, by)
    elif log.length:
        place, tell = log.state.place, partial(print, file=sys.stderr)
        await erasing.erase(project, store, log, by, not with_audit, tell)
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
        await erasing.rewrite_file(store)
    for fork in await erasing.forks(store, found):
        lines.append(f"A fork keeps a copy of its turns. To erase that too: greenroom erase {fork}")
    return "\n".join(lines)
