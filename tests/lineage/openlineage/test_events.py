"""What one event says."""

import json

import pytest

from metagate.lineage import runs
from metagate.lineage.openlineage import job_of, read_event
from metagate.lineage.runs import Outcome, with_run
from metagate.lineage.statements import Node, Ref
from metagate.model.errors import InvalidArgument
from tests.lineage.statements import statement_of
from tests.servers.lineage_events import BEGINNING, by_column, dataset, event, source, step


def read(one):
    return read_event(one if isinstance(one, bytes) else json.dumps(one).encode(), 7.0)


def said(one):
    return statement_of(with_run([], read(one)))


def flows(one):
    return {
        (link.source.name, link.target.name): link.flows and [(f.source, f.target, f.how) for f in link.flows]
        for link in said(one).links
    }


def into_b(facet, **options):
    return event("j", ["a"], [dataset("b", columnLineage=facet)], **options)


@pytest.mark.parametrize(
    ("steps", "how"),
    [
        ([step()], "copy"),
        ([step("direct", "identity")], "copy"),
        ([step(subtype="TRANSFORMATION")], "transform"),
        ([step(subtype="AGGREGATION")], "transform"),
        ([step(subtype="AGGREGATION", masking=True)], "count"),
        ([step(subtype="TRANSFORMATION", masking=True)], "mask"),
        ([step("INDIRECT", "FILTER")], "indirect"),
        ([step("INDIRECT", "JOIN"), step()], "copy"),
        ([step(masking=True), step(subtype="TRANSFORMATION")], "transform"),
        ([{"type": "SOMETHING_NEW", "subtype": None}], "transform"),
        ([], "transform"),
    ],
)
def test_a_value_shows_through_every_step_that_is_not_said_to_hide_it(steps, how):
    assert flows(into_b(by_column(y=[source("a", "x", *steps)]))) == {("a", "b"): [("x", "y", how)]}


@pytest.mark.parametrize(("old", "how"), [("IDENTITY", "copy"), ("MASKED", "mask"), ("SQL", "transform")])
def test_the_deprecated_transformation_type_is_understood(old, how):
    field = {"namespace": "db", "name": "a", "field": "x"}
    facet = {"fields": {"y": {"inputFields": [field], "transformationType": old}}}
    assert flows(into_b(facet)) == {("a", "b"): [("x", "y", how)]}


def test_columns_that_choose_rows_bear_on_the_whole_output_and_their_table_becomes_an_input():
    one = into_b(
        by_column(y=[source("a", "x")]) | {"dataset": [source("c", "day", step("INDIRECT", "FILTER"))]}
    )
    assert flows(one)["c", "b"] == [("day", "", "indirect")]
    assert [node.ref.name for node in said(one).inputs] == ["a", "c"]


def test_an_input_that_explains_one_output_is_unrelated_to_the_other_and_an_unexplained_one_is_unknown():
    outputs = [dataset(out, columnLineage=by_column(y=[source(name, "x")])) for name, out in ("ap", "bq")]
    found = flows(event("j", ["a", "b", "c"], outputs))
    assert (found["a", "q"], found["b", "p"]) == ((), ())
    assert ("c", "p") not in found


def test_column_lineage_may_name_an_input_by_its_symlink():
    links = {"identifiers": [{"namespace": "db", "name": "a", "type": "TABLE"}]}
    one = into_b(by_column(y=[source("a", "x")])) | {"inputs": [dataset("/w/a", "file", symlinks=links)]}
    assert said(one).inputs == (Node(Ref("file", "/w/a"), aliases=(Ref("db", "a"),)),)
    assert list(flows(one)) == [("/w/a", "b")]


def test_the_explicit_lineage_facet_of_a_job_names_datasets_and_columns():
    whole = {"namespace": "db", "name": "a", "type": "DATASET"}
    entries = [
        whole | {"name": "b", "inputs": [whole], "fields": {"y": {"inputs": [source("a", "x", step())]}}},
        whole | {"name": "c", "inputs": [whole, {"type": "JOB"}]},
        {"type": "JOB", "inputs": [whole | {"name": "d"}]},
    ]
    one = event("j", lineage={"entries": entries})
    assert flows(one) == {("a", "b"): [("x", "y", "copy")], ("a", "c"): None}
    assert [node.ref.name for node in said(one).inputs + said(one).outputs] == ["a", "d", "b", "c"]


GOOD_FACETS = {
    "schema": {"fields": [{"name": "y", "type": "int"}, {"name": "z", "type": None}]},
    "documentation": {"description": "The mart"},
    "ownership": {"owners": [{"name": "team:data"}, {"name": "user:ann"}]},
    "symlinks": {"identifiers": [{"namespace": "s3://w", "name": "b"}]},
    "datasetType": {"datasetType": "VIEW"},
    "columnLineage": by_column(y=[source("a", "x")]),
}


def parts(one):
    [node], links = said(one).outputs, said(one).links
    found = (node.columns, node.description, node.owner, node.aliases, node.kind, len(links))
    return dict(zip(GOOD_FACETS, found, strict=True))


@pytest.mark.parametrize("name", GOOD_FACETS)
def test_a_bad_or_deleted_facet_costs_only_itself(name):
    whole = parts(event("j", ["a"], [dataset("b", **GOOD_FACETS)]))
    assert list(whole.values()) == [
        (("y", "int"), ("z", "")),
        "The mart",
        "team:data",
        (Ref("s3://w", "b"),),
        "view",
        1,
    ]
    good = GOOD_FACETS[name]
    for bad in (None, 3, "text", [], {}, {key: [5] for key in good}, good | {"_deleted": True}):
        found = parts(event("j", ["a"], [dataset("b", **GOOD_FACETS | {name: bad})]))
        assert not found[name]
        assert found | {name: whole[name]} == whole


