"""`greenroom run`, `resume` and `fork`."""

from functools import partial
from pathlib import Path

from adapters.cli.bootstrap import project_with_space, with_app
from adapters.cli.handlers.conversations import save_files
from adapters.terminal.attached_files import read_files
from adapters.terminal.keyboard import current_user, terminal_caller
from adapters.terminal.render import tell
from adapters.terminal.session import Interruption, Session
from adapters.terminal.views import JsonLines, Screen
from bot.app import (
    App,
    Log,
    conversations,
    foreground,
    local_models,
    meetings,
    quick_answers,
    spaces,
)
from bot.app.briefing import Briefing
from bot.errors import UserError
from bot.meeting import commands as c
from bot.meeting.mention_intent import addressed
from bot.meeting.values import HERE, TERMINAL, Reading
from bot.project import Project

RESUMABLE = ("failed", "stopped")
ATTACHED = Reading("--attach")


class Planner:
    """Plans meetings of one space in the terminal, with the options of `run`."""

    def __init__(
        self,
        name: str,
        *,
        assignments: list[str],
        cast: list[str],
        model: str | None,
        rounds: int | None,
        until: str | None,
        attach: list[Path],
    ) -> None:
        self.app = App(project := project_with_space(name, HERE, model))
        space = meetings.with_length(project.spaces.get(name), rounds, until)
        self._files = read_files(attach)
        if self._files:
            tell(f"Attached: {', '.join(file.name for file in self._files)}")
        self._space = space
        self._plan_meeting = partial(
            meetings.plan,
            project,
            space,
            HERE,
            current_user(),
            cast=cast,
            assignments=assignments,
            reading=ATTACHED if attach else None,
        )
        for warning in project.spaces.warnings(name):
            tell(str(warning))

    def plan(self, topic: str) -> meetings.Plan:
        """Plans a meeting. In an assistant's space, "ROLE: QUESTION" gets that role's answer."""
        name, question = addressed(topic) if self._space.is_quick else ("", topic)
        answer = name and quick_answers.plan_answer(
            self.app.project,
            name,
            question,
            by=current_user(),
            place=HERE,
            usual_space=self._space.name,
            reading=ATTACHED if self._files else None,
        )
        return answer or self._plan_meeting(topic)

    async def start(self, planned: meetings.Plan) -> Log:
        """Starts a planned meeting, and gives it the attached files."""
        log = await _start(self.app, planned)
        if self._files:
            await Briefing(files=self._files).give(self.app, log, ATTACHED)
        return log


def run(planner: Planner, topic: str, as_json: bool) -> int:
    """Holds one meeting. Like `fork` and `resume`, it returns the exit status."""
    planned = planner.plan(topic)
    local_models.start_for(planner.app, planned.started.space)

    async def hold(app: App) -> int:
        return await _hold(app, await planner.start(planned), as_json)

    return with_app(planner.app, hold)


def fork(
    name: str, *, at: int, hint: str, assignments: list[str], model: str | None, as_json: bool
) -> int:
    """Holds a fork of a conversation."""

    async def hold(app: App) -> int:
        project, source = app.project, await conversations.find(app, name)
        project.model = model or source.state.start.model
        planned = meetings.plan_fork(
            await spaces.project_in(app, HERE),
            source,
            at=at,
            place=HERE,
            by=current_user(),
            hint=hint,
            assignments=assignments,
            model=model if model in project.config.models else None,
        )
        local_models.start_for(app, planned.started.space)
        return await _hold(app, await _start(app, planned), as_json)

    return with_app(App(Project()), hold)


def resume(name: str | None, model: str | None, as_json: bool) -> int:
    """Resumes a meeting: here, if it began in a terminal and no other process is running it."""

    async def hold(app: App) -> int:
        log = await (conversations.find(app, name) if name else _latest_unfinished(app))
        state, shown, person = log.state, log.length, current_user()
        if why := conversations.notice_in(log):
            raise UserError(f"No meeting was held, so there is none to resume. {why}")
        if state.place.in_chat:
            await meetings.send(app, log, c.Resume(person))
            tell(f"Resumed. It goes on in {state.place.platform}.")
            return 0
        if state.ending and state.ending.reason not in RESUMABLE:
            raise UserError(f"This meeting has ended. See 'greenroom show {log.id}'.")
        if state.start.unattended:
            return await _resume_on_workers(app, log, model)
        app.project.model = model or state.start.model
        local_models.start_for(app, state.space)
        if state.ending or state.paused:
            await meetings.send(app, log, c.Continue(person))
        if await foreground.has_live_driver(app, log, tell):
            if not state.paused:
                raise foreground.HeldElsewhereError(log)
            tell("Resumed. It goes on in the terminal where it began.")
            return 0
        # A person is shown the meeting so far. A program has already had those lines.
        return await _hold(app, log, as_json, shown if as_json else 0)

    return with_app(App(Project()), hold)


async def _start(app: App, planned: meetings.Plan) -> Log:
    log = await meetings.start(app, terminal_caller(), planned)
    assert log, "a terminal has no thread that could be taken"
    return log


async def _hold(app: App, log: Log, as_json: bool, shown: int = 0) -> int:
    interruption = Interruption()
    session = Session(app, log, JsonLines() if as_json else Screen(), interruption, shown)
    await session.hold()
    await save_files(app, log)
    if session.convened:
        return await _hold(app, session.convened, as_json)
    assert log.state.ending
    if log.state.ending.reason in RESUMABLE:
        tell(f"To resume it: greenroom resume {log.id}")
    return interruption.status or int(log.state.ending.reason == "failed")


async def _resume_on_workers(app: App, log: Log, model: str | None) -> int:
    """Resumes an unattended meeting, which runs on a worker and never in this terminal."""
    if model:
        raise UserError("Workers hold this meeting, with their own models. Leave '--model' out.")
    if resumed := bool(log.state.ending or log.state.paused):
        await meetings.send(app, log, c.Continue(current_user()))
    tell(
        f"{'Resumed' if resumed else 'It is under way'}. It goes on wherever 'greenroom worker' "
        f"or 'serve' runs. See 'greenroom show {log.id}'."
    )
    return 0


async def _latest_unfinished(app: App) -> Log:
    """The terminal's latest unfinished meeting, not counting those that a schedule began."""
    unfinished = [
        log
        async for log in conversations.every_log(app, TERMINAL)
        if not log.state.start.unattended
        and (not log.state.ending or log.state.ending.reason in RESUMABLE)
    ]
    if not unfinished:
        raise UserError("No meeting in the terminal is unfinished. See 'greenroom list'.")
    return max(unfinished, key=lambda log: log.entries[-1].time)
