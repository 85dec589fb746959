"""What a mode decides. A mode overrides only what it does differently."""

import math

from bot.meeting import disputes
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.values import Turn
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role, Space


class Mode:
    """The order in which a meeting's roles speak. By default each speaks once a round."""

    fewest_roles: int = 1
    most_roles: float = math.inf
    cast_needed = ""  # in words, for the error when the number of roles is wrong
    fixed_role: int | None = None  # the position of a role that can't be left out
    usual_rounds = 2
    answers_every_mention = False  # otherwise one is only a reply while the meeting runs
    is_open_ended = False  # its rounds are a cap, and not a plan
    takes_task_card = False
    has_deliverable = False  # it ends with the finished work, in place of minutes
    revises_one_turn = False  # a revision is over as soon as one turn is written again
    ends_with_vote = False  # code writes its minutes, from the members' answers
    is_quick = False  # one answer, with no status card, minutes or notice of the end
    can_focus_on_disputes = True

    def speakers_left(self, state: State) -> list[str]:
        """Those who have yet to speak in this round, in order."""
        done = {state.turns[turn].speaker for turn in state.turns.taken}
        return [] if state.turns.concluded else [n for n in state.space.cast if n not in done]

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        """The turns to write now, at the same time. `left` is never empty."""
        return [Turn(left[0], state.round)]

    def after_turn(self, state: State) -> list[e.Event]:
        """What follows from the turn just taken, such as an early end."""
        return []

    def after_round(self, state: State) -> list[e.Event]:
        """What follows once all have spoken, and any critic has accepted the round."""
        return disputes.after_round(state)

    def after_questions(self, state: State) -> list[e.Event]:
        """What follows once the questions after the end are answered."""
        return []

    def ending(self, state: State, closing: e.Closing) -> e.Ended:
        """How a meeting ends once its minutes are written."""
        still_firing = "Its alerts are still firing." if state.incident.firing else ""
        return e.Ended(closing.reason, closing.detail or still_firing, cause=closing.cause)

    def writes_left(self, state: State, turn: int, writes: list[ToolExecution]) -> float:
        """How many more writes a turn may ask for, after these. A denied one does not count."""
        space, counted = state.space, [each for each in writes if each.outcome != "denied"]
        act = space.act(state.turns[turn].round)
        is_request = state.is_incident and state.turns[turn].purpose == "answer"
        if not act or act.writes is None:
            return math.inf
        if is_request and any(each.writes != 0 for each in space.acts):
            return 1 - sum(each.turn == turn for each in counted)
        return act.writes - sum(space.act(state.turns[each.turn].round) is act for each in counted)

    def act_on_reply(self, state: State, turn: int, reply: str | None) -> list[e.Event]:
        """Acts on the reply of the mode's own structured turn. None: a rule forbids its use."""
        raise NotImplementedError

    def opening_notes(self, started: e.Started) -> list[e.Event]:
        """What people are told when the meeting starts."""
        return []

    def system_prompt(self, templates: PromptTemplates, space: Space, role: Role) -> str:
        """The instructions for a role's turns."""
        return templates("system", role=role)

    def author(self, space: Space) -> str | None:
        """The one role whose turns are the meeting's work, if there is one."""
        return None

    def calls_beside_turns(self, space: Space) -> int:
        """How many more model calls a round takes than it has roles."""
        return 0
