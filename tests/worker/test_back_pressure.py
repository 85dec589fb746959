import asyncio

from bot.worker.back_pressure import BEHIND, Pacer


async def test_work_in_hand_finishes_before_a_crowd_of_calls_has_begun():
    pacer, begun = Pacer(), []

    async def call(number):
        await pacer.wait()
        begun.append(number)

    calls = [asyncio.create_task(call(number)) for number in range(5 * BEHIND)]
    for _ in range(10):  # as many passes of the loop as a post might take
        await asyncio.sleep(0)
    assert pacer.is_behind
    assert len(begun) < 10

    calls.pop(50).cancel()
    await asyncio.gather(*calls)
    assert begun == [number for number in range(5 * BEHIND) if number != 50]
    assert not pacer.is_behind
