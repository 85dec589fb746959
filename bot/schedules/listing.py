"""A schedule in words, for chat and the terminal alike. No variable's value is among them."""

from dataclasses import dataclass

from bot import clock
from bot.meeting.messages import status
from bot.project.config.cron import in_words, local_time
from bot.project.config.schedules import ScheduleEntry
from bot.schedules.firing import is_running
from bot.schedules.notices import notice_in
from bot.schedules.stored import Schedule, last_run
from bot.spaces import cel
from bot.storage.log import Log
from bot.storage.store import Store
from bot.text import counted


@dataclass(frozen=True)
class ScheduleSummary:
    """A schedule and its last run, described for people."""

    schedule: Schedule
    run: Log | None

    @classmethod
    async def of(cls, store: Store, schedule: Schedule) -> "ScheduleSummary":
        """Loads the schedule's last run."""
        return cls(schedule, await last_run(store, schedule))

    @property
    def maker(self) -> str:
        """Who or what created the schedule."""
        return "greenroom.yaml" if self.schedule.from_config else self.schedule.by.name

    @property
    def until(self) -> str | None:
        """The end condition. One on private variables is hidden, as it hints at their values."""
        condition = self.schedule.entry.until
        is_secret = condition and cel.members_in(condition, "private")
        return "a condition on private variables holds" if is_secret else condition

    @property
    def terms(self) -> str:
        """When it starts, how long it runs and what it sets, in one line."""
        entry = self.schedule.entry
        parts = [
            _start(entry),
            entry.rounds and ("up to " if entry.until else "") + counted(entry.rounds, "round"),
            self.until and f"until {self.until}",
            entry.variables and f"sets {', '.join(entry.variables)}",
        ]
        return " · ".join(str(part) for part in parts if part)

    @property
    def next_time(self) -> float | None:
        """When it fires next, if that is known."""
        return None if self.schedule.paused_by or self.schedule.is_over else self.schedule.next

    @property
    def next(self) -> str:
        """When it fires next, in words."""
        schedule, due = self.schedule, self.next_time
        if schedule.paused_by:
            return f"paused by {schedule.paused_by.name}"
        if not schedule.id:
            return "once a worker has read the config"
        if due is None:
            return "none" if schedule.is_over else "at the next change"
        if due > clock.now():
            return local_time(due, schedule.entry.time_zone)
        return "once the last run is done" if self.run and is_running(self.run) else "now"

    @property
    def outcome(self) -> str | None:
        """The last run's status, or why it did not start."""
        return (notice_in(self.run) or status(self.run.state)) if self.run else None

    @property
    def last(self) -> str:
        """The last run's time, id and outcome, in one line."""
        if not self.run:
            return "no longer stored" if self.schedule.last else "none yet"
        began = local_time(self.run.entries[0].time, self.schedule.entry.time_zone)
        return f"{began} · {self.run.id} · {self.outcome}"


def _start(entry: ScheduleEntry) -> str:
    if entry.cron:
        return f"{in_words(entry.cron)}, {entry.time_zone}"
    if entry.on_change:
        return f"When {entry.on_change} changes" + (f" and {entry.when}" if entry.when else "")
    return "Once"
