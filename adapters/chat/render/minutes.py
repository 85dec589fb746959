"""The minutes as posts, a due action's reminder, and the links to earlier meetings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from adapters.chat.markdown import MessageLimits, brief, pieces, titled_link
from adapters.chat.markdown.card_size import CARD_SIZE, first_that_fit
from adapters.chat.platform import File, Platform, Post
from adapters.chat.render.language import translator_of
from adapters.chat.render.requests import buttons_of
from adapters.chat.render.turns import spoken
from bot.app import Log
from bot.dates import day
from bot.meeting import events as e
from bot.meeting.messages import without_done_token
from bot.meeting.minutes import Link
from bot.meeting.modes import mode_of
from bot.meeting.results import corrections
from bot.meeting.state import State
from bot.meeting.values import MINUTES_WRITER, EarlierMinutes
from bot.meeting.waits.correction import Correction

EXCERPT_CHARACTERS = 400
FILE_CHARACTERS = 3000


class MinutesPosts(NamedTuple):
    """The minutes in their thread, a long deliverable's file, and their start for the channel."""

    posts: tuple[Post, ...]
    file: Post | None
    excerpt: Post


def minutes_posts(
    log: Log, event: e.MinutesWritten | e.MinutesCorrected, limits: MessageLimits, link: Link
) -> MinutesPosts:
    """A version of the minutes. Its last post has the button that corrects it."""
    state, tr, file = log.state, translator_of(log.state), None
    version = state.results.version_of(event)
    text = without_done_token(corrections.signed(state, version, link, tr), tr)
    start = "".join(pieces(text, replace(limits, chars=EXCERPT_CHARACTERS))[:1])
    is_deliverable = mode_of(state.space).has_deliverable
    if is_deliverable and len(text) > FILE_CHARACTERS:
        file = Post(tr("The whole deliverable:"), file=File("deliverable.md", text.encode()))
    posts = spoken(state, MINUTES_WRITER, f"{start}\n\n…" if file else text, limits)
    if posts and not is_deliverable:
        posts[-1] = replace(posts[-1], buttons=buttons_of(log.id, Correction(state, version)))
    excerpt = Post(f"{tr('**Minutes**')} · {brief(state.start.topic, 100)}\n\n{start}")
    return MinutesPosts(tuple(posts), file, excerpt)


def reminder(state: State, due: e.ActionFellDue) -> Post:
    """It pings only someone who took the action, or was given it by a person."""
    tr, text = translator_of(state), brief(state.results.actions[due.number - 1].text, 400)
    if due.owner:
        line = tr("Your action {number} is due: {text}", number=due.number, text=text)
        return Post(f"⏰ {line}", ping=(due.owner.id,))
    line = tr("Action {number} is due, and nobody has it: {text}", number=due.number, text=text)
    return Post(f"⏰ {line}")


def recalled(state: State, meetings: Sequence[EarlierMinutes], platform: Platform) -> Post:
    """Each meeting's date and topic. One from another platform has no link."""
    tr = translator_of(state)
    lines = first_that_fit(
        (
            f"- {day(each.time, state.start.zone)} · "
            + titled_link(each.topic, platform.link(each.place, each.message) if is_here else "")
            for each in meetings
            for is_here in [each.place.platform == platform.name and each.message]
        ),
        CARD_SIZE,
    )
    if more := len(meetings) - len(lines):
        lines.append("\n" + tr("And {count} more.", count=more))
    return Post("\n".join(["📚 " + tr("Recalled from earlier meetings:"), *lines]))
