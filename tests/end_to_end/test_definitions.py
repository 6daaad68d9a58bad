"""Definitions and their reviews, on a real server with `auth`. Each test has names of its own."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from metagate.catalog.events.notices import announce
from metagate.client import make_principal
from metagate.model.errors import Aborted, InvalidArgument, MetagateError, NotFound, PermissionDenied
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.events_pb2 import Event
from metagate.v1.registration_pb2 import Registration
from tests.catalog.events.feed import connect, listed, now, since
from tests.cli.conftest import metagate  # noqa: F401
from tests.servers.dbt import node, write_manifest
from tests.servers.gateway import token_entry
from tests.servers.processes import eventually
from tests.servers.webhooks import Receiver

pytestmark = pytest.mark.real

POLICY = """
classifiers: [{tag: secret, columns: [ssn]}]
owners: [{resource: shop, owner: "group:sales"}]
rules:
  - {id: read, effect: allow, actions: describe, principals: "*"}
  - {id: deploy, effect: allow, actions: [create, alter, drop], principals: "user:ci"}
  - {id: steward, effect: allow, actions: govern, resource: app, principals: "user:steward"}
  - {id: no-secret, effect: deny, actions: describe, tag: secret, principals: "user:guest"}
  - {id: closed, effect: deny, actions: describe, resource: "*.closed", principals: "user:guest"}
