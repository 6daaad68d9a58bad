import hashlib
import json

import pytest

from metagate.lineage.dbt import Project, read_artifacts
from metagate.lineage.statements import OWN, Ref
from metagate.model.errors import InvalidArgument
from tests.servers.dbt import node, write_manifest

EPHEMERAL = {"materialized": "ephemeral"}


class EmptyWarehouse:
    def name(self, parts):
        return Ref(OWN, parts[-1])

    def columns(self, table):
        return ()


@pytest.fixture
def read(tmp_path):
    def run(*nodes, version=12, **beside):
        for name, content in beside.items():
            metadata = {
                "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{name.replace('_', '-')}/v1.json"
            }
            (tmp_path / f"{name}.json").write_text(json.dumps({"metadata": metadata} | content))
        project = Project(read_artifacts(write_manifest(tmp_path, *nodes, version=version)), EmptyWarehouse())
        return {one.asset.name.rpartition(".")[2]: one for one in project.registrations()}

    return run


def reads(registration):
    """`table.column>column`, `table.column`, or `table.?` where any column may be read."""
    found = set()
    for one in registration.reads:
        name = one.name.rpartition(".")[2]
        named = [*one.columns, *(f"{flow.source}>{flow.target}" for flow in one.flows)]
        found.update(f"{name}.{column}" for column in named or "?")
    return found


@pytest.mark.parametrize("version", range(4, 14))
def test_every_version_gives_column_lineage(read, version):
    code = {"compiled_sql" if version < 7 else "compiled_code": "select a b from db.main.s"}
    assert reads(read(node("seed.s"), node("model.m", "seed.s", **code), version=version)["m"]) == {"s.a>b"}


def test_stars_expand_from_the_catalog_and_then_from_the_models_before(read):
    found = read(
        node("model.a_last", "model.m", compiled_code="select * from db.main.m"),
        node("model.m", "source.s", compiled_code="select * from db.main.s"),
        node("source.s", columns={"Y": {"name": '"Y"', "description": "Why"}}),
        catalog={
            "nodes": {},
            "sources": {"source.s": {"columns": {n: {"name": n, "type": "int"} for n in ("x", "y", "y.z")}}},
        },
    )
    assert reads(found["a_last"]) == {"m.x>x", "m.y>y"}
    assert [(one.name, one.comment) for one in found["s"].asset.columns] == [("x", ""), ("y", "Why")]


def test_documented_columns_are_not_taken_for_all_that_a_star_reads(read):
    source = node("source.s", columns={"x": {"name": "x"}})
    model = node("model.m", "source.s", compiled_code="select *, x + 1 y from db.main.s")
    assert reads(read(source, model)["m"]) == {"s.?", "s.x>y"}


def test_ephemeral_models_are_seen_through(read):
    found = read(
        node("seed.s"),
        node("model.e", "seed.s", config=EPHEMERAL, compiled_code="select a from db.main.s"),
        node("model.f", "model.e", config=EPHEMERAL, compiled_code="select a from __dbt__cte__e"),
        node("model.uncompiled", "model.f"),
        node("exposure.board", "model.e"),
    )
    assert {name: reads(one) for name, one in found.items()} == {
        "s": set(),
        "uncompiled": {"s.?"},
        "board": {"s.a"},
    }


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"compiled_code": "selec !! t"}, "could not be parsed"),
        ({"compiled_code": "def model(dbt, session): ...", "language": "python"}, "not written in SQL"),
        ({"compiled_code": "select 1 -- depends_on: s"}, "does not name"),
        ({"compiled_code": "select a from 'data/s.csv'"}, "by table"),
        ({}, "no compiled SQL"),
    ],
)
def test_a_dependency_that_the_sql_does_not_show_is_kept_by_table(read, fields, note):
    model = read(node("source.s"), node("model.m", "source.s", **fields))["m"]
    assert reads(model) == {"s.?"}
    assert note in model.reads[0].note


def test_a_dependency_that_the_manifest_lacks_is_said_to_be_left_out(tmp_path):
    artifacts = read_artifacts(write_manifest(tmp_path, node("exposure.board", "model.lost")))
    project = Project(artifacts, EmptyWarehouse())
    assert [reads(one) for one in project.registrations()] == [set()]
    assert [names for note, names in project.notes.items() if "left out" in note] == [["board"]]


def test_tests_are_checks_with_the_outcome_of_a_run(read):
    related = {"kwargs": {"to": "ref('other')", "model": "{{ get_where_subquery(ref('m')) }}"}}
    statuses = {"test.a": "pass", "test.b": "fail", "test.c": "warn", "test.d": "success"}
    timing = [{"completed_at": "2030-01-01T00:00:00.5Z"}]
    found = read(
        node("model.m"),
        node("model.other"),
        node("test.a", "model.m", "model.other", test_metadata=related, column_name="id"),
        node("test.b", "model.m", "model.other"),
        node("test.c", "model.other", "model.m", attached_node="model.m"),
        node("test.d", "model.m", name="a"),
        run_results={
            "results": [{"unique_id": k, "status": v, "timing": timing} for k, v in statuses.items()]
        },
    )
    checks = found["m"].asset.checks
    assert [(one.name, one.column, one.outcome) for one in checks] == [
        ("a", "id", "passed"),
        ("b", "", "failed"),
        ("c", "", "warned"),
        ("a (2)", "", ""),
    ]
    assert checks[0].time.ToJsonString() == "2030-01-01T00:00:00.500Z"
    assert [one.name for one in found["other"].asset.checks] == ["b"]


