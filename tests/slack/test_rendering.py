"""Each part of a message becomes Markdown, or is named."""

import pytest

from adapters.slack.reading import has_mention
from adapters.slack.reading.message import render
from tests.doubles.slack import people

NAMES = {"U1": "Ben", "C1": "ops", "S1": "sre"}


def plain(text):
    return {"type": "plain_text", "text": text}


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def run(text, **style):
    return {"type": "text", "text": text, "style": style}


def line(*elements, kind="section", **more):
    return {"type": f"rich_text_{kind}", "elements": list(elements), **more}


def rich(*parts):
    return {"type": "rich_text", "elements": list(parts)}


def option(text):
    return {"text": plain(text), "value": text}


def of_app(**message):
    return render(message, NAMES, by_app=True)


def of_person(**message):
    return render(message, NAMES, by_app=False, without="UBOT")


@pytest.mark.parametrize(
    ("element", "shown"),
    [
        (run("a < b &amp; c"), "a < b &amp; c"),
        (run("now ", bold=True, italic=True), "**_now_**"),
        (run("x_y", code=True), "`x_y`"),
        (run("no", strike=True), "~~no~~"),
        ({"type": "user", "user_id": "U1"}, "@Ben"),
        ({"type": "user", "user_id": "U2"}, "@U2"),
        ({"type": "channel", "channel_id": "C1"}, "#ops"),
        ({"type": "usergroup", "usergroup_id": "S1"}, "@sre"),
        ({"type": "broadcast", "range": "here"}, "@here"),
        ({"type": "emoji", "name": "fire", "unicode": "1f525"}, "🔥"),
        ({"type": "emoji", "name": "our-logo"}, ":our-logo:"),
        ({"type": "link", "url": "https://a.test/x", "text": "x"}, "[x](https://a.test/x)"),
        ({"type": "link", "url": "http://a.test", "text": "a.test"}, "a.test"),
        ({"type": "date", "timestamp": 86400, "format": "{date}"}, "1970-01-02T00:00:00Z"),
        (line(run("nested")), "nested"),
        ({"type": "color", "value": "#F405B3"}, "#F405B3"),
    ],
)
def test_what_people_type(element, shown):
    read = of_person(text="a summary", blocks=[rich(line(element))])
    assert (read.text, read.more, read.left_out) == (shown, "", ())


def test_lists_quotes_and_code_keep_their_shape():
    block = rich(
        line(run("Steps:\n")),
        line(line(run("Drain")), kind="list", style="ordered"),
        line(line(run("slowly")), kind="list", style="bullet", indent=1),
        line(line(run("Drain")), kind="list", style="ordered", offset=1),
        line(run("a\nb"), kind="quote"),
        line(run("```\n"), {"type": "link", "url": "https://a.test"}, kind="preformatted"),
    )
    assert of_person(blocks=[block]).text == (
        "Steps:\n1. Drain\n    - slowly\n2. Drain\n> a\n> b\n\n````\n```\nhttps://a.test\n````"
    )


@pytest.mark.parametrize(
    ("block", "shown"),
    [
        ({"type": "header", "text": plain("Down")}, "**Down**"),
        ({"type": "divider"}, "---"),
        ({"type": "markdown", "text": "# *a*"}, "# *a*"),
        (
            {"type": "section", "text": mrkdwn("*a* ~b~ `*c*` 2*3*4 <#C1> <!subteam^S1> &lt;")},
            "**a** ~~b~~ `*c*` 2*3*4 #ops @sre <",
        ),
        (
            {
                "type": "section",
                "text": mrkdwn("<https://a.test/?a&amp;copy=1|go> <!date^1^x|May>"),
            },
            "[go](https://a.test/?a&copy=1) May",
        ),
        (
            {
                "type": "section",
                "fields": [plain("0"), plain("0")],
                "accessory": {"type": "button", "text": plain("Logs"), "url": "https://a.test"},
            },
            "0\n0\n[Button: [Logs](https://a.test)]",
        ),
        (
            {"type": "context", "elements": [{"type": "image", "alt_text": "red"}, plain("eu")]},
            "[Icon: red] eu",
        ),
        (
            {
                "type": "input",
                "label": plain("Done"),
                "element": {
                    "type": "checkboxes",
                    "options": [option("a"), option("b")],
                    "initial_options": [option("b")],
                },
            },
            "Done\n- [ ] a\n- [x] b",
        ),
        (
            {
                "type": "actions",
                "elements": [
                    {"type": "overflow", "options": [option("a"), option("b")]},
                    {"type": "users_select", "placeholder": plain("Who"), "initial_user": "U1"},
                    {"type": "datepicker", "initial_date": "2026-01-02"},
                ],
            },
            "[Menu: offers a / b] [Menu: Who, set to @Ben] [Input: set to 2026-01-02]",
        ),
        (
            {
                "type": "static_select",
                "option_groups": [{"label": plain("EU"), "options": [option("a")]}],
            },
            "[Menu: offers EU (a)]",
        ),
        ({"type": "alert", "level": "error", "text": plain("Full")}, "[Alert: error] Full"),
        (
            {"type": "carousel", "elements": [{"type": "card", "body": mrkdwn(x)} for x in "aa"]},
            "a\n\na",
        ),
        (
            {"type": "plan", "title": "P", "tasks": [{"type": "task_card", "title": "T"}]},
            "P\n[Task: T]",
        ),
        (
            {"type": "table", "rows": [[plain("a|b"), None], [{"type": "raw_number", "value": 0}]]},
            "| a\\|b |  |\n| --- | --- |\n| 0 |  |",
        ),
    ],
)
def test_blocks(block, shown):
    read = of_app(text="a summary", blocks=[block])
    assert (read.text, read.left_out) == (shown, ())


