"""Each part that a message can show becomes Markdown."""

import pytest

from adapters.chat.platform import Attachment
from adapters.discord.cdn import is_discords
from adapters.discord.reading.renderer import Renderer

CDN = "https://cdn.discordapp.com/attachments/1/2"
PROXY = "https://images-ext-1.discordapp.net/external/abc/https/graphs.example/cpu.png"
GRAPH = {"url": "https://graphs.example/cpu.png?from=1h", "proxy_url": PROXY}
LOG = {"filename": "api.log", "size": 12, "url": f"{CDN}/api.log", "content_type": "text/plain"}


def rest(**message):
    renderer = Renderer(None)
    return renderer.rest(message), renderer.extras


def fields(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("<@1> and <@!1>, not <@9>", "@Kimmy and @Kimmy, not @user-9"),
        ("<#5>, <#6>, <@&7>", "#news, #unknown-channel, @unknown-role"),
        ("<:fire:12> <a:siren:13>", ":fire: :siren:"),
        ("at <t:86461:R>", "at 1970-01-02 00:01:01 UTC"),
        ("<t:99999999999999999>", "<t:99999999999999999>"),
        ("</deploy now:3> <id:guide>", "/deploy now #guide"),
        ("`<@1>` ```\n<t:1>\n``` \\`<@1>`", "`<@1>` ```\n<t:1>\n``` \\`@Kimmy`"),
    ],
)
def test_markup_becomes_what_people_see(content, shown):
    message = {
        "content": content,
        "mentions": [{"id": "1", "username": "kim", "member": {"nick": "Kimmy"}}],
        "mention_channels": [{"id": "5", "name": "news"}],
    }
    assert Renderer(None).typed(message) == shown


def test_an_embed_keeps_each_part_and_each_repeated_value():
    blank = {"name": "\u200b", "value": "\u200b"}
    embed = {
        "author": {"name": "Monitor", "url": "https://monitor.example"},
        "title": "API down",
        "url": "https://monitor.example/7",
        "description": "Since <t:0>",
        "fields": [*fields(Healthy="0", Failing="12"), blank, *fields(Retries="0", Hosts="a\nb")],
        "image": GRAPH,
        "footer": {"text": "eu-west"},
        "timestamp": "2026-03-01T12:00:00+02:00",
    }
    text, extras = rest(embeds=[embed])
    assert text.splitlines() == [
        "[Monitor](https://monitor.example)",
        "[**API down**](https://monitor.example/7)",
        "Since 1970-01-01 00:00:00 UTC",
        *("Healthy: 0", "Failing: 12", "Retries: 0", "Hosts:", "a", "b"),
        "[Image: cpu.png]",
        "eu-west",
        "2026-03-01 10:00:00 UTC",
    ]
    assert extras.attachments == [Attachment("cpu.png", "image/png", 0, PROXY)]
    assert extras.left_out == []


def test_an_image_that_discord_has_no_copy_of_is_named_and_not_fetched():
    _, extras = rest(embeds=[{"image": {"url": GRAPH["url"]}}])
    assert extras.attachments == []
    assert extras.left_out == [
        "I could not read the image cpu.png, of which Discord has no copy. Attach it."
    ]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (PROXY, True),
        (f"{CDN}/a.png?ex=1", True),
        ("https://media.discordapp.net/attachments/1/2/a.png", True),
        ("http://cdn.discordapp.com/a.png", False),
        ("https://cdn.discordapp.com.example/a.png", False),
        ("https://cdn.discordapp.com@files.example/a.png", False),
        ("attachment://a.png", False),
        ("a.png", False),
    ],
)
def test_only_discords_own_addresses_count(address, expected):
    assert is_discords(address) is expected


