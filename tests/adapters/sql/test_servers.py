"""The SQL adapter on PostgreSQL and MariaDB."""

import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from sqlalchemy import Engine, event, make_url

from metagate.adapters import Call, Case, ForeignKey, NotFound, Unavailable
from metagate.adapters.sql import SqlAdapter
from metagate.model.errors import Cancelled
from tests.servers.processes import eventually, free_port

pytestmark = pytest.mark.real
only_postgres = pytest.mark.parametrize("source", ["postgres"], indirect=True)
only_mariadb = pytest.mark.parametrize("source", ["mariadb"], indirect=True)


class Source:
    """A fresh database with an adapter on it."""

    def __init__(self, server, cleanup):
        self.server = server
        self._cleanup = cleanup
        self.url = server.create_database()
        self.database = self.url.rpartition("/")[2]
        self.is_postgres = self.url.startswith("postgres")
        self.schema = "public" if self.is_postgres else self.database
        self.adapter = self.mount(self.url)

    def mount(self, url):
        return self._cleanup.enter_context(closing(SqlAdapter(SqlAdapter.config_class(url=url))))

    def mount_as_new_user(self, password):
        account = self.url.split("//")[1].split("@")[0]
        return self.mount(self.url.replace(account, f"{self.database}:{password}"))

    def run(self, *statements):
        with self.server.connect(self.url) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def quote(self, name):
        mark = '"' if self.is_postgres else "`"
        return mark + name.replace(mark, mark * 2) + mark

    def get(self, name, call=None):
        return self.adapter.get_asset((self.schema, name), call or Call(20))

    def children(self, *path):
        return dict(self.adapter.list_children(path, Call(20)).children)

    def scan(self):
        return {path[1]: asset for path, asset in self.adapter.scan((self.schema,), Call(20))}

    def types(self, declared):
        self.run(f"CREATE TABLE typed ({', '.join(f'c{n} {text}' for n, text in enumerate(declared))})")
        return dict(zip(declared, self.get("typed").columns, strict=True))


@pytest.fixture(params=["postgres", "mariadb"])
def source(request):
    with ExitStack() as cleanup:
        yield Source(request.getfixturevalue(request.param), cleanup)


def test_system_schemas_and_sequences_are_left_out(source):
    source.run("CREATE TABLE t (a int)", "CREATE VIEW v AS SELECT a FROM t", "CREATE SEQUENCE s")
    schemas = source.children()
    assert schemas[source.schema] == "namespace"
    assert not schemas.keys() & {"information_schema", "pg_catalog", "pg_toast", "mysql", "sys"}
    assert source.children(source.schema) == {"t": "table", "v": "view"}
    assert source.children(source.schema, "t") == {}


def test_only_the_exact_name_is_found(source):
    longest = "n" * 63
    source.run("CREATE TABLE orders (a int)", f"CREATE TABLE {longest} (a int)", "CREATE SEQUENCE s")
    assert source.adapter.case is Case.SENSITIVE
    names = ["Orders", "orders ", "ordérs", "order_", "%", "🙂", longest + "n", "n" * 4000, "s", "' OR ''='"]
    paths = [(source.schema, name) for name in names] + [(name,) for name in names]
    paths += [(source.schema.upper(), "orders"), (source.schema, "orders", "a"), ("information_schema",)]
    paths += [("pg_catalog", "pg_class"), ("mysql", "user"), ("INFORMATION_SCHEMA", "TABLES")]
    for path in paths:
        for method in (source.adapter.get_asset, source.adapter.list_children):
            with pytest.raises(NotFound):
                method(path, Call(20))


def test_awkward_names_stay_data(source):
    names = ['a"b', "a`b", "it's; --", "a.b c", "100%s", ":name", "back\\slash", "Été", "été", "注文"]
    schema = f'{source.database}\'s "100%".x'
    source.run(f"CREATE SCHEMA {source.quote(schema)}")
    for name in map(source.quote, names):
        source.run(f"CREATE TABLE {source.quote(schema)}.{name} ({name} int PRIMARY KEY)")
    assert source.children(schema) == dict.fromkeys(names, "table")
    for name in names:
        table = source.adapter.get_asset((schema, name), Call(20))
        assert [column.name for column in table.columns] == table.primary_key == [name]


