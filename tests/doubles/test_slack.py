"""The Slack double works with the real SDK, and refuses what Slack refuses."""

import asyncio
import contextlib
import time

import aiohttp
import pytest
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from tests.doubles.slack import Slack
from tests.support import eventually

TABLE = "| a |\n|---|\n| 1 |\n\n"


def plain(text):
    return {"type": "plain_text", "text": text}


def markdown(text):
    return {"type": "markdown", "text": text}


def section(text, **extra):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **extra}}


def actions(*labels, **extra):
    buttons = [{"type": "button", "text": plain(x), "action_id": x, **extra} for x in labels]
    return {"type": "actions", "elements": buttons}


def field(label, kind, choices=(), *, block=None, **element):
    if choices:
        element["options"] = [{"text": plain(x), "value": x.lower()} for x in choices]
    element |= {"type": kind, "action_id": label}
    names = {"type": "input", "block_id": label.lower(), "label": plain(label)}
    return {**names, "element": element, **(block or {})}


def modal(*blocks, title="Start"):
    names = {"type": "modal", "callback_id": "start", "title": plain(title)}
    return {**names, "submit": plain("Go"), "blocks": list(blocks)}


SPACE = field("Space", "static_select", ["Panel", "Debate"], block={"dispatch_action": True})
TOPIC = field("Topic", "plain_text_input", initial_value="Lunch")
ROLES = field("Roles", "checkboxes", ["For", "Against"], block={"optional": True})


def client_of(slack):
    url, token = slack.env["SLACK_API_URL"], slack.env["SLACK_BOT_TOKEN"]
    return AsyncWebClient(token, base_url=url, retry_handlers=[])


def tiny_app(slack, heard):
    app = AsyncApp(client=client_of(slack), signing_secret=slack.env.get("SLACK_SIGNING_SECRET"))

    @app.use  # runs before the acknowledgement, so a test needn't wait for it
    async def listen(body, next_):
        heard.append(body.get("event") or body)
        await next_()

    @app.event("message")
    @app.event("app_mention")
    async def ignore():
        pass

    @app.action("Approve")
    async def refuse(ack, respond):
        await respond("Not you", replace_original=False)
        await ack()

    @app.command("/greenroom")
    async def command(ack, body, client):
        await ack(body["text"])
        if not body["text"]:
            await client.views_open(trigger_id=body["trigger_id"], view=modal(SPACE, TOPIC))

    @app.action("Space")
    async def add_roles(ack, body, client):
        await ack()
        await client.views_update(view_id=body["view"]["id"], view=modal(SPACE, TOPIC, ROLES))

    @app.view("start")
    async def start(ack, view):
        if view["state"]["values"]["topic"]["Topic"]["value"] == "Lunch":
            await ack(response_action="errors", errors={"topic": "Not again"})
        else:
            await ack()

    return app


@contextlib.asynccontextmanager
async def running(slack):
    """Connects an app, and gives the list of what it hears."""
    app = tiny_app(slack, heard := [])
    if slack.http:
        async with TestServer(app.web_app()) as server:
            slack.request_url = str(server.make_url("/slack/events"))
            yield heard
    else:
        handler = AsyncSocketModeHandler(app, slack.env["SLACK_APP_TOKEN"])
        await handler.connect_async()
        try:
            yield heard
        finally:
            await handler.close_async()


@pytest.fixture
async def slack(request):
    async with Slack(http=getattr(request, "param", "") == "http") as slack:
        yield slack


@pytest.fixture
async def heard(slack):
    async with running(slack) as heard:
        yield heard


@pytest.fixture
def client(slack):
    return client_of(slack)


@pytest.fixture
def ann(slack):
    return slack.add_user("Ann")


