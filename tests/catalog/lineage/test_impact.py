"""GetImpact on a real server, whose store is given statements directly."""

import sqlite3
import time
from contextlib import closing
from itertools import pairwise

import pytest

from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record
from metagate.lineage.statements import Statement
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.lineage_pb2 import GetImpactRequest
from tests.catalog.lineage.graphs import job, link
from tests.servers.gateway import refusal

POLICY = """
owners: [{resource: bi.d0, owner: "group:finance"}, {resource: s.a.owned, owner: "user:bo"}]
rules:
  - {id: all, effect: allow, actions: [select], principals: ["user:ann"]}
  - {id: secret, effect: deny, actions: [describe], resource: secret, principals: ["*"]}
  - {id: named, effect: deny, actions: [describe], resource: s.a.named, principals: ["user:ann"]}
  - {id: hush, effect: deny, actions: [describe], resource: "s.a.hush*", principals: ["*"]}
  - {id: pay, effect: deny, actions: [describe], resource: p, columns: [pay], principals: ["*"]}
  - {id: shop, effect: deny, actions: [describe], resource: shop, columns: [pay], principals: ["*"]}
"""
ANN = {"user": "ann"}


LINKS = [
    link("shop.main.orders", "mart.people", "EMAIL>contact id>id"),
    link("shop.main.orders", "shop.main.left_out"),
    *(link("mart.people", f"bi.d{n}", "Contact>" if n < 3 else "id>") for n in range(9)),
    link("u.a", "u.b", note="the SQL could not be parsed"),
    link("u.b", "u.c", "x>y"),
    link("u.b", "u.d"),
    link("u.a", "u.e", "x>x"),
    link("u.e", "u.f", "x>x"),
    link("u.f", "u.d", "x>z"),
    link("ring.a", "ring.b", "x>y"),
    link("ring.b", "ring.a", "y>z"),
    link("ring.a", "ring.c", "z>z"),
    link("h.a", "secret.b", note="about secret.b"),
    link("secret.b", "h.c"),
    link("h.c", "secret.d"),
    link("p.a", "p.b", "x>pay x>pay.net x>open pay>pay"),
    link("p.b", "p.c", "pay>total"),
    *(link("s.a.top", f"s.a.{name}") for name in ("open1", "open2", "named", "hush1", "Hush2", "owned")),
    link("n.a", "n.b", "address.city>city"),
    *(link(*pair) for pair in pairwise(f"chain.t{n}" for n in range(103))),
]
JOB = job(
    "load",
    ["j.a", "j.b"],
    ["j.x", "j.y"],
    (link("j.a", "j.x", "k>m"), link("j.a", "j.y", "l>m"), link("j.b", "j.x", "")),
)
READER = job("read", ["r.a"], ["r.x"], (link("r.a", "etl read", "k>"),))
WIDE = job("wide", ["w.a", "w.b"], [f"w.x{n}" for n in range(60)], (link("w.b", "w.x0", "k>m"),))


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("impact")
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        shop.executescript("create table orders(id, Email, pay); create table lonely(id)")
    mounts = {"shop": {"adapter": "sql", "url": "sqlite:///shop.db", "exclude": ["main.left_out"]}}
    mounts["down"] = {"adapter": "sql", "url": "sqlite:///missing.db"}
    gateway = serve_for_module(mounts, POLICY, folder, settings={"store": "sqlite:///store.db"})
    with closing(Store(folder / "store.db")) as store, store.write(Intent("test")) as transaction:
        record(transaction, Names(), [Statement("links", time.time(), links=tuple(LINKS)), JOB, READER, WIDE])
    return gateway


@pytest.fixture
def ask(gateway):
    return lambda name, column="", **more: gateway.lineage.GetImpact(
        GetImpactRequest(name=name, column=column, **more)
    )


def columns(reply):
    return {one.name: list(one.columns) for one in reply.affected}


def edges(reply):
    return [(edge.source, edge.target) for edge in reply.edges]


def test_a_table_names_all_nine_dashboards_with_owner_and_path(ask):
    reply = ask("SHOP.main.Orders")
    assert list(columns(reply)) == ["mart.people", *(f"bi.d{n}" for n in range(9))]
    assert reply.affected[1].owner == "group:finance"
    assert reply.affected[1].path == ["shop.main.orders", "mart.people", "bi.d0"]
    assert (reply.truncated, reply.warnings, reply.edges) == (False, [], [])


def test_a_column_names_only_the_three_that_read_it_whatever_its_case(ask):
    expected = {"mart.people": ["contact"], "bi.d0": [], "bi.d1": [], "bi.d2": []}
    assert columns(ask("shop.main.orders", "Email")) == expected


def test_upstream_gives_the_origins_with_edges_in_the_direction_of_the_data(ask):
    reply = ask("mart.people", "contact", upstream=True, with_edges=True)
    assert columns(reply) == {"shop.main.orders": ["EMAIL"]}
    assert edges(reply) == [("shop.main.orders", "mart.people")]


def test_missing_column_lineage_is_assumed_unless_a_known_way_leads_there_too(ask):
    reply = ask("u.a", "x")
    note = "the SQL could not be parsed"
    assert {one.name: one.note for one in reply.affected if one.assumed} == {"u.b": note, "u.c": note}
    assert (reply.affected[-1].path, reply.affected[-1].columns) == (["u.a", "u.e", "u.f", "u.d"], ["z"])
    assert "2 assets are assumed" in reply.warnings[0]


