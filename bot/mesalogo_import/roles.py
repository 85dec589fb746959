"""MesaLogo's roles as Greenroom's."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from bot.mesalogo_import.names import Names
from bot.mesalogo_import.notes import Notes
from bot.mesalogo_import.seeds import RoleSeed

Template = dict[str, Any]

DICEBEAR_SVG = re.compile(r"^(https://api\.dicebear\.com/[^/]+/[^/]+)/svg\b")


@dataclass(frozen=True)
class Imported:
    """A template, and the name that the seed files know it by."""

    original: str
    template: Template

    @property
    def name(self) -> str:
        return str(self.template["name"])


def filled(**keys: Any) -> Template:
    """Build a template from the keys that are not empty, with Unix line ends."""
    return {
        key: value.replace("\r\n", "\n") if isinstance(value, str) else value
        for key, value in keys.items()
        if value not in (None, "", [])
    }


def roles_from(seeds: list[RoleSeed], notes: Notes) -> list[Imported]:
    """Convert the role seeds. Those with no prompt and no description are left out."""
    names, roles = Names(notes), []
    for seed in seeds:
        if not (seed.system_prompt or seed.description):
            notes.leave("Roles with no prompt and no description", seed.name)
            continue
        if not seed.system_prompt:
            notes.guess("Roles with no prompt take their description as one", seed.name)
        notes.leave_the_rest("roles", seed)
        role = filled(
            name=names.give(seed.name),
            description=seed.description,
            system_prompt=seed.system_prompt or seed.description,
            picture=_picture(seed, notes),
            temperature=_temperature(seed, notes),
        )
        roles.append(Imported(seed.name, role))
    return roles


def _picture(seed: RoleSeed, notes: Notes) -> str:
    picture = DICEBEAR_SVG.sub(r"\1/png", seed.avatar)
    if picture and not re.fullmatch(r"https://(?![^?]*\.svg(\?|$))\S+", picture):
        notes.leave("Avatars that are SVG, or not at an https address", seed.name)
        return ""
    if picture != seed.avatar:
        notes.guess("Avatars are asked for as PNG, not SVG, from", urlsplit(picture).netloc)
    return picture


def _temperature(seed: RoleSeed, notes: Notes) -> float | None:
    if seed.temperature is None or 0 <= seed.temperature <= 2:
        return seed.temperature
    notes.leave("Temperatures outside 0 to 2", seed.name)
    return None
