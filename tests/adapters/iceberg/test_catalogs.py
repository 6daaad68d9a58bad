import gzip
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, Case, NotFound, SourceRefused, Unavailable
from metagate.adapters.iceberg import IcebergAdapter, IcebergConfig
from tests.servers.iceberg import iceberg_adapter, sql_lake


def children(mount, path=(), **changes):
    with iceberg_adapter(mount, **changes) as adapter:
        return sorted(adapter.list_children(path, Call(60)).children)


@pytest.fixture(params=["iceberg_lake", "iceberg_rest"])
def source(request):
    return request.getfixturevalue(request.param)


def test_namespaces_nest_and_a_table_has_one_spelling(source):
    source.catalog.create_namespace("shop", {"comment": "The shop", "team": "sales"})
    source.create_table(("shop", "eu", "orders"))
    source.create_table(("shop", "items"))
    assert children(source.mount(), ("shop",)) == [("eu", "namespace"), ("items", "table")]
    with iceberg_adapter(source.mount()) as adapter:
        shop = adapter.get_asset(("shop",), Call(60))
        assert (shop.comment, dict(shop.properties)) == ("The shop", {"team": "sales"})
        for path in [("shop.eu", "orders"), ("shop\x1feu", "orders"), ("SHOP",), ("shop", " eu", "orders")]:
            with pytest.raises(NotFound):
                adapter.get_asset(path, Call(60))


def test_a_mount_may_ignore_case_unless_names_then_collide(iceberg_lake):
    iceberg_lake.create_table(("Shop", "Orders"))
    with iceberg_adapter(iceberg_lake.mount()) as adapter:
        adapter.case = Case.INSENSITIVE
        assert adapter.get_asset(("shop", "orders"), Call(60)).name == "Orders"
        iceberg_lake.create_table(("Shop", "ORDERS"))
        with pytest.raises(SourceRefused, match="letter case"):
            adapter.get_asset(("shop", "orders"), Call(60))


def test_a_namespace_hides_a_table_of_its_name_and_says_so(iceberg_lake):
    iceberg_lake.create_table(("shop", "eu"))
    iceberg_lake.create_table(("shop", "eu", "orders"))
    with iceberg_adapter(iceberg_lake.mount()) as adapter:
        listing = adapter.list_children(("shop",), Call(60))
    assert listing.children == [("eu", "namespace")]
    assert listing.gaps


class TestSql:
    def test_a_relative_path_starts_at_the_configuration_file(self, tmp_path):
        lake = sql_lake(tmp_path)
        with closing(lake.catalog):
            lake.create_table(("shop", "orders"))
        options = {"type": "SQL", "uri": "sqlite:///catalog.db"}
        config = IcebergConfig.model_validate(options, context={"folder": tmp_path})
        with closing(IcebergAdapter(config)) as adapter:
            assert adapter.get_asset(("shop", "orders"), Call(60)).format == "iceberg"

    def test_reading_creates_neither_a_file_nor_tables(self, tmp_path):
        file = tmp_path / "catalog.db"
        mount = {"type": "sql", "uri": f"sqlite:///{file}", "properties": {"init_catalog_tables": True}}
        with pytest.raises(Unavailable, match="unable to open"):
            children(mount)
        assert not file.exists()
        file.touch()
        with pytest.raises(Unavailable, match="no such table"):
            children(mount)
        assert file.read_bytes() == b""

    def test_a_wrong_catalog_name_is_told_the_right_one(self, iceberg_lake):
        iceberg_lake.create_table(("shop", "orders"))
        with pytest.raises(Unavailable, match="set catalog_name to one of: default"):
            children(iceberg_lake.mount(), catalog_name="other")

    def test_the_first_layout_of_the_tables_is_read(self, iceberg_lake):
        iceberg_lake.create_table(("shop", "orders"))
        with closing(sqlite3.connect(iceberg_lake.catalog.engine.url.database)) as database:
            database.execute("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type")
        assert children(iceberg_lake.mount(), ("shop",)) == [("orders", "table")]
        assert children(iceberg_lake.mount(), ("shop", "orders")) == []

    @pytest.mark.real
    def test_postgresql_is_read_and_never_written(self, postgres, tmp_path):
        url = postgres.create_database()
        with pytest.raises(Unavailable, match="does not exist"):
            children({"type": "sql", "uri": url, "properties": {"init_catalog_tables": True}})
        with pytest.raises(Unavailable, match="password authentication failed"):
            children({"type": "sql", "uri": url.replace(postgres.password, "wrong")})
        lake = sql_lake(tmp_path, url.replace("postgresql:", "postgresql+psycopg:"))
        with closing(lake.catalog), iceberg_adapter(lake.mount(), uri=url) as adapter:
            lake.create_table(("shop", "orders"))
            assert len(adapter.get_asset(("shop", "orders"), Call(60)).columns) == 2
            with postgres.frozen(), pytest.raises(Unavailable, match="no answer within"):
                adapter.get_asset(("shop", "orders"), Call(0.2))


