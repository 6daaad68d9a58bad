import gzip
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pyarrow
import pytest
from pyiceberg import transforms, types
from pyiceberg.schema import Schema

from metagate.adapters import Call, SourceRefused, Unavailable
from metagate.adapters.iceberg.metadata import MOST_BYTES, read_metadata
from metagate.adapters.testing.broken_servers import broken_server
from metagate.formats.type_strings import read_type

KEYS = {"s3.access-key-id": "testing", "s3.secret-access-key": "testing"}


def read(location, storage=None):
    return read_metadata(str(location), storage or {}, Call(60))


def rows(*ids):
    return pyarrow.table({"id": ids, "email": ["a@example.com"] * len(ids)})


@pytest.fixture
def edited(iceberg_lake, tmp_path):
    """Reads a real table's metadata after an edit that PyIceberg cannot make."""
    table = iceberg_lake.create_table(("shop", "orders"))
    table.append(rows(1, 2, 3))
    metadata = json.loads(Path(table.metadata_location.removeprefix("file://")).read_bytes())

    def edited(edit):
        edit(metadata)
        (tmp_path / "edited.json").write_text(json.dumps(metadata))
        return read(tmp_path / "edited.json")

    return edited


def test_types_are_exact(iceberg_lake):
    text = types.StringType()
    expected = [
        (types.BooleanType(), "boolean", "boolean"),
        (types.IntegerType(), "int32", "int"),
        (types.LongType(), "int64", "long"),
        (types.FloatType(), "float32", "float"),
        (types.DoubleType(), "float64", "double"),
        (types.DecimalType(12, 2), "decimal(12,2)", "decimal(12, 2)"),
        (types.DateType(), "date", "date"),
        (types.TimeType(), "time", "time"),
        (types.TimestampType(), "timestamp", "timestamp"),
        (types.TimestamptzType(), "timestamptz", "timestamptz"),
        (types.UUIDType(), "uuid", "uuid"),
        (types.FixedType(16), "binary", "fixed[16]"),
        (types.BinaryType(), "binary", "binary"),
        (types.MapType(90, text, 91, types.ListType(92, text)), "map<string,list<string>>", None),
        (types.StructType(types.NestedField(93, "e: mail", text)), 'struct<"e: mail" string>', None),
    ]
    fields = [types.NestedField(number, f"c{number}", row[0]) for number, row in enumerate(expected, 1)]
    asset = read(iceberg_lake.create_table(("shop", "typed"), Schema(*fields)).metadata_location)
    for column, (_, canonical, native) in zip(asset.columns, expected, strict=True):
        assert column.type == canonical == str(read_type(canonical))
        assert native in (None, column.native_type)


def test_the_types_of_format_3_are_read_and_a_newer_one_spoils_only_its_column(edited):
    expected = {
        "timestamp_ns": "timestamp(9)",
        "timestamptz_ns": "timestamptz(9)",
        "variant": "variant",
        "geography(srid:4326, spherical)": "geography",
        "geometry": "unknown",
        "unknown": "null",
        "vector[3]": "unknown",
    }
    fields = [{"id": number, "name": name, "type": name} for number, name in enumerate(expected)]
    asset = edited(lambda metadata: metadata["schemas"][0].update(fields=fields))
    assert {column.native_type: column.type for column in asset.columns} == expected


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_current_schema_keys_comments_and_partition_spec_are_given(iceberg_lake, version):
    schema = Schema(
        types.NestedField(1, "id", types.LongType(), required=True, doc="The order"),
        types.NestedField(2, "region", types.StringType()),
        types.NestedField(3, "at", types.TimestampType()),
        types.NestedField(4, "to", types.StructType(types.NestedField(5, "city", types.StringType()))),
        identifier_field_ids=[1],
    )
    properties = {"comment": "All orders", "format-version": version}
    table = iceberg_lake.create_table(("shop", "orders"), schema, properties=properties)
    with table.update_spec() as spec:
        spec.add_identity("region").add_identity("at").add_identity("to.city")
        spec.add_field("id", transforms.BucketTransform(16))
    table.update_spec().remove_field("at").add_field("at", transforms.DayTransform()).commit()
    table.update_schema().rename_column("region", "area").commit()

    asset = read(table.metadata_location)
    assert (asset.kind, asset.format, asset.comment) == ("table", "iceberg", "All orders")
    assert (asset.location, asset.properties["format-version"]) == (table.location(), version)
    assert [column.name for column in asset.columns] == ["id", "area", "at", "to"]
    assert [(c.nullable, c.comment) for c in asset.columns[:2]] == [(False, "The order"), (True, "")]
    assert (asset.primary_key, asset.partition_keys) == (["id"], ["area"])
    assert [(field.column, field.transform) for field in asset.partition_spec] == [
        ("area", "identity"),
        ("to.city", "identity"),
        ("id", "bucket[16]"),
        ("at", "day"),
    ]


