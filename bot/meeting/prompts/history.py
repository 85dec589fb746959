"""The history as one speaker sees it.

Each item of the history always gives the same messages, and the history only grows. So an agent's
prompt starts with its previous one, and providers' caches hit. Only a summary, or a turn that is
rejected, takes anything out.
"""

import hashlib
import json
import re
from collections.abc import Iterator

from bot.llm.messages import (
    AssistantMessage,
    Image,
    Message,
    SystemMessage,
    ToolRequest,
    ToolResult,
    UserMessage,
)
from bot.meeting import events as e
from bot.meeting import voting
from bot.meeting.incident.alert_summaries import for_agents
from bot.meeting.incident.reports import has_report
from bot.meeting.modes import mode_of
from bot.meeting.prompts import council
from bot.meeting.prompts.tool_results import cut_to_fit, result_text
from bot.meeting.state import State
from bot.meeting.state_items import LASTING, Item, ToolExecution, ToolRound
from bot.meeting.tools.code_runs import has_unbacked_claim
from bot.meeting.values import AGENT, CALL_TOOL, Person, Quote, Turn
from bot.spaces.prompt_templates import PromptTemplates
from bot.spaces.templates import Role, Rule

WITHOUT_A_ROLE = ("specify", "cast", "plan", "summary", "minutes", "group", "disputes")


def prompt(state: State, turn: Turn, private: bool = True) -> list[Message]:
    """The messages that a model is sent for a turn. `private` adds its private variables."""
    return Prompter(private).prompt(state, turn)


def no_more_tools(state: State) -> Message:
    """The message for a model that still calls tools after its turn's limit."""
    return UserMessage(PromptTemplates(state.space, state.start.topic)("no_more_tools"))


def with_instructions(
    messages: list[Message], state: State, by_server: dict[str, str]
) -> list[Message]:
    """A prompt with what MCP servers say of their tools, right after its system message."""
    wording = PromptTemplates(state.space, state.start.topic)
    return [messages[0], UserMessage(wording("instructions", servers=by_server)), *messages[1:]]


class Prompter:
    """Builds one meeting's prompts, extending a speaker's last one while it is still a prefix."""

    def __init__(self, private: bool = True) -> None:
        self._private = private
        self._last: dict[str, tuple[object, tuple[Item, ...], list[Message]]] = {}

    def prompt(self, state: State, turn: Turn) -> list[Message]:
        """The messages that a model is sent for a turn."""
        plan = state.preparation.plan
        wording = PromptTemplates(state.space, state.start.topic, task=state.task, plan=plan)
        if turn.purpose == "group":  # it needs only the answers
            request = wording("ask_group", answers=voting.wordings(state))
            return [SystemMessage(wording("clerk_group")), UserMessage(request)]
        role = state.space.role(turn.speaker) if turn.purpose not in WITHOUT_A_ROLE else None
        role_name = state.original_name(role.name) if role and self._private else ""
        first = state.history.summarised
        recent = state.history.items[first : turn.upto or None]
        items = (*_outliving_summary(state, turn, first), *recent)
        view = _view(state, turn)
        last_view, known, messages = self._last.get(turn.speaker, (None, (), []))
        if turn.is_structured or last_view != view or items[: len(known)] != known:
            known, messages = (), _opening(state, turn, role, role_name, wording)
        visible = (_visible_part(state, item, role_name) for item in items[len(known) :])
        new = [each for item in visible if item for each in _seen(state, item, turn, wording)]
        messages = messages + new
        if turn.is_structured:
            return [*messages, UserMessage(_request(state, turn, wording))]
        self._last[turn.speaker] = view, items, messages
        return messages


def _view(state: State, turn: Turn) -> object:
    """All that decides how an item looks, apart from the item."""
    hidden = [each.id for each in state.executions if _is_hidden_draft(state, each.turn, turn)]
    sent_back = state.critique.rejected, state.critique.revising, state.rules.withheld
    task, blind = (state.task, state.preparation.plan), council.is_blind(turn) and turn.round
    return state.space, task, state.history.summary, sent_back, hidden, blind


def _opening(
    state: State, turn: Turn, role: Role | None, role_name: str, wording: PromptTemplates
) -> list[Message]:
    at_first = state.start.space.role(role_name) if role_name else None
    private = at_first.variables if at_first else {}
    opening = wording("opening", variables=state.start.variables, private=private)
    if state.start.time:
        opening += "\n" + wording("now", time=state.start.time, zone=state.start.zone)
    messages: list[Message] = [
        SystemMessage(_system(state, turn, role, wording)),
        UserMessage(opening),
    ]
    if summary := state.history.summary:
        messages.append(UserMessage(wording("summarised", text=summary.text)))
    return messages


def calls_seen_by(state: State, viewer: Turn) -> Iterator[ToolExecution]:
    """The tool calls that a turn may see, without anything private."""
    return (ex.public for ex in state.executions if not _is_hidden_draft(state, ex.turn, viewer))


