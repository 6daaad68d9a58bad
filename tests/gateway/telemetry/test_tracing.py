import asyncio
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from pydantic import ValidationError

from metagate.gateway.telemetry.tracing import Tracing, TracingSettings
from metagate.model.errors import NotFound
from tests.gateway.telemetry.collector import PARENT, SAMPLED, TRACE, UNSAMPLED, Collector, attributes
from tests.servers.processes import eventually


def tracing_to(collector, ratio=1, **settings):
    return closing(Tracing(TracingSettings(endpoint=collector.url, sample_ratio=ratio, **settings)))


def call(tracing, request_id, traceparent="", error=None):
    with tracing.span("metagate.v1.PolicyService", "Decide", traceparent, request_id):
        if error:
            raise error


def test_a_span_continues_its_callers_trace_and_reaches_the_collector_with_the_headers():
    with Collector() as collector, tracing_to(collector, headers={"x-api-key": "k3y\n"}) as tracing:
        call(tracing, "one", SAMPLED)
    span = collector.spans()["one"]
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert (span.name, attributes(span)["metagate.code"]) == ("metagate.v1.PolicyService/Decide", "ok")
    assert attributes(collector.batches()[0].resource)["service.name"] == "metagate"
    assert (collector.requests[0].path, collector.requests[0].headers["x-api-key"]) == ("/v1/traces", "k3y")


def test_an_error_leaves_its_code_and_never_its_message():
    errors = {
        "not_found": NotFound("alice"),
        "internal": KeyError("alice"),
        "cancelled": asyncio.CancelledError(),
    }
    with Collector() as collector, tracing_to(collector) as tracing:
        for code, error in errors.items():
            with pytest.raises(type(error)):
                call(tracing, code, error=error)
    assert {code: span.status.message for code, span in collector.spans().items()} == {c: c for c in errors}
    assert b"alice" not in collector.requests[0].body


@pytest.mark.parametrize(("ratio", "expected"), [(0, {"sampled"}), (1, {"sampled", "none", "garbled"})])
def test_the_ratio_decides_only_where_the_caller_has_not(ratio, expected):
    parents = {"sampled": SAMPLED, "unsampled": UNSAMPLED, "none": "", "garbled": "00-é"}
    with Collector() as collector, tracing_to(collector, ratio) as tracing:
        for request_id, traceparent in parents.items():
            call(tracing, request_id, traceparent)
    assert set(collector.spans()) == expected


def test_a_collector_that_refuses_is_reported_once_and_left_alone(caplog):
    with Collector() as collector, tracing_to(collector) as tracing:
        collector.status = 401
        call(tracing, "first")
        eventually(lambda: caplog.messages)
        call(tracing, "second")
    assert set(collector.spans()) == {"first"}
    assert len(caplog.messages) == 1


def test_closing_does_not_wait_for_a_collector_that_hangs():
    released, answered = threading.Event(), threading.Event()

    class Hung(Collector):
        def answer(self, request):
            released.wait(60)
            answered.set()
            return super().answer(request)

    with Hung() as collector:
        with tracing_to(collector) as tracing:
            call(tracing, "one")
        eventually(lambda: collector.requests)
        assert not answered.is_set()
        released.set()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"endpoint": "collector:4318"}, "such as http://"),
        ({"endpoint": "http://collector:port"}, "such as http://"),
        ({"endpoint": "https://me:hunter22@collector"}, "put them in headers"),
        ({"sample_ratio": "10%"}, "from 0 to 1"),
        ({"sample_ratio": float("nan")}, "from 0 to 1"),
        ({"headers": {"x-key": "hunter22\nHost: other"}}, 'the header "x-key" needs'),
        ({"headers": {"x-key: hunter22": "a"}}, "a header's name"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(settings, message):
    with pytest.raises(ValidationError, match=message) as caught:
        TracingSettings(**{"endpoint": "http://127.0.0.1:4318"} | settings)
    assert "hunter22" not in str(caught.value)


WITHOUT = """
import sys
from metagate.gateway.telemetry.tracing import Tracing, TracingSettings
with Tracing(None).span("a", "b", "", "c"):
    assert not [name for name in sys.modules if name.startswith("opentelemetry")]
sys.path[:] = [path for path in sys.path if "site-packages" not in path]
try:
    TracingSettings(endpoint="http://127.0.0.1:4318")
except ValueError as error:
    print(error)
"""


def test_opentelemetry_is_not_imported_unless_configured_and_its_absence_names_the_extra():
    output = subprocess.check_output([sys.executable, "-c", WITHOUT], text=True)
    assert "pip install 'metagate[opentelemetry]'" in output
