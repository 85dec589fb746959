"""A write runs at most once, and only with enough approvals of its exact arguments.

A use's arguments never change. An edit, or a second run, is another use that starts with no votes.
"""

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State, ToolExecution
from bot.meeting.steps import RunTool, steps
from bot.meeting.timers import has_expired
from bot.meeting.values import TERMINAL, Policy

NO_APPROVERS = (
    "No approvers are listed, so no write can run. Add people's ids under 'approvals: approvers' "
    "in greenroom.yaml, and run 'greenroom check'; that takes effect at once."
)


def approvers(execution: ToolExecution, policy: Policy) -> tuple[str, ...]:
    return policy.approvers + policy.escalate_to * execution.escalated


def listing(state: State, execution: ToolExecution, standing: c.Responder) -> str:
    """The entry among the approvers that lets this person act on the write."""
    by = standing.by
    _must_be_here(state, standing)
    if not (listed := approvers(execution, standing.policy)):
        raise RefusedError(f"{NO_APPROVERS} Your own id is {by.id}.")
    for identity in (by.id, *standing.groups) if state.place.in_chat else (TERMINAL,):
        if identity in listed:
            return identity
    raise RefusedError(f"You are not an approver of this write. Your id is {by.id}.")


def waiting(state: State, number: int) -> ToolExecution:
    if number >= len(state.uses) or not state.uses[number].awaits_approval:
        raise RefusedError("This write has already been settled.")
    return state.uses[number]


def approve(state: State, command: c.Approve, now: float) -> list[e.Event]:
    execution, by, policy = (
        waiting(state, command.use),
        command.standing.by,
        command.standing.policy,
    )
    listed_as = listing(state, execution, command.standing)
    if has_expired(execution, now):
        raise RefusedError("This write has expired.")
    if policy.frozen_by:
        raise RefusedError(f"{policy.frozen_by} has frozen all writes.")
    if _is_barred(execution, policy, by.id):
        raise RefusedError("You asked for this write, so someone else has to approve it.")
    voters = _voters(execution, policy)
    enough = len(voters | {by.id}) >= policy.quorum
    if by.id in voters and not enough:
        raise RefusedError("You have already approved this write. It needs another person too.")
    return [e.Approved(execution.id, by, listed_as, enough)]


def may_deny(state: State, number: int, standing: c.Responder) -> ToolExecution:
    """With no list anyone may, or the meeting could never go on."""
    execution = waiting(state, number)
    _must_be_here(state, standing)
    if approvers(execution, standing.policy):
        listing(state, execution, standing)
    return execution


def deny(state: State, command: c.Deny) -> list[e.Event]:
    execution = may_deny(state, command.use, command.standing)
    return [e.ToolFinished(execution.id, "denied", command.reason.strip(), command.standing.by)]


def edit(state: State, command: c.EditWrite, now: float) -> list[e.Event]:
    execution = waiting(state, command.use)
    listing(state, execution, command.standing)
    if command.arguments == execution.call.arguments:
        raise RefusedError("Those are the arguments that it already has.")
    return [e.Reissued(execution.id, len(state.uses), command.standing.by, command.arguments, now)]


def confirm(state: State, command: c.Confirm) -> list[e.Event]:
    execution = _unknown(state, command.use, command.standing)
    return [e.Confirmed(execution.id, command.standing.by, command.worked)]


def run_again(state: State, command: c.RunAgain, now: float) -> list[e.Event]:
    execution = _unknown(state, command.use, command.standing)
    return [
        e.Reissued(
            execution.id, len(state.uses), command.standing.by, execution.call.arguments, now
        )
    ]


def begin_write(state: State, command: c.BeginWrite) -> list[e.Event]:
    """The votes are counted once more, under the policy as it is at this moment."""
    if RunTool(command.use) not in steps(state) or not state.uses[command.use].call.write:
        return []
    policy = command.policy
    voters = set() if policy.frozen_by else _voters(state.uses[command.use], policy)
    if len(voters) < policy.quorum:
        return [e.ApprovalLapsed(command.use, tuple(sorted(voters)))]
    return [e.WriteBegan(command.use)]


def _unknown(state: State, number: int, standing: c.Responder) -> ToolExecution:
    if number >= len(state.uses) or not state.uses[number].is_unknown:
        raise RefusedError("Someone has already seen to this write.")
    if number < state.inherited_uses:
        raise RefusedError("This write belongs to the conversation that this one was forked from.")
    listing(state, state.uses[number], standing)
    return state.uses[number]


def _must_be_here(state: State, standing: c.Responder) -> None:
    if standing.by.platform != state.place.platform:
        raise RefusedError(
            f"This write waits in {state.place.platform}, and is settled only there."
        )


def _is_barred(execution: ToolExecution, policy: Policy, person: str) -> bool:
    return not policy.self_approval and any(asker.id == person for asker in execution.askers)


def _voters(execution: ToolExecution, policy: Policy) -> set[str]:
    listed = (
        vote.by.id for vote in execution.votes if vote.listed_as in approvers(execution, policy)
    )
    return {person for person in listed if not _is_barred(execution, policy, person)}