def wire_name(tool: str) -> str:
    """A tool's name as providers allow it: up to 64 ASCII letters, digits, '-' and '_'."""
    plain = tool.replace(".", "__", 1)
    if re.fullmatch(r"[\w-]{1,64}", plain, re.ASCII):
        return plain
    digest = hashlib.sha256(tool.encode()).hexdigest()[:8]
    return re.sub(r"[^\w-]", "_", plain, flags=re.ASCII)[:55] + "_" + digest


def _system(state: State, turn: Turn, role: Role | None, wording: PromptTemplates) -> str:
    if not role:
        return wording(f"clerk_{turn.purpose}")
    if turn.is_structured:
        return wording("system", role=role)
    return mode_of(state.space).system_prompt(wording, state.space, role)


def _request(state: State, turn: Turn, wording: PromptTemplates) -> str:
    """The request for a structured reply. It comes last, and never enters the history."""
    if turn.purpose == "minutes" and mode_of(state.space).has_deliverable:
        return wording("ask_deliverable", files=list(state.files.texts()))
    if turn.purpose == "minutes" and has_report(state):
        incident = state.incident
        return wording("ask_report", resolved=incident.is_resolved, firing=bool(incident.firing))
    again = state.turns.unreadable > 0
    if turn.purpose == "supervise":
        held = state.turns[state.rules.held[0]]
        rules, text = _rules(state, held), state.text(state.rules.held[0])
        return wording("ask_supervise", speaker=held.speaker, text=text, rules=rules, again=again)
    if turn.purpose != "review":
        return wording(f"ask_{turn.purpose}", again=again)
    review = state.critique.reviews[-1]
    return wording(
        "ask_review",
        again=again,
        drafts=[state.text(each) for each in review.turns] if review.choosing else [],
        numbers=[] if review.choosing else [state.number(each) for each in review.turns],
    )


def _outliving_summary(state: State, viewer: Turn, upto: int) -> list[Item]:
    """The first alerts, people's own words, and the cue that the viewer is still answering."""
    items = state.history.items[:upto]
    alerts = [item for item in items if isinstance(item, e.Alerted)][:1]
    words = [*alerts, *(item for item in items if isinstance(item, LASTING))]
    cue = e.TurnOpened(viewer)
    return [*words, cue] if upto and cue not in state.history.items[upto:] else [*words]


def _rules(state: State, turn: Turn) -> list[Rule]:
    return [state.space.all_rules[number] for number in state.prose_rules(turn)]


def _visible_part(state: State, item: Item, role_name: str) -> Item | None:
    """The item without whatever is private to other agents than this one."""
    match item:
        case e.VariableSet(role=role) if role not in ("", role_name):
            return None
        case ToolRound(uses) if state.original_name(state.caller(uses[0])) != role_name:
            return ToolRound(tuple(execution.public for execution in uses))
    return item


