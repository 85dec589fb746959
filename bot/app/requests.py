"""Answering what a meeting asks of people."""

from contextlib import suppress

from bot.app import quick_answers
from bot.app.application import App
from bot.app.permissions import Caller
from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting.values import NO_POLICY, Policy
from bot.meeting.waits import request_with
from bot.meeting.waits.offer import CONVENING
from bot.meeting.waits.request import Choice, Request
from bot.storage import freeze
from bot.storage.log import Log


def policy_for(app: App, request: Request) -> Policy:
    """Who may approve the request's write, as the config stands now."""
    approvals = app.project.config.approvals
    return approvals.for_meeting(request.state, request.tool) if request.tool else NO_POLICY


async def look_at(app: App, caller: Caller, request: Request, code: str) -> Choice:
    """A choice, with its form or the text that it reveals, if the caller may make it now."""
    request.check(code, await _responder(app, caller, request))
    if not (choice := next((each for each in request.choices() if each.code == code), None)):
        raise RefusedError("This card has just changed. Try again.")
    return choice


async def waits_for(app: App, caller: Caller, request: Request) -> bool:
    """Whether the caller could make the request's first choice now, such as to approve."""
    with suppress(RefusedError):
        return bool(await look_at(app, caller, request, request.choices()[0].code))
    return False


async def respond(
    app: App,
    caller: Caller,
    log: Log,
    *,
    code: str,
    number: int,
    fields: dict[str, str] | None = None,
    once: str | None = None,
) -> Log | None:
    """Answers a request with one of its choices. Raises `RefusedError` if that can't be taken.

    Returns the new meeting, if the choice starts one.
    """
    request, started = request_with(code, log.state, number), None
    responder = await _responder(app, caller, request)
    if code in CONVENING and not (once and log.has(once)):
        request.check(code, responder)
        started = await quick_answers.convene(app, caller, log, number, once)
    typed = {key: app.project.secrets.hide(text) for key, text in (fields or {}).items()}
    await log.submit(c.Respond(code, number, responder, typed), once)
    return started


async def _responder(app: App, caller: Caller, request: Request) -> c.Responder:
    policy = NO_POLICY
    if request.tool:
        policy = await freeze.policy_now(app.project, app.store, request.state, request.tool)
    return c.Responder(caller.person, policy, await caller.groups_among(request.listed(policy)))
