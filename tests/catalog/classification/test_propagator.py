"""Propagation on a real store, round by round, with no server."""

import json
import random
from collections import Counter
from contextlib import ExitStack

import pytest

from metagate.catalog.classification.propagator import Propagator
from metagate.catalog.classification.renaming import follow_rename
from metagate.catalog.inventory.sightings import CRAWL, put_sightings
from metagate.catalog.jobs.site import Site
from metagate.catalog.lineage.recording import record
from metagate.catalog.state.entries import (
    ANNOTATIONS,
    PROPAGATED_TAGS,
    Annotation,
    Import,
    RegisteredTags,
    SampledTags,
    SourceTags,
    StoredLink,
    key_of,
    text_of,
)
from metagate.catalog.state.publishing import publish
from metagate.gateway.config import read_config
from metagate.lineage.statements import OWN, Flow, Link, Node, Ref, Statement
from metagate.policy.files import read_policy
from metagate.store.records import Intent
from metagate.v1.model_pb2 import Asset, Column
from tests.servers.stores import open_store


class Pipeline:
    """A place is `table.column` or `table`, in the namespace `m.s`."""

    def __init__(self, store, folder):
        self.store, self.folder, self.clock = store, folder, 0
        store.set_up()
        self.site = Site(store, folder, lambda *_: None)
        self.policy()
        self.restart()

    def restart(self):
        self.propagator = Propagator(self.site, self.store)

    def mount(self, **mounts):
        (self.folder / "metagate.yaml").write_text(json.dumps({"mounts": mounts}))
        self.site.configure(read_config(self.folder / "metagate.yaml").mounts)

    def policy(self, **sections):
        (self.folder / "policy.yaml").write_text(json.dumps({"propagate": ["pii"]} | sections))
        publish(self.store, read_policy(self.folder / "policy.yaml"), "node", edited=True)

    def put(self, kind, value):
        with self.store.write(Intent("test")) as transaction:
            transaction.put(kind, {key_of(value): text_of(value)})

    def tag(self, place, *tags, stopped=()):
        table, _, column = place.partition(".")
        self.put(ANNOTATIONS.name, Annotation(f"m.s.{table}", column, tags, stopped=tuple(stopped)))

    def say(self, source, target, *flows, job=False, reporter="", top="m.s"):
        """A flow is `source target how`, with `-` for no column. With none, the columns are not known."""
        self.clock += 1
        ends = Ref(OWN, f"{top}.{source}"), Ref(OWN, f"{top}.{target}")
        known = tuple(Flow(*(word.strip("-") for word in flow.split())) for flow in flows) or None
        reporter = reporter or f"{source}>{target}"
        through = {"job": Node(Ref("etl", reporter)), "inputs": (Node(ends[0]),), "outputs": (Node(ends[1]),)}
        with self.store.write(Intent("test")) as transaction:
            record(
                transaction,
                self.site.names,
                [Statement(reporter, self.clock, links=(Link(*ends, known),), **(through if job else {}))],
            )

    def crawl(self, table, *columns, kind="table", **typed):
        asset = Asset(name=f"m.s.{table}", kind=kind, columns=[Column(name=one) for one in columns])
        asset.columns.extend(Column(name=name, type=text) for name, text in typed.items())
        with self.store.write(Intent("test")) as transaction:
            put_sightings(transaction, CRAWL, {asset.name: asset})

    def entries(self):
        while self.propagator.run_round():
            pass
        with self.store.view() as view:
            return [value for _, value in PROPAGATED_TAGS.under(view, "")]

    def reached(self):
        return {short(one.name, one.column): set(one.tags) for one in self.entries()}

    def origins(self):
        return {
            short(one.name, one.column): [short(*at) for _, *at in one.arrivals] for one in self.entries()
        }


def short(name, column):
    return f"{name.removeprefix('m.s.')}.{column}".rstrip(".")


@pytest.fixture(autouse=True)
def _no_rests(monkeypatch):
    monkeypatch.setattr("metagate.catalog.classification.propagator._REST_SECONDS", 0)


@pytest.fixture
def pipeline(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'store.db'}") as store:
        yield Pipeline(store, tmp_path)


@pytest.mark.parametrize("job", [False, True])
def test_a_tag_follows_copies_and_transformations_and_nothing_else(pipeline, job):
    hows = ["copy", "transform", "count", "mask", "indirect"]
    pipeline.say("a", "b", *(f"Email by_{how} {how}" for how in hows), "id id copy", job=job)
    pipeline.say("b", "c", "BY_COPY x transform", "by_mask y copy", job=job)
    pipeline.tag("a.email", "pii.email", "gold")
    assert pipeline.reached() == {at: {"pii.email"} for at in ("b.by_copy", "b.by_transform", "c.x")}
    assert pipeline.origins()["c.x"] == ["a.email"]