def test_keys_keep_their_order_and_cross_schemas(source):
    other = f"{source.database}_other"
    parent = f"{other}.{source.quote('Parent.1')}"
    source.run(
        f"CREATE SCHEMA {other}",
        f"CREATE TABLE {parent} (a int, b int, PRIMARY KEY (b, a))",
        f"""CREATE TABLE child (x int, y int, up int, PRIMARY KEY (y, x),
            CONSTRAINT one FOREIGN KEY (y, x) REFERENCES {parent} (b, a))""",
    )
    child = source.get("child")
    assert [column.nullable for column in child.columns] == [False, False, True]
    assert child.primary_key == ["y", "x"]
    assert list(child.foreign_keys) == [
        ForeignKey(columns=["y", "x"], target=f'{other}."Parent.1"', target_columns=["b", "a"])
    ]


def test_comments_and_view_sql_are_read(source):
    if source.is_postgres:
        source.run(
            "CREATE TABLE t (a int)", "COMMENT ON TABLE t IS 'Käufe'", "COMMENT ON COLUMN t.a IS 'a''s'"
        )
    else:
        source.run("CREATE TABLE t (a int COMMENT 'a''s') COMMENT 'Käufe'")
    source.run("CREATE VIEW v AS SELECT a FROM t")
    table, view = source.get("t"), source.get("v")
    assert (table.comment, table.columns[0].comment, table.view_sql) == ("Käufe", "a's", "")
    assert (view.kind, view.comment, view.columns[0].type) == ("view", "", "int32")
    assert source.run(view.view_sql) in ([], ())


def test_a_change_is_seen_by_the_next_call(source):
    source.run("CREATE TABLE t (a int)")
    source.get("t")
    source.run("ALTER TABLE t ADD b int", "ALTER TABLE t DROP a")
    assert [column.name for column in source.get("t").columns] == ["b"]


def test_every_plain_scheme_works(source):
    for scheme in (
        ("postgres", "postgresql") if source.is_postgres else ("mysql", "mariadb", "mariadb+pymysql")
    ):
        adapter = source.mount(f"{scheme}://{source.url.split('://')[1]}")
        assert adapter.get_asset((source.schema,), Call(20)).kind == "namespace"


def test_errors_give_the_cause_and_never_the_password(source):
    password = source.server.password
    causes = {
        source.url.replace(f":{source.server.port}/", f":{free_port()}/"): "Connection refused",
        source.url.replace(password, password + "x"): "the login was refused",
        source.url + "_gone": "no database of the name",
    }
    for url, cause in causes.items():
        with pytest.raises(Unavailable, match=cause) as caught:
            source.mount(url).list_children((), Call(20))
        assert password not in "".join(traceback.format_exception(caught.value))


def test_pooled_connections_survive_a_restart(source):
    source.run("CREATE TABLE t (a int)")
    with ThreadPoolExecutor(4) as threads:
        before = list(threads.map(source.get, ["t"] * 20))
        source.server.stop()
        source.server.start()
        assert list(threads.map(source.get, ["t"] * 20)) == before


@pytest.mark.parametrize("pooled", [False, True], ids=["connecting", "querying"])
@pytest.mark.parametrize("cancel", [False, True], ids=["deadline", "cancellation"])
def test_the_thread_comes_back_from_a_frozen_server(source, pooled, cancel):
    source.run("CREATE TABLE t (a int)")
    if pooled:
        source.get("t")
    with ThreadPoolExecutor() as threads, source.server.frozen():
        call = Call(200 if cancel else 0.5)
        stuck = threads.submit(source.get, "t", call)
        if cancel:
            with pytest.raises(TimeoutError):
                stuck.result(0.5)
            call.cancel()
        assert type(stuck.exception(20)) is (Cancelled if cancel else Unavailable)
    assert source.get("t").kind == "table"
    eventually(lambda: "metagate-sql-connect" not in [thread.name for thread in threading.enumerate()])


