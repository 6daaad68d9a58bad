import base64
import json
import random

import pytest

from metagate.adapters.metastore import StoredColumn, StoredTable, read_table, table_kind

STAND_IN = StoredColumn("col", "array<string>", "from deserializer")
LAZY = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
AVRO = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
PARQUET = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"
LITERAL = json.dumps({"type": "record", "name": "R", "fields": [{"name": "userId", "type": "long"}]})
PROVIDER = "spark.sql.sources.provider"
SCHEMA = "spark.sql.sources.schema"


def stored(**types):
    return [StoredColumn(name, text) for name, text in types.items()]


def spark(provider=None, **types):
    fields = [{"name": name, "type": node, "nullable": False} for name, node in types.items()]
    return {SCHEMA: json.dumps({"type": "struct", "fields": fields})} | (
        {PROVIDER: provider} if provider else {}
    )


def trino_view(prefix="Presto View", **definition):
    return f"/* {prefix}: {base64.b64encode(json.dumps(definition).encode()).decode()} */"


def columns(asset):
    return [(column.name, column.type) for column in asset.columns]


def test_a_plain_table_keeps_its_comments_native_types_and_parameters():
    asset = read_table(
        StoredTable(
            columns=[StoredColumn("id", "BIGINT", "the key"), StoredColumn("b", "int", "from deserializer")],
            partition_keys=[StoredColumn("day", "date", "load day")],
            parameters={"comment": "Orders", "numRows": "3"},
            location="hdfs://lake/orders",
            serde_parameters={"path": "ignored"},
        )
    )
    assert [(c.name, c.native_type, c.nullable, c.comment) for c in asset.columns] == [
        ("id", "BIGINT", True, "the key"),
        ("b", "int", True, ""),
        ("day", "date", True, "load day"),
    ]
    assert (asset.comment, asset.location, asset.properties["numRows"]) == (
        "Orders",
        "hdfs://lake/orders",
        "3",
    )
    assert not asset.warnings


@pytest.mark.parametrize(
    ("table_type", "parameters", "kind"),
    [
        ("MANAGED_TABLE", {}, "table"),
        (None, None, "table"),
        ("virtual_view", {}, "view"),
        ("MATERIALIZED_VIEW", {}, "view"),
        ("", {"presto_view": "true"}, "view"),
    ],
)
def test_the_kind_follows_the_table_type(table_type, parameters, kind):
    assert table_kind(table_type, parameters) == kind


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"serde": "org.apache.hadoop.hive.ql.io.orc.OrcSerde"}, "orc"),
        ({"serde": LAZY, "input_format": "org.apache.hadoop.mapred.SequenceFileInputFormat"}, "sequencefile"),
        ({"serde": LAZY, "parameters": {"table_type": "iceberg"}}, "iceberg"),
        ({"parameters": {"storage_handler": "io.delta.hive.DeltaStorageHandler"}}, "delta"),
        ({"serde": PARQUET, "input_format": "org.apache.hudi.hadoop.HoodieParquetInputFormat"}, "hudi"),
        ({"serde": PARQUET, "parameters": {PROVIDER: "hive", "classification": "csv"}}, "parquet"),
        ({"serde": LAZY, "parameters": {PROVIDER: "com.databricks.spark.avro"}}, "avro"),
        ({"serde": LAZY, "parameters": {PROVIDER: "JDBC"}}, "jdbc"),
        ({"serde": LAZY, "parameters": {PROVIDER: "com.example.Source"}}, ""),
        ({"serde": LAZY, "table_type": "VIRTUAL_VIEW"}, ""),
    ],
)
def test_the_format_is_taken_from_the_most_telling_mark(table, expected):
    assert read_table(StoredTable(**table)).format == expected


@pytest.mark.parametrize(("serde_parameters", "expected"), [({"PATH": "s3://real"}, "s3://real"), ({}, "")])
def test_a_placeholder_is_never_the_location(serde_parameters, expected):
    table = StoredTable(location="s3://lake/t-__PLACEHOLDER__", serde_parameters=serde_parameters)
    assert read_table(table).location == expected


