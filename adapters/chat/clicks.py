"""What comes of a button, a slash command or a message's menu."""

import asyncio
from typing import Any

from adapters.chat import experiments, forms, grammar
from adapters.chat.actions import Action
from adapters.chat.desk import FORM_SECONDS, Desk
from adapters.chat.experiment_threads import HALT
from adapters.chat.platform import Exchange, Form
from adapters.chat.request import Request
from adapters.chat.verbs import VERBS
from bot import keys
from bot.errors import Mistake
from bot.meeting import approvals
from bot.meeting import commands as c
from bot.meeting.reviews import must_be_a_critic
from bot.meeting.state import State
from bot.meeting.values import Person, Verdict
from bot.text import suggest


async def click(desk: Desk, exchange: Exchange, action_text: str) -> None:
    action = Action.parse(action_text)
    async with desk.answering(exchange):
        if form := await _form(desk, exchange, action):
            return await exchange.show(form)
        await exchange.acknowledge()
        if action.verb == HALT:
            return await experiments.stop_clicked(desk, exchange, action.conversation)
        log = await desk.log(action.conversation)
        if action.verb == "read":
            return await desk.tell(
                exchange.tell, await _held_turn(desk, exchange.by, log.state, action.number)
            )
        await log.submit(await _command(desk, exchange, action, log.state), exchange.id)


async def slash(desk: Desk, exchange: Exchange, text: str) -> None:
    """`/greenroom TEXT`."""
    if not text.strip():
        return await open_form(desk, exchange)
    typed, *rest = desk.project.secrets.hide(text).split(maxsplit=1)
    async with desk.answering(exchange):
        await exchange.acknowledge()
        if not (verb := VERBS.get(grammar.word(typed))):
            raise Mistake(f"There is no command '{typed}'. {suggest(typed, VERBS)}")
        request = Request(exchange.id, exchange.place, exchange.by, "".join(rest).strip())
        await desk.tell(exchange.tell, await verb.answer(desk, request))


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
    desk: Desk,
    by: Person,
    state: State,
    review: int,
    kind: Verdict,
    note: str = "",
    choice: int = 0,
) -> c.Judge:
    groups = await desk.groups(state.place, by, state.space.review.people or ())
    return c.Judge(review, by, kind, note, choice, groups)


async def _form(desk: Desk, exchange: Exchange, action: Action) -> Form | None:
    """For a button that opens one. Someone who could not submit it is told so at once."""
    if action.verb == "revise":
        return forms.revise_form(action)
    if action.verb not in ("edit", "deny", "amend"):
        return None
    async with asyncio.timeout(FORM_SECONDS):
        state = (await desk.log(action.conversation)).state
        if action.verb == "edit":
            return forms.task_form(action, state.cards[action.number])
        use = approvals.waiting(state, action.number)
        standing = await desk.standing(exchange.by, state, use.id)
    if action.verb == "deny":
        approvals.may_deny(state, use.id, standing)
        return forms.deny_form(action)
    approvals.listing(state, use, standing)
    return forms.arguments_form(action, use)


async def _held_turn(desk: Desk, by: Person, state: State, number: int) -> str:
    must_be_a_critic(state, by, await desk.groups(state.place, by, state.space.review.people or ()))
    if (breach := state.breaches[number]).ruling or breach.event.turn is None:
        raise Mistake("This is no longer waiting for an answer.")
    return state.text(breach.event.turn)


async def _command(desk: Desk, exchange: Exchange, action: Action, state: State) -> c.Command:
    by, number = exchange.by, action.number
    match action.verb:
        case "approve":
            return c.Approve(number, await desk.standing(by, state, number))
        case "worked" | "failed":
            return c.Confirm(
                number, await desk.standing(by, state, number), action.verb == "worked"
            )
        case "again":
            return c.RunAgain(number, await desk.standing(by, state, number))
        case "allow" | "refuse":
            groups = await desk.groups(state.place, by, state.space.review.people or ())
            return c.RuleOn(number, by, action.verb == "allow", groups)
        case "go":
            return c.StartCard(number, by)
        case "cancel":
            return c.CancelCard(number, by)
        case "accept":
            return await verdict(desk, by, state, number, "accept")
        case "leave":
            return await verdict(desk, by, state, number, "leave")
        case verb if verb.startswith("choose"):
            return await verdict(desk, by, state, number, "accept", choice=int(verb[-1]))
    if not (command := grammar.control(action.verb, by)):
        raise Mistake("This button is from another version of Greenroom.")
    return command
