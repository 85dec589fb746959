"""Whether each knowledge base has its libraries. Models on a server are asked with the others."""

from collections.abc import AsyncIterator
from importlib.util import find_spec

from bot.app.doctor.findings import Check, Finding
from bot.knowledge.graph_process import python_for
from bot.llm.local import EMBEDDING_MODEL
from bot.project import Project
from bot.project.config.knowledge import KnowledgeEntry


def checks(project: Project) -> list[Check]:
    """One check for each knowledge base that uses a model."""
    return [
        Check(check, _findings(project, base, check), "Check its entry in greenroom.yaml.")
        for name, base in project.config.knowledge_bases.items()
        for check in [f"Knowledge base {name}"]
        if base.embedding_model
    ]


async def _findings(project: Project, base: KnowledgeEntry, check: str) -> AsyncIterator[Finding]:
    model = project.endpoints.embedding_name(base)
    if model == EMBEDDING_MODEL and not find_spec("onnxruntime"):
        fix = "In Greenroom's folder, run 'pip install \".[local]\"'."
        yield Finding(check, "failed", "The local model needs the extra 'local'.", fix)
    elif base.is_graph:
        yield Finding(check, "ok", f"{base.type} is to run in {python_for(project, base)}.")
    else:
        yield Finding(check, "ok", f"It is searched by words, and by meaning with '{model}'.")