def test_facets_that_are_no_mapping_and_unreadable_column_lineage_leave_the_tables_linked():
    one = event(
        "j", [dataset("a") | {"facets": [1]}], [dataset("b", columnLineage=by_column(y=[source("", "x")]))]
    )
    assert [node.ref.name for node in said(one).inputs + said(one).outputs] == ["a", "b"]
    assert said(one).note == "its columnLineage facet is empty or could not be read"


def test_the_sql_facet_gives_the_columns_where_no_facet_does():
    sql = {"query": "INSERT INTO mart (who, n) SELECT email, count(id) FROM sales.orders GROUP BY 1"}
    found = flows(event("j", ["shop.sales.orders"], ["shop.sales.mart"], sql=sql))
    assert {("email", "who", "copy"), ("id", "n", "count")} <= set(
        found["shop.sales.orders", "shop.sales.mart"]
    )


def test_sql_names_a_source_beside_its_output_only_when_the_event_lists_none():
    sql = {"query": "SELECT a.x AS y FROM a", "dialect": "postgres"}
    assert flows(event("j", [], ["shop.main.b"], sql=sql)) == {
        ("shop.main.a", "shop.main.b"): [("x", "y", "copy")]
    }
    assert flows(event("j", ["shop.main.c"], ["shop.main.b"], sql=sql)) == {}


def test_sql_yields_to_column_lineage_from_another_event_of_the_run():
    sql = {"query": "INSERT INTO b SELECT my_hash(x) AS y FROM a"}
    first = read(event("j", ["a"], ["b"], "START", run="r", sql=sql))
    last = read(into_b(by_column(y=[source("a", "x", step(masking=True))]), run="r", at=1))
    [link] = statement_of(with_run([first], last)).links
    assert [flow.how for flow in link.flows] == ["mask"]


def test_sql_that_cannot_be_parsed_links_the_tables_and_says_so():
    [link] = said(event("j", ["a"], ["b"], sql={"query": "INSERT INTO b SELECT ((( FROM a"})).links
    assert link.flows is None
    assert "by table" in link.note


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-01T00:00:00Z",
        "2024-05-01T00:00:00",
        "2024-05-01 00:00:00.000000000z",
        "2024-05-01T10:00:00+10:00",
        "2024-05-01T02:00:00+02:00[Europe/Paris]",
    ],
)
def test_times_are_read_as_producers_write_them(text):
    assert read(event("j") | {"eventTime": text}).time == BEGINNING


def test_an_event_without_a_time_or_a_type_is_complete_when_it_is_accepted():
    run = read({"job": {"namespace": "n", "name": "j"}, "run": {"runId": "r"}, "inputs": None})
    assert (run.time, run.outcome) == (7.0, Outcome.SUCCEEDED)


def test_a_stream_counts_as_complete_from_its_start():
    assert (
        read(event("j", kind="START", jobType={"processingType": "STREAMING"})).outcome is Outcome.SUCCEEDED
    )
    assert read(event("j", kind="START", jobType={"processingType": "BATCH"})).outcome is Outcome.OPEN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_marks_of_encoding_nan_half_surrogates_and_nul_cost_nothing(encoding):
    text = json.dumps(event("zoë\x00\\u0000", ["a\ud83d"], odd={"mean": float("nan")}), indent=1)
    found = said(text.replace("\n", "\r\n").encode(encoding))
    assert (found.job.ref.name, found.inputs[0].ref.name) == ("zoë\ufffd\\u0000", "a?")


def test_a_job_cannot_pose_as_a_mounted_asset():
    posing = {"job": {"namespace": "metagate", "name": "lake.sales.orders"}}
    assert job_of(json.dumps(posing).encode()) == Ref("metagate", 'jobs.metagate."lake.sales.orders"')


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"{", "not JSON"),
        (b'{"job": {"x":' + b"[" * 100_000, "nested too deeply"),
        ({}, "neither a job nor a dataset"),
        ({"job": {"name": "j"}}, r"missing required field `namespace` - at `\$.job`"),
        (event(""), "the job's name is empty"),
        (event("é" * 501), "longer than the limit of 1,000 bytes"),
        (event("j", [""]), "an input's name is empty"),
        (event("j") | {"outputs": [3]}, r"\$.outputs\[0\]"),
        (event("j") | {"eventTime": "yesterday"}, "eventTime is 'yesterday'"),
        (event("j", map(str, range(5_001))), "too many datasets: 5,001"),
        (event("j", map(str, range(200)), map(str, range(101))), "20,200 pairs of an input and an output"),
    ],
    ids=range(11),
)
def test_what_cannot_be_used_says_why(bad, cause):
    with pytest.raises(InvalidArgument, match=cause):
        said(bad)


@pytest.mark.real
def test_column_lineage_past_the_limit_falls_back_to_tables():
    sources = [{"namespace": "db", "name": "a", "field": str(at)} for at in range(runs.MOST_FLOWS + 1)]
    found = said(into_b(by_column(y=sources)))
    assert (found.links, len(found.inputs)) == ((), 1)
    assert "past the limit" in found.note
