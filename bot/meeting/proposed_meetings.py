"""`propose_meetings`: the cast in an assistant's turn, its meeting, and the likely cost."""

import re

from bot.meeting import events as e
from bot.meeting.budget.limits import typical_cost, typical_tokens
from bot.meeting.state import State
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role, Space
from bot.text import normalize, shorten

MOST_EXPERTS = 5

_HEADING = re.compile(r"(?im)^[ #*_]*(?:proposed meeting|建议开会)[*_]*(?:[:：].*)?$")
_EXPERT = re.compile(
    r"(?m)^ *(?:[-*•]|\d[.)]) +[*_]*([^:：*_\x00-\x1f]{1,70}?)[*_]*"
    r"(?:[:：]| [-\u2013]+ | ?\u2014+| ?(?=[(（][^)）\n]*[)）][.。]?$))[*_ ]*(\S.*)"
)


def after_answer(state: State) -> list[e.Event]:
    """Records the meeting that the last answer proposes, if any."""
    for turn in state.turns.said[-1:] if state.space.propose_meetings else ():
        if turn not in state.offers.proposals and (roles := cast_in(state, turn)):
            space = meeting_of(state.space, roles)
            cost = typical_cost(space, state.spend.last_price)
            return [e.MeetingProposed(turn, roles, typical_tokens(space), cost)]
    return []


def cast_in(state: State, turn: int) -> tuple[Role, ...]:
    """The experts that a turn lists under its heading, if there are two or more."""
    text = state.text(turn)
    if not (state.space.propose_meetings and (heading := _HEADING.search(text))):
        return ()
    wording, roles = PromptTemplates(state.space, state.start.topic), dict[str, Role]()
    for name, concern in _EXPERT.findall(text[heading.end() :]):
        if (name := name.strip()) and not state.space.role(name):
            brief = wording("proposed_expert", concern=shorten(concern, 300))
            role = Role(name=name, system_prompt=brief, model=state.space.roles[0].model)
            roles.setdefault(normalize(name), role)
    return tuple(roles.values())[:MOST_EXPERTS] if len(roles) > 1 else ()


def meeting_of(space: Space, roles: tuple[Role, ...]) -> Space:
    """The proposed meeting: a panel with the assistant's background, rules and budget."""
    panel = {"mode": "panel", "roles": roles, "minutes": True, "acts": (), "until": ""}
    limits = space.limits.model_copy(update={"rounds": 2})
    settings = {"focus_on_disputes": True, "propose_meetings": False, "limits": limits}
    return space.model_copy(update=panel | settings)
