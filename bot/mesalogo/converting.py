"""Everything that a folder of seed files, or one of them, turns into."""

from bot.mesalogo.notes import Notes
from bot.mesalogo.roles import Template, roles_from
from bot.mesalogo.rules import rules_from
from bot.mesalogo.seeds import Seeds
from bot.mesalogo.spaces import spaces_from

Shelves = dict[str, list[Template]]  # by the folder that they belong in


def convert(seeds: Seeds) -> tuple[Shelves, Notes]:
    """Spaces come last, so that they are written after what they name."""
    notes = Notes()
    sets, loose_rules = rules_from(seeds.rules, seeds.rule_sets, notes)
    roles = roles_from(seeds.roles, notes)
    spaces = spaces_from(seeds, roles, sets, notes)
    for experiment in seeds.experiments:
        notes.leave("Experiments. Set them up with 'greenroom experiment'", experiment.name)
    for name in seeds.unread:
        notes.leave("Files that were not read", name)
    shelves = {
        "roles": [role.template for role in roles],
        "rules": [*(each.template for each in sets), *loose_rules],
        "spaces": spaces,
    }
    return shelves, notes
