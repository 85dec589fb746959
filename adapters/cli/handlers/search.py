"""`greenroom search`."""

from adapters.cli.bootstrap import with_any_config
from adapters.json_lines import print_json
from adapters.terminal.keyboard import terminal_caller
from adapters.terminal.render import tell
from bot.app import lookups
from bot.app.meetings import place_named
from bot.text import printable, shorten, utc

FIELDS = {"conversation", "time", "topic", "summary", "text"}


def search(words: str, channel: str | None, as_json: bool) -> None:
    """Prints the minutes that best match the words."""
    place = place_named(channel)
    found = with_any_config(lambda app: lookups.minutes_with(app, terminal_caller(), place, words))
    for record in found:
        if as_json:
            print_json({"type": "minutes", **record.model_dump(include=FIELDS)})
        else:
            heading = f"{record.conversation}  {utc(record.time)}  {shorten(record.topic, 80)}"
            print(printable(f"{heading}\n  {record.summary}"))
    if not found:
        tell(f"No minutes of {place.channel_id} have those words.")
