"""Any `Request` as a card."""

from dataclasses import dataclass

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import MessageLimits, brief, code_block, pieces
from adapters.chat.platform import Button, Post
from adapters.chat.render.language import translator_of
from bot.app import App, requests
from bot.meeting.waits.request import Request
from bot.translation import Translator

# With these a card fits in Discord's 2,000 characters, however much of it has to be escaped.
JSON_CHARACTERS = 700
MARKDOWN = MessageLimits(chars=1600, blocks=30, tables=False)


@dataclass(frozen=True)
class CardStyle:
    """The `TextStyle` of chat: Markdown in which no text from outside has any effect."""

    tr: Translator

    def quote(self, text: str, most: int) -> str:
        return brief(text, most)

    def bold(self, text: str) -> str:
        return f"**{text}**"

    def json(self, text: str) -> str:
        shown = text if self.fits_json(text) else text[: JSON_CHARACTERS // 3] + " …"
        return code_block(shown, "json")

    def fits_json(self, text: str) -> bool:
        return len(text.encode("utf-16-le")) // 2 <= JSON_CHARACTERS

    def markdown(self, text: str) -> str | None:
        whole, *more = pieces(text, MARKDOWN)
        return None if more else whole


def request_card(app: App, conversation: str, request: Request) -> Post:
    """The request's text and, while it is pending, a button for each choice."""
    tr = translator_of(request.state)
    buttons = tuple(
        Button(
            choice.label,
            str(ActionId(choice.code, conversation, request.number)),
            choice.emphasis,
            choice.needs_reading,
        )
        for choice in (request.choices(tr) if request.is_pending else ())
    )
    return Post(request.text(CardStyle(tr), requests.policy_for(app, request)), buttons=buttons)
