"""An indexer and a reader in one process: seeded policies, large catalogs, and rebuilds."""

import json
import random
import time
from contextlib import closing
from functools import partial
from itertools import product

import pytest
from msgspec.structs import replace

from metagate.catalog.inventory.sightings import REGISTRATION, put_sightings
from metagate.catalog.queries.ground import Ground
from metagate.catalog.search import grades
from metagate.catalog.search.filters import Filters
from metagate.catalog.search.finding import Finder
from metagate.catalog.search.indexer import Indexer
from metagate.catalog.search.presence import Presence
from metagate.catalog.search.sifting import MOST_REFUSED
from metagate.catalog.search.tasks import Task
from metagate.catalog.settings import MountSettings
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import blank_picture, redraw, whole_store
from metagate.catalog.state.publishing import publish
from metagate.model.names import Case
from metagate.policy.files import read_policy
from metagate.policy.question import Subject
from metagate.store.inventory import EPOCH
from metagate.store.records import Intent
from metagate.store.search_folder import Published
from metagate.store.store import Store
from metagate.store.tables.inventory import assets
from metagate.v1.catalog_pb2 import SearchRequest
from metagate.v1.model_pb2 import Asset, Column
from tests.catalog.search.shelf import allow, hide
from tests.policy.naive import Naive
from tests.policy.random_policies import GROUPS, LEVELS, random_policy

COLUMNS = ["cost", "Work_Email", "profile"]


class Node:
    """A store, its indexer and a worker's reader, in this process."""

    def __init__(self, folder):
        self.folder, self.store = folder, Store(folder / "store.db")
        self.store.set_up()
        self.indexer, self.finder = Indexer(self.store, folder), Finder()
        self.layout = Layout()
        self.indexer.resume()

    def put(self, names, columns):
        listed = [Column(name=name, type="string") for name in columns]
        with self.store.write(Intent("test")) as transaction:
            tables = {name: Asset(name=name, kind="table", columns=listed) for name in names}
            put_sightings(transaction, REGISTRATION, tables)

    def enforce(self, policy):
        (file := self.folder / "policy.json").write_text(json.dumps(policy))
        publish(self.store, read_policy(file), "test", edited=True)
        while self.indexer.step({}):
            pass
        with self.store.view() as view:
            self.picture = redraw(blank_picture(), whole_store(view), view.position)

    def find(self, text, user, groups=(), start=0, size=100, mounts=(), closed=(), present=()):
        folder, state = Published(self.folder, str(self.store)).read()
        subject, filters = Subject(user, groups, None), Filters(SearchRequest(mounts=mounts))
        task = Task(text, None, filters, subject, Presence(present), list(closed), start, size)
        return self.finder.find(task, Ground(self.picture, self.layout, self.store), folder, state.commits)[0]

    def close(self):
        self.indexer.close()
        self.store.close()


@pytest.fixture
def node(tmp_path):
    with closing(Node(tmp_path)) as node:
        yield node


def names(reply):
    return {hit.name for hit in reply.hits}


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 16), marks=pytest.mark.real)])
def test_a_search_finds_exactly_what_the_policy_shows(node, seeds):
    tables = [".".join(path) for path in product(*LEVELS[:3])]
    # Their short names rank first, so a principal who cannot see them is searched for within its rules.
    decoys = [f"lake.z.{number:03}" for number in range(201)]
    node.put(tables + decoys, COLUMNS)
    narrowed = 0
    for seed in seeds:
        rng = random.Random(seed)
        node.enforce(policy := random_policy(rng))
        for user in "uv":
            principal = {"user": user, "groups": rng.sample(GROUPS, rng.randint(0, 2))}
            judges = {name: Naive(policy, (), principal, name, time.time()) for name in [*tables, decoys[0]]}
            shown = {name for name, judge in judges.items() if judge.decide("describe", [], {})["allowed"]}
            ask = partial(node.find, size=300, **principal)
            assert names(ask("")).difference(decoys[1:]) == shown, seed
            in_lake = {name for name in shown if name.lower().startswith("lake.")}
            assert names(ask("", mounts=["lake"])).difference(decoys[1:]) == in_lake, seed
            for column in COLUMNS:
                wanted = {name for name in shown if judges[name].decide("describe", [column], {})["allowed"]}
                assert names(ask(column[:4])).difference(decoys[1:]) == wanted, (seed, column)
                narrowed += wanted != shown
    assert narrowed


def test_nothing_is_found_whose_source_tags_are_not_known_yet(node):
    node.layout = Layout(importing=frozenset({"lake"}))
    node.put(["lake.read.t", "lake.unread.t", "glue.read.t"], ["id"])
    node.enforce({"rules": [allow("u", "*")]})
    node.picture = replace(node.picture, unread={"lake": frozenset({("lake", "unread")})})
    assert names(node.find("id", "u", closed=["glue"])) == {"lake.read.t"}


def test_a_restore_that_replaces_the_inventory_replaces_the_index(node):
    node.put(["lake.a.before"], ["id"])
    node.enforce(policy := {"rules": [allow("u", "*")]})
    with node.store.write(Intent("test")) as transaction:
        transaction.connection.execute(assets.delete())
        transaction.set_mark(EPOCH, "another")
    node.put(["lake.a.after", "lake.a.later"], ["id"])
    node.enforce(policy)
    assert names(node.find("id", "u")) == {"lake.a.after", "lake.a.later"}


