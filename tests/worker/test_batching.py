import asyncio

import pytest
from redis.exceptions import ResponseError

from bot.storage import keys
from bot.storage.batching import BATCH, gives_way

COUNT, TEXT = keys.note("count"), keys.note("text")


async def test_each_command_gets_its_own_answer_or_error(store):
    redis = store.redis
    await redis.set(TEXT, "a")
    calls = [redis.incr(TEXT if n % 7 == 3 else COUNT) for n in range(200)]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    assert [isinstance(each, ResponseError) for each in answers] == [n % 7 == 3 for n in range(200)]
    assert [each for each in answers if isinstance(each, int)] == list(range(1, 172))


async def test_a_click_does_not_wait_behind_the_workers(store):
    async def work():
        gives_way.set(True)
        return await store.redis.incr(COUNT)

    *_, click = await asyncio.gather(*(work() for _ in range(500)), store.redis.incr(COUNT))
    assert click <= BATCH


@pytest.mark.parametrize("victim", [0, 1, 40])
@pytest.mark.parametrize("steps", [1, 2, 4])
async def test_a_cancelled_command_mixes_up_no_other_s_answer(store, victim, steps):
    calls = [asyncio.create_task(store.redis.echo(str(n))) for n in range(60)]
    for _ in range(steps):
        await asyncio.sleep(0)
    calls.pop(victim).cancel()
    assert await asyncio.gather(*calls) == [str(n) for n in range(60) if n != victim]
