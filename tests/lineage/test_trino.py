"""Trino's events, cut down to what is read. tests/end_to_end/test_trino_lineage.py has whole ones."""

import json

import pytest

from metagate.lineage.runs import with_run
from metagate.lineage.trino import is_write, read_query
from metagate.model.errors import InvalidArgument
from tests.lineage.statements import statement_of
from tests.servers.lineage_events import trino_event


def read(one):
    return read_query(json.dumps(one).encode(), 0)


def sources(*events):
    runs = []
    for one in events:
        runs = with_run(runs, read(one))
    return [link.source.name for link in statement_of(runs).links]


def test_columns_that_the_text_does_not_explain_are_transformed_or_only_read():
    run = read(trino_event("a", "b.c", "not SQL"))
    [link] = run.said.links
    assert (link.target.namespace, link.target.name, run.said.job) == ("trino://test", 'lake.s."b.c"', None)
    assert [(flow.source, flow.target, flow.how) for flow in link.flows] == [
        ("day", "", "indirect"),
        ("x", "y", "transform"),
    ]


def test_inserts_add_up_until_the_table_is_made_anew():
    inserts = [trino_event(name, "t", update="INSERT", second=at) for at, name in enumerate("aba", 1)]
    assert sources(trino_event("c", "t"), *inserts) == ["lake.s.a", "lake.s.b", "lake.s.c"]
    assert sources(trino_event("d", "t", second=9), *inserts) == ["lake.s.d"]


def test_a_merge_gets_its_columns_from_the_text_or_is_assumed_to_read_all():
    sql = "MERGE INTO t USING a ON t.day = a.day WHEN MATCHED THEN UPDATE SET y = a.x"
    for text, expected in ((sql, True), ("EXECUTE prepared", False)):
        one = trino_event("a", "t", text, "MERGE")
        one["ioMetadata"]["output"]["columns"][0]["sourceColumns"] = []
        [link] = read(one).said.links
        assert any((flow.source, flow.target) == ("x", "y") for flow in link.flows or ()) is expected
        assert (link.flows is None) is not expected


def test_the_kafka_listeners_wrapper_is_opened():
    assert sources({"eventPayload": trino_event("a", "t")}) == ["lake.s.a"]


def test_only_finished_writes_count():
    failed, select = trino_event("a", "t"), trino_event("a", "t")
    failed["metadata"]["queryState"], select["ioMetadata"]["output"] = "FAILED", None
    for one in (failed, select, {"metadata": {"queryState": "QUEUED"}}, {"queryId": "of a split"}):
        assert not is_write(json.dumps(one).encode())
        assert read(one) is None
    with pytest.raises(InvalidArgument, match="no event of Trino's"):
        is_write(b"{}")