def test_calls_that_end_at_any_moment_do_not_harm_the_others(source):
    source.run("CREATE TABLE t (a int)")

    def hurried_then_patient(number):
        with suppress(Unavailable):
            source.get("t", Call(number / 2000))
        return source.get("t").kind

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(hurried_then_patient, range(1, 60))) == {"table"}


@only_postgres
@pytest.mark.parametrize("change", ["ALTER TABLE t ADD COLUMN z int", "LOCK TABLE v", "DROP TABLE t CASCADE"])
def test_a_lock_on_a_table_costs_only_the_sql_of_its_views(source, change):
    source.run("CREATE TABLE t (a int)", "CREATE VIEW v AS SELECT a FROM t", "CREATE VIEW free AS SELECT 1")
    with source.server.connect(source.url) as holder, holder.transaction(force_rollback=True):
        holder.execute(change)
        assert source.children("public") == {"t": "table", "v": "view", "free": "view"}
        view = source.get("v")
        assert (view.view_sql, [column.name for column in view.columns]) == ("", ["a"])
        assert "holds a lock" in view.warnings[0]
        assert source.get("t").columns
        assert source.get("free").view_sql
    assert source.get("v").view_sql
    assert not source.get("v").warnings


@only_mariadb
def test_a_locked_mariadb_table_and_its_view_are_still_read(source):
    source.run("CREATE TABLE t (a int)", "CREATE VIEW v AS SELECT a FROM t")
    with source.server.connect(source.url) as holder, holder.cursor() as cursor:
        cursor.execute("LOCK TABLES t WRITE")
        assert source.get("t").columns
        assert source.get("v").view_sql


@pytest.mark.parametrize("password", ["password", "authentication", "denied"])
def test_a_refused_login_reads_the_same_whatever_the_password(source, password):
    with pytest.raises(Unavailable) as raised:
        source.mount_as_new_user(password).list_children((), Call(20))
    assert str(raised.value) == (
        "cannot read the database: the login was refused; check the user and password in the URL"
    )


def test_an_unknown_database_that_is_named_like_the_password_does_not_give_it_away(source):
    password = make_url(source.url).password
    with pytest.raises(Unavailable) as raised:
        source.mount(f"{source.url.rpartition('/')[0]}/{password}").list_children((), Call(20))
    assert str(raised.value) == "cannot read the database: the server has no database of the name in the URL"


@only_postgres
def test_a_query_blocked_on_a_lock_ends_on_both_sides(source):
    source.run("CREATE TABLE t (a int)", "CREATE VIEW v AS SELECT a FROM t")
    waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
    with ThreadPoolExecutor() as threads, source.server.connect(source.url) as holder, holder.transaction():
        holder.execute("LOCK TABLE pg_description")
        call = Call(3)
        stuck = threads.submit(source.get, "v", call)
        eventually(lambda: source.run(waiting))
        call.cancel()
        assert isinstance(stuck.exception(20), Cancelled | Unavailable)
        eventually(lambda: not source.run(waiting))