def test_a_new_classifier_reaches_what_was_indexed_before(node):
    node.put(["lake.a.t"], ["mobile"])
    node.enforce(policy := {"rules": [allow("u", "*")]})
    assert names(node.find("phone", "u")) == set()
    node.enforce(policy | {"classifiers": [{"tag": "pii.phone", "columns": ["mobile"]}]})
    assert names(node.find("phone", "u")) == {"lake.a.t"}


def test_a_very_common_word_is_taken_as_whole_in_columns(node, monkeypatch):
    for column in ("order", "orders", "ordering", "ordre"):
        node.put([f"lake.a.t{len(column)}{column[-1]}"], [column])
    node.enforce({"rules": [allow("u", "*")]})
    assert len(node.find("order", "u").hits) == 4
    monkeypatch.setattr(grades, "COMMON_FROM", 1)
    assert [list(hit.columns) for hit in node.find("order", "u").hits] == [["order"], ["orders"]]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """More tables than a search would look through, of which the needles rank last."""
    with closing(Node(tmp_path_factory.mktemp("large"))) as node:
        node.put([f"lake.hay.t{number}" for number in range(MOST_REFUSED + 500)], ["amount"])
        node.put([f"lake.hay.needle_{kind}" for kind in ("named", "matched", "tagged", "owned")], ["amount"])
        patterns = [f"lake.hay.{'x' * 40}{number}{'y' * 40}*" for number in range(100)]
        rules = [
            allow("all", "lake"),
            allow("named", "lake.hay.needle_named"),
            *(allow("matched", pattern) for pattern in [*patterns, "lake.hay.needle_m*"]),
            allow("tagged", "lake", tag="open"),
            allow("owned", "lake", principals=["owner"]),
            allow("excepted", "lake"),
            hide("excepted", "lake.hay.t*"),
            allow("blinkered", "lake"),
            hide("blinkered", "lake.hay.t*", columns=["amount"]),
        ]
        tags = [{"resource": "lake.hay.needle_tagged", "tags": ["open"]}]
        owners = [{"resource": "lake.hay.needle_owned", "owner": "user:owned"}]
        node.enforce({"rules": rules, "tags": tags, "owners": owners})
        yield node


@pytest.mark.parametrize("user", ["named", "matched", "tagged", "owned"])
def test_a_principal_who_sees_little_of_a_large_catalog_finds_it(large, user):
    reply = large.find("amount", user)
    assert (names(reply), reply.total, reply.approximate) == ({f"lake.hay.needle_{user}"}, 1, False)


def test_what_a_deny_hides_does_not_crowd_out_the_rest(large):
    reply = large.find("amount", "excepted")
    assert (reply.total, reply.approximate) == (4, False)


def test_counts_are_bounded_and_say_so(large):
    reply = large.find("amount", "all", size=20)
    assert (len(reply.hits), reply.total, reply.approximate) == (20, 100, True)
    assert {facet.count for facet in reply.facets} == {100}
    later = large.find("amount", "all", start=300, size=20)
    assert (len(later.hits), later.total, names(later) & names(reply)) == (20, 320, set())


def test_a_search_that_gives_up_on_hidden_columns_says_so(large):
    reply = large.find("amount", "blinkered")
    assert (reply.total, reply.approximate) == (0, True)


def test_a_hit_names_its_matching_column_wherever_the_typos_are(node):
    word = "shipments"
    node.put(["lake.a.t"], ["id", f"late_{word}", "lateShipments", "ship"])
    node.enforce({"rules": [allow("u", "*")]})

    def slips(text):
        for at in range(len(text) - 1):
            yield text[:at] + text[at + 1] + text[at] + text[at + 2 :]
            yield text[:at] + "x" + text[at + 1 :]
            yield text[:at] + "x" + text[at:]

    twice = sorted({again for once in slips(word) for again in slips(once)})
    replies = [node.find(text, "u") for text in [*slips(word), *random.Random(1).sample(twice, 60)]]
    columns = [list(hit.columns) for reply in replies for hit in reply.hits]
    assert len(columns) > 70
    assert all(one == ["late_shipments", "lateShipments"] for one in columns)


@pytest.mark.parametrize("count", [1, 6, 7, 30])
def test_a_prefix_finds_all_that_it_begins_however_many_words_that_is(node, count):
    node.put(tables := [f"lake.a.ship{number}x" for number in range(count)], ["id"])
    node.enforce({"rules": [allow("u", "*")]})
    assert names(node.find("shi", "u")) == set(tables)


def test_a_registration_does_not_bring_back_what_its_mount_excludes(node):
    node.put(["lake.a.plans", "lake.a.orders", "unmounted.a.plans"], ["codename"])
    node.enforce({"rules": [allow("u", "*")]})
    lake = "lake", MountSettings(adapter="sql", exclude=["a.plans"]), Case.INSENSITIVE
    assert names(node.find("codename", "u", present=[lake])) == {"lake.a.orders", "unmounted.a.plans"}
