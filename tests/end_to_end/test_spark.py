"""Real Spark, whose metastore is Metagate, in front of a real Hive Metastore and Glue (moto).

A start of Spark is slow, so there are two for all: `spark` on a plain listener as the user `ann`, and `job`
on an enforcing one as `reports`.
"""

import hashlib
from contextlib import ExitStack
from datetime import date

import pytest

from metagate.client import (
    Client,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    make_principal,
)
from metagate.v1.model_pb2 import Asset
from metagate.v1.registration_pb2 import Dependency, Registration
from tests.servers.glue import glue_client
from tests.servers.processes import eventually
from tests.servers.spark import Spark, SparkError
from tests.servers.spark_tap import Tap
from tests.servers.thrift_client import thrift_addresses

pytestmark = pytest.mark.real

POLICY = """
classifiers: [{tag: pii, columns: "*mail*"}]
rules:
  - {id: ann, effect: allow, actions: [select, insert, create, alter, drop], resource: "*.spark_*",
     principals: user:ann}
  - {id: boards, effect: allow, actions: describe, resource: bi, principals: user:ann}
  - {id: own-location, effect: allow, actions: govern, resource: lake.spark_shop.found, principals: user:ann}
  - {id: log, effect: allow, actions: [select, insert], resource: lake.spark_logs, principals: user:reports}
  - {id: one-way-in, effect: deny, actions: describe, resource: lake.spark_views, principals: "*"}
  - {id: people, effect: allow, actions: select, resource: "*.spark_*.people",
     principals: [user:reports, group:support]}
  - {id: look, effect: allow, actions: describe, resource: lake.spark_shop.people, principals: group:guests}
  - {id: pii, effect: mask, mask: hash, tag: pii, principals: "*"}
  - {id: card, effect: mask, mask: last4, columns: [card, "a.b", "c`d", "${e}"], principals: "*"}
  - {id: born, effect: mask, mask: year, columns: born, principals: "*"}
  - {id: seen, effect: mask, mask: nullify, columns: seen, principals: "*"}
  - {id: no-team, effect: deny, actions: select, columns: team, principals: "*"}
  - {id: own-team, effect: filter, resource: "lake.spark_shop.people", principals: group:support,
     where: "team = :team AND card LIKE '4%'"}
  - {id: odd, effect: allow, actions: select, resource: aws.spark_raw.odd, principals: group:support}
  - {id: odd-rows, effect: filter, resource: aws.spark_raw.odd, principals: "*", where: '"x.y" = :team'}
"""
SUPPORT = make_principal("sam", groups=["support"], attributes={"team": "red"})
PARQUET = {
    "InputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
    "OutputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
    "SerdeInfo": {"SerializationLibrary": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"},
}
ODD_COLUMNS = ["a.b", "c`d", "${e}", "email", "x.y", "*"]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def write_parquet(folder, **columns):
    import pyarrow.parquet

    folder.mkdir(parents=True)
    pyarrow.parquet.write_table(pyarrow.table(columns), folder / "0.parquet")
    return f"file:{folder}"


@pytest.fixture(scope="module")
def glue(moto_url, tmp_path_factory):
    folder, client = tmp_path_factory.mktemp("glue"), glue_client(moto_url)

    def stored(location, columns):
        listed = [{"Name": name, "Type": kind} for name, kind in columns.items()]
        return {**PARQUET, "Location": location, "Columns": listed}

    def add(name, location, columns, **fields):
        table = {"Name": name, "TableType": "EXTERNAL_TABLE", "StorageDescriptor": stored(location, columns)}
        client.create_table(DatabaseName="spark_raw", TableInput=table | fields)

    client.create_database(DatabaseInput={"Name": "spark_raw"})
    clicks = {"order_id": "bigint", "page": "string"}
    add("clicks", (folder / "clicks").as_uri(), clicks, PartitionKeys=[{"Name": "day", "Type": "string"}])
    for day, order, page in [("monday", 1, "home"), ("tuesday", 2, "cart"), ("friday", 3, "help")]:
        location = write_parquet(folder / "clicks" / f"day={day}", order_id=[order], page=[page])
        partition = {"Values": [day], "StorageDescriptor": stored(location, clicks)}
        client.create_partition(DatabaseName="spark_raw", TableName="clicks", PartitionInput=partition)
    location = write_parquet(folder / "people", id=[7], email=["g@example.com"])
    add("people", location, {"id": "bigint", "email": "string"})
    add("odd", folder.as_uri(), dict.fromkeys(ODD_COLUMNS, "string"))
    text = "SELECT `clicks`.`page` FROM `spark_raw`.`clicks`"
    add(
        "pages",
        "",
        {"page": "string"},
        TableType="VIRTUAL_VIEW",
        ViewOriginalText=text,
        ViewExpandedText=text,
    )
    yield client
    client.delete_database(Name="spark_raw")


@pytest.fixture(scope="module")
def lake(metastore, tmp_path_factory):
    from hmsclient.genthrift.hive_metastore import ttypes

    folder = tmp_path_factory.mktemp("lake")

    def stored(location, columns):
        return ttypes.StorageDescriptor(
            cols=[ttypes.FieldSchema(*column) for column in columns.items()],
            location=location,
            inputFormat=PARQUET["InputFormat"],
            outputFormat=PARQUET["OutputFormat"],
            serdeInfo=ttypes.SerDeInfo(None, PARQUET["SerdeInfo"]["SerializationLibrary"], {}),
        )

    def table(name, sd, keys=()):
        kind = {"tableType": "EXTERNAL_TABLE", "parameters": {"EXTERNAL": "TRUE"}}
        return ttypes.Table(name, "spark_shop", sd=sd, partitionKeys=list(keys), **kind)

    with metastore.client() as client:
        client.create_database(ttypes.Database("spark_shop"))
        orders = {"id": "bigint", "item": "string"}
        keys = [ttypes.FieldSchema("region", "string")]
        client.create_table(table("orders", stored((folder / "orders").as_uri(), orders), keys))
        for region, order, item in [("north", 1, "tea"), ("south", 2, "jam"), ("west", 3, "rye")]:
            location = write_parquet(folder / "orders" / f"region={region}", id=[order], item=[item])
            partition = ttypes.Partition([region], "spark_shop", "orders", sd=stored(location, orders))
            client.add_partitions([partition])
        location = write_parquet(
            folder / "people",
            id=[1, 2, 3, 4],
            email=["a@example.com", "b@example.com", "c@example.com", None],
            card=["4111111111111234", "4111111111115678", "5500000000000004", "42"],
            born=[date(1990, 5, 17)] * 4,
            team=["red", "blue", "red", "red"],
        )
        columns = {"id": "bigint", "email": "string", "card": "string", "born": "date", "seen": "timestamp"}
        client.create_table(table("people", stored(location, columns | {"team": "string"})))
    yield metastore
    with metastore.client() as client:
        for database in client.get_databases("spark_*"):
            client.drop_database(database, True, True)


@pytest.fixture(scope="module")
def taps(metastore, moto_url):
    with Tap(metastore.ports["plain"]) as hive, Tap(int(moto_url.rpartition(":")[2])) as glue:
        yield {"hive": hive, "glue": glue}


@pytest.fixture(scope="module")
def gateway(serve_for_module, lake, glue, taps):
    mounts = {
        "lake": {
            "adapter": "hive",
            "uri": f"thrift://127.0.0.1:{taps['hive'].port}",
            "timeout": "60s",
            "guard": True,
        },
        "other": {"adapter": "hive", "uri": lake.uri, "timeout": "60s"},
        "aws": {
            "adapter": "glue",
            "region": "eu-west-1",
            "endpoint_url": f"http://127.0.0.1:{taps['glue'].port}",
            "lake_formation_tags": False,
            "timeout": "60s",
        },
    }
    listeners = [{"address": "127.0.0.1:0"}, {"address": "127.0.0.1:0", "enforcing": True}]
    return serve_for_module(
        mounts, POLICY, settings={"thrift": {"unprefixed": "lake", "listeners": listeners}}
    )


@pytest.fixture(scope="module")
def sparks(gateway, tmp_path_factory):
    addresses = thrift_addresses(gateway)
    with ExitStack() as stack:
        started = []
        for address, user in zip(addresses, ["ann", "reports"], strict=True):
            started.append(Spark(tmp_path_factory.mktemp(user), f"thrift://{address}", user))
            stack.callback(started[-1].stop)
        yield started


@pytest.fixture
def spark(sparks):
    return sparks[0]


@pytest.fixture
def job(sparks):
    return sparks[1]


@pytest.fixture
def read(job, gateway):
    """The rows of `read_table` as dicts. `source` and `then` are Python, run beside Spark."""

    def call(name, principal=SUPPORT, source="None", then=".collect()", **options):
        frame = f"read_table(spark, connect(address), principal, name, source={source}, **options)"
        result = job.evaluate(
            frame + then,
            address=gateway.address,
            principal=principal,
            name=name,
            options={"unprefixed": "lake"} | options,
        )
        return [row.asDict() for row in result] if then.endswith(".collect()") else result

    return call


@pytest.fixture
def set_in_job(job):
    changed = []

    def change(name, value):
        changed.append(name)
        job.evaluate("spark.conf.set(name, value)", name=name, value=value)

    yield change
    for name in changed:
        job.evaluate("spark.conf.unset(name)", name=name)


def column(rows, position=0):
    return sorted(row[position] for row in rows)


def test_spark_lists_the_databases_and_tables_of_every_mount(spark):
    databases = column(spark.sql("SHOW DATABASES"))
    assert {"spark_shop", "other__spark_shop", "aws__spark_raw"} <= set(databases)
    assert column(spark.sql("SHOW DATABASES LIKE 'aws__*'")) == ["aws__spark_raw"]
    assert {"orders", "people"} <= set(column(spark.sql("SHOW TABLES IN spark_shop"), 1))
    assert column(spark.sql("SHOW TABLES IN aws__spark_raw LIKE 'c*|pa*'"), 1) == ["clicks", "pages"]
    assert column(spark.sql("SHOW VIEWS IN aws__spark_raw"), 1) == ["pages"]
    assert column(spark.sql("SHOW USER FUNCTIONS")) == []
    assert "Invalid method name" not in spark.process.output()


def test_spark_describes_tables_and_their_partitions(spark):
    described = {row[0]: row[1] for row in spark.sql("DESCRIBE EXTENDED aws__spark_raw.clicks")}
    assert (described["order_id"], described["Database"]) == ("bigint", "aws__spark_raw")
    assert spark.sql("DESCRIBE DATABASE aws__spark_raw")
    assert "PARTITIONED BY (region)" in spark.sql("SHOW CREATE TABLE spark_shop.orders")[0][0]
    assert len(spark.sql("SHOW PARTITIONS spark_shop.orders")) == 3
    assert spark.sql("SHOW PARTITIONS aws__spark_raw.clicks PARTITION (day = 'friday')") == [("day=friday",)]
    assert spark.sql("DESCRIBE EXTENDED aws__spark_raw.clicks PARTITION (day = 'friday')")


def test_spark_joins_a_hive_table_with_a_glue_table(spark):
    joined = spark.sql("SELECT item, page FROM spark_shop.orders JOIN aws__spark_raw.clicks ON id = order_id")
    assert sorted(joined) == [("jam", "cart"), ("rye", "help"), ("tea", "home")]


@pytest.mark.parametrize(
    ("source", "query", "wanted", "unwanted"),
    [
        ("hive", "SELECT id FROM spark_shop.orders WHERE region = 'south'", b"south", b"north"),
        ("glue", "SELECT order_id FROM aws__spark_raw.clicks WHERE day = 'tuesday'", b"tuesday", b"monday"),
        ("hive", "SELECT id FROM spark_shop.orders WHERE region IN ('south', 'x')", b"south", b"north"),
        ("glue", "SELECT order_id FROM aws__spark_raw.clicks WHERE day > 'sunday'", b"sunday", b"monday"),
    ],
)
def test_the_source_itself_prunes_partitions(spark, taps, source, query, wanted, unwanted):
    taps[source].clear()
    assert spark.sql(query) == [(2,)]
    assert wanted in taps[source].requests
    assert unwanted not in taps[source].replies


def test_spark_creates_fills_renames_and_drops_a_table(spark, lake, gateway):
    def in_hive():
        with lake.client() as client:
            return {"draft", "final"}.intersection(client.get_all_tables("spark_shop"))

    with Client(gateway.address) as client:
        spark.sql("CREATE TABLE spark_shop.draft (id INT, Note STRING) USING parquet")
        spark.sql("INSERT INTO spark_shop.draft VALUES (1, 'one')")
        assert in_hive() == {"draft"}
        assert [c.name for c in client.get_asset("lake.spark_shop.draft").asset.columns] == ["id", "Note"]

        spark.sql("ALTER TABLE spark_shop.draft RENAME TO spark_shop.final")
        assert in_hive() == {"final"}
        assert spark.sql("SELECT * FROM spark_shop.final") == [(1, "one")]
        with pytest.raises(NotFound):
            client.get_asset("lake.spark_shop.draft")

    spark.sql("DROP TABLE spark_shop.final", "DROP TABLE IF EXISTS spark_shop.final")
    assert in_hive() == set()


@pytest.mark.parametrize(
    ("table", "layout"),
    [
        ("spark_shop.native", "(id INT, day STRING) USING parquet PARTITIONED BY (day)"),
        ("other__spark_shop.serde", "(id INT) PARTITIONED BY (day STRING) STORED AS TEXTFILE"),
    ],
)
def test_spark_fills_and_alters_a_partitioned_table(spark, table, layout):
    spark.sql(
        f"CREATE TABLE {table} {layout}",
        "SET hive.exec.dynamic.partition.mode = nonstrict",
        f"INSERT INTO {table} VALUES (1, 'a'), (2, 'b')",
        f"INSERT OVERWRITE {table} PARTITION (day = 'a') VALUES (3)",
        f"ALTER TABLE {table} ADD PARTITION (day = 'c') PARTITION (day = 'd')",
        f"ALTER TABLE {table} DROP PARTITION (day = 'c')",
        f"ALTER TABLE {table} PARTITION (day = 'b') RENAME TO PARTITION (day = 'e')",
        f"ALTER TABLE {table} ADD COLUMNS (note STRING)",
        f"ALTER TABLE {table} SET TBLPROPERTIES ('team' = 'red')",
        f"ANALYZE TABLE {table} PARTITION (day) COMPUTE STATISTICS NOSCAN",
    )
    assert column(spark.sql(f"SHOW PARTITIONS {table}")) == ["day=a", "day=d", "day=e"]
    assert sorted(spark.sql(f"SELECT * FROM {table}")) == [(2, None, "e"), (3, None, "a")]
    assert spark.sql(f"TRUNCATE TABLE {table}", f"SELECT * FROM {table}") == []
    spark.sql(f"DROP TABLE {table}")


def test_sparks_drop_of_a_table_that_a_dashboard_reads_is_refused_naming_the_dashboard(spark, gateway):
    table = "spark_shop.takings"
    spark.sql(f"CREATE TABLE {table} USING parquet AS SELECT 5 AS Total")
    dashboard = Asset(name="bi.revenue", kind="dashboard", declared_owner="group:finance")
    with Client(gateway.address) as client:
        client.register_assets([Registration(asset=dashboard, reads=[Dependency(name=f"lake.{table}")])])
        for statement in (f"DROP TABLE {table}", f"ALTER TABLE {table} RENAME TO spark_shop.old_takings"):
            with pytest.raises(SparkError, match=r"mode full.*Fix: .*bi\.revenue \(group:finance\)"):
                spark.sql(statement)
        assert spark.sql(f"ALTER TABLE {table} ADD COLUMNS (tip INT)", f"SELECT * FROM {table}") == [
            (5, None)
        ]

        client.check_change(f"lake.{table}", drop=True, override_reason="The dashboard has moved")
    assert spark.sql(f"DROP TABLE {table}", "SHOW TABLES IN spark_shop LIKE 'takings'") == []


def create_database(lake, name):
    return f"CREATE DATABASE {name} LOCATION 'file:{lake.folder}/warehouse/{name}.db'"


def test_a_database_in_sparks_own_warehouse_needs_govern(spark):
    with pytest.raises(SparkError, match="needs govern"):
        spark.sql("CREATE DATABASE spark_elsewhere")


def test_spark_makes_a_database_and_a_table_from_a_query(spark, lake):
    spark.sql(
        create_database(lake, "spark_new"),
        "ALTER DATABASE spark_new SET DBPROPERTIES ('team' = 'red')",
        "CREATE TABLE spark_new.copy AS SELECT page FROM aws__spark_raw.clicks",
        "ANALYZE TABLE spark_new.copy COMPUTE STATISTICS FOR ALL COLUMNS",
    )
    with lake.client() as client:
        assert client.get_table("spark_new", "copy").parameters["spark.sql.statistics.numRows"] == "3"
        spark.sql("DROP DATABASE spark_new CASCADE")
        assert "spark_new" not in client.get_all_databases()


def test_spark_recovers_partitions_from_folders(spark, tmp_path):
    write_parquet(tmp_path / "day=a", id=[1])
    assert spark.sql(
        f"CREATE TABLE spark_shop.found (id BIGINT, day STRING) USING parquet PARTITIONED BY (day) "
        f"LOCATION '{tmp_path.as_uri()}'",
        "MSCK REPAIR TABLE spark_shop.found",
        "SELECT * FROM spark_shop.found",
    ) == [(1, "a")]


def test_a_view_in_a_prefixed_mount_reads_that_mounts_tables(spark):
    assert column(spark.sql("SELECT * FROM aws__spark_raw.pages")) == ["cart", "help", "home"]


def test_spark_reads_views_that_it_made_in_a_prefixed_mount(spark, lake):
    spark.sql(
        create_database(lake, "other__spark_views"),
        "CREATE TABLE other__spark_views.numbers AS SELECT 1 AS id",
        "CREATE VIEW other__spark_views.qualified AS SELECT id FROM other__spark_views.numbers",
        "USE other__spark_views",
        "CREATE VIEW bare AS SELECT id FROM numbers",
        "USE default",
    )
    assert spark.sql("SELECT * FROM other__spark_views.qualified, other__spark_views.bare") == [(1, 1)]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE aws__spark_raw.fresh (id INT) USING parquet LOCATION '{}'",
        "ALTER TABLE aws__spark_raw.clicks ADD PARTITION (day = 'sunday')",
        "DROP TABLE aws__spark_raw.clicks",
    ],
)
def test_a_write_to_glue_is_refused_with_the_reason(spark, glue, statement, tmp_path):
    with pytest.raises(SparkError, match="read-only"):
        spark.sql(statement.format(tmp_path.as_uri()))
    assert len(glue.get_tables(DatabaseName="spark_raw")["TableList"]) == 4
    assert len(glue.get_partitions(DatabaseName="spark_raw", TableName="clicks")["Partitions"]) == 3