def test_rows_and_time_are_those_of_the_last_commit(iceberg_lake):
    table = iceberg_lake.create_table(("shop", "orders"))
    empty = read(table.metadata_location)
    assert (empty.HasField("row_count"), empty.row_count) == (True, 0)
    table.append(rows(1, 2, 3))
    table.delete("id = 2")
    table.transaction().set_properties(later="yes").commit_transaction()
    asset = read(table.metadata_location)
    assert (asset.row_count, asset.update_time.ToMilliseconds()) == (2, table.current_snapshot().timestamp_ms)


@pytest.mark.parametrize("summary", [{"total-delete-files": "1"}, {"total-records": "many"}])
def test_a_row_count_that_may_be_wrong_is_absent(edited, summary):
    assert not edited(lambda metadata: metadata["snapshots"][0]["summary"].update(summary)).HasField(
        "row_count"
    )


def test_the_oldest_layout_is_read(edited):
    def make_old(metadata):
        metadata["schema"] = metadata.pop("schemas")[0]
        metadata["partition-spec"] = [{"name": "id", "transform": "identity", "source-id": 1}]
        metadata.update({"format-version": 1, "current-snapshot-id": -1})
        for key in ("current-schema-id", "partition-specs", "default-spec-id", "table-uuid"):
            del metadata[key]

    asset = edited(make_old)
    assert (len(asset.columns), asset.partition_keys, asset.row_count) == (2, ["id"], 0)


def test_a_newer_format_is_refused(edited):
    with pytest.raises(SourceRefused, match="format 4"):
        edited(lambda metadata: metadata.update({"format-version": 4}))


def test_gzip_is_known_by_its_content(iceberg_lake, tmp_path):
    plain = Path(iceberg_lake.create_table(("shop", "orders")).metadata_location.removeprefix("file://"))
    (tmp_path / "v1.metadata.json.gz").write_bytes(gzip.compress(plain.read_bytes()))
    # Hadoop writes one slash.
    assert read(f"file:{tmp_path}/v1.metadata.json.gz") == read(plain)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b'{"format-version": 2', "damaged"),
        (b'{"secret": "hunter2"}', "damaged"),
        (b'{"a":' + b"[" * 100_000, "damaged"),
        (gzip.compress(b"{}")[:-4], "damaged"),
        (gzip.compress(b" " * 2**20) * (MOST_BYTES // 2**20 + 1), "larger than 64 MiB"),
        (None, "does not exist"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "metadata.json").write_bytes(content)
    with pytest.raises(SourceRefused, match=message) as raised:
        read(tmp_path / "metadata.json")
    assert "hunter2" not in str(raised.value)


def test_storage_that_hangs_is_left_at_the_deadline(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Unavailable, match="no answer within"):
        read_metadata(str(tmp_path / "pipe"), {}, Call(0.05))
    os.close(os.open(tmp_path / "pipe", os.O_RDWR))


@pytest.mark.real
def test_a_file_is_read_from_s3(iceberg_lake, moto_url):
    import boto3

    bucket, storage = f"iceberg-{uuid4().hex}", {"s3.endpoint": moto_url, **KEYS}
    local = iceberg_lake.create_table(("shop", "orders")).metadata_location.removeprefix("file://")
    with closing(boto3.client("s3", endpoint_url=moto_url, region_name="us-east-1")) as client:
        client.create_bucket(Bucket=bucket)
        client.put_object(Bucket=bucket, Key="metadata.json", Body=Path(local).read_bytes())
    assert read(f"s3a://{bucket}/metadata.json", storage) == read(local)
    with pytest.raises(SourceRefused, match="does not exist"):
        read(f"s3://{bucket}/other.json", storage)


@pytest.mark.real
def test_s3_that_is_down_is_unavailable():
    with broken_server("refuses") as server, pytest.raises(Unavailable, match="storage's address"):
        read("s3://bucket/metadata.json", {"s3.endpoint": f"http://127.0.0.1:{server.port}", **KEYS})


@pytest.mark.real
@pytest.mark.parametrize("package", ["pyiceberg", "pyarrow"])
def test_importing_without_the_extra_names_it(package):
    code = f"import sys; sys.modules['{package}'] = None; import metagate.adapters.iceberg.metadata"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert output.endswith("ImportError: PyIceberg is missing; run: pip install 'metagate[iceberg]'\n")
