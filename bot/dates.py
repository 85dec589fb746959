"""Due dates, as people type them and as they are stored."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.text import normalize

MORNING = time(9)  # when something is due that has only a date
MOST_DAYS = 5 * 365
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
RELATIVE = {"today": 0, "tomorrow": 1, "next week": 7, "今天": 0, "明天": 1, "下周": 7}


def due_date(typed: str, now: float, zone: str) -> str | None:
    """A date in ISO format, with its time if it has one. None if it is no date, or years away."""
    today, words = datetime.fromtimestamp(now, ZoneInfo(zone)).date(), normalize(typed).strip(" .")
    for number, name in enumerate(WEEKDAYS):
        if words in (name, name[:3]):
            return str(today + timedelta((number - today.weekday() - 1) % 7 + 1))
    if words in RELATIVE:
        return str(today + timedelta(RELATIVE[words]))
    try:
        written = datetime.fromisoformat(words.upper())
    except ValueError:
        return None
    if abs((written.date() - today).days) > MOST_DAYS:
        return None
    if ":" not in words:
        return str(written.date())
    local = written.astimezone(ZoneInfo(zone)) if written.tzinfo else written
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def due_time(due: str, zone: str) -> float:
    """The Unix time at which a date from `due_date` falls due."""
    moment = due if ":" in due else datetime.combine(date.fromisoformat(due), MORNING).isoformat()
    return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone)).timestamp()


def day(moment: float, zone: str) -> str:
    """Formats a Unix time as in '2026-12-26'."""
    return str(datetime.fromtimestamp(moment, ZoneInfo(zone)).date())