class TestRest:
    @pytest.fixture
    def server(self, iceberg_rest):
        iceberg_rest.create_table(("shop", "orders"))
        return iceberg_rest

    def sign_in(self, server, secret):
        server.secret = "open-sesame"
        login = {"credential": f"reader:{secret}", "oauth2-server-uri": f"{server.url}/v1/oauth/tokens"}
        return iceberg_adapter(server.mount(), properties=login)

    def test_it_signs_in_when_first_asked_and_again_when_its_token_expires(self, server):
        with self.sign_in(server, "open-sesame") as adapter:
            assert server.requests == []
            for _ in range(2):
                assert adapter.get_asset(("shop", "orders"), Call(60)).columns
                server.tokens.clear()
        assert not any("X-Iceberg-Access-Delegation" in headers for _, headers in server.requests)

    def test_wrong_credentials_are_named_but_not_repeated(self, server):
        with self.sign_in(server, "hunter2") as adapter, pytest.raises(Unavailable) as raised:
            adapter.list_children((), Call(60))
        assert "refused the credentials" in str(raised.value)
        assert "hunter2" not in str(raised.value) + repr(adapter.config)

    def test_requests_can_be_signed_for_aws(self, server):
        properties = {"rest.sigv4-enabled": True, "rest.signing-region": "eu-west-1"}
        assert children(server.mount(), properties=properties) == [("shop", "namespace")]
        assert server.requests[-1][1]["Authorization"].startswith("AWS4-HMAC-SHA256")

    def test_a_wrong_warehouse_is_named(self, server):
        with pytest.raises(Unavailable, match="warehouse"):
            children(server.mount(), warehouse="other")

    @pytest.mark.parametrize(
        ("ending", "reply", "error", "message"),
        [
            ("/tables", (200, {"identifiers": [], "next-page-token": "again"}), Unavailable, "repeated"),
            ("/tables", (200, {"identifiers": "orders"}), Unavailable, "no usable reply"),
            ("/orders", (200, {"metadata": {}}), Unavailable, "no usable reply"),
            ("/orders", (404, b"<html>No such route</html>"), Unavailable, "no such path"),
            ("/orders", (404, {"error": {"type": "NoSuchTableException"}}), NotFound, "shop.orders"),
            ("/orders", (403, {}), SourceRefused, "denied permission"),
            ("/orders", (401, {}), Unavailable, "refused the credentials"),
            (
                "/orders",
                (200, gzip.compress(bytes(2**20)) * 65, ("Content-Encoding", "gzip")),
                Unavailable,
                "MiB",
            ),
        ],
    )
    def test_a_bad_reply_is_explained(self, server, ending, reply, error, message):
        server.replies[ending] = reply
        with iceberg_adapter(server.mount()) as adapter, pytest.raises(error, match=message):
            adapter.get_asset(("shop", "orders"), Call(60))

    def test_a_server_that_ignores_parent_has_flat_namespaces(self, server):
        server.replies["/namespaces"] = (200, {"namespaces": [["shop"]]})
        assert children(server.mount(), ("shop",)) == [("orders", "table")]

    @pytest.mark.real
    def test_the_users_own_pyiceberg_settings_are_not_used(self, server, tmp_path):
        (tmp_path / ".pyiceberg.yaml").write_text("catalog:\n  metagate:\n    header.X-File: a\n")
        environment = {"PYICEBERG_HOME": str(tmp_path), "PYICEBERG_CATALOG__METAGATE__TOKEN": "borrowed"}
        code = (
            "from metagate.adapters import Call; from tests.servers.iceberg import iceberg_adapter\n"
            f"with iceberg_adapter({server.mount()}) as adapter: adapter.list_children((), Call(60))"
        )
        subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
        sent = "".join(str(headers) for _, headers in server.requests)
        assert "borrowed" not in sent
        assert "X-File" not in sent


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "nessie"}, "unknown catalog type"),
        ({"type": "rest"}, "needs a uri"),
        ({"type": "rest", "uri": "https://me:hunter2@host"}, "without a password"),
        ({"type": "hive", "uri": "thrift://a:1,thrift://b:1"}, "one address"),
        ({"type": "sql", "uri": "sqlite://"}, "name a file"),
        ({"type": "glue", "catalog_name": "a"}, "only with type: sql"),
        ({"type": "glue", "properties": {"uri": "hunter2"}}, "beside properties"),
        ({"type": "glue", "properties": {"token": ["hunter2"]}}, "needs one value"),
    ],
)
def test_wrong_options_are_explained_without_their_secrets(options, message):
    with pytest.raises(ValidationError, match=message) as raised:
        IcebergConfig.model_validate(options)
    assert "hunter2" not in str(raised.value)
