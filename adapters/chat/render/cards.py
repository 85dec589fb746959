"""The messages that are edited as a meeting moves. Each is drawn afresh from the state."""

from adapters.chat.markdown import brief
from adapters.chat.platform import Post
from adapters.chat.render.language import translator_of
from adapters.chat.render.requests import request_card
from adapters.chat.render.status import status_card
from adapters.chat.render.tool_calls import is_final, tools_card
from bot.app import App, Log
from bot.meeting.messages import checklist_text
from bot.meeting.state import State
from bot.meeting.waits import request_at

STATUS, CHECKLIST, TOOLS = "status", "checklist", "tools:"  # a turn's number follows the last


def draw(app: App, log: Log, key: str) -> Post:
    """The card that is stored under this key, as it should look now."""
    if key == STATUS:
        return status_card(log.id, log.state)
    if key.startswith(TOOLS):
        return tools_card(log.state, int(key.removeprefix(TOOLS)))
    if key == CHECKLIST:
        lines = checklist_text(log.state.variables.checklist).splitlines()
        tr = translator_of(log.state)
        return Post("\n".join([tr("**Checklist**"), *(brief(line, 150) for line in lines)]))
    return request_card(app, log.id, request_at(key, log.state))


def shows_progress(key: str) -> bool:
    """Whether a card changes often, and its edits can wait."""
    return key == STATUS or key.startswith(TOOLS)


def is_settled(state: State, key: str) -> bool:
    """Whether a card need never be drawn again."""
    return key.startswith(TOOLS) and is_final(state, int(key.removeprefix(TOOLS)))


def withheld(card: Post, log: Log) -> Post:
    """A notice for a post that was refused, without the buttons that need it to be read."""
    buttons = tuple(button for button in card.buttons if not button.needs_reading)
    tr = translator_of(log.state)
    text = tr("A message was refused here. `greenroom show {id}` has it.", id=log.id)
    return Post(text, buttons=buttons, ping=card.ping)
