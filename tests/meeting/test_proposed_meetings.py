"""The cast that an assistant proposes, in the ways that models write it."""

import pytest

from tests.meeting.table import Table
from tests.support import role


@pytest.mark.parametrize(
    "line",
    [
        "- {}: the load (at its peak)",
        "- {} - the load",
        "- {} – the load: at its peak",
        "* **{}** — the load",
        "1. {}—the load",
        "- {} (the load)",
    ],
)
def test_an_expert_is_named_before_a_colon_a_dash_or_a_bracket(line):
    names = ["On-call engineer", "Site engineer (SRE)"]
    table = Table(mode="assistant", roles=[role("Ada")], propose_meetings=True)
    table.say("\n".join(["Proposed meeting:", *map(line.format, names)]))
    [proposal] = table.state.offers.proposals.values()
    assert [each.name for each in proposal.roles] == names
    assert all("the load" in each.system_prompt for each in proposal.roles)
