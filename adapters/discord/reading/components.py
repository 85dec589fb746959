"""A message's components as Markdown, those of Components V2 too."""

from adapters.discord.reading.extras import Extras
from adapters.discord.reading.markup import Markup, emoji_name
from adapters.discord.reading.payloads import Json

ROW, BUTTON, SECTION, TEXT, THUMBNAIL = 1, 2, 9, 10, 11
GALLERY, FILE, SEPARATOR, CONTAINER = 12, 13, 14, 17
MENUS = (3, 5, 6, 7, 8)
SIGNS = {"user": "@", "role": "@&", "channel": "#"}


def component_text(component: Json, markup: Markup, extras: Extras) -> str:
    """A component, with all that is inside it."""
    kind = component.get("type")
    if kind == TEXT:
        return markup.plain(component.get("content"))
    if kind == BUTTON:
        return _button(component)
    if kind in MENUS:
        return _menu(component, markup)
    if kind in (THUMBNAIL, GALLERY):
        items = component.get("items", []) if kind == GALLERY else [component]
        return "\n".join(extras.image(i.get("media", {}), i.get("description")) for i in items)
    if kind == FILE:
        return extras.file_component(component)
    if kind == SEPARATOR:
        return "\n---\n" if component.get("divider", True) else ""
    is_known = kind in (ROW, SECTION, CONTAINER)
    parts = [] if is_known else [extras.unread(f"a component of type {kind}")]
    inside = [*component.get("components", []), component.get("accessory")]
    parts += [component_text(each, markup, extras) for each in inside if each]
    return (" " if kind == ROW else "\n").join(filter(None, parts))


def _label(item: Json) -> str:
    return f"{emoji_name(item.get('emoji'))} {item.get('label') or ''}".strip()


def _button(button: Json) -> str:
    label = _label(button) or "a purchase"  # the only kind that has no label
    if url := button.get("url"):
        return f"[{label}]({url})"
    return f"[Button: {label}{' (disabled)' if button.get('disabled') else ''}]"


def _menu(menu: Json, markup: Markup) -> str:
    entries = [
        _label(option)
        + (f" ({option['description']})" if option.get("description") else "")
        + (" (chosen)" if option.get("default") else "")
        for option in menu.get("options", [])
    ]
    for value in menu.get("default_values", []):
        entries.append(markup.plain(f"<{SIGNS.get(value['type'], '@')}{value['id']}> (chosen)"))
    about = filter(None, [menu.get("placeholder"), "; ".join(entries)])
    return f"[{': '.join(['Menu', *about])}]"
