"""Checks of a schedule against its space."""

from collections.abc import Iterator

from bot.errors import UserError
from bot.meeting.rules.conditions import NAMES
from bot.meeting.values import TERMINAL
from bot.project.checks.rules import expression_faults
from bot.project.checks.spaces import unknown_space
from bot.project.config.schedules import ScheduleEntry
from bot.spaces import cel
from bot.spaces.files import Problem, Source
from bot.spaces.loading import Loader, TemplateLibrary
from bot.spaces.templates import Space
from bot.spaces.variables import checked_values, show_value, slots
from bot.text import named, suggest


def schedule_problems(
    entry: ScheduleEntry, source: Source, library: TemplateLibrary
) -> Iterator[Problem]:
    """Checks a schedule in the config against the space that it names."""
    if problems := unknown_space(entry.space, source["space"], library):
        yield from problems
        return
    loader = Loader(library)  # a space's own problems are reported with the space
    if space := loader.attempt(lambda: loader.space(library.spaces.find(entry.space))):
        yield from (source[key].problem(fault) for key, fault in schedule_faults(entry, space))


def schedule_faults(entry: ScheduleEntry, space: Space) -> Iterator[tuple[str, str]]:
    """What is wrong with a schedule for this space, as pairs of a key and a message."""
    if space.channels is not None and entry.channel not in (TERMINAL, *space.channels):
        yield "channel", f"'{space.name}' can't be used here: its 'channels' leave this one out."
    if (name := entry.on_change) and not named(name, slots(space)):
        yield "on_change", f"'{space.name}' has no variable '{name}'. {suggest(name, slots(space))}"
    for fault in (
        cel.problems_in(entry.when, ["vars"], space.shared_variables) if entry.when else ()
    ):
        yield "when", f"The condition 'when' is wrong. {fault}"
    for fault in expression_faults(entry.until, NAMES, space) if entry.until else ():
        yield "until", f"The condition 'until' is wrong. {fault}"
    for name, value in entry.variables.items():
        try:
            checked_values(space, {} if value is None else {name: show_value(value)})
        except UserError as error:
            yield "variables", str(error)
