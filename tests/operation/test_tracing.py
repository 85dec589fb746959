"""Spans as a collector gets them, over OTLP, from real processes."""

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from adapters.cli.otel import CAPTURE
from tests.data.parts import ORDER, open_shop
from tests.doubles.model import Refuse
from tests.operation.parts import on_slack
from tests.support import KEY, eventually


@pytest.fixture
async def spans(folder):
    received = []

    async def collect(request):
        for resource in ExportTraceServiceRequest.FromString(await request.read()).resource_spans:
            assert attributes(resource.resource)["service.name"] == "greenroom"
            received.extend(span for scope in resource.scope_spans for span in scope.spans)
        return web.Response()

    app = web.Application()
    app.router.add_post("/v1/traces", collect)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    folder.write(".env", f"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{runner.addresses[0][1]}")
    folder.env["OTEL_BSP_SCHEDULE_DELAY"] = "50"
    yield received
    await runner.cleanup()


def attributes(holder):
    return {each.key: each.value.ListFields()[0][1] for each in holder.attributes}


@on_slack
async def test_a_meeting_is_one_trace_across_processes_with_no_text(spans, team, chat, model):
    open_shop(team.folder)
    model.script = [Refuse(500, "Paper is secret"), ORDER]
    first = await team.spawn()
    thread = await team.mention("Paper?")
    card = await team.card(thread, "Approve")
    await eventually(lambda: len(spans) == 2)
    await team.kill(first)
    await team.spawn()
    await chat.click(team.kim, card, "Approve")
    await team.ended(thread)
    await eventually(lambda: len(spans) == 6)

    failed, asked, tool, *_, root = spans
    names = ["chat test-model"] * 2 + ["execute_tool shop.order"] + ["chat test-model"] * 2
    assert [span.name for span in spans] == [*names, "invoke_workflow duo"]
    assert {(s.trace_id, s.parent_span_id) for s in spans[:-1]} == {(root.trace_id, root.span_id)}
    assert root.start_time_unix_nano <= failed.start_time_unix_nano
    assert (failed.status.code, attributes(failed)["error.type"]) == (2, "unavailable")
    assert attributes(asked)["gen_ai.agent.name"] == "Ada"
    assert attributes(tool)["gen_ai.tool.name"] == "shop.order"
    kinds = ("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens")
    assert sum(attributes(span).get(kind, 0) for span in spans for kind in kinds) == model.billed
    assert "paper" not in str(spans).lower()


async def test_text_is_sent_if_asked_for_and_secrets_never(spans, folder):
    folder.space()
    folder.env[CAPTURE] = "true"
    await folder.cli("run", "duo", f"Shard with {KEY}?")
    assert "Shard with [secret]?" in attributes(spans[0])["gen_ai.input.messages"]
    assert KEY not in str(spans)


async def test_a_sampler_drops_a_whole_meeting(spans, folder):
    folder.space()
    folder.env |= {
        "OTEL_TRACES_SAMPLER": "parentbased_traceidratio",
        "OTEL_TRACES_SAMPLER_ARG": "0",
    }
    assert ((await folder.cli("run", "duo", "Shard?")).status, spans) == (0, [])
