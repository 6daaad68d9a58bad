"""A real Delta table that the fake metastore knows by stale columns."""

import pytest


@pytest.fixture
def register(fake_metastore):
    def register(location):
        parameters = {"spark.sql.sources.provider": "delta"}
        fake_metastore.add_table("sales", "people", [("stale", "int")], parameters=parameters)
        fake_metastore.tables["sales", "people"].sd.location = location
        return fake_metastore.uri

    return register


@pytest.mark.parametrize(
    ("options", "columns"), [({}, ["id", "email"]), ({"exact_schemas": False}, ["stale"])]
)
def test_a_table_has_its_own_columns_unless_that_is_turned_off(
    register, delta_folder, mount_hive, options, columns
):
    delta_folder.add_table("people")
    lake = mount_hive(register(str(delta_folder.root / "people")), **options)
    asset = lake.asset("sales.people")
    assert [column.name for column in asset.columns] == columns
    assert lake.scan() == {"sales.people": asset}


def test_a_table_whose_files_are_gone_keeps_the_stored_columns_with_a_warning(register, mount_hive, tmp_path):
    asset = mount_hive(register(str(tmp_path / "gone"))).asset("sales.people")
    assert [column.name for column in asset.columns] == ["stale"]
    assert "the exact schema could not be read" in asset.warnings[-1]


def test_storage_options_are_kept_as_secrets(mount_hive):
    config = mount_hive("thrift://127.0.0.1", storage={"s3.secret-access-key": "hunter2"}).adapter.config
    assert config.storage_options() == {"s3.secret-access-key": "hunter2"}
    assert "hunter2" not in repr(config)