@pytest.mark.parametrize("provider", [None, "parquet"])
def test_spark_gives_the_case_of_columns_fields_and_partition_keys(provider):
    address = {"type": "struct", "fields": [{"name": "zipCode", "type": "string"}]}
    asset = read_table(
        StoredTable(
            columns=stored(shipto="struct<zipcode:string>"),
            partition_keys=stored(loadday="date"),
            parameters=spark(provider, loadDay="date", shipTo=address),
        )
    )
    assert columns(asset) == [("shipTo", "struct<zipCode string>"), ("loadDay", "date")]
    assert asset.partition_keys == ["loadDay"]
    assert not asset.columns[0].nullable


@pytest.mark.parametrize("provider", [None, "parquet"])
@pytest.mark.parametrize("first", [STAND_IN, StoredColumn("id", "bigint")])
def test_a_column_added_through_hive_is_not_hidden_by_sparks_older_schema(provider, first):
    table = StoredTable(columns=[first, *stored(email="string")], parameters=spark(provider, Id="long"))
    assert columns(read_table(table)) == [("Id", "int64"), ("email", "string")]


@pytest.mark.parametrize("provider", [None, "parquet"])
def test_a_type_changed_through_hive_wins_over_sparks_older_one(provider):
    contact = {"type": "struct", "fields": [{"name": "city", "type": "string"}]}
    table = StoredTable(
        columns=stored(a="struct<city:string,email:string>"), parameters=spark(provider, A=contact)
    )
    assert columns(read_table(table)) == [("A", "struct<city string,email string>")]


@pytest.mark.parametrize(("provider", "expected"), [(None, ["id"]), ("parquet", ["id", "gone"])])
def test_a_column_dropped_through_hive_stays_only_where_spark_still_reads_it(provider, expected):
    table = StoredTable(columns=stored(id="bigint"), parameters=spark(provider, id="long", gone="long"))
    assert [column.name for column in read_table(table).columns] == expected


def test_sparks_partition_columns_count_when_the_catalog_holds_none():
    keys = {f"{SCHEMA}.numPartCols": "1", f"{SCHEMA}.partCol.0": "Day"}
    asset = read_table(
        StoredTable(columns=[STAND_IN], parameters=spark("delta", Day="date", at="timestamp") | keys)
    )
    assert columns(asset) == [("at", "timestamptz"), ("Day", "date")]
    assert asset.partition_keys == ["Day"]


def test_a_spark_view_has_its_text_and_the_schema_behind_its_stand_in():
    table = StoredTable(
        table_type="VIRTUAL_VIEW", columns=[STAND_IN], parameters=spark(N="long"), view_text="SELECT 1L AS N"
    )
    asset = read_table(table)
    assert (asset.kind, asset.view_sql, columns(asset)) == ("view", "SELECT 1L AS N", [("N", "int64")])


@pytest.mark.parametrize("column", [STAND_IN, StoredColumn("dummy", "string")])
def test_a_real_column_that_looks_like_a_stand_in_is_kept(column):
    assert [found.name for found in read_table(StoredTable(columns=[column])).columns] == [column.name]


@pytest.mark.parametrize("prefix", ["Presto View", "Presto Materialized View"])
def test_a_trino_view_is_read_from_its_encoded_text(prefix):
    declared = [{"name": "at", "type": "timestamp(3) with time zone", "comment": "when"}]
    asset = read_table(
        StoredTable(
            table_type="VIRTUAL_VIEW",
            columns=stored(dummy="string"),
            parameters={"comment": prefix},
            view_text=trino_view(prefix, originalSql="SELECT now() at", columns=declared).replace("=", ""),
        )
    )
    assert (asset.view_sql, asset.comment, asset.columns[0].comment) == ("SELECT now() at", "", "when")
    assert columns(asset) == [("at", "timestamptz(3)")]


def test_a_materialized_view_without_encoded_columns_uses_the_stored_ones():
    text = trino_view("Presto Materialized View", originalSql="SELECT 1 n", comment="Counts")
    asset = read_table(StoredTable(table_type="MATERIALIZED_VIEW", columns=stored(n="int"), view_text=text))
    assert (asset.view_sql, asset.comment, columns(asset)) == ("SELECT 1 n", "Counts", [("n", "int32")])