@pytest.mark.parametrize("table", ["spark_shop.people", "aws__spark_raw.people"])
def test_a_plain_listener_refuses_a_masked_table_with_the_reason(spark, table):
    with pytest.raises(SparkError, match="masks"):
        spark.sql(f"SELECT id FROM {table}")


@pytest.mark.parametrize("table", ["spark_shop.orders", "aws__spark_raw.clicks"])
def test_a_user_without_a_grant_sees_neither_table(job, table):
    assert column(job.sql(f"SHOW TABLES IN {table.partition('.')[0]}"), 1) == ["people"]
    with pytest.raises(SparkError, match="TABLE_OR_VIEW_NOT_FOUND"):
        job.sql(f"SELECT * FROM {table}")


def test_a_user_who_may_only_select_cannot_change_a_table(job):
    with pytest.raises(SparkError, match="needs drop"):
        job.sql("DROP TABLE spark_shop.people")


def test_filling_a_table_needs_no_right_to_alter_it(spark, job, lake):
    spark.sql(create_database(lake, "spark_logs"))
    layouts = {"native": "USING parquet PARTITIONED BY (day)", "serde": "STORED AS TEXTFILE"}
    for name, layout in layouts.items():
        table = f"spark_logs.{name}"
        spark.sql(f"CREATE TABLE {table} (id INT, day STRING) {layout}")
        assert job.sql(f"INSERT INTO {table} VALUES (1, 'a')", f"SELECT * FROM {table}") == [(1, "a")]


