"""Owners under a directory. Each test has teams of its own, on one server."""

import pytest

from metagate.catalog.ownership.moving import AT_ONCE
from metagate.client import Client
from tests.catalog.events.feed import listed, now
from tests.catalog.ownership.firm import Firm
from tests.catalog.registration.deploys import asset
from tests.catalog.search.shelf import search
from tests.servers.dbt import node, write_manifest
from tests.servers.lineage_events import event, ingest
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

POLICY = """
owners:
  - {resource: filed.stray, owner: "user:ann"}
  - {resource: filed.old, owner: "group:a1"}
rules:
  - {id: own, effect: allow, actions: "*", principals: owner}
  - {id: open, effect: allow, actions: describe, resource: open, principals: "user:guest"}
  - {id: named, effect: allow, actions: select, resource: elsewhere, principals: "group:a1"}
"""
TEAMS = {"payments": {"aliases": ["Payments Team", "pay@example.com"]}, "sales": {"contact": "#sales"}}
TEAMS |= {f"{letter}{number}": {} for letter in "abcdef" for number in (1, 2, 3)}
REORGANIZE = "OwnershipService/Reorganize"


@pytest.fixture(scope="module")
def firm(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("firm")
    (folder / "shop.db").touch()
    mounts = {"shop": {"adapter": "sql", "url": "sqlite:///shop.db"}}
    return Firm.open(serve_for_module, folder, TEAMS, POLICY, mounts)


@pytest.fixture
def client(firm):
    with Client(firm.gateway.address) as client:
        yield client


def table(name, owner):
    return asset(name, "table", declaredOwner=owner)


def test_a_registered_owner_must_be_a_team_and_is_stored_as_one(firm):
    for stated, message in [
        ("group:paymnets", '"group:paymnets" is not a team; did you mean "group:payments"?'),
        ("user:ann", "`metagate team list` shows the teams"),
        (" ", "asset must.b: declared_owner: is required"),
    ]:
        code, text = firm.refused(table("must.a", "sales"), table("must.b", stated))
        assert (code, message in text) == ("invalid_argument", True), text
    assert "is not a team" in firm.refused(table("shop.main.t", "nobody"))[1]
    assert "or what it reads" in firm.refused(asset("must.c", "dashboard", declaredOwner=""))[1]
    assert firm.asset("must.a") is None
    reply = firm.register(table("must.a", "payments team"), table("shop.main.t", ""))
    assert (firm.owner("must.a"), reply.get("ownersUnchecked")) == ("group:payments", None)


def test_annotate_takes_only_the_very_group_of_a_team_since_it_grants_access(firm):
    for owner in ("group:PAYMENTS", "group:Payments Team", "user:payments"):
        _, text = firm.refusal("GovernanceService/Annotate", name="noted", owner=owner)
        assert text.endswith('did you mean "group:payments"?')
    firm.annotate("noted", "group:payments")
    assert firm.may_select("payments", "noted.t")
    firm.annotate("noted", "")
    assert not firm.may_select("payments", "noted.t")


def test_an_owner_that_cannot_be_refused_is_flagged_for_those_who_may_see_it(firm, metagate):
    jobs = [event(name, ["x"], ownership={"owners": [{"name": name}]}) for name in ("pay@example.com", "bo")]
    ingest(firm.gateway, *jobs)
    [name] = firm.flags("bo")["declared"]
    assert (firm.flags("user:ann"), firm.flags("pay@example.com")) == ({"policy": ["filed.stray"]}, {})
    assert firm.owner(name.removesuffix("bo") + '"pay@example.com"') == "group:payments"
    assert firm.may_select("ann", "filed.stray")
    assert "flagged" not in firm.census("guest")
    assert not any(team.get("assets") or team.get("placements") for team in firm.teams("guest").values())
    lines = metagate("team", "list", "--address", firm.gateway.address).lines
    assert "group:sales 0 #sales file" in lines
    assert any(line.startswith('user:ann policy 1 filed.stray "user:ann" is not a team') for line in lines)


def test_a_reorganisation_moves_rights_and_says_what_it_cannot_move(firm, client, metagate):
    firm.register(table("moved.t", "a1"), deploy="moved")
    firm.annotate("moved.n", "group:a1")
    command = ["team", "reorganize", "a1", "--to", "a2", "--address", firm.gateway.address]
    assert metagate(*command, "--dry-run").lines == ["would move 1 annotation, 1 declared owner to a2"]
    assert (firm.owner("moved.t"), firm.may_select("a1", "moved.n")) == ("group:a1", True)
    cursor = now(client)
    warnings = " ".join(metagate(*command).err.split())
    assert "the owner of filed.old, which is flagged" in warnings
    assert "named in 1 of the policy's rules" in warnings
    assert [firm.may_select(who, "moved.n") for who in ("a1", "a2")] == [False, True]
    assert (firm.owner("moved.t"), firm.flags("group:a1")) == ("group:a2", {"policy": ["filed.old"]})
    [told] = eventually(lambda: listed(client, cursor, name="moved.t"))
    assert (told.type, told.affected_owners) == ("owner_changed", ["group:a1", "group:a2"])
    writes = firm.call("AuditService/ListWrites", resource="moved.t")["writes"]
    assert (writes[0]["action"], writes[0]["caller"]) == ("reorganize", "local")
    reply = firm.register(table("moved.t", "a1"), deploy="moved")
    assert '"a1" was succeeded by group:a2' in reply["warnings"][0]
    assert firm.owner("moved.t") == "group:a2"
    assert "succeeded by" in firm.refusal("GovernanceService/Annotate", name="moved.n", owner="group:a1")[1]


def test_successors_chain_but_never_go_in_a_circle(firm):
    firm.reorganize("b1", "b2")
    firm.reorganize("group:b2", "group:b3")
    firm.register(table("chain.t", "b1"))
    assert firm.owner("chain.t") == "group:b3"
    for team, successor, message in [
        ("b3", "b1", "would go in a circle"),
        ("sales", "b1", "was succeeded by group:b3"),
        ("b1", "sales", "reorganize that team"),
        ("sales", "paymnets", 'did you mean "group:payments"?'),
        ("sails", "b3", 'nothing is owned by "sails"'),
        ("pay@example.com", "sales", "only an alias of group:payments"),
        ("sales", "sales", "no successor to take back"),
        ("sales", "", "successor: "),
        ("", "sales", "team: is required"),
    ]:
        assert message in firm.refusal(REORGANIZE, team=team, successor=successor)[1]
    firm.reorganize("b1", "b1")
    firm.reorganize("b3", "b1")
    assert firm.owner("chain.t") == "group:b1"


def test_more_than_one_write_can_move_has_all_moved_when_the_call_returns(firm, client):
    firm.register(*(table(f"many.t{number}", "f1") for number in range(AT_ONCE + 1)), deploy="many")
    assert client.reorganize("f1", "f2").declared == AT_ONCE + 1
    assert firm.teams()["f2"]["assets"] == AT_ONCE + 1


def test_the_file_moves_what_has_a_successor_and_flags_what_has_none(firm, client):
    firm.register(table("edit.kept", "c1"), table("edit.lost", "d1"))
    firm.annotate("edit.granted", "group:c1")
    firm.annotate("edit.aliased", "group:d2")
    cursor = now(client)
    firm.edit(c1={"successor": "c2"}, c2={"successor": "c3"}, d1=None, d2=None, d3={"aliases": "d2"})
    [told] = eventually(lambda: listed(client, cursor, name="edit.lost"))
    assert told.summary.startswith('Its owner is flagged: "group:d1" is not a team')
    assert (firm.owner("edit.kept"), firm.may_select("c3", "edit.granted")) == ("group:c3", True)
    assert firm.flags("group:d1") == {"declared": ["edit.lost"]}
    # An alias passes on no rights.
    assert firm.flags("group:d2") == {"annotation": ["edit.aliased"]}
    assert "change it there" in firm.refusal(REORGANIZE, team="c1", successor="sales")[1]
    firm.reorganize("d1", "d3")
    assert (firm.owner("edit.lost"), firm.flags("group:d1")) == ("group:d3", {})
    firm.edit(c1=None, c2=None)
    assert (firm.owner("edit.kept"), firm.flags("group:c1")) == ("group:c3", {})


def test_an_emptied_file_replaces_nothing(firm):
    before = firm.census()
    (firm.gateway.folder / "teams.yaml").write_text("")
    firm.gateway.wait_for_log("teams refused; the earlier ones stay in force")
    assert firm.census() == before


def test_dashboards_and_alerts_inherit_from_most_of_the_nearest_data_and_follow_it(firm):
    tables = [table("open.a", "e1"), table("open.b", "e2"), table("open.c", "e2"), table("shut.t", "e1")]
    firm.register(
        *tables,
        asset("open.board", "dashboard", reads=["open.a", "open.b", "open.c"]),
        asset("open.alarm", "alert", reads=["open.board"]),
        asset("open.secretive", "dashboard", reads=["shut.t", "open.unowned"]),
        asset("open.own", "dashboard", reads=["open.a"], declaredOwner="sales"),
    )

    def hits(query, user=None):
        found = search(firm.gateway, query, user, kinds=["dashboard", "alert"]).get("hits", ())
        return {one["name"]: (one.get("owner"), one.get("inheritedFrom")) for one in found}

    board = firm.asset("open.board")
    assert (board["inheritedOwner"], board["inheritedFrom"], "owner" in board) == (
        "group:e2",
        "open.b",
        False,
    )
    assert {
        name: (one["owner"], one.get("inheritedFrom")) for name, one in firm.affected("open.a").items()
    } == {
        "open.board": ("group:e2", "open.b"),
        "open.alarm": ("group:e2", "open.b"),
        "open.own": ("group:sales", None),
    }
    assert not firm.may_select("e2", "open.board")
    assert hits("e1") == {"open.secretive": ("group:e1", "shut.t")}
    assert (hits("e1", "guest"), hits("secretive", "guest")) == ({}, {"open.secretive": (None, None)})
    assert "inheritedOwner" not in firm.asset("open.secretive", who="guest")
    assert "owner" not in firm.affected("open.unowned", who="guest")["open.secretive"]
    firm.reorganize("e2", "e3")
    eventually(lambda: set(hits("e3")) == {"open.board", "open.alarm"})
    assert firm.teams()["e3"]["assets"] == 4


def test_dbts_owners_are_found_by_alias_and_the_rest_need_a_fallback(firm, metagate, tmp_path):
    def run(*nodes, options=()):
        folder = write_manifest(tmp_path, node("model.m"), *nodes)
        shown = metagate(
            "ingest", "dbt", folder, "--mount", "shop", "--address", firm.gateway.address, *options
        )
        return shown.code, " ".join(shown.err.split())

    known = node("exposure.known", "model.m", owner={"name": "Someone", "email": "pay@example.com"})
    stray, metric = node("exposure.stray", "model.m", owner={"name": "Sale"}), node("metric.sum", "model.m")
    assert 'did you mean "group:sales"?' in run(known, stray)[1]
    assert "(dbt.p.metrics.sum); state one, or give --owner TEAM" in run(known, metric)[1]
    code, warnings = run(known, stray, metric, options=["--owner", "sales"])
    assert (code, "sales stands in for owners that are no team: Sale" in warnings) == (0, True)
    owners = [firm.owner(f"dbt.p.{name}") for name in ("exposures.known", "exposures.stray", "metrics.sum")]
    assert owners == ["group:payments", "group:sales", "group:sales"]
