"""The Web API's methods, as a bot token sees them."""

import base64
import time
from decimal import Decimal

from tests.doubles.slack import content
from tests.doubles.slack.limits import POST_TEXT, UPDATE_TEXT, Refused, check_message
from tests.doubles.slack.modal import Modal
from tests.doubles.slack.workspace import APP, BOT, BOT_USER, OTHER_BOT_USER, TEAM

METHODS = {}  # name -> (function, scope)
TRIGGER_SECONDS = 3


def method(name, scope=None):
    def register(function):
        METHODS[name] = function, scope
        return function

    return register


@method("apps.connections.open")
def open_connection(slack, args):
    return {"url": slack.url.replace("http", "ws") + f"/link?ticket={slack.sockets.address}"}


@method("auth.test")
def identify(slack, args):
    team = {"url": f"{slack.url}/", "team": "Acme", "team_id": TEAM, "is_enterprise_install": False}
    team |= {"enterprise_id": slack.enterprise} if slack.enterprise else {}
    return {**team, "user": "greenroom", "user_id": BOT_USER, "bot_id": BOT}


@method("chat.postMessage", "chat:write")
def post_message(slack, args):
    channel = args["channel"]
    channel = slack.direct_channel(channel) if channel in slack.users else channel
    _writable(slack, channel)
    post = publish(slack, channel, args)
    return {"channel": channel, "ts": post.seen.id, "message": post.wire}


@method("chat.update", "chat:write")
def update_message(slack, args):
    _writable(slack, args["channel"], archived="is_inactive")
    post = _own_post(slack, args, "cant_update_message")
    revise(slack, post, args)
    answer = {"channel": args["channel"], "ts": args["ts"], "text": post.wire["text"]}
    return {**answer, "message": slack.wire(post)}


@method("chat.delete", "chat:write")
def delete_message(slack, args):
    _joined(slack, args["channel"])
    slack.echo(slack.remove(_own_post(slack, args, "cant_delete_message")))
    return {"channel": args["channel"], "ts": args["ts"]}


@method("chat.postEphemeral", "chat:write")
def post_ephemeral(slack, args):
    _writable(slack, args["channel"])
    if args["user"] not in slack.users:
        raise Refused("user_not_in_channel")
    whisper(slack, args["user"], args)
    return {"message_ts": slack.new_ts()}


@method("chat.getPermalink")
def permalink(slack, args):
    _channel(slack, channel := args["channel"])
    if not (post := slack.find(channel, args["message_ts"])):
        raise Refused("message_not_found")
    query = f"?thread_ts={post.seen.thread}&cid={channel}" if post.seen.thread else ""
    path = f"archives/{channel}/p{post.seen.id.replace('.', '')}"
    return {"channel": channel, "permalink": f"{slack.url}/{path}{query}"}


@method("conversations.history")
def history(slack, args):
    _readable(slack, channel := args["channel"])
    posts = [p for p in reversed(slack.posts.values()) if slack.find(channel, p.seen.id)]
    return _page(slack, args, [], [p for p in posts if not p.seen.thread or p.seen.broadcast])


@method("conversations.replies")
def replies(slack, args):
    _readable(slack, args["channel"])
    if not (root := slack.find(args["channel"], args["ts"])):
        raise Refused("thread_not_found")
    # The root ignores `oldest`. Reports differ on whether later pages repeat it, so here they do.
    return _page(slack, args, [root], slack.replies(args["ts"]))


@method("users.info", "users:read")
def user_info(slack, args):
    if (user := args["user"]) not in slack.users:
        raise Refused("user_not_found")
    name = slack.users[user]
    profile = {"real_name": name, "display_name": ""}  # many people never set a display name
    person = {"id": user, "team_id": TEAM, "name": name.lower(), "real_name": name, "tz": "UTC"}
    is_bot = user in (BOT_USER, OTHER_BOT_USER)
    person |= {"is_bot": is_bot, "is_restricted": False, "is_ultra_restricted": False}
    return {
        "user": {**person, "deleted": False, "profile": profile, **slack.accounts.get(user, {})}
    }


@method("conversations.info")
def channel_info(slack, args):
    channel = _described(slack, args["channel"])
    about = {"name": channel.name, "is_private": channel.private, "context_team_id": TEAM}
    return {"channel": {"id": args["channel"], **about}}


@method("conversations.members")
def channel_members(slack, args):
    """A page may hold fewer than were asked for, so here it holds two."""
    channel, start = _described(slack, args["channel"]), int(args.get("cursor") or 0)
    members = [BOT_USER, *(slack.users if channel.members is None else channel.members)]
    cursor = str(start + 2) if members[start + 2 :] else ""
    return {"members": members[start : start + 2], "response_metadata": {"next_cursor": cursor}}


