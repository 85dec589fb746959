"""The guards that `--without` takes out of the replicas. Importing Greenroom is left to each."""

from dataclasses import replace
from unittest.mock import AsyncMock, patch


def conditional_append():
    from bot.storage import log

    script = log.APPEND
    for old, new in [("~= tonumber(ARGV[2])", "< 0"), ("'0-' .. (ARGV[2] + 1)", "'0-*'")]:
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


GUARDS = {
    "conditional-append": conditional_append,
    "write-once": write_once,
    "approval": approval,
    "cap": cap,
    "looking": looking,
    "deletion": deletion,
}
