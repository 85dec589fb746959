"""A council's vote: which members give the same answer, and which answer wins."""

from collections.abc import Hashable, Sequence

from bot import final_answers
from bot.final_answers import wording_key
from bot.meeting.prompts.reply_schemas import GroupsReply, read
from bot.meeting.state import State
from bot.meeting.values import TASK_TOOLS, Position, Vote
from bot.text import shorten

ANSWER_CHARACTERS = 300


def by_code(state: State) -> Vote | None:
    """The vote, if all answers are numbers, choices or the same words."""
    keys = final_answers.compared([state.text(turn) for turn in _ballots(state)], state.task)
    return None if keys is None else _counted(state, keys)


def wordings(state: State) -> list[str]:
    """The different answers in free text, for a model to group."""
    return list({wording_key(each): each for each in _stated(state)}.values())


def by_groups(state: State, reply: str) -> Vote:
    """The vote by a model's groups. Unless they hold each wording once, each counts on its own."""
    texts, found = list(map(wording_key, wordings(state))), read(GroupsReply, reply)
    groups, given = found.groups if found else [], list(map(wording_key, _stated(state)))
    if sorted(number for group in groups for number in group) != [*range(1, len(texts) + 1)]:
        return _counted(state, given, ungrouped=True)
    group_of = {texts[number - 1]: tuple(group) for group in groups for number in group}
    return _counted(state, [group_of[each] for each in given])


def standing(state: State) -> Vote:
    """The last vote. If the meeting was cut short after it, code counts as well as it can."""
    tally, kept = state.comparisons.tally, state.kept_turns()
    if tally and all(state.turns[turn].round <= tally.round for turn in kept):
        return tally.vote
    return by_code(state) or by_groups(state, "")


def is_unanimous(state: State, vote: Vote) -> bool:
    """Whether every member holds the same answer."""
    return bool(vote.positions) and len(vote.positions[0].turns) == len(state.space.roles)


def _ballots(state: State) -> list[int]:
    """Each member's first and latest turn."""
    own = filter(None, map(state.kept_turns, state.space.cast))
    return sorted({turn for turns in own for turn in (turns[0], turns[-1])})


def _stated(state: State) -> list[str]:
    return [
        shorten(final_answers.stated(state.text(t)), ANSWER_CHARACTERS) for t in _ballots(state)
    ]


def _counted(state: State, keys: Sequence[Hashable], *, ungrouped: bool = False) -> Vote:
    """A member whose latest turn has no answer keeps its first."""
    given = {turn: key for turn, key in zip(_ballots(state), keys, strict=True) if key}
    latest = {state.turns[turn].speaker: turn for turn in given}.values()
    positions = []
    for key in dict.fromkeys(given.values()):
        same = [turn for turn in given if given[turn] == key]
        held = tuple(turn for turn in same if turn in latest)
        answer = _wording(state.text((held or same)[0]), key)
        positions.append(Position(answer, held, tuple(t for t in same if t not in held)))
    return Vote(tuple(sorted(positions, key=lambda each: _rank(state, each))), ungrouped)


def _wording(text: str, key: Hashable) -> str:
    is_found_number = isinstance(key, str) and final_answers.is_number(key)
    if is_found_number and not final_answers.is_marked(text):
        return str(key)
    return shorten(final_answers.stated(text), ANSWER_CHARACTERS)


def _rank(state: State, position: Position) -> tuple[int, int, bool]:
    """A tie goes to the answer with more first drafts, then to one that a tool backs."""
    calls = (each for each in state.executions if each.turn in position.turns)
    is_backed = any(each.outcome == "ok" and each.call.tool not in TASK_TOOLS for each in calls)
    return -len(position.turns), -len(position.earlier), not is_backed
