"""A link is read by a role that has `web_fetch`. Otherwise everyone is told."""

from bot.meeting import commands as c
from tests.llm.conftest import notices
from tests.worker.conftest import KIM


async def test_people_and_agents_are_told_once_how_to_have_links_read(meet, driver, model):
    log = await meet(topic="Is https://example.com/rfc right?")
    await log.submit(c.Ask(KIM, "And http://example.com/other?"))
    await driver.drive(log)
    [notice] = notices(log)
    assert "web_fetch: {experts: true}" in notice
    assert notice in model.requests[0].text


async def test_the_built_in_experts_get_the_tool_only_from_the_config(folder, convene):
    for experts in (False, True):
        folder.config(web_fetch={"experts": experts})
        log = await convene(space="expert-meeting", topic="Is https://example.com right?")
        assert {"web_fetch" in role.all_tools for role in log.state.space.roles} == {experts}
        assert len(notices(log)) == (0 if experts else 1)
    assert folder.project().spaces.get("duo").roles[0].all_tools == ()
