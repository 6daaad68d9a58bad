"""Sampling of values, on a running server and real databases."""

import json
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from metagate.catalog.classification.sampling import ROWS
from metagate.client import Client
from metagate.gateway.config import read_config
from metagate.model.errors import InvalidFile
from metagate.v1.model_pb2 import Principal
from tests.catalog.classification.test_values import CARDS
from tests.servers.processes import eventually

POLICY = """
rules:
  - {id: read, effect: allow, actions: select, principals: "user:ann"}
  - {id: by-tag, effect: allow, actions: select, tag: pii, principals: "user:pia"}
  - {id: hide-pii, effect: mask, tag: pii, mask: redact, principals: "*"}
"""
ADDRESSES = [f"telltale{number}@example.com" for number in range(len(CARDS))]


def tags(client, name):
    return {one.name: list(one.tags) for one in client.get_asset(name).asset.columns if one.tags}


@pytest.mark.real
def test_a_sample_tags_columns_for_good_and_leaves_no_value_behind(serve, tmp_path):
    def fill(table, rows, *before):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
            for statement in (
                "BEGIN",
                *before,
                f"CREATE TABLE {table} (c1 text, c2 varchar(30), c3 text, n int)",
            ):
                database.execute(statement)
            database.executemany(f"INSERT INTO {table} VALUES (CAST(? AS text), ?, 'plain', 1)", rows)

    rows = list(zip(ADDRESSES, CARDS, strict=True))
    fill("broken", [(b"telltale\xff@example.com", "")])
    fill("late", [(None, None)] * ROWS + rows)
    fill("left_out", rows)
    fill("people", rows, "CREATE VIEW a_view AS SELECT * FROM left_out")
    mount = {"adapter": "sql", "url": f"sqlite:///{tmp_path / 'shop.db'}"}
    mounts = {"shop": mount | {"sample_values": "100ms", "exclude": ["main.left_out"]}, "plain": mount}
    gateway = serve(mounts, POLICY, settings={"log": {"level": "debug"}})
    with Client(gateway.address) as client:
        eventually(lambda: tags(client, "shop.main.people") == {"c1": ["pii.email"], "c2": ["pii.card"]}, 60)
        for name in ("shop.main.late", "shop.main.a_view", "plain.main.people"):
            assert tags(client, name) == {}
        assert not client.decide(Principal(user="ann"), "select", "shop.main.left_out", columns=["c1"]).masks
        asked = Principal(user="ann"), "select", "shop.main.people"
        assert [mask.kind for mask in client.decide(*asked, columns=["c1"]).masks] == ["redact"]
        assert [one.source for one in client.explain(*asked, columns=["c1"]).tags] == ["sample"]
        assert not client.decide(Principal(user="pia"), "select", "shop.main.people", columns=["c1"]).allowed
        with client.watch("shop.main.people", types=["tag_added"], cursor="oldest", timeout=60) as watch:
            announced = {event.column: list(event.tags) for event in islice(watch, 2)}
        assert announced == {"c1": ["pii.email"], "c2": ["pii.card"]}

        assert not client.set_tags("shop.main.people", column="c2", remove=["pii.card"]).warnings
        # Two later tables, so that a whole pass has gone by.
        for table in ("witness1", "witness2"):
            fill(table, rows, "UPDATE people SET c1 = NULL")
            eventually(lambda table=table: tags(client, f"shop.main.{table}"), 60)
        assert tags(client, "shop.main.people") == {"c1": ["pii.email"]}
    gateway.wait_for_log("shop.main.broken was not sampled")
    gateway.stop()
    kept = [file for file in gateway.folder.rglob("*") if file.is_file()]
    assert len(kept) > 3
    assert [file.name for file in kept if b"telltale" in file.read_bytes()] == []


@pytest.mark.real
@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_tables_with_awkward_names_are_sampled_on_real_servers(serve, request, server):
    url = (running := request.getfixturevalue(server)).create_database()
    schema, mark = ("public", '"') if server == "postgres" else (url.rpartition("/")[2], "`")
    table, column = f"{mark}Order %s{mark}", f"{mark}Sent :to %{mark}"
    with running.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {table} ({column} varchar(80), n int, note text)")
        for address in ADDRESSES:
            cursor.execute(f"INSERT INTO {table} VALUES ('{address}', 1, 'plain')")
    gateway = serve(
        {"db": {"adapter": "sql", "url": url, "sample_values": "on", "include": [schema]}}, POLICY
    )
    with Client(gateway.address) as client:
        eventually(lambda: tags(client, f'db.{schema}."Order %s"') == {"Sent :to %": ["pii.email"]}, 60)


def test_only_a_sql_mount_can_be_sampled(tmp_path):
    mount = {"adapter": "hive", "uri": "thrift://127.0.0.1:1", "sample_values": "on"}
    (tmp_path / "metagate.yaml").write_text(json.dumps({"mounts": {"lake": mount}}))
    with pytest.raises(InvalidFile, match="only sql mounts can be sampled"):
        read_config(tmp_path / "metagate.yaml")
