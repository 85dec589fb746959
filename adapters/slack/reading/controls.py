"""Buttons, menus and inputs: their labels, and what is chosen in them."""

from adapters.slack.blocks import Json
from adapters.slack.reading.mrkdwn import text_object
from adapters.slack.reading.render_context import RenderContext, joined, tag
from adapters.slack.reading.rich_text import rich_text
from bot.text import utc

_SOURCES = ("static", "external", "users", "conversations", "channels")
_MENUS = {"select", "overflow", *(f"{m}{s}_select" for s in _SOURCES for m in ("", "multi_"))}
_INPUTS = {
    *("plain_text_input", "email_text_input", "url_text_input", "number_input", "file_input"),
    *("rich_text_input", "datepicker", "timepicker", "datetimepicker"),
}


def control(context: RenderContext, part: Json) -> str:
    """A block element, or an action of an attachment."""
    kind = part.get("type")
    if kind in ("button", "workflow_button", "icon_button"):
        return tag(
            "Button", context.link(part.get("url", ""), text_object(context, part.get("text")))
        )
    if kind == "feedback_buttons":
        buttons = (part[key]["text"] for key in ("positive_button", "negative_button"))
        return " ".join(tag("Button", text_object(context, label)) for label in buttons)
    if kind in ("checkboxes", "radio_buttons"):
        chosen = [option.get("value") for option in _chosen_options(part)]
        return joined(
            f"- [{'x' if option.get('value') in chosen else ' '}] {_option(context, option)}"
            for option in part.get("options", [])
        )
    if kind in _MENUS or kind in _INPUTS:
        label = text_object(context, part.get("placeholder") or part.get("text"))
        groups = [part, *part.get("option_groups", [])]
        options = joined((_group(context, group) for group in groups), " / ")
        value = joined(_values(context, part), " / ")
        details = label, value and f"set to {value}", options and f"offers {options}"
        return tag("Menu" if kind in _MENUS else "Input", *details)
    return context.unknown(part)


def _values(context: RenderContext, part: Json) -> list[str]:
    def given(*keys: str) -> list[str]:
        return [one for key in keys for one in [part.get(key), *part.get(f"{key}s", [])] if one]

    values = [_option(context, option) for option in _chosen_options(part)]
    values += map(context.mention, given("initial_user"))
    values += map(context.channel, given("initial_channel", "initial_conversation"))
    values += given("initial_date", "initial_time")
    values += (utc(float(time)) for time in given("initial_date_time"))
    typed = part.get("initial_value", "")
    return [*values, rich_text(context, typed) if isinstance(typed, dict) else typed]


def _chosen_options(part: Json) -> list[Json]:
    several = [*part.get("initial_options", []), *part.get("selected_options", [])]
    return list(filter(None, [part.get("initial_option"), *several]))


def _group(context: RenderContext, group: Json) -> str:
    options = joined((_option(context, option) for option in group.get("options", [])), " / ")
    label = "" if "type" in group else text_object(context, group.get("label") or group.get("text"))
    return f"{label} ({options})" if label else options


def _option(context: RenderContext, option: Json) -> str:
    label = context.link(option.get("url", ""), text_object(context, option.get("text")))
    return joined([label, text_object(context, option.get("description"))], ": ")