def test_a_withdrawn_grant_reaches_a_running_session(spark, gateway):
    def tables():
        return column(spark.sql("SHOW TABLES IN aws__spark_raw"), 1)

    rule = "  - {id: gone, effect: deny, actions: describe, resource: aws.spark_raw.clicks, principals: '*'}"
    spark.sql("SELECT * FROM aws__spark_raw.clicks")
    gateway.write_policy(POLICY + rule)
    try:
        eventually(lambda: "clicks" not in tables())
        with pytest.raises(SparkError, match="TABLE_OR_VIEW_NOT_FOUND"):
            spark.sql("SELECT * FROM aws__spark_raw.clicks")
    finally:
        gateway.write_policy(POLICY)
        eventually(lambda: "clicks" in tables())


def test_read_table_filters_on_stored_values_and_then_masks(read):
    same = {"born": date(1990, 1, 1), "seen": None}
    assert read("lake.spark_shop.people") == [
        {"id": 1, "email": sha256("a@example.com"), "card": "****1234", **same},
        {"id": 4, "email": None, "card": "****", **same},
    ]


def test_read_table_keeps_the_types_and_order_of_sparks_columns(read, job):
    stored = job.evaluate("spark.table('spark_shop.people').drop('team').dtypes")
    assert read("lake.spark_shop.people", then=".dtypes") == stored


