"""The system prompts that a space's meetings send, for a person to read."""

from dataclasses import dataclass
from typing import Literal

from bot.meeting.modes import mode_of
from bot.meeting_setup import with_caps
from bot.project import Project
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role

Part = Literal["role", "critic", "supervisor"]


@dataclass(frozen=True)
class SystemPrompt:
    """One agent's system prompt."""

    part: Part
    name: str
    text: str


def system_prompts(project: Project, name: str, topic: str) -> list[SystemPrompt]:
    """Render the prompts of a space's roles, critic and supervisor, with secrets hidden.

    Raises `UserError` if the space has errors, or if a prompt can't be filled in.
    """
    space, hide = with_caps(project, project.spaces.get(name)), project.secrets.hide
    templates, mode = PromptTemplates(space, hide(topic.strip())), mode_of(space)
    found = [
        SystemPrompt("role", hide(role.name), hide(mode.system_prompt(templates, space, role)))
        for role in space.roles
    ]
    # These two give structured replies, which take the plain prompt in every mode.
    others: dict[Part, Role | None] = {"critic": space.critic_role, "supervisor": space.supervisor}
    for part, role in others.items():
        if role:
            found.append(SystemPrompt(part, hide(role.name), hide(templates("system", role=role))))
    return found
