"""What events, in any order and any number of times, say of an asset's data."""

import json
import os
import time
from itertools import permutations
from pathlib import Path

import pytest

from metagate.adapters import Commit
from metagate.catalog.ingestion.accepting import TRINO
from metagate.catalog.trust.commits import Seen, add_commits
from metagate.catalog.trust.evidence import COLUMN, COMMIT, Evidence, Write
from metagate.catalog.trust.freshness import NOT_LOOKED, Frequency, Looks, judge
from metagate.store import census
from metagate.store.inventory import id_of, listed_near
from tests.catalog.trust.bench import DAY, ago, asserting, checking, dossier, drain, written
from tests.servers.lineage_events import BEGINNING, dataset, event, trino_event


def writes(store, name="t"):
    return sorted((one.time - BEGINNING, one.rows) for one in dossier(store, f"external.db.{name}").writes)


def verdicts(store, name="t"):
    return {one.name: one.verdict for one in dossier(store, f"external.db.{name}").results}


def test_a_run_is_one_write_with_its_volume_in_whatever_order_its_events_come(store):
    def run(name):
        return [
            event(name, [], [name], "START", "r", at=1),
            event(name, [], [written(name, 7)], "RUNNING", "r", at=2),
            event(name, [], [], "COMPLETE", "r", at=3),
        ]

    orders = {f"t{place}": order for place, order in enumerate(permutations(range(3)))}
    for step in range(6):
        drain(store, *(run(name)[order[step % 3]] for name, order in orders.items()))
    assert [writes(store, name) for name in orders] == [[(3, 7)]] * 6


def test_only_a_run_that_completed_and_wrote_freshens(store):
    dropped = dataset("t", lifecycleStateChange={"lifecycleStateChange": "DROP"})
    declared = {key: value for key, value in event("j", [], ["t"], at=90).items() if key != "run"}
    drain(
        store,
        event("j", [], [written("t", 5)], at=20),
        event("j", [], [written("t", 4)], at=10),
        *(event("j", [], [written("t", 9)], kind, at=30) for kind in ("START", "RUNNING", "FAIL", "ABORT")),
        event("j", [], [dropped], at=40),
        event("reader", ["t"], ["other"], at=50),
        declared,
    )
    assert writes(store) == [(10, 4), (20, 5)]


def test_a_failure_holds_against_a_complete_until_the_run_starts_again(store):
    for name, kinds in (("a", ("FAIL", "COMPLETE")), ("b", ("COMPLETE", "FAIL"))):
        for kind in kinds:
            drain(store, event(name, [], [name], kind, "r", at=5))
        assert writes(store, name) == []
    drain(store, event("a", [], ["a"], "START", "r", at=6), event("a", [], [], "COMPLETE", "r", at=7))
    assert writes(store, "a") == [(7, None)]


def test_an_event_from_the_future_counts_from_its_first_arrival(store):
    early = event("j", [], [asserting("t", "outputFacets", full=True)], at=ago(-365 * DAY))
    drain(store, early)
    [first] = dossier(store).writes
    assert first.is_guessed
    assert time.time() - 60 < first.time <= time.time()
    drain(store, checking("t", ago(0), full=False))
    drain(store, early)
    assert [one.time for one in dossier(store).writes] == [first.time]
    assert verdicts(store) == {"full": "failed"}


def test_assertions_are_found_wherever_producers_put_them(store):
    drain(
        store,
        event("a", [asserting("t", "inputFacets", a=True)], kind="FAIL"),
        event("b", [asserting("t", "facets", b=False)]),
        event("c", [], [asserting("t", "outputFacets", severity="WARN", c=False)]),
        event("d", [], [asserting("t", "facets", d=True)]),
        {"dataset": asserting("t", "facets", e=False), "eventTime": event("e")["eventTime"]},
        event("f", [dataset("t") | {"inputFacets": {"dataQualityAssertions": {"assertions": "none"}}}]),
        event("g", [dataset("t") | {"inputFacets": None}], [dataset("t") | {"outputFacets": [1, 2, 3]}]),
    )
    assert verdicts(store) == {"a": "passed", "b": "failed", "c": "warned", "d": "passed", "e": "failed"}


def test_the_newest_result_of_each_check_holds_and_a_removed_check_fades(store):
    drain(store, checking("t", 20, full=False, unique=False), checking("t", 10, full=True, unique=True))
    drain(store, checking("t", 30, full=True))
    assert verdicts(store) == {"full": "passed", "unique": "failed"}
    drain(store, checking("t", 4 * DAY, full=True))
    assert verdicts(store) == {"full": "passed"}


