"""Compares a meeting with one call, and with a vote among calls that use as many tokens."""

from bot.experiments import judging, marking
from bot.experiments.experiment import MEETING, ONE_CALL, VOTE, Arm
from bot.experiments.measures import conclusion
from bot.experiments.prompts import prompts_for
from bot.experiments.questions import Question
from bot.experiments.trial import SingleCall, Trial, billed
from bot.meeting.state import State
from bot.spaces.templates import Role
from bot.storage.log import Log
from bot.text import without_names


async def arms(trial: Trial, log: Log, question: Question) -> dict[str, Arm]:
    """Answer the question by one call and by a vote, and score these two and the meeting."""
    state, expected = log.state, question.expected
    replies = await _calls(trial, state)
    chosen = marking.vote([reply.text for reply in replies], expected, question.text)
    ours = conclusion(log, with_reasons=not expected)
    found = {}
    for name, answer, paid in (
        (MEETING, ours, [SingleCall(log.id, ours, billed(state))]),
        (ONE_CALL, replies[0].text, replies[:1]),
        (VOTE, chosen, replies),
    ):
        score: float | None = None
        if expected:
            score = float(marking.is_right(answer, expected, question.text))
        elif name != MEETING:
            # The names would tell the judge which answer is the meeting's.
            pair = (without_names(text, state.space.cast) for text in (answer, ours))
            score = await judging.wins(trial, state, name, *pair)
        found[name] = Arm(
            answer=answer,
            tokens=sum(reply.tokens for reply in paid),
            conversations=tuple(reply.conversation for reply in paid),
            score=score,
        )
    return found


async def _calls(trial: Trial, meeting: State) -> list[SingleCall]:
    """Make single calls, at least one, until they have used about as many tokens as the meeting.

    Each has the meeting's background and rules, and the model of its first role.
    """
    space, topic, left = meeting.space, meeting.start.topic, billed(meeting)
    rules = [rule.content for rule in space.rules]
    role = Role(
        name="One call",
        system_prompt=prompts_for(space, topic)("alone_system", rules=rules),
        model=space.roles[0].model,
        temperature=space.roles[0].temperature,
    )
    replies: list[SingleCall] = []
    while not replies or left >= (billed(meeting) - left) / len(replies):
        name = f"call {len(replies) + 1}"
        reply = await trial.ask(name, "alone", role, meeting.start.model, meeting, topic=topic)
        if replies and reply.tokens > left:  # it cost more than the tokens that were left
            break
        replies.append(reply)
        left -= max(reply.tokens, 1)
    return replies
