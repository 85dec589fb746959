"""People's own words for stop, pause, resume and continue, and their own quotes."""

import pytest

from adapters.chat.commands.control_words import hint, meant
from bot.meeting import commands as c
from bot.spaces.variables import Variable
from tests.meeting.table import KIM, POLICY, WRITE, Table
from tests.support import respond

PLAIN = {
    c.Stop(KIM): "stop|Please stop.|stop now!|STOP STOP STOP|ok, stop it"
    "|can you stop?|that’s enough, thanks"
    "|**stop**|stop :pray:|stop 🙏|end the meeting"
    "|停|停止|请停止。|别说了|好了，停下来吧|结束会议|ｓｔｏｐ",
    c.Pause(
        KIM
    ): "pause|pause for a moment please|hold on|wait a sec|暂停|先暂停一下|停一下|等一下",
    c.Resume(KIM): "resume|ok resume now|请恢复",
    c.Continue(KIM): "continue|please go on|keep going!|继续|请继续吧|继续讨论",
    c.Continue(
        KIM, 2
    ): "continue 2|continue for 2 more rounds|continue two rounds please|继续两轮|继续2轮",
}


@pytest.mark.parametrize(
    ("text", "command"), [(text, c) for c, texts in PLAIN.items() for text in texts.split("|")]
)
def test_what_plainly_means_an_order_is_one(text, command):
    assert meant(text, KIM) == command


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("stop?", "stop"),
        ("don't stop", "stop"),
        ("stop using Postgres", "stop"),
        ("should we stop here?", "stop"),
        ("never mind", "stop"),
        ("wait", "pause"),
        ("不要停", "stop"),
        ("停止使用 Redis", "stop"),
        ("要暂停吗", "pause"),
        ("nonstop", None),
        ("continue with option B", None),
        ("What would it take to stop the nightly job from doubling orders?", None),
        ("please " * 2000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_only_might_is_no_order_and_gets_the_word_to_use(text, word):
    assert meant(text, KIM) is None
    note = hint(text, Table().state)
    assert f"`{word}`" in note if word else note is None


def test_curly_quotes_are_taken_and_those_inside_valid_json_are_kept():
    regions = Variable(type="list")
    assert regions.accept("regions", "[“oslo”, “lima”]") == ["oslo", "lima"]
    assert regions.accept("regions", '["the “old” one"]') == ["the “old” one"]
    table = Table()
    table.say("Fix.", WRITE)
    table.do(respond("amend", 0, KIM, POLICY, arguments="{“service”: “db”}"))
    assert table.state.executions[1].call.arguments == '{"service": "db"}'
