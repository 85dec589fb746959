"""Buttons and forms as Discord's components.

Each is stopped before it is sent, so discord.py keeps nothing in memory for it: a click or a
submission is served from its id alone, by any process.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import discord
from discord import ui

from adapters.chat.platform import Answers, Button
from bot.meeting.waits.request import Field, Form
from bot.text import shorten

STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.success,
    "danger": discord.ButtonStyle.danger,
}
MOST_OPTIONS = 25


def view(buttons: Sequence[Button]) -> ui.View:
    """Buttons as a view to send with a message."""
    view = ui.View(timeout=None)
    for each in buttons:
        view.add_item(ui.Button(label=each.label, custom_id=each.action, style=STYLES[each.style]))
    view.stop()
    return view


def modal(action: str, form: Form) -> ui.Modal:
    """A form as a modal."""
    modal = ui.Modal(title=form.title, custom_id=action)
    for field in form.fields:
        hint = shorten(field.hint, 100) or None
        modal.add_item(ui.Label(text=field.label, description=hint, component=_input(field)))
    modal.stop()
    return modal


def answers(data: Any) -> Answers:
    """The values of a submitted modal."""
    return {
        each["custom_id"]: each.get("values") or list(filter(None, [each.get("value")]))
        for each in _inputs_in(data)
    }


def _input(field: Field) -> ui.Item[Any]:
    if field.options is None:
        return ui.TextInput(
            custom_id=field.key,
            style=discord.TextStyle.paragraph if field.long else discord.TextStyle.short,
            required=field.required,
            default=field.text[:4000] or None,
        )
    options = [
        discord.SelectOption(label=name, value=name, default=name in field.chosen)
        for name in field.options[:MOST_OPTIONS]
    ]
    return ui.Select(
        custom_id=field.key,
        options=options,
        required=field.required,
        min_values=int(field.required),
        max_values=len(options) if field.several else 1,
    )


def _inputs_in(data: Any) -> Iterator[Any]:
    for part in data["components"]:
        yield from [part["component"]] if "component" in part else part.get("components", [])
