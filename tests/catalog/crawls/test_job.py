"""Crawls over time: the schedule, outages, restarts, edits of the configuration, and replicas."""

import time

import pytest

from metagate.store.inventory import listed_since
from tests.catalog.crawls.asking import (
    FAST,
    PATIENCE,
    ages,
    crawl,
    ended,
    finds,
    found,
    has_versions,
    start,
    status,
    status_once,
    versions,
)
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table
from tests.servers.stores import open_store

pytestmark = pytest.mark.real

MANY = [f"db{number // 20}.t{number:02}" for number in range(60)]
SLOW = {"crawl": "on", "crawl_rate": 25}


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path / "source.json", dict.fromkeys(MANY, table("id")))


@pytest.fixture
def launch(serve, scripted_environment):
    return lambda mounts, **options: serve(mounts, env=scripted_environment, **options)


def midway(gateway):
    return status_once(gateway, "lake", lambda one: one.state == "running" and one.read > 25)


def test_a_mount_is_crawled_again_on_its_schedule_and_no_faster_than_its_rate(launch, script):
    gateway = launch({"lake": script.mount(crawl="300ms", crawl_rate=100)})
    first = ended(gateway, "lake")
    took = first.last_success_time.ToDatetime() - first.start_time.ToDatetime()
    assert took.total_seconds() > 0.6, "67 calls at 100 a second"
    script.assets["db0.t00"] = table("id", "email")
    script.behave("up")
    has_versions(gateway, "lake.db0.t00", "made", "changed")
    assert status(gateway, "lake").requested == 0


def test_a_crawl_cut_by_an_outage_deletes_nothing_and_goes_on_once_the_source_is_back(launch, script):
    gateway = launch({"lake": script.mount(**FAST)})
    ended(gateway, "lake")
    script.assets = dict.fromkeys(MANY[1:], table("id", "email"))
    script.behave("up")
    gateway.write_config({"lake": script.mount(**SLOW)})
    midway(gateway)
    script.behave("down")
    failed = status_once(gateway, "lake", lambda one: one.state == "failed")
    assert (failed.dropped, found(gateway, "lake")) == (0, set(MANY))
    assert ages(gateway)["lake"] > 1

    script.behave("up")
    whole = status_once(gateway, "lake", lambda one: one.state in ("complete", "partial"))
    assert (whole.problems, whole.dropped, whole.start_time) == ([], 1, failed.start_time)
    assert [name for name in MANY[1:] if versions(gateway, f"lake.{name}") != ["made", "changed"]] == []
    assert script.calls().count("get db0.t01") == 2


def test_a_crawl_goes_on_after_a_crash_and_answers_its_request(launch, script, tmp_path):
    script.behave("down")
    mounts = {"lake": script.mount(**SLOW)}
    gateway = launch(mounts, folder=tmp_path)
    script.behave("up")
    request = start(gateway, "lake")
    began = midway(gateway).start_time
    gateway.process.kill()
    earlier = len(script.calls())

    gateway = launch(mounts, folder=tmp_path)
    outcome = ended(gateway, "lake", request)
    assert (outcome.state, outcome.start_time, outcome.read) == ("complete", began, 63)
    assert found(gateway, "lake", outcome) == set(MANY)
    assert "get db0.t00" not in script.calls()[earlier:]


def test_what_is_no_longer_crawled_leaves_the_inventory_but_is_not_called_dropped(launch, script, store_url):
    crawled = {name: script.mount(**FAST) for name in ("removed", "out", "narrowed")}
    gateway = launch(crawled, settings=(settings := {"store": store_url}))
    for name in crawled:
        finds(gateway, name, MANY)
    script.behave("down")
    gateway.write_config({"out": script.mount(), "narrowed": script.mount(**FAST, include=["db0"])}, settings)

    def left():
        with open_store(store_url) as store, store.view() as view:
            return {row.name for row in listed_since(view, 0, 1_000) if row.witness}

    kept = {"narrowed.db0", *(f"narrowed.{name}" for name in MANY[:20])}
    eventually(lambda: left() == kept, PATIENCE)
    finds(gateway, "narrowed", MANY[:20])
    assert set(ages(gateway)) == {"narrowed"}

    script.behave("up")
    gateway.write_config(crawled, settings)
    for name in crawled:
        eventually(lambda name=name: f"{name}.db2.t59" in left(), PATIENCE)
        has_versions(gateway, f"{name}.db2.t59", "made")


def test_one_replica_crawls_for_both_and_the_other_takes_over_midway(launch, script, postgres, tmp_path):
    settings = {"store": postgres.create_database()}
    holder = launch({"lake": script.mount(**SLOW)}, settings=settings)
    eventually(script.calls)
    # The same source under another file's name shows which replica calls it.
    (twin := tmp_path / "twin.json").symlink_to(script.path)
    (calls := twin.with_suffix(".calls")).touch()
    other = launch({"lake": script.mount(**SLOW) | {"script": str(twin)}}, settings=settings)
    assert found(other, "lake", crawl(other, "lake")) == set(MANY)
    assert calls.read_text() == ""
    since = status(other, "lake").last_success_time.ToMicroseconds() / 1e6
    eventually(lambda: ages(other)["lake"] <= time.time() - since)

    script.assets["db2.t59"] = table("id", "email")
    del script.assets["db0.t00"]
    script.behave("up")
    request = start(other, "lake")
    midway(other)
    holder.process.stop()
    outcome = ended(other, "lake", request)
    assert (outcome.state, outcome.dropped) == ("complete", 1)
    assert "get db2.t59" in calls.read_text()
    assert versions(other, "lake.db2.t59") == ["made", "changed"]
    assert found(other, "lake", outcome) == set(MANY[1:])