def test_a_cycle_keeps_no_tag_alive_and_an_origin_is_not_its_own_source(pipeline):
    for source, target in ("ab", "bc", "cb", "ca", "aa"):
        pipeline.say(source, target, "x x copy")
    pipeline.tag("a.x", "pii")
    assert pipeline.origins() == {"b.x": ["a.x"], "c.x": ["a.x"]}
    pipeline.tag("a.x")
    assert pipeline.reached() == {}


def test_a_tag_stays_while_any_origin_does_even_one_that_is_not_shown(pipeline):
    for source in "abcde":
        pipeline.say(source, "mart", "x y copy")
        pipeline.tag(f"{source}.x", "pii")
    assert pipeline.origins() == {"mart.y": ["a.x", "b.x", "c.x"]}
    for source in "abcd":
        pipeline.tag(f"{source}.x")
    assert pipeline.origins() == {"mart.y": ["e.x"]}


def test_a_newer_event_takes_no_tag_away_even_across_a_restart(pipeline):
    pipeline.tag("a.x", "pii")
    pipeline.say("a", "b", "x y copy", job=True)
    assert pipeline.reached() == {"b.y": {"pii"}}
    pipeline.say("a", "b", "x y mask", job=True)
    pipeline.restart()
    pipeline.say("b", "c", "y z copy")
    assert pipeline.reached() == {"b.y": {"pii"}, "c.z": {"pii"}}
    pipeline.tag("b.y", stopped=["pii"])
    assert pipeline.reached() == {}
    pipeline.tag("b.y")
    assert pipeline.reached() == {}, "a resumed tag follows lineage as it is now"


def test_a_stop_holds_back_only_its_own_tags_on_its_own_way(pipeline):
    pipeline.say("a", "b", "x y copy")
    pipeline.say("b", "c", "y z copy", "y w copy")
    pipeline.say("a", "c", "x w copy")
    pipeline.tag("a.x", "pii.email", "pii.name")
    pipeline.tag("b.y", stopped=["pii.email"])
    assert pipeline.reached() == {"b.y": {"pii.name"}, "c.z": {"pii.name"}, "c.w": {"pii.email", "pii.name"}}
    pipeline.tag("b", stopped=["pii"])
    assert pipeline.reached().keys() == {"c.w"}


@pytest.mark.parametrize("job", [False, True])
def test_without_column_lineage_a_column_is_taken_to_keep_its_name(pipeline, job):
    pipeline.crawl("has", "id", "EMAIL")
    pipeline.crawl("lacks", "id", "contact")
    for target in ("has", "lacks", "unseen"):
        pipeline.say("a", target, job=job)
    pipeline.tag("a.email", "pii")
    assert pipeline.reached().keys() == {"has.email", "unseen.email"}
    pipeline.crawl("lacks", "id", "email")
    assert "lacks.email" in pipeline.reached()


def test_a_job_with_very_many_outputs_and_no_column_lineage_is_passed_through(pipeline):
    pipeline.tag("a.email", "pii")
    source, *outputs = (Node(Ref(OWN, f"m.s.{name}")) for name in ["a", *(f"t{n}" for n in range(60))])
    wide = Statement("wide", 1, job=Node(Ref("etl", "wide")), inputs=(source,), outputs=tuple(outputs))
    with pipeline.store.write(Intent("test")) as transaction:
        record(transaction, pipeline.site.names, [wide])
    assert pipeline.reached().keys() == {f"t{n}.email" for n in range(60)}


def test_a_column_that_is_only_said_to_be_read_reaches_a_namesake_that_exists(pipeline):
    pipeline.crawl("b", "email", "card")
    pipeline.crawl("c", "email")
    pipeline.say("a", "b", "email - indirect")
    pipeline.say("a", "c", "email - indirect", "email email mask")
    pipeline.say("a", "dashboard", "email - indirect")
    pipeline.tag("a.email", "pii")
    pipeline.tag("a.card", "pii")
    assert pipeline.reached().keys() == {"b.email"}


def test_an_assets_tag_reaches_the_columns_made_from_it_or_else_the_whole_asset(pipeline):
    pipeline.say("a", "b", "x y copy", "x n count")
    pipeline.say("a", "c", job=True)
    pipeline.say("c", "d", "any z copy")
    pipeline.policy(tags=[{"resource": "m.s.a*", "tags": ["pii"]}])
    assert pipeline.origins() == {"b.y": ["a"], "c": ["a"], "d.z": ["a"]}


