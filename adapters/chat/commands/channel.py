"""The private answers to `/greenroom use`, `spaces`, `status` and `help`."""

from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief, literal
from bot.app import conversations, requests, spaces
from bot.meeting.messages import status
from bot.text import normalize

LATEST = 30  # of each task's meetings, `status` looks at this many

HELP = """\
**Ask, or start a meeting**
- `@Greenroom TOPIC` uses this channel's space, in a thread
- `@Greenroom ask: QUESTION` or `@Greenroom ROLE: QUESTION` gets one answer
- `@Greenroom SPACE: TOPIC` holds a meeting such as `council`, `task-card` or `debate`
- `/greenroom` opens a form

**In its thread**
- Reply, and the next speaker reads it
- `@Greenroom pause`, `resume`, `stop` or `set NAME=VALUE`
- After the end: `@Greenroom QUESTION`, `@Greenroom ROLE: QUESTION` or `@Greenroom continue`
- *Fork from here*, in a turn's menu, goes on from that turn in a new thread

**This channel**
- `/greenroom spaces` lists the kinds of meeting, and `/greenroom use SPACE` picks one
- `/greenroom space new SENTENCE` drafts a kind of your own
- `/greenroom status` lists the meetings under way
- `/greenroom vars` lists its variables, and `/greenroom set NAME=VALUE` sets one
- `/greenroom memory`, `knowledge` and `schedule` show what it remembers, reads and starts by itself
- `@Greenroom knowledge add BASE`, with files attached, adds documents
- `/greenroom experiment` compares variants of a space, and `/greenroom usage` shows the spend
- `/greenroom freeze` blocks all writes, everywhere, until `/greenroom unfreeze`"""


async def guide(context: ChatContext, request: Invocation) -> str:
    """The answer to `help`."""
    return HELP


async def use(context: ChatContext, request: Invocation) -> str:
    """Sets the channel's default space."""
    space = await spaces.make_default(context.app, request.caller, request.text)
    return f"This channel's meetings are now **{literal(space.name)}**."


async def list_spaces(context: ChatContext, request: Invocation) -> str:
    """Lists the spaces that this channel may use."""
    app, place = context.app, request.caller.place
    default = normalize(await spaces.default(app, place))
    lines = []
    for space in spaces.usable(await spaces.project_in(app, place), place):
        mark = " (default here)" if normalize(space.name) == default else ""
        about = brief(space.description or ", ".join(space.cast), 200)
        lines.append(f"- **{literal(space.name)}**{mark}: {about}")
    return "\n".join(lines)


async def under_way(context: ChatContext, request: Invocation) -> str:
    """The answer to `status`: the channel's space, any freeze, and its unfinished meetings."""
    app, place = context.app, request.caller.place
    lines = [
        f"- {brief(state.start.topic, 80)} · {literal(state.space.name)} · "
        f"round {state.round} of {state.rounds} · {brief(status(state), 100)}"
        async for log in conversations.every_log(app, place.channel_id, LATEST)
        if not (state := log.state).ending
    ]
    default = await spaces.default(app, place)
    heading = f"This channel's space is **{literal(default)}**."
    if by := await requests.frozen_by(app):
        heading += f" **{brief(by, 80)} has frozen all writes.**"
    faults = (brief(fault, 400) for fault in app.project.spaces.bad_edits(default))
    return "\n".join([heading, *faults, *(lines or ["No meeting is under way."])])
