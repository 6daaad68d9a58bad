"""Both clients against a hand-written server, for faults that the real one does not show on request."""

import asyncio
import inspect
import itertools
import math
import os
import queue
import subprocess
import sys
import threading

import grpc
import pytest

import metagate.client
from metagate.client import (
    AsyncClient,
    Client,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    MetagateError,
    Unauthenticated,
    Unavailable,
    make_principal,
    request_id_of,
)
from metagate.gateway.methods import METHODS
from metagate.v1 import catalog_pb2, policy_pb2
from metagate.v1.model_pb2 import Asset, Partition
from tests.client.scripted import ScriptedServer, asset, echo, fail
from tests.servers.processes import free_port


@pytest.fixture
def server():
    with ScriptedServer(GetAsset=asset, DecideStream=echo) as running:
        yield running


def test_the_exported_names_are_these():
    assert metagate.client.__all__ == [
        "Aborted",
        *("AsyncClient", "AsyncListing", "AsyncWatch"),
        *("Cancelled", "Client", "DeadlineExceeded", "FailedPrecondition"),
        *("Internal", "InvalidArgument", "Listing", "MetagateError", "NotFound", "PermissionDenied"),
        *("ResourceExhausted", "Unauthenticated", "Unavailable", "Unimplemented", "Watch"),
        *("error_for", "make_principal", "request_id_of"),
    ]
    assert all(hasattr(metagate.client, name) for name in metagate.client.__all__)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_every_rpc_has_a_documented_method(kind):
    rpcs = {method.name.lower() for method in METHODS}
    methods = {name: value for name, value in vars(kind).items() if name[0] != "_" and name != "close"}
    assert {name.replace("_", "") for name in methods} == rpcs
    assert all(
        method.__doc__ and "timeout" in inspect.signature(method).parameters for method in methods.values()
    )
    assert inspect.signature(kind).parameters["address"].default == "127.0.0.1:7470"


@pytest.mark.parametrize(
    "address",
    ["", "localhost", ":7470", "http://me:secret@localhost:7470", "a:0", "a:70000", "a:1,", [], ["a:1", "b"]],
)
@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_malformed_address_is_refused_without_repeating_it(kind, address):
    with pytest.raises(InvalidArgument, match="HOST:PORT") as caught:
        kind(address)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("INVALID_ARGUMENT", "InvalidArgument"),
        ("NOT_FOUND", "NotFound"),
        ("UNAUTHENTICATED", "Unauthenticated"),
        ("ABORTED", "Aborted"),
        ("PERMISSION_DENIED", "PermissionDenied"),
        ("FAILED_PRECONDITION", "FailedPrecondition"),
        ("UNIMPLEMENTED", "Unimplemented"),
        ("CANCELLED", "Cancelled"),
        ("RESOURCE_EXHAUSTED", "ResourceExhausted"),
        ("INTERNAL", "Internal"),
        ("DATA_LOSS", "MetagateError"),
    ],
)
def test_a_status_becomes_our_error_and_is_not_retried(connect, server, code, name):
    server.handlers["GetAsset"] = fail(grpc.StatusCode[code], "naïve reason")
    with pytest.raises(MetagateError, match=r"^naïve reason$") as caught:
        connect(server.address).get_asset("a")
    assert type(caught.value) is getattr(metagate.client, name)
    assert len(server.requests) == 1


def test_unavailable_is_retried(connect, server):
    answers = iter([fail(grpc.StatusCode.UNAVAILABLE), asset])
    server.handlers["GetAsset"] = lambda *arguments: next(answers)(*arguments)
    assert connect(server.address).get_asset("a").asset.name == "a"


def test_retries_are_few_and_keep_the_servers_message(server):
    server.handlers["GetAsset"] = fail(grpc.StatusCode.UNAVAILABLE, "lake is down")
    with Client(server.address) as client, pytest.raises(Unavailable, match=r"^lake is down$"):
        client.get_asset("a")
    assert len(server.requests) == 4


def test_the_server_can_say_that_a_retry_would_not_help(connect, server):
    def refuse(request, context):
        context.set_trailing_metadata([("grpc-retry-pushback-ms", "-1")])
        context.abort(grpc.StatusCode.UNAVAILABLE, "lake is down")

    server.handlers["GetAsset"] = refuse
    with pytest.raises(Unavailable):
        connect(server.address).get_asset("a")
    assert len(server.requests) == 1


def test_an_absent_server_is_named_and_found_once_it_starts(connect):
    port = free_port()
    client = connect(f"127.0.0.1:{port}")
    with pytest.raises(Unavailable, match=rf"cannot reach 127.0.0.1:{port} .*metagate serve"):
        client.get_asset("a")
    for name in ("started", "restarted"):
        with ScriptedServer(port, GetAsset=asset):
            assert client.get_asset(name).asset.name == name


def test_a_call_has_a_deadline_unless_it_asks_for_none(connect, server):
    remaining = []
    server.handlers["GetAsset"] = lambda request, context: (
        remaining.append(context.time_remaining()) or asset(request, context)
    )
    connect(server.address).get_asset("a")
    connect(server.address, timeout=500).get_asset("a")
    connect(server.address).get_asset("a", timeout=5000)
    connect(server.address).get_asset("a", timeout=math.inf)
    assert remaining[0] < 31 < remaining[1] < 510 < remaining[2] < 5100 < remaining[3]