def test_a_field_has_its_columns_tags_and_gives_its_own_to_the_column_that_holds_it(pipeline):
    pipeline.crawl("b", "profile", "odd.name")
    pipeline.say("a", "b", "person.mail profile.mail copy", "person odd.name copy", "personal other copy")
    pipeline.tag("a.person", "pii")
    assert pipeline.reached().keys() == {"b.profile", "b.odd.name"}


def test_classifiers_are_origins_also_for_lineage_that_came_before_them(pipeline):
    pipeline.say("a", "b", "user.phone contact copy", "email email copy", "email login copy", job=True)
    assert pipeline.reached() == {}
    pipeline.policy(builtin_classifiers=["phone"], classifiers=[{"tag": "pii.email", "columns": ["email"]}])
    assert pipeline.reached() == {"b.contact": {"pii.phone"}, "b.login": {"pii.email"}}
    pipeline.policy(builtin_classifiers=["phone"])
    assert pipeline.reached() == {"b.contact": {"pii.phone"}}


@pytest.mark.parametrize("job", [False, True])
@pytest.mark.parametrize("schema_first", [False, True])
def test_a_column_that_is_classified_by_a_field_inside_it_is_an_origin(pipeline, job, schema_first):
    pipeline.policy(builtin_classifiers=["email"])
    events = [
        lambda: pipeline.say("a", "b", "buyer who transform", "buyer n count", "shop s copy", job=job),
        lambda: pipeline.crawl("a", Buyer="struct<id:int64,Email:string>", shop="struct<id:int64>"),
    ]
    for happen in reversed(events) if schema_first else events:
        assert pipeline.reached() == {}
        happen()
    assert pipeline.origins() == {"b.who": ["a.buyer.email"]}
    pipeline.crawl("a", "id")
    pipeline.restart()
    assert pipeline.reached() == {"b.who": {"pii.email"}}
    pipeline.tag("a.buyer", stopped=["pii"])
    assert pipeline.reached() == {}


@pytest.mark.parametrize("kind", ["job", "service", "ml_feature"])
def test_a_job_that_says_which_columns_it_reads_passes_their_tags_on_by_name(pipeline, kind):
    pipeline.crawl("load", kind=kind)
    pipeline.crawl("board", kind="dashboard")
    pipeline.crawl("b", "email", "phone")
    pipeline.say("a", "load", "email - indirect")
    pipeline.say("a", "board", "email - indirect")
    pipeline.say("load", "b")
    pipeline.tag("a.email", "pii")
    pipeline.tag("a.phone", "pii")
    assert pipeline.reached().keys() == {"load.email", "b.email"}


def test_tags_from_sources_registrations_and_samples_are_origins(pipeline):
    pipeline.say("a", "b", "x p copy", "y q copy", "z r copy")
    pipeline.put("source_tags", SourceTags("m.s.a", "x", ("pii",)))
    pipeline.put("registered_tags", RegisteredTags("m.s.a", "y", "deploy", ("pii",)))
    pipeline.put("sampled_tags", SampledTags("m.s.a", "z", ("pii",)))
    assert pipeline.reached().keys() == {"b.q", "b.r"}
    pipeline.mount(m={"adapter": "sql", "url": "sqlite:///unused.db", "import_tags": "on"})
    assert pipeline.reached().keys() == {"b.p", "b.q", "b.r"}
    pipeline.put("import", Import("m"))
    pipeline.mount()
    assert "b.p" in pipeline.reached(), "a mount that is missing must not unmask its copies"
    pipeline.mount(m={"adapter": "sql", "url": "sqlite:///unused.db"})
    assert "b.p" not in pipeline.reached()


def test_a_resource_link_passes_on_the_tags_of_its_target(pipeline):
    pipeline.mount(m={"adapter": "glue", "region": "eu-west-1", "endpoint_url": "http://127.0.0.1:1"})
    pipeline.put("link", StoredLink("m.s.link", "s", "a"))
    pipeline.say("link", "b", "x y copy")
    assert pipeline.reached() == {}
    pipeline.tag("a.x", "pii")
    assert pipeline.origins() == {"b.y": ["link.x"]}
    pipeline.tag("a.x")
    assert pipeline.reached() == {}


def test_a_mart_that_is_swapped_in_keeps_its_tags_until_their_origin_goes(pipeline):
    pipeline.say("a", "spare", "x y copy")
    pipeline.say("mart", "report", "y z copy")
    pipeline.tag("a.x", "pii")
    assert pipeline.reached().keys() == {"spare.y"}
    with pipeline.store.write(Intent("rename")) as transaction:
        follow_rename(transaction, ("m", "s", "spare"), ("m", "s", "mart"))
    assert pipeline.origins() == {at: ["a.x"] for at in ("spare.y", "mart.y", "report.z")}
    pipeline.tag("a.x")
    assert pipeline.reached() == {}


