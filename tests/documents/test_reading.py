"""A document is parsed once, in a process of its own, under limits."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.documents import reading
from bot.documents.reading import text_of
from bot.errors import UserError
from bot.tools.built_in.files import file_reader
from tests.support import eventually
from tests.tools.samples import pdf

SLOW = b"<p>Tea<b>and</b>cups</p>" * 200_000  # half a minute of CPU


@pytest.fixture
def children(monkeypatch):
    started, start = [], asyncio.create_subprocess_exec

    async def watched(*arguments, **options):
        started.append(await start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", watched)
    return started


async def test_calls_at_once_and_later_share_one_parse(tmp_path, children):
    (tmp_path / "a.pdf").write_bytes(content := pdf("Hello"))
    reader = file_reader(tmp_path, {})
    results = await asyncio.gather(*(reader.run({"name": "a.pdf"}) for _ in range(8)))
    assert {each.text for each in results} == {await text_of("b.pdf", content)}
    assert len(children) == 1


async def test_a_slow_document_holds_no_thread_and_no_other_document(children):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    slow = asyncio.gather(*(text_of("slow.html", SLOW) for _ in range(8)))
    await eventually(lambda: children)
    assert await asyncio.to_thread(sum, [1, 2]) == 3
    assert await text_of("a.pdf", pdf("Hello")) == "[Page 1]\nHello"
    assert not slow.done()
    children[0].kill()
    with pytest.raises(UserError, match="was stopped"):
        await slow


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces both limits")
@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("CPU_SECONDS", 1, "takes over 1 seconds"), ("MEGABYTES", 80, "too large or complex")],
)
async def test_a_document_past_a_limit_is_refused(monkeypatch, limit, value, cause):
    monkeypatch.setattr(reading, limit, value)
    with pytest.raises(UserError, match=cause):
        await text_of("slow.html", SLOW)