def test_a_silent_server_exceeds_the_deadline(connect, server):
    release = threading.Event()
    server.handlers["GetAsset"] = lambda request, context: release.wait() and asset(request, context)
    try:
        with pytest.raises(DeadlineExceeded, match=r"within 0\.05 s"):
            connect(server.address).get_asset("a", timeout=0.05)
    finally:
        release.set()


def test_a_reply_past_grpcs_usual_limit_is_accepted(connect, server):
    large = catalog_pb2.GetAssetResponse(asset=Asset(comment="x" * 20_000_000))
    server.handlers["GetAsset"] = lambda request, context: large
    assert len(connect(server.address).get_asset("a").asset.comment) == 20_000_000


def test_a_listing_goes_on_past_an_empty_page_and_can_be_read_again(connect, server):
    pages = {"": (["1"], "second"), "second": ([], "third"), "third": (["2", "3"], "")}

    def partitions(request, context):
        values, token = pages[request.page_token]
        found = [Partition(values=[value]) for value in values]
        return catalog_pb2.ListPartitionsResponse(partitions=found, next_page_token=token)

    server.handlers["ListPartitions"] = partitions
    listing = connect(server.address).list_partitions(
        "a.b.c", filter="day > 0", principal=make_principal("u")
    )
    assert [partition.values[0] for partition in listing] == ["1", "2", "3"]
    assert [len(page.partitions) for page in listing.pages()] == [1, 0, 2]
    assert {(request.filter, request.principal.user) for request in server.requests} == {("day > 0", "u")}


def test_a_stream_raises_what_its_requests_raised(connect, server):
    def requests():
        yield policy_pb2.DecideRequest(resource="a")
        raise KeyError("mine")

    decisions = connect(server.address).decide_stream(requests())
    assert next(decisions).rule_ids == ["a"]
    with pytest.raises(KeyError, match="mine"):
        next(decisions)


def test_a_stream_that_keeps_breaking_during_a_write_is_unavailable(connect, server):
    def answer_once(requests, context):
        yield next(echo(requests, context))
        context.abort(grpc.StatusCode.UNAVAILABLE, "stopping")

    server.handlers["DecideStream"] = answer_once
    with pytest.raises(Unavailable):
        list(connect(server.address).decide_stream(itertools.repeat(policy_pb2.DecideRequest())))
    assert len(server.requests) == 4


def test_a_refused_stream_says_why(connect, server):
    server.handlers["DecideStream"] = fail(grpc.StatusCode.UNAUTHENTICATED)
    for _ in range(10):  # The write and the end of the stream race.
        with pytest.raises(Unauthenticated):
            list(connect(server.address).decide_stream(itertools.repeat(policy_pb2.DecideRequest())))


def test_an_error_has_the_id_of_its_request(connect, server):
    server.handlers["GetAsset"] = fail(grpc.StatusCode.INTERNAL, trailers=[("x-request-id", "abc")])
    with pytest.raises(MetagateError) as caught:
        connect(server.address).get_asset("a")
    assert (request_id_of(caught.value), request_id_of(InvalidArgument())) == ("abc", "")


def test_a_busy_stream_ends_at_its_deadline(connect, server):
    with pytest.raises(DeadlineExceeded):
        list(
            connect(server.address).decide_stream(itertools.repeat(policy_pb2.DecideRequest()), timeout=0.05)
        )


def test_a_stream_answers_before_its_requests_end(server):
    requests = queue.SimpleQueue()
    with Client(server.address) as client:
        decisions = client.decide_stream(iter(requests.get, None))
        for name in "ab":
            requests.put(policy_pb2.DecideRequest(resource=name))
            assert next(decisions).rule_ids == [name]
        requests.put(None)
        assert list(decisions) == []


async def test_an_asynchronous_stream_answers_before_its_requests_end(server):
    waiting = asyncio.Queue()

    async def requests():
        while True:
            yield await waiting.get()

    async with AsyncClient(server.address) as client:
        decisions = client.decide_stream(requests())
        for name in "ab":
            waiting.put_nowait(policy_pb2.DecideRequest(resource=name))
            assert (await anext(decisions)).rule_ids == [name]
        await decisions.aclose()


def test_loopback_is_reached_without_the_proxy(server):
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment["https_proxy"] = f"http://127.0.0.1:{free_port()}"
    script = "import sys, metagate.client as c; [c.Client(a).get_asset('a') for a in sys.argv[1:]]"
    addresses = [server.address, server.address.replace("127.0.0.1", "localhost")]
    subprocess.run([sys.executable, "-c", script, *addresses], env=environment, check=True)


def test_a_closed_client_says_so(server, connect):
    client = connect(server.address)
    client.get_asset("a")
    client.close()
    for call in (
        lambda: client.get_asset("a"),
        lambda: list(client.list_children()),
        lambda: list(client.decide_stream([])),
    ):
        with pytest.raises(FailedPrecondition, match="the client is closed"):
            call()