@only_postgres
def test_postgres_types_are_translated(source):
    source.run(
        "CREATE EXTENSION citext; CREATE EXTENSION hstore",
        "CREATE TYPE mood AS ENUM ('ok')",
        "CREATE DOMAIN price AS numeric(9,2); CREATE DOMAIN cost AS price; CREATE DOMAIN codes AS char(2)[]",
        'CREATE TYPE address AS ("post code" varchar(8), moods mood[], spot point)',
        "CREATE TYPE public.date AS RANGE (subtype = integer)",
    )
    expected = {
        "bool": "boolean",
        "int2": "int16",
        "serial": "int32",
        "int8": "int64",
        "real": "float32",
        "float": "float64",
        "numeric": "decimal",
        "numeric(12)": "decimal(12,0)",
        "numeric(5,-2)": "decimal",
        "text": "string",
        "varchar": "string",
        "varchar(9)": "varchar(9)",
        "char": "char(1)",
        "bytea": "binary",
        "date": "date",
        "time": "time",
        "timestamp": "timestamp",
        "timestamp(0)": "timestamp(0)",
        "timestamptz(3)": "timestamptz(3)",
        "interval day to second(2)": "interval",
        "uuid": "uuid",
        "jsonb": "json",
        "inet": "string",
        "varchar(3)[]": "list<varchar(3)>",
        "int[][]": "list<int32>",
        "mood": "string",
        "cost": "decimal(9,2)",
        "cost[]": "list<decimal(9,2)>",
        "codes": "list<char(2)>",
        "address[]": 'list<struct<"post code" varchar(8),moods list<string>,spot unknown>>',
        "citext": "string",
        "hstore": "map<string,string>",
        "timetz": "unknown",
        "tsvector": "unknown",
        "public.date": "unknown",
    }
    columns = source.types(expected)
    assert {declared: column.type for declared, column in columns.items()} == expected
    assert columns["timestamptz(3)"].native_type == "timestamp(3) with time zone"
    assert columns["cost[]"].native_type == "public.cost[]"


@only_postgres
def test_partitioned_foreign_and_materialized_relations_are_read(source):
    source.run("""
        CREATE TABLE events (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day, id);
        CREATE TABLE events_rest PARTITION OF events DEFAULT;
        CREATE TABLE notes (id int, day date, FOREIGN KEY (id, day) REFERENCES events)
            PARTITION BY LIST ((id % 2));
        CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM events;
        CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER far FOREIGN DATA WRAPPER nothing;
        CREATE FOREIGN TABLE remote (a int) SERVER far;
    """)
    tables = dict.fromkeys(["events", "events_rest", "notes", "remote"], "table")
    assert source.children("public") == tables | {"totals": "view"}
    assert source.get("events").partition_keys == ["day", "id"]
    assert source.get("notes").partition_keys == []
    assert [key.target for key in source.get("notes").foreign_keys] == ["public.events"]
    assert source.get("totals").view_sql.endswith("FROM public.events")
    assert source.get("remote").columns[0].type == "int32"


@only_postgres
def test_a_postgres_user_needs_no_grants(source):
    source.run(
        "CREATE SCHEMA hr; CREATE TYPE hr.mood AS ENUM (); CREATE TABLE hr.t (a hr.mood PRIMARY KEY)",
        f"CREATE VIEW hr.v AS SELECT a FROM hr.t; CREATE USER {source.database} PASSWORD 'p@ss/1'",
    )
    adapter = source.mount_as_new_user("p%40ss%2F1")
    for path in (("hr", "t"), ("hr", "v")):
        assert adapter.get_asset(path, Call(20)) == source.adapter.get_asset(path, Call(20))


@only_mariadb
def test_mariadb_types_are_translated(source):
    expected = {
        "boolean": "boolean",
        "bit(1)": "boolean",
        "bit(9)": "binary",
        "tinyint": "int8",
        "tinyint unsigned": "int16",
        "smallint unsigned": "int32",
        "mediumint unsigned": "int32",
        "int(1)": "int32",
        "int zerofill": "int64",
        "bigint": "int64",
        "bigint unsigned": "decimal(20,0)",
        "float(7,2)": "float32",
        "double unsigned": "float64",
        "decimal": "decimal(10,0)",
        "decimal(9,2) unsigned": "decimal(9,2)",
        "varchar(9)": "varchar(9)",
        "char(0)": "string",
        "mediumtext": "string",
        "enum('int unsigned (1)','b')": "string",
        "set('a')": "string",
        "varbinary(4)": "binary",
        "year": "int16",
        "time": "time",
        "datetime": "timestamp",
        "datetime(6)": "timestamp(6)",
        "timestamp(3)": "timestamptz(3)",
        "uuid": "uuid",
        "json": "string",
        "point": "geography",
    }
    columns = source.types(expected)
    assert {declared: column.type for declared, column in columns.items()} == expected
    assert columns["bigint unsigned"].native_type == "bigint(20) unsigned"


