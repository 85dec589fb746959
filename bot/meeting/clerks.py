"""What comes of a clerk's reply. The model proposes, and code checks and acts."""

from bot.meeting import events as e
from bot.meeting import minutes, modes, reviews, shapes, task_cards
from bot.meeting.rules import enforcing, screening
from bot.meeting.state import State
from bot.text import clip


def file(state: State, number: int, reply: str, cut: bool, now: float) -> list[e.Event]:
    turn, filed, unreadable = state.turns[number], e.Filed(number), e.Filed(number, reply)
    if turn.purpose in ("chair", "review") and enforcing.gives_away(
        state, turn.speaker, reply, now
    ):
        note = e.Noted(
            f"{turn.speaker}'s reply is not shown: it breaks a rule on private variables."
        )
        return [note, unreadable, *(modes.chaired(state, None) if turn.purpose == "chair" else ())]
    match turn.purpose:
        case "specify":
            return [filed, e.Prepared(task=clip(reply, task_cards.FIELD_CHARACTERS))]
        case "plan":
            return [filed, e.Prepared(plan=clip(reply, task_cards.FIELD_CHARACTERS))]
        case "cast":
            roles = task_cards.roles_from(state, shapes.read(shapes.Cast, reply))
            return [filed, e.Prepared(roles=roles)] if roles else [unreadable]
        case "chair":
            proposal = shapes.read(shapes.Proposal, reply)
            return [filed if proposal else unreadable, *modes.chaired(state, proposal)]
        case "review":
            verdict = reviews.from_critic(state, turn.speaker, shapes.read(shapes.Judgement, reply))
            return [filed, *verdict] if verdict else [unreadable]
        case "supervise":
            verdict = screening.from_supervisor(state, shapes.read(shapes.Supervision, reply))
            return [filed, *verdict] if verdict else [unreadable]
        case "summary":
            note = e.Noted("That summary was cut off at its token limit, so part of it is missing.")
            return [filed, e.Summarised(turn.upto, reply + " [truncated]" * cut), *[note] * cut]
    return [filed, minutes.from_reply(state, reply, cut)]
