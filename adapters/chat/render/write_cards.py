"""The cards on which people settle a write."""

import json
import re
import unicodedata
from collections.abc import Callable

from adapters.chat.markdown import brief, code_block, literal
from adapters.chat.platform import Button, Post, Style
from bot.meeting import events as e
from bot.meeting.state import State, ToolExecution
from bot.meeting.tools.calls import same_call
from bot.meeting.tools.evidence import OUTCOMES
from bot.meeting.values import Policy
from bot.meeting.waits.approval import NO_APPROVERS, approvers
from bot.project import Project

MakeButton = Callable[[str, str, int, Style], Button]

# With these a card fits in Discord's 2,000 characters, however much of it has to be escaped.
ARGUMENT_CHARACTERS = 700
REASON_CHARACTERS = 200

# What a platform would hide, act on or decode, even in a code block.
UNSAFE = re.compile(r"[^ -~\n]|`(?=``)|<(?=[!@#\\&])|@(?=everyone|here|channel)|&(?=#?\w+;)", re.I)


def approval(button: MakeButton, project: Project, state: State, number: int) -> Post:
    execution = state.uses[number]
    arguments, tool = exact_arguments(execution), brief(execution.call.tool, 80)
    lines = [f"**{literal(state.caller(execution))}** asks to run **{tool}**, which writes."]
    if execution.reissued:
        did = (
            "asks to run it **again**" if state.uses[execution.reissued.use].began else "edited it"
        )
        lines.append(
            f"{brief(execution.reissued.by.name, 40)} {did}. Earlier approvals don't count."
        )
    elif any(
        other.may_have_run and same_call(other.call, execution.call)
        for other in state.uses[:number]
    ):
        lines.append("**This very write has already run in this meeting.**")
    lines.append(f"Reason: {brief(execution.reason, REASON_CHARACTERS) or 'none given'}")
    if not fits_on_card(arguments):
        lines.append("These arguments are only the start. **Read them in full above.**")
        arguments = arguments[: ARGUMENT_CHARACTERS // 3] + " …"
    standing = _standing(execution, project.policy(state, execution.call.tool))
    text = "\n".join([*lines, code_block(arguments, "json"), standing])
    if not execution.awaits_approval:
        return Post(text)
    approve, deny = (
        button("Approve", "approve", number, "primary"),
        button("Deny", "deny", number, "danger"),
    )
    return Post(text, buttons=(approve, deny, button("Edit", "amend", number, "plain")))


def unknown(button: MakeButton, execution: ToolExecution) -> Post:
    assert execution.end
    text = f"**Outcome unknown:** {brief(execution.call.tool, 80)} {brief(execution.call.arguments, 200)}\n"  # noqa: E501
    match execution.follow_up:
        case e.Confirmed(by=by) as check:
            return Post(f"{text}{brief(by.name, 80)} checked: {check.finding}.")
        case e.Reissued(by=by):
            return Post(f"{text}{brief(by.name, 80)} asked to run it again.")
    choices = {"It worked": "worked", "It didn't": "failed", "Run again": "again"}
    return Post(
        f"{text}{brief(execution.end.result, 200)} It may or may not have taken effect, and it will not "  # noqa: E501
        "run again by itself. An approver should check.",
        buttons=tuple(
            button(label, verb, execution.id, "plain") for label, verb in choices.items()
        ),
    )


def exact_arguments(execution: ToolExecution) -> str:
    """JSON for the very same value, in which no character is invisible or live."""
    pretty = json.dumps(json.loads(execution.call.arguments), ensure_ascii=False, indent=2)
    return UNSAFE.sub(lambda found: _escaped(found[0]), pretty)


def fits_on_card(arguments: str) -> bool:
    return len(arguments.encode("utf-16-le")) // 2 <= ARGUMENT_CHARACTERS


def _standing(execution: ToolExecution, policy: Policy) -> str:
    voters = list(dict.fromkeys(vote.by.name for vote in execution.votes))
    approved = f"Approved by {brief(', '.join(voters), 100)}. " if voters else ""
    if execution.end and execution.end.by:
        return (
            f"{OUTCOMES[execution.end.outcome].capitalize()} by {brief(execution.end.by.name, 80)}."
        )
    if execution.end and execution.end.code == "rule":
        return f"{approved}A rule kept it from running."
    if execution.end:
        return f"{approved}{OUTCOMES[execution.end.outcome].capitalize()}."
    if execution.cleared:
        return approved.strip()
    if not approvers(execution, policy):
        return NO_APPROVERS
    others = "" if policy.self_approval else " Whoever asked for it may not approve."
    return f"{approved}{len(voters)} of {policy.quorum} approvals.{others}"


def _escaped(character: str) -> str:
    if character.isascii():
        return f"\\u{ord(character):04x}"
    visible = unicodedata.category(character)[0] not in "CZ"
    return character if visible else json.dumps(character)[1:-1]
