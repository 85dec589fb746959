"""The few events of a meeting that go to a service's log. None of its text goes there."""

import structlog

from bot.meeting import events as e
from bot.meeting.forks import own_events
from bot.meeting.state import State

logger = structlog.get_logger()


def log_milestones(state: State, events: list[e.Event]) -> None:
    """Logs when a meeting or a write begins or ends, and when a model call is retried."""
    for event in own_events(events):
        match event:
            case e.Started():
                space, channel = state.space.name, state.place.channel_id
                logger.info("A meeting began", space=space, channel=channel)
            case e.Retrying(why=why):
                # The provider's words follow, and may quote a prompt.
                cause = why.partition(" (")[0]
                logger.warning("A model call will be tried again", why=cause)
            case e.WriteBegan():
                logger.info("A write began", tool=state.executions[event.use].call.tool)
            case e.ToolFinished() if (execution := state.executions[event.use]).began:
                say = logger.info if event.outcome == "ok" else logger.warning
                say("A write ended", tool=execution.call.tool, outcome=event.outcome)
            case e.Ended(again=False):
                say = logger.warning if event.reason == "failed" else logger.info
                say("A meeting ended", reason=event.reason, tokens=state.spend.tokens)
