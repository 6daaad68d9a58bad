"""The catalog's scores, and the breaches that are announced."""

import json
import math
import pickle
from functools import partial

import pytest
from pydantic import ValidationError

from metagate.catalog.inventory.sightings import put_sightings
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.queries.ground import Ground
from metagate.catalog.selection import Selection
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import blank_picture
from metagate.catalog.trust import health
from metagate.catalog.trust.breaches import Sweep, check_scores
from metagate.catalog.trust.terrain import Watch
from metagate.model.names import Case
from metagate.store import trust
from metagate.store.records import Intent
from metagate.v1.model_pb2 import Asset
from tests.catalog.trust.bench import DAY, HOUR, ago, checking, drain, terrain
from tests.servers.lineage_events import event
from tests.servers.stores import open_store


def shelve(store, names, **fields):
    with store.write(Intent("test")) as transaction:
        assets = {name: Asset(name=name, kind="table", **fields) for name in names}
        put_sightings(transaction, "registration test", assets)


def scored(store, name="", deadline=math.inf):
    with store.view() as view:
        return health.score(view, terrain(), Sight(blank_picture(), Layout(), {}, None), name, 2, deadline)


def announced(store, work):
    before = store.position().revision
    work()
    with store.view() as view:
        revisions = range(before + 1, view.position.revision + 1)
        told = [json.loads(edit.after) for one in revisions for edit in view.edits_of(one, 1000)]
    return [one["summary"] for one in told]


def swept(store, **settings):
    sweep = Sweep(store, terrain(**settings))
    return announced(store, lambda: list(iter(sweep.step, False)))


def declare(store, name, seconds):
    with store.write(Intent("test")) as transaction:
        trust.put_frequency(transaction, name, seconds)


def test_a_breach_is_announced_once_and_again_only_after_it_has_ended(store_url):
    late, failing = "external.db.t is late: it should be written every 1h", "external.db.t fails a check"
    with open_store(store_url) as store, open_store(store_url) as replica:
        store.set_up()
        drain(store, event("j", [], ["t"], at=ago(DAY)), checking("t", ago(60), full=False))
        declare(store, "external.db", HOUR)
        assert swept(store) == [late, failing]
        assert swept(replica) == []
        assert {one.name: one.count for one in scored(store, "external").scores if one.breached} == {
            "coverage": 0,
            "unowned": 1,
            "late": 1,
            "failing": 1,
            "orphaned_lineage": 1,
        }
        drain(store, checking("t", ago(50), full=True))
        assert swept(store) == []
        drain(store, checking("t", ago(40), full=False))
        assert swept(replica) == [failing]


def test_many_breaches_at_once_are_no_flood(store):
    drain(store, event("j", [], [f"t{number}" for number in range(30)], at=ago(DAY)))
    declare(store, "external", HOUR)
    *single, rest = swept(store, max_events=3)
    assert len(single) == 3
    assert rest.startswith("27 more assets")
    assert swept(store, max_events=3) == []


def test_a_score_that_hovers_at_its_threshold_is_announced_once(store):
    def look():
        limits = terrain(thresholds={"unowned": "10%", "coverage": "off"})
        return announced(store, lambda: check_scores(store, limits, blank_picture()))

    def own(count):
        shelve(store, [f"a.t{number}" for number in range(100)])
        shelve(store, [f"a.t{number}" for number in range(count)], declared_owner="group:a")

    assert look() == []
    told = []
    for count in (89, 91, 89, 95, 88):
        own(count)
        told.append(look())
    assert told == [
        ["the score unowned is 11.0%, past its threshold of 10.0%"],
        *([], [], []),
        ["the score unowned is 12.0%, past its threshold of 10.0%"],
    ]


def test_a_large_catalog_is_sampled_fairly_and_a_small_part_of_it_is_not(store, monkeypatch):
    monkeypatch.setattr(health, "MOST_ASSETS", 400)
    monkeypatch.setattr(health, "_IDS_AT_ONCE", 250)
    shelve(store, [f"a.t{number}" for number in range(300)], declared_owner="group:a")
    shelve(store, [f"ab.t{number}" for number in range(700)])
    whole, part = scored(store), scored(store, "a")
    assert whole.sampled
    assert 400 <= whole.assets < 600
    assert whole.scores[1].share == pytest.approx(0.7, abs=0.05)
    assert (part.sampled, part.assets, part.scores[1].count) == (False, 300, 0)
    assert scored(store, "a.t1").assets == 1
    assert scored(store, "a", deadline=0).sampled


def test_the_question_can_be_sent_to_the_query_process(store):
    shelve(store, ["a.t", "a.u"])
    mounts = {"a": Watch(Selection([], [("u",)], Case.SENSITIVE), is_crawled=False, probe_seconds=0)}
    query = pickle.loads(
        pickle.dumps(partial(health.ask_health, "", 5, terrain()._replace(mounts=mounts), None))
    )
    reply = pickle.loads(pickle.dumps(query(Ground(blank_picture(), Layout(), store))))
    assert [one.name for one in reply.scores[0].examples] == ["a.t"]
    assert "is not crawled" in reply.warnings[0]


@pytest.mark.parametrize("value", [20, "120%", "-1%", "nan", "much", None])
def test_a_threshold_that_is_no_share_is_refused(value):
    with pytest.raises(ValidationError, match=r"like 20% or 0\.2"):
        terrain(thresholds={"stale": value})
