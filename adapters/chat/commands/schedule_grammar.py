"""What the words after `/greenroom schedule` ask for: WHEN, options, and then the topic."""

import re
from dataclasses import dataclass, field

from bot.errors import UserError
from bot.project.config.cron import DAYS, WORDS

OPTIONS = {
    "rounds": "rounds",
    "until": "until",
    "when": "when",
    "if": "when",
    "tz": "time_zone",
    "timezone": "time_zone",
    "time_zone": "time_zone",
    "time-zone": "time_zone",
    "name": "name",
    "set": "set",
}

_END = r"[,;]?(?:\s+|$)"
_QUOTED = r"""`+[^`]*`+|["“”„].*?["“”](?=[,;]?(?:\s|$))|['‘’].*?['‘’](?=[,;]?(?:\s|$))"""
_VALUE = rf"(?:[^\s=`\"“]+=)?(?:{_QUOTED})|\S+?"
_KEY = "|".join(OPTIONS)
_DAY_OR_MONTH = "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FIELD = rf"(?:[\d*∗＊?/,#\\–—\u200b-]|(?<![a-z])(?:{_DAY_OR_MONTH}|lw?)(?![a-z]))+"
_REGIONS = (
    "africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific"
    "|etc|us|canada|mexico|brazil|chile"
)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{text}){_END}", re.IGNORECASE | re.DOTALL)


_NOW = _pattern("now:?")
_ON_CHANGE = _pattern(rf"(?:on|when)\s+({_QUOTED}|\S+?)(?:\s+changes?)?")
_IN_WORDS = _pattern(rf"({WORDS.pattern}):?")
_CRON = _pattern(rf"(?:cron[\s=]+)?({_QUOTED}|{_FIELD}(?:\s+{_FIELD}){{0,4}})")
# Abbreviations are caught too, to be refused: in the topic, they would leave the time in UTC.
_ZONE = _pattern(
    rf"(?:in\s+)?[`(]?((?:{_REGIONS})/[\w/+-]+|(?:utc|gmt)(?:[+-][\d:]+)?|[ecmp][sd]t|[cew]es?t"
    r"|(?-i:[ECMP]T|[BIJKH]ST|A[ECW][SD]T|SGT|HKT|MSK))[`)]?:?"
)
# What would change the time, were it not left over for the topic.
_MORE_TIME = _pattern(
    r"(?:and|or|to|at)\s+\d\d?(?:[:.]\d\d|\s*[ap]m)|[+-]\d\d?:\d\d|[*?]"
    rf"|(?:and|or|on|except)\s+(?:{'|'.join(DAYS)})s?"
    r"|(?-i:(?:[A-Z]\w+\s){1,2}time(?=,?\s+[A-Z]))"
)
# With no sign, a word is an option only if its value shows that: a topic may begin with "Name".
_UNSIGNED = r"""(?:until|when|if)\s+(?:[`"“”'‘]|!?vars[.\[])|rounds\s+\d|set\s+\S+=|tz\s"""
_DASHES = "--|[–—]"  # phones turn two hyphens into a dash
_OPTION = _pattern(
    rf"(?:{_DASHES}|(?={_UNSIGNED}|[\w-]+\s*[=＝]))({_KEY})(?:\s*[=＝]\s*|\s+)({_VALUE})"
)
_ROUNDS = _pattern(r"(?:for\s+)?(\d+)\s+rounds?")
_LATE_OPTION = re.compile(rf"(?:^|\s)(?:(?:{_KEY})=|(?:{_DASHES})(?:{_KEY})\s|set\s+\S+=)", re.I)
_STRAIGHT = str.maketrans("“”„‘’", '"""\'\'')


@dataclass
class ParsedSchedule:
    """The parts of a `schedule` command, not validated yet."""

    fields: dict[str, object] = field(default_factory=dict)  # as `ScheduleEntry` names them
    assignments: list[str] = field(default_factory=list)
    name: str | None = None
    rest: str = ""  # the topic, perhaps after a space's name


def parse(text: str) -> ParsedSchedule:
    """Splits the text into when to start, the options, and the topic."""
    parsed = ParsedSchedule()
    rest = _start(parsed, text)
    while (shorter := _option(parsed, rest)) != rest:
        rest = shorter
    if "cron" in parsed.fields and (more := _MORE_TIME.match(rest)):
        raise UserError(
            f"'{more[0].strip()}' is not understood as part of the time. Use a cron line, and a "
            "zone such as Europe/Berlin. If it begins the topic, put the topic in quotes."
        )
    if late := _LATE_OPTION.search(rest):
        key = re.findall(r"\w+", late[0])[0]
        raise UserError(f"Put '{key}' before the topic, where it is read as an option.")
    parsed.rest = unquoted(rest)
    return parsed


def unquoted(text: str) -> str:
    """The text without the quotes or backticks around it."""
    found = re.fullmatch(r"""`+([^`]*)`+|["“”„](.*)["“”]|['‘’](.*)['‘’]""", text, re.DOTALL)
    return "".join(found.groups("")).strip() if found else text


def _start(parsed: ParsedSchedule, text: str) -> str:
    if found := _NOW.match(text):
        parsed.fields["now"] = True
    elif found := _IN_WORDS.match(text) or _CRON.match(text):
        parsed.fields["cron"] = line = unquoted(found[1])
        if re.fullmatch(rf"{_FIELD}(?:\s+{_FIELD}){{0,3}}", line, re.IGNORECASE):
            raise UserError(
                f"'{line}' arrived, but a cron line has five fields. Chat may take asterisks for "
                "bold: put the line between backticks, or use words."
            )
    elif found := _ON_CHANGE.match(text):
        parsed.fields["on_change"] = unquoted(found[1]).removeprefix("vars.")
    else:
        raise UserError("Begin with when it should start: a time, 'on VARIABLE' or 'now'.")
    return text[found.end() :]


def _option(parsed: ParsedSchedule, text: str) -> str:
    """Takes one from the start of the text, if there is one, and returns the rest."""
    if (
        "cron" in parsed.fields
        and "time_zone" not in parsed.fields
        and (found := _ZONE.match(text))
    ):
        parsed.fields["time_zone"] = found[1]
        return text[found.end() :]
    if found := _ROUNDS.match(text):
        parsed.fields["rounds"] = found[1]
        return text[found.end() :]
    if not (found := _OPTION.match(text)):
        return text
    key, typed = OPTIONS[found[1].lower()], found[2]
    value, rest = unquoted(typed), text[found.end() :]
    if key == "set":
        name, equals, given = value.partition("=")
        parsed.assignments.append(name + equals + unquoted(given))
    elif key == "name":
        parsed.name = value
    elif key in ("when", "until"):
        if value == typed and re.match(r"[<>=!&|+*/%-]|(?:and|or|in)\s+(?:vars|\[|!)", rest):
            raise UserError("Put a condition that has spaces between backticks.")
        parsed.fields[key] = value.translate(_STRAIGHT)
    else:
        parsed.fields[key] = value
    return rest
