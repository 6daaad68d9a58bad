"""The generator's own honesty: what it counts, and from when."""

import asyncio
import time
from functools import partial

import grpc
import pytest
from aiohttp import web

from load_tests.bench import Bench, Size
from load_tests.findings import Findings
from load_tests.generator import arrivals, pools
from load_tests.generator.grpc_calls import Streaming, Unary
from load_tests.generator.tallies import WRONG, Tally
from load_tests.generator.wires import LOST, Endpoint, Failed, Traffic

# Past HTTP/2's first window and its largest frame.
PAYLOADS = [b"", b"small", bytes(range(256)) * 2_000]


class FakeWire:
    def __init__(self, answer):
        self._answer = answer

    def send(self, payload, done):
        if (reply := self._answer(payload)) is not None:
            done(reply)

    def close(self):
        pass


def traffic_on(answer, payloads=(b"a",), check=lambda *_: True):
    async def connect():
        return FakeWire(answer)

    return Traffic("fake", connect, payloads, check)


async def echoed(connect, payloads=PAYLOADS):
    traffic = Traffic(
        "echo", connect, payloads, lambda position, body: body == payloads[position], timeout=60
    )
    return Tally("", None, [await arrivals.closed_loop(traffic, 5, calls=6 * len(payloads), patience=60)])


async def test_a_stall_counts_against_every_call_that_was_due_meanwhile():
    stalls = [0.3]

    def answer(payload):
        time.sleep(stalls.pop() if stalls else 0)
        return payload

    steady = await arrivals.open_loop(traffic_on(bytes), [(1000, 0.1)])
    tally = Tally("", 1000, [await arrivals.open_loop(traffic_on(answer), [(1000, 0.1)])])
    assert tally.calls == len(steady.calls) > 50
    assert tally.milliseconds(1) >= 199
    assert tally.generator_limited


async def test_errors_wrong_answers_and_silence_are_all_failures():
    def check(_, body):
        if body == b"item":
            raise Failed("invalid_argument")
        return {b"right": True, b"wrong": False, b"unread": None}[body]

    replies = {
        b"1": b"right",
        b"2": b"wrong",
        b"3": b"unread",
        b"4": b"item",
        b"5": "unavailable",
        b"6": None,
    }
    traffic = traffic_on(replies.get, list(replies), check)
    tally = Tally("", None, [await arrivals.closed_loop(traffic, 6, calls=6, patience=0.01)])
    assert tally.failures == {WRONG: 1, "invalid_argument": 1, "unavailable": 1, arrivals.NO_ANSWER: 1}
    assert (tally.calls, tally.decisions, tally.checked) == (6, 2, 2)


def test_a_late_answer_is_none_and_meets_no_limit():
    findings = Findings({"steady.http_p99": 1e9}, ["steady"])
    window = arrivals.Window(
        traffic_on(bytes), 0, 60, [arrivals.Call(0, 1, 1, ended, b"") for ended in (2, 7)]
    )
    findings.p99("http_p99", findings.keep(Tally("late", 1, [window])))
    assert findings.problems() == ["steady: late: no answer in time (1 of 2 calls)"]
    assert [verdict.outcome for verdict in findings.verdicts()] == ["CALLS FAILED"]


def test_windows_that_ran_at_once_add_their_calls_and_not_their_time():
    calls = [arrivals.Call(0, 1, 1, 2, b"")] * 10
    windows = [arrivals.Window(traffic_on(bytes), 0, seconds, calls, server_cpu=1) for seconds in (3, 4)]
    tally = Tally.side_by_side("both", 5, windows)
    assert (tally.throughput, tally.cpu_microseconds) == (5, 50_000)


async def test_a_turn_is_repeated_for_the_host_alone_and_keeps_its_failures(tmp_path):
    bench = Bench(Size(), {}, Findings({}, ["steady"]), tmp_path, 0)

    async def chosen(*turns):
        windows = [
            arrivals.Window(traffic_on(bytes), 0, 1, [arrivals.Call(0, 0, 0, latency, reply)], stolen=stolen)
            for stolen, latency, reply in turns
        ]
        waiting = iter(windows)
        return windows.index(await bench.calmly(lambda: asyncio.sleep(0, next(waiting))))

    assert await chosen((0, 4, b""), (0, 0.001, b"")) == 0
    assert await chosen((0.5, 0.001, "unavailable"), (0.01, 4, b""), (0, 0.001, b"")) == 1
    assert bench.findings.problems() == ["steady: fake: unavailable (1 of 1 calls)"]


@pytest.fixture
async def grpc_endpoint():
    async def echo(request, context):
        if request == b"refuse":
            await context.abort(grpc.StatusCode.PERMISSION_DENIED, "no")
        return request

    async def echo_all(requests, context):
        async for request in requests:
            yield await echo(request, context)

    server = grpc.aio.server(options=[("grpc.max_concurrent_streams", 2)])
    handlers = {
        "One": grpc.unary_unary_rpc_method_handler(echo),
        "All": grpc.stream_stream_rpc_method_handler(echo_all),
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Echo", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    yield Endpoint("127.0.0.1", port)
    await server.stop(0)


@pytest.mark.parametrize(
    ("wire", "path", "refusal"),
    [
        (Unary, "/Echo/One", "permission_denied"),
        (Streaming, "/Echo/All", "the stream ended: permission_denied"),
    ],
)
async def test_grpc_calls_reach_a_stock_server_whole(grpc_endpoint, wire, path, refusal):
    connect = partial(wire.open, grpc_endpoint, path)
    tally = await echoed(connect)
    assert (tally.failures, tally.checked) == ({}, 18)
    assert (await echoed(connect, [b"refuse"])).failures == {refusal: 6}


async def test_http_replies_are_read_by_length_and_by_chunk():
    async def echo(request):
        body = await request.read()
        if body == b"hang up":
            request.transport.close()
        response = web.Response(body=body, status=429 if body == b"refuse" else 200)
        if request.path == "/chunked":
            response.enable_chunked_encoding()
        if request.path == "/closing":
            response.force_close()
        return response

    server = await asyncio.get_running_loop().create_server(handler := web.Server(echo), "127.0.0.1", 0)
    async with server:
        endpoint = Endpoint(*server.sockets[0].getsockname())
        for path in ("/", "/chunked"):
            tally = await echoed(partial(pools.http, endpoint, path))
            assert (tally.failures, tally.checked) == ({}, 18)
        tally = await echoed(partial(pools.http, endpoint, "/closing"), [b"a"] * pools.CONNECTIONS)
        assert (tally.failures, tally.checked) == ({}, 6 * pools.CONNECTIONS)
        tally = await echoed(partial(pools.http, endpoint, "/"), [b"refuse", b"hang up"])
        assert tally.failures == {"HTTP 429": 6, LOST: 6}
        await handler.shutdown()
