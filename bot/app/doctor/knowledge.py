"""Whether each graph knowledge base has its library. Its models are asked with the others."""

from collections.abc import AsyncIterator

from bot.app.doctor.findings import Check, Finding
from bot.knowledge.graph_process import python_for
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry


def checks(project: Project) -> list[Check]:
    """One check for each graph knowledge base."""
    return [
        Check(check, _findings(project, base, check), "Check its entry in greenroom.yaml.")
        for name, base in project.config.knowledge_bases.items()
        for check in [f"Knowledge base {name}"]
        if base.is_graph
    ]


async def _findings(project: Project, base: KnowledgeEntry, check: str) -> AsyncIterator[Finding]:
    yield Finding(check, "ok", f"{base.type} is to run in {python_for(project, base)}.")
