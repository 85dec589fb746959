"""Commands, clicks and forms, as a person's Discord client sends them."""

import asyncio

from simcord import interactions as wire
from simcord._modal import _modal_submit_nodes
from simcord.backend import serializers
from simcord.backend.errors import SetupError
from simcord.enums import ComponentType, InteractionType

from tests.doubles.chat import Form


class Interactions:
    def __init__(self, world, violations):
        self.world = world
        self.violations = violations

    def subcommand(self, user, channel, name):
        """The synced `/greenroom`, and the definition of one of its subcommands."""
        offered = self.world.visible_commands(user_id=int(user), channel_id=channel)
        command = next((command for command in offered if command["name"] == "greenroom"), None)
        assert command, "/greenroom is not offered here: has the app synced its commands?"
        return command, wire.walk_to_subcommand(command, name.split())[0]

    async def slash(self, user, channel, name, values, focused=None):
        """Runs a subcommand, or asks to complete its `focused` option."""
        command, leaf = self.subcommand(user, channel, name)
        declared = {option["name"]: option for option in leaf.get("options", [])}
        assert not focused or declared[focused].get("autocomplete"), f"{focused} isn't completed"
        options = [
            {"name": key, "type": declared[key]["type"], "value": value}
            | ({"focused": True} if key == focused else {})
            for key, value in wire.check_options(name, leaf, values, partial=bool(focused)).items()
        ]
        data = {key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}
        data["options"] = wire.nest_options(command, name.split(), options)
        kind = InteractionType.APPLICATION_COMMAND
        if focused:
            kind = InteractionType.APPLICATION_COMMAND_AUTOCOMPLETE
        return await self._send(kind, user, channel, data, f"/greenroom {name}")

    async def message_action(self, user, message, name):
        command = self.world.find_command(name, None, type=3)
        data = {key: command[key] for key in ("id", "name", "type")}
        data["target_id"] = str(message.id)
        data["resolved"] = {
            "messages": {str(message.id): serializers.message_payload(self.world, message)}
        }
        return await self._send(
            InteractionType.APPLICATION_COMMAND, user, message.channel_id, data, name
        )

    async def click(self, user, message, label):
        button, components = self.world.screen.buttons[message.id, label]
        # A stale click crossed the edit that took the button away, so it has the old components.
        source = serializers.message_payload(self.world, message) | {"components": components}
        data = {"component_type": ComponentType.BUTTON, "custom_id": button["custom_id"]}
        kind = InteractionType.MESSAGE_COMPONENT
        return await self._send(kind, user, message.channel_id, data, label, source)

    async def submit(self, form, values):
        """Returns the client's own objections by label: an app can't show errors in a form."""
        assert values.keys() <= form.fields.keys(), f"the form has only {list(form.fields)}"
        values = form.values | values
        opener = self.world.interactions[form.raw["interaction_id"]]
        components, errors = [], {}
        for row in form.raw["components"]:
            label, control = _field(row)
            given = {control["custom_id"]: _wire(control, values[label])} if label in values else {}
            try:
                components += _modal_submit_nodes([row], None, given, {}, opener.channel_id, [])
            except SetupError as error:
                errors[label] = str(error)
        if not errors:
            message = self.world.messages[opener.channel_id].get(opener.source_message_id)
            source = message and serializers.message_payload(self.world, message)
            data = {"custom_id": form.raw["custom_id"], "components": components}
            kind = InteractionType.MODAL_SUBMIT
            await self._send(kind, form.user, opener.channel_id, data, form.title, source)
        return errors

    async def _send(self, kind, user, channel, data, what, source=None):
        """Returns the interaction's record once it is answered, or its three seconds are up."""
        world = self.world
        guild = world.get_channel(channel).guild_id
        record, payload = wire.base_payload(
            world, type=kind, channel_id=channel, guild_id=guild, user_id=int(user), data=data
        )
        if guild:
            payload["guild"] = {"id": str(guild), "locale": "en-US", "features": []}
        if source:
            record.source_message_id = int(source["id"])
            payload["message"] = source
        world.emit("INTERACTION_CREATE", payload)
        while not record.responded:
            if world.now_iso() >= record.initial_response_deadline:
                self.violations.append(f"{what}: no answer within 3 s")
                break
            await asyncio.sleep(0.005)
        return record


def opened_form(record):
    if not record.modal:
        return None
    raw = record.modal | {"interaction_id": record.id}
    form = Form(str(record.user_id), raw["title"], {}, {}, raw)
    for label, control in map(_field, raw["components"]):
        if not control:
            continue
        options = control.get("options", [])
        form.fields[label] = [option["label"] for option in options] or None
        chosen = [option["label"] for option in options if option.get("default")]
        form.values[label] = chosen if options else control.get("value") or ""
    return form


def _field(row):
    """A row's label and control; a row of plain text has neither."""
    match row:
        case {"label": label, "component": control}:
            return label, control
        case {"components": [control]}:
            return control["label"], control
    return None, None


def _wire(control, value):
    if "options" not in control:
        return value
    by_label = {option["label"]: option["value"] for option in control["options"]}
    return [by_label[label] for label in ([value] if isinstance(value, str) else value)]
