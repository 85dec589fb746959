import asyncio
import json
import logging

import pytest
import structlog

from adapters.cli.logs import OURS, set_up_logging
from bot.errors import UserError
from tests.doubles.model import Refuse
from tests.operation.parts import asks_for, on_slack
from tests.support import KEY, finish

SAID = "We are buying Initech"


@pytest.fixture
def logged(folder, capsys):
    """Runs a function under a service's logging, and gives the lines."""
    root = logging.getLogger()
    handlers = root.handlers[:]

    def logged(act, **env):
        folder.env |= env
        set_up_logging(folder.project(), service=True)
        act()
        return [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    yield logged
    root.handlers[:] = handlers
    logging.captureWarnings(False)
    structlog.reset_defaults()
    for name in OURS:
        logging.getLogger(name).setLevel(logging.NOTSET)


def fail_everywhere():
    ours, theirs = structlog.get_logger("bot.any"), logging.getLogger("library")
    theirs.warning("Can't parse %s", SAID)
    theirs.warning(f"Failed to run: {SAID}")
    theirs.warning(SAID + "!")
    theirs.warning("Reconnecting")
    try:
        try:
            raise ConnectionResetError(104, SAID)
        except OSError as error:
            raise ExceptionGroup(SAID, [ValueError(f"{SAID} with {KEY}")]) from error
    except ExceptionGroup as error:
        theirs.exception("It broke")
        ours.exception("A step failed")
        caught = error
    ours.error("It could not be handled", exc_info=caught)


def test_libraries_and_exceptions_tell_where_but_not_what_was_said(logged):
    lines = logged(fail_everywhere)
    assert SAID not in str(lines)
    rest = "[the rest is left out, as it may quote a message; GREENROOM_LOG_TEXT=true shows it]"
    ours = f"The library {lines[2]['logger']} reported a warning in fail_everywhere"
    events = ["Can't parse %s", f"Failed to run: {rest}", f"{ours} {rest}", "Reconnecting"]
    assert [line["event"] for line in lines[:4]] == events
    assert lines[2]["source"].startswith("test_logs.py:")
    for line in lines[4:]:
        kinds = [each for each in line["exception"].splitlines() if not each.startswith(" ")]
        assert kinds == ["ConnectionResetError (ECONNRESET)", "ValueError", "ExceptionGroup"]
        assert "in fail_everywhere" in line["exception"]


def test_text_can_be_turned_on_and_secrets_stay_out(logged):
    lines = logged(fail_everywhere, GREENROOM_LOG_TEXT="true")
    assert lines[0]["event"] == f"Can't parse {SAID}"
    assert all(f"{SAID} with [secret]" in line["exception"] for line in lines[4:])


def test_a_secret_that_json_would_escape_is_masked_too(logged):
    secret = 'pässword"\\1234'
    [line] = logged(
        lambda: structlog.get_logger("bot.any").info("No", why=f"bad {secret}\nnext"),
        SLACK_SIGNING_SECRET=secret,
    )
    assert line["why"] == "bad [secret]\nnext"


def test_the_level_is_a_setting(logged):
    lines = logged(fail_everywhere, GREENROOM_LOG_LEVEL="ERROR")
    assert [line["level"] for line in lines] == ["error"] * 3
    with pytest.raises(UserError, match=r"GREENROOM_LOG_LEVEL is wrong: .*'warning'"):
        logged(fail_everywhere, GREENROOM_LOG_LEVEL="loud")


@on_slack
async def test_a_service_tells_of_a_meeting_by_its_id_and_quotes_none_of_it(
    team, chat, model, store
):
    team.folder.ops()
    team.folder.space(tools=["ops.*"])
    model.script = [Refuse(500, SAID), asks_for("roll_back"), SAID, Refuse(400, f"{SAID} {KEY}")]
    replica = await team.spawn(asyncio.subprocess.PIPE)
    thread = await team.mention(SAID)
    await chat.click(team.kim, await team.card(thread, "Approve"), "Approve")
    await team.post(thread, "HTTP 400")
    replica.terminate()
    log = (await finish(replica)).err

    assert not [text for text in (SAID, KEY, "xoxb-", "xapp-") if text in log]
    lines = [json.loads(line) for line in log.splitlines()]
    [task] = await store.tasks()
    began, *told = [line for line in lines if line["logger"].endswith("milestones")]
    assert (began["event"], began["channel"]) == ("A meeting began", team.id(chat.channel))
    assert {line["conversation"] for line in told} == {task.default_conversation}
    assert [(line["event"], line.get("outcome") or line.get("reason")) for line in told] == [
        ("A model call will be tried again", None),
        ("A write began", None),
        ("A write ended", "ok"),
        ("A meeting ended", "failed"),
    ]


async def test_why_a_service_cannot_start_is_a_log_line_too(folder):
    done = await folder.cli("serve")
    line = json.loads(done.err)
    assert (done.status, line["level"], "SLACK_BOT_TOKEN" in line["event"]) == (2, "error", True)
