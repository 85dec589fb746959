"""Holds what the doubles saw against each promise. Each check gives (promise, what broke it)."""

import re
from collections import Counter, defaultdict

from bot.meeting import events as e
from bot.meeting.steps import is_busy
from bot.meeting.waits import phase
from tests.chaos.redis_servers import FOLLOW_SECONDS
from tests.chaos.scenes import Scene
from tests.chaos.story import ROUNDS, SPEAKERS, TICKET, TURN

# A stopped or dead process can't acknowledge a click in time, and its person clicks again.
EXCUSED = re.compile(r"in 3 s|expired_trigger_id")


def ending(meeting):
    chat, ending = meeting.chat, meeting.ending
    if not ending and not meeting.left_waiting:
        yield "endings", f"{meeting} has neither ended nor waits on a person"
    at_cap = meeting.channel == chat.capped and "monthly cap" in (ending or "")
    if ending and not re.search("is complete|has resolved", ending) and not at_cap:
        yield "endings", f"{meeting} ended with: {ending}"
    shown = (post.buttons for post in meeting.posts)
    if ending and (live := [buttons for buttons in shown if buttons not in ([], ["Correct"])]):
        yield "cards", f"{meeting} has ended, and still shows {live}"


def turns(meeting):
    """The model knows which turns each one followed, and the thread has to agree."""
    posts = [post for post in meeting.posts if post.author in SPEAKERS]
    shown = [TURN.search(post.text)[0] for post in posts]
    for place, turn in enumerate(shown):
        earlier = iter(shown[:place])
        if not all(seen in earlier for seen in meeting.saw[turn]):
            yield "turns", f"{meeting}: {turn} followed {meeting.saw[turn]}, not {shown[:place]}"
    speakers, rounds = [post.author for post in posts], ROUNDS + _revisions(meeting)
    complete = "is complete" in (meeting.ending or "")
    expected = list(SPEAKERS * rounds)[: None if complete else len(speakers)]
    # A panel's first turns are written at once, so a cap may leave room for the second alone.
    cut = meeting.space == "panel" and "monthly cap" in (meeting.ending or "")
    if speakers != expected and not (cut and speakers == [SPEAKERS[1]]):
        yield "turns", f"{meeting} had {rounds} rounds to play, and shows {speakers}"
    if complete and not any(post.author == "Minutes" for post in meeting.posts):
        yield "turns", f"{meeting} has no minutes"


def record(meeting, log):
    """Only this one reads Greenroom's own account."""
    if not log:
        yield "endings", f"{meeting} is not stored"
        return
    if is_busy(log.state) or bool(log.state.ending) != bool(meeting.ending):
        yield "endings", f"{meeting} is '{phase(log.state)}' in its log"
    if isinstance(meeting, Scene):  # it has a check of its own
        return
    spoken = {event.turn: event.text for event, _ in log.events() if isinstance(event, e.Spoke)}
    # A panel's first turns are written at once, and each is held until those before it are in.
    held = 1 in spoken and 0 not in spoken and meeting.space == "panel" and not meeting.ending
    logged = [] if held else [spoken[turn] for turn in sorted(spoken)]
    posts = (post for post in meeting.posts if post.author in SPEAKERS)
    shown = [post.text.removeprefix("↩️ _Sent back, and replaced below._\n\n") for post in posts]
    if logged != shown:
        yield "turns", f"{meeting} has logged {logged}, and shows {shown}"


def writes(meeting, all_writes):
    runs = defaultdict(list)
    for write in all_writes:
        if write["ticket"].startswith(f"T{meeting.number}x"):
            runs[write["ticket"]].append(write["time"])
    for ticket, times in runs.items():
        asked_again = (ticket, True) in meeting.approvals
        if len(times) > 1 + asked_again:
            yield "write-once", f"{meeting}: {ticket} ran {len(times)} times"
        for again, time in zip((False, True), times[: 1 + asked_again], strict=False):
            clicks = meeting.approvals.get((ticket, again), {})
            if any(clicks.get(one, time) >= time for one in (meeting.chat.kim, meeting.chat.sam)):
                yield "approval", f"{meeting}: {ticket} ran before both approvers had clicked"
    for post in meeting.posts:
        if post.text.endswith("Done.") and TICKET.search(post.text)[0] not in runs:
            yield "write-once", f"{meeting} says that a write is done, and it never ran"


def posts(meeting):
    """Of cards and notices, a meeting has one of a kind for each thing that they are about."""
    asked_again = {ticket for ticket, again in meeting.approvals if again} | meeting.rerun
    counts = Counter(_subject(post.text) for post in meeting.posts)
    for subject, count in counts.items():
        most = 1
        if subject.startswith("**Round"):
            most += _revisions(meeting)
        elif subject.startswith("🔎"):  # one follows each of Ada's turns
            most = sum(post.author == "Ada" for post in meeting.posts)
        elif "Still firing" in subject:  # each request that repeats an alert gets one
            continue
        elif "Outcome unknown" in subject:
            most += bool(asked_again)
        if count > most:
            yield "posts", f"{meeting} shows {count} times: {subject[:80]}"


def platform(chat):
    unanswered = set()
    for arrival in chat.weather.arrivals:
        post = arrival.port, arrival.message.thread, arrival.text
        if post in unanswered and TURN.match(arrival.text):
            yield "posts", f"{chat.name}: sent again though it was there to see: {arrival.text}"
        unanswered |= {post} if arrival.answer_lost else set()
    outside = (each for each in chat.messages if each.from_app and not each.thread)
    for stray in (each for each in outside if each.channel in (chat.capped, *chat.free)):
        yield "posts", f"{chat.name}: outside any thread: {stray.text[:80]}"
    pings = {*chat.pings} - {chat.kim, chat.sam}  # an incident's write pages its approvers
    for what in {*chat.violations, *pings, *chat.previews}:
        if not EXCUSED.search(what):
            yield "platform", f"{chat.name}: {what}"


def cap(chat, meetings, most):
    for tokens in billed(chat, meetings).values():
        if tokens > most:
            yield "cap", f"{chat.name}: the model billed {tokens:,} tokens under a cap of {most:,}"


def ledger(accounts, model):
    charged, held = (sum(getattr(a, part) for a in accounts) for part in ("tokens", "held_tokens"))
    if charged < model.billed or held:
        yield "cap", f"{model.billed:,} tokens are billed, {charged:,} charged and {held:,} held"


def failovers(pauses):
    for seconds in pauses:
        if seconds > FOLLOW_SECONDS:
            yield "failover", f"no work went on for {seconds:.0f} s after a promotion"


def billed(chat, meetings):
    return sum((each.billed for each in meetings if each.channel == chat.capped), Counter())


def _revisions(meeting):
    return sum(bool(re.search("sent back by|^Revise: ", post.text)) for post in meeting.posts)


def _subject(text):
    """Two copies of a card differ once one of them has been edited."""
    if "asks to run" in text:
        return f"{TICKET.search(text)[0]} {'**again**' in text}"
    return re.split(r" · |\n", text)[0] if text.startswith("**") else text
