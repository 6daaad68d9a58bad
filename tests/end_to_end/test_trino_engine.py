"""Real Trino, with its schemas from the Thrift door and its decisions from the OPA door."""

import json

import pytest

from metagate.v1.governance_pb2 import SetTagsRequest
from metagate.v1.model_pb2 import Asset
from metagate.v1.registration_pb2 import Dependency, RegisterAssetsRequest, Registration
from tests.servers.gateway import bearer
from tests.servers.processes import eventually
from tests.servers.trino import QueryFailed

pytestmark = pytest.mark.real

JOIN = """SELECT id, email, page FROM trino_sales.orders JOIN aws__trino_raw.clicks ON id = order_id
    WHERE day = 'tue' ORDER BY id"""
CLEAR = [(1, "ann@one.example", "/cart"), (2, "bo@two.test", "/home"), (3, "cy@three.invalid", "/help")]
RESTRICTED = [(1, "****mple", "/cart"), (2, "****test", "/home")]


@pytest.fixture
def rows(trino_lake):
    return trino_lake.rows


@pytest.fixture
def names(rows):
    return lambda user, sql: sorted(row[0] for row in rows(user, sql))


@pytest.fixture
def denied(rows):
    def check(user, sql):
        with pytest.raises(QueryFailed, match=r"^PERMISSION_DENIED"):
            rows(user, sql)

    return check


@pytest.fixture(params=[True, False], ids=["batched", "single"])
def either_way(request, trino_lake):
    with trino_lake.asking(request.param):
        yield


def test_one_join_of_hive_and_glue_is_clear_or_masked_and_filtered_or_denied(either_way, rows, denied):
    assert rows("ann", JOIN) == CLEAR
    assert rows("bob", JOIN) == RESTRICTED
    denied("eve", JOIN)


def test_partitions_are_pruned(rows):
    assert rows("ann", "SELECT count(*) FROM aws__trino_raw.clicks WHERE day > 'mon'") == [(3,)]
    with pytest.raises(QueryFailed, match=r"mon/0\.gz"):
        rows("ann", "SELECT count(*) FROM aws__trino_raw.clicks")
    assert rows("ann", "SELECT id FROM orders WHERE region = 'US'") == [(3,)]


def test_listings_hold_only_what_the_user_may_see(either_way, names):
    assert names("eve", "SHOW CATALOGS") == ["lake", "system", "unmeasured"]
    assert {"trino_hr", "aws__trino_raw", "old__trino_hr"} < set(names("ann", "SHOW SCHEMAS"))
    assert names("bob", "SHOW SCHEMAS") == ["aws__trino_raw", "information_schema", "trino_sales"]
    assert names("eve", "SHOW SCHEMAS") == ["information_schema", "trino_sales"]
    assert names("bob", "SHOW TABLES") == ["orders", "regions"]
    assert names("eve", "SHOW TABLES") == ["regions"]
    assert names("ann", "SHOW COLUMNS FROM orders") == ["cost", "email", "id", "region"]
    assert names("bob", "SHOW COLUMNS FROM orders") == ["email", "id", "region"]
    assert names("bob", "DESCRIBE aws__trino_raw.clicks") == ["day", "order_id", "page"]


@pytest.mark.parametrize(
    ("tables", "columns", "catalog", "schema"),
    [
        ("information_schema.tables", "information_schema.columns", "table_catalog", "table_schema"),
        ("system.jdbc.tables", "system.jdbc.columns", "table_cat", "table_schem"),
    ],
)
def test_the_tables_that_tools_read_are_filtered(names, tables, columns, catalog, schema):
    where = f"WHERE {catalog} = 'lake' AND {schema} LIKE '%trino%'"
    assert names("eve", f"SELECT table_name FROM {tables} {where}") == ["regions"]
    assert names("eve", f"SELECT column_name FROM {columns} {where}") == ["name"]
    seen = set(names("bob", f"SELECT column_name FROM {columns} {where}"))
    assert seen == {"id", "email", "region", "name", "order_id", "page", "day"}


def test_a_tag_set_through_the_api_changes_the_next_query(trino_lake, rows):
    def tag(**change):
        request = SetTagsRequest(name="aws.trino_raw.clicks", column="page", **change)
        trino_lake.gateway.governance.SetTags(request, metadata=bearer("root"))

    tag(add=["pii.path"])
    try:
        assert [page for _, _, page in rows("bob", JOIN)] == ["****cart", "****home"]
    finally:
        tag(remove=["pii.path"])
    assert rows("bob", JOIN) == RESTRICTED


@pytest.mark.parametrize("view", ["pages", "hive_pages"])
def test_a_view_in_a_prefixed_mount_finds_its_table(names, view):
    assert names("ann", f"SELECT * FROM aws__trino_raw.{view}") == ["/cart", "/help", "/home"]


def test_a_view_made_in_a_prefixed_mount_can_be_read(rows):
    rows("ann", "CREATE VIEW old__trino_hr.places AS SELECT name FROM old__trino_sales.regions")
    assert rows("ann", "SELECT * FROM old__trino_hr.places") == [("Europe",)]
    rows("ann", "DROP VIEW old__trino_hr.places")


