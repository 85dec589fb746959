"""The ways in which a meeting waits for a person. A file here gives its `Request` as `KIND`."""

from importlib import import_module
from pkgutil import iter_modules

from bot.errors import RefusedError
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.waits.request import Request

_MODULES = [import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__)]
KINDS: list[type[Request]] = sorted(
    (module.KIND for module in _MODULES if hasattr(module, "KIND")), key=lambda kind: kind.order
)


def pending_requests(state: State) -> list[Request]:
    """All that people have yet to answer."""
    return [kind(state, number) for kind in KINDS for number in kind.pending(state)]


def blocking_request(state: State) -> Request | None:
    """The first request that the meeting can't go on without."""
    return next((request for request in pending_requests(state) if request.status), None)


def requests_opened_by(state: State, event: e.Event) -> list[Request]:
    """The requests that an event makes."""
    return [kind(state, number) for kind in KINDS for number in kind.opened_by(state, event)]


def request_at(key: str, state: State) -> Request:
    """The request that has this `key`."""
    name, _, number = key.partition(":")
    return next(kind for kind in KINDS if kind.kind == name)(state, int(number))


def request_with(choice: str, state: State, number: int) -> Request:
    """The request of that number, of the kind that has a choice with this code."""
    for kind in KINDS:
        if choice.rstrip("0123456789") in kind.codes:
            return kind(state, number)
    raise RefusedError("This button is from another version of Greenroom.")


def has_form(choice: str) -> bool:
    """Whether the choice with this code has a form to fill in."""
    return any(choice in kind.form_codes for kind in KINDS)


def phase(state: State) -> str:
    """What the meeting is doing, in a word. While it waits for a person: the request's kind."""
    if state.ending:
        return "ended"
    if state.paused:
        return "paused"
    if state.inbox.thread_wanted:
        return "posting"
    if state.inbox.unread:
        return "reading"
    if request := blocking_request(state):
        return request.kind
    is_at_work = state.turns.open or state.unfinished or state.rules.held or state.inbox.questions
    return "waiting" if state.incident.wait and not is_at_work else "running"
