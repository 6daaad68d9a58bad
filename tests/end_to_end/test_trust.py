"""Freshness, quality, the entry's age and the catalog's health, on a real server."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from metagate.client import Client, make_principal
from metagate.model.errors import InvalidArgument, NotFound, PermissionDenied
from tests.catalog.trust.bench import DAY, HOUR, ago, asserting, checking, written
from tests.cli.conftest import metagate  # noqa: F401
from tests.servers.dbt import node, write_manifest
from tests.servers.iceberg import sql_lake
from tests.servers.lineage_events import event, ingest
from tests.servers.processes import eventually
from tests.servers.stores import call

pytestmark = pytest.mark.real

POLICY = """
owners:
  - {resource: shop.main.orders, owner: "group:sales"}
  - {resource: shop.main.people, owner: "group:nobody"}
rules:
  - {id: all, effect: allow, actions: [select], resource: shop, principals: ["*"]}
  - {id: eu, effect: filter, resource: shop, principals: ["user:eu"], where: "id > 0"}
  - {id: mask, effect: mask, mask: year, resource: shop, columns: [updated_at], principals: ["user:masked"]}
  - {id: pay, effect: deny, actions: [describe], resource: shop, columns: [salary], principals: ["user:bob"]}
  - {id: table, effect: deny, actions: [describe], resource: shop.main.orders, principals: ["user:bob"]}