@method("views.publish")
def publish_home(slack, args):
    view = args["view"]
    if view["type"] != "home" or len(view["blocks"]) > 100:
        raise Refused("invalid_arguments", "a Home tab holds up to 100 blocks")
    if any(block["type"] == "markdown" for block in view["blocks"]):
        raise Refused("invalid_arguments", "only messages take a markdown block")
    slack.homes[args["user_id"]] = view
    return {"view": view}


@method("usergroups.list", "usergroups:read")
def list_groups(slack, args):
    return {"usergroups": [{"id": g, "name": n, "handle": n} for g, n in slack.handles.items()]}


@method("reactions.add", "reactions:write")
def react(slack, args):
    _writable(slack, args["channel"])
    if not slack.find(args["channel"], args["timestamp"]):
        raise Refused("message_not_found")
    if args["timestamp"] in slack.heard:
        raise Refused("already_reacted")
    slack.heard.append(args["timestamp"])


@method("assistant.threads.setStatus", "chat:write")
def set_status(slack, args):
    _writable(slack, args["channel_id"])
    if not slack.find(args["channel_id"], args["thread_ts"]):
        raise Refused("invalid_thread_ts")
    slack.writing.append((args["thread_ts"], args["status"]))


@method("usergroups.users.list", "usergroups:read")
def group_members(slack, args):
    if args["usergroup"] not in slack.groups:
        raise Refused("no_such_subteam")
    return {"users": slack.groups[args["usergroup"]]}


@method("views.open")
def open_view(slack, args):
    if not (trigger := slack.triggers.get(args["trigger_id"])):
        raise Refused("invalid_trigger_id", "no such trigger_id")
    if trigger.form:
        raise Refused("exchanged_trigger_id", "a trigger_id works once")
    if time.monotonic() - trigger.made > TRIGGER_SECONDS:
        raise Refused("expired_trigger_id", f"a trigger_id lasts {TRIGGER_SECONDS} s")
    modal = Modal(slack.new_id("V"), trigger.user, args["view"])
    slack.modals[modal.id], trigger.form = modal, modal.form
    return {"view": modal.view()}


@method("views.update")
def update_view(slack, args):
    if not (modal := slack.modals.get(args["view_id"])) or modal.closed:
        raise Refused("not_found")
    if args.get("hash") not in (None, modal.form.raw["hash"]):
        raise Refused("hash_conflict")
    modal.show(args["view"])
    return {"view": modal.view()}


@method("files.getUploadURLExternal", "files:write")
def start_upload(slack, args):
    if not int(args["length"]):
        raise Refused("invalid_arguments", "a file cannot be empty")
    file = slack.add_file(args["filename"], BOT_USER, int(args["length"]))
    return {"file_id": file, "upload_url": f"{slack.url}/upload/{file}"}


@method("files.completeUploadExternal", "files:write")
def complete_upload(slack, args):
    if channel := args.get("channel_id"):
        _writable(slack, channel)
    ids = [file["id"] for file in args["files"]]
    if any(file not in slack.contents or "created" in slack.files[file] for file in ids):
        raise Refused("file_not_found")  # never uploaded, or completed before
    files = [slack.files[f["id"]] | f | {"created": int(time.time())} for f in args["files"]]
    if channel:
        # This method has no metadata and no way to turn previews off.
        kept = {key: args[key] for key in args.keys() & {"thread_ts", "username", "icon_url"}}
        comment = args.get("initial_comment")
        words = {"text": comment} if comment else {"blocks": args.get("blocks")}
        post = publish(slack, channel, kept | words, files=files, subtype="file_share")
        access = "public" if slack.channels[channel].kind == "channel" else "private"
        shares = {access: {channel: [{"ts": post.seen.id, "thread_ts": post.seen.thread}]}}
        slack.files |= {file["id"]: {**file, "shares": shares} for file in files}
    else:
        slack.files |= dict(zip(ids, files, strict=True))
    return {"files": files}


@method("files.info", "files:read")
def file_info(slack, args):
    if args["file"] not in slack.contents:
        raise Refused("file_not_found")
    return {"file": slack.files[args["file"]]}


