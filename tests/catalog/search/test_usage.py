"""Counts of reads, as they are saved, fade and are forgotten."""

import pytest

from metagate.catalog.inventory.sightings import REGISTRATION, put_sightings
from metagate.catalog.lineage.names import Names
from metagate.catalog.search.usage import MOST_SAVED, STRANGER_SECONDS, Ledger
from metagate.store.records import Intent
from metagate.store.usage import HALF_LIFE_SECONDS, most_used
from metagate.v1.model_pb2 import Asset
from tests.servers.stores import open_store

NOW = 1_900_000_000.0


@pytest.fixture
def store(store_url):
    with open_store(store_url) as store:
        store.set_up()
        with store.write(Intent("test")) as transaction:
            assets = {name: Asset(name=name, kind="table") for name in ("a.old", "a.new")}
            put_sightings(transaction, REGISTRATION, assets)
        yield store


def ranking(store):
    with store.view() as view:
        return most_used(view, 0, 1_000)


def test_workers_counts_add_up_whatever_their_clocks_and_make_no_revision(store):
    before = store.position()
    Ledger(store, Names()).save({"a.old": 2, "a.new": 3}, NOW)
    assert ranking(store) == ["a.new", "a.old"]
    Ledger(store, Names()).save({'a."old"': 2}, NOW - 60)
    assert (ranking(store), store.position()) == (["a.old", "a.new"], before)


def test_old_reads_fade_and_names_of_nothing_are_forgotten(store):
    ledger = Ledger(store, Names())
    ledger.save({"a.old": 100, "a.typo": 1, "a..": 1, "\ud800": 1}, NOW)
    assert ranking(store) == ["a.old", "a.typo"]
    ledger.save({"a.new": 30}, NOW + max(2 * HALF_LIFE_SECONDS, STRANGER_SECONDS))
    assert ranking(store) == ["a.new", "a.old"]


def test_the_most_read_are_saved_first_and_the_others_wait(store):
    ledger, counts = Ledger(store, Names()), {f"a.t{n}": n + 1 for n in range(MOST_SAVED + 10)}
    ledger.save(counts, NOW)
    assert ranking(store) == list(counts)[:9:-1]
    ledger.save({}, NOW)
    assert ranking(store) == list(counts)[::-1]
