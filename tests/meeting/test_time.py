"""The agents know the date and the time."""

from bot.meeting import commands as c
from tests.meeting.table import Table

NOON = 1_798_286_400  # 2026-12-26 12:00 UTC


def answer(table, now):
    table.do(c.CallAnswered(table.reserve().call, 100, 10, "Fine."), now)


def test_the_opening_holds_the_time_in_the_teams_zone():
    table = Table(time=NOON, zone="Asia/Kolkata")
    assert table.prompt()[1].text.endswith("Saturday 2026-12-26 17:30 Asia/Kolkata (UTC+05:30)")


def test_a_later_time_is_added_at_the_end_and_only_after_a_while():
    table = Table(time=NOON, limits={"rounds": 2})
    first = table.prompt()
    answer(table, NOON + 60)
    assert str(table.prompt()).count("Current time") == 1
    answer(table, NOON + 86_400)
    later = table.prompt()
    assert later[: len(first)] == first
    assert later[-2].text == "Current time: Sunday 2026-12-27 12:00 UTC"
