"""Names settling on a real server, with a fake metastore."""

from tests.servers.lineage_events import affected, by_column, dataset, event, ingest, source
from tests.servers.processes import eventually

PATH = "/warehouse/sales/orders"


def test_a_table_seen_by_path_by_name_and_by_trino_is_one_node_once_it_is_mounted(
    serve, store_url, fake_metastore
):
    fake_metastore.add_table("sales", "orders", [("email", "string")])
    fake_metastore.add_table("sales", "people", [("contact", "string")])
    settings = {"store": store_url}
    gateway, hive = serve({}, settings=settings), fake_metastore.uri.replace("thrift", "hive")
    copied = by_column(CONTACT=[source(f"{PATH}/day=1", "EMAIL", namespace="file")])
    people = dataset("sales.people", hive, columnLineage=copied)
    ingest(
        gateway,
        event("spark", [dataset(f"{PATH}/day=1", "file")], [people]),
        event("hive", [dataset("Sales.Orders", hive)]),
        event("trino", [dataset("hms.sales.orders", "trino://somewhere:8080")]),
    )
    assert "jobs.etl.spark" in affected(gateway, f"external.file.{PATH}")

    mounts = {"lake": fake_metastore.mount() | {"crawl": "on"}}
    gateway.write_config(mounts, settings | {"trino": {"catalogs": {"hms": "lake"}}})
    jobs = {f"jobs.etl.{name}": [] for name in ("spark", "hive", "trino")}
    expected = jobs | {"lake.sales.people": ["contact"]}
    eventually(lambda: affected(gateway, "lake.sales.orders", "email") == expected)
    assert affected(gateway, "lake.sales.orders").keys() == expected.keys()
    assert affected(gateway, f"external.file.{PATH}") is None