"""
TOKENS = {
    "admin": {"role": "administrator"},
    "ann": {"groups": ["sales"]},
    "bob": {"groups": ["sales"]},
    "ci": {},
    "steward": {},
    "guest": {},
}
DEFINITION_EVENTS = ["definition_proposed", "definition_changed", "definition_rejected"]


@pytest.fixture(scope="module")
def site(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("definitions")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.executescript("create table orders (total int, refund int); create table parts (Size int)")
    with ExitStack() as stack:
        receiver = stack.enter_context(Receiver())
        settings = {
            "auth": {"tokens": [token_entry(name, **keys) for name, keys in TOKENS.items()]},
            "events": {"webhooks": [receiver.hook("meaning", types="definition_changed")]},
        }
        mounts = {"shop": {"adapter": "sql", "url": "sqlite:///shop.db"}}
        server = serve_for_module(mounts, POLICY, folder, settings=settings)
        clients = {name: stack.enter_context(connect(server, name)) for name in TOKENS}
        yield SimpleNamespace(server=server, receiver=receiver, **clients)
        # Before the receiver, which would wait for its connection to close.
        assert server.stop() == 0


@pytest.fixture
def run(site, metagate, monkeypatch):  # noqa: F811
    def command(caller, *arguments, code=0):
        monkeypatch.setenv("METAGATE_TOKEN", f"secret-of-{caller}")
        outcome = metagate(*arguments, "--address", site.server.address)
        assert outcome.code == code, outcome.err
        return outcome

    return command


def table(name, definition=""):
    columns = [{"name": one, "type": "string"} for one in ("total", "region", "ssn")]
    asset = {"name": name, "kind": "table", "declared_owner": "group:sales", "columns": columns}
    return Registration(asset=asset, definition=definition)


def board(name, owner, source, *columns):
    asset = {"name": name, "kind": "dashboard", "declared_owner": owner}
    return Registration(asset=asset, reads=[{"name": source, "columns": columns}])


def versions(client, name, **options):
    return [(one.text, one.state) for one in client.list_definitions(name, **options)]


def refusal(call, *arguments, **options):
    with pytest.raises(MetagateError) as raised:
        call(*arguments, **options)
    return type(raised.value), str(raised.value)


def test_a_new_meaning_with_the_same_structure_is_held_for_review(site, run):
    name, old, new = "app.revenue", "Revenue is gross of refunds.", "Revenue is net of refunds."
    site.ci.register_assets([table(name, old), board("bi.takings", "group:finance", name)], deploy="app")
    site.ann.review_definition(name, "approve", 1)
    cursor = now(site.admin)

    for _ in range(2):
        reply = site.ci.register_assets([table(name, new)], deploy="app")
        assert "version 2, is held for review, and version 1 is in force" in reply.warnings[0]
    assert versions(site.guest, name) == [(old, "in_force"), (new, "pending")]
    assert len(list(site.admin.list_versions(name))) == 1
    assert run("ann", "definition", "list", name, "--pending").lines[1:] == [f"{name} 2 pending ci {new}"]
    assert run("ann", "definition", "history", name).lines[-2:] == [f"- {old}", f"+ {new}"]

    run("ann", "definition", "approve", name, "--version", 2, "--comment", "Agreed with finance.")
    assert versions(site.guest, name) == [(old, "replaced"), (new, "in_force")]
    events = since(site.admin, cursor)
    assert [(one.type, one.version, one.author, list(one.affected_owners)) for one in events] == [
        ("definition_proposed", 2, "ci", ["group:finance", "group:sales"]),
        ("definition_changed", 2, "ann", ["group:finance", "group:sales"]),
    ]
    eventually(lambda: any(new in body["data"]["summary"] for body in site.receiver.accepted))
    write = next(iter(site.admin.list_writes(resource=name)))
    assert (write.action, write.caller) == ("approve_definition", "ann")
    assert json.loads(write.edits[0].after)["comment"] == "Agreed with finance."


def test_a_dbt_metric_whose_expression_changes_over_the_same_columns_is_held_for_review(site, run, tmp_path):
    def ingest(expression):
        metric = node("metric.net", "model.orders", expression=expression, meta={"owner": "group:sales"})
        write_manifest(tmp_path, node("model.orders"), metric, version=7)
        return run("ci", "ingest", "dbt", tmp_path, "--mount", "shop").err

    name = "dbt.p.metrics.net"
    ingest("total - refund")
    site.ann.review_definition(name, "approve", 1)
    assert "definition" not in ingest("total-refund")
    assert "version 2, is held for review" in ingest("total + refund")
    [held] = site.ann.list_definitions(name, states="pending")
    assert held.diff == ["- expression: total - refund", "+ expression: total + refund", "  from: orders"]


def test_only_the_owning_team_or_a_governor_reviews_and_never_the_author(site):
    name, bob = "app.rights", make_principal("bob", groups=["sales"])
    site.ci.register_assets([table(name)])
    with pytest.raises(PermissionDenied, match=r"alter or govern on .*, or to be a member of group:sales"):
        site.guest.propose_definition(name, "one")
    site.ann.propose_definition(name, "one")
    for decision, version in (("approve", 1), ("reject", 1), ("confirm", 0)):
        with pytest.raises(PermissionDenied, match="needs govern"):
            site.ci.review_definition(name, decision, version, comment="why")
    with pytest.raises(PermissionDenied, match="your own proposal"):
        site.ann.review_definition(name, "approve", 1)
    assert site.bob.review_definition(name, "approve", 1).definition.review.reviewer == "bob"
    for version, (author, reviewer) in enumerate([(None, bob), (bob, None)], 2):
        site.admin.propose_definition(name, f"text {version}", principal=author)
        with pytest.raises(PermissionDenied, match="your own proposal"):
            site.admin.review_definition(name, "approve", version, principal=reviewer)
    assert site.steward.review_definition(name, "approve", 3).definition.state == "in_force"


def test_a_proposal_that_races_a_review_is_never_approved_unseen(site, run):
    name = "app.race"
    site.ci.register_assets([table(name)])
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda text: site.ci.propose_definition(name, text), "abcd"))
    assert sorted(reply.definition.version for reply in replies) == [1, 2, 3, 4]
    refused = run("ann", "definition", "approve", name, "--version", 3, code=7)
    assert "was superseded; version 4 waits for review" in refused.err
    site.ann.review_definition(name, "reject", 4, comment="No.")
    with pytest.raises(Aborted, match="was rejected; nothing waits"):
        site.bob.review_definition(name, "approve", 4)
    assert versions(site.ann, name, states="in_force") == []


def test_a_columns_definition_tells_only_those_downstream_of_it_and_hides_with_it(site):
    name, guest = "app.people", make_principal("guest")
    site.ci.register_assets(
        [
            table(name),
            table("app.closed"),
            board("bi.totals", "group:finance", name, "total"),
            board("bi.closed", "group:board", name, "total"),
            board("bi.regions", "group:field", name, "region"),
        ]
    )
    cursor = now(site.admin)
    for asset, column in ((name, "TOTAL"), (name, "ssn"), ("app.closed", "")):
        site.ci.propose_definition(asset, "What it means.", column=column)
    total, *others = since(site.admin, cursor, types=DEFINITION_EVENTS)
    assert (total.column, len(others)) == ("total", 2)
    assert total.affected_owners == ["group:board", "group:finance", "group:sales"]
    [seen] = listed(site.admin, cursor, principal=guest)
    assert (seen.column, seen.author, seen.affected_owners) == ("total", "", ["group:finance", "group:sales"])

    shown = [(one.name, one.column) for one in site.guest.list_definitions(page_size=1)]
    assert shown == [(one.name, one.column) for one in site.guest.list_definitions()]
    assert (name, "total") in shown
    assert not {(name, "ssn"), ("app.closed", "")} & set(shown)
    for call, arguments in (("propose_definition", ["x"]), ("review_definition", ["approve", 1])):
        ask = getattr(site.guest, call)
        for column in ("ssn", "none"):
            assert refusal(ask, name, *arguments, column=column) == (
                NotFound,
                f'{name} has no column "{column}"',
            )
        for asset in ("app.closed", "app.none"):
            assert refusal(ask, asset, *arguments) == (NotFound, f"{asset} was not found")


def test_an_owner_that_a_dashboard_inherits_is_told_but_not_given_away(site):
    name, closed, heir = "app.inherited", table("hr.closed"), board("bi.heir", "", "hr.closed")
    closed.asset.declared_owner = "group:hr"
    heir.reads.add(name=name)
    site.ci.register_assets([table(name), closed, heir])
    cursor = now(site.admin)
    site.ci.propose_definition(name, "What it means.")
    [event], [seen] = since(site.admin, cursor), listed(site.guest, cursor)
    assert (event.affected_owners, seen.affected_owners) == (["group:hr", "group:sales"], ["group:sales"])


def test_the_command_takes_a_mounted_column_from_a_rejection_to_a_confirmation(site, run, tmp_path):
    (file := tmp_path / "size.txt").write_text("In inches.\r\n[red]\x1b Rounded.\r\n", "utf-16")
    where = ("shop.main.PARTS", "--column", "size")
    assert run("ann", "definition", "propose", *where, "--file", file).lines == [
        "version 1 of the definition of shop.main.parts, column Size is held for review",
        "+ In inches.",
        "+ [red]\\x1b Rounded.",
    ]
    run("bob", "definition", "reject", *where, "--version", 1, "--comment", "We are metric.")
    assert "We are metric." in run("ann", "definition", "propose", *where, "--file", file, code=1).err
    assert "version 2" in run("ann", "definition", "propose", *where, "--file", file, "--again").out
    run("bob", "definition", "approve", *where, "--version", 2)
    run("ann", "definition", "propose", *where, "--text", "In feet.")
    assert "is in force" in run("ann", "definition", "propose", *where, "--file", file).out
    run("ann", "definition", "confirm", *where, code=7)
    run("ann", "definition", "confirm", *where, "--version", 2, "--comment", "Still so.")
    found = run("guest", "definition", "history", *where, "--json").json["definitions"]
    assert [one["state"] for one in found] == ["rejected", "in_force", "withdrawn"]
    assert found[1]["confirmation"]["comment"] == "Still so."
    run("ann", "definition", "confirm", "shop.main.parts")
    run("ann", "definition", "confirm", "shop.main.prats", code=3)


def test_a_repeat_of_a_proposal_does_not_supersede_a_later_one(site):
    name = "app.repeat"
    site.ci.register_assets([table(name)])
    body, headers = (
        {"name": name, "text": "one", "idempotencyKey": "k"},
        {"Authorization": "Bearer secret-of-ci"},
    )
    site.server.post("DefinitionService/ProposeDefinition", body, headers)
    site.ci.propose_definition(name, "two")
    _, reply = site.server.post("DefinitionService/ProposeDefinition", body, headers)
    assert (reply["definition"]["version"], reply["definition"]["state"]) == (1, "superseded")
    assert versions(site.ci, name) == [("one", "superseded"), ("two", "pending")]


def test_bad_input_is_refused_with_its_cause(site):
    client, name = site.admin, "shop.main.orders"
    for cause, call in {
        "text is required": lambda: client.propose_definition(name, " \n"),
        "the limit is 16,384": lambda: client.propose_definition(name, "x" * 16_385),
        "column: holds a NUL": lambda: client.propose_definition(name, "x", column="\x00"),
        'did you mean "approve"': lambda: client.review_definition(name, "aprove", 1),
        "version is required": lambda: client.review_definition(name, "approve", 0),
        "needs a comment": lambda: client.review_definition(name, "reject", 1),
        'did you mean "pending"': lambda: list(client.list_definitions(states="pendng")),
    }.items():
        with pytest.raises(InvalidArgument, match=cause):
            call()
    with pytest.raises(NotFound, match="has no version 9; nothing waits"):
        client.review_definition(name, "approve", 9)


def test_what_any_write_announces_is_shown_only_as_far_as_the_reader_may_describe(site):
    name, guest = "app.announced", make_principal("guest")
    boards = [board("bi.fraud", "group:fraud", name, "ssn"), board("bi.maps", "group:field", name, "region")]
    site.ci.register_assets([table(name), *boards])
    cursor, removed = now(site.admin), [{"kind": "removed", "column": one} for one in ("ssn", "region")]
    with (
        closing(Store(site.server.folder / "metagate.db")) as store,
        store.write(Intent("test")) as transaction,
    ):
        events = [
            Event(type="change_overridden", name=name, changes=removed, summary="ssn goes"),
            Event(type="change_overridden", name=name, changes=removed[:1]),
            Event(type="health_breached", summary="of the whole catalog"),
        ]
        announce(
            transaction, events + [Event(type="owner_changed", name=f"app.t{at}") for at in range(2_001)]
        )
    both, _, health, many = since(site.admin, cursor)
    assert both.affected_owners == ["group:field", "group:fraud", "group:sales"]
    assert (health.summary, many.name, many.truncated) == ("of the whole catalog", "app", True)
    [seen] = listed(site.admin, cursor, principal=guest)
    assert ([change.column for change in seen.changes], seen.summary) == (["region"], "")
    assert seen.affected_owners == ["group:field", "group:sales"]
    assert [event.name for event in listed(site.admin, cursor, name="app.t7")] == ["app"]
