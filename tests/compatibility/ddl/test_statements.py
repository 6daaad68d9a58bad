import sqlite3

import pytest

from metagate.compatibility.ddl import apply_ddl
from metagate.compatibility.modes import Mode
from metagate.compatibility.tables import table_violations
from metagate.formats.sql_types import sqlite_type
from metagate.model.errors import InvalidArgument, Unimplemented
from metagate.v1.model_pb2 import Asset, Column

NAME = "lake.sales.orders"


def source(*columns: str, **facts) -> Asset:
    """Each column is `name|type|native type`, with a `!` at the end for NOT NULL."""
    parts = [(*one.rstrip("!").split("|"), not one.endswith("!")) for one in columns]
    made = [Column(name=name, type=kind, native_type=own, nullable=free) for name, kind, own, free in parts]
    return Asset(kind="table", columns=made, **facts)


HIVE = source(
    "id|int32|int",
    "comment|string|string",
    "seen|timestamp|timestamp",
    "home|struct<zip string,no int32>|struct<zip:string,no:int>",
    "items|list<struct<sku string>>|array<struct<sku:string>>",
    "day|string|string",
    format="parquet",
    partition_keys=["day"],
)
POSTGRES = source(
    "id|int32|integer!",
    "key|varchar(20)|character varying(20)",
    "seen|timestamptz|timestamp with time zone",
    "total|decimal|numeric",
    "tags|list<string>|text[]",
    "mood|string|public.mood",
    primary_key=["id"],
)
MYSQL = source(
    "id|int64|int(10) unsigned!",
    "paid|boolean|tinyint(1)!",
    "state|string|enum('new','done')",
    "seen|timestamp|datetime",
    primary_key=["id"],
)
BIGQUERY = source(
    "id|int64|INTEGER!",
    "total|decimal|NUMERIC",
    "seen|timestamptz|TIMESTAMP",
    "items|list<struct<date date,price float64,net decimal>>|"
    "ARRAY<STRUCT<date DATE, price FLOAT, net NUMERIC>>",
)
SQLITE = source("id|int64|INTEGER!", "note|string|TEXT", "total|float64|REAL")
SOURCES = {
    "hive": HIVE,
    "trino": HIVE,
    "postgresql": POSTGRES,
    "mysql": MYSQL,
    "bigquery": BIGQUERY,
    "sqlite": SQLITE,
}


def broken(dialect: str, text: str, *, stated: bool = True) -> str:
    """Under full: each field, with `<` for backward and `>` for forward."""
    proposal = apply_ddl(text, dialect if stated else "", NAME, SOURCES[dialect])
    if proposal is None:
        return "dropped"
    found = table_violations(Mode.FULL, proposal, [SOURCES[dialect]])
    return " ".join(one.field + "<>"[one.rule == "forward"] + "?" * one.unjudged for one in found)


