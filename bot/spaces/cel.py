"""Evaluates and checks expressions in CEL, which always end and can read only their context."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from bot.errors import UserError
from bot.text import shorten, suggest

if TYPE_CHECKING:
    from cel import Program

LONGEST = 2000
MOST_STEPS, TYPICAL_LIST = 100_000, 10
TOO_COSTLY = "This has too many loops inside each other, such as all() and map(). Use fewer."
EXACT = 2**53  # a double holds every whole number below this

_STRING = r"""(?s:[rR]?(?:"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'))"""
_MEMBER = r"""\s*(?:\.\s*(\w+)\b(?!\s*\()|\[\s*["']([^"']*)["']\s*\])"""
# Indexes, and the operands of %, have to stay whole.
_WHOLE = re.compile(rf"{_STRING}|\[\s*\d+\s*\]|%\s*\d+|(?<![\w.])(\d+|round)(?![\w.]|\s*%)")
_BOUND = re.compile(r"\.\s*(?:all|exists|exists_one|map|filter)\s*\(\s*(\w+)")

_SIZE = re.compile(rf"({_STRING})|\bsize(?=\s*\()")

# The library's own `size` counts bytes, and it has no way to ignore case.
_OURS: dict[str, Any] = {"length": len, "lower": str.lower, "upper": str.upper}
FUNCTIONS = (
    "size",
    "lower",
    "upper",
    "contains",
    "startsWith",
    "endsWith",
    "matches",
    "int",
    "double",
    "string",
)


class EvaluationError(UserError):
    """An expression could not be evaluated. The message may quote values from the context."""


class TypeMismatchError(EvaluationError):
    """An expression uses the wrong types, so it would fail with any values of those types."""


def evaluate(text: str, context: Mapping[str, Any]) -> Any:
    """Return an expression's value. Numbers in lists and objects are doubles, as in CEL's JSON.

    CEL won't add 1 to a double, but people write `vars.price * 2`. So an expression that mixes the
    two is tried again with its whole numbers as doubles.
    """
    given = {name: v if isinstance(v, int) else _doubled(v) for name, v in context.items()} | _OURS
    if _steps(text) > MOST_STEPS:
        raise EvaluationError("it has too many loops inside each other")
    text = _SIZE.sub(lambda found: found[1] or "length", text)
    try:
        try:
            return _compiled(text).execute(given)
        except TypeError:
            widened = _WHOLE.sub(lambda m: f"double({m[1]})" if m[1] else m[0], text)
            return _compiled(widened).execute(given | {"length": lambda it: float(len(it))})
    except KeyError as missing:
        raise EvaluationError(f"{missing} has no value") from None
    except (RuntimeError, TypeError) as error:
        raise TypeMismatchError(_cause(error)) from None
    except (ArithmeticError, LookupError, ValueError) as error:
        raise EvaluationError(_cause(error)) from None


def holds(text: str, context: Mapping[str, Any]) -> bool:
    """Evaluate a condition. Raise `TypeMismatchError` if it gives neither true nor false."""
    if not isinstance(value := evaluate(text, context), bool):
        raise TypeMismatchError("it gives neither true nor false")
    return value


def names_in(text: str) -> set[str]:
    """Return the names that an expression reads from its context."""
    return set(_compiled(text).variables()) - set(_BOUND.findall(text))


def members_in(text: str, name: str) -> list[str]:
    """List the X of each `name.X` and `name["X"]` in an expression."""
    owner = r"\s*\.\s*".join(name.split("."))
    found = re.findall(rf"(?<![\w.]){owner}{_MEMBER}|{_STRING}", text)
    return list(dict.fromkeys(dot or key for dot, key in found if dot or key))


def problems_in(
    text: str, names: Collection[str], variables: Collection[str], hint: str = ""
) -> Iterator[str]:
    """Yield what is wrong with an expression that may use these names and these `vars`.

    `hint` is the fix for any other name.
    """
    if len(text) > LONGEST:
        yield f"An expression holds up to {LONGEST:,} characters. Split it."
        return
    if _steps(text) > MOST_STEPS:
        yield TOO_COSTLY
        return
    try:
        program = _compiled(text)
    except ValueError as error:
        yield f"This is not valid CEL: {_syntax_error(text, str(error))}"
        return
    for name in sorted(names_in(text) - set(names)):
        fix = f"Write vars.{name}." if name in variables else hint or suggest(name, names)
        yield f"The expression is given no '{name}'. {fix}"
    for name in members_in(text, "vars"):
        if name not in variables:
            yield f"There is no shared variable '{name}'. {suggest(name, variables)}"
    for name in program.functions():
        if name.isidentifier() and name not in FUNCTIONS:
            yield f"There is no function '{name}'. {suggest(name, FUNCTIONS)}"


@lru_cache(maxsize=1000)
def _steps(text: str) -> int:
    """About how often an expression's innermost loop may run. The library has no limit of its own.

    Any loop may go over the longest list that is written out, and each `map` may multiply its
    items by how often it uses one.
    """
    code = re.sub(_STRING, '""', text)
    opened: list[tuple[re.Match[str] | None, int]] = []  # a bracket's loop, and its commas
    depth, longest, growth = 0, TYPICAL_LIST, 1
    loops = {code.index("(", loop.start()): loop for loop in _BOUND.finditer(code)}
    for position, character in enumerate(code):
        if character in "([{":
            opened.append((loops.get(position), 0))
            depth = max(depth, sum(loop is not None for loop, _ in opened))
        elif character == "," and opened:
            opened[-1] = opened[-1][0], opened[-1][1] + 1
        elif character in ")]}" and opened:
            loop, commas = opened.pop()
            longest = max(longest, commas + 1)
            if loop and "map" in loop[0].partition("(")[0]:
                growth *= len(re.findall(rf"\b{loop[1]}\b", code[loop.end() : position])) or 1
    return int(longest**depth * growth)


@lru_cache(maxsize=1000)
def _compiled(text: str) -> "Program":
    import cel

    return cel.compile(text)


def _cause(error: Exception) -> str:
    if re.search("No such overload|Undefined variable or function", str(error)):
        return "it mixes types, such as text and numbers"
    return shorten(re.split(r"(?<=\w)\. ", str(error))[0], 200)


def _doubled(value: Any) -> Any:
    match value:
        case dict():
            return {key: _doubled(each) for key, each in value.items()}
        case list() | tuple():
            return [_doubled(each) for each in value]
    return float(value) if type(value) is int and abs(value) < EXACT else value


def _syntax_error(text: str, error: str) -> str:
    code = re.sub(_STRING, '""', text)
    if found := re.search(r"\.\s*(\w*[^\x00-\x7f\W]\w*)", code):
        return f'write a name like this one in brackets, as in vars["{found[1]}"].'
    if not code.isascii():
        return "use plain quotes and punctuation, as on an English keyboard."
    if re.search(r"\b(and|or|not)\b|(?<![=!<>])=(?!=)", code):
        return "write && for 'and', || for 'or', ! for 'not', and == to compare."
    found = re.search(r"<input>:\d+:(\d+): (?:Syntax error: )?(.*?)(?: expecting|\n|$)", error)
    if not found:
        return "it is too deeply nested."
    return f"{shorten(found[2], 100)}, at column {found[1]}."
