"""How long conversations and the audit are kept."""

from typing import Annotated

from pydantic import BeforeValidator

from bot.base_models import UserWritten
from bot.text import normalize

FOREVER = "forever"
MOST_DAYS = 36_500


def _days(written: object) -> int | None:
    """0 is refused, as some take it for no limit and others for no time at all."""
    word = normalize(str(written))
    if word in (FOREVER, "off"):
        return None
    if not (word.isdecimal() and 1 <= int(word) <= MOST_DAYS):
        raise ValueError(f"give a whole number of days from 1 to {MOST_DAYS}, or '{FOREVER}'")
    return int(word)


Days = Annotated[int | None, BeforeValidator(_days)]


class Retention(UserWritten):
    """How many days data is kept after a conversation's last entry. None is for ever."""

    days: Days = 90
    audit_days: Days = 400
    minutes_days: Days = 1  # minutes, like the audit, are kept at least as long as the conversation

    @property
    def keeps_minutes_longer(self) -> bool:
        return bool(self.days) and (self.minutes_days or MOST_DAYS + 1) > (self.days or 0)