def test_an_alert_keeps_each_label_with_its_value():
    figures = {"Healthy": 0, "Failing": "12", "Retries": "0", "Total": "12"}
    alert = {
        "fallback": "a summary",
        "pretext": "Firing",
        "author_name": "Monitor",
        "title": "API",
        "title_link": "https://a.test/1",
        "text": "It is *down*",
        "fields": [{"title": label, "value": value} for label, value in figures.items()],
        "actions": [{"type": "button", "text": "Mute"}],
        "footer": "prod",
    }
    assert of_app(text="Look", attachments=[alert, {"fallback": "Only this"}]).text == (
        "Look\n\nFiring\nMonitor\n**[API](https://a.test/1)**\nIt is **down**\n"
        "Healthy: 0\nFailing: 12\nRetries: 0\nTotal: 12\n[Button: Mute]\nprod\n\nOnly this"
    )


def test_a_table_and_a_forward_are_the_rest_of_a_message():
    forward = people.forwarded_alert({"title": "API", "fields": {"Up": 0}}, "C1", "86400.000001")
    forward["files"] = [{"name": "a.log"}]
    read = of_person(**people.typed("Why?"), attachments=[people.table([["a"], [1]]), forward])
    assert (read.text, read.files) == ("Why?", ({"name": "a.log"},))
    assert read.more == (
        "| **a** |\n| --- |\n| 1 |\n\n"
        f"[Forwarded message: from Monitor, in #ops, {forward['from_url']}]\n"
        "> **API**\n>\n> **Up**: 0\n> [File: a.log]\n> 1970-01-02T00:00:00Z"
    )


@pytest.mark.parametrize(
    ("block", "named"),
    [
        ({"type": "poll"}, "'poll'"),
        (rich(line({"type": "sticker"})), "'sticker'"),
        ({"type": "actions", "elements": [{"type": "slider"}]}, "'slider'"),
        ({"type": "table", "rows": 3}, "'table'"),
        ({"type": "video", "video_url": "https://a.test", "title": plain("Demo")}, "a video"),
    ],
)
def test_what_cannot_be_read_is_named_with_the_cure(block, named):
    read = of_app(blocks=[block, {"type": "header", "text": plain("After")}])
    [notice] = read.left_out
    assert named in notice
    assert notice.endswith("Paste its text, or attach a screenshot.")
    assert named in read.text
    assert read.text.endswith("**After**")


def test_only_an_image_that_is_a_slack_file_is_fetched():
    stored = {"url": "https://files.slack.com/files-pri/T0123456-F0123456/a.png"}
    images = [{"slack_file": stored}, {"image_url": "https://a.test/b.png"}]
    read = of_app(blocks=[{"type": "image", "alt_text": "CPU", **image} for image in images])
    assert read.text == "[Image: CPU]\n\n[Image, not fetched: CPU, https://a.test/b.png]"
    assert ([file["id"] for file in read.files], len(read.left_out)) == (["F0123456"], 1)


@pytest.mark.parametrize("blocks", [True, False])
def test_words_have_no_mentions(blocks):
    message = people.typed("<@U1>, <!here> <!subteam^S1> <@UBOT>: stop")
    read = of_person(**message if blocks else {"text": message["text"]})
    assert (read.text, read.words) == ("@Ben, @here @sre  stop", "stop")


def test_a_mention_in_a_forward_is_not_the_author_s():
    assert has_mention({"bot_id": "B1", "attachments": [{"text": "<@UBOT> go"}]}, "UBOT")
    forward = {"is_share": True, "text": "<@UBOT> go"}
    assert not has_mention({"bot_id": "B1", "attachments": [forward]}, "UBOT")
    assert not has_mention(people.typed('"user_id": "UBOT" <@UBOT2>'), "UBOT")