def publish(slack, channel, args, **extra):
    wire = {"text": "", **_author(slack, args), **_body(args), **extra}
    check_message(wire)
    if slack.strips_metadata and "metadata" in wire:
        wire["metadata"] = {"event_type": wire["metadata"]["event_type"]}
        wire["text"] = content.rewritten(wire["text"])
    if len(wire["text"]) > POST_TEXT:
        slack.violations.append(f"a post of {len(wire['text'])} characters was cut")
        wire["text"] = wire["text"][:POST_TEXT]
    author, broadcast = wire.get("username", "Greenroom"), args.get("reply_broadcast")
    post = slack.add(channel, args.get("thread_ts"), author, wire, broadcast=broadcast)
    post.unfurl = args.get("unfurl_links", True) or args.get("unfurl_media", True)
    _notify(slack, post, args)
    slack.echo(post.events)
    return post


def revise(slack, post, args):
    body, pinged = _body(args), content.pings(post.wire)
    if len(body.get("text", "")) > UPDATE_TEXT:
        raise Refused("msg_too_long", f"{len(body['text'])} characters of text in an update")
    check_message(body)
    # New text without blocks takes the old blocks away; metadata stays unless it is replaced.
    slack.echo(slack.change(post, {**post.wire, "blocks": None, **body}))
    post.seen.edits += 1
    _notify(slack, post, args, pinged)


def whisper(slack, user, args):
    check_message(body := _body(args))
    slack.private.append((user, content.shown(body)))


def _body(args):
    body = {key: args[key] for key in ("text", "blocks", "metadata") if args.get(key) is not None}
    if "markdown_text" not in args:
        return body
    if body.keys() & {"text", "blocks"}:
        raise Refused("markdown_text_conflict", "markdown_text excludes text and blocks")
    return {**body, "blocks": [{"type": "markdown", "text": args["markdown_text"]}]}


def _author(slack, args):
    app = {"bot_id": BOT, "app_id": APP}
    icons = {"emoji": args.get("icon_emoji"), "image_48": args.get("icon_url")}
    icons = {key: icon for key, icon in icons.items() if icon}
    if icons or args.get("username"):
        if slack.granted("chat:write.customize"):
            name = args.get("username") or "Greenroom"
            return {**app, "subtype": "bot_message", "username": name, "icons": icons}  # no `user`
        slack.violations.append("name and picture ignored: needs chat:write.customize")
    return {**app, "user": BOT_USER}


def _notify(slack, post, args, before=()):
    """An edit repeats no notification."""
    link_names = args.get("link_names") or args.get("parse") == "full"
    slack.pings += [p for p in content.pings(post.wire, link_names=link_names) if p not in before]
    slack.previews += content.previews(post.wire, unfurl=post.unfurl)


def _channel(slack, channel):
    if channel not in slack.channels:
        raise Refused("channel_not_found")
    return slack.channels[channel]


def _described(slack, channel):
    found = _channel(slack, channel)
    by_kind = {"channel": "groups" if found.private else "channels"}
    slack.need(f"{by_kind.get(found.kind, found.kind)}:read")
    return found


def _joined(slack, channel):
    if not _channel(slack, channel).joined:
        raise Refused("not_in_channel")


def _writable(slack, channel, archived="is_archived"):
    if _channel(slack, channel).archived:
        raise Refused(archived)
    _joined(slack, channel)


def _readable(slack, channel):
    slack.need(_channel(slack, channel).kind.replace("channel", "channels") + ":history")
    _joined(slack, channel)


def _own_post(slack, args, not_ours):
    post = slack.find(args["channel"], args["ts"])
    if not post or post.wire.get("subtype") == "tombstone":
        raise Refused("message_not_found")
    if not post.seen.from_app:
        raise Refused(not_ours)
    return post


def _page(slack, args, head, posts):
    oldest, latest = Decimal(args.get("oldest") or 0), Decimal(args.get("latest") or "inf")
    ends = (oldest, latest) if args.get("inclusive") else ()
    posts = [p for p in posts if oldest < (ts := Decimal(p.seen.id)) < latest or ts in ends]
    cursors = [base64.b64encode(f"next_ts:{p.seen.id}".encode()).decode() for p in posts]
    if (cursor := args.get("cursor")) and cursor not in cursors:
        raise Refused("invalid_cursor")
    start = cursors.index(cursor) if cursor else 0
    size = min(int(args.get("limit") or (1000 if head else 100)), slack.history_page)
    end = start + max(size - len(head), 1)
    messages = [slack.wire(post) for post in head + posts[start:end]]
    if not args.get("include_all_metadata"):
        for message in messages:
            message.pop("metadata", None)
    page = {"messages": messages, "has_more": end < len(posts)}
    if page["has_more"]:
        page["response_metadata"] = {"next_cursor": cursors[end]}
    return page
