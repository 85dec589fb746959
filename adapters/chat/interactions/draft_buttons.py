"""Handles the buttons on a draft space's card, and their forms."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog

from adapters.chat.context import FORM_SECONDS, ChatContext
from adapters.chat.delivery.draft_card import update_card
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.platform import Interaction, PlatformError
from adapters.chat.render import space_drafts as cards
from bot.app import Caller, StorageError, space_drafts
from bot.errors import RefusedError, UserError
from bot.spaces.form_fields import with_role_fields, with_space_fields
from bot.spaces.raw_space import roles_in

logger = structlog.get_logger()


def is_for_draft(action: ActionId) -> bool:
    """Whether a button or a form belongs to a draft."""
    return action.verb.startswith(cards.PREFIX)


async def click(context: ChatContext, interaction: Interaction, action: ActionId) -> None:
    """Handles a click. The action holds the draft's id, and the revision that the card showed."""
    app, draft_id, revision = context.app, action.conversation, action.number
    if action.verb not in (cards.SAVE, cards.CANCEL, cards.RETRY):
        return await _open_form(context, interaction, action)
    await interaction.acknowledge()
    caller = await context.admit(interaction)
    async with _updating_card(context, caller, draft_id):
        if action.verb == cards.SAVE:
            await space_drafts.save(app, caller, draft_id, revision)
        elif action.verb == cards.CANCEL:
            await space_drafts.cancel(app, caller, draft_id)
        else:
            await space_drafts.retry(app, caller, draft_id, revision)
    if action.verb == cards.RETRY:
        begin_writing(context, caller, draft_id)


async def submit(
    context: ChatContext, interaction: Interaction, action: ActionId, typed: dict[str, str]
) -> None:
    """Handles the form for a space or for one of its roles."""
    await interaction.acknowledge()
    caller, draft_id = await context.admit(interaction), action.conversation
    change = partial(with_space_fields, typed=typed)
    if action.verb != cards.EDIT:
        change = partial(with_role_fields, index=_role_index(action), typed=typed)
    async with _updating_card(context, caller, draft_id):
        await space_drafts.edit(
            context.app, caller, draft_id, action.number, change=change, once=interaction.id
        )


def begin_writing(context: ChatContext, caller: Caller, draft_id: str) -> None:
    """Has the model fill a draft in the background. If that is cut short, its card can retry."""

    async def write() -> None:
        try:
            await space_drafts.write(context.app, caller, draft_id)
            await update_card(context, caller, draft_id)
        except (UserError, PlatformError, StorageError) as error:
            logger.warning("A draft's card is not up to date", why=str(error))
        except Exception:
            logger.exception("A space could not be drafted")

    context.background.begin(write())


async def _open_form(context: ChatContext, interaction: Interaction, action: ActionId) -> None:
    """A form shows the draft as it is now, even if its card lags behind."""
    async with asyncio.timeout(FORM_SECONDS):
        caller = await context.admit(interaction)
        revision = None if action.verb == cards.EDIT else action.number  # roles may have moved
        draft = await space_drafts.to_change(context.app, caller, action.conversation, revision)
    assert draft.written, "only a card that shows a space has these buttons"
    if action.verb == cards.EDIT:
        form = cards.space_form(draft.written)
    else:
        form = cards.role_form(roles_in(draft.written)[_role_index(action)])
    await interaction.show(str(ActionId(action.verb, draft.id, draft.revision)), form)


def _role_index(action: ActionId) -> int:
    return int(action.verb.removeprefix(cards.ROLE))


@asynccontextmanager
async def _updating_card(context: ChatContext, caller: Caller, draft: str) -> AsyncIterator[None]:
    """Updates the card after the block. A refusal may mean that it is out of date, so then too."""
    try:
        yield
    except RefusedError:
        with suppress(PlatformError):
            await update_card(context, caller, draft)
        raise
    await update_card(context, caller, draft)
