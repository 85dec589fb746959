"""When something recurs: a cron line, or a few words that mean one, in a time zone."""

import re
import unicodedata
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from bot.text import named, normalize, shorten

EXAMPLE = "as in '0 9 * * 1-5', or words, as in 'weekdays 9:00'"
NICKNAMES = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
}
DAYS = {"daily": "*", "day": "*", "weekday": "1-5", "weekend": "0,6"} | {
    name: day[:3]
    for day in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
    for name in (day, day[:3])
}
WORDS = re.compile(
    rf"(?:every\s+)?(?P<days>{'|'.join(DAYS)})s?\s+(?:at\s+)?"
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?:\s*(?P<half>[ap])\.?m\.?)?"
    r"|every\s+(?:(?P<step>\d\d?)\s+)?(?P<unit>minute|hour)s?"
    rf"|(?P<nickname>hourly|@(?:{'|'.join(NICKNAMES)}))",
    re.IGNORECASE,
)

_LOOKALIKES = str.maketrans("∗–—−", "*---", "\\\u200b")


def cron_line(written: str) -> str:
    """Turns words or a cron line into five cron fields. Raises `ValueError` if it never occurs."""
    text = " ".join(unicodedata.normalize("NFKC", written).translate(_LOOKALIKES).split())
    text = text.strip("`\"'“”‘’ ")
    words = WORDS.fullmatch(text.lower())
    line = _from_words(words) if words else text.replace("?", "*")
    shown = f"'{shorten(text, 60)}'"
    if len(line.split()) != 5:
        fix = f"Give minute, hour, day, month and weekday, {EXAMPLE}"
        raise ValueError(f"{shown} is not a time. {fix}")
    try:
        next(CronSim(line, datetime.now(UTC)))
    except CronSimError as error:
        field = str(error).removeprefix("Bad ").replace("-", " ")
        raise ValueError(f"{shown} has no such {field}. Give a cron line, {EXAMPLE}") from None
    except StopIteration:
        raise ValueError(f"{shown} never comes. Give a cron line, {EXAMPLE}") from None
    return line


def zone_name(written: str) -> str:
    """A time zone's standard name. Abbreviations are refused: EST is an hour off all summer."""
    if normalize(written) in ("utc", "gmt"):
        return "UTC"
    if zone := named(written.replace(" ", "_"), _zones()):
        return zone
    city = named(written.rpartition("/")[2], _zones(), lambda zone: zone.rpartition("/")[2])
    raise ValueError(
        f"'{shorten(written, 60)}' is not a time zone's name. "
        f"Give a region and a city, as in {city or 'Europe/Berlin or America/New_York'}"
    )


def next_time(line: str, zone: str, after: float) -> float:
    """The first time after `after` at which a cron line is due."""
    # In the hour that the clocks repeat, cronsim may first offer a time that has passed.
    times = CronSim(line, datetime.fromtimestamp(after, ZoneInfo(zone)))
    return next(time for time in map(datetime.timestamp, times) if time > after)


def in_words(line: str) -> str:
    """Explains a cron line in English."""
    return CronSim(line, datetime.now(UTC)).explain()


def local_time(time: float, zone: str) -> str:
    """Formats a Unix time as in 'Sat 2026-12-26 11:05 CET'."""
    return datetime.fromtimestamp(time, ZoneInfo(zone)).strftime("%a %Y-%m-%d %H:%M %Z")


def _from_words(words: re.Match[str]) -> str:
    if words["nickname"]:
        return NICKNAMES[words["nickname"].lstrip("@")]
    if unit := words["unit"]:
        step, whole = int(words["step"] or 1), 60 if unit == "minute" else 24
        if not step or whole % step:
            raise ValueError(f"cron can't repeat every {step} {unit}s. Choose a divisor of {whole}")
        every = "*" if step == 1 else f"*/{step}"
        return f"{every} * * * *" if unit == "minute" else f"0 {every} * * *"
    hour = int(words["hour"])
    if words["half"] and hour <= 12:
        hour = hour % 12 + (12 if words["half"] == "p" else 0)
    return f"{int(words['minute'] or 0)} {hour} * * {DAYS[words['days']]}"


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone)