@only_mariadb
def test_mariadb_partition_keys_are_read_when_they_are_plain_columns(source):
    source.run(
        "CREATE TABLE plain (`a,``b` int, Day date) PARTITION BY KEY (day, `a,``b`) PARTITIONS 2",
        "CREATE TABLE computed (day date) WITH SYSTEM VERSIONING PARTITION BY HASH (year(day))",
    )
    assert source.get("plain").partition_keys == ["Day", "a,`b"]
    assert source.get("computed").partition_keys == []


@only_mariadb
def test_a_broken_view_is_listed_and_carries_a_warning(source):
    source.run("CREATE TABLE t (a int)", "CREATE VIEW v AS SELECT a FROM t", "DROP TABLE t")
    assert source.children(source.schema) == {"v": "view"}
    view = source.get("v")
    assert not view.columns
    assert "refers to something missing" in view.warnings[0]


@only_mariadb
def test_a_mariadb_user_needs_select_and_show_view(source):
    user = f"{source.database}@'127.0.0.1'"
    source.run(
        "CREATE TABLE t (a int PRIMARY KEY, up int REFERENCES t (a))",
        "CREATE VIEW v AS SELECT a FROM t",
        f"GRANT SELECT, SHOW VIEW ON {source.database}.* TO {user} IDENTIFIED BY 'p@ss/1'",
    )
    adapter = source.mount_as_new_user("p%40ss%2F1")
    assert source.get("t").foreign_keys
    for name in ("t", "v"):
        assert adapter.get_asset((source.schema, name), Call(20)) == source.get(name)


def test_a_scan_gives_what_getting_does_in_as_many_queries_however_many_tables(source):
    def add(number):
        source.run(
            f"CREATE TABLE parent{number} (a int, b int, PRIMARY KEY (b, a))",
            f"CREATE TABLE child{number} (x int, y int NOT NULL, z{number} text,"
            f" FOREIGN KEY (y, x) REFERENCES parent{number} (b, a))",
            f"CREATE TABLE parted{number} (k{number} int) PARTITION BY HASH (k{number})",
            f"CREATE VIEW view{number} AS SELECT z{number} FROM child{number}",
        )

    def count_queries():
        queries = []

        def note(_connection, _cursor, statement, *_):
            queries.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        try:
            source.scan()
        finally:
            event.remove(Engine, "before_cursor_execute", note)
        return len(queries)

    add(0)
    few = count_queries()
    for number in range(1, 6):
        add(number)
    source.run(f"CREATE TABLE {source.quote('Parent0')} (other int)")
    assert count_queries() == few
    assert source.scan() == {name: source.get(name) for name in source.children(source.schema)}
    assert (source.schema, "view5") in dict(source.adapter.scan((), Call(60)))


@only_postgres
def test_a_lock_costs_a_scan_only_the_sql_of_the_views_behind_it(source):
    source.run("CREATE TABLE busy (a int)", "CREATE VIEW blocked AS SELECT a FROM busy")
    source.run(*(f"CREATE VIEW free{number} AS SELECT {number} AS a" for number in range(120)))
    with source.server.connect(source.url) as other, other.transaction():
        other.execute("LOCK TABLE busy")
        scanned = source.scan()
    assert [name for name, asset in scanned.items() if asset.warnings] == ["blocked"]
    assert all(str(number) in scanned[f"free{number}"].view_sql for number in range(120))


@only_mariadb
def test_a_broken_view_does_not_end_a_scan(source):
    source.run("CREATE TABLE t (a int)", "CREATE TABLE gone (a int)", "CREATE VIEW v AS SELECT a FROM gone")
    source.run("DROP TABLE gone")
    assert {name: bool(asset.warnings) for name, asset in source.scan().items()} == {"t": False, "v": True}
