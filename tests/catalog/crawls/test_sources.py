"""Crawls of the built-in adapters."""

import sqlite3
from contextlib import closing
from importlib.metadata import entry_points

import pytest

from examples.demo.google import field
from tests.catalog.crawls.asking import FAST, crawl, ended, finds, found, has_versions, start, versions
from tests.servers.glue_fake import Fault
from tests.servers.nacos import GROUP, instance

pytestmark = pytest.mark.real

STORAGE = {"Columns": [{"Name": "id", "Type": "bigint"}]}


def test_every_adapter_is_crawled_and_what_moves_all_the_time_is_no_change(
    serve,
    tmp_path,
    fake_metastore,
    fake_glue,
    fake_consul,
    fake_eureka,
    nacos,
    schema_registry,
    dataplex,
    datacatalog,
    iceberg_lake,
    delta_folder,
):
    def live(turn):
        """Data is written, and instances come and go."""
        stats = {"transient_lastDdlTime": str(turn), "numRows": str(turn), "totalSize": str(turn)}
        fake_metastore.add_table("db", "orders", parameters=stats)
        fake_glue.add_table("db", "orders", StorageDescriptor=STORAGE, Parameters=stats, UpdateTime=turn)
        fake_consul.add_service("orders", id=f"orders-{turn}", status=["passing", "critical"][turn - 1])
        fake_eureka.add_service("orders", host=f"host-{turn}.example", status=["UP", "DOWN"][turn - 1])
        nacos.add_service("orders", [instance(port=8080 + turn, healthy=turn == 1)])
        delta_folder.add_table("db/orders", mode="append")
        frozen.append(frozen.schema().as_arrow().empty_table().from_pylist([{"id": turn, "email": "a"}]))
        with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
            shop.executescript("CREATE TABLE IF NOT EXISTS orders (id int); INSERT INTO orders VALUES (1)")

    frozen = iceberg_lake.create_table(("db", "orders"))
    schema_registry.create_topic("orders")
    for google in (dataplex, datacatalog):
        google.add_table("db", "orders", [field("id")])
    live(1)
    sources = [
        (fake_metastore.mount(), "db"),
        (fake_glue.mount(), "db"),
        (fake_consul.mount(), "dc1"),
        (fake_eureka.mount(), "default"),
        (nacos.mount(), f"public.{GROUP}"),
        (schema_registry.mount(), "default"),
        (dataplex.mount(), "db"),
        (datacatalog.mount(), "db"),
        (iceberg_lake.mount(), "db"),
        (delta_folder.mount(), "db"),
        ({"adapter": "sql", "url": f"sqlite:///{tmp_path}/shop.db"}, "main"),
    ]
    # Without feeds, so that a rewrite would be the crawl's own and show in its count.
    mounts = {mount["adapter"]: mount | FAST | {"watch": "off", "timeout": "60s"} for mount, _ in sources}
    assert set(mounts) == {point.name for point in entry_points(group="metagate.adapters")}
    gateway = serve(mounts)
    assert {name: ended(gateway, name).problems for name in mounts} == {name: [] for name in mounts}

    live(2)
    requests = {name: start(gateway, name) for name in mounts}
    for mount, parent in sources:
        name = mount["adapter"]
        outcome = ended(gateway, name, requests[name])
        assert (name, outcome.state, outcome.changed, outcome.dropped) == (name, "complete", 0, 0)
        assert found(gateway, name, outcome) - {"dc1.consul"} == {f"{parent}.orders"}
        assert versions(gateway, f"{name}.{parent}.orders") == ["made"]


def test_tables_come_from_bulk_scans_and_a_scan_that_breaks_off_loses_none(fake_glue, serve):
    names = {f"db.t{number}" for number in range(40)}
    for name in names:
        fake_glue.add_table(*name.split("."), StorageDescriptor=STORAGE)
    gateway = serve({"aws": fake_glue.mount() | FAST})
    assert ended(gateway, "aws").read == 41
    assert not fake_glue.sent("GetTable")

    # The listing gets through, and the scan does not.
    listing = len(fake_glue.sent("GetTables")) // 2
    fake_glue.script["GetTables"] += [None] * listing + [Fault("AccessDeniedException", 403)]
    outcome = crawl(gateway, "aws")
    assert (outcome.state, outcome.read, outcome.dropped) == ("complete", 41, 0)
    assert len(fake_glue.sent("GetTable")) == 40
    assert found(gateway, "aws", outcome) == names


def test_hives_log_is_followed_and_an_event_that_it_lost_is_repaired_by_the_next_crawl(metastore, serve):
    from hmsclient.genthrift.hive_metastore.ttypes import FieldSchema

    def add_column(name, column):
        with metastore.client() as client:
            table = client.get_table("crawled", name)
            table.sd.cols.append(FieldSchema(column, "string"))
            client.alter_table("crawled", name, table)

    for name in ("orders", "old"):
        metastore.add_table("crawled", name)
    gateway = serve({"lake": metastore.mount() | {"crawl": "on", "include": ["crawled"]}})
    assert ended(gateway, "lake").state == "complete"
    add_column("orders", "announced")
    has_versions(gateway, "lake.crawled.orders", "made", "changed")

    (metastore.folder / "no-listener").touch()
    try:
        add_column("orders", "unannounced")
    finally:
        (metastore.folder / "no-listener").unlink()
    metastore.add_table("crawled", "new")
    with metastore.client() as client:
        client.drop_table("crawled", "old", False)
    finds(gateway, "lake", {"crawled.orders", "crawled.new"})
    assert versions(gateway, "lake.crawled.orders") == ["made", "changed"]

    assert crawl(gateway, "lake").changed == 1
    assert versions(gateway, "lake.crawled.orders") == ["made", "changed", "changed"]
