"""Any `Request` as a card."""

from dataclasses import dataclass

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import MessageLimits, brief, code_block, pieces
from adapters.chat.markdown.card_size import CARD_SIZE, size
from adapters.chat.platform import Button, Post
from adapters.chat.render.language import translator_of
from adapters.chat.render.tool_calls import evidence_for
from bot.app import App, requests
from bot.meeting.messages import without_done_token
from bot.meeting.waits.approval import Approval
from bot.meeting.waits.request import Request
from bot.translation import Translator

# With these a card fits in Discord's 2,000 characters, however much of it has to be escaped.
JSON_CHARACTERS = 700
MOST_PINGS = 15
MARKDOWN = MessageLimits(chars=1600, blocks=30, tables=False)


@dataclass(frozen=True)
class CardStyle:
    """The `TextStyle` of chat: Markdown in which no text from outside has any effect."""

    tr: Translator

    def quote(self, text: str, most: int) -> str:
        return brief(without_done_token(text, self.tr), most)

    def bold(self, text: str) -> str:
        return f"**{text}**"

    def json(self, text: str) -> str:
        shown = text if self.fits_json(text) else text[: JSON_CHARACTERS // 3] + " …"
        return code_block(shown, "json")

    def fits_json(self, text: str) -> bool:
        return size(text) <= JSON_CHARACTERS

    def markdown(self, text: str) -> str | None:
        whole, *more = pieces(without_done_token(text, self.tr), MARKDOWN)
        return None if more else whole


def buttons_of(conversation: str, request: Request) -> tuple[Button, ...]:
    """A button for each of a request's choices."""
    return tuple(
        Button(
            choice.label,
            str(ActionId(choice.code, conversation, request.number)),
            choice.emphasis,
            choice.needs_reading,
        )
        for choice in request.choices(translator_of(request.state))
        if choice.label
    )


def request_card(app: App, conversation: str, request: Request) -> Post:
    """The request's text and, while it is pending, a button for each choice."""
    tr = translator_of(request.state)
    buttons = buttons_of(conversation, request) if request.is_pending else ()
    policy = requests.policy_for(app, request)
    text = request.text(CardStyle(tr), policy)
    if not (isinstance(request, Approval) and request.is_pending and request.state.is_incident):
        return Post(text, buttons=buttons)
    evidence = evidence_for(request.state, request.execution, CARD_SIZE - size(text) - 2, tr)
    ping = policy.approvers[:MOST_PINGS]
    return Post(f"{text}\n\n{evidence}".strip(), buttons=buttons, ping=ping)
