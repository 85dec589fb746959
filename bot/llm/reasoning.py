"""Finds the private reasoning that some servers leave in the text of a reply."""

import re

TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
# A tag in quotes or backticks is being talked about.
TAG = re.compile(
    "|".join(f"(?<![`'\"]){tag}|{tag}(?![`'\"])" for tag in map(re.escape, (*TAGS, *TAGS.values())))
)
FIRST_CHARACTERS = re.compile(r"[<\[◁]")


def split(text: str) -> tuple[str, str]:
    """The answer, and the reasoning. A block of reasoning may lack either of its tags."""
    answer, reasoning, position = "", "", 0
    while FIRST_CHARACTERS.search(text, position) and (tag := TAG.search(text, position)):
        answer += text[position : tag.start()]
        position = tag.end()
        if tag[0] not in TAGS:
            if reasoning or _ends_in_code_block(answer):
                answer += tag[0]
            else:
                answer, reasoning = "", answer + tag[0]
        elif answer.strip() and (tag[0] != "<think>" or _ends_in_code_block(answer)):
            # Further down, the other tags are more likely part of an answer in XML.
            block, closing, _ = text[position:].partition(TAGS[tag[0]])
            answer += tag[0] + block + closing
            position += len(block + closing)
        else:
            block, closing, _ = text[position:].partition(TAGS[tag[0]])
            reasoning += tag[0] + block + closing
            position += len(block + closing)
    return answer + text[position:], reasoning


def lacks_opening_tag(reasoning: str) -> bool:
    """Whether reasoning that `split` found was marked only at its end."""
    return bool(reasoning) and not reasoning.startswith(tuple(TAGS))


def answer_so_far(text: str, starts_with_reasoning: bool) -> str:
    """The part of a reply in progress that is safe to show."""
    answer, reasoning = split(text)
    if starts_with_reasoning and not reasoning:
        return ""
    return "" if any(tag.startswith(answer.lstrip()) for tag in TAGS) else answer


def _ends_in_code_block(text: str) -> bool:
    return text.count("```") % 2 == 1
