import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with closing(sqlite3.connect(file := tmp_path_factory.mktemp("shop") / "shop.db")) as connection:
        connection.execute("CREATE TABLE customers (id int)")
        yield file, connection


@pytest.fixture(scope="module")
def gateway(serve_for_module, shop):
    up = {"adapter": "sql", "url": f"sqlite:///{shop[0]}"}
    down = {"adapter": "sql", "url": "sqlite:///no/such/folder/down.db", "crawl": "on"}
    return serve_for_module({"shop": up | {"crawl": "on"}, "down": down, "out": up})


@pytest.fixture(autouse=True)
def _address(gateway, monkeypatch):
    monkeypatch.setenv("METAGATE_ADDRESS", gateway.address)


def test_a_new_table_is_searchable_as_soon_as_the_command_returns(metagate, gateway, shop):
    shop[1].execute("CREATE TABLE refunds (id int)")
    outcome = metagate("crawl", "shop")
    assert (outcome.code, outcome.lines[1].split()[:3]) == (0, ["shop", "complete", "3"])
    hits = gateway.post("CatalogService/Search", {"query": "refunds"})[1]["hits"]
    assert [hit["name"] for hit in hits] == ["shop.main.refunds"]


def test_without_a_mount_all_are_crawled_and_one_failure_fails_the_command(metagate):
    outcome = metagate("crawl", "--json")
    states = {one["mount"]: one["state"] for one in outcome.json["crawls"]}
    assert (outcome.code, states) == (4, {"down": "failed", "shop": "complete"})
    assert "down: " in outcome.err


def test_the_status_starts_no_crawl(metagate):
    def requested():
        return metagate("crawl", "shop", "--status", "--json").json["crawls"][0].get("requested")

    assert requested() == requested()


@pytest.mark.parametrize("options", [(), ("--status",)])
def test_a_mount_that_is_not_crawled_is_an_error(metagate, options):
    outcome = metagate("crawl", "shpo", *options)
    assert (outcome.code, "shpo" in outcome.err, "shop" in outcome.err) == (3, True, True)
    assert metagate("crawl", "out", *options).code != 0


@pytest.mark.real
def test_a_terminal_shows_a_bar():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "metagate", "crawl", "shop"]
    with subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
    assert process.returncode == 0
    assert all(part in shown.decode() for part in ("━", "indexing", "complete"))
