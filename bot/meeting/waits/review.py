"""Critics, whether roles or people: they accept, send back, or choose among drafts."""

from collections.abc import Iterable
from typing import ClassVar

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.endings import end
from bot.meeting.prompts.reply_schemas import PARSE_ATTEMPTS, CriticReply
from bot.meeting.state import State
from bot.meeting.values import Person, Policy, Turn
from bot.meeting.waits.request import Choice, Field, Form, Material, Request, TextStyle
from bot.translation import ENGLISH, Translator


def has_critic(state: State) -> bool:
    """Whether a role or a person reviews this meeting's turns."""
    return bool(state.space.critic_role or (state.space.critic and not state.critique.critic_left))


def of_round(state: State) -> list[e.Event]:
    """Asks for a review of the round, unless each turn was already chosen among drafts."""
    if state.critique.accepted or not has_critic(state) or state.space.candidates > 1:
        return []
    shown = (turn for turn in state.turns.taken if turn not in state.rules.withheld)
    work = tuple(turn for turn in shown if state.turns[turn].cue != "instruct")
    return [e.ReviewWanted(work)] if work else []


def ask_critic(state: State, now: float) -> list[e.Event]:
    """Puts the open review to the critic's role, or else to a person."""
    critic, rules = state.space.critic_role, state.space.review
    if critic and state.turns.unreadable < PARSE_ATTEMPTS:
        return [e.TurnOpened(Turn(critic.name, state.round, "review"))]
    why = f"{critic.name}'s verdict could not be read." if critic else ""
    if critic and (rules.unreadable == "unreviewed" or state.critique.critic_left):
        return _settled(state, e.Reviewed(None, "unreviewed", why))
    deadline = rules.timeout_seconds and now + rules.timeout_seconds
    referred = e.ReviewSentToPerson(len(state.critique.reviews) - 1, deadline)
    return [e.RemarkAdded(why), referred] if why else [referred]


def from_critic(state: State, name: str, judgement: CriticReply | None) -> list[e.Event]:
    """Acts on the verdict of a critic role. No events if the verdict can't be used."""
    review, critic = state.critique.reviews[-1], Person.agent(name)
    if not judgement:
        return []
    if judgement.verdict == "accept":
        choice = (judgement.choice or 0) if review.choosing else 0
        if review.choosing and not 1 <= choice <= len(review.turns):
            return []
        return _settled(state, e.Reviewed(critic, "accept", judgement.reasons, choice))
    if not judgement.reasons:
        return []
    if state.critique.revisions >= state.space.review.revisions:
        why = f"{name} still objects, and no revision is left: {judgement.reasons}"
        return _settled(state, e.Reviewed(None, "unreviewed", why))
    return [e.Reviewed(critic, "revise", judgement.reasons)]


class CriticRequest(Request):
    """A request that only the space's critics may answer."""

    def listed(self, policy: Policy) -> tuple[str, ...]:
        return self.state.space.review.people or ()

    def check(self, choice: str, responder: c.Responder) -> None:
        super().check(choice, responder)
        people, identities = self.state.space.review.people, {responder.by.id, *responder.groups}
        if not (people is None or self.state.place.is_terminal or identities.intersection(people)):
            raise RefusedError("You are not among this space's critics.")


