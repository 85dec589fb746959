"""`mode: debate`."""

from bot.meeting.modes.mode import Mode
from bot.meeting.state import State
from bot.meeting.values import Turn


class Debate(Mode):
    """Openings, then rebuttals. The last role is the judge, who speaks once, last of all."""

    fewest_roles, fixed_role = 3, -1
    cast_needed = "at least two debaters and then a judge"

    def speakers_left(self, state: State) -> list[str]:
        left, judge = super().speakers_left(state), state.space.cast[-1]
        if state.turns.concluded:  # `until` ends the arguing, and the verdict is still due
            has_ruled = any(state.turns[turn].speaker == judge for turn in state.turns.taken)
            return [] if has_ruled else [judge]
        return [name for name in left if name != judge or state.round >= state.rounds]

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        cue = "opening" if state.round == 1 else "rebuttal"
        is_judge = left[0] == state.space.cast[-1]
        return [Turn(left[0], state.round, cue="ruling" if is_judge else cue)]


MODE = Debate()
