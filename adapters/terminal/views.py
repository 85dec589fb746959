"""The two ways to watch a meeting: for a person, and for a program."""

from typing import Protocol

from rich.console import Console, RenderableType
from rich.live import Live

from adapters.json_lines import ending_of, line_for, print_json
from adapters.terminal import render
from bot.app import Log
from bot.meeting import events as e
from bot.meeting.messages import message
from bot.meeting.rules.enforcing import screens_turns
from bot.meeting.state import State
from bot.text import money


class View(Protocol):
    """Shows a meeting as it runs."""

    streams: bool
    console: Console  # where to talk to the person, if there is one

    def writing(self, state: State, turn: int, text: str) -> None:
        """Shows the text so far of a turn that is being written."""

    def happened(self, state: State, event: e.Event, time: float) -> None:
        """Shows an event."""

    def clear(self) -> None:
        """Clears whatever is still being drawn."""

    def finish(self, log: Log) -> None:
        """Shows how the meeting ended, or what it spent."""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit from within whichever task was printing


class Screen:
    """The `View` for a person."""

    def __init__(self) -> None:
        self.console: Console = _Console(highlight=False)
        self.streams = self.console.is_terminal
        self._live: Live | None = None
        self._writing: tuple[State, int, str] | None = None

    def writing(self, state: State, turn: int, text: str) -> None:
        """Shows the first of the turns being written. A structured reply shows only as "…"."""
        open_turns = state.turns.open
        if len(open_turns) > 1 and turn != min(open_turns) and text != "…":
            return
        is_hidden = state.turns[turn].is_structured or screens_turns(state)
        self._writing = state, turn, "…" if is_hidden else text
        if not self._live:
            self._live = Live(console=self.console, transient=True, get_renderable=self._draft)
            self._live.start()

    def happened(self, state: State, event: e.Event, time: float) -> None:
        match event:
            case e.Billed() | e.BillMissing():
                self.clear()
            case e.Reserved(turn=turn) if self.streams and turn in state.turns.open:
                self.writing(state, turn, "…")
            case e.RoundBegan(number) if not state.space.is_quick:
                self.console.rule(f"Round {number} of {state.rounds}", style="dim")
            case e.Retrying():
                self.console.print(_retrying(event, time))
            case e.Paused(by):
                self.console.print(render.plain(f"Paused by {by.name}.", "italic"))
        if said := message(state, event, time):
            self.console.print(render.message(state, said))

    def clear(self) -> None:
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
    """The `View` for a program: one JSON object a line, and nothing else on standard output."""

    streams = False

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False)

    def writing(self, state: State, turn: int, text: str) -> None:
        pass

    def happened(self, state: State, event: e.Event, time: float) -> None:
        if isinstance(event, e.Retrying):
            self.console.print(_retrying(event, time))
        if line := line_for(state, event, time):
            print_json(line)

    def clear(self) -> None:
        pass

    def finish(self, log: Log) -> None:
        print_json(ending_of(log))
        if (ending := log.state.ending) and ending.reason == "failed":
            self.console.print(render.plain(ending.detail, "red"), soft_wrap=True)


class Unwatched(JsonLines):
    """A `View` that shows nothing, for one meeting among many."""

    def happened(self, state: State, event: e.Event, time: float) -> None:
        pass

    def finish(self, log: Log) -> None:
        pass


def _retrying(event: e.Retrying, time: float) -> RenderableType:
    return render.plain(f"Trying again in {event.not_before - time:.0f} s. {event.why}", "yellow")


def spent(state: State) -> str:
    """A meeting's tokens and cost, in words."""
    unconfirmed = state.spend.unconfirmed
    note = f", of which {unconfirmed:,} are our estimate, as no bill came"
    cost = f" · cost {money(state.spend.cost)}" if state.spend.cost else ""
    return f"{state.spend.tokens:,} tokens{note if unconfirmed else ''}{cost}"
