"""MesaLogo's action spaces as Greenroom's, joined by name to their roles and rule sets."""

from bot.mesalogo_import.names import Names, tidy
from bot.mesalogo_import.notes import Notes
from bot.mesalogo_import.roles import Imported, Template, filled
from bot.mesalogo_import.seeds import Seed, Seeds
from bot.mesalogo_import.space_rule_sets import rule_sets_for
from bot.text import named, normalize, terms

SAME_MODES = ("sequential", "panel")


def spaces_from(
    seeds: Seeds, roles: list[Imported], sets: list[Imported], notes: Notes
) -> list[Template]:
    """Convert the space seeds. Those with no roles are left out."""
    names, spaces = Names(notes), []
    known = {seed.name for seed in seeds.spaces}
    for name in (*seeds.casts, *seeds.prompts):
        if name.strip() not in known:
            notes.leave("Roles and prompts for spaces that are not defined", name)
    casts = {name.strip(): cast for name, cast in seeds.casts.items()}
    prompts = {name.strip(): each for name, each in seeds.prompts.items()}
    for seed in seeds.spaces:
        cast = _cast(seed, casts.get(seed.name, ()), roles, notes)
        if not cast:
            notes.leave("Spaces with no roles", seed.name)
            continue
        background, principles = _text(seed, "background"), _text(seed, "rules")
        used = ["default_mode", *(key for key in ("background", "rules") if _text(seed, key))]
        notes.leave_the_rest("spaces", seed, used)
        name = names.give(seed.name)
        own_rules = [{"name": name, "rules": [filled(content=principles)]}] if principles else []
        space = filled(
            name=name,
            description=seed.description,
            # MesaLogo tells its agents the description too.
            background=_paragraphs(seed.description, background),
            mode=_mode(seed, notes),
            roles=_role_entries(seed, cast, prompts.get(seed.name, {}), notes),
            rule_sets=[*rule_sets_for(seed.name, sets, notes), *own_rules],
        )
        spaces.append(space)
    for each in sets if spaces else ():
        if not any(each.name in space.get("rule_sets", ()) for space in spaces):
            notes.guess("Rule sets that no space got. Name them under 'rule_sets'", each.name)
    return spaces


def _cast(
    space: Seed, wanted: tuple[str, ...], roles: list[Imported], notes: Notes
) -> list[Imported]:
    cast: list[Imported] = []
    for name in map(str.strip, wanted):
        namesakes = [role for role in roles if role.original == name]
        if not namesakes:
            notes.leave("Roles that are named but not defined", f"{name} in {space.name}")
        elif any(role.original == name for role in cast):
            notes.leave("Roles that a space lists twice", f"{name} in {space.name}")
        else:
            cast.append(max(reversed(namesakes), key=lambda role: _likeness(role, space)))
            if len(namesakes) > 1:
                how = "Of roles with one name, a space takes the one closest in wording"
                notes.guess(how, f"{space.name} ← {cast[-1].name}")
    return cast


def _likeness(role: Imported, space: Seed) -> int:
    brief = terms(f"{role.template.get('description', '')} {role.template['system_prompt']}")
    return len(set(brief) & set(terms(f"{space.name} {space.description}")))


def _role_entries(
    space: Seed, cast: list[Imported], prompts: dict[str, str | None], notes: Notes
) -> list[str | Template]:
    """List a space's roles: by name, or written out in full where they differ from their files."""
    extras = {name.strip(): (prompt or "").strip() for name, prompt in prompts.items()}
    entries: list[str | Template] = []
    for role in cast:
        others = [
            name for each in cast if each is not role for name in (each.name, tidy(each.original))
        ]
        name = role.name if named(tidy(role.original), others) else tidy(role.original)
        prompt = _paragraphs(role.template["system_prompt"], extras.pop(role.original, ""))
        entry = role.template | filled(name=name, system_prompt=prompt)
        entries.append(role.name if entry == role.template else entry)
    for name in extras:
        notes.leave("Prompts for roles that are not in the space", f"{name} in {space.name}")
    return entries


def _mode(space: Seed, notes: Notes) -> str:
    mode = normalize(str(space.settings.get("default_mode") or "sequential"))
    if mode in SAME_MODES:
        return mode
    notes.guess(f"The mode '{mode}' has no counterpart, and became 'sequential'", space.name)
    return "sequential"


def _text(space: Seed, setting: str) -> str:
    value = space.settings.get(setting)
    return value.strip() if isinstance(value, str) else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
