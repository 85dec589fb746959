"""One role's answer on its own, and the meeting that a person convenes on a quick answer."""

from contextlib import suppress
from dataclasses import replace

from bot.app import meetings, spaces
from bot.app.application import App
from bot.app.permissions import Caller
from bot.errors import RefusedError, UserError
from bot.meeting import events as e
from bot.meeting import proposed_meetings
from bot.meeting.state import State
from bot.meeting.values import Person, Place, Quote, Reading
from bot.meeting_setup import TOPIC_CHARACTERS, Plan, plan, task_for
from bot.project import Project
from bot.project.config import DEFAULT_SPACE
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Act, Role, Space
from bot.storage.log import Log
from bot.text import named, normalize, start_and_end

ASK = "ask"
TALK_CHARACTERS = 20_000
# What a role that answers alone keeps of its space.
_KEPT = (
    *("name", "background", "rule_sets", "shared_variables", "supervisor"),
    *("review", "ask_person", "language", "prompts", "recall", "channels"),
)


def plan_answer(
    project: Project,
    name: str,
    question: str,
    *,
    by: Person,
    place: Place,
    usual_space: str,
    reading: Reading | None = None,
) -> Plan | None:
    """Plans one answer from the role of this name. None if there is no such role.

    The role keeps its space's rules, budget and channels, and may only read.
    """
    if not (found := _find_role(project, name, place, usual_space)):
        return None
    space, role = found
    tools = space.acts[0].tools if space.acts else None
    alone = Space(
        **{key: getattr(space, key) for key in _KEPT},
        mode="assistant",
        roles=(role,),
        acts=(Act(name="answer", tools=tools, writes=0),),
        limits=space.limits.model_copy(update={"rounds": 1}),
    )
    planned = plan(project, alone, place, by, question, reading=reading)
    return replace(planned, task=task_for(space, place))


async def convene(app: App, caller: Caller, log: Log, turn: int, once: str | None) -> Log:
    """Starts the meeting that a turn proposes, or else the channel's, on the talk so far."""
    project, state = await spaces.project_in(app, log.state.place), log.state
    earlier = await app.store.log_in(state.place)
    if earlier and not earlier.state.ending:
        raise RefusedError("A meeting is under way here. Stop it, or start this one elsewhere.")
    if proposal := state.offers.proposals.get(turn):
        home = project.spaces.get(state.space.name)
        space = proposed_meetings.meeting_of(state.space, proposal.roles)
    else:
        home = project.spaces.get(await spaces.default(app, state.place))
        space = home = project.spaces.get(DEFAULT_SPACE) if home.is_quick else home
    topic, background = _topic(state), _background(state)
    planned = plan(project, space, state.place, caller.person, topic, background=background)
    planned = replace(planned, task=task_for(home, state.place))
    if not (started := await meetings.start(app, caller, planned, once=once, after=earlier)):
        raise RefusedError("Another meeting has just started here.")
    return started


def _find_role(project: Project, name: str, place: Place, usual: str) -> tuple[Space, Role] | None:
    """In the channel's space, then in the others, and then among the roles that no space has."""
    homes = []
    for each in sorted(project.spaces.names, key=lambda each: normalize(each) != normalize(usual)):
        with suppress(UserError):  # `check` reports the broken ones
            space = project.spaces.get(each)
            if role := named(name, space.roles, lambda role: role.name):
                homes.append((space, role))
    if homes:  # one that this place may not use is refused when it is planned
        return next((each for each in homes if place.may_use(each[0].channels)), homes[0])
    return (project.spaces.get(ASK), role) if (role := project.role(name)) else None


def _topic(state: State) -> str:
    """The first question and, as the talk may have moved on, the last."""
    just_answer = PromptTemplates(state.space, state.start.topic)("just_answer")
    asked = [
        x.text for x in state.history.items if isinstance(x, e.Asked) and x.text != just_answer
    ]
    return start_and_end("\n\n".join([state.start.topic, *asked[-1:]]), TOPIC_CHARACTERS)


def _background(state: State) -> tuple[Quote, ...]:
    quotes, lines = list[Quote](), [f"{state.start.by.name}: {state.start.topic}"]
    for item in state.history.items:
        match item:
            case e.ReadingFinished():
                quotes += item.quotes
            case e.Replied(by, text) | e.Asked(by, text):
                lines.append(f"{by.name}: {text}")
            case e.Spoke(turn, text) if turn not in state.offers.proposals:
                lines.append(f"{state.turns[turn].speaker}: {text}")
    talk = Quote("the talk so far", start_and_end("\n\n".join(lines), TALK_CHARACTERS))
    return (*quotes, talk) if len(lines) > 1 else tuple(quotes)
