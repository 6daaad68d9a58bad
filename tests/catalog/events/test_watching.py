"""`Watch` and `ListEvents` themselves: cursors, limits, credentials and stopping."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from metagate.catalog.events.watching import MOST_FOR_ONE_READER
from metagate.client import Client, FailedPrecondition
from metagate.gateway.auth.oidc import LEEWAY_SECONDS
from metagate.v1.events_pb2 import ListEventsRequest, WatchRequest
from metagate.v1.events_pb2_grpc import EventServiceStub
from metagate.v1.registration_pb2 import Registration
from tests.catalog.events.feed import connect, listed, now, since, summary
from tests.servers.gateway import bearer, refusal, token_entry
from tests.servers.processes import eventually

POLICY = 'rules: [{id: read, effect: allow, actions: select, resource: lake, principals: "*"}]'
TOKENS = [token_entry("admin", "administrator"), token_entry("ann"), token_entry("bob")]
ADMIN = bearer("admin")


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module({}, POLICY, settings={"auth": {"tokens": TOKENS}})


@pytest.fixture(scope="module")
def client(server):
    with connect(server, "admin") as client:
        yield client


def opened(server, metadata=ADMIN, **fields):
    stream = server.events.Watch(WatchRequest(**fields), metadata=metadata, timeout=120)
    return stream, next(stream)


def next_events(stream):
    return next(reply.events for reply in stream if reply.events)


def tag_columns(client, name, count, width=1):
    columns = [{"name": f"{number:0{width}}", "type": "string", "tags": ["x"]} for number in range(count)]
    asset = {"name": name, "kind": "table", "declared_owner": "group:app", "columns": columns}
    client.register_assets([Registration(asset=asset)])


def test_a_watch_begins_behind_the_last_write_and_goes_on_from_any_cursor(server, client):
    client.set_tags("lake.before", add=["x"])
    stream, first = opened(server)
    client.set_tags("lake.one", add=["x"])
    [one] = next_events(stream)
    stream.cancel()
    assert (list(first.events), one.name) == ([], "lake.one")
    client.set_tags("lake.two", add=["x"])
    assert [event.name for event in since(client, one.cursor)] == ["lake.two"]
    stream, again = opened(server, cursor=first.cursor)
    stream.cancel()
    assert again.events[0] == one


def test_http_waits_for_the_next_event_and_names_the_call_to_use_for_a_stream(server, client):
    body = {"cursor": now(client), "name": "lake.waited", "waitSeconds": 30}
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(server.post, "EventService/ListEvents", body, dict(ADMIN))
        client.set_tags("lake.waited", add=["x"])
        status, reply = waiting.result()
    assert (status, reply["events"][0]["tags"], reply["cursor"]) == (200, ["x"], reply["events"][0]["cursor"])
    assert "gRPC" in server.post("EventService/Watch", {}, dict(ADMIN))[1]["message"]


def test_a_burst_comes_in_pages_with_each_event_once(client):
    cursor = now(client)
    tag_columns(client, "burst.t", 450, width=3)
    assert sorted(event.column for event in since(client, cursor)) == [
        f"{number:03}" for number in range(450)
    ]
    assert client.list_events(cursor=cursor).more


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"cursor": "17"}, "invalid_argument", "not one that a reply gave"),
        ({"cursor": "0" * 24}, "failed_precondition", "from another store"),
        ({"types": ["tag_aded"]}, "invalid_argument", 'did you mean "tag_added"'),
        ({"name": "lake..x"}, "invalid_argument", "lake..x"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(server, fields, code, words):
    for found, message in (
        refusal(server.events.ListEvents, ListEventsRequest(**fields), metadata=ADMIN),
        refusal(lambda _: opened(server, **fields), None),
    ):
        assert (found, words in message) == (code, True), message


def test_a_reader_has_a_limit_of_watches_which_all_get_an_event_and_free_their_places(server, client):
    streams = [opened(server, bearer("ann"), name="lake.all")[0] for _ in range(MOST_FOR_ONE_READER)]
    ask = server.events.ListEvents
    assert refusal(ask, ListEventsRequest(), metadata=bearer("ann"))[0] == "resource_exhausted"
    assert ask(ListEventsRequest(), metadata=bearer("bob")).cursor
    client.set_tags("lake.all", add=["x"])
    for stream in streams:
        assert summary(next_events(stream)) == [("tag_added", "lake.all")]
        stream.cancel()
    eventually(lambda: server.post("EventService/ListEvents", {}, dict(bearer("ann")))[0] == 200)


@pytest.mark.real
def test_a_stream_ends_when_its_token_expires_or_is_revoked_and_a_client_gets_a_new_one(
    serve, identity_provider
):
    auth = {"tokens": TOKENS, "oidc": identity_provider.settings}
    server = serve({}, POLICY, settings={"auth": auth})
    revoked, _ = opened(server, bearer("bob"))
    opened(server, [("authorization", f"Bearer {identity_provider.token()}")])[0].cancel()
    token = identity_provider.token(exp=int(time.time()) - LEEWAY_SECONDS + 4)
    expiring, _ = opened(server, [("authorization", f"Bearer {token}")])
    tokens = [identity_provider.token(), token]
    with Client(server.address, token=tokens.pop) as client, client.watch(timeout=60) as watch:
        server.write_config({}, {"auth": auth | {"tokens": TOKENS[:2]}})
        assert [refusal(list, stream)[0] for stream in (expiring, revoked)] == ["unauthenticated"] * 2
        server.post("GovernanceService/SetTags", {"name": "lake.t", "add": ["x"]}, dict(ADMIN))
        assert (next(watch).name, tokens) == ("lake.t", [])


@pytest.mark.real
def test_neither_a_waiting_nor_a_stuck_reader_holds_up_others_or_a_stop(serve):
    server = serve(settings={"server": {"grpc": 0, "http": 0, "grace": "5m"}})
    options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with (
        connect(server) as client,
        grpc.insecure_channel(server.address, options) as channel,
        ThreadPoolExecutor() as threads,
    ):
        stuck = EventServiceStub(channel).Watch(WatchRequest())
        cursor = next(stuck).cursor
        tag_columns(client, "wide.t", 2_000, width=200)
        assert len(since(client, cursor)) == 2_000
        polling = threads.submit(server.post, "EventService/ListEvents", {"waitSeconds": 30})
        waiting, _ = opened(server, [])
        client.list_events(wait_seconds=1)
        assert server.process.stop(signal.SIGTERM) == 0
        assert refusal(list, waiting) == (
            "unavailable",
            "this server is stopping; call again with the last cursor",
        )
        assert polling.result()[0] == 200
        stuck.cancel()


@pytest.mark.real
@pytest.mark.parametrize("bound", [{"max_count": 3}, {"max_age": "2s"}], ids=json.dumps)
def test_old_events_are_pruned_and_their_cursors_refused_while_the_newest_cursor_lasts(serve, bound):
    server = serve(settings={"events": bound})
    with connect(server) as client:
        cursor = now(client)
        tag_columns(client, "many.t", 10)
        newest = now(client)
        eventually(lambda: server.post("EventService/ListEvents", {"cursor": cursor})[0] != 200, 60)
        with pytest.raises(FailedPrecondition, match="no longer kept"):
            client.list_events(cursor=cursor)
        assert len(listed(client, "oldest")) == bound.get("max_count", 0)
        assert listed(client, newest) == []
