"""The feed across replicas, restarts and restores, on both databases."""

import subprocess
import sys

import pytest

from metagate.client import FailedPrecondition
from metagate.v1.registration_pb2 import Registration
from tests.catalog.events.feed import connect, listed, now, since, summary
from tests.servers.processes import eventually
from tests.servers.web import Response

pytestmark = pytest.mark.real


def register(client, *columns):
    asset = {
        "name": "app.t",
        "kind": "table",
        "declared_owner": "group:app",
        "columns": [{"name": name, "type": "string"} for name in columns],
    }
    client.register_assets([Registration(asset=asset)])


def test_replicas_share_one_order_and_one_of_them_delivers_each_event(serve, postgres, receiver):
    hook = receiver()
    settings = {"store": postgres.create_database(), "events": {"webhooks": [hook.hook("hook")]}}
    one = serve(settings=settings)
    other = serve(settings=settings | {"server": {"grpc": 0, "http": 0, "workers": 2}})
    names = [f"lake.t{number}" for number in range(20)]
    with connect(one) as first, connect(other) as second:
        cursor = now(first)
        register(first, "a")
        register(second, "a", "b")
        for number, name in enumerate(names):
            (first, second)[number % 2].set_tags(name, add=["x"])
        hook.wait_for(names[-1])
        events = listed(first, cursor)
        assert events == listed(second, cursor)
        assert hook.names() == [event.name for event in events] == ["app.t", *names]
        assert one.stop() == 0
        second.set_tags("lake.later", add=["x"])
        hook.wait_for("lake.later")


def test_what_was_not_delivered_before_a_kill_is_delivered_after_it(serve, store_url, receiver):
    hook, added = receiver(), receiver()
    settings = {"store": store_url, "events": {"webhooks": [hook.hook("hook")]}}
    server = serve(settings=settings)
    with connect(server) as client:
        cursor = now(client)
        hook.replies.append(Response(b"", 200))
        hook.reply = Response(b"", 503)
        for name in ("lake.sent", "lake.refused"):
            client.set_tags(name, add=["x"])
        eventually(lambda: len(hook.requests) >= 3, 60)
        client.set_tags("lake.last", add=["x"])
    server.process.kill()
    hook.reply = Response(b"", 200)
    settings["events"]["webhooks"].append(added.hook("added"))
    with connect(serve(folder=server.folder, settings=settings)) as client:
        client.set_tags("lake.new", add=["x"])
        hook.wait_for("lake.new")
        added.wait_for("lake.new")
        names = [event.name for event in listed(client, cursor)]
    assert hook.names() == names == ["lake.sent", "lake.refused", "lake.last", "lake.new"]
    assert added.names() == ["lake.new"]


def test_a_restore_refuses_older_cursors_and_replays_nothing(serve, store_url, receiver, tmp_path):
    def run(*arguments):
        config = ["--config", server.folder / "metagate.yaml"]
        subprocess.run(
            [sys.executable, "-m", "metagate", *arguments, *config], check=True, capture_output=True
        )

    hook = receiver()
    server = serve(settings={"store": store_url, "events": {"webhooks": [hook.hook("hook", name="app")]}})
    with connect(server) as client:
        register(client, "a")
        register(client, "a", "b")
        hook.wait_for("app.t")
        run("backup", tmp_path / "backup")
        cursor = now(client)
        run("restore", tmp_path / "backup", "--replace")
        with pytest.raises(FailedPrecondition, match="before a restore"):
            client.list_events(cursor=cursor)
        client.set_tags("app.after", add=["x"])
        assert summary(since(client, "oldest")) == [("tag_added", "app.after")]
        hook.wait_for("app.after")
    assert hook.names() == ["app.t", "app.after"]


def test_a_watch_and_a_webhook_outlast_an_outage_of_the_store(serve, postgres, receiver):
    hook = receiver()
    server = serve(
        settings={"store": postgres.create_database(), "events": {"webhooks": [hook.hook("hook")]}}
    )
    with connect(server) as client, client.watch(timeout=120) as watch:
        client.set_tags("lake.before", add=["x"])
        with postgres.stopped():
            status, reply = server.post("EventService/ListEvents", {})
            assert (status, reply["message"]) == (503, "the store cannot be read; the server's log says why")
            server.wait_for_log("the job announce failed")
        tags = {"name": "lake.after", "add": ["x"]}
        eventually(lambda: server.post("GovernanceService/SetTags", tags)[0] == 200, 60)
        assert [next(watch).name, next(watch).name] == ["lake.before", "lake.after"]
    hook.wait_for("lake.after")
    assert list(dict.fromkeys(hook.names())) == ["lake.before", "lake.after"]
