"""The private answers to `/greenroom use`, `spaces`, `status` and `help`."""

from adapters.chat import listings
from adapters.chat.commands.command import Invocation
from adapters.chat.context import ChatContext
from adapters.chat.markdown import brief, literal
from bot.app import Log, lookups, spaces, write_freeze
from bot.app.permissions import Visibility
from bot.meeting.messages import status
from bot.meeting.state import State
from bot.meeting.waits import blocking_request
from bot.text import normalize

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
- `@Greenroom correct the minutes: TEXT`, or `@Greenroom give action 2 to @PERSON`
- *Fork from here*, in a turn's menu, goes on from that turn in a new thread

**This channel**
- `/greenroom spaces` lists the kinds of meeting, and `/greenroom use SPACE` picks one
- `/greenroom space new SENTENCE` drafts a kind of your own
- `/greenroom status` lists the meetings under way, and `inbox` what waits for you anywhere
- `/greenroom search WORDS`, `actions`, `audit` and `export` look back at its meetings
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
    live = await lookups.live_meetings(app, Visibility(request.caller), place.channel_id)
    waiting = [_line(context, log) for log in live if _is_waiting(log.state)]
    running = [_line(context, log) for log in live if not _is_waiting(log.state)]
    lines = [*listings.markdown(waiting, len(waiting)), *listings.markdown(running)]
    default = await spaces.default(app, place)
    heading = f"This channel's space is **{literal(default)}**."
    if by := await write_freeze.frozen_by(app):
        heading += f" **{brief(by, 80)} has frozen all writes.**"
    faults = (brief(fault, 400) for fault in app.project.spaces.bad_edits(default))
    return "\n".join([heading, *faults, *(lines or ["No meeting is under way."])])


def _is_waiting(state: State) -> bool:
    return bool(state.paused or state.ending or blocking_request(state))


def _line(context: ChatContext, log: Log) -> listings.Line:
    state = log.state
    doing = status(state)
    if state.ending:
        doing += ", and a write still needs someone"
    detail = f"{state.space.name} · round {state.round} of {state.rounds} · {doing}"
    return listings.Line(state.start.topic, listings.url_of(context, log), detail)
