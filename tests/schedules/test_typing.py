import pytest

from adapters.chat.commands.schedule_grammar import parse
from bot.errors import UserError

CRON = {"cron": "0 9 * * 1-5"}
TRIGGER = {"on_change": "spend", "when": 'vars.s == "a b"'}


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ("0 9 * * 1-5", CRON),
        ("`0 9 * * 1-5`", CRON),
        ("```0 9 * * 1-5```", CRON),
        ("cron “0 9 * * 1-5”", CRON),
        ("*/5 * * jan mon-fri", {"cron": "*/5 * * jan mon-fri"}),
        ("'0 9 * * 1-5' in Europe/Berlin,", CRON | {"time_zone": "Europe/Berlin"}),
        ("0 9 * * 1-5 —tz UTC for 2 rounds", CRON | {"time_zone": "UTC", "rounds": "2"}),
        ("Every Monday at 9 am PST", {"cron": "Every Monday at 9 am", "time_zone": "PST"}),
        ("daily 9 p.m. Canada/Eastern", {"cron": "daily 9 p.m.", "time_zone": "Canada/Eastern"}),
        ("daily 9:00:", {"cron": "daily 9:00"}),
        ("Now rounds 3 until vars.done", {"now": True, "rounds": "3", "until": "vars.done"}),
        ("on `spend` when=`vars.s == “a b”`", TRIGGER),
        ("when vars.spend changes if ‘vars.s == “a b”’", TRIGGER),
    ],
)
@pytest.mark.parametrize(
    "topic",
    [
        "Name 3 risks, if any",
        "5 things we'd fix",
        "in short: what's “done”?",
        "REST or not",
        "On call: who?",
        "Lead time is up",
    ],
)
def test_what_people_type(typed, fields, topic):
    wish = parse(f"{typed} {topic}")
    assert (wish.fields, wish.rest) == (fields, topic)


def test_values_and_a_name():
    wish = parse('now name=deal set=a=1 set b=“x y” --set `c=["p", "q"]` "Sell?"')
    assert (wish.name, wish.rest) == ("deal", "Sell?")
    assert wish.assignments == ["a=1", "b=x y", 'c=["p", "q"]']


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("0 9   1-5 Standup", "asterisks for bold"),
        ("/5 * * * Standup", "asterisks for bold"),
        ("on spend if vars.spend > 100 Why?", "between backticks"),
        ("now Sell? set Ada.floor=5", "Put 'set' before the topic"),
        ("daily 9:00 and 17:00 Standup", "'and 17:00' is not understood"),
        ("every 2 hours on weekdays Standup", "'on weekdays' is not understood"),
        ("daily 9:00 New York time Standup", "'New York time' is not understood"),
        ("daily 9:00 +02:00 Standup", "is not understood"),
        ("0 0 9 * * ? Standup", "is not understood"),
        ("tomorrow Standup", "Begin with when"),
    ],
)
def test_what_is_not_guessed_at(typed, why):
    with pytest.raises(UserError, match=why):
        parse(typed)
