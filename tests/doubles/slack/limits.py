"""What Slack refuses in a message or a view."""

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block, BlockElement
from slack_sdk.models.views import View

from tests.doubles.slack.content import expanded_size, walk

POST_TEXT = 40_000
UPDATE_TEXT = 4_000
MARKDOWN_TEXT = 12_000
OBJECT_TEXT = 3_000
FIELD_TEXT = 2_000
MESSAGE_BLOCKS = 50
CHECKBOXES = 10
OPTION_LABEL = 75
OPTION_VALUE = 150


class Refused(Exception):
    """An error from Slack. One with a `violation` is the app's fault; others are bad luck."""

    def __init__(self, error, violation=None, **extra):
        self.violation = violation
        self.answer = {"ok": False, "error": error, **extra}
        if violation:
            self.answer["response_metadata"] = {"messages": [f"[ERROR] {violation}"]}

    def record(self, call, violations):
        if self.violation:
            violations.append(f"{call}: {self.answer['error']}: {self.violation}")


def check_message(message):
    blocks = message.get("blocks") or []
    if not (blocks or message.get("text") or message.get("files")):
        raise Refused("no_text", "a message needs text or blocks")
    _refuse("invalid_blocks", _block_problems(blocks))
    if (size := sum(len(b["text"]) for b in blocks if b["type"] == "markdown")) > MARKDOWN_TEXT:
        raise Refused("msg_blocks_too_long", f"{size} characters in markdown blocks")
    if (size := sum(map(expanded_size, blocks))) > MESSAGE_BLOCKS:
        raise Refused("invalid_blocks", f"{size} blocks, with markdown blocks expanded")
    match message.get("metadata"):
        case None | {"event_type": str(), "event_payload": dict()}:
            pass
        case _:
            raise Refused("invalid_metadata_format", "metadata needs event_type and event_payload")


def check_view(view):
    _refuse("invalid_arguments", _view_problems(view))


def _refuse(error, problems):
    try:
        problem = next(problems, None)
    except SlackObjectFormationError as broken:
        problem = str(broken)
    except (AttributeError, KeyError, TypeError) as broken:  # how the models meet a wrong shape
        problem = f"malformed: {broken!r}"
    if problem:
        raise Refused(error, problem)


def _view_problems(view):
    yield from _block_problems(view["blocks"])
    yield from _shape_problems(view)
    if not view.get("title", {}).get("text"):
        yield "a view needs a title"
    View(**view).to_dict()
    kinds = {block["type"] for block in view["blocks"]}
    if "input" in kinds and "submit" not in view:
        yield "a view with input blocks needs a submit button"
    if "markdown" in kinds:
        yield "markdown blocks are for messages only"


def _block_problems(blocks):
    if _repeats(blocks, "block_id"):
        yield "repeated block_id"
    for block in blocks:
        for node in walk(block):
            yield from _shape_problems(node)
        if (model := Block.parse(block)) is None:
            yield f"unknown block type {block.get('type')!r}"
        elif unknown := set(block) - model.attributes:
            yield f"unknown keys in {block['type']}: {sorted(unknown)}"
        else:
            model.to_dict()
        if not all(BlockElement.parse(element) for element in block.get("elements", [])):
            yield f"unknown element in {block['type']}"
        if _repeats(block.get("elements", []), "action_id"):
            yield "repeated action_id in a block"


def _shape_problems(node):
    """The rules that slack_sdk's models skip, or hide by repairing the object."""
    kind = node.get("type", "option")
    for key, value in node.items():
        if value is None or (
            value in ("", []) and key not in ("initial_value", "private_metadata")
        ):
            yield f"empty {key} in {kind}"
    plain = {"label", "hint", "placeholder", "title", "submit", "close"}
    for key in node.keys() & (plain | {"text"} if kind in ("button", "header") else plain):
        if not isinstance(node[key], dict) or node[key].get("type") != "plain_text":
            yield f"{key} in {kind} must be a plain_text object"
    if kind == "section" and isinstance(node.get("text"), str):
        yield "text in section must be a text object"
    if kind in ("plain_text", "mrkdwn") and len(node["text"]) > OBJECT_TEXT:
        yield f"{len(node['text'])} characters in a text object"
    if any(len(field["text"]) > FIELD_TEXT for field in node.get("fields", [])):
        yield f"a section's field is over {FIELD_TEXT} characters"
    if max(len(node.get("initial_value", "")), node.get("max_length", 0)) > OBJECT_TEXT:
        yield f"a text input holds at most {OBJECT_TEXT} characters"
    if kind == "checkboxes" and len(node["options"]) > CHECKBOXES:
        yield f"more than {CHECKBOXES} checkboxes"
    for option in options(node):
        if len(option["text"]["text"]) > OPTION_LABEL or len(option["value"]) > OPTION_VALUE:
            yield f"an option's label holds {OPTION_LABEL} characters, its value {OPTION_VALUE}"
    if any(option not in options(node) for option in initial_options(node)):
        yield "an initial option must equal one of the options"


def _repeats(nodes, key):
    ids = [node[key] for node in nodes if key in node]
    return len(ids) != len(set(ids))


def options(element):
    groups = element.get("option_groups", [element])
    return [option for group in groups for option in group.get("options", [])]


def initial_options(element):
    if "initial_option" in element:
        return [element["initial_option"]]
    return element.get("initial_options", [])
