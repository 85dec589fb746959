"""Sends spans with OpenTelemetry's SDK, as the standard `OTEL_*` variables say."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision

import bot
from bot.errors import UserError
from bot.project import Project
from bot.tracing import Attributes, Meeting, SpanKind

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


class _Ids(RandomIdGenerator):
    """Gives a meeting's root span the ids that its other spans have already used."""

    chosen: tuple[int, int] | None = None

    def generate_trace_id(self) -> int:
        return self.chosen[0] if self.chosen else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.chosen[1] if self.chosen else super().generate_span_id()


class OtelBackend:
    """The provider is not the global one, so no library adds spans that quote a message."""

    def __init__(self, project: Project) -> None:
        self.captures_text = os.environ.get(CAPTURE, "").lower() in ("true", "span_only")
        self._project, self._ids = project, _Ids()
        resource = Resource.create({"service.version": bot.__version__})
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "greenroom"}))
        self._provider = TracerProvider(resource=resource, id_generator=self._ids)
        self._provider.add_span_processor(BatchSpanProcessor(_exporter()))
        self._tracer = self._provider.get_tracer("greenroom", bot.__version__)

    @contextmanager
    def span(
        self, name: str, kind: SpanKind, meeting: Meeting | None
    ) -> Iterator[Callable[[Attributes], None]]:
        is_nested = trace.get_current_span().get_span_context().is_valid
        with self._tracer.start_as_current_span(
            name,
            self._under(meeting) if meeting and not is_nested else None,
            trace.SpanKind[kind],
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            yield partial(self._record, span)

    def root_span(self, name: str, meeting: Meeting, attributes: Attributes) -> None:
        self._ids.chosen = meeting.ids
        try:
            span = self._tracer.start_span(name, Context(), start_time=int(meeting.began * 1e9))
        finally:
            self._ids.chosen = None
        self._record(span, attributes)
        span.end()

    def _under(self, meeting: Meeting) -> Context:
        """A sampler that goes by the trace's id decides the same in every process."""
        trace_id, span_id = meeting.ids
        decision = self._provider.sampler.should_sample(Context(), trace_id, "").decision
        flags = trace.TraceFlags(
            trace.TraceFlags.SAMPLED if decision is Decision.RECORD_AND_SAMPLE else 0
        )
        root = trace.SpanContext(trace_id, span_id, is_remote=True, trace_flags=flags)
        return trace.set_span_in_context(trace.NonRecordingSpan(root), Context())

    def _record(self, span: trace.Span, attributes: Attributes) -> None:
        hide = self._project.secrets.hide
        for name, value in attributes.items():
            if value is not None:
                span.set_attribute(name, hide(value) if isinstance(value, str) else value)
        if attributes.get("error.type"):
            span.set_status(trace.StatusCode.ERROR)


def _exporter() -> SpanExporter:
    protocol = os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
    protocol = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", protocol)
    match os.environ.get("OTEL_TRACES_EXPORTER", "otlp"), protocol:
        case "console", _:
            return ConsoleSpanExporter(out=sys.stderr)  # standard output may hold `--json`
        case "otlp", "http/protobuf":
            from opentelemetry.exporter.otlp.proto.http import trace_exporter as http

            return http.OTLPSpanExporter()
        case "otlp", "grpc":
            from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as grpc

            return grpc.OTLPSpanExporter()
    raise UserError(
        "OTEL_TRACES_EXPORTER may be otlp, console or none, and OTEL_EXPORTER_OTLP_PROTOCOL may be "
        "http/protobuf or grpc."
    )
