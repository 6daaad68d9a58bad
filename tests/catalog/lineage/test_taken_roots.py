"""Mounts that have the names under which Metagate keeps things of its own."""

import sqlite3
from contextlib import closing

import pytest

from tests.catalog.registration.deploys import Deploys
from tests.servers.lineage_events import affected, dataset, event, ingest
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

POLICY = """
rules:
  - {id: tables, effect: allow, actions: "*", resource: kinds, principals: "group:ann"}
  - {id: kinds, effect: allow, actions: create, resource: kinds_, principals: "group:bob"}
"""


@pytest.fixture
def mount(tmp_path):
    with closing(sqlite3.connect(tmp_path / "source.db")) as connection:
        connection.execute("CREATE TABLE queue (id INTEGER)")
    return {"adapter": "sql", "url": f"sqlite:///{tmp_path / 'source.db'}", "crawl": "on"}


def test_lineage_moves_aside_for_a_mount_and_back(serve, mount):
    gateway = serve({"shop": mount})
    ingest(gateway, event("daily", [dataset("shop.main.queue", "trino://any")], [dataset("mart", "db")]))
    usual = {"jobs.etl.daily", "external.db.mart"}
    assert affected(gateway, "shop.main.queue").keys() == usual

    gateway.write_config({"shop": mount, "jobs": mount, "external": mount}, {})
    moved = {"jobs_.etl.daily", "external_.db.mart"}
    eventually(lambda: affected(gateway, "shop.main.queue").keys() == moved)
    assert Deploys(gateway).asset("jobs_.etl.daily")["kind"] == "job"

    gateway.write_config({"shop": mount}, {})
    eventually(lambda: affected(gateway, "shop.main.queue").keys() == usual)


def test_rights_on_a_mount_named_kinds_are_no_rights_on_kinds(serve, mount):
    deploys, body = Deploys(serve({"kinds": mount}, POLICY)), {"kind": {"name": "model"}}
    refusal = deploys.refusal("RegistrationService/PutKind", "ann", **body)
    assert refusal == ("permission_denied", "this needs create or alter on kinds_.model")
    deploys.call("RegistrationService/PutKind", "bob", **body)
