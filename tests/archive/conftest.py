import pytest

from tests.chat.conftest import chat, team  # noqa: F401
from tests.support import eventually

POOLER = "Should we put PgBouncer in front of Postgres?"
DECISION = "Adopt PgBouncer in transaction mode."


def minutes(decision=DECISION, *actions):
    """The script of a meeting of `duo`, with its minutes."""
    return ["Ada's view.", "Bob's view.", {"decision": decision, "actions": list(actions)}]


@pytest.fixture
def hold(team, model):  # noqa: F811
    """Holds a meeting with minutes in chat, and returns its thread."""
    team.folder.space(minutes=True)

    async def hold(topic=POOLER, decision=DECISION, *actions, user=None, **where):
        model.script, before = minutes(decision, *actions), len(model.requests)
        ended = len([m for m in team.chat.messages if "The meeting is complete" in m.text])
        thread = await team.mention(f"duo: {topic}", user, **where)
        await eventually(
            lambda: sum("The meeting is complete" in m.text for m in team.chat.messages) > ended
        )
        hold.prompt = model.requests[before].text
        return thread

    return hold


async def ask(team, user, command, **where):  # noqa: F811
    """The private answer to a slash command."""
    before = len(team.chat.private)
    await team.chat.command(user, command, **where)
    await eventually(lambda: team.chat.private[before:])
    return "\n".join(text for _, text in team.chat.private[before:])
