"""An incident's loop in the terminal."""

from tests.cli.terminal import terminal
from tests.incidents.on_call import RECOVERED, Engineer


async def test_check_ends_the_wait_after_a_write(folder, model):
    folder.ops()
    model.reply = Engineer()
    async with terminal(folder, "run", "on-call", "Every checkout fails") as screen:
        await screen.answer("Approve?", "y")
        await screen.answer("for the metrics to move", "/check")
        await screen.expect(RECOVERED)
        assert await screen.process.wait() == 0
    assert [write["version"] for write in folder.writes] == [41]
