from tests.doubles.model import Refuse
from tests.support import eventually


async def test_a_worker_holds_it_and_takes_it_up_again_after_a_failure(works, folder, model):
    model.script = [Refuse(401)]
    added = await folder.cli("schedule", "add", "duo", "Shard?", "--now", "--name", "s", "--json")
    assert (added.ending["name"], added.ending["last"]) == ("s", None)
    await folder.start("worker")

    async def ended(reason):
        return [
            log for log in await works.logs() if getattr(log.state.ending, "reason", 0) == reason
        ]

    [log] = await eventually(lambda: ended("failed"))
    assert "No meeting in the terminal is unfinished" in (await folder.cli("resume")).err
    resumed = await folder.cli("resume", log.id)
    assert (resumed.status, resumed.err[:8]) == (0, "Resumed.")
    await eventually(lambda: ended("completed"))
    assert f"{log.id} · completed" in (await folder.cli("schedule", "list")).out


async def test_a_channel_s_schedules_are_reached_with_channel(works, folder):
    there = "--channel", "slack:C1"
    add = "schedule", "add", "duo", "Shard?", "--cron", "weekdays 9:00", "--name", "s"
    added = await folder.cli(*add, "--tz", "Asia/Tokyo", *there)
    assert "At 09:00 on Monday through Friday, Asia/Tokyo" in added.out
    assert "there are more in: slack:C1" in (await folder.cli("schedule", "list")).out
    assert (await folder.cli("schedule", "pause", "s")).status == 2
    folder.write("greenroom.yaml", "schedules: [")
    assert (await folder.cli("schedule", "pause", "s", *there)).status == 0
    listed = (await folder.cli("schedule", "list", "--json", *there)).ending
    assert (listed["paused"], listed["next"]) == (True, None)


async def test_a_run_that_never_started_cannot_be_resumed(works, folder):
    await works.add(now=True)
    (folder.path / "spaces/duo.yaml").unlink()
    [notice] = await works.play()
    refused = await folder.cli("resume", notice.id)
    assert refused.status == 2
    assert "There is no space 'duo'" in refused.err
