"""A meeting that starts by itself, as the config, chat and the terminal all describe it."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bot.base_models import UserWritten
from bot.meeting.values import TERMINAL
from bot.project.config.cron import cron_line, zone_name
from bot.spaces.field_types import Count, Expression, Text, chat_id
from bot.spaces.variables import Values


def schedule_name(name: str) -> str:
    """Checks a schedule's name. In chat, an underscore at either end would mean emphasis."""
    if not re.fullmatch(r"(?!_)\w[\w-]{0,39}(?<!_)", name):
        fix = "a name is one word of up to 40 letters, digits and hyphens, as in standup"
        raise ValueError(fix)
    return name


def _channel(written: str) -> str:
    return written if written == TERMINAL else chat_id(written)


ScheduleName = Annotated[Text, AfterValidator(schedule_name)]


class ScheduleEntry(UserWritten):
    """What meeting to start, and when: at a time, on a variable's change, or now."""

    channel: Annotated[str, AfterValidator(_channel)]
    space: Text
    topic: Annotated[Text, Field(max_length=4000)]
    cron: Annotated[str, AfterValidator(cron_line)] | None = None
    time_zone: Annotated[str, AfterValidator(zone_name)] = "UTC"
    on_change: Text | None = None
    when: Expression | None = None
    now: bool = False
    rounds: Count | None = None
    until: Expression | None = None
    variables: Values = Field(default_factory=dict)

    @model_validator(mode="after")
    def _starts_in_one_way(self) -> Self:
        if sum(map(bool, (self.cron, self.on_change, self.now))) != 1:
            fix = "give just one of 'cron', 'on_change' and 'now', as in cron: weekdays 9:00"
            raise ValueError(fix)
        if self.when and not self.on_change:
            raise ValueError("'when' goes only with a variable's change. To end early, use 'until'")
        return self
