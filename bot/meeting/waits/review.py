"""Critics, whether roles or people: they accept, send back, or choose among drafts."""

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import end
from bot.meeting.prompts.reply_schemas import PARSE_ATTEMPTS, CriticReply
from bot.meeting.state import State
from bot.meeting.values import Person, Turn


def has_critic(state: State) -> bool:
    return bool(state.space.critic_role or (state.space.critic and not state.critic_left))


def of_round(state: State) -> list[e.Event]:
    """Where drafts were chosen among, each turn has had its review already."""
    if state.accepted or not has_critic(state) or state.space.candidates > 1:
        return []
    shown = (turn for turn in state.taken if turn not in state.withheld)
    work = tuple(turn for turn in shown if state.turns[turn].cue != "instruct")
    return [e.ReviewWanted(work)] if work else []


def hearing(state: State, now: float) -> list[e.Event]:
    """Puts the open review to the critic's role, or else to a person."""
    critic, rules = state.space.critic_role, state.space.review
    if critic and state.unreadable < PARSE_ATTEMPTS:
        return [e.TurnOpened(Turn(critic.name, state.round, "review"))]
    why = f"{critic.name}'s verdict could not be read." if critic else ""
    if critic and (rules.unreadable == "unreviewed" or state.critic_left):
        return _settled(state, e.Reviewed(None, "unreviewed", why))
    referred = e.Referred(
        len(state.reviews) - 1, rules.timeout_seconds and now + rules.timeout_seconds
    )
    return [e.Noted(why), referred] if why else [referred]


def from_critic(state: State, name: str, judgement: CriticReply | None) -> list[e.Event]:
    """Nothing, if the judgement is none that can be acted on."""
    review, critic = state.reviews[-1], Person.agent(name)
    if not judgement:
        return []
    if judgement.verdict == "accept":
        choice = (judgement.choice or 0) if review.choosing else 0
        if review.choosing and not 1 <= choice <= len(review.turns):
            return []
        return _settled(state, e.Reviewed(critic, "accept", judgement.reasons, choice))
    if not judgement.reasons:
        return []
    if state.revisions >= state.space.review.revisions:
        why = f"{name} still objects, and no revision is left: {judgement.reasons}"
        return _settled(state, e.Reviewed(None, "unreviewed", why))
    return [e.Reviewed(critic, "revise", judgement.reasons)]


def judge(state: State, command: c.Judge) -> list[e.Event]:
    waits = state.in_review and state.reviews[-1].referred
    if not waits or command.review != len(state.reviews) - 1:
        raise RefusedError("This is no longer waiting for a critic.")
    must_be_a_critic(state, command.by, command.groups)
    review = state.reviews[-1]
    if command.verdict == "revise" and not command.note.strip():
        raise RefusedError("Say what should change.")
    if (
        command.verdict == "accept"
        and review.choosing
        and not 1 <= command.choice <= len(review.turns)
    ):
        raise RefusedError(f"Choose a draft from 1 to {len(review.turns)}.")
    verdict = e.Reviewed(command.by, command.verdict, command.note.strip(), command.choice)
    return _settled(state, verdict)


def must_be_a_critic(state: State, by: Person, groups: tuple[str, ...]) -> None:
    if by.platform != state.place.platform:
        raise RefusedError(f"This waits for a critic in {state.place.platform}.")
    people = state.space.review.people
    if people is not None and state.place.in_chat and not {by.id, *groups} & set(people):
        raise RefusedError("You are not among this space's critics.")


def timed_out(state: State) -> list[e.Event]:
    why = "No critic answered in time."
    if state.space.review.on_timeout == "stop":
        return end(state, e.Ended("stopped", why))
    return _settled(state, e.Reviewed(None, "unreviewed", why))


def _settled(state: State, verdict: e.Reviewed) -> list[e.Event]:
    """With nobody to choose, the first draft is taken, and is said to be unreviewed."""
    review = state.reviews[-1]
    if review.choosing and verdict.verdict != "revise":
        return [verdict, e.Shared(review.turns[max(verdict.choice - 1, 0)])]
    return [verdict]
