"""Between crawls. With `crawl: 90s` a mount is followed forty times as closely as by default."""

import pytest

from tests.catalog.crawls.asking import FAST, crawl, ended, finds, found, has_versions, status, versions
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

TABLES = {"db.hot", "db.cold", "db.third"}
OPTIONS = {
    "fed": {"watch": "50ms"},
    "lost": {"crawl": "90s", "watch": "50ms"},
    "surveyed": {"crawl": "90s"},
    "used": {"crawl": "90s", "watch": "off"},
}
POLICY = {"rules": [{"id": "read", "effect": "allow", "actions": "select", "principals": "*"}]}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    return {name: Script(folder / f"{name}.json", dict.fromkeys(TABLES, table("id"))) for name in OPTIONS}


@pytest.fixture(scope="module")
def gateway(serve_for_module, scripts, scripted_environment):
    mounts = {name: scripts[name].mount(**FAST | options) for name, options in OPTIONS.items()}
    return serve_for_module(mounts, POLICY, env=scripted_environment)


def test_what_a_feed_reports_is_recorded_without_a_crawl(gateway, scripts):
    script, first = scripts["fed"], ended(gateway, "fed")
    script.assets = {"db.hot": table("id", "email"), "db.moved": table("id"), "fresh.new": table("id")}
    script.changes += [
        ("altered", "db.hot"),
        ("dropped", "db.cold"),
        ("renamed", "db.moved", "db.third"),
        ("created", "fresh.new"),
        ("dropped", "db.hot"),
    ]
    script.behave("up")
    finds(gateway, "fed", script.assets)
    assert versions(gateway, "fed.db.hot") == ["made", "changed"], "the source has the last word"
    assert versions(gateway, "fed.db.cold") == ["made", "dropped"]
    assert status(gateway, "fed").start_time == first.start_time


def test_a_feed_that_has_missed_changes_starts_a_crawl(gateway, scripts):
    script = scripts["lost"]
    ended(gateway, "lost")
    script.assets["db.cold"] = table("id", "email")
    script.changes.append(("unknown", "db"))
    script.behave("up")
    has_versions(gateway, "lost.db.cold", "made", "changed")


def test_listings_stand_in_for_a_feed_that_is_not_read_by_default(gateway, scripts):
    script, first = scripts["surveyed"], ended(gateway, "surveyed")
    script.assets["db.new"] = script.assets.pop("db.third")
    script.behave("up")
    finds(gateway, "surveyed", script.assets)
    assert status(gateway, "surveyed").start_time == first.start_time
    assert script.calls().count("get db.cold") == 1


def test_a_table_in_use_is_read_again_long_before_the_others(gateway, scripts):
    script = scripts["used"]
    crawl(gateway, "used")
    script.assets = dict.fromkeys(TABLES, table("id", "email"))
    script.behave("up")
    for name in ("used.db.HOT", "used.db.never_made"):
        question = {"principal": {"user": "ada"}, "action": "select", "resource": name}
        assert gateway.post("PolicyService/Decide", question)[1]["decision"]["allowed"]
    has_versions(gateway, "used.db.hot", "made", "changed")
    assert versions(gateway, "used.db.cold") == ["made"]
    assert found(gateway, "used") == TABLES
