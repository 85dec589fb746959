"""Due dates, as people type them and as they are stored."""

import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from bot.text import normalize

MORNING = time(9)  # when something is due that has only a date
MOST_DAYS = 5 * 365
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
RELATIVE = {"today": 0, "tomorrow": 1, "next week": 7, "今天": 0, "明天": 1, "下周": 7}
_NAMED_DAY = re.compile(
    "|".join([*RELATIVE, *(rf"\b(?:next |this )?(?:{day}|{day[:3]})\b" for day in WEEKDAYS)])
)
_YEAR_FIRST = re.compile(r"\d{4}-\d\d?-\d")  # 1/2/2027 means different days in different countries
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_AND_MONTH = re.compile(rf"\b\d\d?(?:st|nd|rd|th)?(?: of)? {_MONTH}|{_MONTH} \d\d?(?![\d:])")
_TIME = re.compile(r"\d(?::\d| ?[ap]m\b)")


def due_date(typed: str, now: float, zone: str) -> str | None:
    """A date in ISO format, with its time if it has one. None if it is no date, or years away."""
    today, words = datetime.fromtimestamp(now, ZoneInfo(zone)).date(), normalize(typed).strip(" .")
    if not (_YEAR_FIRST.search(words) or _DAY_AND_MONTH.search(words)):
        words, days = _NAMED_DAY.subn(lambda found: f"{_named_day(found[0], today)} ", words)
        if days != 1:
            return None
    try:
        midnight = datetime.combine(today, time())
        written = parser.parse(words.upper(), default=midnight, tzinfos=_offset)
        if written.date() < today and not re.search(r"\d{4}", words):
            written = written.replace(year=today.year + 1)
    except (ValueError, OverflowError):
        return None
    if abs((written.date() - today).days) > MOST_DAYS:
        return None
    if not _TIME.search(words):
        return str(written.date())
    local = written.astimezone(ZoneInfo(zone)) if written.tzinfo else written
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _named_day(name: str, today: date) -> date:
    """The day that a word such as 'tomorrow' or 'Friday' means. A weekday is the next one."""
    if name in RELATIVE:
        return today + timedelta(RELATIVE[name])
    number = [day[:3] for day in WEEKDAYS].index(name.split()[-1][:3])
    return today + timedelta((number - today.weekday() - 1) % 7 + 1)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError(f"{name} may stand for more than one time zone.")
    return seconds


def due_time(due: str, zone: str) -> float:
    """The Unix time at which a date from `due_date` falls due."""
    moment = due if ":" in due else datetime.combine(date.fromisoformat(due), MORNING).isoformat()
    return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone)).timestamp()


def day(moment: float, zone: str) -> str:
    """Formats a Unix time as in '2026-12-26'."""
    return str(datetime.fromtimestamp(moment, ZoneInfo(zone)).date())
