"""Posts and forms in Block Kit."""

import html
import json
from typing import Any

from adapters.chat.markdown import inert
from adapters.chat.platform import Answers, Button, Persona, Post
from adapters.slack.bold import with_working_bold
from bot.meeting.values import Place
from bot.meeting.waits.request import Field, Form
from bot.text import shorten

Json = dict[str, Any]

ICONS = ("owl", "fox_face", "turtle", "octopus", "bee", "whale", "koala", "penguin")
RELOAD = "reload"


def content(post: Post) -> Json:
    """A post's blocks, and its `text` for notifications, escaped so that it pings nobody."""
    blocks: list[Json] = [{"type": "markdown", "text": with_working_bold(post.text)}]
    if post.raw:
        parts = (post.text[start : start + 3000] for start in range(0, len(post.text), 3000))
        blocks = [{"type": "section", "text": {"type": "plain_text", "text": p}} for p in parts]
    if post.buttons:
        blocks.append({"type": "actions", "elements": list(map(_button, post.buttons))})
    ids = [each.removeprefix("slack:") for each in post.ping if each.startswith("slack:")]
    pings = " ".join(f"<!subteam^{each}>" if each[0] == "S" else f"<@{each}>" for each in ids)
    if pings:
        blocks.insert(0, {"type": "section", "text": {"type": "mrkdwn", "text": pings}})
    return {"blocks": blocks, "text": f"{pings} {escaped(shorten(post.text, 600))}".strip()}


def escaped(text: str) -> str:
    """Escapes text for a field in which Slack would parse mentions and links."""
    return html.escape(inert(text), quote=False)


def persona(persona: Persona | None) -> Json:
    """The arguments that post a message under an agent's name and picture."""
    if not persona:
        return {}
    if persona.picture:
        return {"username": persona.name, "icon_url": persona.picture}
    return {"username": persona.name, "icon_emoji": f":{ICONS[persona.position % len(ICONS)]}:"}


def view(action: str, form: Form, place: Place, response_url: str | None) -> Json:
    """A form as a modal."""
    return {
        "type": "modal",
        "callback_id": action,
        # A submission doesn't say where its form was opened.
        "private_metadata": json.dumps([place.channel, place.thread, response_url]),
        "title": _plain(form.title, 24),
        "submit": _plain(form.submit, 24),
        "blocks": list(map(_input, form.fields)),
    }


def answers(view: Json) -> Answers:
    """The values of a submitted modal."""
    given: Answers = {}
    for key, elements in view["state"]["values"].items():
        [state] = elements.values()
        options = state.get("selected_options") or filter(None, [state.get("selected_option")])
        given[key] = [state["value"]] if state.get("value") else [o["value"] for o in options]
    return given


def _button(button: Button) -> Json:
    style = {} if button.style == "plain" else {"style": button.style}
    return {"type": "button", "text": _plain(button.label, 75), "action_id": button.action, **style}


def _input(field: Field) -> Json:
    element: Json = {"action_id": RELOAD if field.reloads else field.key}
    if field.options is None:
        element |= {"type": "plain_text_input", "multiline": field.long}
        element |= {"initial_value": field.text[:3000]} if field.text else {}
    else:
        element["type"] = "multi_static_select" if field.several else "static_select"
        element["options"] = list(map(_option, field.options[:100]))
        if field.chosen and field.several:
            element["initial_options"] = list(map(_option, field.chosen))
        elif field.chosen:
            element["initial_option"] = _option(field.chosen[0])
    return {
        "type": "input",
        "block_id": field.key,
        "label": _plain(field.label, 2000),
        "element": element,
        "optional": not field.required,
        "dispatch_action": field.reloads,
        **({"hint": _plain(field.hint, 2000)} if field.hint else {}),
    }


def _option(name: str) -> Json:
    return {"text": _plain(name, 75), "value": name}


def _plain(text: str, length: int) -> Json:
    return {"type": "plain_text", "text": shorten(text, length)}
