"""A write runs at most once, and only with enough approvals of its exact arguments.

A call's arguments never change. An edit, or a second run, is a new call that starts with no votes.
"""

import json
from collections.abc import Iterable

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.state_items import ToolExecution
from bot.meeting.steps import RunTool, steps
from bot.meeting.tools.arguments import checked_arguments, exact_arguments
from bot.meeting.tools.blocked_writes import same_call
from bot.meeting.tools.evidence import OUTCOMES
from bot.meeting.values import TERMINAL, Policy, ToolCall
from bot.meeting.waits.request import Choice, Field, Form, Material, Request, TextStyle
from bot.text import with_straight_quotes
from bot.translation import ENGLISH, Translator

REMINDERS = 3
REASON_CHARACTERS = 200
NO_APPROVERS = (
    "No approvers are listed, so no write can run. Add people's ids under 'approvals: approvers' "
    "in greenroom.yaml, and run 'greenroom check'; that takes effect at once."
)


class WriteRequest(Request):
    """A request about a write, which only its approvers may answer."""

    @property
    def execution(self) -> ToolExecution:
        return self.state.executions[self.number]

    @property
    def tool(self) -> str:
        return self.execution.call.tool

    def listed(self, policy: Policy) -> tuple[str, ...]:
        return approvers(self.execution, policy)

    def listed_as(self, responder: c.Responder) -> str:
        """The entry among the approvers that covers this person. Raises if there is none."""
        by, listed = responder.by, self.listed(responder.policy)
        if not listed:
            raise RefusedError(f"{NO_APPROVERS} Your own id is {by.id}.")
        for identity in (TERMINAL,) if self.state.place.is_terminal else (by.id, *responder.groups):
            if identity in listed:
                return identity
        raise RefusedError(f"You are not an approver of this write. Your id is {by.id}.")

    def reissued(self, command: c.Respond, arguments: str, now: float) -> list[e.Event]:
        """Asks for the write again, as a new call."""
        new = len(self.state.executions)
        return [e.WriteReissued(self.number, new, command.responder.by, arguments, now)]


