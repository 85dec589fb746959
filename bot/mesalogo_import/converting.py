"""Converts all the seeds into templates."""

from bot.mesalogo_import.notes import Notes
from bot.mesalogo_import.roles import Template, roles_from
from bot.mesalogo_import.rules import rules_from
from bot.mesalogo_import.seeds import Seeds
from bot.mesalogo_import.spaces import spaces_from

TemplatesByFolder = dict[str, list[Template]]


def convert(seeds: Seeds) -> tuple[TemplatesByFolder, Notes]:
    """Convert seeds into templates. Spaces come last, so that their parts are saved before them."""
    notes = Notes()
    sets, loose_rules = rules_from(seeds.rules, seeds.rule_sets, notes)
    roles = roles_from(seeds.roles, notes)
    spaces = spaces_from(seeds, roles, sets, notes)
    for experiment in seeds.experiments:
        notes.leave("Experiments. Set them up with 'greenroom experiment'", experiment.name)
    for name in seeds.unread:
        notes.leave("Files that were not read", name)
    templates = {
        "roles": [role.template for role in roles],
        "rules": [*(each.template for each in sets), *loose_rules],
        "spaces": spaces,
    }
    return templates, notes
