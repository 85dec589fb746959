"""A tool's result as agents read it."""

import json

from bot.meeting.state_items import RESULT_CHARACTERS, ToolExecution
from bot.spaces.prompt_templates import PromptTemplates

CODES = {"unknown": "outcome_unknown", "expired": "nobody_answered"}


def result_text(execution: ToolExecution, wording: PromptTemplates) -> str:
    """The result, fenced as data. What did not succeed has one shape: an error with a code."""
    assert execution.end
    end, text = execution.end, cut_to_fit(execution.end.result, wording)
    if end.outcome != "ok":
        message = wording(f"result_{end.outcome}", by=end.by, text=text)
        error = {"code": CODES.get(end.outcome) or end.code or end.outcome, "message": message}
        text = json.dumps({"error": error}, ensure_ascii=False)
    editor = execution.reissued.by.name if execution.reissued and not execution.rerun else None
    return wording("result", text=text, time=end.time, editor=editor)


def cut_to_fit(text: str, wording: PromptTemplates) -> str:
    """As much of a text as agents see of one result."""
    if len(text) <= RESULT_CHARACTERS:
        return text
    return wording("truncated", text=text[:RESULT_CHARACTERS], length=len(text))
