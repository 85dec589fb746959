"""Turns what was written into a model, or into problems that each name a line and a fix."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_snake
from pydantic_core import ErrorDetails

from bot.spaces.field_types import ChatIds, Names
from bot.spaces.files import InvalidFileError, Location, Problem, Source
from bot.text import shorten, suggest

M = TypeVar("M", bound=BaseModel)

WANTED = {
    "string_type": "text; put it in quotes",
    "tuple_type": "a list, with '- ' before each entry",
    "dict_type": "keys with values, such as 'name: value'",
    "model_type": "keys with values, such as 'name: value'",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number, in plain digits",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number in plain digits, such as 1500 or 2.5",
}


def validate(model: type[M], source: Source, data: Any, by_hand: bool = True) -> M:
    """Build a model from `data`, or raise `InvalidFileError` with the line of each problem.

    `data` is the source's data, perhaps with names replaced by the templates that they name.
    `by_hand` also checks for values that a person probably did not mean.
    """
    misread = dict(_misreadings(model, source)) if by_hand else {}
    try:
        valid = model.model_validate(data)
    except ValidationError as error:
        errors = [e for e in error.errors() if (*source.location, *e["loc"]) not in misread]
        raise InvalidFileError([*misread.values(), *_problems(model, source, errors)]) from None
    if misread:
        raise InvalidFileError([*misread.values()])
    return valid


def _misreadings(annotation: Any, at: Source) -> Iterator[tuple[Location, Problem]]:
    """Find values that would be misread: a blank as no limit, true as 1, and 50.000 as 50."""
    given, origin, inner = at.data, get_origin(annotation), get_args(annotation)
    keys = given if isinstance(given, dict) else {}
    if annotation in (int, float):
        if fault := _number_fault(given, whole=annotation is int):
            yield at.location, at.problem(f"'{at.location[-1]}' {fault}")
    elif given is None and annotation in (ChatIds | None, Names | None):
        fix = "Give it a list, or leave the key out to allow all."
        yield at.location, at.problem(f"'{at.location[-1]}' is empty. {fix}")
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for key in filter(annotation.model_fields.__contains__, keys):
            yield from _misreadings(annotation.model_fields[key].annotation, at[key])
    elif origin is dict:
        for key in keys:
            yield from _misreadings(inner[1], at[key])
    else:
        for each, entry in product(inner, at.items() if origin is tuple else [at]):
            yield from _misreadings(each, entry)


def _number_fault(given: object, whole: bool) -> str | None:
    match given:
        case None:
            return "is empty. Give it a number, or leave the key out."
        case bool():
            return f"must be a number, not {str(given).lower()}."
        case str() if whole and "." in given:
            return f"must be {WANTED['int_parsing']}."
    return None


def _problems(
    model: type[BaseModel], source: Source, errors: list[ErrorDetails]
) -> Iterator[Problem]:
    explained = [(error, _explain(model, error)) for error in errors]
    meant = {(error["loc"][:-1], text.partition("Did you mean ")[2]) for error, text in explained}
    for error, message in explained:
        location = error["loc"]
        # One mistake is reported once: not also as the key it misspelt, or the list it emptied.
        if error["type"] == "missing" and (location[:-1], f"'{location[-1]}'?") in meant:
            continue
        if error["type"] == "too_short" and error["input"]:
            continue
        at = source
        for step in location:
            at = at[step]
        yield at.problem(message)


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    location, given = error["loc"], error["input"]
    keys = [step for step in location if isinstance(step, str) and step != "[key]"]
    subject = f"'{keys[-1]}'" if keys else "This"
    if keys and isinstance(location[-1], int):
        subject = f"This entry of {subject}"
    match error["type"]:
        case "extra_forbidden" | "invalid_key":
            key = str(location[-1])
            if key.isdigit():
                return f"Unknown key '{key}'. Write a number with no commas in it."
            fix = suggest(key, _keys_at(model, location[:-1]))
            if len(location) > 1 and to_snake(key) in model.model_fields:
                fix += f" If you meant the top-level '{key}', take out its indent."
            return f"Unknown key '{key}'. {fix}"
        case "missing":
            return f"{subject} is missing. Add it."
        case "literal_error":
            choices = re.findall(r"'(.*?)'", error["ctx"]["expected"])
            fix = suggest(str(given), choices)
            if "shared_variables" in location and not fix.startswith("Did"):
                fix += " Write a value as {default: ...}."
            return f"{subject} can't be '{shorten(str(given), 40)}'. {fix}"
        case "too_short" | "string_too_short":
            return f"{subject} is empty. Fill it in."
        case "value_error":
            return f"{subject} is wrong: {error['ctx']['error']}."
        case kind if kind in WANTED:
            return f"{subject} must be {WANTED[kind]}."
    return subject + re.sub(r"^\w+ should", " must", error["msg"]) + "."


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """List the keys of the model at a location, which may include list indexes and dict keys."""
    steps = iter(location)
    for step in steps:
        if field := model.model_fields.get(str(step)):
            model = next(_models_in(field.annotation), model)
            if getattr(field.annotation, "__origin__", None) is dict:
                next(steps, None)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
