"""A draft space's card, and the forms behind its buttons."""

from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief
from adapters.chat.markdown.card_size import CARD_SIZE, first_that_fit, size, within
from adapters.chat.platform import Button, Post
from adapters.chat.render.forms import MOST_IN_A_FIELD
from bot.app.saved_spaces import Version
from bot.app.space_drafts import Draft
from bot.app.space_preview import Preview
from bot.meeting.modes import MODES
from bot.meeting.waits.request import Emphasis, Field, Form
from bot.spaces import form_fields
from bot.spaces.raw_space import RawSpace, changes, name_of, roles_in
from bot.text import shorten

PREFIX = "space-"
SAVE, EDIT, CANCEL, RETRY, ROLE = (PREFIX + v for v in ("save", "edit", "cancel", "retry", "role"))

MOST_ROLE_BUTTONS = 20
ROLE_LINE = 220


def card(draft: Draft, preview: Preview | None, replaced: Version | None) -> Post:
    """The message that shows a draft. `preview` is None while there is no space to show."""
    name, maker = within(name_of(draft.written or {}), 100), within(draft.by.name, 60)
    closer = within(draft.closed_by.name, 60) if draft.closed_by else ""
    if draft.outcome == "cancelled":
        return Post(f"{closer} cancelled the draft{f' of **{name}**' if name else ''}.")
    if not (draft.written and preview):
        state = within(draft.failure, 900) or "Drafting… If this stays for minutes, try again."
        buttons = _button("Try again", RETRY, draft), _button("Cancel", CANCEL, draft)
        return Post(
            f"{maker} asked for a space: {within(draft.wish, 400)}\n\n{state}", None, buttons
        )
    if draft.outcome == "saved":
        heading = (
            f"{closer} saved **{name}**, version {draft.base + 1}. "
            f"To use it: @Greenroom {name}: TOPIC"
        )
        return Post(summary(heading, preview))
    heading = f"**{name}** · a draft by {maker}"
    if replaced and replaced.written:
        changed = within(", ".join(changes(replaced.written, draft.written)) or "nothing", 200)
        author = within(replaced.by.name, 60)
        heading += f"\nIt would replace version {replaced.number}, by {author}. Changed: {changed}"
    return Post(summary(heading, preview), buttons=_buttons(draft, can_save=bool(preview.space)))


def summary(heading: str, preview: Preview) -> str:
    """A space's cast, mode, tools and cost, or else its errors, in the room of one card."""
    if not (space := preview.space):
        return _with_list([heading, "It has errors:"], preview.problems)
    about = [within(space.description, 150)] if space.description else []
    facts = [within(preview.plan, 100), within(preview.tools, 250), preview.cost]
    share = (CARD_SIZE - size("\n".join([heading, *about, *facts]))) * 3 // 4 // len(preview.cast)
    cast = []
    for name, what in preview.cast:
        line = f"- **{within(name, max(min(share - 7, 80), 10))}**"
        room = min(share, ROLE_LINE) - size(line) - 3
        cast.append(f"{line}: {within(what, room)}" if room >= 20 else line)
    warnings = [f"Warning: {each}" for each in preview.problems]
    return _with_list([heading, *about, "", *cast, "", *facts], warnings)


def space_form(written: RawSpace) -> Form:
    """The form for a draft's name, mode, cast and other settings."""
    text = form_fields.space_fields(written)
    mode = text["mode"] if text["mode"] in MODES else form_fields.DEFAULT_MODE
    return _form(
        "Edit the space",
        Field("name", "Name", text=text["name"], long=False),
        Field("description", "Description", required=False, text=text["description"]),
        Field("mode", "Mode", options=tuple(MODES), chosen=(mode,)),
        Field(
            "roles",
            "Roles",
            "One a line, in speaking order. To add one, write NAME: INSTRUCTIONS.",
            text=text["roles"],
        ),
        _other(text, "background, limits, critic or rule_sets"),
    )


def role_form(role: RawSpace) -> Form:
    """The form for one of a draft's roles."""
    text = form_fields.role_fields(role)
    return _form(
        "Edit the role",
        Field("name", "Name", text=text["name"], long=False),
        Field("system_prompt", "Instructions", text=text["system_prompt"]),
        Field("boundary", "Boundary", "What it leaves to others.", False, text["boundary"]),
        Field("tools", "Tools", "With commas, as in: web_fetch, ops.*", False, text["tools"]),
        _other(text, "model, knowledge_bases or variables"),
    )


def _other(text: dict[str, str], examples: str) -> Field:
    hint = f"YAML, as in a space's file: {examples}."
    return Field(
        form_fields.OTHER, "Other settings", hint, required=False, text=text[form_fields.OTHER]
    )


def _form(title: str, first: Field, *fields: Field) -> Form:
    """A platform would cut a long text short, so its field is left out, and the text is kept."""
    fitting = [each for each in fields if size(each.text) <= MOST_IN_A_FIELD]
    if left_out := ", ".join(each.label for each in fields if each not in fitting):
        hint = f"Too long for a form, and kept as it is: {left_out}."
        first = Field(first.key, first.label, hint, text=first.text, long=first.long)
    return Form(title, "Update the draft", (first, *fitting))


def _with_list(lines: list[str], items: list[str]) -> str:
    """The lines, and then as many items as fit, with a count of the rest."""
    room = CARD_SIZE - size("\n".join(lines))
    shown = first_that_fit((f"- {brief(each, 300)}" for each in items), room)
    more = [f"- Problems not shown: {len(items) - len(shown)}"] if len(shown) < len(items) else []
    return "\n".join([*lines, *shown, *more])


def _buttons(draft: Draft, *, can_save: bool) -> tuple[Button, ...]:
    roles = (
        _button(shorten(f"Edit {name_of(role)}", 35), f"{ROLE}{index}", draft)
        for index, role in enumerate(roles_in(draft.written or {})[:MOST_ROLE_BUTTONS])
        if isinstance(role, dict)  # the others have a file in the project folder
    )
    save = [_button("Save", SAVE, draft, "primary")] if can_save else []
    return (*save, _button("Edit", EDIT, draft), _button("Cancel", CANCEL, draft), *roles)


def _button(label: str, verb: str, draft: Draft, style: Emphasis = "plain") -> Button:
    """Cancel is the same for every revision, so Discord's copy of the card can be found by it."""
    return Button(
        label, str(ActionId(verb, draft.id, 0 if verb == CANCEL else draft.revision)), style
    )