class ReviewRequest(CriticRequest):
    """Asks a person to accept a round, to send it back, or to choose among drafts."""

    kind, codes, form_codes = "review", ("accept", "choose", "revise", "leave"), ("revise",)
    order = 5
    status, question = "waiting for a critic", "Your verdict?"
    default, unattended = "accept", "leave"
    unattended_fields: ClassVar = {"note": "Nobody is at the keyboard."}

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        critique = state.critique
        waits = critique.in_review and critique.reviews[-1].referred
        return [len(critique.reviews) - 1] if waits else []

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        return [event.review] if isinstance(event, e.ReviewSentToPerson) else []

    @property
    def drafts(self) -> tuple[int, ...]:
        review = self.state.critique.reviews[self.number]
        return review.turns if review.choosing else ()

    def material(self, style: TextStyle) -> list[Material]:
        return [
            Material(
                self.state.text(turn),
                style.tr("Draft {number}", number=number),
                self.state.turns[turn].speaker,
            )
            for number, turn in enumerate(self.drafts, 1)
        ]

    def for_agents(self) -> str:
        drafts = enumerate(map(self.state.text, self.drafts), 1)
        return "\n\n".join(f"Draft {number}:\n{text}" for number, text in drafts)

    def text(self, style: TextStyle, policy: Policy) -> str:
        review, tr = self.state.critique.reviews[self.number], style.tr
        heading = style.bold(tr("Round {round}", round=review.round)) + " · "
        if verdict := review.verdict:
            return heading + _verdict_text(verdict, style)
        if not self.is_pending:
            return heading + tr("not reviewed, as the meeting ended")
        if self.state.space.review.people is None:
            return heading + tr("waiting for a critic. Anyone here may answer.")
        return heading + tr("waiting for a critic. Only this space's critics may answer.")

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        drafts = [
            Choice(f"choose{n}", tr("Draft {number}", number=n), str(n), "primary")
            for n in range(1, len(self.drafts) + 1)
        ]
        hint = tr("The work is done again, with your note.")
        form = Form(
            tr("Revise"), tr("Send back"), (Field("note", tr("What should change?"), hint),)
        )
        return [
            *(drafts or [Choice("accept", tr("Accept"), "accept", "primary")]),
            Choice("revise", tr("Revise"), "revise", form=form),
            Choice("leave", tr("Continue without me"), "continue"),
        ]

    def why_closed(self) -> str:
        return "This is no longer waiting for a critic."

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        by, note = command.responder.by, command.fields.get("note", "").strip()
        if command.choice == "leave":
            return _settled(self.state, e.Reviewed(by, "leave", note))
        if command.choice == "revise":
            if not note:
                raise RefusedError("Say what should change.")
            return [e.Reviewed(by, "revise", note)]
        draft = int(command.choice.removeprefix("choose")) if command.choice != "accept" else 0
        if self.drafts and not 1 <= draft <= len(self.drafts):
            raise RefusedError(f"Choose a draft from 1 to {len(self.drafts)}.")
        return _settled(self.state, e.Reviewed(by, "accept", note, draft))

    def deadline(self) -> float | None:
        """When the review times out. None while the meeting is paused or waits for other things."""
        state, referred = self.state, self.state.critique.reviews[self.number].referred
        is_held = state.paused or state.inbox.thread_wanted or state.inbox.unread
        is_second = state.rules.awaiting_ruling or state.unfinished
        return referred.deadline if referred and not (is_held or is_second) else None

    def on_deadline(self, now: float) -> list[e.Event]:
        why = "No critic answered in time."
        if self.state.space.review.on_timeout == "stop":
            return end(self.state, e.Ended("stopped", why))
        return _settled(self.state, e.Reviewed(None, "unreviewed", why))


def _verdict_text(verdict: e.Reviewed, style: TextStyle) -> str:
    tr, name = style.tr, style.quote(verdict.by.name, 80) if verdict.by else ""
    match verdict.verdict:
        case "accept" if verdict.choice:
            return tr("draft {number} chosen by {name}", number=verdict.choice, name=name)
        case "accept":
            return tr("accepted by {name}", name=name)
        case "revise":
            return tr("sent back by {name}: {note}", name=name, note=style.quote(verdict.note, 600))
        case "leave":
            return tr("{name} let the meeting go on without a person as critic", name=name)
        case "unreviewed":
            return tr("not reviewed")


def _settled(state: State, verdict: e.Reviewed) -> list[e.Event]:
    """Records the verdict and shares the chosen draft. If nobody chose, that is the first."""
    review = state.critique.reviews[-1]
    if review.choosing and verdict.verdict != "revise":
        return [verdict, e.DraftChosen(review.turns[max(verdict.choice - 1, 0)])]
    return [verdict]


KIND = ReviewRequest
