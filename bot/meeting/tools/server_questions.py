"""What an MCP server asks during a call: its elicitations."""

from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State

MOST_QUESTIONS = 10  # in one call
UNANSWERED = "The server needs an answer from a person, and got none. The call was not completed."


def ask(state: State, command: c.AskForServer, now: float) -> list[e.Event]:
    """Records a call's questions. Where nobody can answer them, they are closed at once."""
    execution = state.executions[command.use]
    if execution.end or execution.awaits_input:
        return []
    first = sum(len(each.inputs) for each in state.executions)
    wanted = [
        e.InputWanted(execution.id, number, first, question, command.is_held, now)
        for number, question in enumerate(command.questions[:MOST_QUESTIONS], first)
    ]
    is_over = state.ending and not execution.rerun
    too_many = len(execution.inputs) + len(command.questions) > MOST_QUESTIONS
    if state.nobody_to_ask or is_over or too_many:
        return [*wanted[:1], *unanswered(wanted[0], now)]
    return [*wanted]


def unanswered(wanted: e.InputWanted, now: float) -> list[e.Event]:
    """Closes a question with no answer. A server that waits is told. Any other call ends here."""
    closed = e.InputGiven(wanted.use, wanted.number, "cancel")
    end = e.ToolFinished(wanted.use, "error", UNANSWERED, code="not_allowed", time=now)
    return [closed] if wanted.is_held else [closed, end]


def close_held(state: State) -> list[e.Event]:
    """Closes the questions on which a server holds a call open, as that call is ending."""
    inputs = (each for execution in state.unfinished for each in execution.inputs)
    held = (each.wanted for each in inputs if each.wanted.is_held and not each.given)
    return [e.InputGiven(each.use, each.number, "cancel") for each in held]
