"""Gets a post into a meeting's thread, in the best form that the platform will take."""

from dataclasses import dataclass, replace

import structlog

from adapters.chat.delivery.idempotent_post import IdempotentPoster
from adapters.chat.delivery.receipt import Receipt
from adapters.chat.platform import CannotPostError, Platform, Post, RejectedError
from adapters.chat.render.cards import withheld
from bot.app import App, Log
from bot.meeting.values import Place

logger = structlog.get_logger()

# Some Markdown makes Slack answer with a server error every time.
TRIES_AS_MARKDOWN = 5
CLOCK_SKEW = 300


@dataclass(frozen=True)
class Sender:
    """Sends a meeting's posts, and keeps its receipt up to date."""

    app: App
    platform: Platform
    log: Log
    receipt: Receipt

    async def post_with_fallback(self, post: Post, key: str) -> tuple[str, bool]:
        """Posts as Markdown, else as plain text, else as a notice that the post was refused.

        Returns the message's id, and whether it holds the post itself.
        """
        place = self.log.state.place
        forms = {key: post, f"{key}.raw": replace(post, raw=True)}
        forms[f"{key}.notice"] = notice = withheld(post, self.log)
        # After a crash, go on with the form that was being sent.
        first = list(forms).index(self.receipt.unsure) if self.receipt.unsure in forms else 0
        for form_key, form in list(forms.items())[first:]:
            try:
                tries = TRIES_AS_MARKDOWN if form is post else None
                return await self.once(place, form, form_key, tries), form is not notice
            except RejectedError as refusal:
                logger.warning("A post was refused", why=(why := str(refusal)))
        raise CannotPostError(f"Every post is refused here ({why}).")

    async def once(self, place: Place, post: Post, key: str, tries: int | None = None) -> str:
        """Sends a post as it is, exactly once, and returns its id."""
        receipt, first = self.receipt, self.log.entries[0]
        after = receipt.last or first.once or self.platform.id_at(first.time - CLOCK_SKEW)
        poster = IdempotentPoster(self.app, self.platform, self.log.id, receipt, after)
        message = await poster.post(place, post, key, tries)
        if place == self.log.state.place:
            receipt.last = message
        return message

    async def done(self, key: str, turn: tuple[str, int] | None = None) -> None:
        """Records that the post with this key was delivered, and which turn its message shows."""
        self.receipt.done.append(key)
        self.receipt.clear_unsure()
        await self.receipt.save(turn=turn)
