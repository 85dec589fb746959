from datetime import UTC, datetime

import pytest

from bot.project.config.cron import cron_line, next_time, zone_name


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("0 9 * * 1-5", "0 9 * * 1-5"),
        ("`0\u00a09 \\* ∗  1–5`", "0 9 * * 1-5"),
        ("“０ 9 ？ ＊ MON”", "0 9 * * MON"),
        ("Weekdays 9:30", "30 9 * * 1-5"),
        ("every Monday at 5pm", "0 17 * * mon"),
        ("daily 12am", "0 0 * * *"),
        ("daily 9:30 p.m.", "30 21 * * *"),
        ("every 15 minutes", "*/15 * * * *"),
        ("every hour", "0 * * * *"),
        ("@monthly", "0 0 1 * *"),
    ],
)
def test_a_time_as_people_write_it(written, line):
    assert cron_line(written) == line


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("* * * * * *", "not a time"),
        ("daily 25:00", "no such hour"),
        ("0 0 30 2 *", "no such day of month"),
        ("0 0 */20 * 1#2", "never comes"),
        ("every 7 minutes", "divisor of 60"),
    ],
)
def test_a_time_that_is_refused(written, why):
    with pytest.raises(ValueError, match=why):
        cron_line(written)


def test_a_zone_is_a_region_and_a_city():
    assert zone_name("america/new york") == "America/New_York"
    with pytest.raises(ValueError, match="as in Asia/Tokyo"):
        zone_name("Tokyo")
    with pytest.raises(ValueError, match="not a time zone"):
        zone_name("EST")


@pytest.mark.parametrize(
    ("line", "after", "expected"),
    [
        ("0 9 * * *", "03-28 08:00", "03-29 07:00"),  # 9:00 stays 9:00
        ("30 2 * * *", "03-28 01:30", "03-29 01:00"),  # 2:30 is skipped, so at 3:00
        ("30 2 * * *", "10-24 00:30", "10-25 00:30"),  # 2:30 comes twice: the first
        ("30 2 * * *", "10-25 00:30", "10-26 01:30"),  # and not the second
        ("30 2 * * *", "10-25 01:10", "10-26 01:30"),  # even if asked within the repeated hour
        ("30 * * * *", "10-25 00:30", "10-25 01:30"),  # hourly stays hourly
    ],
)
def test_daylight_saving(line, after, expected):
    def utc(text):
        return datetime.fromisoformat(f"2026-{text}").replace(tzinfo=UTC).timestamp()

    assert next_time(line, "Europe/Berlin", utc(after)) == utc(expected)
