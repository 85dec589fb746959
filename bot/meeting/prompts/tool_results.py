"""A tool's result as agents read it."""

import json
from collections.abc import Iterable

from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.spaces.prompt_templates import PromptTemplates

CODES = {"unknown": "outcome_unknown", "expired": "nobody_answered"}


def result_text(execution: ToolExecution, wording: PromptTemplates) -> str:
    """The result, fenced as data. What did not succeed has one shape: an error with a code."""
    assert execution.end
    end, text = execution.end, cut_to_fit(execution.end.result, wording, number_of(execution))
    if execution.is_question and end.outcome == "ok" and end.by:
        return wording("reply", by=end.by.name, text=text)  # a person's words, and not a tool's
    if end.outcome != "ok":
        is_unanswered = execution.is_question and end.outcome == "expired"
        message = text if is_unanswered else wording(f"result_{end.outcome}", by=end.by, text=text)
        error = {"code": CODES.get(end.outcome) or end.code or end.outcome, "message": message}
        text = json.dumps({"error": error}, ensure_ascii=False)
    editor = execution.reissued.by.name if execution.reissued and not execution.rerun else None
    result = wording("result", text=text, time=end.time, editor=editor)
    asked = (
        wording("server_asked", asked=i.wanted.question, given=i.given) for i in execution.inputs
    )
    return "\n".join([*asked, result])


def cut_to_fit(text: str, wording: PromptTemplates, number: int | None = None) -> str:
    """A text, or the start and the end of a long one. With a result's number, the gap names it."""
    if len(text) <= RESULT_CHARACTERS:
        return text
    start, end = RESULT_CHARACTERS // 2, len(text) - RESULT_CHARACTERS // 2
    gap = wording("left_out", start=start, end=end, number=number)
    return wording("truncated", text=f"{text[:start]}\n{gap}\n{text[end:]}", length=len(text))


def long_results(executions: Iterable[ToolExecution]) -> dict[int, str]:
    """The whole text of each result that prompts shorten, by its number."""
    results = {number_of(each): each.end.result for each in executions if each.end}
    return {number: text for number, text in results.items() if len(text) > RESULT_CHARACTERS}


def number_of(execution: ToolExecution) -> int:
    """The number by which agents ask for a call's result."""
    return execution.id + 1
