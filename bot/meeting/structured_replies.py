"""Structured replies: the model proposes, and code checks and acts."""

from bot.meeting import disputes, minutes
from bot.meeting import events as e
from bot.meeting.modes import mode_of
from bot.meeting.prompts.reply_schemas import CastReply, CriticReply, SupervisorReply, read
from bot.meeting.rules import enforcing, screening
from bot.meeting.state import State
from bot.meeting.waits import review, task_card
from bot.text import clip


def handle(state: State, number: int, reply: str, cut: bool, now: float) -> list[e.Event]:
    """Parses a structured reply and returns its events, according to the turn's purpose."""
    turn = state.turns[number]
    was_read, unreadable = e.StructuredReplyRead(number), e.StructuredReplyRead(number, reply)
    mode, speaker = mode_of(state.space), turn.speaker
    is_posted = turn.purpose in ("chair", "review")
    if is_posted and enforcing.reveals_private(state, speaker, reply, now):
        note = e.RemarkAdded(
            f"{speaker}'s reply is not shown: it breaks a rule on private variables."
        )
        is_chair = turn.purpose == "chair"
        return [note, *(mode.act_on_reply(state, number, None) if is_chair else [unreadable])]
    match turn.purpose:
        case "specify":
            return [was_read, e.TaskCardPrepared(task=clip(reply, task_card.FIELD_CHARACTERS))]
        case "plan":
            return [was_read, e.TaskCardPrepared(plan=clip(reply, task_card.FIELD_CHARACTERS))]
        case "cast":
            roles = task_card.roles_from(state, read(CastReply, reply))
            return [was_read, e.TaskCardPrepared(roles=roles)] if roles else [unreadable]
        case "chair" | "assess" | "group":
            return mode.act_on_reply(state, number, reply)
        case "disputes":
            return disputes.from_reply(state, number, reply)
        case "review":
            verdict = review.from_critic(state, speaker, read(CriticReply, reply))
            return [was_read, *verdict] if verdict else [unreadable]
        case "supervise":
            verdict = screening.from_supervisor(state, read(SupervisorReply, reply))
            return [was_read, *verdict] if verdict else [unreadable]
        case "summary" if cut:
            note = e.RemarkAdded(
                "That summary was cut off at its token limit, so part of it is missing."
            )
            return [was_read, e.Summarised(turn.upto, f"{reply} [truncated]"), note]
        case "summary":
            return [was_read, e.Summarised(turn.upto, reply)]
    return [was_read, minutes.from_reply(state, reply, cut, now)]
