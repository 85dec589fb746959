"""The two ways to watch a meeting: for a person, and for a program."""

import json
from typing import Any, Protocol

from rich.console import Console, RenderableType
from rich.live import Live

from adapters.terminal import render
from bot.meeting import events as e
from bot.meeting.messages import Message, message
from bot.meeting.state import State
from bot.runtime.log import Log


class View(Protocol):
    streams: bool
    console: Console  # where to talk to the person, if there is one

    def writing(self, state: State, turn: int, text: str) -> None: ...

    def happened(self, state: State, event: e.Event, time: float) -> None: ...

    def rest(self) -> None:
        """Clears whatever is still being drawn."""

    def finish(self, log: Log) -> None: ...


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False)
        self.streams = self.console.is_terminal
        self._live: Live | None = None
        self._writing: tuple[State, int, str] | None = None

    def writing(self, state: State, turn: int, text: str) -> None:
        self._writing = state, turn, text
        if not self._live:
            self._live = Live(console=self.console, transient=True, get_renderable=self._draft)
            self._live.start()

    def happened(self, state: State, event: e.Event, time: float) -> None:
        match event:
            case e.Billed() | e.Lost():
                self.rest()
            case e.Reserved(turn=turn) if self.streams and turn in state.open:
                self.writing(state, turn, "…")
            case e.RoundBegan(number):
                self.console.rule(f"Round {number} of {state.rounds}", style="dim")
            case e.Retrying(why=why):
                self.console.print(render.plain(f"Trying again: {why}", "yellow"))
            case e.Paused(by):
                self.console.print(render.plain(f"Paused by {by.name}.", "italic"))
        if said := message(state, event, time):
            self.console.print(render.message(state, said))

    def rest(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def finish(self, log: Log) -> None:
        self.console.print(render.plain(f"{spent(log.state)} · conversation {log.id}", "dim"))

    def _draft(self) -> RenderableType:
        assert self._writing
        state, turn, text = self._writing
        return render.turn(state, state.turns[turn].speaker, text)


class JsonLines:
    """One object a line on standard output, and nothing else there."""

    streams = False

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False)

    def writing(self, state: State, turn: int, text: str) -> None:
        pass

    def happened(self, state: State, event: e.Event, time: float) -> None:
        if not isinstance(event, e.Started | e.Ended) and (said := message(state, event, time)):
            print_json(line_for(said))

    def rest(self) -> None:
        pass

    def finish(self, log: Log) -> None:
        ending = log.state.ending
        assert ending
        print_json(
            {
                "type": "ended",
                "conversation": log.id,
                "reason": ending.reason,
                "truncated": ending.reason != "completed",
                "tokens": log.state.spend.tokens,
                "unconfirmed_tokens": log.state.spend.unconfirmed,
                "detail": ending.detail,
            }
        )
        if ending.reason == "failed":
            self.console.print(render.plain(ending.detail, "red"), soft_wrap=True)


def line_for(said: Message) -> dict[str, Any]:
    """Only an agent's turn is a "message", so that a script can count them."""
    kinds = {"agent": "message", "minutes": "minutes", "person": "reply"}
    kind = kinds[said.origin] if said.type == "text" else said.type
    line = {"type": kind, "sender": said.sender, "content": said.content, "time": said.time}
    return line | ({"cut": True} if said.cut else {})


def print_json(value: object) -> None:
    """Readable in any script. Characters that some readers take for a line's end are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    print(
        text.translate({c: f"\\u{c:04x}" for c in (*range(0x7F, 0xA0), 0x2028, 0x2029)}), flush=True
    )


def spent(state: State) -> str:
    unconfirmed = state.spend.unconfirmed
    note = f", of which {unconfirmed:,} were reserved for calls that never answered"
    return f"{state.spend.tokens:,} tokens{note if unconfirmed else ''}"
