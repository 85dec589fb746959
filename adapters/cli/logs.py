"""Every log line, ours or a library's: with no secrets, and with nothing that anyone said."""

import logging
import sys
import traceback
from collections.abc import Iterator
from errno import errorcode
from functools import partial

import structlog
from structlog.dev import ConsoleRenderer, plain_traceback
from structlog.stdlib import ProcessorFormatter
from structlog.typing import EventDict, Processor

from bot.project import Project

OURS = ("adapters", "bot")
LEFT_OUT = "[the rest is left out, as it may quote a message; GREENROOM_LOG_TEXT=true shows it]"


def set_up_logging(project: Project, service: bool = False) -> None:
    """Sets up the log: JSON lines for a service with no terminal, and plain text otherwise."""
    project.config  # noqa: B018  # a broken config is reported now, and not from within a log line
    stamps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*stamps, ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    plain = ConsoleRenderer(colors=False, exception_formatter=plain_traceback)
    with_text = project.settings.greenroom_log_text
    processors: list[Processor] = [
        structlog.processors.format_exc_info if with_text else _without_text,
        ProcessorFormatter.remove_processors_meta,
        partial(_without_secrets, project),
        structlog.processors.JSONRenderer() if service and not sys.stderr.isatty() else plain,
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(ProcessorFormatter(processors=processors, foreign_pre_chain=stamps))
    handler.setLevel(project.settings.greenroom_log_level.upper())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(service)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO if service else logging.WARNING)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # we report its failures ourselves


def _without_text(_: object, __: str, line: EventDict) -> EventDict:
    """Removes exceptions' messages and libraries' values, since either may quote a message."""
    record: logging.LogRecord = line["_record"]
    if record.name.partition(".")[0] not in OURS:
        line.update(event=_fixed_words(record), source=f"{record.filename}:{record.lineno}")
    match line.pop("exc_info", None):
        case BaseException() as error:
            pass
        case (_, error, _):
            pass
        case wanted:
            error = sys.exception() if wanted else None
    if error:
        line["exception"] = "\n".join(_trace(error, set()))
    return line


def _fixed_words(record: logging.LogRecord) -> str:
    """The start of a library's line, as far as it is a literal in the library's own source.

    Some libraries fill in their values before they log, so `record.msg` is not always a template.
    """
    message = str(record.msg)
    literals = (
        constant
        for frame, number in traceback.walk_stack(None)
        if (frame.f_code.co_filename, number) == (record.pathname, record.lineno)
        for constant in frame.f_code.co_consts
        if isinstance(constant, str) and message.startswith(constant)
    )
    words = max(literals, key=len, default="")
    if words == message:
        return message
    if not any(map(str.isalpha, words)):
        values = (record.msg, *(record.args if isinstance(record.args, tuple) else ()))
        errors = "".join(
            f" ({type(each).__name__})" for each in values if isinstance(each, Exception)
        )
        level = "a warning" if record.levelno < logging.ERROR else "an error"
        words = f"The library {record.name} reported {level}{errors} in {record.funcName} "
    return words + LEFT_OUT


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    """The types and the places, innermost cause first."""
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for inner in (cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())):
        if inner and id(inner) not in seen:
            yield from _trace(inner, seen)
    for frame, number in traceback.walk_tb(error.__traceback__):
        yield f"  {frame.f_code.co_filename}:{number} in {frame.f_code.co_name}"
    code = errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
    yield type(error).__name__ + (f" ({code})" if code else "")


def _without_secrets(project: Project, _: object, __: str, line: EventDict) -> EventDict:
    """Hides secrets. It runs before rendering, whose escapes would disguise one."""
    hide = project.secrets.hide_in_error
    return {
        name: value if isinstance(value, int | float | None) else hide(str(value))
        for name, value in line.items()
    }