async def error_of(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response["error"]


both_modes = pytest.mark.parametrize("slack", ["socket", "http"], indirect=True)


@both_modes
async def test_a_mention_is_two_events_except_in_direct_messages(slack, heard, ann):
    await slack.say(ann, f"{slack.mention} is a<b & https://a.test/?x&y?")
    assert sorted(event["type"] for event in heard) == ["app_mention", "message"]
    assert heard[0]["text"] == f"{slack.mention} is a&lt;b &amp; <https://a.test/?x&amp;y>?"
    await slack.say(ann, slack.mention, channel=slack.direct_channel(ann))
    assert [(e["type"], e["channel_type"]) for e in heard[2:]] == [("message", "im")]


async def test_redelivery_reaches_the_other_replica(slack, heard, ann):
    async with running(slack) as other:
        assert slack.connections == 2
        await slack.redeliver(await slack.say(ann, slack.mention))
    for events in heard, other:
        assert sorted(event["type"] for event in events) == ["app_mention", "message"]


async def test_the_app_connects_again_after_a_drop(slack, heard, ann):
    await slack.drop_connections()
    await slack.say(ann, "Still there?")
    assert [event["text"] for event in heard] == ["Still there?"]


async def test_silence_gets_an_event_retried_and_is_a_violation_for_a_command(slack, client, ann):
    slack.deadline = 0.05
    link = await client.apps_connections_open(app_token=slack.env["SLACK_APP_TOKEN"])
    async with aiohttp.ClientSession() as session, session.ws_connect(link["url"]) as socket:
        assert (await socket.receive_json())["type"] == "hello"
        await slack.say(ann, "Hello?")
        assert [(await socket.receive_json())["retry_attempt"] for _ in range(4)] == [0, 1, 2, 3]
        assert slack.violations == []
        await slack.command(ann)
    assert slack.violations == ["command: not acknowledged in 0.05 s"]


@both_modes
async def test_cards_commands_and_private_answers(slack, heard, client, ann):
    blocks = [section("Run it?"), actions("Approve")]
    sent = await client.chat_postMessage(
        channel=slack.channel, text="Card", blocks=blocks, username="Critic", icon_emoji=":owl:"
    )
    [card] = slack.messages
    assert (card.author, card.picture, card.text) == ("Critic", ":owl:", "Run it?")
    await client.chat_update(channel=slack.channel, ts=sent["ts"], text="Done")
    assert (card.text, card.buttons, card.edits) == ("Done", [], 1)
    assert await slack.click(ann, card, "Approve", stale=True) is None
    await slack.command(ann, "help")
    assert slack.private == [(ann, "Not you"), (ann, "help")]
    assert slack.violations == []


@both_modes
async def test_a_form_is_opened_updated_and_submitted(slack, heard, ann):
    form = await slack.command(ann)
    assert form.fields == {"Space": ["Panel", "Debate"], "Topic": None}
    assert form.values == {"Space": [], "Topic": "Lunch"}
    assert list(await slack.submit(form, {})) == ["Space"]
    await slack.choose(form, "Space", "Debate")
    assert await slack.submit(form, {"Roles": ["For"]}) == {"Topic": "Not again"}
    assert await slack.submit(form, {"Topic": "Tea"}) == {}
    state = heard[-1]["view"]["state"]["values"]
    assert state["space"]["Space"]["selected_option"]["value"] == "debate"
    assert [option["value"] for option in state["roles"]["Roles"]["selected_options"]] == ["for"]
    assert slack.violations == []


async def test_views_and_triggers_have_limits(slack, heard, client, ann):
    await slack.command(ann, "help")
    trigger = heard[-1]["trigger_id"]
    for view in (
        modal(TOPIC, title="x" * 25),
        modal(TOPIC) | {"private_metadata": "x" * 3001},
        modal(field("A", "static_select", ["x" * 76])),
        modal(field("A", "multi_static_select", [str(n) for n in range(101)])),
        modal(field("A", "checkboxes", ["x"], initial_options=[])),
        modal(markdown("x")),
    ):
        error = await error_of(client.views_open(trigger_id=trigger, view=view))
        assert error == "invalid_arguments"
    good = {"trigger_id": trigger, "view": modal(TOPIC)}
    slack.triggers[trigger].made -= 3
    assert await error_of(client.views_open(**good)) == "expired_trigger_id"
    slack.triggers[trigger].made = time.monotonic()
    await client.views_open(**good)
    assert await error_of(client.views_open(**good)) == "exchanged_trigger_id"
    assert len(slack.violations) == 8


@pytest.mark.parametrize(
    ("blocks", "error"),
    [
        ([section("x")] * 51, "invalid_blocks"),
        ([section("x" * 3001)], "invalid_blocks"),
        ([section("")], "invalid_blocks"),
        ([{"type": "header", "text": plain("x" * 151)}], "invalid_blocks"),
        ([{"type": "divider", "block_id": "x" * 256}], "invalid_blocks"),
        ([{"type": "poem"}], "invalid_blocks"),
        ([actions("x" * 76)], "invalid_blocks"),
        ([actions("Go", value="x" * 2001)], "invalid_blocks"),
        ([actions("Go", action_id="x" * 256)], "invalid_blocks"),
        ([actions("Go", "Go")], "invalid_blocks"),
        ([markdown(f"Words\n\n{TABLE}" * 25 + "End")], "invalid_blocks"),
        ([markdown("x" * 6001)] * 2, "msg_blocks_too_long"),
    ],
)
async def test_broken_blocks_are_refused(slack, client, blocks, error):
    post = client.chat_postMessage(channel=slack.channel, text="x", blocks=blocks)
    assert await error_of(post) == error
    assert (len(slack.violations), slack.messages) == (1, [])


async def test_long_text_is_cut_in_a_post_and_refused_in_an_edit(slack, client):
    await client.chat_postMessage(channel=slack.channel, text="x", blocks=[markdown(TABLE * 50)])
    sent = await client.chat_postMessage(channel=slack.channel, text="x" * 40_001)
    assert len(slack.messages[-1].text) == 40_000
    edit = client.chat_update(channel=slack.channel, ts=sent["ts"], text="x" * 4001)
    assert await error_of(edit) == "msg_too_long"
    assert len(slack.violations) == 2


@pytest.mark.parametrize(
    ("block", "pings", "previews"),
    [
        (section("<!here> <@U1> <!subteam^S1|ops>"), ["@here", "U1", "S1"], []),
        (section("@everyone"), ["@everyone"], []),
        (section("@everyone &lt;!here&gt; https://a.test", verbatim=True), [], []),
        (markdown("[x](!channel) &lt;!here&gt;"), ["@channel", "@here"], []),
        (markdown("<\u200b!here> ![x](https://a.test/x)"), [], ["https://a.test/x"]),
    ],
)
async def test_pings_and_previews_are_recorded(slack, client, block, pings, previews):
    await client.chat_postMessage(
        channel=slack.channel, text="x", blocks=[block], unfurl_links=False, unfurl_media=False
    )
    assert (slack.pings, slack.previews) == (pings, previews)
    await client.chat_postMessage(channel=slack.channel, text="https://b.test", unfurl_links=False)
    assert slack.previews[-1] == "https://b.test"


async def test_history_is_paged_and_hides_metadata(slack, client, ann):
    root = await slack.say(ann, "root")
    metadata = {"event_type": "turn", "event_payload": {"key": "1"}}
    for text in "abc":
        await client.chat_postMessage(
            channel=slack.channel, thread_ts=root.id, text=text, metadata=metadata
        )
    slack.history_page = 3
    thread = {"channel": slack.channel, "ts": root.id}
    pages = [page["messages"] async for page in await client.conversations_replies(**thread)]
    assert [[m["text"] for m in page] for page in pages] == [["root", "a", "b"], ["root", "c"]]
    assert "metadata" not in pages[0][1]
    page = await client.conversations_replies(
        **thread, oldest=pages[0][2]["ts"], include_all_metadata=True
    )
    assert [m.get("metadata") for m in page["messages"]] == [None, metadata]
    page = await client.conversations_history(channel=slack.channel)
    assert [m["reply_count"] for m in page["messages"]] == [3]


async def test_a_reply_to_a_deleted_thread_lands_in_the_channel(slack, heard, client, ann):
    root = await slack.say(ann, "root")
    await slack.say(ann, "reply", thread=root.id)
    await slack.delete_thread(root.id)
    assert heard[2]["message"]["subtype"] == "tombstone"
    assert heard[-1]["deleted_ts"] == root.id
    sent = await client.chat_postMessage(channel=slack.channel, thread_ts=root.id, text="late")
    assert "thread_ts" not in sent["message"]
    assert [(m.text, m.thread) for m in slack.messages] == [("late", None)]
    replies = client.conversations_replies(channel=slack.channel, ts=root.id)
    assert await error_of(replies) == "thread_not_found"


async def test_files_go_both_ways(slack, heard, client, ann):
    root = await slack.say(ann, "Read this", files={"a b.txt": b"in"})
    url = heard[0]["files"][0]["url_private"]
    async with aiohttp.request(
        "GET", url, headers={"Authorization": f"Bearer {client.token}"}
    ) as r:
        assert await r.read() == b"in"
    async with aiohttp.request("GET", url) as r:
        assert (r.status, r.content_type) == (200, "text/html")
    await client.files_upload_v2(
        channel=slack.channel, thread_ts=root.id, filename="b.txt", content=b"out"
    )
    assert [m.files for m in slack.thread(root.id)] == [{"b.txt": b"out"}]


async def test_tokens_scopes_and_channels_are_checked(slack, client, ann):
    assert "chat:write" in (await client.auth_test()).headers["x-oauth-scopes"]
    assert await error_of(client.auth_test(token="xoxb-wrong")) == "invalid_auth"
    await slack.close_channel(closed := slack.add_channel("closed"))
    await slack.remove_app(left := slack.add_channel("left"))
    errors = [await error_of(client.chat_postMessage(channel=c, text="x")) for c in (closed, left)]
    assert (errors, slack.violations) == (["is_archived", "not_in_channel"], [])
    slack.scopes.remove("users:read")
    assert await error_of(client.users_info(user=ann)) == "missing_scope"
    assert slack.scopes_used == {"chat:write", "users:read"}


async def test_a_method_is_limited_over_the_whole_workspace(slack, client):
    channels = [slack.channel, slack.add_channel("other")]
    posts = [await client.chat_postMessage(channel=channel, text="x") for channel in channels]
    edits = [{"channel": post["channel"], "ts": post["ts"], "text": "y"} for post in posts]
    for edit in edits * 25:
        await client.chat_update(**edit)
    with pytest.raises(SlackApiError) as caught:
        await client.chat_update(**edits[0])
    response = caught.value.response
    assert (response.status_code, slack.limited) == (429, ["chat.update"])
    assert 0 < int(response.headers["Retry-After"]) <= 60
    slack.enforces_rates = False
    await client.chat_update(**edits[0])


@pytest.mark.parametrize(
    ("fault", "posts"), [("limited", 0), ("down", 0), ("lost", 1), ("bad_gateway", 1), ("hang", 1)]
)
async def test_a_spoilt_post_may_still_take_effect(slack, client, fault, posts):
    slack.fail("post", fault, seconds=60)
    posting = asyncio.create_task(client.chat_postMessage(channel=slack.channel, text="x"))
    await eventually(lambda: posting.done() or slack.messages)
    with pytest.raises((SlackApiError, aiohttp.ClientError, TimeoutError)):
        await asyncio.wait_for(posting, 0.3 if fault == "hang" else None)
    assert (len(slack.messages), slack.violations) == (posts, [])
    if fault == "limited":
        error = await error_of(client.chat_postMessage(channel=slack.channel, text="x"))
        assert (error, len(slack.violations)) == ("ratelimited", 1)
