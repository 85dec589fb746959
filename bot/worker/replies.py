"""Turns a model's reply into the command that tells the meeting of it."""

import re
from dataclasses import dataclass, replace

from bot.llm.endpoint import Endpoint
from bot.llm.model import Completion, Usage
from bot.llm.tokens import TokenCounter
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Fault, ToolCall
from bot.project import Project
from bot.tools.tool import Tool, parse_call

MOST_CALLS = 50  # that are read of one reply, if only to be refused

# Fewer unseen tokens than this are only the difference between the server's tokenizer and ours.
SMALLEST_REASONING = 256

CUT_OFF = Fault("bad_arguments", "Your reply reached its token limit in the middle of this call.")


@dataclass(frozen=True)
class ReplyReader:
    """Checks a reply's tool calls, hides secrets in it, and works out its bill."""

    project: Project
    state: State
    counter: TokenCounter
    endpoint: Endpoint

    def answer(
        self, reserved: e.Reserved, completion: Completion, tools: list[Tool]
    ) -> c.CallAnswered:
        """The command for a reply to the reserved call."""
        hide, cut = self.project.secrets.hide, completion.stop == "cap"
        visible = self.counter.text(completion.visible)
        usage = completion.usage or self._counted(reserved, completion, visible)
        cost, unseen = self.endpoint.cost(usage), max(usage.output - visible, 0)
        reasons = unseen > visible // 2 + SMALLEST_REASONING or (cut and not completion.visible)
        calls = [
            parse_call(tools, call.name, hide(call.arguments), call.id)
            for call in completion.calls[:MOST_CALLS]
        ]
        faults = {index: fault for index, (_, fault) in enumerate(calls) if fault}
        if cut and calls:
            faults[len(calls) - 1] = CUT_OFF
        if kept := completion.provider_state:
            kept = replace(kept, data=hide(kept.data), tokens=unseen if kept.data else 0)
        return c.CallAnswered(
            reserved.call,
            prompt=usage.prompt,
            output=usage.output,
            text=_without_name(hide(completion.text), self.state.turns[reserved.turn].speaker),
            cut=cut,
            calls=tuple(self._with_timing(call) for call, _ in calls),
            faults=faults,
            counted=not completion.usage,
            cost=None if cost == reserved.price.of(usage.prompt, usage.output) else cost,
            reasoning=unseen if reasons else 0,
            provider_state=kept,
            highest_cap=self.endpoint.reply_tokens,
            failure=completion.failure(self.endpoint.model),
        )

    def _counted(self, reserved: e.Reserved, completion: Completion, visible: int) -> Usage:
        """Estimates the usage if the server sent none. A reply that was cut off used its cap."""
        written = visible + self.counter.text(completion.reasoning)
        output = reserved.cap if completion.stop == "cap" else min(written, reserved.cap)
        return Usage(reserved.counted, output)

    def _with_timing(self, call: ToolCall) -> ToolCall:
        timing = self.project.config.approvals.for_meeting(self.state, call.tool).timing
        return replace(call, timing=timing) if call.write else call


def _without_name(text: str, speaker: str) -> str:
    """Removes a leading "Name:", which models copy from the others' turns."""
    name = re.escape(speaker)
    return re.sub(rf"^(\*\*{name}[:：]\*\*|(\*\*{name}\*\*|{name})[:：])", "", text.strip()).strip()
