"""A role-play's two system prompts, and what they must hold for it to work and to end."""

import re
from collections.abc import Iterator

from bot.errors import UserError
from bot.spaces.prompt_templates import DONE, PromptTemplates
from bot.spaces.templates import Role, Space
from bot.text import normalize

GENERIC = re.compile(
    r"ai|(ai ?)?(user|assistant|agent|bot|helper|expert|instructor|solver|用户|助手|助理|专家)"
)

# The side, how to tell that its prompt has the part, the part, and words that would supply it.
NEEDS = [
    (
        "solver",
        r"\bformat\b|solution\s*:|格式|方案\s*[:：]",
        "an output format",
        "Output format: start with 'Solution:'",
    ),
    (
        "solver",
        r"\b(one|single)[\s-]+(\w+\s+)?step|\bone \w+ at a time|一步|一个步骤",
        "the one-step rule",
        "Deliver one step at a time",
    ),
    (
        "instructor",
        r"\binstruct\b|\b(give|issue|one|single)\b[^.\n]*\binstructions?\b|instruction\s*:|指令|指示",
        "the rule to instruct",
        "Give one instruction at a time",
    ),
    ("instructor", DONE, "the done token", "When all is done, say {{ done_token }}"),
]


def inception(wording: PromptTemplates, space: Space, role: Role) -> str:
    """Render the system prompt of a role-play's instructor or solver."""
    instructor, solver = space.roles
    side, partner = ("instructor", solver) if role == instructor else ("solver", instructor)
    return wording(side, role=role, partner=partner)


def missing_parts(space: Space) -> Iterator[tuple[str, str]]:
    """Yield the side and a message for each required part that a rendered prompt missing_parts."""
    wording = PromptTemplates(space, "…")
    for side, pattern, part, example in NEEDS:
        try:
            rendered = inception(wording, space, space.roles[1 if side == "solver" else 0])
        except UserError as error:
            yield side, str(error)
        else:
            if not re.search(pattern, rendered, re.IGNORECASE):
                yield side, f'The {side}\'s prompt lacks {part}. Add, for example: "{example}".'


def is_generic(role: Role) -> bool:
    """Check whether a role has a name like "Assistant", which says nothing about its expertise."""
    return GENERIC.fullmatch(normalize(role.name)) is not None