"""
TABLES = ("orders", "people", "built", "doomed", "idle")


def own(name):
    return {"namespace": "metagate", "name": f"shop.main.{name}"}


def user(name):
    return {"principal": make_principal(name)}


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    import pyarrow
    from deltalake import write_deltalake

    folder = tmp_path_factory.mktemp("trust")
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        for table in TABLES:
            shop.execute(f"CREATE TABLE {table} (id int, salary int)")
        shop.execute("CREATE TABLE clicks (id int, Updated_At timestamp)")
        shop.execute("INSERT INTO clicks VALUES (1, datetime('now', '-3 hours')), (2, '9999-12-31')")
        shop.commit()
    write_deltalake(folder / "lake" / "db" / "visits", pyarrow.table({"id": [1]}))
    sql_lake(folder).create_table(("db", "trips"))
    (folder / "teams.yaml").write_text("teams: [{name: sales}]")
    mounts = {
        "shop": {
            "adapter": "sql",
            "url": "sqlite:///shop.db",
            "crawl": "on",
            "timestamp_columns": "updated_at",
        },
        "lake": {"adapter": "delta", "root": str(folder / "lake"), "crawl": "on", "watch": "200ms"},
        "ice": sql_lake(folder).mount() | {"crawl": "on", "watch": "200ms"},
        "polled": sql_lake(folder).mount(),
    }
    settings = {"health": {"interval": "200ms"}, "teams": {"file": "teams.yaml"}}
    gateway = serve_for_module(mounts, POLICY, folder, settings=settings)
    with Client(gateway.address) as client:
        eventually(lambda: client.get_trust("shop.main.orders").entry.witness == "crawl")
        eventually(lambda: client.get_trust("lake.db.visits").entry.witness == "crawl")
    return gateway


@pytest.fixture
def client(gateway):
    with Client(gateway.address) as opened:
        yield opened


@pytest.fixture
def run(gateway, metagate):  # noqa: F811
    return lambda *arguments: metagate(*arguments, "--address", gateway.address)


def breaches(gateway, name):
    request = {"cursor": "oldest", "name": name, "types": ["health_breached"]}
    return call(gateway, "EventService/ListEvents", request).get("events", [])


def test_a_pipeline_that_succeeds_with_failing_checks_shows_fresh_and_bad_separately(gateway, client, run):
    assert run("frequency", "set", "shop.main.orders", "Daily").code == 0
    output = asserting(
        written("shop.main.orders", 1200, namespace="metagate"), "facets", not_null__id=False, full=True
    )
    ingest(gateway, event("load", [], [output], at=ago(HOUR + 1)))

    trust = client.get_trust("shop.main.orders")
    assert (trust.freshness.state, trust.quality.state) == ("fresh", "bad")
    assert (trust.entry.state, trust.review.state) == ("current", "unknown")
    lines = run("show", "shop.main.orders").lines
    assert "freshness fresh: written 1h ago by jobs.etl.load; due every 1d, set on shop.main.orders" in lines
    assert "quality bad: 1 failed, 1 passed" in lines
    assert any(line.startswith("volume 1,200 rows, 9,600 bytes at") for line in lines)
    assert any(line.startswith("not_null id failed") for line in lines)
    assert run("show", "shop.main.orders", "--trust", "--json").json["quality"]["state"] == "bad"
    [told] = eventually(lambda: breaches(gateway, "shop.main.orders"))
    assert (told["summary"], told["affectedOwners"]) == ("shop.main.orders fails a check", ["group:sales"])


def test_what_nothing_has_spoken_of_is_unknown(client, run):
    trust = client.get_trust("shop.main.idle")
    assert {trust.freshness.state, trust.quality.state, trust.review.state} == {"unknown"}
    assert "freshness unknown: no write of it is known" in run("show", "shop.main.idle").lines


def test_volumes_checks_and_jobs_are_shown_as_the_policy_allows(gateway, client):
    output = written("shop.main.people", 50, namespace="metagate")
    ingest(gateway, event("hire", [], [output], at=ago(60)))
    ingest(gateway, checking(own("people"), ago(30), positive__salary=False, unique__id=True, whole=False))

    ann, eu, bob = (client.get_trust("shop.main.people", **user(name)) for name in ("ann", "eu", "bob"))
    assert (ann.freshness.last_write.rows, ann.quality.state) == (50, "bad")
    assert "hire" not in str(ann)
    assert [field.name for field, _ in eu.freshness.last_write.ListFields()] == ["time", "source"]
    assert (bob.quality.state, [one.check.name for one in bob.quality.results]) == ("good", ["unique"])
    health = client.get_health(**user("bob"), max_examples=100)
    assert not {"orders", "salary", "lake", "jobs"} & set(
        str(health).replace(".", " ").replace('"', " ").split()
    )
    assert {one.name: one.count for one in health.scores}["failing"] == 0
    for ask in (client.get_trust, client.get_health):
        for name in ("shop.main.orders", "shop.main.absent", "lake", "nowhere.at.all"):
            with pytest.raises(NotFound, match=f"^{name} was not found$"):
                ask(name, **user("bob"))
    with pytest.raises(PermissionDenied):
        client.set_frequency("shop.main.people", timedelta(days=1), **user("bob"))


def test_a_timestamp_column_tells_the_age_only_to_those_who_may_read_it(gateway, client):
    client.set_frequency("shop.main.clicks", timedelta(hours=1))
    freshness = eventually(lambda: (one := client.get_trust("shop.main.clicks").freshness).writes and one)
    assert (freshness.state, freshness.last_write.column.lower()) == ("late", "updated_at")
    assert 3 * HOUR <= freshness.age.seconds < 4 * HOUR
    states = [
        client.get_trust("shop.main.clicks", **user(name)).freshness.state for name in ("ann", "eu", "masked")
    ]
    assert states == ["late", "unknown", "unknown"]
    eventually(lambda: breaches(gateway, "shop.main.clicks"))


def test_commits_tell_the_age_and_the_volume_under_the_nearest_frequency(gateway, client, run):
    import pyarrow
    from deltalake import write_deltalake

    def freshness():
        return client.get_trust("lake.db.visits").freshness

    assert (freshness().reason, freshness().last_write.source) == (
        "no frequency is declared for it",
        "commit",
    )
    write_deltalake(gateway.folder / "lake" / "db" / "visits", pyarrow.table({"id": [2, 3]}), mode="append")
    eventually(lambda: freshness().last_write.rows == 2)
    client.set_frequency("lake", timedelta(hours=1))
    assert (freshness().state, freshness().frequency_set_on) == ("fresh", "lake")
    assert run("frequency", "set", "lake.db", "static").code == 0
    assert freshness().state == "static"
    assert run("frequency", "clear", "lake.db").code == 0
    assert freshness().state == "fresh"
    assert "was not found" in run("frequency", "set", "lake.db.vists", "1h").err
    assert run("frequency", "set", "lake", "often").code == 2
    with pytest.raises(InvalidArgument, match="from a second to ten years"):
        client.set_frequency("lake", timedelta(seconds=-5))


def test_iceberg_s_commits_tell_the_age_and_a_change_of_its_metadata_does_not(gateway, client):
    import pyarrow

    def last_write(mount):
        return client.get_trust(f"{mount}.db.trips").freshness.last_write

    eventually(lambda: client.get_trust("ice.db.trips").entry.witness == "crawl")
    table = sql_lake(gateway.folder).catalog.load_table("db.trips")
    table.append(pyarrow.table({"id": [1, 2, 3]}))
    table.transaction().set_properties(note="no data").commit_transaction()
    eventually(lambda: last_write("ice").rows == 3)
    for mount in ("ice", "polled"):
        assert last_write(mount).time.ToMilliseconds() == table.current_snapshot().timestamp_ms
        client.set_frequency(mount, timedelta(hours=1))
        assert client.get_trust(f"{mount}.db.trips").freshness.state == "fresh"
    client.set_frequency("ice", timedelta(seconds=1))
    [told] = eventually(lambda: breaches(gateway, "ice.db.trips"))
    assert told["summary"] == "ice.db.trips is late: it should be written every 1s"


def test_dbt_s_runs_and_tests_count_and_older_or_compiled_results_do_not(client, run, tmp_path):
    def deploy(which, seconds_ago, status):
        timing = [{"completed_at": datetime.fromtimestamp(time.time() - seconds_ago, UTC).isoformat()}]
        results = [
            {"unique_id": "model.built", "status": "success", "timing": timing},
            {"unique_id": "test.unique_id", "status": status, "timing": timing},
        ]
        results[0]["adapter_response"] = {"rows_affected": seconds_ago}
        metadata = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json"}
        document = {"metadata": metadata, "results": results, "args": {"which": which}}
        (tmp_path / "run_results.json").write_text(json.dumps(document))
        outcome = run("ingest", "dbt", tmp_path, "--mount", "shop", "--owner", "sales")
        assert outcome.code == 0, outcome.err
        trust = client.get_trust("shop.main.built")
        return trust.freshness.last_write.rows, trust.quality.state

    model = node("model.built", config={"materialized": "table"})
    write_manifest(tmp_path, model, node("test.unique_id", "model.built", attached_node="model.built"))
    assert deploy("build", 600, "fail") == (600, "bad")
    assert deploy("build", DAY, "pass") == (600, "bad")
    assert deploy("compile", 60, "success") == (600, "bad")
    assert deploy("build", 30, "pass") == (30, "good")


def test_a_registration_declares_a_frequency_and_a_review_is_shown(gateway, client, run):
    asset = {"name": "ml.features", "kind": "table", "declaredOwner": "group:sales", "comment": "Features"}
    request = {"deploy": "ml", "assets": [{"asset": asset, "frequency": "3600s"}]}
    call(gateway, "RegistrationService/RegisterAssets", request)
    ingest(gateway, event("train", [], [{"namespace": "metagate", "name": "ml.features"}], at=ago(DAY)))
    assert run("definition", "confirm", "ml.features").code == 0

    trust = client.get_trust("ml.features")
    assert (trust.freshness.state, trust.freshness.frequency.seconds) == ("late", HOUR)
    assert (trust.entry.state, trust.entry.witness, trust.review.state) == (
        "current",
        "registration",
        "reviewed",
    )
    outcome = run("health", "ml")
    assert (outcome.code, outcome.lines[-1]) == (1, "unhealthy: late (1 asset)")
    assert "late ml.features group:sales last written 1d ago, and due every 1h" in outcome.lines
    client.set_frequency("ml.features", timedelta(days=7))
    assert run("health", "ml").code == 0


def test_health_names_examples_of_each_fault(gateway, client, run):
    ingest(gateway, event("report", [own("doomed"), "elsewhere"]))
    with closing(sqlite3.connect(gateway.folder / "shop.db")) as shop:
        shop.execute("DROP TABLE doomed")
    assert run("crawl", "shop").code == 0

    outcome = run("health", "--examples", "100", "--json")
    assert (outcome.code, outcome.json["healthy"]) == (1, False)
    names = {one["name"]: {each["name"] for each in one["examples"]} for one in outcome.json["scores"]}
    assert names["orphaned_lineage"] == {"shop.main.doomed", "external.db.elsewhere"}
    assert names["flagged_owners"] == {"shop.main.people"}
    assert "shop.main.idle" in names["coverage"] & names["unowned"]
    assert "shop.main.orders" not in names["unowned"]
    assert names["stale"] == set()
    assert "doomed" not in str(client.get_health(**user("ann"), max_examples=100))
    assert run("health", "shop.mian").code == 3


def test_an_entry_turns_stale_and_a_review_overdue_and_a_review_renews_only_itself(serve):
    def states():
        trust = client.get_trust("ml.features")
        breached = {one.name for one in client.get_health().scores if one.breached}
        return trust.entry.state, trust.review.state, breached

    def confirm():
        call(aging, "DefinitionService/ReviewDefinition", {"name": "ml.features", "decision": "confirm"})

    aging = serve(settings={"health": {"interval": "200ms", "entry_age": "2s", "review_age": "2s"}})
    with Client(aging.address) as client:
        asset = {"name": "ml.features", "kind": "table", "declaredOwner": "ml", "comment": "Features"}
        call(aging, "RegistrationService/RegisterAssets", {"deploy": "ml", "assets": [{"asset": asset}]})
        confirm()
        eventually(lambda: states() == ("stale", "overdue", {"stale", "overdue_reviews"}))
        eventually(lambda: {one["summary"].split()[2] for one in breaches(aging, "")} == states()[2])
        eventually(lambda: confirm() or states() == ("stale", "reviewed", {"stale"}))
