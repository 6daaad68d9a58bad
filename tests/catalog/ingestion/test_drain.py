"""From the inbox into the graph, on both databases."""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from metagate.catalog.ingestion import drain as draining
from metagate.catalog.ingestion.accepting import OPENLINEAGE, accept
from metagate.catalog.ingestion.drain import Drain
from metagate.catalog.lineage.names import Names
from metagate.model.errors import Aborted, NotReady, ResourceExhausted
from metagate.store import dead_letters, graph, inbox, inventory
from metagate.store.dead_letters import Letter
from metagate.store.inbox import Event
from metagate.store.inventory import id_of
from metagate.store.records import Intent
from tests.servers.lineage_events import dataset, event
from tests.servers.stores import run_sql


def queue(store, *events, most=10_000):
    bodies = [one if isinstance(one, bytes) else json.dumps(one).encode() for one in events]
    accept(store, [Event(OPENLINEAGE, "ann", body) for body in bodies], most)


def drain_all(store, *events):
    queue(store, *events)
    drain = Drain(store, Names())
    while drain.step():
        pass


def readers(store, name):
    with store.view() as view:
        ids = [edge.target for edge in graph.edges_from(view, [id_of(f"external.db.{name}")])]
        return {row.name.removeprefix("jobs.etl.") for row in inventory.listed(view, ids).values()}


def letters(store):
    with store.view() as view:
        return dead_letters.page(view, 0, 100_000)


def waiting(store):
    with store.view() as view:
        return inbox.backlog(view.connection).events


def test_runs_are_remembered_between_steps(store):
    drain_all(store, event("j", ["a"], ["b"], at=10))
    drain_all(store, event("j", ["c"], kind="START", run="new", at=20))
    assert readers(store, "a") == readers(store, "c") == {"j"}
    drain_all(store, event("j", [], ["b"], run="new", at=21))
    drain_all(
        store, event("j", ["a"], ["b"], at=10), event("j", ["d"], kind="FAIL", at=30), event("j", at=40)
    )
    assert [readers(store, name) for name in "acd"] == [set(), {"j"}, set()]


def test_a_run_that_says_nothing_new_leaves_the_graph_alone(store):
    drain_all(store, event("j", ["a"], ["b"]))
    with store.view() as view:
        before = graph.reports_of(view, [id_of("openlineage job 3 etl j")])
    drain_all(store, event("j", ["a"], kind="START", run="r", at=5))
    drain_all(store, event("j", ["a"], ["b"], run="r", at=6))
    with store.view() as view:
        assert graph.reports_of(view, before) == before != {}


def test_poison_is_set_aside_as_it_came_and_blocks_nothing(store):
    unnameable = event("j", [dataset("a..b", "metagate")], at=5)
    poison = [b"\xff\x00", event("j") | {"eventTime": "soon"}, unnameable]
    drain_all(store, event("j", ["a"]), *poison, event("k", ["a"]), event("l", ["a"]))
    assert (readers(store, "a"), waiting(store)) == ({"j", "k", "l"}, 0)
    found = letters(store)
    for letter, cause in zip(found, ["not JSON", "eventTime", "empty segment"], strict=True):
        assert (cause in letter.reason, letter.sender) == (True, "ann"), letter
    with store.view() as view:
        assert dead_letters.whole(view, [found[0].id])[0].event().data == b"\xff\x00"


def test_the_longest_names_and_a_nul_are_stored(store):
    noise = zlib.compress(bytes(range(256)) * 9 + b"x").hex()
    long = "".join(chr(0x4E00 + int(noise[at : at + 3], 16)) for at in range(333))
    drain_all(store, event("j\x00", ["a", dataset(long, long[::-1], documentation={"description": "\x00"})]))
    assert (readers(store, "a"), letters(store)) == ({"j\ufffd"}, [])


def test_a_fault_of_the_store_buries_nothing(store, store_url):
    queue(store, event("j", ["a"]))
    run_sql(store_url, "ALTER TABLE metagate_edges RENAME TO away")
    with pytest.raises(NotReady, match="metagate_edges"):
        Drain(store, Names()).step()
    run_sql(store_url, "ALTER TABLE away RENAME TO metagate_edges")
    drain_all(store)
    assert (readers(store, "a"), letters(store)) == ({"j"}, [])


def test_the_backlog_is_counted_and_bounded(store):
    queue(store, *[event("j")] * 250, most=251)
    queue(store, event("j"), event("j"), most=251)
    with pytest.raises(ResourceExhausted, match="full, with 252 events"):
        queue(store, event("j"), most=251)
    assert waiting(store) == 252
    assert (Drain(store, Names()).step() > 0, waiting(store) < 252) == (True, True)


def test_replicas_that_drain_at_once_lose_and_repeat_nothing(store, monkeypatch):
    monkeypatch.setattr(draining, "EVENTS_AT_ONCE", 10)
    for at in range(12):
        queue(store, b"poison", *(event(f"j{job}", [f"t{at}"], at=at) for job in range(9)))

    def work():
        drain = Drain(store, Names())
        while waiting(store):
            with suppress(Aborted):
                drain.step()

    with ThreadPoolExecutor(3) as threads:
        for done in [threads.submit(work) for _ in range(3)]:
            done.result()
    assert [len(readers(store, f"t{at}")) for at in range(12)] == [0] * 11 + [9]
    assert len(letters(store)) == 12


def test_the_oldest_dead_letters_make_room_and_no_number_is_given_twice(store, monkeypatch):
    monkeypatch.setattr(dead_letters, "MOST_LETTERS", 3)
    letter = Letter.of(Event(OPENLINEAGE, "ann", b"x"), 0, "bad")
    with store.write(Intent("test")) as transaction:
        assert dead_letters.add(transaction, [letter] * 5) == 2
        dead_letters.remove(transaction, [5])
        dead_letters.add(transaction, [letter])
    assert [one.id for one in letters(store)] == [3, 4, 6]
    with store.write(Intent("test")) as transaction:
        dead_letters.add(transaction, [letter._replace(size=dead_letters.MOST_BYTES)])
    assert [one.id for one in letters(store)] == [7]


def test_a_dataset_event_without_lineage_keeps_the_edges_of_an_earlier_one(store):
    lineage = {"inputs": [{"namespace": "db", "name": "a", "type": "DATASET"}]}
    drain_all(store, {"eventTime": "2024-01-01T00:00:00Z", "dataset": dataset("b", lineage=lineage)})
    drain_all(store, {"dataset": dataset("b", ownership={"owners": [{"name": "team:data"}]})})
    assert readers(store, "a") == {"external.db.b"}
    with store.view() as view:
        assert [row.owner for row in inventory.listed(view, [id_of("external.db.b")]).values()] == [
            "team:data"
        ]


def test_a_step_stops_at_its_limit_of_bytes_and_says_that_more_waits(store, monkeypatch):
    monkeypatch.setattr(draining, "BYTES_AT_ONCE", 5_000)
    queue(store, *[event("j", ["a"])] * 150)
    drain = Drain(store, Names())
    assert [(drain.step(), drain.is_behind) for _ in range(3)] == [(100, True), (50, False), (0, False)]
