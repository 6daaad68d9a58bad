"""`metagate ingest` against a real server. Each test has names, or a mount, of its own."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from metagate.v1.catalog_pb2 import GetAssetRequest
from metagate.v1.lineage_pb2 import GetImpactRequest
from tests.servers.dbt import node, run_dbt, write_manifest, write_project
from tests.servers.gateway import refusal
from tests.servers.processes import eventually, free_port

pytestmark = pytest.mark.real

POLICY = """
propagate: [pii]
tags: [{resource: built.main.raw_orders, column: email, tags: [pii.email]}]
rules:
  - {id: read, effect: allow, actions: [select], principals: ["*"]}
  - {id: hide, effect: mask, tag: pii, mask: redact, principals: ["*"]}
"""
TABLES = """
create table raw_orders (id int, email text, total int, region text);
create table People (Id int, Email text, city text);
create table totals (who text, amount int);
"""


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ingest")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.executescript(TABLES)
    shop = {"adapter": "sql", "url": "sqlite:///shop.db"}
    mounts = dict.fromkeys(("shop", "other", "v4", "v10", "v12"), shop)
    mounts |= {"built": shop | {"crawl": "on"}, "exact": shop | {"case": "sensitive"}}
    mounts["down"] = {"adapter": "hive", "uri": f"thrift://127.0.0.1:{free_port()}"}
    return serve_for_module(mounts, POLICY, folder)


@pytest.fixture
def ingest(gateway, metagate):
    def run(*arguments, mount="shop", code=0):
        outcome = metagate("ingest", *arguments, "--mount", mount, "--address", gateway.address)
        assert outcome.code == code, outcome.err
        outcome.err = " ".join(outcome.err.split())
        return outcome

    return run


@pytest.fixture
def impact(gateway):
    def ask(name, column="", **options):
        reply = gateway.lineage.GetImpact(GetImpactRequest(name=name, column=column, **options))
        return {one.name: one for one in reply.affected}

    return ask


def columns(affected):
    return {name.rpartition(".")[2]: sorted(one.columns) for name, one in affected.items()}


def asset(gateway, name):
    return gateway.catalog.GetAsset(GetAssetRequest(name=name)).asset


def corpus(version):
    if "METAGATE_CORPUS" not in os.environ:
        pytest.skip("METAGATE_CORPUS is not set")
    return Path(os.environ["METAGATE_CORPUS"], "dbt", version)


@pytest.mark.parametrize("version", ["v4", "v10", "v12"])
def test_a_public_manifest_gives_exactly_the_edges_of_its_parent_map(ingest, impact, version):
    manifest = json.loads((corpus(version) / "manifest.json").read_text())
    ingest("dbt", corpus(version), mount=version)
    nodes = manifest["nodes"] | manifest["sources"]
    names = {key: f"{version}.{one['schema']}.{one['name']}" for key, one in nodes.items()}
    models = [key for key in nodes if key.startswith("model.") and manifest["parent_map"][key]]
    assert len(models) >= 4
    for key in models:
        parents = {names[parent] for parent in manifest["parent_map"][key]}
        assert set(impact(names[key], upstream=True, max_depth=1)) == parents


def test_a_public_manifest_without_sql_is_by_table_and_says_so(ingest, impact):
    assert "no compiled SQL" in ingest("dbt", corpus("v4"), mount="v4").err
    found = impact("v4.jaffle_shop.raw_orders", "status")["v4.jaffle_shop.orders"]
    assert found.assumed
    assert "no compiled SQL" in found.note


def test_public_manifests_with_sql_are_followed_by_column(ingest, impact):
    ingest("dbt", corpus("v10"), mount="v10")
    assert columns(impact("v10.jaffle_shop.raw_customers", "first_name")) == {
        "stg_customers": ["first_name"],
        "customers": ["first_name"],
    }
    assert "by table" not in ingest("dbt", corpus("v12"), mount="v12").err
    assert columns(impact("v12.raw.raw_stores", "tax_rate")) == {
        "stg_locations": ["tax_rate"],
        "locations": ["tax_rate"],
        "average_tax_rate": [],
    }
    metrics = {
        name.rpartition(".")[2] for name in impact("v12.main.orders", "order_total") if "metrics" in name
    }
    assert metrics == {"order_total", "large_orders", "lifetime_spend"}


def nine_dashboards():
    """Three read the email: directly, renamed, and through an ephemeral model."""
    models = {
        "staged": "select * from {{ source('app', 'raw_orders') }}",
        "passing": "{{ config(materialized='ephemeral') }} select id, email from {{ ref('staged') }}",
        "m0": "select id, email from {{ ref('staged') }}",
        "m1": "{{ config(materialized='table') }} select lower(email) as contact from {{ ref('staged') }}",
        "m2": "select * from {{ ref('passing') }}",
        **{f"m{n}": "select region, sum(total) t from {{ ref('staged') }} group by 1" for n in range(3, 8)},
        "m8": "{{ config(materialized='incremental') }} select id, total from {{ ref('staged') }}",
    }
    files = {f"models/{name}.sql": text for name, text in models.items()}
    files["seeds/regions.csv"] = "region,name\neu,Europe\n"
    files["snapshots/kept.sql"] = (
        "{% snapshot kept %} {{ config(target_schema='main', unique_key='region', strategy='check', "
        "check_cols='all') }} select region, name from {{ ref('regions') }} {% endsnapshot %}"
    )
    checked = [{"name": "id", "data_tests": ["unique"]}, {"name": "total", "data_tests": ["not_null"]}]
    files["models/schema.yml"] = {
        "version": 2,
        "sources": [
            {
                "name": "app",
                "schema": "main",
                "tables": [{"name": "raw_orders", "description": "One row an order", "columns": checked[:1]}],
            }
        ],
        "groups": [{"name": "money", "owner": {"name": "finance"}}],
        "models": [{"name": "m8", "config": {"group": "money"}, "columns": checked}],
        "exposures": [
            {
                "name": f"d{n}",
                "type": "dashboard",
                "owner": {"name": f"team-{n}"},
                "depends_on": [f"ref('m{n}')"],
            }
            for n in range(9)
        ],
    }
    return files


def test_a_real_dbt_build_names_nine_dashboards_for_a_table_and_three_for_a_column(
    gateway, ingest, impact, metagate, tmp_path
):
    load = "create table raw_orders as select 1 id, 'a@b' email, null::int total, 'eu' region"
    write_project(tmp_path, nine_dashboards(), load)
    assert "ERROR=1 SKIP=0" in (built := run_dbt(tmp_path, "build").stdout), built
    # The models are built in another database than the mounted one.
    warned = ingest("dbt", tmp_path, mount="built").err
    assert "warning: no crawl has found built.main." in warned
    assert warned.count("warning") == 1

    def dashboards(column=""):
        affected = impact("built.main.raw_orders", column).values()
        return {one.name: one.owner for one in affected if one.kind == "dashboard"}

    assert dashboards() == {f"dbt.shop.exposures.d{n}": f"team-{n}" for n in range(9)}
    assert dashboards("email") == {f"dbt.shop.exposures.d{n}": f"team-{n}" for n in range(3)}
    everything = impact("built.main.raw_orders")
    assert everything["dbt.shop.exposures.d2"].path[1:3] == ["built.main.staged", "built.main.m2"]
    assert everything["built.main.m8"].owner == "finance"
    assert columns(impact("built.main.regions", "name")) == {"kept": ["name"]}
    source = asset(gateway, "built.main.raw_orders")
    assert source.comment == "One row an order"
    assert [(one.column, one.outcome, one.time.seconds > 0) for one in source.checks] == [
        ("id", "passed", True)
    ]

    def masks(table, column):
        request = {"principal": {"user": "u"}, "action": "select", "resource": table, "columns": [column]}
        return gateway.post("PolicyService/Decide", request)[1]["decision"].get("masks")

    eventually(lambda: masks("built.main.m1", "contact"))
    assert not masks("built.main.m8", "total")

    # The model was built, and then one of its tests failed.
    with closing(sqlite3.connect(gateway.folder / "shop.db")) as database:
        database.execute("create table m8 (id int, total int)")
    assert metagate("frequency", "set", "built", "daily", "--address", gateway.address).code == 0
    trust = metagate("show", "built.main.m8", "--trust", "--json", "--address", gateway.address).json
    assert (trust["freshness"]["state"], trust["quality"]["state"]) == ("fresh", "bad")
    checks = [(one["check"]["column"], one["check"]["outcome"]) for one in trust["quality"]["results"]]
    assert checks == [("total", "failed"), ("id", "passed")]


def test_a_second_ingest_replaces_the_first(gateway, ingest, impact, tmp_path):
    board = node("exposure.board", "model.again", owner={"email": "bi@example.com"}, url="https://bi.test/1")
    source = node("source.people")
    model = node("model.again", "source.people", compiled_code="select email from db.main.people")
    first = ingest("dbt", write_manifest(tmp_path, source, model, board, project="twice"))
    assert first.out.startswith("registered 1 dashboard, 2 tables, with 2 edges (1 by column)")
    assert impact("shop.main.people", "email")["dbt.twice.exposures.board"].owner == "bi@example.com"
    assert asset(gateway, "dbt.twice.exposures.board").location == "https://bi.test/1"

    model[1]["compiled_code"] = "select city from db.main.people"
    assert "took back 1" in ingest("dbt", write_manifest(tmp_path, source, model, project="twice")).out
    assert "shop.main.again" not in impact("shop.main.people", "email")
    assert impact("shop.main.people", "city")["shop.main.again"].columns == ["city"]
    assert (
        refusal(gateway.catalog.GetAsset, GetAssetRequest(name="dbt.twice.exposures.board"))[0] == "not_found"
    )


def test_names_take_the_spelling_of_a_mount_that_minds_case(ingest, impact, tmp_path):
    source = node("source.people", schema="MAIN", identifier="PEOPLE")
    model = node("model.spelt", "source.people", compiled_code="select * from DB.MAIN.people")
    ingest("dbt", write_manifest(tmp_path, source, model), mount="exact")
    assert columns(impact("exact.main.People", "Email")) == {"spelt": ["Email"]}


def test_another_database_is_external_until_it_is_given_a_mount(ingest, impact, tmp_path):
    model = node("model.far", "source.totals", compiled_code="select who from crm.main.totals")
    write_manifest(tmp_path, node("source.totals", database="crm"), model, project="far")
    assert "--mount crm=NAME" in ingest("dbt", tmp_path).err
    assert list(impact("shop.main.far", upstream=True)) == ['external.crm."main.totals"']
    ingest("dbt", tmp_path, "--mount", "crm=other")
    assert list(impact("shop.main.far", upstream=True)) == ["other.main.totals"]


def test_a_source_that_is_down_costs_only_its_schemas(ingest, impact, tmp_path):
    model = node("model.m", "source.s", compiled_code="select *, upper(a) b from db.main.s")
    outcome = ingest("dbt", write_manifest(tmp_path, node("source.s"), model), mount="down")
    assert "schemas of down could not be read" in outcome.err
    assert impact("down.main.s", "z")["down.main.m"].assumed


def test_ingesting_needs_the_right_to_alter(ingest, tmp_path):
    write_manifest(tmp_path, node("model.forbidden"), project="forbidden")
    assert "needs alter on shop.main.forbidden" in ingest("dbt", tmp_path, "--user", "ann", code=1).err


def test_an_unknown_mount_is_refused_with_those_that_exist(ingest, tmp_path):
    assert (
        "exact, other, shop"
        in ingest("dbt", write_manifest(tmp_path, node("model.m")), mount="x", code=3).err
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scripts_are_followed_from_file_to_file(ingest, impact, tmp_path, encoding):
    first, second = tmp_path / "1.sql", tmp_path / "2.sql"
    first.write_text("create view né as\nselect `email` mail, id from people;", encoding, newline="\r\n")
    second.write_text("insert into other.main.totals select * from né", encoding)
    assert "(2 by column)" in ingest("sql", first, second).out
    assert columns(impact("other.main.totals", "who", upstream=True)) == {"né": ["mail"], "people": ["Email"]}


def test_a_script_that_cannot_be_parsed_is_by_table_and_says_so(ingest, impact, tmp_path):
    (script := tmp_path / "a.sql").write_text("\ninsert into broken selec ?? from cause")
    assert "a.sql: the SQL from line 2 could not be parsed" in ingest("sql", script).err
    assert "by table" in impact("shop.main.cause", "any")["shop.main.broken"].note


def test_a_deploy_takes_back_what_its_scripts_no_longer_write(ingest, impact, tmp_path):
    for name in ("earlier", "later"):
        (script := tmp_path / "a.sql").write_text(f"create table {name} as select a from start")
        ingest("sql", script, "--deploy", "etl", "--prune", "--schema", "jobs")
    assert list(impact("shop.jobs.start")) == ["shop.jobs.later"]


@pytest.mark.parametrize(
    ("text", "options", "mount", "message"),
    [
        ("select 1 from t", [], "shop", "writes no table"),
        ("", [], "shop", "writes no table"),
        ("create table a as select b from c", ["--dialect", "nonesuch"], "shop", "unknown dialect"),
        ("create table a as select b from c", ["--prune"], "shop", "needs --deploy"),
        ("create table a as select b from c", ["--mount", "other"], "shop", "NAME once"),
        ("create table a as select b from c", [], "down", "give --schema"),
        (" " * 4_000_001, [], "shop", "the limit"),
    ],
    ids=range(7),
)
def test_what_cannot_be_ingested_is_refused_with_the_cause(ingest, tmp_path, text, options, mount, message):
    (script := tmp_path / "a.sql").write_text(text)
    assert message in ingest("sql", script, *options, mount=mount, code=2).err
