"""Keeps one message in step with a draft space."""

from functools import partial

from adapters.chat.context import ChatContext
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.platform import Post, order
from adapters.chat.render.space_drafts import card
from bot.app import Caller, space_drafts
from bot.app.space_drafts import Draft
from bot.app.space_preview import preview

TRIES = 4
CLOCK_SECONDS = 60  # by which a platform's clock may be behind ours


async def post_card(context: ChatContext, draft: Draft) -> str:
    """Posts a new draft's card, and returns its link."""
    await context.platform.prepare(draft.place, "A new space")
    message = await _post(context, draft, await _card(context, draft), may_exist=False)
    return context.platform.link(draft.place, message)


async def update_card(context: ChatContext, caller: Caller, draft_id: str) -> None:
    """Edits the card until it shows the latest revision, whatever other processes do meanwhile."""
    app, shown = context.app, 0
    while (draft := await space_drafts.load(app, caller, draft_id)).revision != shown:
        post, shown = await _card(context, draft), draft.revision
        message = await space_drafts.card(app, draft) or await _post(context, draft, post)
        edit = partial(context.platform.edit, draft.place, message, post)
        await RateLimiter(app, draft.place, "edit").call(edit, TRIES)


async def _card(context: ChatContext, draft: Draft) -> Post:
    checked = preview(context.project, draft.place, draft.written) if draft.written else None
    return card(draft, checked, await space_drafts.replaced(context.app, draft))


async def _post(context: ChatContext, draft: Draft, post: Post, *, may_exist: bool = True) -> str:
    """After a lost answer or a crash, it looks for the card before it posts another."""
    platform, place, key = context.platform, draft.place, f"draft:{draft.id}"

    async def attempt() -> str:
        nonlocal may_exist
        if may_exist:
            marks = platform.marks(place, post, key)
            sent = await platform.sent(place, platform.id_at(draft.time - CLOCK_SECONDS))
            if found := [each.id for each in sent if each.marks & marks]:
                return max(found, key=order)
        may_exist = True
        return await platform.post(place, post, key)

    message = await RateLimiter(context.app, place, "post").call(attempt, TRIES)
    await space_drafts.set_card(context.app, draft, message)
    return message