def _seen(state: State, item: Item, viewer: Turn, wording: PromptTemplates) -> Iterator[Message]:
    match item:
        case _ if council.is_blind(viewer) and council.is_hidden(state, item, viewer):
            return
        case e.VotesCounted(number, vote) if (
            council.is_blind(viewer) and number == viewer.round - 1
        ):
            answers = [each.answer for each in reversed(vote.positions) if each.turns]
            yield UserMessage(
                wording("drafts", drafts=council.drafts(state, vote), answers=answers)
            )
        case e.DisputesFound(points=points) if points:
            yield UserMessage(wording("disputes", points=points))
        case e.Spoke(turn) | e.TurnDrifted(turn) if turn in state.critique.rejected and (
            viewer.is_structured or turn not in state.critique.revising
        ):
            return
        case e.Reviewed(Person() as who) if who.platform == AGENT and not _is_current(state, item):
            return  # it speaks of work that is gone; a person's note is kept as guidance
        case ToolRound(uses) if _is_hidden_draft(state, uses[0].turn, viewer):
            return
        case e.TurnOpened(turn) if _is_own(turn, viewer):
            role = state.space.role(turn.speaker)
            if (act := state.space.act(turn.round)) and act.goal and turn.purpose == "speak":
                yield UserMessage(wording("act", act=act))
            yield UserMessage(wording(f"cue_{turn.cue}", turn=turn, role=role))
            if turn.rewrite:
                yield UserMessage(wording("rewrite"))
            if turn.rules:
                yield UserMessage(wording("in_force", rules=_rules(state, turn)))
        case e.TimePassed(time):
            yield UserMessage(wording("now", time=time, zone=state.start.zone))
        case e.VariableSet():
            yield UserMessage(wording("changed", change=item))
        case e.NotesRecalled(turn, notes) if _is_own(state.turns[turn], viewer):
            yield UserMessage(wording("recalled", notes=notes))
        case e.PassagesRetrieved(turn, passages) if _is_own(state.turns[turn], viewer):
            yield UserMessage(wording("retrieved", passages=passages))
        case e.MinutesRecalled(meetings):
            yield UserMessage(wording("earlier_minutes", meetings=meetings, zone=state.start.zone))
        case e.ChecklistChanged(by, steps):
            yield UserMessage(wording("checklist", by=by, steps=steps))
        case e.RuleBroken(rule=rule, turn=by) if by is None or _is_own(state.turns[by], viewer):
            if by is not None and by in state.rules.withheld and item.action != "warn":
                yield AssistantMessage(state.text(by))
            yield UserMessage(wording("breached", breach=item, rule=state.space.all_rules[rule]))
        case e.Spoke(turn, text) if _is_own(state.turns[turn], viewer):
            yield AssistantMessage(text)
            if state.turns[turn].is_explanation:  # the waiting call's own message may come next
                yield UserMessage(wording("explained"))
        case e.Spoke(turn, text):
            # Some servers ignore `name`, so the speaker goes in the content.
            mark = f"[{state.number(turn)}] " if viewer.is_structured else ""
            yield UserMessage(f"{mark}{state.turns[turn].speaker}: {text}")
            is_checked = state.space.require_runs and state.turns[turn].cue == "solve"
            if is_checked and has_unbacked_claim(state, turn):
                yield UserMessage(wording("no_run"))
        case e.TurnDrifted(turn, drift) if _is_own(state.turns[turn], viewer):
            yield UserMessage(wording(f"nudge_{drift}"))
        case e.SpeakerCalled(speaker, question) if question:
            yield UserMessage(f"{state.space.cast[0]} → {speaker}: {question}")
        case e.Replied(by, text) | e.Asked(by, text):
            yield UserMessage(wording("reply", by=by.name, text=text))
        case e.Reviewed(Person(name=name), note=note):
            yield UserMessage(wording("revision", by=name, note=note))
        case e.ReadingFinished():
            yield from _briefing(item, wording)
        case e.Alerted(alerts):
            yield UserMessage(wording("quotes", quotes=for_agents(alerts)))
        case e.RunbookRead(url, text, failure):
            yield UserMessage(wording("runbook", url=url, text=text, failure=failure))
        case e.Warned(text):
            yield UserMessage(wording("quotes", quotes=[Quote("a warning from Greenroom", text)]))
        case e.OutcomeChecked(number, by, worked):
            write = state.executions[number]
            yield UserMessage(wording("confirmed", by=by.name, use=write, worked=worked))
        case ToolRound(uses) if _is_own(state.turns[uses[0].turn], viewer) and not uses[0].rerun:
            calls = tuple(map(_tool_request, uses))
            yield AssistantMessage(uses[0].reason, calls, uses[0].provider_state)
            for call, execution in zip(calls, uses, strict=True):
                yield ToolResult(call, result_text(execution, wording))
            yield from _tool_images(uses, wording)
        case ToolRound(uses):
            for execution in uses:
                arguments = cut_to_fit(execution.call.arguments, wording)
                name = execution.askers[-1].name if execution.rerun else state.caller(execution)
                result = result_text(execution, wording)
                text = wording("used", by=name, use=execution, arguments=arguments, result=result)
                yield UserMessage(text)
            yield from _tool_images(uses, wording)


def _tool_images(uses: tuple[ToolExecution, ...], wording: PromptTemplates) -> Iterator[Message]:
    """They follow the results, since few providers take an image inside one."""
    for execution in uses:
        for image in execution.end.images if execution.end else ():
            text = wording("tool_image", tool=execution.call.tool, name=image.rpartition(":")[2])
            yield UserMessage(text, (Image(reference=image),))


def _briefing(material: e.ReadingFinished, wording: PromptTemplates) -> Iterator[Message]:
    """An image has only its reference here. The worker puts in its bytes, or its description."""
    quotes = [quote for quote in material.quotes if not quote.image]
    if material.left_out:
        quotes.append(Quote("a warning from Greenroom", " ".join(material.left_out)))
    if quotes:
        yield UserMessage(wording("quotes", quotes=quotes))
    for quote in material.quotes:
        if quote.image:
            yield UserMessage(
                wording("image", source=quote.source), (Image(reference=quote.image),)
            )


def _is_current(state: State, verdict: Item) -> bool:
    reviews, revising = state.critique.reviews, state.critique.revising
    return any(review.verdict == verdict for review in reviews if review.turns == revising)


def _is_hidden_draft(state: State, turn: int, viewer: Turn) -> bool:
    """A draft's tool calls are as private as its text, and are dropped with it."""
    may_have_written = turn in state.rules.withheld and state.space.candidates == 1
    if not state.turns[turn].draft or turn in state.turns.said or may_have_written:
        return False
    is_live = turn in state.turns.open or turn in state.turns.drafts
    return not (is_live and _is_own(state.turns[turn], viewer))


def _is_own(turn: Turn, viewer: Turn) -> bool:
    """Whether the turn is the viewer's. A structured turn owns none, even under the same name."""
    return turn.speaker == viewer.speaker and not viewer.is_structured


def _tool_request(execution: ToolExecution) -> ToolRequest:
    call, own_id = execution.call, f"call_{execution.id}"
    if call.is_wrapped:
        wrapped = f'{{"name": {json.dumps(call.tool)}, "arguments": {call.arguments}}}'
        return ToolRequest(call.reference or own_id, CALL_TOOL, wrapped)
    return ToolRequest(call.reference or own_id, wire_name(call.tool), call.arguments)