WHOLE = {
    "hive": """CREATE EXTERNAL TABLE IF NOT EXISTS `sales`.`Orders` (ID INTEGER COMMENT 'it\\'s, (the) id',
        `comment` STRING, seen TIMESTAMP, home STRUCT<Zip: STRING, no: INT>, items ARRAY<STRUCT<sku:STRING>>)
        PARTITIONED BY (day STRING) STORED AS PARQUET TBLPROPERTIES ('a'='b')""",
    "trino": """CREATE TABLE hive.sales.orders (id integer, "comment" varchar, seen timestamp(3),
        home ROW(zip varchar, no integer), items array(ROW(sku varchar)), day varchar)
        WITH (format = 'PARQUET', partitioned_by = ARRAY['day'])""",
    "postgresql": """CREATE TABLE Orders (Id serial, key varchar(20) CHECK (key IS NOT NULL), seen timestamptz
        DEFAULT now(), total decimal REFERENCES other (a) ON DELETE SET NULL, tags text ARRAY, mood mood,
        CONSTRAINT pk PRIMARY KEY (id), UNIQUE (key))""",
    "mysql": """# dumped
        /*!40101 SET NAMES utf8 */; DROP TABLE IF EXISTS `orders`;
        CREATE TABLE `orders` (`id` INTEGER UNSIGNED AUTO_INCREMENT, paid BOOL NOT NULL DEFAULT 0,
        state ENUM('new', 'done') CHARACTER SET utf8 DEFAULT NULL, seen DATETIME ON UPDATE CURRENT_TIMESTAMP,
        PRIMARY KEY (`id`), KEY by_state (state)) ENGINE=InnoDB DEFAULT CHARSET=utf8""",
    "bigquery": """CREATE OR REPLACE TABLE `my-project.sales.orders` (id INT64 NOT NULL
        OPTIONS(description="a"),
        total DECIMAL, seen TIMESTAMP, items ARRAY<STRUCT<date DATE, price FLOAT64, net NUMERIC>>)
        PARTITION BY DATE(seen) CLUSTER BY id""",
    "sqlite": "CREATE TABLE [orders] (id INTEGER PRIMARY KEY AUTOINCREMENT, note CLOB, total DOUBLE)",
}


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("dialect", WHOLE)
def test_the_same_table_in_other_spellings_is_no_change(dialect, stated):
    def shape(asset: Asset) -> object:
        return [(one.name, one.type, one.nullable) for one in asset.columns], asset.partition_keys

    assert shape(apply_ddl(WHOLE[dialect], dialect * stated, NAME, SOURCES[dialect])) == shape(
        SOURCES[dialect]
    )
    assert broken(dialect, WHOLE[dialect], stated=stated) == ""


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize(
    ("dialect", "action", "expected"),
    [
        ("hive", "ADD COLUMNS (a INT COMMENT 'x', b MAP<STRING,INT>) CASCADE", ""),
        ("hive", "ADD COLUMNS a INT, lock STRING NOT NULL", "lock<"),
        ("hive", "DROP COLUMN id, comment", "id> comment>"),
        ("hive", "DROP COLUMNS IF EXISTS (id, absent, home.zip)", "id> home.zip>"),
        ("hive", "CHANGE id id BIGINT AFTER seen", "id>"),
        ("hive", "CHANGE COLUMN id order_id INT", "id>"),
        ("hive", "CHANGE COLUMN id TYPE SMALLINT", "id<"),
        ("hive", "CHANGE comment comment STRING COMMENT 'free text'", ""),
        ("hive", "REPLACE COLUMNS (id INT, comment STRING, seen TIMESTAMP)", "home> items>"),
        ("hive", "ALTER COLUMN items.element.sku TYPE INT", "items.sku< items.sku>"),
        ("hive", "ADD PARTITION FIELD id", "id< id>"),
        ("hive", "REPLACE PARTITION FIELD day WITH bucket(4, id)", "day< day>"),
        ("hive", "DROP IF EXISTS PARTITION (day='1'), PARTITION (day='2')", ""),
        ("hive", "SET TBLPROPERTIES ('comment' = 'a', b.c = 1)", ""),
        ("hive", "RENAME TO sales.old_orders", "dropped"),
        ("trino", "ADD COLUMN IF NOT EXISTS home.street varchar", ""),
        ("trino", "RENAME COLUMN home.zip TO code", "home.zip>"),
        ("trino", 'ALTER COLUMN "home".no SET DATA TYPE bigint', "home.no>"),
        ("trino", "SET PROPERTIES a = 1, partitioning = ARRAY['month(seen)']", "day< day>"),
        ("postgresql", "ADD a int8 NOT NULL DEFAULT 0, ADD b bigserial, ADD c jsonb", ""),
        ("postgresql", "ADD a int NOT NULL DEFAULT NULL", "a<"),
        ("postgresql", "ADD a int NOT NULL REFERENCES b ON DELETE SET DEFAULT", "a<"),
        ("postgresql", "ADD a int, ALTER a SET DEFAULT 0, ALTER a SET NOT NULL", ""),
        ("postgresql", "ADD a int GENERATED BY DEFAULT AS IDENTITY", ""),
        ("postgresql", "ADD a int NOT NULL DEFAULT 1, ALTER a DROP DEFAULT", ""),
        ("postgresql", "ADD cafe\u0301 int NOT NULL", "cafe\u0301<"),
        ("postgresql", "DROP key", "key>"),
        ("postgresql", "RENAME key TO code", "key>"),
        ("postgresql", "RENAME id TO code", "id>"),
        ("postgresql", "ALTER id TYPE int8 USING id::int8, ALTER seen SET NOT NULL", "id> seen<"),
        ("postgresql", "ALTER COLUMN id DROP NOT NULL, OWNER TO etl", "id>"),
        ("postgresql", "ALTER key TYPE citext", "key<? key>?"),
        ("postgresql", "ADD CONSTRAINT c PRIMARY KEY (key), DROP CONSTRAINT d", "key<"),
        ("postgresql", "SET SCHEMA archive", "dropped"),
        ("mysql", "MODIFY paid BOOLEAN, ALGORITHM=INPLACE", "paid>"),
        ("mysql", "MODIFY id INT UNSIGNED FIRST, ADD INDEX i (seen), DROP KEY k", ""),
        ("mysql", "CHANGE state state ENUM('new')", "state<"),
        ("mysql", "ENGINE=InnoDB /*!50100 PARTITION BY RANGE (YEAR(seen)) */", "seen< seen>"),
        ("mysql", "ADD a INT, RENAME old_orders", "dropped"),
        ("bigquery", "ALTER COLUMN id SET DATA TYPE NUMERIC", "id>"),
        ("bigquery", "ALTER COLUMN id SET OPTIONS (description = 'a'), DROP COLUMN IF EXISTS seen", "seen>"),
        ("sqlite", "ADD COLUMN anything", ""),
    ],
)
def test_an_alteration_is_applied_to_the_present_columns(dialect, action, expected, stated):
    assert broken(dialect, f"ALTER TABLE orders {action}", stated=stated) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DROP TABLE IF EXISTS other, sales.orders CASCADE", "dropped"),
        ("DROP SCHEMA sales CASCADE", "dropped"),
        ("ALTER SCHEMA sales RENAME TO old", "dropped"),
        ("RENAME TABLE orders TO a, a TO orders", ""),
        ("DROP TABLE lake__sales.orders", "dropped"),
        ("DROP TABLE archive.orders; ALTER TABLE orders ADD a int", ""),
        ("SET search_path TO archive; DROP TABLE orders; ALTER TABLE sales.orders ADD a int", ""),
        ("SET search_path TO archive, sales; DROP TABLE orders", "dropped"),
        ("ALTER TABLE orders ADD a int;\r\n-- migrate:down\r\nDROP TABLE orders;", ""),
        (
            "-- +goose Up\nALTER TABLE orders DROP key;\n-- +goose Down\nALTER TABLE orders ADD key text",
            "key>",
        ),
        (
            """\ufeffBEGIN; -- DROP TABLE orders;
            CREATE TABLE log AS SELECT * FROM orders; ALTER TABLE other FROBNICATE;
            CREATE FUNCTION f() RETURNS int AS $$ SELECT 1; $$ LANGUAGE sql;
            ALTER TABLE ONLY orders ADD a text; UPDATE orders SET a = 'x; DROP TABLE orders';
            CREATE UNIQUE INDEX i ON orders (a); GRANT SELECT ON orders TO bi; DROP INDEX j;
            ALTER TABLE orders DROP total; COMMIT;""",
            "total>",
        ),
    ],
)
def test_a_migration_counts_by_its_net_effect_on_the_one_table(text, expected):
    assert broken("postgresql", text) == expected


