"""The tools with which agents work on their own task. None of them needs approval."""

from collections.abc import Awaitable, Callable
from typing import Any

from bot.errors import RefusedError, UserError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.values import ASK_PERSON, SET_PRIVATE, SET_VARIABLE, Person
from bot.meeting.variables import settable
from bot.meeting.waits import question
from bot.storage import agent_notes, variables
from bot.text import counted
from bot.tools.built_in.meeting_files import file_tool
from bot.tools.tool import Result, Tool, failure
from bot.worker import retrieval
from bot.worker.agent_context import AgentContext

MOST_STEPS, STEP_CHARACTERS = 12, 120

Json = dict[str, Any]


def task_tool(name: str, agent: AgentContext) -> Tool | None:
    """The task tool of this name, or None if this agent has nothing to use it on."""
    match name:
        case "set_variable" | "set_private_variable":
            return _setter(agent, private=name == SET_PRIVATE)
        case "remember" | "forget":
            return _remember(agent) if name == "remember" else _forget(agent)
        case "write_checklist" | "tick_step":
            return _write_checklist(agent) if name == "write_checklist" else _tick_step(agent)
        case "write_file" | "read_file" | "edit_file":
            return file_tool(name, agent.log.state.files.texts())
        case "ask_person":
            return _ask_person()
    return _search(agent) if agent.role.knowledge_bases else None


def _setter(agent: AgentContext, private: bool) -> Tool | None:
    if not (slots := settable(agent.log.state, agent.role.name, private)):
        return None

    async def run(arguments: Json) -> str:
        assert agent.execution
        slot = slots[arguments["name"]]
        value = slot.variable.accept(slot.name, arguments["value"])
        change = e.VariableSet(slot.name, value, Person.agent(agent.role.name), slot.role)
        await variables.propose(agent.store, agent.log, change, agent.execution.seen)
        return "It is set."

    kinds = "; ".join(
        f"{name} ({slot.variable.type}) {slot.variable.description}".strip()
        for name, slot in slots.items()
    )
    whose = "that only you see" if private else "that everyone in the meeting sees"
    any_value = [{"type": kind} for kind in ("number", "string", "boolean", "object")]
    parameters = {
        "name": {"type": "string", "enum": list(slots)},
        "value": {"anyOf": [*any_value, {"type": "array", "items": {}}]},
    }
    name = SET_PRIVATE if private else SET_VARIABLE
    return _tool(name, f"Sets a variable {whose}: {kinds}", parameters, run)


def _remember(agent: AgentContext) -> Tool:
    async def run(arguments: Json) -> str:
        text = arguments["note"]
        kept = await agent_notes.keep(agent.store, agent.task, agent.role_name, text, agent.log.id)
        return f"It is kept as note {kept.id}."

    note = {"type": "string", "minLength": 1, "maxLength": agent_notes.NOTE_CHARACTERS}
    description = "Keeps a note for your later meetings in this channel. The team can read it."
    return _tool("remember", description, {"note": note}, run)


def _forget(agent: AgentContext) -> Tool:
    async def run(arguments: Json) -> str:
        erased = await agent_notes.erase(agent.store, agent.task, arguments["id"], agent.role_name)
        return f"{counted(erased, 'note')} forgotten."

    return _tool("forget", "Erases one of your notes.", {"id": {"type": "string"}}, run)


def _write_checklist(agent: AgentContext) -> Tool:
    async def run(arguments: Json) -> str:
        await agent.log.submit(c.WriteChecklist(agent.role.name, tuple(arguments["steps"])))
        return "The team sees it."

    step = {"type": "string", "minLength": 1, "maxLength": STEP_CHARACTERS}
    steps = {"type": "array", "items": step, "minItems": 1, "maxItems": MOST_STEPS}
    description = (
        "Writes the meeting's checklist, or replaces it. Steps that stay keep their ticks."
    )
    return _tool("write_checklist", description, {"steps": steps}, run)


def _tick_step(agent: AgentContext) -> Tool:
    async def run(arguments: Json) -> str:
        await agent.log.submit(c.TickStep(agent.role.name, int(arguments["step"])))
        return "It is ticked off."

    description = "Ticks a step of the checklist off, by its number."
    return _tool("tick_step", description, {"step": {"type": "integer", "minimum": 1}}, run)


def _ask_person() -> Tool:
    async def run(arguments: Json) -> Result:
        raise AssertionError("a person answers this call, and no worker runs it")

    option = {"type": "string", "maxLength": question.OPTION_CHARACTERS}
    properties = {
        "question": {"type": "string", "minLength": 1, "maxLength": question.QUESTION_CHARACTERS},
        "options": {"type": "array", "items": option, "maxItems": question.MOST_OPTIONS},
    }
    description = (
        "Asks the team one question, and waits for the answer. Use it only for a fact or a choice "
        "that you need and can't find out. Give options if there are a few likely answers."
    )
    schema = {"type": "object", "properties": properties, "required": ["question"]}
    return Tool(ASK_PERSON, description, schema, False, run)


def _search(agent: AgentContext) -> Tool:
    async def run(arguments: Json) -> str:
        # The passages go to this agent alone. A result is shown to all.
        found = await retrieval.retrieve(agent, arguments["query"])
        return f"{counted(found, 'passage')} found. Those that you had not seen are quoted above."

    description = f"Searches your documents: {', '.join(agent.role.knowledge_bases)}."
    query = {"type": "string", "minLength": 1}
    return _tool("search_knowledge", description, {"query": query}, run)


def _tool(
    name: str, description: str, parameters: Json, act: Callable[[Json], Awaitable[str]]
) -> Tool:
    async def run(arguments: Json) -> Result:
        try:
            return Result("ok", await act(arguments))
        except UserError as why:
            refused = isinstance(why, RefusedError)
            return failure("not_allowed" if refused else "bad_arguments", str(why))

    schema = {"type": "object", "properties": parameters, "required": list(parameters)}
    return Tool(name, description, schema, False, run)