def test_a_writer_makes_fills_renames_and_drops_a_table(rows):
    rows("wes", "CREATE TABLE copy WITH (partitioned_by = ARRAY['region']) AS SELECT id, region FROM orders")
    rows("wes", "INSERT INTO copy VALUES (4, 'EU'), (5, 'UK')")
    rows("wes", "DELETE FROM copy WHERE region = 'US'")
    rows("wes", "ALTER TABLE copy ADD COLUMN note varchar")
    rows("wes", "COMMENT ON TABLE copy IS 'A copy'")
    rows("wes", "ANALYZE copy")
    rows("wes", "ALTER TABLE copy RENAME TO kept")
    assert rows("wes", "SELECT id FROM kept ORDER BY id") == [(1,), (2,), (4,), (5,)]
    rows("wes", "DROP TABLE kept")


def test_the_guard_keeps_a_table_that_a_dashboard_reads_and_its_columns(trino_lake, rows, denied):
    def register(**fields):
        trino_lake.gateway.registration.RegisterAssets(
            RegisterAssetsRequest(**fields), metadata=bearer("root")
        )

    rows("wes", "CREATE TABLE takings (id integer, total integer)")
    dashboard = Asset(name="bi.revenue", kind="dashboard", declared_owner="group:finance")
    register(assets=[Registration(asset=dashboard, reads=[Dependency(name="lake.trino_sales.takings")])])
    denied("wes", "DROP TABLE takings")
    with pytest.raises(QueryFailed, match=r'mode full\. Field "total".*Fix: '):
        rows("wes", "ALTER TABLE takings DROP COLUMN total")
    register(remove=["bi.revenue"])
    rows("wes", "DROP TABLE takings")


def test_a_copy_holds_only_what_its_maker_could_read(rows):
    rows("bob", "CREATE TABLE mine AS SELECT email AS contact FROM orders")
    try:
        assert sorted(rows("ann", "SELECT * FROM mine")) == [("****mple",), ("****test",)]
    finally:
        rows("bob", "DROP TABLE mine")


def test_a_write_to_glue_is_refused_with_the_reason(rows):
    with pytest.raises(QueryFailed, match="only Hive mounts take writes"):
        rows("ann", "CREATE SCHEMA aws__trino_new")


def test_ordinary_reads_keep_to_the_restrictions(rows, names, denied):
    assert rows("wes", "SELECT count(*) FROM orders") == [(3,)]
    assert rows("bob", "SELECT count(*) FROM orders") == [(2,)]
    assert rows("bob", "SELECT id FROM orders WHERE email = 'bo@two.test'") == []
    assert rows("bob", "SELECT upper(max(email)), year(now()) > 2000 FROM orders") == [("****TEST", True)]
    denied("bob", "SELECT * FROM orders")
    hiding = {"X-Trino-Session": "hide_inaccessible_columns=true"}
    assert rows("bob", "SELECT * FROM orders WHERE id = 1", hiding) == [(1, "****mple", "EU")]
    assert rows("bob", "SELECT * FROM TABLE(sequence(1, 2))") == [(1,), (2,)]
    assert "abs" in names("eve", "SHOW FUNCTIONS")
    assert rows("bob", "EXPLAIN SELECT id FROM orders")
    denied("bob", "SELECT id FROM orders WHERE cost > 15")
    denied("eve", "SELECT count(*) FROM orders")


def test_statistics_and_definitions_show_no_column_that_is_withheld(rows, denied):
    def statistics(user, source):
        return {row[0]: row[1:] for row in rows(user, f"SHOW STATS FOR {source}")}

    assert statistics("wes", "orders")["cost"][-2:] == ("10", "30")
    assert statistics("max", "orders")["region"][-2:] == (None, None)
    denied("dee", "SHOW STATS FOR orders")
    denied("dee", "SHOW STATS FOR (SELECT cost FROM orders)")
    denied("eve", "SHOW STATS FOR orders")
    assert "cost integer" in rows("wes", "SHOW CREATE TABLE orders")[0][0]
    assert rows("wes", "SHOW CREATE SCHEMA trino_sales")
    denied("bob", "SHOW CREATE TABLE aws__trino_raw.clicks")
    denied("eve", "SHOW CREATE TABLE orders")
    denied("eve", "DESCRIBE orders")


def test_statistics_show_the_range_of_hidden_rows_unless_the_catalog_turns_them_off(rows):
    def highest(catalog, headers=None):
        return rows("cal", f"SHOW STATS FOR (SELECT id FROM {catalog}.trino_sales.orders)", headers)[0][-1]

    assert highest("lake") == "3"
    assert highest("unmeasured") is None
    with pytest.raises(QueryFailed, match=r"^PERMISSION_DENIED"):
        highest("unmeasured", {"X-Trino-Session": "unmeasured.statistics_enabled=true"})


def test_a_user_sees_only_their_own_queries(names):
    names("ann", "SELECT 1")
    assert set(names("bob", 'SELECT "user" FROM system.runtime.queries')) == {"bob"}


