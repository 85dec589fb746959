"""Small operations on names and prose, in any script."""

import difflib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

T = TypeVar("T")

# Scripts that put no spaces between words: kana and Han.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def normalize(name: str) -> str:
    """The form in which names are compared: without regard to case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def named(name: str, things: Iterable[T], key: Callable[[T], str] = str) -> T | None:
    """Finds the thing with this name, comparing names as `normalize` does."""
    wanted = normalize(name)
    return next((thing for thing in things if normalize(key(thing)) == wanted), None)


def without_names(text: str, names: Iterable[str]) -> str:
    """A text with "…" in place of each of these names."""
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    spaced = rf"[^\W_{UNSPACED}]"
    return re.sub(rf"(?<!{spaced})(?:{either})(?!{spaced})", "…", text)


def suggest(name: str, known: Iterable[str]) -> str:
    """The fix for a name that is not among the known ones, as a sentence."""
    choices = {normalize(choice): choice for choice in known}
    if close := difflib.get_close_matches(normalize(name), choices, n=1):
        return f"Did you mean '{choices[close[0]]}'?"
    return f"Choose from: {', '.join(choices.values())}." if choices else "There are none."


def shorten(text: str, length: int) -> str:
    """The start of a text, on one line."""
    return clip(" ".join(text.split()), length)


def clip(text: str, length: int) -> str:
    """The start of a text, with its lines kept."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def start_and_end(text: str, length: int) -> str:
    """A text without its middle if it is over `length` characters. A line marks the gap."""
    if len(text) <= length:
        return text
    half = (length - len(gap(len(text)))) // 2
    return text[:half] + gap(len(text) - 2 * half) + text[len(text) - half :]


def gap(characters: int) -> str:
    """The line that stands for the middle of a long text."""
    return f"\n[… {characters:,} characters are left out …]\n"


def without_colours(text: str) -> str:
    """A log's text without the escape sequences that colour it."""
    return _COLOURS.sub("", text)


def printable(text: str) -> str:
    """Replaces control characters, so that text can't send escape sequences to a terminal."""
    return _CONTROLS.sub(lambda x: x[0] if x[0] in "\t\n" else "\ufffd", text.replace("\r\n", "\n"))


def glimpse(text: str, most: int) -> str:
    """The start and the end of a tool's result, on one line of at most `most` characters.

    A log's colours and other control characters are left out. Its markup is not escaped.
    """
    ends = text.strip()
    if len(ends) > 40 * most:  # it may hold a million characters
        ends = f"{ends[: 20 * most]} … {ends[-20 * most :]}"
    line = " ".join(_CONTROLS.sub(" ", without_colours(ends)).split())
    if len(line) <= most:
        return line
    start = (most - 3) // 2
    if start < 1:
        return clip(line, most)
    return f"{line[:start].rstrip()} … {line[start + 3 - most :].lstrip()}"


def with_straight_quotes(typed: str) -> str:
    """JSON that a phone or a chat client has given curly quotes. Valid JSON stays as it is."""
    try:
        json.loads(typed)
    except (ValueError, RecursionError):
        return re.sub("[“”„‟＂]", '"', typed)
    return typed


def well_formed(text: str) -> str:
    """Joins the halves of characters that JSON escapes apart, and replaces stray ones."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_emoji_names(text: str) -> str:
    """A text with a space for each emoji that Slack writes as :name:."""
    return re.sub(r":[a-z_+-][\w+-]*:", " ", text)


def terms(text: str) -> list[str]:
    """A text's words. Unspaced scripts give overlapping pairs of characters."""
    found: list[str] = []
    for run, word in re.findall(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)", normalize(text)):
        found += [word] if word else [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
    return found


def name_parts(text: str) -> str:
    """The words of each name in camel case, so that 'checkout' finds 'CheckoutErrors'."""
    names = re.findall(r"\b[A-Z]?[a-z]++(?:[A-Z][a-z]++)+\b", text)
    return " ".join(re.findall("[A-Z]?[a-z]{2,}", " ".join(names)))


def utc(time: float) -> str:
    """Formats a Unix time as in '2026-12-26T10:05:00Z'."""
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def local_time(time: float, zone: str) -> str:
    """Formats a Unix time as in 'Saturday 2026-12-26 11:05 Europe/Berlin (UTC+01:00)'."""
    there = datetime.fromtimestamp(time, ZoneInfo(zone))
    offset = "" if zone == "UTC" else f" (UTC{there.isoformat(timespec='seconds')[-6:]})"
    return f"{there:%A %Y-%m-%d %H:%M} {zone}{offset}"


def clock(time: float, zone: str, *, since: float | None = None) -> str:
    """Formats a Unix time as in '11:05:30', with its date if `since` was on another day."""
    there, first = (datetime.fromtimestamp(each, ZoneInfo(zone)) for each in (time, since or time))
    return f"{there:%H:%M:%S}" if there.date() == first.date() else f"{there:%Y-%m-%d %H:%M:%S}"


def duration(seconds: float) -> str:
    """Formats a length of time as in '45 s', '4 min 5 s' or '2 h 30 min'."""
    minutes, rest = divmod(round(seconds), 60)
    parts = [(minutes // 60, "h"), (minutes % 60, "min"), (rest if minutes < 60 else 0, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def money(millionths: int) -> str:
    """Formats an amount with two decimals, or more if a small amount needs them."""
    decimals = 6 if millionths < 10_000 else 4
    return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{millionths / 1e6:,.{decimals}f}")


def counted(number: int, noun: str) -> str:
    """Formats a count with its noun, as in '1 turn' or '2 turns'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