def test_read_table_finds_a_table_of_a_prefixed_mount(read):
    assert read("AWS.spark_raw.People") == [{"id": 7, "email": sha256("g@example.com")}]


def test_read_table_takes_the_name_of_another_table(read):
    assert len(read("lake.spark_shop.people", source="'other__spark_shop.people'", unprefixed=None)) == 2


def test_a_later_condition_sees_neither_clear_values_nor_denied_columns(read):
    assert read("lake.spark_shop.people", then=".where(\"people.card LIKE '4%'\").collect()") == []
    with pytest.raises(SparkError, match="UNRESOLVED_COLUMN"):
        read("lake.spark_shop.people", then=".where(\"team = 'red'\").collect()")


def odd_rows(*teams, names=("a.b", "c`d", "${e}", "EMail", "x.y", "*", "extra")):
    """Python for a DataFrame with one row per team, whose values never pass through Spark's parser."""
    values = ", ".join(
        f"('123456', 'abcdef', 'secret', 'm', CAST(X'{team.encode().hex()}' AS STRING), 'star', 'more')"
        for team in teams
    )
    return f"spark.sql({'VALUES ' + values!r}).toDF(*{names!r})"


@pytest.mark.parametrize("case_sensitive", ["false", "true"])
def test_read_table_copes_with_awkward_names_and_leaves_out_unknown_columns(read, set_in_job, case_sensitive):
    set_in_job("spark.sql.caseSensitive", case_sensitive)
    values = ["****3456", "****cdef", None, sha256("m"), "red", "star"]
    assert read("aws.spark_raw.odd", source=odd_rows("red", "blue")) == [
        dict(zip(ODD_COLUMNS, values, strict=True))
    ]