def test_a_question_about_a_table_assumes_nothing_and_still_gives_the_note(ask):
    reply = ask("u.a")
    assert not any(one.assumed for one in reply.affected)
    assert [one.name for one in reply.affected if one.note] == ["u.b"]
    assert [one.name for one in ask("u.c", upstream=True).affected if one.note] == ["u.a"]


def test_a_column_passes_through_a_job_to_its_own_output_alone(ask):
    reply = ask("j.a", "k")
    assert columns(reply) == {"jobs.etl.load": [], "j.x": ["m"]}
    assert reply.affected[0].kind == "job"
    assert [(one.name, one.assumed) for one in ask("j.b", "k").affected] == [
        ("jobs.etl.load", True),
        ("j.y", True),
    ]
    assert columns(ask("j.x", "m", upstream=True)) == {"jobs.etl.load": [], "j.a": ["k"]}


def test_a_column_that_a_job_only_reads_affects_its_outputs_and_no_other_column_does(ask):
    reply = ask("r.a", "k")
    assert [(one.name, one.assumed) for one in reply.affected] == [("jobs.etl.read", False), ("r.x", False)]
    assert columns(ask("r.a", "other")) == {}


def test_a_job_with_many_outputs_is_assumed_to_affect_all_in_both_directions(ask):
    assert [one.assumed for one in ask("w.a", "k").affected] == [True] * 61
    assert {one.name for one in ask("w.x0", "m", upstream=True).affected if one.assumed} == {"w.a"}


def test_tables_of_one_schema_are_each_judged_by_their_own_rules(ask):
    owners = {one.name: one.owner for one in ask("s.a.top", principal=ANN).affected}
    assert owners == {"s.a.open1": "", "s.a.open2": "", "s.a.owned": "user:bo"}


def test_a_cycle_ends_and_may_come_back_to_another_column(ask):
    assert columns(ask("ring.a", "x")) == {"ring.b": ["y"], "ring.c": ["z"]}
    assert edges(ask("ring.a", with_edges=True)) == [
        ("ring.a", "ring.b"),
        ("ring.a", "ring.c"),
        ("ring.b", "ring.a"),
    ]


def test_a_column_reaches_what_is_made_from_a_field_inside_it(ask):
    assert columns(ask("n.a", "address")) == {"n.b": ["city"]}


@pytest.mark.parametrize(
    ("name", "limit", "count", "warning"),
    [
        ("chain.t0", {}, 100, "100 steps"),
        ("chain.t0", {"max_depth": 2}, 2, "2 steps"),
        ("chain.t0", {"max_assets": 5}, 5, "5 assets"),
        ("chain.t100", {"max_depth": 2, "max_assets": 2}, 2, ""),
    ],
)
def test_truncation_is_stated_only_when_something_is_left_out(ask, name, limit, count, warning):
    reply = ask(name, **limit)
    assert (len(reply.affected), reply.truncated) == (count, bool(warning))
    assert warning in "".join(reply.warnings)


def test_a_hidden_asset_leaves_no_trace_and_what_lies_behind_it_is_reported(ask):
    reply = ask("h.a", "x", principal=ANN, with_edges=True, max_depth=1, max_assets=1)
    assert [list(one.path) for one in reply.affected] == edges_as_lists(reply) == [["h.a", "h.c"]]
    assert not reply.truncated
    assert "secret" not in str(reply)
    assert "1 asset is" in reply.warnings[0]


def edges_as_lists(reply):
    return list(map(list, edges(reply)))


def test_a_hidden_column_leaves_no_trace_and_what_lies_behind_it_is_reported(ask):
    assert columns(ask("p.a", "x", principal=ANN)) == {"p.b": ["open"], "p.c": ["total"]}


@pytest.mark.parametrize(
    ("hidden", "absent"),
    [(("secret.b", ""), ("other.b", "")), (("shop.main.orders", "pay"), ("shop.main.orders", "nay"))],
)
def test_what_is_hidden_is_refused_like_what_is_absent(gateway, hidden, absent):
    first, second = (
        refusal(gateway.lineage.GetImpact, GetImpactRequest(name=name, column=column, principal=ANN))
        for name, column in (hidden, absent)
    )
    assert first[0] == second[0] == "not_found"
    assert first[1].replace("secret", "other").replace("pay", "nay") == second[1]


def test_an_uncrawled_table_without_lineage_gives_an_empty_answer(ask):
    reply = ask("shop.main.lonely", "ID")
    assert (reply.affected, reply.warnings) == ([], [])


def test_a_name_that_cannot_be_checked_says_so(ask):
    assert "did not answer" in ask("down.main.orders").warnings[0]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"name": "shop.main.nothing"}, "not_found"),
        ({"name": "shop.main.left_out"}, "not_found"),
        ({}, "invalid_argument"),
        ({"name": "u.a", "max_depth": -1}, "invalid_argument"),
    ],
)
def test_an_unusable_question_is_refused(gateway, request_, code):
    assert refusal(gateway.lineage.GetImpact, GetImpactRequest(**request_))[0] == code
