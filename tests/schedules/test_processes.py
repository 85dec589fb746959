from tests.schedules.test_firing import LEAP_DAY
from tests.support import eventually


async def test_workers_fire_it_once_and_one_that_is_killed_loses_nothing(works, folder, model):
    async def completed(count):
        reasons = [getattr(log.state.ending, "reason", None) for log in await works.logs()]
        [row] = await works.rows()
        return reasons == ["completed"] * count and row.next.endswith("-02-29 00:00 UTC")

    await works.add(cron=LEAP_DAY)
    model.hold()
    await works.miss(20 * 365 * 86400)
    doomed = await folder.start("worker")
    await eventually(lambda: model.requests)
    for worker in [await folder.start("worker"), await folder.start("worker")]:
        while b"Started" not in (line := await worker.stderr.readline()):
            assert line
    doomed.kill()
    await eventually(lambda: completed(1))

    for count in (2, 3):
        await works.miss()
        await eventually(lambda count=count: completed(count))
    assert model.speakers == ["Ada"] + ["Ada", "Bob"] * 3  # only the call cut off is made again
