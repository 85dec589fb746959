"""`mode: moderated`."""

from bot.meeting import events as e
from bot.meeting.modes.mode import Mode
from bot.meeting.prompts import reply_schemas
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.spaces.templates import Space
from bot.text import named, shorten


class Moderated(Mode):
    """The first role is the chair. It proposes who speaks next, and code checks the proposal."""

    fewest_roles, fixed_role = 3, 0
    cast_needed = "a chair and then at least two speakers"

    def speakers_left(self, state: State) -> list[str]:
        waiting = [] if state.turns.concluded else _longest_silent(state)
        return waiting[: len(waiting) - len(state.turns.taken)]

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        if state.turns.called:
            return [Turn(state.turns.called, state.round, cue="called")]
        return [Turn(state.space.cast[0], state.round, "chair")]

    def act_on_reply(self, state: State, turn: int, reply: str | None) -> list[e.Event]:
        """Follows the chair's proposal or, if it is not valid, calls the longest silent role."""
        proposal = reply_schemas.read(reply_schemas.ChairReply, reply) if reply else None
        was_read = e.StructuredReplyRead(turn, None if proposal else reply or "")
        waiting = _longest_silent(state)
        if not proposal:
            fault = "could not be read"
        elif proposal.close:
            if all(map(state.kept_turns, waiting)):
                note = e.RemarkAdded(f"{state.space.cast[0]} closes the discussion.")
                return [was_read, e.Concluded(), note]
            fault = "would close before everyone has spoken"
        elif not (speaker := named(proposal.next, waiting)):
            fault = "names nobody who may speak"
        elif speaker == waiting[-1] and state.kept_turns(speaker):
            fault = f"would have {speaker} speak twice in a row"
        else:
            return [was_read, e.SpeakerCalled(speaker, shorten(proposal.question, 500))]
        note = e.RemarkAdded(f"The chair's proposal {fault}, so {waiting[0]} speaks.")
        return [was_read, note, e.SpeakerCalled(waiting[0])]

    def calls_beside_turns(self, space: Space) -> int:
        return len(space.roles) - 2


def _longest_silent(state: State) -> list[str]:
    return sorted(state.space.cast[1:], key=lambda name: max(state.kept_turns(name), default=-1))


MODE = Moderated()
