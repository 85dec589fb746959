"""The REST calls where simcord is more lenient than Discord, or differs. The rest go to simcord."""

import re
from dataclasses import replace

from simcord.backend import errors
from simcord.components import walk_components
from simcord.enums import CallbackType, ChannelType, ComponentType, InteractionType
from simcord.http import router
from simcord.http._helpers import bot_message, message_edit_changes, message_response

from tests.doubles.discord.world import check_length

NONCE_SECONDS = 120  # Discord says only "a few minutes"
ROUTES = []  # (method, path, the name in `calls`, handler)


def route(method, path, call):
    def register(handler):
        ROUTES.append((method, path, call, handler))
        return handler

    return register


def simcord(ctx):
    return router.dispatch(
        ctx.backend,
        ctx.method,
        ctx.path,
        json=ctx.json,
        params=ctx.params,
        files=ctx.files,
        message_content_access=ctx.message_content_access,
    )


# The application


@route("GET", "/oauth2/applications/@me", "application")
def application(ctx):
    return simcord(ctx) | {
        "flags": ctx.backend.application_flags,
        "bot_public": ctx.backend.is_public,
    }


@route("GET", "/guilds/{guild_id}/members", "members")
def list_members(ctx):
    raise errors.missing_access()  # it takes the members intent, which is off


@route("PUT", "/applications/{application_id}/commands", "sync")
@route("PUT", "/applications/{application_id}/guilds/{guild_id}/commands", "sync")
def sync(ctx):
    if ctx.backend.refused_syncs:
        ctx.backend.refused_syncs -= 1
        raise errors.missing_access()
    return simcord(replace(ctx, json=[_stored(command) for command in ctx.json]))


def _stored(command):
    """Discord leaves out an option's defaults, so what it returns isn't what was sent."""
    check_length("name", command["name"], 32)
    if "description" in command:
        check_length("description", command["description"], 100)
    command = command | {"options": [_stored(option) for option in command.get("options", [])]}
    optional = ("options", "choices", "required", "autocomplete")
    return {key: value for key, value in command.items() if value or key not in optional}


# Messages and threads


@route("POST", "/channels/{channel_id}/messages", "post")
def post(ctx):
    world, body = ctx.backend, ctx.body()
    needed = {"attach_files": ctx.files, "embed_links": body.get("embeds")}
    ctx.require_channel_permissions(ctx.int_arg("channel_id"), *filter(needed.get, needed))
    if "nonce" not in body:
        return simcord(ctx)
    nonce = str(body["nonce"])
    check_length("nonce", nonce, 25)
    until, first = world.nonces.get(nonce, ("", None))
    if body.get("enforce_nonce") and world.now_iso() < until:
        return first
    message = simcord(ctx) | {"nonce": nonce}
    world.nonces[nonce] = world.iso_after(NONCE_SECONDS), message
    return message


@route("PATCH", "/channels/{channel_id}/messages/{message_id}", "edit")
def edit(ctx):
    if ctx.files:
        ctx.require_channel_permissions(ctx.int_arg("channel_id"), "attach_files")
    return simcord(ctx)


@route("GET", "/channels/{channel_id}/messages", "history")
def history(ctx):
    limit = int(ctx.params.get("limit", 50))
    if not 1 <= limit <= 100:
        raise errors.invalid_form_body("limit: Must be between 1 and 100")
    limit = min(limit, ctx.backend.history_page)
    if "after" in ctx.params:
        # Discord gives the messages just after the mark; simcord would give the newest.
        return simcord(replace(ctx, params=ctx.params | {"limit": 10**9}))[-limit:]
    return simcord(replace(ctx, params=ctx.params | {"limit": limit}))


@route("POST", "/channels/{channel_id}/typing", "typing")
def typing(ctx):
    simcord(ctx)
    ctx.backend.screen.writing.append((ctx.args["channel_id"], ""))


@route("POST", "/channels/{channel_id}/threads", "create_thread")
def create_thread(ctx):
    channel = ctx.require_channel_permissions(ctx.int_arg("channel_id"))
    tags = [str(tag) for tag in ctx.body().get("applied_tags") or []]
    if channel.id in ctx.backend.tags_required and not tags:
        raise errors.BackendError(
            400, 40067, "A tag is required to create a forum post in this channel"
        )
    if any(tag["moderated"] and tag["id"] in tags for tag in channel.available_tags):
        ctx.require_channel_permissions(channel.id, "manage_threads")
    return simcord(ctx)


@route("PATCH", "/channels/{channel_id}", "edit_channel")
def edit_channel(ctx):
    world = ctx.backend
    thread = ctx.require_channel_permissions(ctx.int_arg("channel_id"))
    if not thread.is_thread:
        return simcord(ctx)
    state = ctx.fields("name", "archived", "locked", "auto_archive_duration")
    world.require_unlocked(thread, world.bot_user.id)
    if state.get("archived") is not False:
        world.require_active(thread)
    if state == {"archived": False}:
        ctx.require_channel_permissions(thread.id, "send_messages")
    elif "locked" in state or thread.owner_id != world.bot_user.id:
        ctx.require_channel_permissions(thread.id, "manage_threads")
    name = state.pop("name", thread.name)
    check_length("name", name, 100)
    world.edit_channel(thread.id, {"name": name}, thread_metadata=state)
    return simcord(replace(ctx, method="GET"))


# Webhooks. Interaction tokens share their paths, and the server tells the two apart.


@route("GET", "/channels/{channel_id}/webhooks", "webhooks")
def list_webhooks(ctx):
    channel = ctx.require_channel_permissions(ctx.int_arg("channel_id"))
    if channel.type not in (ChannelType.TEXT, ChannelType.FORUM):
        raise errors.cannot_execute_on_channel_type()
    return simcord(replace(ctx, method="GET"))


