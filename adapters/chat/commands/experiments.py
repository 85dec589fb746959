"""`/greenroom experiment`, and `/greenroom experiments` for those that have begun."""

import asyncio
import re
from pathlib import Path
from typing import Any

from adapters.chat.commands import grammar
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.delivery.experiment_thread import results_text
from adapters.chat.markdown import brief, literal
from adapters.chat.platform import Post
from bot.app import experiments, spaces
from bot.app.experiments import ExperimentRecord
from bot.app.permissions import require_admin
from bot.errors import UserError
from bot.experiments import tables
from bot.experiments.design import BUDGET, PLAIN, REPEATING, Design, design_of, is_file
from bot.experiments.results import Results
from bot.project import Project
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
    """Starts an experiment in a new thread. A large one needs `--yes`."""
    app, place = context.app, request.caller.place
    project = await spaces.project_in(app, place)
    await require_admin(project, request.caller)  # before an error can name the project's files
    subject, flags = _split(request.text)
    design = _design(project, await spaces.default(app, place), subject, flags)
    proposal = await experiments.propose(project, request.caller, design)
    it = proposal.experiment
    if it.size > experiments.ASK_ABOVE and "yes" not in flags:
        return (
            f"{proposal.statement}\n\nNothing has begun. To go ahead, send it again with `--yes`."
        )
    # A command may be delivered again.
    if not await app.delivery.is_first(f"experiment:{request.id}", 600):
        return ""
    who, space = brief(request.caller.person.name, 80), literal(it.space.name)
    root = f"{who} began an experiment on **{space}**: {brief(it.subject, 700)}"
    post = Post(f"{root}\n{proposal.statement}")
    thread, message = await context.platform.open(place, post, request.id)
    await experiments.begin(app, it.model_copy(update={"place": thread}))
    return f"[Your experiment]({context.platform.link(place, message)}) has begun."


async def manage(context: ChatContext, request: Invocation) -> str:
    """Lists, shows, stops or resumes the experiments that were begun in the channel."""
    app, caller = context.app, request.caller
    subject, flags = _split(request.text)
    typed, _, name = subject.partition(" ")
    if (verb := grammar.word(typed)) in ("", "list"):
        here = await experiments.listed(app, caller.place)
        lines = [await _line(record) for record in here[-LATEST:]]
        return "\n".join(lines) or "No experiment has been run here yet."
    if verb not in ("show", "stop", "resume"):
        raise UserError(
            "Write 'experiments', and then nothing, 'show ID', 'stop ID' or 'resume ID'."
        )
    record = await experiments.find(app, caller.place, name.strip("` "))
    if verb == "show":
        results = Results(record.experiment, await record.runs())
        return await asyncio.to_thread(results_text, results, await record.progress())
    if verb == "stop":
        await experiments.stop(app, caller, record)
        return "Stopped. Its thread gets the results so far."
    budget = design_of(record.experiment.space.name, {key: flags.get(key) for key in BUDGET}).budget
    await experiments.resume(app, caller, record, budget.allowance)
    return "It goes on in its thread."


async def _line(record: ExperimentRecord) -> str:
    it, progress = record.experiment, await record.progress()
    about = f"{literal(it.space.name)} · {brief(it.subject, 60)}"
    return f"- `{it.id}` · {about} · {progress.status} · {tables.progress(progress)}"


def _split(text: str) -> tuple[str, Flags]:
    """Splits text into its subject and flags. A value ends at the next flag, and may be quoted."""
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
    if project.spaces.has(subject):
        return design_of(subject, flags)
    space, topic = grammar.space_and_topic(subject, project.spaces)
    return design_of(space or usual, flags | {"topic": topic})


def _file(project: Project, name: str) -> Path:
    """Finds a file by name in the experiments folder. Chat can never give a path."""
    files = [path for path in (project.folder / FOLDER).glob("[!.]*") if path.is_file()]
    if not (found := named(name, files, lambda path: path.name)):
        fix = suggest(name, (path.name for path in files))
        raise UserError(f"The project has no file '{name}' in {FOLDER}/. {fix}")
    return found
