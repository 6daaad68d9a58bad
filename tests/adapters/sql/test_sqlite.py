import pickle
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pydantic import ValidationError
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from metagate.adapters import Call, Case, ForeignKey, NotFound, SourceRefused, Unavailable
from metagate.adapters.sql import SqlAdapter
from metagate.model.errors import Cancelled
from metagate.model.names import fold


def configure(url, folder="."):
    return SqlAdapter.config_class.model_validate({"url": url}, context={"folder": folder})


def run(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


@pytest.fixture
def shop(tmp_path):
    def create(script):
        run(tmp_path / "shop.db", script)
        return SqlAdapter(configure("sqlite:///shop.db", tmp_path))

    return create


def get(adapter, name):
    return adapter.get_asset(("main", name), Call(10))


def children(adapter, *path):
    return dict(adapter.list_children(path, Call(10)).children)


def test_listings_show_the_sources_spelling_and_no_system_tables(shop):
    adapter = shop("""
        CREATE TABLE Orders (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE TABLE sqlitefan (a);
        CREATE VIEW Recent AS SELECT * FROM orders; CREATE INDEX by_id ON orders (id);
    """)
    assert adapter.case is Case.INSENSITIVE
    assert children(adapter) == {"main": "namespace"}
    assert children(adapter, "main") == {"Orders": "table", "sqlitefan": "table", "Recent": "view"}
    assert children(adapter, "main", "orders") == {}
    assert adapter.get_asset(("main",), Call(10)).kind == "namespace"


@pytest.mark.parametrize(
    "path", [("temp",), ("other", "t"), ("main", "%"), ("main", "sqlite_master"), ("main", "t", "a")]
)
def test_a_name_that_does_not_exist_is_not_found(shop, path):
    adapter = shop("CREATE TABLE t (a)")
    for method in (adapter.get_asset, adapter.list_children):
        with pytest.raises(NotFound):
            method(path, Call(10))


@pytest.mark.parametrize(
    ("declared", "canonical"),
    [
        ("INTEGER", "int64"),
        ("tinyint(1)", "int64"),
        ("UNSIGNED BIG INT", "int64"),
        ("REAL", "float64"),
        ("double precision", "float64"),
        ("DECIMAL ( 12 , 2 )", "decimal(12,2)"),
        ("NUMERIC(7)", "decimal(7,0)"),
        ("NUMERIC", "decimal"),
        ("DECIMAL(2,9)", "decimal"),
        ("VarChar(40)", "varchar(40)"),
        ("VARCHAR", "string"),
        ("VARCHAR(-1)", "string"),
        ("CHAR(2)", "char(2)"),
        ("LONGTEXT", "string"),
        ("BLOB", "binary"),
        ("BOOLEAN", "boolean"),
        ("DATE", "date"),
        ("DATETIME", "timestamp"),
        ("TIMESTAMP(3)", "timestamp(3)"),
        ("JSON", "json"),
        ("POINT", "unknown"),
        ("whatever I like", "unknown"),
        ("", "unknown"),
    ],
)
def test_a_declared_type_is_translated_and_kept(shop, declared, canonical):
    (column,) = get(shop(f"CREATE TABLE t (a {declared})"), "t").columns
    assert (column.type, column.native_type) == (canonical, declared)


@pytest.mark.parametrize(
    ("definition", "nullable"),
    [
        ("(a TEXT NOT NULL)", False),
        ("(a INTEGER PRIMARY KEY)", False),
        ("(a TEXT PRIMARY KEY) WITHOUT ROWID", False),
        ("(a TEXT PRIMARY KEY)", True),
        ("(a INTEGER PRIMARY KEY DESC)", True),
        ("(a INTEGER, b INTEGER, PRIMARY KEY (a, b))", True),
    ],
)
def test_a_column_is_nullable_unless_sqlite_enforces_otherwise(shop, definition, nullable):
    assert get(shop(f"CREATE TABLE t {definition}"), "t").columns[0].nullable is nullable


def test_keys_keep_their_order_and_name_their_targets_as_declared(shop):
    adapter = shop("""
        CREATE TABLE "Parent.1" (A, B, Code UNIQUE, PRIMARY KEY (b, a));
        CREATE TABLE child (x, y, z REFERENCES "PARENT.1" (CODE), twice AS (x * 2),
            FOREIGN KEY (Y, X) REFERENCES "parent.1");
    """)
    assert get(adapter, "parent.1").primary_key == ["B", "A"]
    child = get(adapter, "child")
    assert [column.name for column in child.columns] == ["x", "y", "z", "twice"]
    assert list(child.foreign_keys) == [
        ForeignKey(columns=["z"], target='main."Parent.1"', target_columns=["Code"]),
        ForeignKey(columns=["y", "x"], target='main."Parent.1"', target_columns=["B", "A"]),
    ]


@pytest.mark.parametrize("name", ['a"b', "it's; --", "a.b c", "100%s", ":name?", "ÉTÉ", "ΟΔΟΣ", "注文🙂"])
def test_awkward_names_stay_data(shop, name):
    quoted = '"' + name.replace('"', '""') + '"'
    adapter = shop(f"CREATE TABLE {quoted} ({quoted} TEXT)")
    assert children(adapter, "main") == {name: "table"}
    assert get(adapter, fold(name)).columns[0].name == name


def test_an_asset_is_named_as_its_table_is_spelled(shop):
    assert get(shop("CREATE TABLE Orders (a)"), "orders").name == "Orders"


def test_names_that_fold_alike_are_refused_until_case_counts(shop):
    adapter = shop('CREATE TABLE "É" (upper); CREATE TABLE "é" (lower); CREATE TABLE Orders (a)')
    with pytest.raises(SourceRefused, match="case: sensitive"):
        get(adapter, "é")
    adapter.case = Case.SENSITIVE
    assert [get(adapter, name).columns[0].name for name in ("É", "é", "Orders")] == ["upper", "lower", "a"]
    with pytest.raises(NotFound):
        get(adapter, "orders")


def test_a_foreign_key_finds_its_target_as_sqlite_does(shop):
    adapter = shop("""
        CREATE TABLE "Éa" (x); CREATE TABLE "éa" ("Üb", "üb"); CREATE TABLE t (a REFERENCES "éA" ("üB"))
    """)
    assert list(get(adapter, "t").foreign_keys) == [
        ForeignKey(columns=["a"], target="main.éa", target_columns=["üb"])
    ]


def test_a_view_gives_its_query_alone(shop):
    view = get(
        shop('CREATE TABLE t (a INT); CREATE VIEW "x as y" /* as */ (b) as SELECT a AS c FROM t'), "x as y"
    )
    assert (view.kind, view.view_sql) == ("view", "SELECT a AS c FROM t")
    assert [(column.name, column.type) for column in view.columns] == [("b", "int64")]


def test_a_broken_view_is_listed_and_says_what_is_wrong(shop):
    adapter = shop("CREATE TABLE t (a); CREATE VIEW v AS SELECT a FROM t; DROP TABLE t")
    assert children(adapter, "main") == {"v": "view"}
    view = get(adapter, "v")
    assert (list(view.columns), view.view_sql) == ([], "SELECT a FROM t")
    assert "no such table" in view.warnings[0]


def test_a_replaced_file_is_read_afresh(shop, tmp_path):
    adapter = shop("CREATE TABLE t (old)")
    get(adapter, "t")
    run(tmp_path / "next.db", "CREATE TABLE t (new)")
    (tmp_path / "next.db").replace(tmp_path / "shop.db")
    assert get(adapter, "t").columns[0].name == "new"


@pytest.mark.parametrize("url", ["sqlite:///shop.db", "sqlite:///file:shop.db?uri=true&mode=rwc"])
def test_a_missing_file_is_unavailable_until_someone_else_creates_it(tmp_path, url):
    folder = tmp_path / "odd ?#%41 é"
    folder.mkdir()
    adapter = SqlAdapter(pickle.loads(pickle.dumps(configure(url, folder))))
    with pytest.raises(Unavailable, match=r"é/shop\.db: unable to open"):
        children(adapter)
    assert list(tmp_path.rglob("*")) == [folder]
    run(folder / "shop.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
    assert children(adapter, "main") == {"t": "table"}


def test_a_file_that_is_no_database_is_unavailable(tmp_path):
    (tmp_path / "shop.db").write_text("id,name\n" * 100)
    with pytest.raises(Unavailable, match="not a database"):
        children(SqlAdapter(configure(f"sqlite:///{tmp_path}/shop.db")))


def test_a_lock_is_waited_for_until_the_call_ends(shop, tmp_path):
    adapter = shop("CREATE TABLE t (a)")
    with ThreadPoolExecutor() as threads, closing(sqlite3.connect(tmp_path / "shop.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        call = Call(60)
        abandoned = threads.submit(adapter.list_children, (), call)
        patient = threads.submit(children, adapter, "main")
        with pytest.raises(Unavailable, match="no answer within"):
            adapter.list_children((), Call(0.2))
        call.cancel()
        assert isinstance(abandoned.exception(20), Cancelled)
        writer.rollback()
        assert patient.result(20) == {"t": "table"}


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("shop.db", "write it like"),
        ("postgresql://me:hunter2/shop", "write it like"),
        ("postgresql://me:p@hunter2@127.0.0.1/shop", "%40"),
        ("postgresql://me:p@hunter2/x@127.0.0.1/shop", "%40"),
        ("sqlite://", "name a file"),
        ("sqlite://shop.db", "name a file"),
        ("sqlite:///:memory:", "name a file"),
        ("postgress://me:hunter2@127.0.0.1/shop", "check the spelling"),
        ("postgresql+asyncpg://me:hunter2@127.0.0.1/shop", "write postgresql://"),
        ("snowflake://me:hunter2@account/shop", "pip install snowflake-sqlalchemy"),
        ("postgres://me:hunter2@127.0.0.1/shop", r"pip install 'metagate\[postgres\]'"),
        ("MariaDB://me:hunter2@127.0.0.1/shop", r"pip install 'metagate\[mysql\]'"),
    ],
)
def test_an_unusable_url_is_refused_with_advice_and_without_its_password(url, advice, monkeypatch):
    for driver in ("psycopg", "pymysql"):
        monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(ValidationError, match=advice) as caught:
        configure(url)
    assert "hunter2" not in str(caught.value)


class OtherDialect(SQLiteDialect_pysqlite):
    """SQLite under a name that the adapter does not know."""

    name = driver = "other"
    supports_statement_cache = True

    def connect(self, file, **options):
        if "/locked-" in file:
            raise sqlite3.OperationalError(f"cannot log in to {file}")
        return super().connect(file, **options)


registry.impls["other"] = lambda: OtherDialect


def test_another_dialect_is_read_through_sqlalchemys_inspector(tmp_path):
    file = tmp_path / "other.db"
    run(
        file,
        """
        CREATE TABLE t (id BIGINT NOT NULL PRIMARY KEY, up INT REFERENCES t (id),
            n DECIMAL(9,2), s VARCHAR(5), x);
        CREATE VIEW v AS SELECT id FROM t; CREATE VIEW broken AS SELECT * FROM gone;
        """,
    )
    with closing(SqlAdapter(configure(f"other:///{file}"))) as adapter:
        assert children(adapter, "main") == {"t": "table", "v": "view", "broken": "view"}
        table = get(adapter, "t")
        assert [column.type for column in table.columns] == [
            "int64",
            "int32",
            "decimal(9,2)",
            "varchar(5)",
            "unknown",
        ]
        assert (table.primary_key, table.foreign_keys[0].target) == (["id"], "main.t")
        assert "SELECT id FROM t" in get(adapter, "v").view_sql
        with pytest.raises(SourceRefused):
            get(adapter, "broken")
        run(file, "DROP VIEW v")
        with pytest.raises(NotFound):
            get(adapter, "v")


@pytest.mark.filterwarnings("ignore:Query string argument")
def test_a_secret_that_a_driver_repeats_is_removed(tmp_path):
    adapter = SqlAdapter(configure(f"other:///{tmp_path}/locked-hunter2?token=hunter2"))
    with pytest.raises(Unavailable, match=r"cannot log in to .*locked-\[redacted\]$"):
        children(adapter)


def test_a_scan_goes_past_what_cannot_be_read(shop, tmp_path):
    adapter = shop("""
        CREATE VIEW broken AS SELECT * FROM gone; CREATE TABLE "É" (a); CREATE TABLE "é" (b);
        CREATE TABLE Orders (id INTEGER PRIMARY KEY);
    """)
    scanned = dict(adapter.scan((), Call(10)))
    assert [path[1] for path, asset in scanned.items() if asset.warnings] == ["broken", "É", "é"]
    assert not scanned["main", "é"].columns
    assert list(adapter.scan(("main", "orders"), Call(10))) == [(("main", "Orders"), get(adapter, "orders"))]
    with closing(SqlAdapter(configure(f"other:///{tmp_path / 'shop.db'}"))) as inspected:
        scanned = dict(inspected.scan((), Call(10)))
        assert scanned["main", "Orders"] == get(inspected, "Orders")
        assert "cannot be described" in scanned["main", "broken"].warnings[0]


@pytest.mark.parametrize("path", [("other",), ("main", "absent"), ("main", "t", "a")])
def test_a_scan_of_what_does_not_exist_is_not_found(shop, path):
    with pytest.raises(NotFound):
        list(shop("CREATE TABLE t (a)").scan(path, Call(10)))