def test_a_catalog_that_is_no_mount_is_refused(rows):
    with pytest.raises(QueryFailed, match=r"PERMISSION_DENIED|stands for no mount"):
        rows("ann", "SELECT * FROM direct.trino_sales.orders")


def test_the_partitions_table_needs_unrestricted_select(names, denied):
    assert names("wes", 'SELECT * FROM "orders$partitions"') == ["EU", "US"]
    for user in ("max", "fay", "dee", "eve"):
        denied(user, 'SELECT * FROM "orders$partitions"')


@pytest.mark.parametrize("column", ["$path", "$partition"])
def test_hidden_columns_do_not_show_a_masked_partition_key(rows, denied, column):
    sql = f'SELECT "{column}" FROM orders WHERE id = 3'
    assert "region=US" in rows("wes", sql)[0][0]
    assert len(rows("fay", f'SELECT "{column}" FROM orders')) == 2
    denied("max", sql)
    denied("max", f"SELECT id FROM orders WHERE \"{column}\" LIKE '%region=US%'")


def test_only_one_who_governs_a_table_can_lend_it_through_a_view(rows, denied):
    rows("ann", "CREATE VIEW lent AS SELECT id FROM orders")
    rows("wes", "CREATE VIEW leaked AS SELECT id FROM orders")
    rows("wes", "CREATE VIEW invoked SECURITY INVOKER AS SELECT id FROM orders")
    try:
        assert rows("fay", "SELECT count(*) FROM lent") == [(3,)]
        denied("fay", "SELECT count(*) FROM leaked")
        assert rows("fay", "SELECT count(*) FROM invoked") == [(2,)]
        denied("fay", "ALTER VIEW leaked SET AUTHORIZATION ann")
    finally:
        for view in ("lent", "leaked", "invoked"):
            rows("ann", f"DROP VIEW {view}")


def test_choosing_a_location_needs_govern(trino_lake, rows, denied):
    files = (trino_lake.folder / "clicks/tue").as_uri()
    create = f"CREATE TABLE twin (line varchar) WITH (format = 'TEXTFILE', external_location = '{files}')"
    denied("bob", create)
    denied(
        "bob",
        f"CALL system.register_partition('trino_sales', 'orders', ARRAY['region'], ARRAY['X'], '{files}')",
    )
    denied("fay", "CREATE TABLE twin (LIKE orders INCLUDING PROPERTIES)")
    rows("ann", create)
    rows("ann", "DROP TABLE twin")


@pytest.mark.parametrize("user", ["max", "fay", "dee"])
def test_a_restriction_cannot_be_renamed_away(denied, user):
    denied(user, "ALTER TABLE orders RENAME TO free")
    denied(user, "ALTER TABLE orders RENAME COLUMN email TO contact")
    denied(user, "ALTER SCHEMA trino_sales RENAME TO trino_free")


def test_a_filter_works_on_a_column_that_the_user_is_denied(either_way, rows, denied):
    assert rows("cal", "SELECT id FROM orders") == [(1,)]
    denied("cal", "SELECT cost FROM orders")


def test_the_identity_of_filters_cannot_run_a_query(trino_lake, denied):
    table = {"catalogName": "lake", "schemaName": "trino_sales", "tableName": "orders"}
    action = {"operation": "GetRowFilters", "resource": {"table": table}}
    body = json.dumps({"input": {"context": {"identity": {"user": "cal", "groups": []}}, "action": action}})
    _, reply = trino_lake.gateway.request(
        "/v1/data/trino/rowFilters?secret=secret-of-trino",
        body.encode(),
        {"Content-Type": "application/json"},
    )
    [answer] = json.loads(reply)["result"]
    denied(answer["identity"], "SELECT cost FROM orders")
    denied("cal", f'SET SESSION AUTHORIZATION "{answer["identity"]}"')


def test_no_write_gets_past_a_row_filter_or_a_denied_column(rows, denied):
    outside = "INSERT INTO orders VALUES (9, 'x', 9, 'US')"
    denied("ida", outside)
    denied("ida", "DELETE FROM orders WHERE region = 'US'")
    denied("dee", "DELETE FROM orders WHERE region = 'US'")
    denied("fay", outside)
    denied("fay", "TRUNCATE TABLE orders")
    assert rows("fay", "DELETE FROM orders WHERE region = 'US'") == [(0,)]
    assert rows("ann", JOIN) == CLEAR
    assert rows("ann", "SELECT count(*) FROM orders") == [(3,)]


def test_a_plugin_with_the_wrong_secret_gets_no_query_run(trino_lake, rows):
    with trino_lake.asking(secret="wrong"), pytest.raises(QueryFailed, match="401"):
        rows("ann", "SELECT 1")
    assert "secret-of-trino" not in trino_lake.gateway.process.output()


def test_shadow_mode_is_switched_without_a_restart(trino_lake, rows):
    trino_lake.set_shadow(True)
    try:
        eventually(lambda: rows("bob", JOIN) == CLEAR)
        assert rows("eve", JOIN) == CLEAR
    finally:
        trino_lake.set_shadow(False)
        eventually(lambda: rows("bob", JOIN) == RESTRICTED)