@route("POST", "/channels/{channel_id}/webhooks", "create_webhook")
def create_webhook(ctx):
    if len(list_webhooks(ctx)) >= 15:
        raise errors.BackendError(400, 30007, "Maximum number of webhooks reached (15)")
    _check_webhook_name("name", ctx.body().get("name"))
    return simcord(ctx)


@route("POST", "/webhooks/{webhook_id}/{token}", "post")
def execute_webhook(ctx):
    webhook, channel = _destination(ctx)
    body = ctx.body()
    if "username" in body:
        _check_webhook_name("username", body["username"])
    if "avatar_url" in body and not re.fullmatch(r"https?://\S{1,2040}", body["avatar_url"]):
        raise errors.invalid_form_body("avatar_url: Not a well formed URL")
    if channel.type == ChannelType.FORUM:
        raise errors.BackendError(
            400, 220001, "Webhooks posted to forum channels must have a thread_name or thread_id"
        )
    message = bot_message(
        ctx, channel.id, author_id=webhook.id, webhook_id=webhook.id, webhook_execute=True
    )
    return message_response(ctx, message, exempt_root=True) if flag(ctx, "wait") else None


@route("GET", "/webhooks/{webhook_id}/{token}/messages/{message_id}", "webhook_message")
@route("PATCH", "/webhooks/{webhook_id}/{token}/messages/{message_id}", "edit")
@route("DELETE", "/webhooks/{webhook_id}/{token}/messages/{message_id}", "delete")
def webhook_message(ctx):
    webhook, channel = _destination(ctx)
    message = ctx.backend.get_message(channel.id, ctx.int_arg("message_id"))
    if message.webhook_id != webhook.id:
        raise errors.unknown_message()
    if ctx.method == "DELETE":
        return ctx.backend.delete_message(channel.id, message.id)
    if ctx.method == "PATCH":
        ctx.backend.edit_message(channel.id, message.id, message_edit_changes(ctx, message))
    return message_response(ctx, message, exempt_root=True)


def _destination(ctx):
    webhook = ctx.backend.get_webhook(ctx.int_arg("webhook_id"))
    if ctx.args["token"] != webhook.token:
        raise errors.BackendError(401, 50027, "Invalid Webhook Token")
    channel = ctx.backend.get_channel(int(ctx.params.get("thread_id", webhook.channel_id)))
    if channel.permission_channel_id() != webhook.channel_id:
        raise errors.invalid_form_body("thread_id: Not a thread of the webhook's channel")
    return webhook, channel


def _check_webhook_name(field, name):
    check_length(field, name, 80)
    if word := re.search("discord|clyde", name.lower()):
        raise errors.invalid_form_body(f'{field}: Username cannot contain "{word[0]}"')


def flag(ctx, name):
    return ctx.params.get(name, "").lower() in ("1", "true")


# Interactions

_MESSAGE = {
    CallbackType.CHANNEL_MESSAGE_WITH_SOURCE,
    CallbackType.DEFERRED_CHANNEL_MESSAGE_WITH_SOURCE,
}
_UPDATE = {CallbackType.UPDATE_MESSAGE, CallbackType.DEFERRED_UPDATE_MESSAGE}


@route("POST", "/interactions/{interaction_id}/{token}/callback", "callback")
def callback(ctx):
    body = ctx.body()
    record = ctx.backend.interactions.get(ctx.int_arg("interaction_id"))
    if record and body["type"] not in _answers_to(record):
        raise errors.invalid_form_body(f"type: {body['type']} can't answer this interaction")
    if body["type"] == CallbackType.MODAL:
        _check_modal(body["data"])
    if body["type"] == CallbackType.APPLICATION_COMMAND_AUTOCOMPLETE_RESULT:
        _check_choices(body["data"]["choices"])
    answer = simcord(ctx)
    return answer if flag(ctx, "with_response") else None


def follow_up(ctx):
    """Any call that is made with an interaction's token, but for the first answer."""
    world = ctx.backend
    record = world.interactions[world.interaction_tokens[ctx.args["token"]]]
    if world.now_iso() >= record.expires_at:
        raise errors.BackendError(401, 50027, "Invalid Webhook Token")
    if not record.responded:
        raise errors.unknown_webhook()
    return simcord(ctx)


def _answers_to(record):
    if record.type == InteractionType.APPLICATION_COMMAND_AUTOCOMPLETE:
        return {CallbackType.APPLICATION_COMMAND_AUTOCOMPLETE_RESULT}
    answers = _MESSAGE | _UPDATE if record.source_message_id else _MESSAGE
    if record.type == InteractionType.MODAL_SUBMIT:
        return answers
    return answers | {CallbackType.MODAL}


def _check_modal(modal):
    for part in walk_components(modal["components"]):
        if part["type"] == ComponentType.LABEL and part["component"].get("label"):
            raise errors.invalid_form_body("label: A control inside a Label can't have its own")
        if part.get("disabled"):
            raise errors.invalid_form_body("disabled: Modals can't have disabled components")
        if part.get("min_values") == 0 and part.get("required", True):
            raise errors.invalid_form_body("min_values: Must be at least 1 when required")
        if "options" in part and part.get("max_values", 1) > len(part["options"]):
            raise errors.invalid_form_body("max_values: Must not exceed the number of options")
        if len(part.get("value") or "") > part.get("max_length", 4000):
            raise errors.invalid_form_body("value: Must not be longer than max_length, or 4000")


def _check_choices(choices):
    if len(choices) > 25:
        raise errors.invalid_form_body("choices: Must be 25 or fewer in length")
    for choice in choices:
        check_length("choices.name", choice["name"], 100)
        check_length("choices.value", str(choice["value"]), 100)