def test_owners_come_from_meta_a_source_or_a_group(read):
    found = read(
        node("group.g", owner={"email": ["a@x.test", "b@x.test"]}),
        node("model.grouped", config={"group": "g"}),
        node("model.stated", config={"group": "g", "meta": {"owner": "sales"}}, tags=["pii"]),
        node("source.s", source_meta={"owner": "app"}),
        node("model.odd", meta={"owner": 7}),
    )
    owners = {name: one.asset.declared_owner for name, one in found.items()}
    assert owners == {"grouped": "a@x.test, b@x.test", "stated": "sales", "s": "app", "odd": ""}
    assert (list(found["stated"].asset.attributes["dbt_tags"]), found["stated"].asset.tags) == (["pii"], [])


def test_a_source_that_is_also_a_seed_is_one_asset(read):
    [one] = read(node("source.s", identifier="t", description="Loaded"), node("seed.t")).values()
    assert (one.asset.attributes["dbt_id"], one.asset.comment) == ("seed.t", "Loaded")


def test_a_description_that_cannot_be_stored_is_cut_to_fit(read):
    comment = read(node("model.m", description="a\x00\ud800" + "b" * 70_000))["m"].asset.comment
    assert (comment[:4], len(comment)) == ("a\ufffd\ufffdb", 65_536)


@pytest.mark.parametrize(("version", "key"), [(4, "sql"), (7, "expression")])
def test_an_early_metric_reads_the_columns_that_it_names(read, version, key):
    fields = {key: "a * b", "timestamp": "day", "dimensions": ["plan"], "filters": [{"field": "paid"}]}
    found = read(node("model.m"), node("metric.x", "model.m", **fields), version=version)["x"]
    assert (found.asset.kind, reads(found)) == ("metric", {"m.a", "m.b", "m.day", "m.plan", "m.paid"})


def test_a_semantic_metric_reads_its_measure_its_time_and_what_it_filters_by(read):
    abroad = {"where_filters": [{"where_sql_template": "{{ Dimension('customer__country') }} = 'x'"}]}
    measured = {"measure": {"name": "sold"}}
    found = read(
        node("model.o"),
        node("model.c"),
        node(
            "semantic_model.orders",
            "model.o",
            defaults={"agg_time_dimension": "day"},
            entities=[{"name": "customer", "expr": "buyer"}],
            dimensions=[{"name": "day", "expr": "date_trunc('day', made)"}, {"name": "unused"}],
            measures=[{"name": "sold", "expr": "total"}, {"name": "other"}],
        ),
        node(
            "semantic_model.people",
            "model.c",
            entities=[{"name": "customer"}],
            dimensions=[{"name": "country"}],
        ),
        node("metric.sales", "semantic_model.orders", type_params=measured),
        node("metric.abroad", "metric.sales", type_params={"metrics": [{"name": "sales", "filter": abroad}]}),
        node("metric.converted", "semantic_model.orders", type="conversion", type_params=measured),
    )
    assert reads(found["sales"]) == {"o.total", "o.made"}
    assert reads(found["abroad"]) == {"sales.?", "o.buyer", "c.customer", "c.country"}
    assert reads(found["converted"]) == {"o.?"}


def test_an_early_manifest_tells_its_project_from_the_packages_by_a_hash(tmp_path):
    write_manifest(
        tmp_path, node("model.a"), node("model.b"), node("model.c", package_name="mine"), version=4
    )
    manifest = json.loads((path := tmp_path / "manifest.json").read_text())
    manifest["metadata"] |= {"project_name": None, "project_id": hashlib.md5(b"mine").hexdigest()}
    path.write_text(json.dumps(manifest), "utf-16")
    assert read_artifacts(path).project == "mine"


@pytest.mark.parametrize(
    ("nodes", "version", "message"),
    [
        ([node("model.m")], 3, "dbt 1.0 or later"),
        ([], 12, "no models"),
        ([node("model.m", schema=7)], 12, r"manifest.json: .*\.schema"),
        ([node("model.m", schema=None)], 12, "model.m no schema"),
        ([node("model.a", "model.b"), node("model.b", "model.a")], 12, "cycle"),
    ],
)
def test_a_manifest_that_makes_no_sense_is_refused_with_the_cause(read, nodes, version, message):
    with pytest.raises(InvalidArgument, match=message):
        read(*nodes, version=version)


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "dbt compile"), ('{"a":\n', ":2: not valid JSON"), ("[]", "not dbt's manifest")],
)
def test_what_is_no_manifest_is_refused_with_the_cause(tmp_path, text, message):
    if text:
        (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InvalidArgument, match=message):
        read_artifacts(tmp_path)
