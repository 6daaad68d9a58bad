"""Requested crawls, each test on a mount of its own in one server."""

import pytest

from metagate.v1.crawl_pb2 import StartCrawlRequest
from tests.catalog.crawls.asking import FAST, ages, crawl, ended, found, versions
from tests.servers.gateway import refusal
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

TABLES = {"a.one", "a.two", "b.three", "b.four"}
MOUNTS = ("plain", "down", "partial", "refused", "empty", "emptied", "unread", "awkward", "Narrow")


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    return {name: Script(folder / f"{name}.json", dict.fromkeys(TABLES, table("id"))) for name in MOUNTS}


@pytest.fixture(scope="module")
def gateway(serve_for_module, scripts, scripted_environment):
    mounts = {name: script.mount(**FAST) for name, script in scripts.items()}
    mounts["Narrow"]["exclude"] = ["b", "a.t*"]
    mounts["out"] = scripts["plain"].mount(crawl=False)
    gateway = serve_for_module(mounts, env=scripted_environment)
    for name in MOUNTS:
        assert ended(gateway, name).state == "complete"
    return gateway


def change(script, assets=(), without=(), mode="up"):
    script.assets = {name: one for name, one in (script.assets | dict(assets)).items() if name not in without}
    script.behave(mode)


def test_a_crawl_records_what_is_new_changed_and_gone(gateway, scripts):
    change(scripts["plain"], {"c.new": table("id"), "a.one": table("id", "email")}, without=["a.two"])
    outcome = crawl(gateway, "plain")
    assert (outcome.state, outcome.read, outcome.changed, outcome.dropped) == ("complete", 7, 3, 1)
    assert found(gateway, "plain", outcome) == {"a.one", "b.three", "b.four", "c.new"}
    assert versions(gateway, "plain.a.one") == ["made", "changed"]
    assert versions(gateway, "plain.a.two") == ["made", "dropped"]
    assert versions(gateway, "plain.b.four") == ["made"]

    change(scripts["plain"], {"a.two": table("id")}, without=["b.three", "b.four"])
    assert found(gateway, "plain", crawl(gateway, "plain")) == {"a.one", "a.two", "c.new"}
    assert versions(gateway, "plain.a.two") == ["made", "dropped", "changed"]


@pytest.mark.parametrize("mode", ["down", "denied", "crash"])
def test_a_failed_crawl_deletes_nothing_and_tells_no_secret(gateway, scripts, mode):
    change(scripts["down"], without=["a.one"], mode=mode)
    outcome = crawl(gateway, "down", accept_losses=True)
    assert (outcome.state, outcome.dropped, len(outcome.problems)) == ("failed", 0, 1)
    assert "hunter2" not in outcome.problems[0]
    assert outcome.last_success_time.ToDatetime() < outcome.start_time.ToDatetime()
    assert found(gateway, "down", outcome) == TABLES


def test_a_partial_listing_adds_but_deletes_nothing(gateway, scripts):
    scripts["partial"].gaps = ["eu-west did not answer"]
    change(scripts["partial"], {"a.new": table("id")}, without=["a.one", "b.three", "b.four"])
    outcome = crawl(gateway, "partial", accept_losses=True)
    assert (outcome.state, outcome.dropped) == ("partial", 0)
    assert outcome.problems[0] == "the listing of partial is partial: eu-west did not answer"
    assert found(gateway, "partial", outcome) == TABLES | {"a.new"}


def test_a_table_that_cannot_be_read_stays_and_stops_no_other(gateway, scripts):
    change(scripts["refused"], {"a.one": {"refused": True}, "a.two": table("id", "more")})
    outcome = crawl(gateway, "refused")
    assert outcome.state == "partial"
    assert "refused.a.one could not be read" in outcome.problems[0]
    assert found(gateway, "refused", outcome) == TABLES
    assert versions(gateway, "refused.a.two") == ["made", "changed"]


def test_a_source_that_shows_nothing_is_believed_only_on_request(gateway, scripts):
    change(scripts["empty"], without=TABLES)
    outcome = crawl(gateway, "empty")
    assert (outcome.state, outcome.dropped) == ("partial", 0)
    assert "metagate crawl empty --accept-losses" in outcome.problems[0]
    assert found(gateway, "empty", outcome) == TABLES

    outcome = crawl(gateway, "empty", accept_losses=True)
    assert (outcome.state, outcome.dropped) == ("complete", 6)
    assert found(gateway, "empty", outcome) == set()
    writes = gateway.post("AuditService/ListWrites", {"resource": "empty"})[1]["writes"]
    assert "accept_losses" in [write["action"] for write in writes]


def test_a_namespace_that_is_suddenly_empty_keeps_its_tables(gateway, scripts):
    change(scripts["emptied"], {"b": {"kind": "namespace"}}, without=["b.three", "b.four"])
    outcome = crawl(gateway, "emptied")
    assert outcome.problems[0].startswith("emptied.b: the source shows nothing in it, where it had 2 assets")
    assert found(gateway, "emptied", outcome) == TABLES


def test_a_schema_that_cannot_be_read_is_no_change_of_schema(gateway, scripts):
    change(scripts["unread"], {"a.one": {"warnings": ["its schema file is missing"]}})
    outcome = crawl(gateway, "unread")
    assert outcome.problems == ["unread.a.one keeps its last schema: its schema file is missing"]
    assert versions(gateway, "unread.a.one") == ["made"]


def test_awkward_names_are_kept_as_they_are_served(gateway, scripts):
    names = {'a."2024.01"', 'a."with space"', "a.größe", 'a."say ""hi"""', "deep.er.still.table"}
    change(scripts["awkward"], dict.fromkeys([*names, "a.MixedCase"], table("id")))
    assert found(gateway, "awkward", crawl(gateway, "awkward")) == TABLES | names | {"a.mixedcase"}
    again = crawl(gateway, "awkward")
    assert (again.state, again.changed, again.dropped) == ("complete", 0, 0)


def test_what_a_mount_excludes_is_never_read(gateway, scripts):
    assert found(gateway, "Narrow", crawl(gateway, "Narrow")) == {"a.one"}
    assert set(scripts["Narrow"].calls()) == {"list ", "get a", "list a", "get a.one"}


def test_only_a_crawled_mount_can_be_asked_for_and_has_an_age(gateway):
    code, message = refusal(gateway.crawl.StartCrawl, StartCrawlRequest(mount="nowhere"))
    assert (code, "plain" in message) == ("not_found", True)
    code, message = refusal(gateway.crawl.StartCrawl, StartCrawlRequest(mount="out"))
    assert (code, "crawl: off" in message) == ("failed_precondition", True)
    assert refusal(gateway.crawl.StartCrawl, StartCrawlRequest(mount="m" * 100_000))[0] == "invalid_argument"
    eventually(lambda: set(ages(gateway)) == set(MOUNTS))
