"""A replica whose connections to Redis are cut."""

from tests.support import eventually


async def test_a_meeting_at_work_keeps_no_new_one_from_starting_afterwards(team, model, db):
    slow = model.hold()
    first = await team.mention("Go")
    await team.card(first, "Stop")
    await eventually(lambda: model.requests and '"unsure"' not in db.get(*db.keys("*:delivery:*")))
    db.client_kill_filter(_type="normal", skipme=True)
    await eventually(lambda: sum(c["cmd"] == "blmpop" for c in db.client_list()) >= 2)
    await team.ended(await team.mention("Go on"))
    slow.set()
    await team.ended(first)
