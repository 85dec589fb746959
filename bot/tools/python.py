"""Turns a project's plain typed functions into tools."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, TypeVar, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from bot.errors import UserError
from bot.project.config.tools import PythonTools
from bot.text import clip, shorten, suggest, well_formed
from bot.tools.project_modules import import_from
from bot.tools.tool import Result, Tool, failure

T = TypeVar("T")
Function = Callable[..., Any]


def python_tools(name: str, source: PythonTools, folder: Path) -> list[Tool]:
    """Build a tool from each function of a source. Each is a write, unless listed as read-only."""
    return [
        tool.reading_when(source.conditions(reference.partition(":")[2]))
        for reference in source.functions
        for tool in [python_tool(name, reference, folder, True, source.timeout_seconds)]
    ]


def python_tool(source: str, reference: str, folder: Path, write: bool, timeout: float) -> Tool:
    """Build a tool from "module:function". This imports the module, so it can block."""
    module, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), name]):
        raise UserError(f"Write '{reference}' as module:function, such as quotes:latest_price.")
    function = _find(_import(module, folder), name)
    doc = docstring_parser.parse(inspect.getdoc(function) or "")
    try:
        parameters = _parameters(function, {p.arg_name: p.description for p in doc.params})
        schema = parameters.model_json_schema()
    except UserError as cause:
        raise UserError(f"'{reference}' can't be a tool: {cause}") from None
    except Exception as error:  # evaluating an annotation can raise anything
        why = shorten(_describe(error), 200)
        fix = "Use types that JSON can carry, defined or imported at the top of the module."
        raise UserError(f"'{reference}' can't be a tool: {why}\n{fix}") from error

    async def run(arguments: dict[str, Any]) -> Result:
        # In a task, so that a function which ignores its cancellation can't hold up the answer.
        call = asyncio.create_task(_call(function, parameters, arguments))
        try:
            if (await asyncio.wait([call], timeout=timeout))[0]:
                return call.result()
        finally:
            call.cancel()
        late = f"No answer came in {timeout:g} seconds. The call may still take effect."
        return Result("unknown", late, "timeout")

    description = (doc.description or name.replace("_", " ")).strip()
    return Tool(f"{source}.{name}", description, schema, write, run)


def _import(module: str, folder: Path) -> ModuleType:
    try:
        return import_from(folder, module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            path = folder / f"{module.replace('.', '/')}.py"
            raise UserError(f"There is no module '{module}'. Create {path}.") from None
        fix = f"Fix it, so that `import {module}` works in {folder}."
        raise UserError(f"Importing '{module}' raised {_describe(error)}\n{fix}") from error


def _find(module: ModuleType, name: str) -> Function:
    functions: dict[str, Function] = dict(inspect.getmembers(module, inspect.isroutine))
    if name not in functions:
        # The path shows whether a library of the same name was imported instead.
        where = getattr(module, "__file__", None) or module.__name__
        fix = suggest(name, [known for known in functions if not known.startswith("_")])
        raise UserError(f"There is no function '{name}' in {where}. {fix}")
    return functions[name]


def _parameters(function: Function, described: dict[str, str | None]) -> type[BaseModel]:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise UserError("it yields. Return a list instead.")
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise UserError(f"it takes {parameter}. Name each parameter instead.")
        if name not in hints:
            raise UserError(f"'{name}' has no type. Give it one, as in `{name}: str`.")
        about = described.get(name)
        field = Field(alias=name, description=about) if about else Field(alias=name)
        default = ... if parameter.default is parameter.empty else parameter.default
        # Under an alias, a parameter may have a name that pydantic reserves, such as `schema`.
        fields[f"argument_{name}"] = (Annotated[hints[name], field], default)
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


async def _call(function: Function, parameters: type[BaseModel], arguments: object) -> Result:
    """Call the function. Its validators and serializers may block too, so they use threads."""
    try:
        value = await in_daemon_thread(partial(_start, function, parameters, arguments))
        if inspect.isawaitable(value):
            value = await value
        return Result("ok", well_formed(await in_daemon_thread(partial(_as_text, value))))
    except _BadArguments as error:
        return failure("bad_arguments", clip(str(error), 2_000))
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        # If it was `run` that cancelled us, it has gone, and nobody reads this.
        return failure("tool_error", _describe(error))


class _BadArguments(Exception):
    """The arguments are not valid. A `ValidationError` could also come from the function."""


def _start(function: Function, parameters: type[BaseModel], arguments: object) -> Any:
    try:
        # As JSON, where even a strict model takes a string for a date.
        valid = parameters.model_validate_json(to_json(arguments))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise _BadArguments(f"Bad arguments. {'; '.join(faults)}") from None
    bound = inspect.signature(function).bind_partial()
    bound.arguments.update((field.removeprefix("argument_"), value) for field, value in valid)
    return function(*bound.args, **bound.kwargs)


def _as_text(value: object) -> str:
    try:
        return value if isinstance(value, str) else to_json(value, fallback=str).decode()
    except ValueError:  # the function has done its work, so this mustn't look like a failure
        return repr(value)


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """Run `work` in a daemon thread. Unlike an executor's thread, it can't keep us from exiting."""
    future: Future[T] = Future()

    def settle() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except StopIteration:  # asyncio's futures refuse it, and would never finish
                future.set_exception(RuntimeError("The function raised StopIteration"))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return await asyncio.wrap_future(future)


def _describe(error: BaseException) -> str:
    return well_formed(f"{type(error).__name__}: {error}".removesuffix(": "))
