"""What comes of a button, a slash command or a message's menu."""

import asyncio
from collections.abc import Sequence
from typing import Any

from adapters.chat import answers, forms, grammar
from adapters.chat.actions import Action
from adapters.chat.desk import FORM_SECONDS, Desk
from adapters.chat.platform import Exchange
from bot.errors import Mistake
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.values import Verdict
from bot.runtime import keys
from bot.text import suggest


async def click(desk: Desk, exchange: Exchange, action_text: str) -> None:
    action = Action.parse(action_text)
    async with desk.answering(exchange):
        if action.verb == "revise":
            return await exchange.show(forms.revise_form(action))
        if action.verb == "edit":
            log = await asyncio.wait_for(desk.log(action.conversation), FORM_SECONDS)
            return await exchange.show(forms.task_form(action, log.state.cards[action.number]))
        await exchange.acknowledge()
        log = await desk.log(action.conversation)
        await log.submit(await _command(desk, exchange, action, log.state), exchange.id)


async def slash(desk: Desk, exchange: Exchange, text: str) -> None:
    """`/greenroom TEXT`."""
    typed, _, rest = text.strip().partition(" ")
    if not typed:
        return await open_form(desk, exchange)
    project, store, place, verb = desk.project, desk.store, exchange.place, grammar.word(typed)
    async with desk.answering(exchange):
        await exchange.acknowledge()
        if verb == "use":
            await _require_admin(desk, exchange)
            answer: str | None = await answers.use(project, store, place, rest.strip())
        else:
            answer = await answers.information(project, store, place, verb)
        if answer is None:
            fix = suggest(typed, ["use", "spaces", "status", "help"])
            raise Mistake(f"There is no command '{typed}'. {fix}")
        await desk.tell(exchange.tell, answer)


async def open_form(
    desk: Desk, exchange: Exchange, space: str = "", topic: str = "", cast: tuple[str, ...] = ()
) -> None:
    project, place = desk.project, exchange.place
    async with desk.answering(exchange):
        name = project.space(space)[0].name if space else await desk.usual_space(place)
        await exchange.show(forms.start_form(project, place, name, topic, cast))


async def fork_from(desk: Desk, exchange: Exchange, message: str) -> None:
    async with desk.answering(exchange):
        async with asyncio.timeout(FORM_SECONDS):
            log = await desk.store.log_in(exchange.place)
            turn: Any = log and await desk.store.redis.hget(keys.posted(log.id), message)
        if not (log and turn):
            raise Mistake("A fork starts from an agent's turn in this thread's latest meeting.")
        action = Action("fork", log.id, int(turn))
        await exchange.show(forms.fork_form(desk.project, action, log.state.space))


async def verdict(
    exchange: Exchange, state: State, review: int, kind: Verdict, note: str = "", choice: int = 0
) -> c.Judge:
    groups = await _groups(exchange, state.space.review.people or ())
    return c.Judge(review, exchange.by, kind, note, choice, groups)


async def _command(desk: Desk, exchange: Exchange, action: Action, state: State) -> c.Command:
    by, number = exchange.by, action.number
    match action.verb:
        case "approve" | "deny":
            policy = desk.project.policy
            groups = await _groups(exchange, policy.approvers)
            return c.Vote(number, by, action.verb == "approve", policy, groups)
        case "go":
            return c.StartCard(number, by)
        case "cancel":
            return c.CancelCard(number, by)
        case "accept":
            return await verdict(exchange, state, number, "accept")
        case "leave":
            return await verdict(exchange, state, number, "leave")
        case verb if verb.startswith("choose"):
            return await verdict(exchange, state, number, "accept", choice=int(verb[-1]))
    if not (command := grammar.control(action.verb, by)):
        raise Mistake("This button is from another version of Greenroom.")
    return command


async def _groups(exchange: Exchange, listed: Sequence[str]) -> tuple[str, ...]:
    """Asks the platform only about someone who is not listed by name."""
    return () if exchange.by.id in listed else await exchange.groups(listed)


async def _require_admin(desk: Desk, exchange: Exchange) -> None:
    admins = desk.project.config.admins
    if admins is not None and exchange.by.id not in admins and not await exchange.groups(admins):
        raise Mistake("Only those under 'admins' in greenroom.yaml may do that.")
