"""MesaLogo's rules and rule sets as Greenroom's. Code in a rule is neither run nor copied."""

from bot.mesalogo_import.names import Names, tidy
from bot.mesalogo_import.notes import Notes
from bot.mesalogo_import.roles import Imported, Template, filled
from bot.mesalogo_import.seeds import RuleSeed, RuleSetSeed

PROSE = ("llm", "natural_language")


def rules_from(
    rule_seeds: list[RuleSeed], set_seeds: list[RuleSetSeed], notes: Notes
) -> tuple[list[Imported], list[Template]]:
    """Convert the rule seeds. Return the rule sets with their rules, and the rules in no set."""
    rules = [(seed.name, _rule(seed, notes)) for seed in rule_seeds]
    by_name: dict[str, Template | None] = {}
    for name, rule in rules:
        if name in by_name:
            notes.guess("Of rules with one name, a rule set takes the last, as in MesaLogo", name)
        by_name[name] = rule
    names, sets = Names(notes), []
    for seed in set_seeds:
        if members := _members(seed, by_name, notes):
            notes.leave_the_rest("rule sets", seed)
            rule_set = filled(name=names.give(seed.name), description=seed.description)
            sets.append(Imported(seed.name, rule_set | {"rules": members}))
    placed = {id(rule) for each in sets for rule in each.template["rules"]}
    loose = [(name, rule) for name, rule in rules if rule and id(rule) not in placed]
    return sets, [rule | {"name": names.give(name)} for name, rule in loose]


def _members(seed: RuleSetSeed, rules: dict[str, Template | None], notes: Notes) -> list[Template]:
    if not seed.is_active:
        notes.leave("Rule sets that are switched off", seed.name)
        return []
    for name in seed.rules:
        if name not in rules:
            notes.leave("Rules that are named but not defined", f"{name} in {seed.name}")
        elif not rules[name]:
            notes.leave("Gaps that these rules leave in rule sets", f"{name} in {seed.name}")
    members = [rule for name in dict.fromkeys(seed.rules) if (rule := rules.get(name))]
    if not members:
        notes.leave("Rule sets with no rule left", seed.name)
    return members


def _rule(seed: RuleSeed, notes: Notes) -> Template | None:
    if why := _why_left_out(seed):
        notes.leave(why, seed.name)
        return None
    notes.leave_the_rest("rules", seed, ["priority"])
    priority = seed.settings.get("priority")
    if priority is not None and not (str(priority).isdecimal() and float(priority) >= 1):
        notes.leave("Priorities that are not a whole number from 1 up", seed.name)
        priority = None
    return filled(
        name=tidy(seed.name), description=seed.description, content=seed.content, priority=priority
    )


def _why_left_out(seed: RuleSeed) -> str | None:
    if seed.type == "logic":
        return "JavaScript and Python rules, which are never run. Write those you need in CEL"
    if seed.type not in PROSE:
        return "Rules of an unknown type"
    if not seed.is_active:
        return "Rules that are switched off"
    return None if seed.content else "Rules with no content"
