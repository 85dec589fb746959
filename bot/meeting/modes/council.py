"""`mode: council`."""

from bot.meeting import events as e
from bot.meeting import voting
from bot.meeting.modes.mode import Mode
from bot.meeting.state import State
from bot.meeting.values import Turn, Vote
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role, Space

COUNTER = "Vote counter"


class Council(Mode):
    """All draft blind. If their answers differ, each checks the drafts, blind again. Code votes."""

    fewest_roles, cast_needed = 2, "at least two members"
    ends_with_vote, can_focus_on_disputes = True, False

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        cue = "draft" if state.round == 1 else "recheck"
        return [Turn(speaker, state.round, cue=cue) for speaker in left]

    def after_round(self, state: State) -> list[e.Event]:
        if (tally := state.comparisons.tally) and tally.round == state.round:
            return []
        if vote := voting.by_code(state) if state.kept_turns() else Vote(()):
            return _after_vote(state, vote)
        return [e.TurnOpened(Turn(COUNTER, state.round, "group"))]

    def act_on_reply(self, state: State, turn: int, reply: str | None) -> list[e.Event]:
        return [
            e.StructuredReplyRead(turn),
            *_after_vote(state, voting.by_groups(state, reply or "")),
        ]

    def system_prompt(self, templates: PromptTemplates, space: Space, role: Role) -> str:
        return templates("member", role=role)

    def calls_beside_turns(self, space: Space) -> int:
        return 1


MODE = Council()


def _after_vote(state: State, vote: Vote) -> list[e.Event]:
    """Agreement ends the council, unless a person has written something that it has not read."""
    vote_count = e.VotesCounted(state.round, vote)
    if state.round >= state.rounds or state.turns.concluded:
        return [vote_count]
    if voting.is_unanimous(state, vote):
        return [vote_count] if state.has_unheard_reply() else [vote_count, e.Concluded()]
    note = "The answers differ. Each member now checks the drafts, without seeing who wrote them."
    return [vote_count, e.RemarkAdded(note)]
