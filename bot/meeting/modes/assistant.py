"""`mode: assistant`."""

from bot.meeting import events as e
from bot.meeting import small_talk
from bot.meeting.modes.mode import Mode
from bot.meeting.state import State
from bot.meeting.values import Turn
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role, Space


class Assistant(Mode):
    """One role answers, and each later mention carries on the talk."""

    most_roles, cast_needed = 1, "one role"
    usual_rounds = 1
    is_quick = answers_every_mention = True
    can_focus_on_disputes = False

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        may_propose = state.space.propose_meetings and not state.nobody_to_ask
        return [Turn(left[0], state.round, cue="triage" if may_propose else "assist")]

    def after_turn(self, state: State) -> list[e.Event]:
        is_bare = not (state.turns.all or state.history.items or state.turns.concluded)
        if is_bare and (answer := small_talk.answer_to(state.start.topic)):
            return [e.RemarkAdded(answer), e.Concluded()]
        return []

    def system_prompt(self, templates: PromptTemplates, space: Space, role: Role) -> str:
        return templates("assistant", role=role)


MODE = Assistant()