class Approval(WriteRequest):
    """A write that waits to be approved, denied or edited."""

    kind, codes, form_codes = "approval", ("approve", "deny", "amend"), ("deny", "amend")
    order = 3
    status, question = "waiting for approval", "Approve?"
    default = unattended = "deny"

    @classmethod
    def pending(cls, state: State) -> Iterable[int]:
        return (each.id for each in state.executions if each.awaits_approval)

    @classmethod
    def opened_by(cls, state: State, event: e.Event) -> Iterable[int]:
        if isinstance(event, e.ToolsWanted):
            return (n for n, call in enumerate(event.calls, event.first) if call.write)
        return [event.new] if isinstance(event, e.WriteReissued) else []

    @property
    def agent(self) -> str:
        return self.state.caller(self.execution)

    def for_agents(self) -> str:
        write = self.execution
        return f"{self.tool} {write.call.arguments}\n{write.reason}".strip()

    def material(self, style: TextStyle) -> list[Material]:
        if style.fits_json(arguments := exact_arguments(self.execution)):
            return []
        title = style.tr("The full arguments of the write below:")
        return [Material(arguments, title, file_name=f"arguments-{self.number + 1}.json")]

    def text(self, style: TextStyle, policy: Policy) -> str:
        state, write, quote, bold, tr = (
            self.state,
            self.execution,
            style.quote,
            style.bold,
            style.tr,
        )
        caller, tool = bold(quote(state.caller(write), 80)), bold(quote(self.tool, 80))
        lines = [tr("{caller} asks to run {tool}, which writes.", caller=caller, tool=tool)]
        earlier = state.executions[: write.id]
        if reissued := write.reissued:
            name = quote(reissued.by.name, 40)
            if earlier[reissued.use].began:
                did = tr("{name} asks to run it {again}.", name=name, again=bold(tr("again")))
            else:
                did = tr("{name} edited it.", name=name)
            lines.append(tr("{did} Earlier approvals don't count.", did=did))
        elif any(other.may_have_run and same_call(other.call, write.call) for other in earlier):
            lines.append(bold(tr("The same write has already run in this meeting.")))
        elif any(
            other.outcome == "denied" and same_call(other.call, write.call) for other in earlier
        ):
            lines.append(bold(tr("The same write was denied earlier in this meeting.")))
        reason = quote(write.reason, reason_characters(state, write.call)) or tr("none given")
        lines.append(tr("Reason: {reason}", reason=reason))
        if not style.fits_json(arguments := exact_arguments(write)):
            advice = bold(tr("Read them in full above."))
            lines.append(tr("These arguments are only the start. {advice}", advice=advice))
        return "\n".join([*lines, style.json(arguments), self._progress(style, policy)])

    def choices(self, tr: Translator = ENGLISH) -> list[Choice]:
        reason = Field("note", tr("Reason"), tr("The agent reads it."), required=False)
        hint, arguments = (
            tr("As JSON. Saving clears all approvals."),
            exact_arguments(self.execution),
        )
        deny = Form(tr("Deny this write"), tr("Deny"), (reason,))
        edited = Field("arguments", tr("Arguments"), hint, text=arguments)
        edit = Form(tr("Edit this write"), tr("Save"), (edited,))
        return [
            Choice("approve", tr("Approve"), "yes", "primary", needs_reading=True),
            Choice("deny", tr("Deny"), "no", "danger", deny, word_for_form="reason"),
            Choice("amend", tr("Edit"), "edit", form=edit, needs_reading=True),
        ]

    def check(self, choice: str, responder: c.Responder) -> None:
        """Checks that the person is an approver. If none are listed, anyone may deny."""
        super().check(choice, responder)
        if choice != "deny" or self.listed(responder.policy):
            self.listed_as(responder)

    def why_closed(self) -> str:
        write = self.execution
        if write.end and write.end.by:
            return f"{write.end.by.name} has already {OUTCOMES[write.end.outcome]} this write."
        if write.end and write.end.code == "resolved":
            return "This write was withdrawn, as the alerts have resolved."
        if write.cleared:
            return f"{write.votes[-1].by.name} has already approved this write."
        return "This write is no longer waiting for approval."

    def answer(self, command: c.Respond, now: float) -> list[e.Event]:
        write, responder = self.execution, command.responder
        if command.choice == "approve":
            return [self._vote(responder, now)]
        if command.choice == "deny":
            reason = command.fields.get("note", "").strip()
            return [e.ToolFinished(write.id, "denied", reason, responder.by, time=now)]
        schema = json.loads(write.call.schema or "{}")
        arguments = checked_arguments(with_straight_quotes(command.fields["arguments"]), schema)
        if arguments == write.call.arguments:
            raise RefusedError("The write already has those arguments.")
        return self.reissued(command, arguments, now)

    def deadline(self) -> float | None:
        return min((time for time, _ in self._timers()), default=None)

    def on_deadline(self, now: float) -> list[e.Event]:
        """Reminds, escalates or expires. After downtime, missed reminders are sent as one."""
        due = {type(event): event for time, event in self._timers() if time <= now}
        return [due[e.ToolFinished]] if e.ToolFinished in due else list(due.values())

    def _timers(self) -> list[tuple[float, e.Event]]:
        write, timing = self.execution, self.execution.call.timing
        reminders = range(write.reminders + 1, REMINDERS + 1)
        waits: list[tuple[float, e.Event]] = [
            *((timing.remind * count, e.Reminded(write.id, count)) for count in reminders),
            (0 if write.escalated else timing.escalate, e.ApprovalEscalated(write.id)),
            (timing.expire, e.ToolFinished(write.id, "expired", time=write.since + timing.expire)),
        ]
        return [(write.since + wait, event) for wait, event in waits if wait]

    def _vote(self, responder: c.Responder, now: float) -> e.Approved:
        write, by, policy = self.execution, responder.by, responder.policy
        if 0 < write.call.timing.expire <= now - write.since:
            raise RefusedError("This write has expired.")
        if policy.frozen_by:
            raise RefusedError(f"{policy.frozen_by} has frozen all writes.")
        if policy.is_in_doubt:
            raise RefusedError("Nobody can approve until the error in greenroom.yaml is fixed.")
        if _is_barred(write, policy, by.id):
            raise RefusedError("You asked for this write, so someone else has to approve it.")
        voters = _voters(write, policy)
        enough = len(voters | {by.id}) >= policy.quorum
        if by.id in voters and not enough:
            raise RefusedError("You have already approved this write. It needs another person too.")
        return e.Approved(write.id, by, self.listed_as(responder), enough, now)

    def _progress(self, style: TextStyle, policy: Policy) -> str:
        write, end, tr = self.execution, self.execution.end, style.tr
        voters = list(dict.fromkeys(vote.by.name for vote in write.votes))
        names = style.quote(", ".join(voters), 100)
        approved = tr("Approved by {names}. ", names=names) if voters else ""
        outcome = tr(OUTCOMES[end.outcome]).capitalize() if end else ""
        if end and end.by:
            return tr("{outcome} by {name}.", outcome=outcome, name=style.quote(end.by.name, 80))
        if end and end.code == "rule":
            return approved + tr("A rule kept it from running.")
        if end and end.code == "resolved":
            return approved + tr("Withdrawn, as the alerts have resolved.")
        if end:
            return approved + tr("{outcome}.", outcome=outcome)
        if write.cleared:
            return approved.strip()
        if not self.listed(policy):
            return tr.stored(NO_APPROVERS)
        others = "" if policy.self_approval else tr(" Whoever asked for it may not approve.")
        count = tr("{count} of {quorum} approvals.", count=len(voters), quorum=policy.quorum)
        return approved + count + others


def reason_characters(state: State, call: ToolCall) -> int:
    """How much of a write's reason its card shows. An incident's shows more, if there is room."""
    return (
        2 * REASON_CHARACTERS
        if state.is_incident and len(call.arguments) < 150
        else REASON_CHARACTERS
    )


def approvers(write: ToolExecution, policy: Policy) -> tuple[str, ...]:
    """The people and groups who may now approve a write."""
    return policy.approvers + (policy.escalate_to if write.escalated else ())


def begin_write(state: State, command: c.BeginWrite) -> list[e.Event]:
    """Logs the intent to run a write, if its votes still count under the policy as it is now."""
    write, policy = state.executions[command.use], command.policy
    if RunTool(write.id) not in steps(state) or not write.call.write:
        return []
    voters = set() if policy.frozen_by or policy.is_in_doubt else _voters(write, policy)
    if len(voters) < policy.quorum:
        return [e.ApprovalLapsed(write.id, tuple(sorted(voters)))]
    return [e.WriteBegan(write.id)]


def _is_barred(write: ToolExecution, policy: Policy, person: str) -> bool:
    return not policy.self_approval and any(asker.id == person for asker in write.askers)


def _voters(write: ToolExecution, policy: Policy) -> set[str]:
    listed = (vote.by.id for vote in write.votes if vote.listed_as in approvers(write, policy))
    return {person for person in listed if not _is_barred(write, policy, person)}


KIND = Approval
