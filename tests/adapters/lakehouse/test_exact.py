import sys
import uuid
from contextlib import closing

import pyarrow
import pytest

from metagate.adapters import Call
from metagate.adapters.lakehouse.exact import with_exact_schema
from metagate.adapters.metastore import StoredColumn, StoredTable, read_table
from metagate.adapters.testing.broken_servers import broken_server
from metagate.model.errors import Cancelled
from tests.servers.delta import s3_storage
from tests.servers.glue import glue_client

pytestmark = pytest.mark.real

FORMATS = ["delta", "iceberg"]
ROWS = pyarrow.table({"Id": [1, 2], "at": pyarrow.array([1, 2], pyarrow.timestamp("us", "UTC"))})
STORED = [("id", "bigint"), ("at", "timestamp")]
FALLBACK = "the exact schema could not be read, so the catalog's is shown: "


def write_iceberg(warehouse, **storage):
    from pyiceberg.catalog.sql import SqlCatalog

    with SqlCatalog("test", uri="sqlite://", warehouse=warehouse, **storage) as catalog:
        catalog.create_namespace("shop")
        table = catalog.create_table("shop.t", ROWS.schema)
        table.append(ROWS)
        return table.metadata_location


def parameters(table_format, location):
    return {"table_type": table_format.upper(), "metadata_location": location, "team": "sales"}


@pytest.fixture(params=FORMATS)
def on_disk(request, delta_folder):
    if request.param == "iceberg":
        return "iceberg", write_iceberg(delta_folder.root.as_uri())
    delta_folder.add_table("t", ROWS)
    return "delta", f"file:{delta_folder.root}/t"


@pytest.fixture(params=FORMATS)
def in_bucket(request, delta_bucket, moto_url):
    if request.param == "iceberg":
        return "iceberg", write_iceberg(delta_bucket.root, **dotted_storage(moto_url))
    delta_bucket.add_table("t", ROWS)
    return "delta", f"{delta_bucket.root}/t".replace("s3:", "s3a:")


def dotted_storage(endpoint):
    keys = {"s3.access-key-id": "testing", "s3.secret-access-key": "testing"}
    return {"s3.endpoint": endpoint, "s3.region": "us-east-1", **keys}


def stored(table_format, location, columns=STORED):
    return StoredTable(
        columns=[StoredColumn(*column, comment="From the catalog") for column in columns],
        parameters=parameters(table_format, location),
        location=location,
        comment="Orders",
    )


def exact(table, storage=None, call=None):
    return with_exact_schema(read_table(table), table, storage or {}, call or Call(60))


def test_an_exact_schema_keeps_word_of_unread_tags(on_disk):
    asset = read_table(table := stored(*on_disk))
    asset.tags_unread = True
    assert with_exact_schema(asset, table, {}, Call(60)).tags_unread


def assert_exact(asset):
    assert list(asset.warnings) == []
    assert [column.name for column in asset.columns] == ["Id", "at"]
    assert asset.columns[1].type.startswith("timestamptz")
    assert (asset.row_count, asset.HasField("update_time"), asset.properties["team"]) == (2, True, "sales")


def assert_fell_back(asset, cause):
    assert [(column.name, column.native_type) for column in asset.columns] == STORED
    (warning,) = asset.warnings
    assert warning.startswith(FALLBACK)
    assert cause in warning


def test_the_catalogs_comments_and_tags_are_kept(on_disk):
    table = stored(*on_disk)
    given = read_table(table)
    given.columns[0].tags.append("pii")
    asset = with_exact_schema(given, table, {}, Call(60))
    assert_exact(asset)
    assert (asset.comment, asset.location) == ("Orders", table.location)
    assert (asset.columns[0].comment, asset.columns[0].tags) == ("From the catalog", ["pii"])
    assert given.columns[0].name == "id"