def test_a_tag_that_moves_to_another_origin_leaves_no_gap(pipeline):
    pipeline.say("a", "mart", "x y copy")
    pipeline.say("b", "mart", "mail y copy")
    pipeline.policy(tags=[{"resource": "m.s.a", "column": "x", "tags": ["pii"]}])
    assert pipeline.origins() == {"mart.y": ["a.x"]}
    start = pipeline.store.position().revision
    pipeline.policy(classifiers=[{"tag": "pii", "columns": ["mail"]}])
    assert pipeline.origins() == {"mart.y": ["b.mail"]}
    with pipeline.store.view() as view:
        edits = [edit for at in range(start, view.position.revision) for edit in view.edits_of(at + 1, 100)]
    assert all(edit.after for edit in edits if edit.kind == PROPAGATED_TAGS.name)


def test_all_is_withdrawn_when_nothing_propagates_and_comes_back_with_it(pipeline):
    pipeline.say("a", "b", "x y copy")
    pipeline.tag("a.x", "pii")
    assert pipeline.reached()
    pipeline.policy(propagate=[])
    assert pipeline.reached() == {}
    assert not pipeline.propagator.is_needed
    pipeline.policy()
    pipeline.restart()
    assert pipeline.reached() == {"b.y": {"pii"}}


def test_entries_that_a_restore_takes_away_are_derived_again(pipeline):
    pipeline.say("a", "b", "x y copy")
    pipeline.tag("a.x", "pii")
    assert pipeline.reached()
    with pipeline.store.write(Intent("restore")) as transaction:
        transaction.replace(PROPAGATED_TAGS.name, {})
    assert pipeline.reached() == {"b.y": {"pii"}}


def test_a_round_with_nothing_new_writes_nothing(pipeline):
    pipeline.say("a", "b", "x y copy")
    pipeline.tag("a.x", "pii")
    pipeline.reached()
    position = pipeline.store.position()
    pipeline.say("a", "b", "x y copy")
    pipeline.restart()
    assert pipeline.reached()
    assert pipeline.store.position() == position


def naive_reach(flows, tags, stops, taken):
    """A plain search from every origin, along today's flows and the steps that each tag has taken before."""
    steps = set()
    for origin, some in tags.items():
        for tag in some:
            seen = [origin] if tag not in stops.get(origin, ()) else []
            for source in seen:
                for target in {to for at, to in flows if at == source} | {
                    to for at, to, what in taken if (at, what) == (source, tag)
                }:
                    if target not in (origin, source) and tag not in stops.get(target, ()):
                        steps.add((source, target, tag))
                        seen += [target] if target not in seen else []
    return steps


def test_any_history_leads_to_what_a_plain_search_finds(store_url, tmp_path):
    places, seen = [f"{table}.{column}" for table in "abcd" for column in "xy"], Counter()
    with ExitStack() as stack:
        pipeline = Pipeline(stack.enter_context(open_store(store_url)), tmp_path)
        rng, said, tags, stops, taken = random.Random(1), {}, {}, {}, set()
        for step in range(120):
            place, chance = rng.choice(places), rng.random()
            if chance < 0.5:
                other, how, reporter = (
                    rng.choice(places),
                    rng.choice(["copy"] * 4 + ["mask"]),
                    rng.randrange(12),
                )
                flow = f"{place[2]} {other[2]} {how}"
                pipeline.say(place[0], other[0], flow, job=reporter % 2, reporter=f"r{reporter}")
                said[reporter] = (place, other) if how == "copy" else ("", "")
            else:
                place = rng.choice([place, *sorted(at for at in tags if tags[at] or stops[at])])
                tags[place] = rng.sample(["pii.a", "pii.b"], rng.choice([0, 1, 1]))
                stops[place] = rng.sample(["pii.a", "pii.b"], rng.random() < 0.2)
                pipeline.tag(place, *tags[place], stopped=stops[place])
            if rng.random() < 0.15:
                pipeline.restart()
            before, taken = taken, naive_reach(set(said.values()), tags, stops, taken)
            expected = {to: {tag for _, at, tag in taken if at == to} for _, to, _ in taken}
            assert pipeline.reached() == expected, f"step {step}"
            seen.update(grown=bool(taken - before), withdrawn=bool(before - taken))
    assert min(seen.values()) > 10, seen