def test_trino_s_writes_count_with_or_without_lineage_and_its_views_do_not(store):
    values = trino_event("a", "t", update="INSERT", second=5) | {"statistics": {"writtenRows": 3}}
    values["metadata"]["tables"], values["ioMetadata"]["output"]["columns"] = [], []
    others = [trino_event("a", "t", update=kind, second=9) for kind in ("CREATE VIEW", "ALTER TABLE EXECUTE")]
    drain(store, values, values, trino_event("a", "t", second=1), *others, form=TRINO)
    found = dossier(store, 'external.trino://test."lake.s.t"').writes
    assert [(one.time - BEGINNING, one.rows) for one in found] == [(1, None), (5, 3)]


def test_evidence_follows_a_dataset_that_comes_to_have_another_name(store):
    path = dataset("/warehouse/t", "s3://bucket")
    drain(store, event("j", [], [path], at=1))
    assert writes(store) == []
    drain(store, event("k", [path | {"facets": {"symlinks": {"identifiers": [dataset("t")]}}}]))
    assert writes(store) == [(1, None)]


def test_a_job_that_only_repeats_itself_still_vouches_for_its_nodes(store, monkeypatch):
    drain(store, event("j", ["t"], ["u"], at=1))
    later = time.time() + DAY
    monkeypatch.setattr(time, "time", lambda: later)
    drain(store, event("j", ["t"], ["u"], at=2))
    with store.view() as view:
        assert census.last_reported(view, [node := id_of("external.db.t")]) == {node: pytest.approx(later)}


@pytest.mark.skipif("METAGATE_CORPUS" not in os.environ, reason="METAGATE_CORPUS is not set")
def test_real_spark_gives_its_row_count_before_it_completes(store):
    folder = Path(os.environ["METAGATE_CORPUS"], "openlineage-events", "compatibility-tests")
    events = [
        json.loads(path.read_text()) for path in (folder / "spark_dataproc_simple_producer_test").glob("*")
    ]
    drain(store, *events)
    with store.view() as view:
        [name] = [row.name for row in listed_near(view, "external.") if "t2" in row.name]
    assert [(one.rows, one.size) for one in dossier(store, name).writes] == [(2, 8)]


@pytest.mark.skipif("METAGATE_CORPUS" not in os.environ, reason="METAGATE_CORPUS is not set")
def test_the_assertions_of_marquez_s_sample_event_are_checks_beside_its_volume(store):
    path = Path(os.environ["METAGATE_CORPUS"], "openlineage-events", "marquez", "event_full.json")
    drain(store, json.loads(path.read_text()))
    found = dossier(store, 'external.my-datasource-namespace."instance.schema.table"')
    assert {(one.name, one.column, one.verdict) for one in found.results} == {
        ("row_count_equal_to", "", "passed"),
        ("no_null_values", "id", "passed"),
    }
    assert [(one.rows, one.size) for one in found.writes] == [(2000, 2 << 20)]


def test_a_compaction_is_no_write_whether_the_crawl_or_the_feed_sees_it_first():
    seen = [Seen(10, Commit(1, "append", 3)), Seen(20), Seen(20, Commit(2, "optimize", 0))]
    for order in permutations(seen):
        add_commits(evidence := Evidence(), order, 100)
        assert [(one.time, one.rows) for one in evidence.writes] == [(10, 3)]


def test_data_is_not_called_late_before_its_source_was_read_again():
    hourly, commit = Frequency(3600, ""), [Write(1000, COMMIT, "")]
    assert judge(commit, hourly, Looks(commits=2000), 0.1, 4900).state == "fresh"
    assert judge(commit, hourly, Looks(commits=2000), 0.1, 5000).reason == NOT_LOOKED
    assert judge(commit, hourly, Looks(commits=4990), 0.1, 5000).state == "late"


def test_a_column_shows_that_a_run_brought_nothing_new():
    hourly, seen = Frequency(3600, ""), [Write(1000, COLUMN, "at"), Write(9000, "openlineage", "r")]
    assert judge(seen, hourly, Looks(column=8000), 0, 9500).state == "fresh"
    assert judge(seen, hourly, Looks(column=9400), 0, 9500).state == "late"
