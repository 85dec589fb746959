"""Under a quick answer: the offer to ask the experts, or to start the meeting that it proposes."""

from collections.abc import Iterable

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting import small_talk
from bot.meeting.endings import must_have_tokens
from bot.meeting.state import State
from bot.meeting.values import Policy
from bot.meeting.waits.request import Choice, Field, Form, Request, TextStyle
from bot.spaces.prompt_templates import PromptTemplates
from bot.text import money
from bot.translation import ENGLISH, Translator

CONVENING = ("experts", "convene")


def estimate_line(proposal: e.MeetingProposed, tr: Translator) -> str:
    """Says what a proposed meeting is likely to use and cost."""
    template = "A meeting of these {count} experts would use about {tokens:,} tokens"
    text = tr(template, count=len(proposal.roles), tokens=round(proposal.tokens, -3))
    if cost := int(float(f"{proposal.cost:.2g}")):
        text += tr(" · cost {spent}", spent=money(cost))
    return text


class Offer(Request):
    """Its number is the answer's turn. The talk does not wait for it."""

    kind, codes = "offer", (*CONVENING, "alone", "reply")
    question, is_in_inbox = "What next?", False
    is_in_transcript = True

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        is_open = state.space.is_quick and not (state.offers.convened or state.nobody_to_ask)
        is_idle = state.ending and state.ending.reason != "failed"
        return state.turns.said[-1:] if is_open and is_idle else ()

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return [event.turn] if isinstance(event, e.MeetingProposed) else []

    @property
    def proposal(self) -> e.MeetingProposed | None:
        return self.state.offers.proposals.get(self.number)

    def text(self, style: TextStyle, policy: Policy) -> str:
        proposal, convened, tr = self.proposal, self.state.offers.convened, style.tr
        if not proposal:
            return ""
        text = estimate_line(proposal, tr)
        if convened and self.number == self.state.turns.said[-1]:
            text += "\n" + tr("Started by {name}.", name=style.quote(convened.by.name, 80))
        return text

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        if self.proposal:
            return [
                Choice("convene", tr("Start meeting"), "meet", "primary"),
                Choice("alone", tr("Just answer"), "answer"),
            ]
        form = Form("", "", (Field("text", "Your reply"),))
        reply = Choice("reply", "", "reply", form=form)  # in chat, a mention does this
        return [Choice("experts", tr("Ask the experts"), "experts"), reply]

    def check(self, choice: str, responder: c.Responder) -> None:
        """The button under an earlier answer works like the one under the last."""
        said = self.state.turns.said
        if choice == "experts" and self.number in said[:-1]:
            return Offer(self.state, said[-1]).check(choice, responder)
        return super().check(choice, responder)

    def why_closed(self) -> str:
        if convened := self.state.offers.convened:
            return f"{convened.by.name} has already started a meeting on this."
        if not self.state.ending:
            return "An answer is being written. Try again once it is there."
        return super().why_closed()

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        state, by = self.state, command.responder.by
        if command.choice in CONVENING:
            return [e.Convened(by)]
        text = command.fields.get("text", "").strip()
        if command.choice == "alone":
            text = PromptTemplates(state.space, state.start.topic)("just_answer")
        if not text:
            raise RefusedError("The answer is empty.")
        if courtesy := small_talk.answer_to(text):
            return [e.Replied(by, text), e.RemarkAdded(courtesy)]
        must_have_tokens(state)
        return [e.Asked(by, text, state.space.cast[0])]


KIND = Offer