def test_a_rebuilt_table_comes_out_as_sqlite_itself_makes_it():
    text = """PRAGMA foreign_keys=off;
        CREATE TABLE fresh (id INT, code TEXT PRIMARY KEY, "odd, name" VARCHAR(3) NOT NULL DEFAULT 'x', gone);
        INSERT INTO fresh (id) SELECT id FROM orders; DROP TABLE orders; ALTER TABLE fresh RENAME TO orders;
        ALTER TABLE orders DROP COLUMN gone; ALTER TABLE orders RENAME id TO number;"""
    database = sqlite3.connect(":memory:")
    database.executescript(f"CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT, total REAL); {text}")
    real = [
        (row[1], str(sqlite_type(row[2])), not row[3])
        for row in database.execute("PRAGMA table_info(orders)")
    ]
    database.close()
    assert [(one.name, one.type, one.nullable) for one in apply_ddl(text, "", NAME, SQLITE).columns] == real


@pytest.mark.parametrize(
    "text",
    [
        "ALTER TABLE orders FROBNICATE",
        "ALTER TABLE orders INHERIT parent",
        "ALTER TABLE orders SET TBLPROPERTIES ('avro.schema.url' = 'x')",
        "ALTER TABLE orders ADD a int; DO $$ BEGIN EXECUTE 'DROP TABLE ' || 'x'; END $$",
        "ALTER TABLE orders ADD a int; CALL migrate()",
        "ALTER TABLE orders ADD a int;\n\\i more.sql",
        "ALTER TABLE orders ADD a int; DROP TABLE ${table}",
        "ALTER TABLE orders ADD a int; DROP TYPE mood CASCADE",
        "ALTER TYPE mood RENAME VALUE 'a' TO 'b'",
        "ALTER TABLE orders DROP key; ROLLBACK",
        "CREATE OR REPLACE VIEW orders AS SELECT 1 AS id",
        "CREATE TABLE orders (LIKE other)",
        "CREATE TABLE orders (a int) INHERITS (other)",
        "DROP TABLE orders; ALTER TABLE other RENAME TO orders",
        "DROP TABLE orders; SELECT 1 INTO orders",
        "CREATE TEMP TABLE orders (a int)",
        "DROP TABLE a.sales.orders; CREATE TABLE b.sales.orders (id int)",
    ],
)
def test_a_statement_whose_effect_cannot_be_told_is_never_passed(text):
    with pytest.raises(Unimplemented, match=r"line \d of the SQL: the effect of .* cannot be told"):
        apply_ddl(text, "postgres", NAME, POSTGRES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no CREATE, ALTER or DROP"),
        ("DROP TABLE archive.orders", "it names 'archive.orders'"),
        ("ALTER TABLE orders DROP absent", "no column 'absent'"),
        ('ALTER TABLE orders DROP "KEY"', "no column 'KEY'"),
        ("ALTER TABLE orders ADD id int", "already has"),
        ("ALTER TABLE orders ADD a", "expected a type"),
        ("ALTER TABLE orders ADD a int NOT NUL", "expected NULL"),
        ("ALTER TABLE orders ADD a int DROP key", "expected a comma"),
        ("ALTER TABLE other ADD a int\nDROP TABLE orders", "line 2 of the SQL: a semicolon is missing"),
        ("CREATE TABLE orders (a int", r"\) is missing"),
        ("ALTER TABLE orders ADD a text DEFAULT 'x", "not closed"),
        ("ALTR TABLE orders DROP key", "expected a statement"),
        ("DROP TABEL orders", "such as TABLE"),
        pytest.param(" " * 1_000_001, "too many characters", id="long"),
    ],
)
def test_wrong_sql_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        apply_ddl(text, "postgres", NAME, POSTGRES)


def test_a_new_table_can_be_created_but_not_altered():
    made = apply_ddl("CREATE TABLE orders (a int NOT NULL DEFAULT 1 + 2)", "", NAME, None)
    assert (made.name, dict(made.properties)) == (NAME, {"default.a": "1 + 2"})
    assert apply_ddl("CREATE VIEW orders AS SELECT 1", "", NAME, None).warnings
    with pytest.raises(InvalidArgument, match="there is no table"):
        apply_ddl("ALTER TABLE orders ADD a int", "", NAME, None)


@pytest.mark.parametrize("dialect", WHOLE)
def test_sql_that_is_cut_short_or_lacks_a_word_raises_only_our_errors(dialect):
    words, refused = WHOLE[dialect].split(" "), 0
    for at in range(len(words)):
        for kept in (words[:at], words[:at] + words[at + 1 :]):
            try:
                apply_ddl(" ".join(kept), dialect, NAME, SOURCES[dialect])
            except (InvalidArgument, Unimplemented):
                refused += 1
    assert refused
