"""Bulk scans, against the fake metastore."""

import pytest

from metagate.adapters import Call, NotFound, Unavailable

RELEASES = {
    "hive1": {"get_table_req", "get_table_objects_by_name_req", "get_table_meta"},
    "hive2-3": set(),
    "hive4": {"get_table", "get_table_objects_by_name"},
}


@pytest.fixture
def fake(fake_metastore):
    fake_metastore.add_table("sales", "orders")
    fake_metastore.add_table("sales", "recent", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1")
    fake_metastore.add_table("staff", "people")
    return fake_metastore


@pytest.fixture
def lake(fake, mount_hive):
    return mount_hive(fake.uri)


def test_a_mount_a_database_or_a_table_is_scanned(lake):
    assert lake.scan() == {
        name: lake.asset(name) for name in ("sales.orders", "sales.recent", "staff.people")
    }
    assert list(lake.scan("staff")) == list(lake.scan("staff.people")) == ["staff.people"]


@pytest.mark.parametrize("name", ["nope", '" sales"', "sales.nope", "sales.orders.id"])
def test_scanning_what_does_not_exist_is_not_found(lake, name):
    with pytest.raises(NotFound):
        lake.scan(name)


@pytest.mark.parametrize("release", RELEASES)
def test_tables_are_fetched_a_hundred_at_a_time(fake, lake, release):
    fake.lacks = RELEASES[release]
    for number in range(250):
        fake.add_table("many", f"table{number}")
    assert len(lake.scan("many")) == 250
    assert sum(call.startswith("get_table") and call not in fake.lacks for call in fake.calls) == 3


def test_an_insert_only_table_does_not_break_up_its_batch(fake, lake):
    fake.add_table("sales", "acid", parameters={"transactional_properties": "insert_only"})
    assert lake.scan("sales")["sales.acid"].columns
    assert "get_table_req" not in fake.calls


@pytest.mark.parametrize("release", RELEASES)
def test_a_table_that_cannot_be_read_comes_with_a_warning_and_the_rest_in_full(fake, lake, release):
    fake.lacks = RELEASES[release]
    fake.failures["orders"] = "Permission denied"
    assets = lake.scan()
    bad = assets.pop("sales.orders")
    assert (bad.kind, bad.warnings) == ("table", ["the metastore refused: Permission denied"])
    assert assets == {name: lake.asset(name) for name in ("sales.recent", "staff.people")}


def test_a_view_that_cannot_be_read_is_still_a_view(fake, lake):
    fake.failures["recent"] = "Permission denied"
    assert lake.scan("sales")["sales.recent"].kind == "view"


def test_a_database_dropped_during_a_scan_is_passed_over(fake, lake):
    scan = lake.adapter.scan((), Call(60))
    next(scan)
    del fake.databases["staff"]
    assert [path for path, _ in scan] == [("sales", "recent")]


def test_a_scan_that_loses_the_metastore_fails_rather_than_ends(fake, lake):
    scan = lake.adapter.scan((), Call(60))
    next(scan)
    fake.failures = dict.fromkeys(["people", "get_all_databases"], "no database")
    with pytest.raises(Unavailable):
        list(scan)