@pytest.mark.parametrize("substitute", ["true", "false"])
def test_an_attribute_stays_text(read, set_in_job, substitute):
    set_in_job("spark.sql.variable.substitute", substitute)
    set_in_job("team", "red")
    teams = ["${team}", "red' OR '' = '\\"]
    for team in teams:
        principal = make_principal(groups=["support"], attributes={"team": team})
        rows = read("aws.spark_raw.odd", principal, source=odd_rows("red", *teams))
        assert [row["x.y"] for row in rows] == [team]


@pytest.mark.parametrize("setting", ["escapedStringLiterals", "quotedRegexColumnNames"])
def test_read_table_refuses_a_setting_under_which_spark_would_misread(read, set_in_job, setting):
    set_in_job(f"spark.sql.parser.{setting}", "true")
    with pytest.raises(FailedPrecondition, match=setting):
        read("lake.spark_shop.people")


def test_read_table_refuses_rows_that_lack_a_column_or_hold_it_twice(read):
    with pytest.raises(FailedPrecondition, match="'email', and Spark's table has none"):
        read("aws.spark_raw.people", source="spark.range(1)")
    with pytest.raises(FailedPrecondition, match="'email', and Spark's table has 2"):
        read("aws.spark_raw.people", source="spark.sql('SELECT 1 id, 2 Email, 3 EMAIL')")


def test_read_table_raises_the_clients_errors(read):
    with pytest.raises(NotFound):
        read("lake.spark_shop.orders")
    with pytest.raises(PermissionDenied):
        read("lake.spark_shop.people", make_principal(groups=["guests"]))
    with pytest.raises(FailedPrecondition, match="has no columns"):
        read("lake.spark_shop", make_principal("ann"))


def test_read_table_refuses_a_name_that_spark_could_take_for_another_mounts(read):
    with pytest.raises(InvalidArgument, match="another mount's"):
        read("lake.spark_shop.people", separator="_")
