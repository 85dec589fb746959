"""Runs the meeting of one run, and its judge and baseline calls.

A single call is a meeting of one role and one turn. So, like any turn, it is paid from the budget,
retried, and resumed after a crash, and it can be read afterwards.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from redis.exceptions import RedisError

from bot.cancellation import cancel
from bot.errors import RefusedError
from bot.experiments.prompts import prompts_for
from bot.experiments.records import ExperimentRecord
from bot.experiments.run_setup import plan_run
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.decide import start
from bot.meeting.state import State
from bot.spaces.templates import Limits, Role, Space
from bot.storage.log import Log
from bot.storage.tasks import Task
from bot.worker.driver import Driver

POLL_SECONDS = 0.2
CALLS = "single-calls"


class ExperimentStoppedError(Exception):
    """The experiment was stopped. The run has no result yet, and continues if it is resumed."""


class NoReplyError(Exception):
    """A single call gave no reply."""

    def __init__(self, name: str, ending: e.Ended) -> None:
        super().__init__(f"The call '{name}' gave no reply. {ending.detail}".strip())
        self.ending = ending


@dataclass(frozen=True)
class SingleCall:
    """The reply to a judge or baseline call, and the tokens that it used."""

    conversation: str
    text: str
    tokens: int


def billed(state: State) -> int:
    """Count the tokens of finished calls. Interrupted calls are charged to the budget only."""
    return state.spend.prompt + state.spend.output


@dataclass(frozen=True)
class Trial:
    """One run in progress. The caller must hold the lease on the run's conversation."""

    driver: Driver
    record: ExperimentRecord
    run: int

    async def meet(self) -> Log:
        """Start or resume the run's meeting, and return its log when it has ended."""
        store, it = self.driver.store, self.record.experiment
        log = await store.log(it.clone(self.run).default_conversation)
        if not log.length:
            await plan_run(self.driver.project, it, self.run).open(store)
        await self._run_to_end(log)
        return log

    async def ask(
        self, name: str, kind: str, role: Role, model: str, meeting: State, **values: object
    ) -> SingleCall:
        """Make a single call. A repeat under the same name returns the stored reply, at no cost."""
        store, it, key = self.driver.store, self.record.experiment, f"{self.run}:{name}"
        if not await self.record.call(key):
            started = self._single(kind, role, model, meeting, values)
            task = Task.of(it.stored_name, started.space)
            opened = await store.open(task, it.place, start(started))
            assert opened, "an experiment takes no thread"
            await self.record.note_call(key, opened.id)
        log = await store.log(await self.record.call(key) or "")
        ending = await self._run_to_end(log)
        if not log.state.turns.said:
            raise NoReplyError(name, ending)
        return SingleCall(log.id, log.state.text(log.state.turns.said[0]), billed(log.state))

    def _single(
        self, kind: str, role: Role, model: str, meeting: State, values: dict[str, object]
    ) -> e.Started:
        it = self.record.experiment
        wording = prompts_for(meeting.space, it.questions[it.cell(self.run).question].text)
        prompts = {
            "system": "{{ role.system_prompt }}",
            "opening": "{{ topic }}",
            "cue_speak": wording(f"{kind}_cue"),
        }
        bare = Role(**role.model_dump(include={"name", "system_prompt", "model", "temperature"}))
        limits = Limits(rounds=1)
        space = Space(name=CALLS, roles=(bare,), prompts=prompts, minutes=False, limits=limits)
        return e.Started(
            it.place,
            it.by,
            wording(f"{kind}_material", variables=meeting.start.variables, **values),
            space,
            self.driver.project.endpoints.named(role.model, model).reply_tokens,
            model=model,
            unattended=True,
            experiment=it.id,
            budget=it.budget,
            time=meeting.start.time,
            zone=meeting.start.zone,
        )

    async def _run_to_end(self, log: Log) -> e.Ended:
        if _was_interrupted(log):
            with suppress(RefusedError):  # it has no tokens left, so it stays stopped
                await log.submit(c.Continue(self.record.experiment.by))
        if log.state.ending:
            return log.state.ending
        watching = asyncio.create_task(self._stop_with_the_experiment(log))
        try:
            while not log.state.ending:
                length = await self.driver.drive(log)
                if not log.state.ending:  # as when someone has paused this one
                    await (log.grown(length) if length else asyncio.sleep(POLL_SECONDS))
        finally:
            await cancel(watching)
        if _was_interrupted(log):
            raise ExperimentStoppedError
        return log.state.ending

    async def _stop_with_the_experiment(self, log: Log) -> None:
        while True:
            with suppress(RefusedError, RedisError):
                if (halt := await self.record.halted()) and halt.at_once:
                    await log.submit(c.Stop(None, "Its experiment was stopped.", "experiment"))
            await asyncio.sleep(POLL_SECONDS)


def _was_interrupted(log: Log) -> bool:
    return bool((ending := log.state.ending) and ending.cause == "experiment" and not ending.again)
