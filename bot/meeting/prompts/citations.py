"""Checks the citations in a model's reply."""

import re

from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Passage
from bot.spaces.prompt_templates import PromptTemplates
from bot.text import normalize

_NUMBERS = r"§+\s*\d{1,9}(?:\s*(?:[,，、&]|and|[-–])\s*§?\s*\d{1,9})*"
_ONE = re.compile(rf"(?P<document>[^§]*?)[\s,，]*(?P<numbers>{_NUMBERS})[\s;；,，]*")
_BRACKETED = r"""[\[【](?P<inner>[^\[\]【】"\n]{0,200}§[^\[\]【】"\n]{1,200})[\]】]"""
_FILE = r"(?<![\w./-])[\w./-]{0,200}\.(?:md|markdown|txt|pdf|docx|xlsx|pptx|csv|html|ipynb)"
# Ours, which a later speaker may copy, or a model's guess.
_LOCATION = r"(?: \((?:(?:Page|Slide|Line) \d+|Sheet (?:[^()\n]|\([^()\n]*\)){1,60})\))?"


def checked(state: State, text: str) -> str:
    """Rewrites each citation, and marks any whose passage was not retrieved in this meeting."""
    if "§" not in text or not any(role.knowledge_bases for role in state.space.roles):
        return text
    retrieved = {
        (normalize(passage.document), passage.number): _with_location(passage)
        for item in state.history.items
        if isinstance(item, e.PassagesRetrieved)
        for passage in item.passages
    }
    unknown = PromptTemplates(state.space, state.start.topic)("no_source")

    def rewritten(found: re.Match[str]) -> str:
        cited = (
            retrieved.get((normalize(one["document"].strip("*`")), int(number)), unknown)
            for one in _ONE.finditer(found["inner"] or found["bare"])
            for number in re.findall(r"\d+", one["numbers"])
        )
        return " ".join(dict.fromkeys(cited)) or unknown

    # In brackets, or else after a file's name: "§ 17 of the Act" is no citation of ours.
    names = "|".join([*(re.escape(document) for document, _ in retrieved), _FILE])
    citation = rf"(?i)(?:{_BRACKETED}|(?P<bare>(?:{names})[ ,]*{_NUMBERS})){_LOCATION}"
    return re.sub(citation, rewritten, text)


def _with_location(passage: Passage) -> str:
    """People can find a page or a slide, and not a passage's number."""
    return f"{passage.citation} ({passage.location})" if passage.location else passage.citation
