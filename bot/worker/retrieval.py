"""What an agent is given before it speaks: earlier minutes, its notes, and documents' passages."""

from bot.archive import search
from bot.errors import UserError
from bot.knowledge.bases import entry_for
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.results import recall
from bot.meeting.state import State
from bot.meeting.values import Passage
from bot.storage import agent_notes
from bot.text import clip
from bot.worker.agent_context import AgentContext

QUERY_CHARACTERS = 1500  # of the topic, and as many of the last message


async def recall_minutes(agent: AgentContext) -> None:
    """Adds the earlier minutes that bear on the topic, or on the question that a turn answers."""
    log, config = agent.log, agent.project.config.recall
    if config.enabled and (subject := recall.subject(log.state, log.state.turns[agent.turn])):
        found = await search.recall(
            agent.store, config, log.state.place, subject, apart_from=log.id
        )
        await log.submit(c.RecallMinutes(found))


async def add_context(agent: AgentContext) -> None:
    """Adds an agent's notes, and passages on the topic, to its turn."""
    log, role = agent.log, agent.role
    if "remember" in role.all_tools:
        kept = await agent_notes.recall(agent.store, agent.task, agent.role_name)
        await log.submit(c.RecallNotes(agent.turn, tuple(each.note for each in kept)))
    progress = log.state.turns.open.get(agent.turn)
    if role.knowledge_bases and progress and not progress.retrieved:
        await retrieve(agent, _query(log.state))


async def retrieve(agent: AgentContext, query: str) -> int:
    """Searches the agent's bases, and returns the number of passages. A failure is a warning."""
    passages: list[Passage] = []
    for name in agent.role.knowledge_bases:
        try:
            if not agent.log.state.place.may_use(entry_for(agent.project, name).channels):
                raise UserError(f"The knowledge base '{name}' can't be used in this channel.")
            passages += await agent.bases.search(name, query, agent, agent.warn)
        except UserError as error:
            await agent.warn(agent.project.secrets.hide_in_error(str(error)))
    await agent.log.submit(c.AddPassages(agent.turn, tuple(passages)))
    return len(passages)


def _query(state: State) -> str:
    said = (
        item.text
        for item in reversed(state.history.items)
        if isinstance(item, e.Spoke | e.Replied | e.Asked)
    )
    return "\n".join(clip(text, QUERY_CHARACTERS) for text in (next(said, ""), state.task))
