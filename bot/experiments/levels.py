"""The values that one thing is varied over: a list, a range, or a seeded sample of a range."""

import json
import random
import re
from decimal import Decimal

from pydantic import JsonValue

from bot.errors import UserError

MOST_LEVELS = 1000

_NUMBER = r"\s*(-?\d{1,15}(?:\.\d{1,9})?)\s*"
RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?(?:~\s*(\d{{1,9}})\s*)?")
# A quoted text, a bracket, a comma, or the plain text between them.
PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}]|[,，]|[^"\[\]{},，]+|"')


def levels(name: str, written: JsonValue, seed: int) -> list[str]:
    """Expand a list or a range into values, each as a person would type it after `--set NAME=`."""
    if isinstance(written, list):
        found = [each if isinstance(each, str) else json.dumps(each) for each in written]
    elif isinstance(written, str):
        found = [each for part in _parts(name, written) for each in _expanded(name, part, seed)]
    else:
        found = [] if written is None else [json.dumps(written)]
    if not 0 < len(found) <= MOST_LEVELS:
        raise UserError(f"Give '{name}' 1 to {MOST_LEVELS:,} values, as in a,b or 1..5.")
    return found


def _parts(name: str, written: str) -> list[str]:
    parts, depth = [""], 0
    for piece in PIECE.findall(written):
        depth += (piece in "[{") - (piece in "]}")
        if piece in ",，" and depth <= 0:
            parts.append("")
        else:
            parts[-1] += piece
    if any(re.fullmatch(r"0\d\d", part) for part in parts[1:]):
        raise UserError(f"Commas separate the values of '{name}'. Write 1000, not 1,000.")
    return [part.strip() for part in parts if part.strip()]


def _expanded(name: str, part: str, seed: int) -> list[str]:
    if len(part) > 1 and part[0] == part[-1] == '"':
        return [part[1:-1].replace('\\"', '"')]
    if not (found := RANGE.fullmatch(part)):
        return [part]
    first, last = Decimal(found[1]), Decimal(found[2])
    is_whole = "." not in found[1] + found[2]
    if not (is_whole or found[3] or found[4]):
        raise UserError(f"A range of fractions needs a step, as in {name}=0..1:0.25.")
    step = Decimal(found[3] or 1) if found[3] or is_whole else (last - first) / 1000
    if last < first or step <= 0:
        raise UserError(f"The range of '{name}' must rise, as in {name}=1..5 or {name}=0..1:0.25.")
    size = int((last - first) / step) + 1
    count, most = int(found[4] or size), min(size, MOST_LEVELS)
    if count > most:
        raise UserError(
            f"'{name}' can take up to {most:,} values here. End its range with ~{most}."
        )
    places = sample(size, count, f"{seed} {name}")
    return [f"{(first + place * step).normalize():f}" for place in places]


def sample(size: int, count: int, seed: str) -> list[int]:
    """Pick `count` different numbers below `size`, sorted. `size` may exceed what `len` allows."""
    if count >= size:
        return list(range(size))
    generator, chosen = random.Random(seed), set[int]()
    while len(chosen) < count:
        chosen.add(generator.randrange(size))
    return sorted(chosen)
