"""The guards that `--without` takes out of the processes. Importing Greenroom is left to each."""

from dataclasses import replace
from unittest.mock import AsyncMock, patch


def conditional_append():
    from bot.storage import log

    script = log.APPEND
    for old, new in [
        ("if not is_last(", "if false and is_last("),
        ("'0-' .. (length + 1)", "'0-*'"),
    ]:
        assert script.count(old) == 1, f"the script no longer holds {old}"
        script = script.replace(old, new)
    return patch.object(log, "APPEND", script)


def write_once():
    from bot.meeting.tools import fold

    keep = fold._with
    return patch.object(fold, "_with", lambda state, call: keep(state, replace(call, began=False)))


def approval():
    def anyone(request, responder):
        return responder.policy.approvers[0]

    return patch("bot.meeting.waits.approval.WriteRequest.listed_as", anyone)


def cap():
    return patch("bot.storage.caps.caps_for", lambda *_: [])


def looking():
    return patch(
        "adapters.chat.delivery.idempotent_post.IdempotentPoster._find",
        AsyncMock(return_value=None),
    )


def deletion():
    return patch("adapters.chat.delivery.duplicates.DuplicateRemover.hear", AsyncMock())


def first_answer():
    return patch("bot.meeting.waits.question.Question.check", lambda *_: None)


def blind_drafts():
    from bot.meeting.modes.council import Council

    patch("bot.meeting.prompts.council.is_hidden", lambda *_: False).start()
    at_once = Council.next_turns
    return patch.object(Council, "next_turns", lambda *given: at_once(*given)[:1])


def stored_images():
    return patch("bot.worker.images.MeetingImages._load", AsyncMock(return_value=False))


def save_once():
    from bot.app import saved_spaces
    from bot.storage.saved_spaces import append

    async def always(app, place, version):
        while True:
            number = len(await saved_spaces.versions(app, place, version.name)) + 1
            version = version.model_copy(update={"number": number})
            if await append(app.store, place.channel_id, version):
                return version

    return patch.object(saved_spaces, "_append", always)


def grouping():
    return patch("bot.app.alerts.router.Router._look_up", AsyncMock())


def following():
    from bot.storage.primary import PrimaryPool

    look_up = PrimaryPool._look_up

    async def only_once(pool):
        return pool._primary or await look_up(pool)

    return patch.object(PrimaryPool, "_look_up", only_once)


GUARDS = {
    guard.__name__.replace("_", "-"): guard
    for guard in (
        *(conditional_append, write_once, approval, cap, looking, deletion),
        *(first_answer, blind_drafts, stored_images, save_once, grouping, following),
    )
}
