"""What the adapter reads, against the fake metastore."""

import pytest

from metagate.adapters import Call, Case, NotFound, PartitionQuery, SourceRefused, Unavailable
from metagate.model.errors import Unimplemented

HIVE_1 = {"get_table_req", "get_table_objects_by_name_req", "get_table_meta"}
HIVE_4 = {"get_table", "get_table_objects_by_name"}
NULL = "__HIVE_DEFAULT_PARTITION__"


@pytest.fixture
def fake(fake_metastore):
    fake_metastore.add_database("sales", "Orders")
    fake_metastore.add_database("empty")
    fake_metastore.add_table(
        "sales",
        "orders",
        partition_keys=[("month", "int"), ("region", "string")],
        parameters={"comment": "All"},
    )
    fake_metastore.add_table("sales", "recent", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1")
    return fake_metastore


@pytest.fixture
def lake(fake, mount_hive):
    return mount_hive(fake.uri)


@pytest.mark.parametrize("lacks", [HIVE_1, set(), HIVE_4], ids=["hive1", "hive2-3", "hive4"])
def test_every_release_gives_the_same_databases_tables_and_views(fake, lake, lacks):
    fake.lacks = lacks
    assert lake.adapter.case == Case.INSENSITIVE
    assert lake.children() == {"sales": "namespace", "empty": "namespace"}
    assert lake.children("sales") == {"orders": "table", "recent": "view"}
    assert lake.children("empty") == lake.children("sales.orders") == {}
    database, table, view = map(lake.asset, ["sales", "sales.orders", "sales.recent"])
    assert (database.kind, database.comment, database.location) == (
        "namespace",
        "Orders",
        "file:/warehouse/sales",
    )
    assert (table.kind, table.format, table.comment) == ("table", "parquet", "All")
    assert [column.type for column in table.columns] == ["int64", "int32", "string"]
    assert (view.kind, view.view_sql) == ("view", "SELECT 1")


def test_a_missing_call_is_tried_once_and_an_upgrade_needs_no_restart(fake, lake):
    fake.lacks = HIVE_1
    for _ in range(3):
        lake.asset("sales.orders")
    assert fake.calls.count("get_table_req") == 1
    fake.lacks = HIVE_4
    assert lake.asset("sales.orders").kind == "table"


def test_the_insert_only_capability_is_declared_only_when_asked_for(fake, lake):
    fake.add_table("sales", "acid", parameters={"transactional_properties": "insert_only"})
    assert lake.asset("sales.acid").kind == "table"
    fake.failures["capabilities"] = "an early 2.3 release"
    assert lake.asset("sales.orders").kind == "table"


@pytest.mark.parametrize(
    "name",
    ["nope", "sales.nope", "nope.orders", "sales.orders.id", '"*"', "sales|empty", 'sales."order*"'],
)
def test_what_does_not_exist_is_not_found_rather_than_empty(lake, name):
    for read in (lake.asset, lake.children):
        with pytest.raises(NotFound):
            read(name)


@pytest.mark.parametrize("name", ['" sales"', '" sales".orders', 'sales."orders "', "@hive#sales.orders"])
def test_a_second_spelling_that_hive_would_accept_is_not_a_way_around_policy(lake, name):
    for read in (lake.asset, lake.children):
        with pytest.raises(NotFound):
            read(name)


def test_a_database_named_like_a_pattern_gets_only_its_own_kinds(fake, lake):
    fake.add_table("sal(*", "recent")
    fake.add_table("sal(*", "orders", tableType="MATERIALIZED_VIEW")
    assert lake.children('"sal(*"') == {"recent": "table", "orders": "view"}


def test_a_listing_reads_no_table_definitions(fake, lake):
    lake.children("sales")
    assert fake.calls == ["get_database", "get_all_tables", "get_table_meta"]


@pytest.mark.parametrize("lacks", [HIVE_1, set(), HIVE_4], ids=["hive1", "hive2-3", "hive4"])
def test_one_bad_table_costs_only_itself(fake, lake, lacks):
    fake.lacks = lacks
    fake.add_table("sales", "bad")
    fake.failures = {"bad": "Permission denied\n\tat org.apache", "get_table_meta": "a bad row"}
    assert lake.children("sales") == {"orders": "table", "recent": "view", "bad": "table"}
    with pytest.raises(SourceRefused, match=r"Permission denied$"):
        lake.asset("sales.bad")


def test_a_table_with_nothing_but_a_name_is_read(fake, lake):
    fake.add_table("sales", "bare", sd=None, partitionKeys=None, parameters=None, tableType=None)
    assert lake.asset("sales.bare").kind == lake.children("sales")["bare"] == "table"


@pytest.mark.parametrize("name", ["sales", "sales.orders"])
def test_a_metastore_that_lost_its_database_is_unavailable_and_leaks_no_password(fake, lake, name):
    message = "Unable to open jdbc:mysql://db/hive?password=hunter2"
    fake.failures = dict.fromkeys(["get_all_databases", "get_database", "orders"], message)
    with pytest.raises(Unavailable, match="cannot list its databases") as failure:
        lake.asset(name)
    assert type(failure.value) is Unavailable
    assert "hunter2" not in str(failure.value)


def test_a_listed_database_that_hive_fails_to_read_is_not_reported_missing(fake, lake):
    fake.failures["get_database"] = "a failed query"
    with pytest.raises(SourceRefused):
        lake.children("sales")


ROWS = [("07", "EU"), ("10", "EU"), ("7", "a/b=c%41"), ("9", "e.u"), ("9", NULL), (NULL, "US")]


@pytest.mark.parametrize(
    ("text", "positions", "pushed"),
    [
        ("", [0, 1, 2, 3, 4, 5], False),
        ("month = 7", [0, 2], False),
        ("month > 7 AND region = 'EU'", [1], True),
        ("region = 'EU' OR month = 9", [0, 1, 3, 4], False),
        ("region = 'a/b=c%41'", [2], False),
        ("region = 'e.u'", [3], False),
        ("region <> 'EU'", [2, 3, 5], False),
        ("region = 'EU' AND region = 'US'", [], True),
        ("region = ''", [], False),
    ],
)
def test_partitions_are_filtered_by_type_and_only_plain_text_is_pushed_down(
    fake, lake, text, positions, pushed
):
    fake.add_partitions("sales", "orders", ROWS)
    assert sorted(lake.partitions("sales.orders", text, size=2)) == sorted(ROWS[at] for at in positions)
    assert ("get_partition_names_ps" in fake.calls) is pushed


def test_a_hundred_thousand_partitions_are_paged_with_one_read_of_their_names(fake, lake):
    rows = [(f"{month:06}", "EU") for month in range(100_000)]
    fake.add_partitions("sales", "orders", rows)
    assert lake.partitions("sales.orders", "month >= 65000") == rows[65_000:]
    assert fake.calls.count("get_partition_names") == 1


def test_a_page_token_holds_on_another_worker_after_partitions_have_changed(fake, lake, mount_hive):
    fake.add_partitions("sales", "orders", [("2", "EU"), ("3", "EU"), ("4", "EU")])
    first = lake.page("sales.orders", size=2)
    fake.add_partitions("sales", "orders", [("1", "EU")])
    last = mount_hive(fake.uri).page("sales.orders", size=2, token=first.next_page_token)
    assert [partition.location for partition in last.partitions] == [
        "file:/warehouse/sales/orders/month=4/region=EU"
    ]
    assert not last.next_page_token
    assert len(lake.partitions("sales.orders", size=2)) == 4


def test_a_wide_table_gets_short_pages(fake, lake):
    fake.add_table("sales", "wide", [(f"c{number}", "int") for number in range(999)], [("day", "int")])
    fake.add_partitions("sales", "wide", [(str(day),) for day in range(101)])
    page = lake.page("sales.wide")
    assert (len(page.partitions), bool(page.next_page_token)) == (100, True)


@pytest.mark.parametrize(
    ("table", "error"),
    [("gone", NotFound), ("orders", SourceRefused), ("recent", Unimplemented), ("by_spark", Unimplemented)],
)
def test_partitions_that_the_metastore_does_not_hold_are_an_error_rather_than_none(fake, lake, table, error):
    parameters = {"spark.sql.sources.provider": "json", "spark.sql.partitionProvider": "filesystem"}
    fake.add_table("sales", "by_spark", partition_keys=[("day", "date")], parameters=parameters)
    with pytest.raises(error):
        lake.adapter.list_partitions(("sales", table), PartitionQuery(["day"], None, 10, ""), Call(60))
