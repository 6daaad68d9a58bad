"""Bulk scans, against the fake."""

import pytest

from metagate.adapters import Call, NotFound, SourceRefused, Unavailable
from tests.servers.glue_fake import Fault

STORAGE = {"Columns": [{"Name": "id", "Type": "int"}]}


@pytest.fixture
def adapter(fake_glue, glue_adapter):
    return glue_adapter(fake_glue.url, lake_formation_tags=False)


def scan(adapter, *path):
    return dict(adapter.scan(path, Call(30)))


def test_a_scan_takes_one_request_per_hundred_tables(fake_glue, adapter):
    for index in range(250):
        fake_glue.add_table("db", f"t{index}", StorageDescriptor=STORAGE)
    scanned = scan(adapter)
    assert [asset.columns[0].name for asset in scanned.values()] == ["id"] * 250
    operations = [request.operation for request in fake_glue.requests]
    assert operations == ["GetDatabases", "GetDatabase", *["GetTables"] * 3]
    assert "AttributesToGet" not in fake_glue.requests[-1].arguments


def test_a_scan_follows_links_as_getting_does(fake_glue, adapter):
    fake_glue.add_table("db", "t", StorageDescriptor=STORAGE)
    fake_glue.add_table("db", "link", TargetTable={"DatabaseName": "db", "Name": "t"})
    fake_glue.add_table("db", "dangling", TargetTable={"DatabaseName": "db", "Name": "gone"})
    fake_glue.add_database("alias", TargetDatabase={"DatabaseName": "db"})
    paths = [(database, name) for database in ("db", "alias") for name in ("t", "link", "dangling")]
    assert scan(adapter) == {path: adapter.get_asset(path, Call(30)) for path in paths}
    assert scan(adapter, "alias", "link")["alias", "link"].columns


def test_a_bad_table_has_a_warning_and_the_scan_goes_on(fake_glue, adapter):
    fake_glue.add_table("db", "outage", TargetTable={"DatabaseName": "db", "Name": "good"})
    fake_glue.add_table("db", "misshapen", TargetTable={"Region": 5})
    fake_glue.add_table("db", "good", StorageDescriptor=STORAGE)
    fake_glue.script["GetTable"] += [Fault("InternalServiceException", 500)] * 3
    warned = {path[1]: bool(asset.warnings) for path, asset in scan(adapter, "db").items()}
    assert warned == {"outage": True, "misshapen": True, "good": False}


def test_a_database_that_refuses_fails_the_scan_after_the_others(fake_glue, adapter):
    fake_glue.add_table("closed", "t")
    fake_glue.add_table("open", "t")
    fake_glue.script["GetTables"].append(Fault("AccessDeniedException"))
    scanning = adapter.scan((), Call(30))
    assert next(scanning)[0] == ("open", "t")
    with pytest.raises(SourceRefused, match="closed: Glue denied access"):
        next(scanning)


def test_a_scan_that_cannot_finish_raises(fake_glue, adapter):
    fake_glue.add_database("db")
    fake_glue.script["GetTables"] += [{"TableList": [{"Name": "t"}], "NextToken": "same"}] * 2
    with pytest.raises(Unavailable, match="repeated a page"):
        scan(adapter)
    with pytest.raises(NotFound):
        scan(adapter, "absent")
