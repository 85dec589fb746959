"""Where everything that people do in chat arrives. It appends to a log, answers, and returns."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from redis.exceptions import RedisError

from adapters.chat import answers, forms, grammar
from adapters.chat.actions import Action
from adapters.chat.cards import brief
from adapters.chat.markdown import literal, pieces
from adapters.chat.platform import Answers, Exchange, Heard, Platform, Post, Trouble
from bot.errors import Mistake, Refused
from bot.meeting import commands as c
from bot.meeting.values import Place, Reading
from bot.project import Project
from bot.runtime import keys
from bot.runtime.log import Log
from bot.runtime.starting import DEFAULT_SPACE, Plan, default_space, plan
from bot.runtime.store import Store
from bot.spaces.variables import read_values
from bot.text import suggest

Tell = Callable[[str], Awaitable[None]]

REMEMBER_SECONDS = 24 * 3600  # longer than any platform goes on redelivering
HEARING_ATTEMPTS = 30
FORM_SECONDS = 1  # a form can be opened only within 3 s
NO_TOPIC = "What should we make of this?"
UNCONFIRMED = "Greenroom's storage did not answer, so that may not have worked. Please try again."


@dataclass(frozen=True)
class Desk:
    project: Project
    store: Store
    platform: Platform

    async def has_meeting(self, place: Place) -> bool:
        return await self.store.conversation_in(place) is not None

    async def heard(self, heard: Heard, tell: Tell) -> None:
        """Raises if Redis is away, so that the platform can send the message again."""
        handled = keys.note(f"handled:{heard.place.channel_id}:{heard.id}")
        if await self.store.redis.exists(handled):
            return
        try:
            answer = await self._hear(replace(heard, text=self.project.secrets.hide(heard.text)))
        except Mistake as mistake:
            answer = self._explained(mistake)
        if await self.store.redis.set(handled, 1, nx=True, ex=REMEMBER_SECONDS) and answer:
            await self._tell(tell, answer)

    async def heard_once(self, heard: Heard, tell: Tell) -> None:
        """For a platform that never sends a message again: waits out a restart of Redis."""
        for _ in range(HEARING_ATTEMPTS):
            with suppress(RedisError):
                return await self.heard(heard, tell)
            await asyncio.sleep(1)
        if heard.mentioned:
            await self._tell(tell, UNCONFIRMED)
        return None

    async def when_changed(
        self, name: str, value: str, act: Callable[[], Awaitable[object]]
    ) -> None:
        """Acts unless a replica has lately done so for the same value."""
        if await self.store.redis.get(keys.note(name)) != value:
            await act()
            await self.store.redis.set(keys.note(name), value, ex=30 * REMEMBER_SECONDS)

    async def thread_deleted(self, place: Place) -> None:
        if log := await self.store.log_in(place):
            with suppress(Refused):
                await log.submit(c.Stop(None, "Its thread was deleted."))

    async def clicked(self, exchange: Exchange, action_text: str) -> None:
        action = Action.parse(action_text)
        async with self._answering(exchange):
            if action.verb == "revise":
                return await exchange.show(forms.revise_form(action))
            await exchange.acknowledge()
            command = await self._command_for(action, exchange)
            await (await self._log(action)).submit(command, exchange.id)

    async def commanded(self, exchange: Exchange, text: str) -> None:
        """`/greenroom TEXT`."""
        verb, _, rest = text.strip().partition(" ")
        if not verb:
            return await self.open_form(exchange)
        async with self._answering(exchange):
            await exchange.acknowledge()
            if grammar.word(verb) == "use":
                await self._require_admin(exchange)
                answer = await answers.use(self.project, self.store, exchange.place, rest.strip())
            elif not (answer := await self._information(grammar.word(verb), exchange.place)):
                fix = suggest(verb, ["use", "spaces", "status", "help"])
                raise Mistake(f"There is no command '{verb}'. {fix}")
            await self._tell(exchange.tell, answer)

    async def open_form(
        self, exchange: Exchange, space: str = "", topic: str = "", cast: tuple[str, ...] = ()
    ) -> None:
        async with self._answering(exchange):
            name = self.project.space(space)[0].name if space else await self.usual(exchange.place)
            await exchange.show(forms.start_form(self.project, exchange.place, name, topic, cast))

    async def usual(self, place: Place) -> str:
        """The channel's space or, if Redis is slow, a stand-in that the person can change."""
        with suppress(TimeoutError, RedisError):
            async with asyncio.timeout(FORM_SECONDS):
                return await default_space(self.project, self.store, place)
        return DEFAULT_SPACE

    async def submitted(self, exchange: Exchange, action_text: str, given: Answers) -> None:
        action = Action.parse(action_text)
        typed = "".join(given.get("note") or given.get("topic") or [])
        async with self._answering(exchange, typed):
            if action.verb == "revise":
                await exchange.acknowledge()
                note = self.project.secrets.hide(typed)
                command = c.Judge(action.number, exchange.by, "revise", note)
                await (await self._log(action)).submit(command, exchange.id)
            elif planned := await self._plan_from(exchange, given, typed):
                await exchange.acknowledge()
                await self._convene(planned, exchange)
                await self._tell(exchange.tell, "Your meeting has begun.")

    async def _hear(self, heard: Heard) -> str | None:
        log = await self.store.log_in(heard.place)
        if log and log.has(heard.id):
            return None
        reading = Reading(heard.id) if heard.has_files else None
        if not heard.mentioned:
            if log:
                await log.submit(c.Reply(heard.by, heard.text, reading), heard.id)
            return None
        if command := grammar.control(heard.text, heard.by):
            if not log:
                raise Mistake("There is no meeting here. Say that in a meeting's thread.")
            await log.submit(command, heard.id)
            return None
        if not (heard.text or reading or (heard.in_thread and not log)):
            return answers.HELP
        if answer := await self._information(grammar.word(heard.text), heard.place):
            return answer
        if log and not self._starts_anew(heard, log):
            await log.submit(c.Ask(heard.by, heard.text or NO_TOPIC, reading), heard.id)
            return None
        name, topic = grammar.space_and_topic(heard.text, self.project.library.spaces)
        name = name or await default_space(self.project, self.store, heard.place)
        reading = Reading(heard.id, thread=True) if heard.in_thread else reading
        topic = topic or (NO_TOPIC if reading else "")
        planned = plan(self.project, self.project.space(name)[0], heard.place, heard.by, topic)
        if not await planned.open(self.store, reading, heard.id, after=log):
            return await self._hear(heard)  # another delivery or mention got there first
        return None

    def _starts_anew(self, heard: Heard, log: Log) -> bool:
        name, _ = grammar.addressed(heard.text)
        is_space = self.project.library.spaces.has(name) and not log.state.space.role(name)
        return is_space and log.state.ending is not None

    async def _information(self, verb: str, place: Place) -> str:
        match verb:
            case "help":
                return answers.HELP
            case "spaces":
                return await answers.spaces(self.project, self.store, place)
            case "status":
                return await answers.overview(self.project, self.store, place)
        return ""

    async def _command_for(self, action: Action, exchange: Exchange) -> c.Command:
        by = exchange.by
        match action.verb:
            case "approve" | "deny":
                policy = self.project.policy
                listed = by.id in policy.approvers
                groups = () if listed else await exchange.groups(policy.approvers)
                return c.Vote(action.number, by, action.verb == "approve", policy, groups)
            case "accept":
                return c.Judge(action.number, by, "accept")
            case "leave":
                return c.Judge(action.number, by, "leave")
        if not (command := grammar.control(action.verb, by)):
            raise Mistake("This button is from another version of Greenroom.")
        return command

    async def _plan_from(self, exchange: Exchange, given: Answers, topic: str) -> Plan | None:
        """Each mistake is shown at the field that it is in."""
        cast_key = next((key for key in given if key.startswith("cast")), "cast")
        lines = [line for line in "".join(given.get("variables", [])).splitlines() if line.strip()]
        field = "space"
        try:
            space, _ = self.project.space(given["space"][0])
            field = cast_key
            cast = space.seat(given.get(cast_key, [])).cast
            field = "variables"
            read_values(space.shared_variables, lines)
            field = "topic"
            return plan(self.project, space, exchange.place, exchange.by, topic, cast, lines)
        except Mistake as mistake:
            await exchange.object_to(field, self.project.secrets.hide_in_error(str(mistake)))
            return None

    async def _convene(self, planned: Plan, exchange: Exchange) -> None:
        """A form has no message of its own, so the thread opens under one of ours."""
        started, place = planned.started, exchange.place
        log = await self.store.log_in(place)
        if log and not log.state.ending:
            raise Mistake("A meeting is under way here. Stop it, or start this one elsewhere.")
        by, space = brief(started.by.name, 80), literal(started.space.name)
        root = Post(f"{by} convened **{space}**: {brief(started.topic, 700)}")
        message = await self.platform.post(place, root, exchange.id)
        place = self.platform.under(place, message)
        planned = replace(planned, started=replace(started, place=place))
        if not await planned.open(self.store, once=message, after=log):
            raise Mistake("Another meeting has just started here.")

    async def _require_admin(self, exchange: Exchange) -> None:
        admins = self.project.config.admins
        if (
            admins is not None
            and exchange.by.id not in admins
            and not await exchange.groups(admins)
        ):
            raise Mistake("Only those under 'admins' in greenroom.yaml may do that.")

    async def _log(self, action: Action) -> Log:
        log = await self.store.log(action.conversation)
        if not log.length:
            raise Mistake("This meeting is no longer stored.")
        return log

    @asynccontextmanager
    async def _answering(self, exchange: Exchange, typed: str = "") -> AsyncIterator[None]:
        """Whatever goes wrong, the person is told, and gets back what they typed."""
        try:
            yield
        except (Mistake, Trouble, RedisError) as error:
            said = UNCONFIRMED if isinstance(error, RedisError) else self._explained(error)
            await self._tell(
                exchange.tell, f"{said}\n\nYou wrote: {literal(typed)}" if typed else said
            )

    def _explained(self, error: Exception) -> str:
        text = self.project.secrets.hide_in_error(str(error))
        text = text.replace(f"{self.project.folder}/", "")
        return "\n".join(map(literal, text.splitlines()))

    async def _tell(self, tell: Tell, text: str) -> None:
        with suppress(Trouble):  # there is no other way left to reach them
            for piece in pieces(text, self.platform.dialect):
                await tell(piece)
