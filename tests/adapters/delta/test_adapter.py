import json
import sys
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow
import pytest
from pydantic import ValidationError

from metagate.adapters import Call, NotFound, SourceRefused, Unavailable
from metagate.adapters.delta import DeltaConfig
from tests.servers.delta import DeltaFolder, delta_adapter

DELETION_VECTORS = {
    "protocol": {
        "minReaderVersion": 3,
        "minWriterVersion": 7,
        "readerFeatures": ["deletionVectors"],
        "writerFeatures": ["deletionVectors"],
    }
}


def get(lake, *path):
    return lake.adapter().get_asset(path, Call(60))


def children(lake, *path):
    return dict(lake.adapter().list_children(path, Call(60)).children)


def added_file(**fields):
    file = {"path": "more.parquet", "partitionValues": {}, "size": 1, "modificationTime": 1}
    return {"add": file | {"dataChange": True} | fields}


def test_a_table_is_described_from_its_log(delta_folder):
    rows = pyarrow.table(
        {
            "Id": pyarrow.array([1], pyarrow.int32()),
            "at": [datetime(2024, 1, 1, tzinfo=UTC)],
            "local": [datetime(2024, 1, 1)],
            "price": [Decimal("1.50")],
            "buyer": [{"emails": ["a"]}],
            "region": ["EU"],
        }
    )
    table = delta_folder.add_table(
        "shop/orders",
        rows,
        partition_by=["region"],
        description="Orders",
        configuration={"delta.appendOnly": "false"},
    )
    table.alter.add_constraint({"cheap": "price < 7"})
    asset = get(delta_folder, "shop", "orders")
    assert [(column.name, column.type) for column in asset.columns] == [
        ("Id", "int32"),
        ("at", "timestamptz"),
        ("local", "timestamp"),
        ("price", "decimal(3,2)"),
        ("buyer", "struct<emails list<string>>"),
        ("region", "string"),
    ]
    assert (asset.format, asset.comment, asset.partition_keys) == ("delta", "Orders", ["region"])
    assert asset.location == str(delta_folder.root / "shop/orders")
    assert asset.properties == {"delta.appendOnly": "false"}
    assert asset.update_time.ToMilliseconds() == next(iter(table.history(1)))["timestamp"]
    assert (asset.row_count, asset.warnings) == (1, [])


def test_rows_are_counted_through_a_checkpoint_after_the_log_is_trimmed(delta_folder):
    delta_folder.add_table("t")
    delta_folder.add_table("t", mode="append").create_checkpoint()
    delta_folder.table("t").delete("id = 1")
    delta_folder.log_file("t", 0).unlink()
    assert get(delta_folder, "t").row_count == 4


def test_an_empty_table_has_a_count_of_zero(delta_folder):
    delta_folder.add_table("t").delete()
    asset = get(delta_folder, "t")
    assert (asset.HasField("row_count"), asset.row_count) == (True, 0)


def test_a_file_without_statistics_leaves_the_count_out(delta_folder):
    delta_folder.add_table("t")
    delta_folder.add_commit("t", 1, added_file())
    asset = get(delta_folder, "t")
    assert not asset.HasField("row_count")
    assert asset.update_time.ToMilliseconds() == delta_folder.log_file("t", 1).stat().st_mtime_ns // 10**6


@pytest.mark.parametrize("checkpoint", [False, True])
def test_rows_in_a_deletion_vector_are_not_counted(delta_folder, checkpoint):
    delta_folder.add_table("t")
    vector = {"storageType": "u", "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^", "offset": 4}
    file = added_file(
        stats=json.dumps({"numRecords": 10}), deletionVector=vector | {"sizeInBytes": 40, "cardinality": 6}
    )
    delta_folder.add_commit("t", 1, DELETION_VECTORS, file)
    if checkpoint:
        delta_folder.table("t").create_checkpoint()
    assert get(delta_folder, "t").row_count == 7


def test_folders_nest_and_a_tables_own_folders_are_not_names(delta_folder):
    delta_folder.add_table("a/b/t", partition_by=["id"])
    delta_folder.add_table("a/b/t/inner")
    (delta_folder.root / "a/notes.txt").touch()
    assert children(delta_folder, "a") == {"b": "namespace"}
    assert children(delta_folder, "a", "b") == {"t": "table"}
    for path in [("a", "notes.txt"), *(("a", "b", "t", name) for name in ("id=1", "inner", "_delta_log"))]:
        with pytest.raises(NotFound):
            get(delta_folder, *path)


