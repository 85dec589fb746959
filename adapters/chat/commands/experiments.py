"""`/greenroom experiment`, and `/greenroom experiments` for those that have begun."""

import asyncio
import re
from pathlib import Path
from typing import Any

from adapters.chat.commands import freeze, grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.delivery.experiment_thread import results_text
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Interaction, Post
from bot.errors import UserError
from bot.experiments import records, resuming, tables
from bot.experiments.design import BUDGET, PLAIN, REPEATING, Design, design_of, is_file
from bot.experiments.planning import ASK_ABOVE, propose
from bot.experiments.records import ExperimentRecord
from bot.experiments.results import Results
from bot.meeting_setup import default_space
from bot.project import Project
from bot.storage import keys
from bot.text import named, suggest

FOLDER = "experiments"
LATEST = 10
FLAGS = (*REPEATING, *PLAIN, *BUDGET, "yes")
# Phones turn two hyphens into a dash.
FLAG = re.compile(rf"(?:^|\s)(?:--|[—–](?=(?:{'|'.join(FLAGS)})\b))([a-z-]+)[ =]?")
QUOTES = str.maketrans("“”‘’", "\"\"''")
QUOTED = re.compile(r"""(["'`])((?:(?!\1).)*)\1""", re.DOTALL)

Flags = dict[str, Any]


async def begin(context: ChatContext, request: Invocation) -> str:
    project, place = context.project, request.place
    await freeze.require(context, place, request.by)
    subject, flags = _split(request.text)
    design = _design(project, await default_space(project, context.store, place), subject, flags)
    proposal = await asyncio.to_thread(propose, project, design, place, request.by)
    it = proposal.experiment
    if it.size > ASK_ABOVE and "yes" not in flags:
        return (
            f"{proposal.statement}\n\nNothing has begun. To go ahead, send it again with `--yes`."
        )
    # A command may be delivered again.
    if not await context.store.redis.set(keys.note(f"experiment:{request.id}"), 1, nx=True, ex=600):
        return ""
    who, space = brief(request.by.name, 80), literal(it.space.name)
    root = f"{who} began an experiment on **{space}**: {brief(it.subject, 700)}"
    thread, message = await context.platform.open(
        place, Post(f"{root}\n{proposal.statement}"), request.id
    )
    await ExperimentRecord(context.store, it.model_copy(update={"place": thread})).create()
    return f"[Your experiment]({context.platform.link(place, message)}) has begun."


async def manage(context: ChatContext, request: Invocation) -> str:
    """A channel sees only the experiments that were begun in it."""
    here = [
        record
        for record in await records.every(context.store)
        if record.experiment.place.channel_id == request.place.channel_id
    ]
    subject, flags = _split(request.text)
    typed, _, name = subject.partition(" ")
    if (verb := grammar.word(typed)) in ("", "list"):
        lines = [await _line(record) for record in here[-LATEST:]]
        return "\n".join(lines) or "No experiment has been run here yet."
    if verb not in ("show", "stop", "resume"):
        raise UserError(
            "Write 'experiments', and then nothing, 'show ID', 'stop ID' or 'resume ID'."
        )
    record = records.among(here, name.strip("` "))
    if verb == "show":
        results = Results(record.experiment, await record.runs())
        return await asyncio.to_thread(results_text, results, await record.progress())
    await freeze.require(context, request.place, request.by)
    if verb == "stop":
        await record.stop(request.by.name)
        return "Stopped. Its thread gets the results so far."
    budget = design_of(record.experiment.space.name, {key: flags.get(key) for key in BUDGET}).budget
    await resuming.resume(context.project, record, budget.allowance)
    return "It goes on in its thread."


async def stop_clicked(context: ChatContext, interaction: Interaction, experiment: str) -> None:
    await freeze.require(context, interaction.place, interaction.by)
    if not (record := await records.load(context.store, experiment)):
        raise UserError("This experiment is no longer stored.")
    await record.stop(interaction.by.name)


async def _line(record: ExperimentRecord) -> str:
    it, standing = record.experiment, await record.progress()
    about = f"{literal(it.space.name)} · {brief(it.subject, 60)}"
    return f"- `{it.id}` · {about} · {standing.status} · {tables.progress(standing)}"


def _split(text: str) -> tuple[str, Flags]:
    """A flag's value runs up to the next flag. It needs no quotes, but may have a shell's."""
    subject, *rest = FLAG.split(text)
    flags: Flags = {}
    for name, typed in zip(rest[::2], rest[1::2], strict=True):
        if name not in FLAGS:
            raise UserError(f"There is no flag '--{name}'. {suggest(name, FLAGS)}")
        value = _unquoted(typed.translate(QUOTES))
        if name in ("set", "measure"):  # under --vary, these quotes keep a comma in one value
            key, equals, given = value.partition("=")
            value = key + equals + _unquoted(given)
        flags[name] = [*flags.get(name, []), value] if name in REPEATING else value
    return _unquoted(subject), flags


def _unquoted(text: str) -> str:
    found = QUOTED.fullmatch(text := text.strip())
    return found[2] if found else text


def _design(project: Project, usual: str, subject: str, flags: Flags) -> Design:
    if "baseline" in flags:
        flags = flags | {"baseline": _file(project, flags["baseline"])}
    if is_file(subject) and len(subject.split()) == 1:
        return design_of(_file(project, subject), flags)
    if project.library.spaces.has(subject):
        return design_of(subject, flags)
    space, topic = grammar.space_and_topic(subject, project.library.spaces)
    return design_of(space or usual, flags | {"topic": topic})


def _file(project: Project, name: str) -> Path:
    """Chat picks among the files of one folder, and never gives a path."""
    files = [path for path in (project.folder / FOLDER).glob("[!.]*") if path.is_file()]
    if not (found := named(name, files, lambda path: path.name)):
        fix = suggest(name, (path.name for path in files))
        raise UserError(f"The project has no file '{name}' in {FOLDER}/. {fix}")
    return found
