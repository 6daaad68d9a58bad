"""The gate, through the client, on a SQLite database, registered assets and a mounted registry."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from metagate.client import Client, make_principal
from metagate.compatibility.messages import as_error, as_markdown, as_text
from metagate.model.errors import InvalidArgument, NotFound, PermissionDenied
from tests.catalog.registration.deploys import Deploys, asset, columns
from tests.cli.checking import record
from tests.servers.processes import eventually
from tests.servers.schema_registry import FakeSchemaRegistry, failure

pytestmark = pytest.mark.real

POLICY = """
owners:
  - {resource: bi, owner: "group:bi"}
  - {resource: bi.finance, owner: "group:finance"}
  - {resource: vault, owner: "group:spies"}
  - {resource: shop, owner: "user:olga"}
rules:
  - {id: see, effect: allow, actions: [describe], principals: ["*"]}
  - {id: alter, effect: allow, actions: [alter], resource: shop, principals: ["user:dev"]}
  - {id: govern, effect: allow, actions: [govern], resource: shop.main, principals: ["user:gus"]}
  - {id: vault, effect: deny, actions: [describe], resource: vault, principals: ["*"]}
  - {id: ssn, effect: deny, actions: [describe], columns: [ssn], principals: ["user:ana"]}
"""
DEV, OLGA, GUS, ANA = (make_principal(name) for name in ("dev", "olga", "gus", "ana"))
_NUMBERS = count()


class World:
    def __init__(self, gateway, client, registry):
        self.deploys, self.client, self.registry = Deploys(gateway), client, registry
        self.gateway = gateway

    def run(self, statements):
        with closing(sqlite3.connect(self.gateway.folder / "shop.db")) as connection:
            connection.executescript(statements)

    def table(self, spelled="id INTEGER, email TEXT, note TEXT", mode=""):
        self.run(f"CREATE TABLE {(own := f't{next(_NUMBERS)}')} ({spelled})")
        if mode:
            self.client.set_compatibility(f"shop.main.{own}", mode)
        return f"shop.main.{own}"

    def reader(self, name, *read, under="bi"):
        board = f"{under}.board{next(_NUMBERS)}"
        self.deploys.register(asset(board, "dashboard", reads=[{"name": name, "columns": read}]))
        return board

    def sql(self, name, statement, **options):
        return self.client.check_change(
            name, statement.format(name.rpartition(".")[2]), format="sql", **options
        )

    def avro(self, name, *fields, **options):
        return self.client.check_change(name, record(*fields), format="avro", **options)


@pytest.fixture(scope="module")
def world(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    sqlite3.connect(folder / "shop.db").close()
    with FakeSchemaRegistry() as registry:
        shop = {"adapter": "sql", "url": f"sqlite:///{folder / 'shop.db'}", "ttl": "1h"}
        mounts = {"shop": shop, "kafka": registry.mount() | {"ttl": "1h"}}
        gateway = serve_for_module(mounts, POLICY, folder=folder)
        with Client(gateway.address) as client:
            yield World(gateway, client, registry)


def grounds(verdict):
    return {(one.field, one.rule) for one in verdict.violations}


def diff(verdict):
    return [(one.kind, one.column) for one in verdict.changes]


def test_removing_a_field_passes_under_none_and_is_rejected_under_full_with_the_diff_and_consumers(world):
    table = world.table()
    board, _ = world.reader(table, "email"), world.reader(table, "id")
    verdict = world.sql(table, "ALTER TABLE {} DROP COLUMN email")
    assert (verdict.outcome, verdict.mode, diff(verdict)) == ("rejected", "full", [("removed", "email")])
    assert grounds(verdict) == {("email", "forward"), ("email", "consumers")}
    assert [(one.name, one.owner, one.fields) for one in verdict.consumers] == [
        (board, "group:bi", ["email"])
    ]

    world.client.set_compatibility(table, "none")
    verdict = world.sql(table, "ALTER TABLE {} DROP COLUMN email")
    assert (verdict.outcome, diff(verdict)) == ("compatible", [("removed", "email")])
    assert board in verdict.warnings[0]


def test_adding_a_field_without_a_default_is_rejected_under_full(world):
    world.registry.create_topic("signups")
    verdict = world.avro("kafka.default.signups", "id", "email", "plan")
    assert (verdict.outcome, verdict.mode, grounds(verdict)) == ("rejected", "full", {("plan", "backward")})
    defaulted = {"name": "plan", "type": "string", "default": "free"}
    assert world.avro("kafka.default.signups", "id", "email", defaulted).outcome == "compatible"

    table = world.table()
    assert grounds(world.sql(table, "ALTER TABLE {} ADD COLUMN plan TEXT NOT NULL")) == {("plan", "backward")}
    assert (
        world.sql(table, "ALTER TABLE {} ADD COLUMN plan TEXT NOT NULL DEFAULT 'x'").outcome == "compatible"
    )


def test_a_change_to_a_table_that_nine_dashboards_read_names_all_nine(world):
    table = world.table()
    flows = [{"source": "email", "target": "contact"}, {"source": "id", "target": "key"}]
    model = asset(
        "marts.people", "table", [{"name": table, "flows": flows}], columns=columns("contact", "key")
    )
    world.deploys.register(model)
    boards = [world.reader(table, "email") for _ in range(4)]
    boards += [world.reader("marts.people", "contact", under="bi.finance") for _ in range(5)]
    world.reader("marts.people", "key")
    verdict = world.sql(table, "ALTER TABLE {} RENAME COLUMN email TO mail")
    assert {one.name for one in verdict.consumers} == {*boards, "marts.people"}
    for text in (as_text(verdict), as_markdown(verdict), as_error(verdict)):
        assert all(word in text for word in (*boards, "group:bi", "group:finance"))


def test_every_rejection_over_http_carries_the_field_the_mode_and_a_fix(world):
    world.registry.create_topic("a")
    closed = {"type": "object", "additionalProperties": False, "properties": {"id": {"type": "string"}}}
    world.registry.register("j-value", closed | {"properties": {"id": {"type": "boolean"}}}, "JSON")
    world.registry.register("p-value", 'syntax = "proto3"; message Row { int32 id = 1; }', "PROTOBUF")
    table = world.table()
    for name, format, text in (
        ("kafka.default.a", "avro", record("email")),
        ("kafka.default.j", "json_schema", json.dumps(closed)),
        ("kafka.default.p", "protobuf", 'syntax = "proto3"; message Row { string id = 1; }'),
        (table, "sql", f"ALTER TABLE {table} DROP COLUMN id"),
    ):
        reply = world.deploys.call(
            "GateService/CheckChange", name=name, schema={"format": format, "text": text}
        )
        assert (reply["verdict"]["outcome"], reply["verdict"]["mode"]) == ("rejected", "full")
        assert all(one["field"] == "id" and one["fix"] for one in reply["verdict"]["violations"])


def test_backward_lets_a_column_go_only_if_nothing_reads_it_or_may(world):
    table = world.table(mode="backward")
    world.reader(table, "email")
    assert world.sql(table, "ALTER TABLE {} DROP COLUMN note").outcome == "compatible"
    assert grounds(world.sql(table, "ALTER TABLE {} DROP COLUMN email")) == {("email", "consumers")}
    vague = world.reader(table)
    verdict = world.sql(table, "CREATE TABLE {} (email TEXT)")
    assert grounds(verdict) == {("id", "consumers"), ("note", "consumers")}
    assert [(one.name, one.assumed) for one in verdict.consumers] == [(vague, True)]


def test_a_drop_passes_until_something_reads_the_table(world):
    table = world.table()
    assert world.client.check_change(table, drop=True).outcome == "compatible"
    board = world.reader(table, "id")
    for verdict in (world.client.check_change(table, drop=True), world.sql(table, "DROP TABLE {}")):
        assert (verdict.outcome, verdict.dropped) == ("rejected", True)
        assert board in verdict.violations[0].cause


def test_a_dashboard_without_an_owner_is_listed_under_the_owner_of_its_data(world):
    table = world.table()
    world.deploys.register(
        {"asset": {"name": "loose.board", "kind": "dashboard"}, "reads": [{"name": table}]}
    )
    verdict = world.client.check_change(table, drop=True)
    assert "  user:olga\n    loose.board (dashboard, owner inherited)" in as_text(verdict)


def test_the_source_is_read_afresh(world):
    table = world.table()
    world.client.get_asset(table)
    world.run(f"ALTER TABLE {table.rpartition('.')[2]} ADD COLUMN late TEXT")
    assert diff(world.sql(table, "CREATE TABLE {} (id INTEGER, email TEXT, note TEXT)")) == [
        ("removed", "late")
    ]


def test_a_source_that_fails_means_could_not_check_though_the_cache_has_an_answer(world):
    world.registry.create_topic("flaky")
    world.client.get_asset("kafka.default.flaky")
    world.registry.replies["/subjects/flaky-value/versions/latest"] = failure(403)
    verdict = world.avro("kafka.default.flaky", "id", "email")
    assert verdict.outcome == "unjudged"
    assert 'mount "kafka"' in verdict.violations[0].cause


def test_a_transitive_mode_reads_every_version_of_a_mounted_registry_with_its_references(world):
    world.registry.register("money", {"type": "fixed", "name": "Money", "size": 8})
    total, refer = {"name": "total", "type": "Money"}, [("Money", "money", 1)]
    world.registry.register("sales-value", record(total), references=refer)
    world.registry.register(
        "sales-value", record(total, {"name": "at", "type": "string", "default": ""}), references=refer
    )
    references = {"Money": world.registry.subjects["money"][0]["schema"]}
    assert world.avro("kafka.default.sales", total, "at", references=references).outcome == "compatible"
    world.client.set_compatibility("kafka.default.sales", "backward_transitive")
    verdict = world.avro("kafka.default.sales", total, "at", references=references)
    assert [(one.field, one.version) for one in verdict.violations] == [("at", 1)]


def test_a_transitive_mode_reads_the_history_of_a_registered_table(world):
    world.deploys.register(asset("marts.codes", "table", columns=columns("id", code="string")))
    world.deploys.register(asset("marts.codes", "table", columns=columns("id")))
    again = "ALTER TABLE {} ADD COLUMN code BIGINT"
    assert world.sql("marts.codes", again).outcome == "compatible"
    world.client.set_compatibility("marts.codes", "backward_transitive")
    assert grounds(world.sql("marts.codes", again)) == {("code", "backward")}


def test_a_subject_of_metagates_own_registry_is_compared_with_its_versions(world):
    body = json.dumps({"schema": record("id", "email")}).encode()
    headers = {"Content-Type": "application/json"}
    assert world.gateway.request("/registry/subjects/clicks-value/versions", body, headers)[0] == 200
    for name in ("topics.clicks", "clicks-value"):
        verdict = world.avro(name, "id")
        assert (verdict.name, grounds(verdict)) == ("topics.clicks", {("email", "forward")})


def test_a_schema_for_a_table_is_compared_by_its_columns(world):
    table = world.table("id TEXT NOT NULL, Email TEXT NOT NULL")
    assert not world.avro(table, "id", "email").changes
    assert grounds(world.avro(table, "id", "plan")) == {("Email", "forward"), ("plan", "backward")}
    assert (
        world.avro(table, "id", "email", {"name": "n", "type": "int", "default": 0}).outcome == "compatible"
    )


def test_a_name_that_does_not_exist_passes_only_as_a_create_or_when_it_is_said_to_be_new(world):
    world.table()
    create = "CREATE TABLE {} (id INTEGER)"
    assert "does not exist yet" in world.sql("shop.main.fresh", create).warnings[0]
    assert world.sql("shop.main.fresh", "CREATE TABLE {} AS SELECT 1 AS id").outcome == "compatible"
    assert world.avro("kafka.default.fresh", "id", allow_new=True).outcome == "compatible"
    for name, statement in (
        ("shop.mian.fresh", create),
        ("shpo.main.fresh", create),
        ("shop.main.fresh", "ALTER TABLE {} ADD COLUMN a TEXT"),
        ("shop.main.fresh", "DROP TABLE IF EXISTS {}"),
    ):
        with pytest.raises(NotFound, match="--allow-new"):
            world.sql(name, statement)
    with pytest.raises(NotFound):
        world.avro("kafka.default.fresh", "id")


def test_a_hidden_name_looks_absent_and_never_passes_as_new(world):
    world.deploys.register(asset("vault.keys", "table", columns=columns("id")))
    for name in ("vault.keys", "vault.nothing"):
        with pytest.raises(NotFound, match=f"^{name} was not found$"):
            world.avro(name, "id", allow_new=True, principal=ANA)


def test_a_hidden_consumer_blocks_a_removal_without_being_named(world):
    table = world.table(mode="backward")
    world.reader(table, "email", under="vault")
    verdict = world.sql(table, "ALTER TABLE {} DROP COLUMN email", principal=ANA)
    assert grounds(verdict) == {("email", "consumers")}
    assert not verdict.consumers
    assert not any(word in str(verdict) for word in ("vault", "spies"))
    assert world.sql(table, "ALTER TABLE {} DROP COLUMN note", principal=ANA).outcome == "compatible"


def test_a_hidden_column_is_neither_revealed_nor_lost(world):
    table = world.table("id INTEGER, ssn TEXT")
    assert world.sql(table, "ALTER TABLE {} ADD COLUMN a TEXT", principal=ANA).outcome == "compatible"
    world.registry.create_topic("people", ("id", "ssn"))
    for verdict in (
        world.sql(table, "CREATE TABLE {} (id INTEGER)", principal=ANA),
        world.sql(table, "ALTER TABLE {} DROP COLUMN IF EXISTS ssn", principal=ANA),
        world.avro("kafka.default.people", "id", principal=ANA),
    ):
        assert verdict.outcome == "unjudged"
        assert "ssn" not in str(verdict)
    refusals = set()
    for column in ("ssn", "zzz"):
        with pytest.raises(InvalidArgument) as caught:
            world.sql(table, f"ALTER TABLE {{}} DROP COLUMN {column}", principal=ANA)
        refusals.add(str(caught.value).replace(column, "X"))
    assert len(refusals) == 1


def test_an_override_needs_a_reason_and_a_right_and_is_audited_and_announced(world):
    table, statement = world.table(), "ALTER TABLE {} DROP COLUMN email"
    world.reader(table, "email")
    with pytest.raises(InvalidArgument, match="needs a reason"):
        world.sql(table, statement, override_reason=" . ", principal=DEV)
    with pytest.raises(PermissionDenied, match="needs alter"):
        world.sql(table, statement, override_reason="agreed", principal=ANA)
    with pytest.raises(PermissionDenied, match="needs drop"):
        world.sql(table, "DROP TABLE {}", override_reason="agreed", principal=DEV)
    assert world.sql(table, "ALTER TABLE {} ADD a TEXT", override_reason="idle").outcome == "compatible"
    for who in (DEV, OLGA):
        verdict = world.sql(table, statement, override_reason=f"{who.user} asked BI", principal=who)
        assert verdict.outcome == "overridden"
    assert world.sql(table, statement).outcome == "rejected"

    writes = [one for one in world.client.list_writes(resource=table) if one.action == "override"]
    assert [one.principal for one in writes] == ["olga", "dev"]
    assert json.loads(writes[1].edits[0].after)["reason"] == "dev asked BI"
    events = eventually(
        lambda: world.client.list_events(table, types=["change_overridden"], cursor="oldest").events
    )
    assert "dev asked BI" in events[0].summary
    assert "group:bi" in events[0].affected_owners


def test_a_compatible_alteration_with_a_reason_is_recorded_for_the_doors(world):
    table = world.table(mode="backward")
    assert (
        world.sql(table, "ALTER TABLE {} DROP COLUMN note", override_reason="unused").outcome == "compatible"
    )
    assert next(iter(world.client.list_writes(resource=table))).action == "override"


def test_the_nearest_mode_counts_and_setting_one_needs_govern_and_is_audited(world):
    table = world.table()
    with pytest.raises(PermissionDenied, match="needs govern"):
        world.client.set_compatibility(table, "none", principal=DEV)
    with pytest.raises(PermissionDenied, match="administrator"):
        world.client.set_compatibility("", "none", principal=GUS)
    world.client.set_compatibility("shop.main", "FORWARD", principal=GUS)
    world.client.set_compatibility(table, "none", principal=GUS)
    assert world.client.list_compatibility(table).in_force.mode == "none"
    in_force = world.client.set_compatibility(table, "inherit").in_force
    assert (in_force.name, in_force.mode, in_force.author) == ("shop.main", "forward", "gus")
    assert world.client.check_change(table, drop=True).mode == "forward"
    assert world.client.set_compatibility("shop.main", "inherit").in_force.mode == "full"
    last = next(iter(world.client.list_writes(resource="shop.main")))
    assert (last.action, json.loads(last.edits[0].before)["mode"]) == ("set_compatibility", "forward")


def test_the_modes_of_hidden_names_are_not_listed(world):
    world.client.set_compatibility("vault.plans", "none")
    assert "vault.plans" in [one.name for one in world.client.list_compatibility().below]
    assert "vault" not in str(world.client.list_compatibility(principal=ANA))
    with pytest.raises(NotFound):
        world.client.list_compatibility("vault.plans", principal=ANA)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either a schema or drop"),
        ({"schema": "x", "format": "sql", "drop": True}, "either a schema or drop"),
        ({"schema": "{}", "format": "avsc"}, 'unknown format "avsc"'),
        ({"schema": " ", "format": "avro"}, "empty"),
        ({"schema": "{", "format": "avro"}, "could not be read as Avro"),
        ({"schema": "-" * 4_000_001, "format": "sql"}, "too many characters"),
        ({"schema": "DROP TABLE other", "format": "sql"}, "other"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_proposal_is_refused_with_its_cause(world, options, cause):
    with pytest.raises(InvalidArgument, match=cause):
        world.client.check_change(world.table(), **options)


def test_a_namespace_has_no_schema_to_check(world):
    with pytest.raises(InvalidArgument, match="is a namespace"):
        world.client.check_change("shop.main", drop=True)
