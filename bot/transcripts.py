"""Exports a conversation: for people, for programs, and for training."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

from bot.llm.messages import AssistantMessage, without_provider_state
from bot.llm.providers.chat_request import chat_messages
from bot.meeting import events as e
from bot.meeting.messages import TranscriptMessage, evidence_line, message
from bot.meeting.modes import mode_of
from bot.meeting.prompts.history import prompt
from bot.meeting.state import State
from bot.storage.log import Log

Record = dict[str, Any]


def transcript(log: Log) -> list[TranscriptMessage]:
    """Every message of a conversation. A fork's begins with the messages that it copied."""
    return [said for event, time in log.all_events() if (said := message(log.state, event, time))]


def outcome(log: Log) -> Record:
    """The fields that say how a conversation ended."""
    reason = log.state.ending.reason if log.state.ending else None
    return {"conversation": log.id, "reason": reason, "truncated": reason != "completed"}


def is_trainable(log: Log) -> bool:
    """Whether it is fit for training: it completed, with some work done and no turn cut off."""
    state = log.state
    author = mode_of(state.space).author(state.space)
    worked = not author or state.kept_turns(author)
    cut = any(state.turns.spoken[turn].cut for turn in state.kept_turns())
    return bool(worked) and not cut and not outcome(log)["truncated"]


def as_markdown(log: Log) -> str:
    """The conversation as a Markdown document."""
    state, ending = log.state, outcome(log)
    how = ending["reason"] or "unfinished"
    lines = [
        f"# {state.space.name}: conversation {log.id}",
        f"Ended: {how} · Truncated: {'yes' if ending['truncated'] else 'no'} · "
        f"Rounds: {state.round} · Tokens: {state.spend.tokens:,}",
    ]
    for said in transcript(log):
        sent_back = ", sent back" if said.rejected else ""
        marks = f" (turn {said.turn}{sent_back})" if said.turn else ""
        kind = "" if said.type == "text" else f" ({said.type.replace('_', ' ')})"
        # As a quotation, a turn's own headings and open fences can't pass for the document's.
        quoted = "\n".join(f"> {line}".rstrip() for line in said.content.splitlines())
        quoted += f"\n\n{evidence_line(said.calls)}" if said.calls is not None else ""
        lines += [f"## {said.sender}{marks}{kind}", quoted]
    return "\n\n".join(lines) + "\n"


def as_greenroom(log: Log, private: bool = False) -> Iterator[Record]:
    """One record in Greenroom's own format. `private` adds the private variables."""
    state = log.state
    yield {
        "format": 1,
        **outcome(log),
        "space": state.space.name,
        "mode": state.space.mode,
        "topic": state.start.topic,
        "task": state.task,
        "variables": state.variables.shared,
        **({"private_variables": state.variables.private} if private else {}),
        "agents": state.space.cast,
        "rounds": state.round,
        "tokens": state.spend.tokens,
        "cost": state.spend.cost / 1e6,
        "messages": [asdict(said) for said in transcript(log)],
        **({"files": files} if (files := state.files.texts()) else {}),
    }


def as_openai(log: Log, private: bool = False) -> Iterator[Record]:
    """OpenAI chat records, one from each agent's side. A role-play gives only the solver's."""
    state = _without_drafts(log.state)
    author = mode_of(state.space).author(state.space)
    for speaker in [author] if author else state.space.cast:
        if turns := state.kept_turns(speaker):
            told = prompt(state, state.turns[turns[-1]], private)
            messages = [each for each, _ in groupby(told)]  # a turn sent back left its cue
            while not isinstance(messages[-1], AssistantMessage) or messages[-1].calls:
                messages.pop()
            yield {
                "messages": chat_messages(without_provider_state(messages)),
                "agent": speaker,
                **outcome(log),
                "truncated": not is_trainable(log),
            }


def as_camel(log: Log) -> Iterator[Record]:
    """One record in CAMEL's AI Society format, or none if the meeting is not a role-play."""
    state = log.state
    if state.space.mode != "role_play":
        return
    instructor, solver = state.space.cast
    messages = {
        f"message_{number}": {
            "role_name": state.turns[turn].speaker,
            "role_type": "USER" if state.turns[turn].speaker == instructor else "ASSISTANT",
            "content": state.text(turn),
        }
        for number, turn in enumerate(state.kept_turns(), 1)
    }
    ending = outcome(log)
    yield {
        "role_1": f"{solver}_RoleType.ASSISTANT",
        "role_2": f"{instructor}_RoleType.USER",
        "id": log.id,
        "original_task": state.start.topic,
        "specified_task": state.task,
        **messages,
        "termination_reason": ending["reason"],
        "truncated": not is_trainable(log),
        "num_messages": len(messages),
    }


def _without_drafts(state: State) -> State:
    """The state with every kept turn word for word, and nothing that was sent back."""
    kept = (i for i in state.history.items if not isinstance(i, e.Reviewed | e.RuleBroken))
    items = tuple(
        e.TurnOpened(replace(i.turn, rewrite=False)) if isinstance(i, e.TurnOpened) else i
        for i in kept
    )
    history = replace(state.history, items=items, summary=None)
    return state.updated(history, replace(state.critique, revising=()))