def test_no_name_leaves_the_root_or_is_a_second_spelling(delta_folder, tmp_path):
    DeltaFolder(tmp_path).add_table("outside")
    delta_folder.add_table("shop/t")
    root = delta_folder.root
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "alias").symlink_to(root / "shop")
    (root / "borrowed").mkdir()
    (root / "borrowed/_delta_log").symlink_to(root / "shop/t/_delta_log")
    assert children(delta_folder) == {"shop": "namespace", "borrowed": "namespace"}
    names = [
        "out",
        "../outside",
        str(tmp_path / "outside"),
        "shop/t",
        "shop\\t",
        "shop\0",
        "",
        ".",
        "x" * 999,
    ]
    for path in [("..", "outside"), ("alias", "t"), ("shop", "", "t"), *((name,) for name in names)]:
        with pytest.raises(NotFound):
            get(delta_folder, *path)


def test_a_name_that_looks_escaped_reads_its_own_log(delta_folder):
    delta_folder.add_table("a b", {"other": [1]})
    delta_folder.add_table("written", {"own": [1]})
    (delta_folder.root / "written").rename(delta_folder.root / "a%20b")
    assert [column.name for column in get(delta_folder, "a%20b").columns] == ["own"]


@pytest.mark.parametrize("log", ["", "private words", '{"metaData": {"id": "private words"}}', None])
def test_a_broken_table_is_listed_and_refused_without_quoting_it(delta_folder, log):
    delta_folder.add_table("good")
    (delta_folder.root / "bad/_delta_log").mkdir(parents=True)
    if log is not None:
        delta_folder.log_file("bad", 0).write_text(log)
    assert children(delta_folder) == {"good": "table", "bad": "table"}
    with pytest.raises(SourceRefused, match=r"^the Delta log is damaged, or needs a feature [\w ]+$"):
        get(delta_folder, "bad")


def test_a_missing_root_is_unavailable_whatever_is_asked(tmp_path):
    adapter = delta_adapter(tmp_path / "unmounted")
    for read, what in [(adapter.list_children, ()), (adapter.get_asset, ("t",)), (adapter.read_changes, "")]:
        with pytest.raises(Unavailable, match="check root"):
            read(what, Call(60))


def test_a_root_that_is_a_table_is_explained(delta_folder):
    delta_folder.add_table("t")
    with pytest.raises(Unavailable, match="folder above it"):
        delta_adapter(delta_folder.root / "t").list_children((), Call(60))


def test_a_missing_extra_is_named(delta_folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(Unavailable, match=r"pip install 'metagate\[delta\]'"):
        children(delta_folder)


@pytest.mark.parametrize(
    ("written", "root"),
    [
        ("lake", "/etc/metagate/lake"),
        ("file:///data/lake/", "/data/lake"),
        ("S3A://bucket/a b/", "s3://bucket/a b"),
        ("abfss://c@account.dfs.core.windows.net/x", "abfss://c@account.dfs.core.windows.net/x"),
    ],
)
def test_a_root_is_a_folder_beside_the_file_or_a_bucket(written, root):
    assert DeltaConfig.model_validate({"root": written}, context={"folder": "/etc/metagate"}).root == root


@pytest.mark.parametrize(
    "root", ["", "http://host/x", "s3://key:hunter2@b/x", "s3://", "s3://b/../x", "az://c/x?sig=hunter2"]
)
def test_any_other_root_is_an_error_that_does_not_repeat_it(root):
    with pytest.raises(ValidationError, match="write a folder") as raised:
        DeltaConfig.model_validate({"root": root})
    assert "hunter2" not in str(raised.value)


def test_storage_values_are_secrets_of_any_yaml_type():
    config = DeltaConfig.model_validate({"root": "x", "storage": {"key": "hunter2", "allow_http": True}})
    assert "hunter2" not in repr(config)
    assert config.storage["allow_http"].get_secret_value() == "true"


def test_an_empty_root_does_not_make_its_tables_absent(delta_folder):
    with pytest.raises(Unavailable, match="volume is mounted"):
        delta_folder.adapter().get_asset(("shop", "customers"), Call(30))