def test_the_warning_that_the_schema_is_elsewhere_is_dropped(on_disk):
    table = stored(*on_disk, columns=[("col", "array<string>")])
    assert read_table(table).warnings
    assert_exact(exact(table))


def test_other_tables_are_untouched():
    table = stored("hudi", "/nowhere")
    assert exact(table) == read_table(table)


@pytest.mark.parametrize("spell", [s3_storage, dotted_storage])
def test_either_spelling_of_storage_reaches_both_libraries(in_bucket, moto_url, spell):
    assert_exact(exact(stored(*in_bucket), spell(moto_url)))


@pytest.mark.parametrize("table_format", FORMATS)
def test_a_location_is_never_fetched_as_a_web_address(table_format):
    with broken_server("hangs up") as server:
        assert_fell_back(exact(stored(table_format, f"http://127.0.0.1:{server.port}/t")), "location is not")
        assert not server.asked.is_set()


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize("location", ["", "relative/t", "{}/absent", "{}/notes", "{}"])
def test_a_location_without_metadata_gives_a_warning_that_quotes_no_file(table_format, location, tmp_path):
    (tmp_path / "_delta_log").mkdir()
    for file in ("notes", f"_delta_log/{0:020}.json"):
        (tmp_path / file).write_text('{"format-version": "hunter2", "metaData": "hunter2"}')
    asset = exact(stored(table_format, location.format(tmp_path)))
    assert_fell_back(asset, "")
    assert "hunter2" not in str(asset)


@pytest.mark.parametrize("table_format", FORMATS)
def test_storage_that_hangs_leaves_time_to_answer(table_format):
    with broken_server("hangs") as server:
        storage = s3_storage(f"http://127.0.0.1:{server.port}")
        assert_fell_back(exact(stored(table_format, "s3://bucket/t"), storage, Call(1)), "answer")


def test_a_cancelled_call_is_not_answered():
    call = Call(60)
    call.cancel()
    with pytest.raises(Cancelled):
        exact(stored("delta", "/nowhere"), call=call)


@pytest.fixture(params=["hive", "glue"])
def through_catalog(request, moto_url):
    """Registers a table, and gets it through a mount with these options."""

    def through_hive(table_format, location, **options):
        metastore = request.getfixturevalue("fake_metastore")
        metastore.add_table("shop", "t", STORED, parameters=parameters(table_format, location))
        metastore.tables["shop", "t"].sd.location = location
        mount = request.getfixturevalue("mount_hive")
        return mount(metastore.uri, storage=s3_storage(moto_url), **options).asset("shop.t")

    def through_glue(table_format, location, **options):
        database = f"exact_{uuid.uuid4().hex}"
        descriptor = {
            "Columns": [{"Name": name, "Type": text} for name, text in STORED],
            "Location": location,
        }
        table = {
            "Name": "t",
            "StorageDescriptor": descriptor,
            "Parameters": parameters(table_format, location),
        }
        with closing(glue_client(moto_url)) as client:
            client.create_database(DatabaseInput={"Name": database})
            client.create_table(DatabaseName=database, TableInput=table)
        mount = request.getfixturevalue("glue_adapter")
        return mount(moto_url, lake_formation_tags=False, **options).get_asset((database, "t"), Call(60))

    return through_hive if request.param == "hive" else through_glue


def test_a_mount_shows_the_exact_schema(through_catalog, in_bucket):
    assert_exact(through_catalog(*in_bucket))


@pytest.mark.parametrize(("table_format", "library"), [("delta", "deltalake"), ("iceberg", "pyiceberg")])
def test_a_mount_names_the_missing_extra(through_catalog, table_format, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    assert_fell_back(through_catalog(table_format, "/nowhere"), f"pip install 'metagate[{table_format}]'")


def test_a_mount_can_turn_exact_schemas_off(through_catalog):
    asset = through_catalog("delta", "/nowhere", exact_schemas=False)
    assert (asset.columns[1].type, asset.warnings) == ("timestamp", [])