@pytest.mark.parametrize(("serde", "expected"), [(AVRO, "userId"), (PARQUET, "old")])
def test_an_avro_literal_outranks_stored_columns_only_under_the_avro_serde(serde, expected):
    table = StoredTable(columns=stored(old="int"), serde=serde, parameters={"avro.schema.literal": LITERAL})
    assert [column.name for column in read_table(table).columns] == [expected]


def test_an_iceberg_column_that_is_required_is_not_nullable():
    column = StoredColumn("id", "bigint", parameters={"iceberg.field.optional": "false"})
    assert not read_table(StoredTable(columns=[column])).columns[0].nullable


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"columns": [STAND_IN], "parameters": {f"{SCHEMA}.numParts": "9" * 15}}, "Spark schema"),
        ({"columns": [STAND_IN], "parameters": {SCHEMA: "{"}}, "Spark schema"),
        ({"columns": [STAND_IN], "parameters": {PROVIDER: "delta"}}, "delta table's own files"),
        ({"serde": AVRO, "parameters": {"avro.schema.literal": "{"}}, "avro.schema.literal"),
        ({"serde": AVRO, "parameters": {"avro.schema.literal": "none", "avro.schema.url": "s3://a"}}, ".url"),
        ({"columns": stored(dummy="string"), "view_text": "/* Presto View: é */"}, "encoded definition"),
    ],
)
def test_a_schema_that_cannot_be_read_gives_a_warning_and_no_stand_in(table, words):
    asset = read_table(StoredTable(**table))
    assert (list(asset.columns), asset.view_sql) == ([], "")
    (warning,) = asset.warnings
    assert words in warning


def test_a_warning_names_no_column():
    (warning,) = read_table(StoredTable(columns=stored(salary="strng"))).warnings
    assert "salary" not in warning


def test_properties_hold_no_schema_column_statistics_or_partition_values():
    withheld = [
        *(SCHEMA, f"{SCHEMA}.part.0", "spark.sql.statistics.colStats.salary.max", "view.query.out.col.0"),
        *("avro.schema.literal", "COLUMN_STATS_ACCURATE", "columns.types", "current-schema"),
        *("flink.schema.0.name", "projection.region.values"),
    ]
    kept = {"spark.sql.statistics.numRows": "3", "projection.enabled": "true"}
    assert read_table(StoredTable(parameters=dict.fromkeys(withheld, "salary") | kept)).properties == kept


def test_damaged_content_never_raises_and_every_partition_key_is_a_column():
    generator = random.Random(3)
    view = trino_view(originalSql="SELECT 1", columns=[{"name": "a", "type": "row(b bigint)"}])
    texts = [
        LITERAL,
        spark(A="long", b="date")[SCHEMA],
        view,
        AVRO,
        "delta",
        "VIRTUAL_VIEW",
        "1",
        "-1",
        "a",
        "A",
    ]
    keys = [SCHEMA, PROVIDER, "avro.schema.literal", "comment", "table_type", "presto_view", "path"]
    keys += [f"{SCHEMA}.{key}" for key in ("numParts", "part.0", "numPartCols", "partCol.0")]

    def text():
        whole = generator.choice(texts)
        cut = generator.randrange(len(whole))
        damaged = whole[:cut] + generator.choice(["", "\ud800", '"', "[", "\x00"]) + whole[cut + 1 :]
        return generator.choice([whole, whole, damaged, None])

    def some_columns():
        return generator.sample([STAND_IN, *(StoredColumn(text(), text(), text(), None) for _ in "ab")], 2)

    for _ in range(1500):
        asset = read_table(
            StoredTable(
                columns=some_columns(),
                partition_keys=generator.choice([None, some_columns()]),
                parameters={key: text() for key in generator.sample(keys, 5)},
                serde_parameters={key: text() for key in generator.sample(keys, 1)},
                **{key: text() for key in ("table_type", "location", "serde", "view_text", "comment")},
            )
        )
        assert set(asset.partition_keys) <= {column.name for column in asset.columns}
