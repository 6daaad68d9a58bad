"""What Hive and Glue must agree on when they list partitions, against their fakes."""

import pytest

from metagate.adapters import Call, PartitionQuery
from metagate.formats.partition_filter import read_partition_filter
from metagate.model.errors import Unimplemented

PROVIDER = "spark.sql.sources.provider"
VALUES = ["ab", "ab  ", "abc ", "b   "]


@pytest.fixture(params=["hive", "glue"])
def listed(request):
    """`listed(parameters, text)` makes a table with a `char(4)` key, and gives the values that match."""

    def hive(parameters):
        fake = request.getfixturevalue("fake_metastore")
        fake.add_table("d", "t", partition_keys=[("c", "char(4)")], parameters=parameters)
        fake.add_partitions("d", "t", [(value,) for value in VALUES])
        return request.getfixturevalue("mount_hive")(fake.uri).adapter

    def glue(parameters):
        fake = request.getfixturevalue("fake_glue")
        fake.add_table("d", "t", PartitionKeys=[{"Name": "c", "Type": "char(4)"}], Parameters=parameters)
        fake.script["GetPartitions"].append({"Partitions": [{"Values": [value]} for value in VALUES]})
        return request.getfixturevalue("glue_adapter")(fake.url)

    def run(parameters, text=""):
        adapter = {"hive": hive, "glue": glue}[request.param](parameters)
        condition = read_partition_filter(text, {"c": "char(4)"}) if text else None
        page = adapter.list_partitions(("d", "t"), PartitionQuery(["c"], condition, 10, ""), Call(30))
        if request.param == "glue":
            assert "Expression" not in request.getfixturevalue("fake_glue").requests[-1].arguments
        return [partition.values[0] for partition in page.partitions]

    return run


@pytest.mark.parametrize(
    "parameters",
    [
        {"table_type": "ICEBERG"},
        {"table_type": "delta"},
        {PROVIDER: "delta", "spark.sql.partitionProvider": "catalog"},
        {PROVIDER: "parquet"},
        {"projection.enabled": "TRUE"},
    ],
)
def test_partitions_that_are_kept_elsewhere_are_unimplemented(listed, parameters):
    with pytest.raises(Unimplemented):
        listed(parameters)


@pytest.mark.parametrize(
    "parameters",
    [
        {PROVIDER: "hudi"},
        {PROVIDER: "org.apache.hudi"},
        {PROVIDER: "parquet", "spark.sql.partitionProvider": "catalog"},
        {"projection.enabled": "false"},
    ],
)
def test_partitions_that_the_catalog_holds_are_listed(listed, parameters):
    assert listed(parameters) == VALUES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c = 'ab'", VALUES[:2]),
        ("c = 'ab '", VALUES[:2]),
        ("c <= 'ab'", VALUES[:2]),
        ("c <> 'ab'", VALUES[2:]),
        ("c IN ('abc', 'b')", VALUES[2:]),
        ("c = ' ab'", []),
    ],
)
def test_a_char_key_ignores_its_padding(listed, text, expected):
    assert listed({}, text) == expected
