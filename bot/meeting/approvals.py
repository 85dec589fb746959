"""A write runs at most once, and only with enough approvals that still count."""

from bot.errors import Refused
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State, Use
from bot.meeting.steps import RunTool, steps
from bot.meeting.values import TERMINAL, Policy

KEYBOARD = Policy(approvers=(TERMINAL,))

NO_APPROVERS = (
    "No approvers are listed, so no write can run. Add people's ids under 'approvals: approvers' "
    "in greenroom.yaml; that takes effect at once."
)


def vote(state: State, command: c.Vote) -> list[e.Event]:
    if command.by.platform != state.place.platform:
        raise Refused(f"This write waits in {state.place.platform}, and is settled only there.")
    if command.use >= len(state.uses) or not state.uses[command.use].awaits_approval:
        raise Refused("This write has already been settled.")
    use, policy = state.uses[command.use], _in_force(state, command.policy)
    identities = (command.by.id, *command.groups) if state.place.in_chat else (TERMINAL,)
    listed_as = next((entry for entry in identities if entry in policy.approvers), None)
    # With no list anyone may deny, or the meeting could never go on.
    if not command.approve and (listed_as or not policy.approvers):
        return [e.ToolFinished(use.id, "denied", by=command.by)]
    if not policy.approvers:
        raise Refused(f"{NO_APPROVERS} Your own id is {command.by.id}.")
    if not listed_as:
        raise Refused(f"You are not an approver of this write. Your id is {command.by.id}.")
    voters = _voters(use, policy)
    enough = len(voters | {command.by.id}) >= policy.quorum
    if command.by.id in voters and not enough:
        raise Refused("You have already approved this write. It needs another person too.")
    return [e.Approved(use.id, command.by, listed_as, enough)]


def begin_write(state: State, command: c.BeginWrite) -> list[e.Event]:
    if RunTool(command.use) not in steps(state) or not state.uses[command.use].call.write:
        return []
    policy = _in_force(state, command.policy)
    voters = _voters(state.uses[command.use], policy)
    if len(voters) < policy.quorum:
        return [e.ApprovalLapsed(command.use, tuple(sorted(voters)))]
    return [e.WriteBegan(command.use)]


def finish(state: State, command: c.FinishTool) -> list[e.Event]:
    if state.uses[command.use].end:
        return []
    return [e.ToolFinished(command.use, command.outcome, command.result)]


def orphaned(state: State) -> list[e.Event]:
    """An intent with no result: the write may or may not have happened."""
    why = "Greenroom was interrupted while this write ran."
    return [e.ToolFinished(use.id, "unknown", why) for use in state.unfinished if use.began]


def _in_force(state: State, policy: Policy) -> Policy:
    return policy if state.place.in_chat else KEYBOARD


def _voters(use: Use, policy: Policy) -> set[str]:
    return {vote.by.id for vote in use.votes if vote.listed_as in policy.approvers}
