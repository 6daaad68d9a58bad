"""Real Trino, reporting through its own HTTP event listener."""

import json

import pytest

from metagate.lineage.trino import read_query
from tests.servers.gateway import bearer, token_entry
from tests.servers.lineage_events import affected, ask, drained
from tests.servers.processes import eventually
from tests.servers.trino import QueryFailed

pytestmark = pytest.mark.real

ROOT = dict(bearer("root"))
SETUP = (
    "CREATE TABLE orders (id int, email varchar, total int, region varchar, note varchar)",
    "CREATE TABLE regions (code varchar, label varchar)",
    "INSERT INTO orders VALUES (1, 'ann@one.example', 5, 'EU', '')",
)


class Reporting:
    """The catalog `mem` stands for the mount of that name."""

    def __init__(self, trino, gateway):
        self.gateway = gateway
        self._trino = trino
        self._heard = {}

    def forward(self, path, body, headers):
        kept = {name: headers[name] for name in ("Authorization", "Content-Type")}
        status, _ = self.gateway.request(path, body, kept)
        self._heard[json.loads(body)["metadata"]["query"]] = status, body
        return status

    def run(self, sql):
        self._trino.run(sql, headers={"X-Trino-Catalog": "mem", "X-Trino-Schema": "default"})
        return self.flows_of(sql)

    def flows_of(self, sql):
        """Once the gateway has taken its event in."""
        status, body = eventually(lambda: self._heard.get(sql), 60)
        assert status == 200
        drained(self.gateway, ROOT)
        assert ask(self.gateway, "IngestionService/ListDeadLetters", headers=ROOT) == {}
        run = read_query(body, 0)
        return run and {
            (link.source.name.rpartition(".")[2], flow.source, flow.target, flow.how)
            for link in run.said.links
            for flow in link.flows
        }

    def affected(self, table, column=""):
        found = affected(self.gateway, f"mem.default.{table}", column, ROOT)
        return found and {name.removeprefix("mem.default."): columns for name, columns in found.items()}


@pytest.fixture(scope="module")
def reporting(trino, serve_for_module):
    tokens = [token_entry("listener", "engine"), token_entry("root", "administrator")]
    mounts = {"mem": {"adapter": "hive", "uri": "thrift://127.0.0.1:1"}}
    found = Reporting(trino, serve_for_module(mounts, settings={"auth": {"tokens": tokens}}))
    trino.add_catalog("mem", "memory")
    with trino.reporting(found.forward):
        assert [found.run(sql) for sql in SETUP] == [None] * 3
        yield found


def test_create_table_as_yields_column_lineage(reporting):
    flows = reporting.run(
        """CREATE TABLE mart AS SELECT o.email AS contact, upper(label) AS place, sum(total) AS spent,
            count(id) AS orders, to_hex(sha256(to_utf8(o.email))) AS hashed
        FROM orders o JOIN regions ON region = code GROUP BY 1, 2, 5"""
    )
    assert {flow for flow in flows if flow[2]} == {
        ("orders", "email", "contact", "copy"),
        ("regions", "label", "place", "transform"),
        ("orders", "total", "spent", "transform"),
        ("orders", "id", "orders", "count"),
        ("orders", "email", "hashed", "mask"),
    }
    assert reporting.affected("orders", "total")["mart"] == ["spent"]
    assert "mart" in reporting.affected("regions", "code")


def test_inserts_from_several_sources_add_up_and_a_view_is_a_step_of_its_own(reporting):
    reporting.run("CREATE TABLE words (word varchar, n int)")
    reporting.run("CREATE VIEW labels AS SELECT label AS text FROM regions")
    assert reporting.run("INSERT INTO words SELECT text, 1 FROM labels") == {
        ("labels", "text", "word", "copy")
    }
    assert reporting.run("INSERT INTO words (word) SELECT note FROM orders") == {
        ("orders", "note", "word", "copy")
    }
    assert reporting.affected("orders", "note") == {"words": ["word"]}
    assert reporting.affected("labels", "text") == {"words": ["word"]}
    assert reporting.affected("regions", "label")["labels"] == ["text"]


def test_a_star_is_followed_by_column(reporting):
    assert reporting.run("CREATE TABLE spare AS SELECT * FROM regions") == {
        ("regions", "code", "code", "copy"),
        ("regions", "label", "label", "copy"),
    }


def test_selects_explanations_and_failed_queries_write_nothing(reporting):
    assert reporting.run("SELECT email FROM orders") is None
    assert reporting.run("EXPLAIN CREATE TABLE planned AS SELECT email FROM orders") is None
    failing = "CREATE TABLE broken AS SELECT id / (id - id) AS never FROM orders"
    with pytest.raises(QueryFailed, match="DIVISION_BY_ZERO"):
        reporting.run(failing)
    assert reporting.flows_of(failing) is None
    assert {"planned", "broken"}.isdisjoint(reporting.affected("orders") or ())