def test_components_are_read_in_order():
    options = [{"label": "api", "default": True}, {"label": "web", "description": "Shop"}]
    buttons = [
        {"type": 2, "label": "Ack", "emoji": {"name": "✅"}, "disabled": True},
        {"type": 2, "label": "Runbook", "url": "https://wiki.example"},
    ]
    inside = [
        {
            "type": 9,
            "components": [{"type": 10, "content": "# Disk full"}],
            "accessory": {"type": 11, "media": GRAPH, "description": "Use by hour"},
        },
        {"type": 14},
        {"type": 12, "items": [{"media": {"url": f"{CDN}/df.jpg"}}]},
        {"type": 13, "name": "du.txt", "size": 9, "file": {"url": f"{CDN}/du.txt"}},
        {"type": 1, "components": buttons},
        {"type": 1, "components": [{"type": 3, "placeholder": "Service", "options": options}]},
        {"type": 1, "components": [{"type": 5, "default_values": [{"type": "user", "id": "4"}]}]},
    ]
    text, extras = rest(components=[{"type": 17, "components": inside}])
    assert text.splitlines() == [
        *("# Disk full", "[Image: cpu.png, Use by hour]", "", "---", ""),
        *("[Image: df.jpg]", "[File: du.txt]"),
        "[Button: ✅ Ack (disabled)] [Runbook](https://wiki.example)",
        "[Menu: Service: api (chosen); web (Shop)]",
        "[Menu: @user-4 (chosen)]",
    ]
    assert [file.url for file in extras.attachments] == [PROXY, f"{CDN}/df.jpg", f"{CDN}/du.txt"]


@pytest.mark.parametrize(
    ("results", "shown"),
    [
        (None, "Poll: Roll back?\n- :yes: Yes\n- No"),
        (
            {"is_finalized": True, "answer_counts": [{"id": 2, "count": 3}]},
            "Poll (closed): Roll back?\n- :yes: Yes (votes: 0)\n- No (votes: 3)",
        ),
    ],
)
def test_a_poll_has_its_votes_only_if_they_are_known(results, shown):
    answers = [
        {"answer_id": 1, "poll_media": {"text": "Yes", "emoji": {"id": "8", "name": "yes"}}},
        {"answer_id": 2, "poll_media": {"text": "No"}},
    ]
    poll = {"question": {"text": "Roll back?"}, "answers": answers, "results": results}
    assert rest(poll=poll)[0] == shown


def test_a_forward_is_quoted_with_all_of_its_parts():
    forwarded = {
        "content": "Look, <@1>",
        "timestamp": "2026-03-01T12:00:00Z",
        "mentions": [{"id": "1", "username": "kim"}],
        "attachments": [LOG],
        "embeds": [{"title": "API down"}],
        "sticker_items": [{"name": "Facepalm"}],
        "components": [{"type": 10, "content": "12 failing"}],
    }
    text, extras = rest(message_snapshots=[{"message": forwarded}])
    assert text == "Forwarded message of 2026-03-01 12:00:00 UTC:\n> " + "\n>\n> ".join(
        ["Look, @kim", "[File: api.log]", "**API down**", "[Sticker: Facepalm]", "12 failing"]
    )
    assert extras.attachments == [Attachment("api.log", "text/plain", 12, LOG["url"])]


@pytest.mark.parametrize(
    ("message", "what"),
    [
        ({"components": [{"type": 99}]}, "a component of type 99"),
        ({"embeds": [{"type": "hologram"}]}, "an embed of the type 'hologram'"),
        ({"embeds": [{"video": {"url": "https://films.example/a.mp4"}}]}, "the video a.mp4"),
        ({"activity": {"type": 1}}, "an invitation to an activity"),
        ({"type": 999}, "a message of type 999"),
    ],
)
def test_a_part_that_cannot_be_read_is_named_with_the_cure(message, what):
    renderer = Renderer(None)
    assert renderer.typed(message) + renderer.rest(message) == f"[Not read: {what}]"
    [notice] = renderer.extras.left_out
    assert notice.startswith(f"I could not read {what}. ")
    assert "screenshot" in notice


def test_what_is_known_inside_an_unknown_component_is_still_read():
    text, _ = rest(components=[{"type": 99, "components": [{"type": 10, "content": "12 down"}]}])
    assert text == "[Not read: a component of type 99]\n12 down"
