"""A view that is open in someone's Slack client, and what they have entered in it."""

import secrets

from tests.doubles.chat import Form
from tests.doubles.slack.limits import OBJECT_TEXT, Refused, check_view, initial_options, options
from tests.doubles.slack.workspace import APP, BOT, TEAM, with_ids

INPUTS = ("plain_text_input", "static_select", "multi_static_select", "checkboxes")


class Modal:
    def __init__(self, view_id, user, view):
        self.id = view_id
        self.form = Form(user, "", {}, {}, {})
        self.inputs = {}  # label -> input block
        self.entered = {}  # (block_id, action_id) -> text, or a list of option labels
        self.closed = False
        self.show(view)

    def show(self, view):
        check_view(view)
        blocks = with_ids(view["blocks"])
        inputs = [block for block in blocks if block["type"] == "input"]
        if unknown := {block["element"]["type"] for block in inputs} - set(INPUTS):
            raise Refused("invalid_arguments", f"the double cannot fill in {sorted(unknown)}")
        self.inputs = {block["label"]["text"]: block for block in inputs}
        # An input that keeps its ids keeps its content, whatever its new initial value.
        self.entered = {_key(b): self.entered.get(_key(b), _initial(b["element"])) for b in inputs}
        self.form.title = view["title"]["text"]
        self.form.fields = {
            label: _labels(options(block["element"])) or None
            for label, block in self.inputs.items()
        }
        self.form.values = {label: self.entered[_key(b)] for label, b in self.inputs.items()}
        self.form.raw = {
            "private_metadata": "",
            "callback_id": "",
            **view,
            "blocks": blocks,
            "id": self.id,
            "root_view_id": self.id,
            "hash": secrets.token_hex(8),
            "team_id": TEAM,
            "app_id": APP,
            "bot_id": BOT,
        }

    def enter(self, label, value):
        if offered := self.form.fields[label]:
            value = [value] if isinstance(value, str) else list(value)
            assert set(value) <= set(offered), f"{label} offers {offered}, not {value}"
        self.entered[_key(self.inputs[label])] = value

    def client_errors(self):
        """What Slack's client objects to without asking the app."""
        errors = {}
        for label, block in self.inputs.items():
            value = self.entered[_key(block)]
            most = block["element"].get("max_length", OBJECT_TEXT)
            if not value and not block.get("optional"):
                errors[label] = "Please complete this required field."
            elif len(value) > most:
                errors[label] = f"Enter at most {most} characters."
        return errors

    def state(self, block):
        element, value = block["element"], self.entered[_key(block)]
        kind = element["type"]
        if kind == "plain_text_input":
            return {"type": kind, "value": value or None}
        offered = {option["text"]["text"]: option for option in options(element)}
        chosen = [offered[label] for label in value if label in offered]
        if kind == "static_select":
            return {"type": kind, "selected_option": chosen[0] if chosen else None}
        return {"type": kind, "selected_options": chosen}

    def view(self):
        inputs = self.inputs.values()
        values = {b["block_id"]: {b["element"]["action_id"]: self.state(b)} for b in inputs}
        return {**self.form.raw, "state": {"values": values}}


def _key(block):
    return block["block_id"], block["element"]["action_id"]


def _labels(choices):
    return [option["text"]["text"] for option in choices]


def _initial(element):
    if element["type"] == "plain_text_input":
        return element.get("initial_value", "")
    return _labels(initial_options(element))
