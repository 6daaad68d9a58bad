"""Which events are made, and what each principal sees of them."""

from types import SimpleNamespace

import pytest

from metagate.client import make_principal
from metagate.v1.governance_pb2 import Rule
from metagate.v1.registration_pb2 import Registration
from tests.catalog.events.feed import connect, crawl, listed, now, since, summary
from tests.servers.gateway import token_entry
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

POLICY = """
classifiers:
  - {tag: secret, columns: [ssn]}
propagate: [pii]
owners:
  - {resource: lake.shop, owner: "group:shop"}
  - {resource: lake.shop.mart, owner: "group:marts"}
rules:
  - {id: read, effect: allow, actions: select, resource: lake.shop, principals: ["user:ann", "user:engine"]}
  - {id: boards, effect: allow, actions: describe, resource: bi.open, principals: "user:ann"}
  - {id: no-secret, effect: deny, actions: describe, tag: secret, principals: "user:ann"}
  - {id: steward, effect: allow, actions: govern, resource: lake.shop, principals: "user:steward"}
"""
ANN, STEWARD, NOBODY = map(make_principal, ("ann", "steward", "nobody"))
TOKENS = [token_entry("admin", "administrator"), token_entry("engine", "engine"), token_entry("ann")]


def board(name, owner, source, *columns):
    asset = {"name": name, "kind": "dashboard", "declared_owner": owner}
    return Registration(asset=asset, reads=[{"name": source, "columns": columns}])


def changes(event):
    return [(change.kind, change.column, change.before, change.after) for change in event.changes]


@pytest.fixture(scope="module")
def site(serve_for_module, tmp_path_factory, scripted_environment):
    assets = {
        "shop.orders": table("id", "ssn", "email", "total"),
        "shop.mart": table("contact"),
        "shop.people": table("id", "ssn"),
        "shop.old": table("id"),
        "shop.order_lines": table("ssn", "a", "b", "c"),
        "shop.parts": table("id", "ssn"),
        "shop.Users": table("Email", "id"),
        "hr.pay": table("id"),
    } | {f"many.t{number}": table("id") for number in range(50)}
    script = Script(tmp_path_factory.mktemp("source") / "lake.json", assets)
    mounts = {"lake": script.mount(crawl="on")}
    server = serve_for_module(mounts, POLICY, settings={"auth": {"tokens": TOKENS}}, env=scripted_environment)
    with connect(server, "admin") as client:
        crawl(client)
        first = since(client, "oldest")
        flows = [{"source": "email", "target": "contact", "how": "copy"}]
        client.register_assets(
            [
                Registration(
                    asset={"name": "lake.shop.mart", "kind": "table"},
                    reads=[{"name": "lake.shop.orders", "flows": flows}],
                ),
                board("bi.open.contacts", "group:crm", "lake.shop.mart", "contact"),
                board("bi.closed.contacts", "group:board", "lake.shop.mart", "contact"),
                board("bi.open.totals", "group:finance", "lake.shop.orders", "total"),
                board("bi.open.fraud", "group:fraud", "lake.shop.orders", "ssn"),
                board("bi.open.old", "group:museum", "lake.shop.old"),
                board("bi.open.parts", "group:parts", "lake.shop.parts", "id"),
            ]
        )
        cursor = now(client)
        del assets["shop.old"]
        assets["shop.orders"] = table("id", "total")
        assets["shop.people"] = table("id")
        assets["shop.order_lines"] = table("ssn", "c", "a", "b")
        assets["shop.parts"] = table("id", "ssn", "size", partitionKeys=["ssn"])
        assets["shop.new"] = table("id")
        assets["hr.pay"] = table("id", "bonus")
        script.behave("up")
        crawl(client)
        crawled = {event.name: event for event in since(client, cursor)}
        seen = {event.name: event for event in listed(client, cursor, principal=ANN)}
        yield SimpleNamespace(
            server=server,
            client=client,
            first=first,
            cursor=cursor,
            crawled=crawled,
            seen=seen,
            script=script,
        )


@pytest.fixture
def client(site):
    return site.client


def test_the_first_policy_and_the_first_crawl_make_no_events(site):
    assert site.first == []


def test_each_changed_or_dropped_table_makes_one_event_and_a_new_one_none(site):
    changed = ("hr.pay", "shop.order_lines", "shop.orders", "shop.parts", "shop.people")
    assert sorted(summary(site.crawled.values())) == [
        ("asset_dropped", "lake.shop.old"),
        *(("schema_changed", f"lake.{name}") for name in changed),
    ]


def test_a_change_names_the_owners_of_what_reads_the_changed_columns_and_no_others(site):
    event = site.crawled["lake.shop.orders"]
    assert changes(event) == [("removed", "ssn", "string", ""), ("removed", "email", "string", "")]
    assert event.affected_owners == ["group:board", "group:crm", "group:fraud", "group:marts", "group:shop"]
    assert (event.version, event.truncated) == (2, False)


def test_a_drop_or_a_new_partitioning_names_the_owners_of_all_that_read_the_table(site):
    assert site.crawled["lake.shop.old"].affected_owners == ["group:museum", "group:shop"]
    assert site.crawled["lake.shop.parts"].affected_owners == ["group:parts", "group:shop"]


def test_a_hidden_table_and_a_change_to_hidden_columns_alone_look_absent(site):
    assert sorted(site.seen) == [f"lake.shop.{name}" for name in ("old", "order_lines", "orders", "parts")]


def test_neither_a_hidden_column_nor_a_hidden_dashboard_shows_through_its_owner(site):
    event = site.seen["lake.shop.orders"]
    assert changes(event) == [("removed", "email", "string", "")]
    assert event.affected_owners == ["group:crm", "group:marts", "group:shop"]


def test_partitioning_by_a_hidden_column_looks_absent(site):
    event = site.seen["lake.shop.parts"]
    assert (changes(event), event.affected_owners) == ([("added", "size", "", "string")], ["group:shop"])


def test_positions_do_not_count_hidden_columns(site):
    assert changes(site.crawled["lake.shop.order_lines"]) == [("moved", "c", "4", "2")]
    assert changes(site.seen["lake.shop.order_lines"]) == [("moved", "c", "3", "1")]


def test_a_reader_sees_what_an_administrator_who_names_it_does(site):
    with connect(site.server, "ann") as ann:
        assert listed(ann, site.cursor)[: len(site.seen)] == list(site.seen.values())
    assert listed(site.client, "oldest", principal=NOBODY) == []


def test_a_name_selects_by_whole_segments_in_the_mounts_case(site, client):
    def names(name, types=("schema_changed", "asset_dropped")):
        return [event.name for event in listed(client, site.cursor, name=name, types=types)]

    assert names("LAKE.HR") == ["lake.hr.pay"]
    assert names("lake.shop.order") == []
    assert names("lake", "Asset_Dropped") == ["lake.shop.old"]


def test_old_events_are_judged_by_todays_policy(site, client):
    rule = Rule(id="hr", effect="allow", actions=["describe"], resource="lake.hr", principals=["user:hal"])
    options = {"principal": make_principal("hal"), "types": "schema_changed"}
    client.put_rules([rule])
    assert summary(listed(client, site.cursor, **options)) == [("schema_changed", "lake.hr.pay")]
    client.delete_rule("hr")
    assert listed(client, site.cursor, **options) == []


def test_only_tags_that_are_new_make_an_event_and_only_governors_learn_who_wrote(client):
    cursor = now(client)
    revision = client.set_tags("lake.shop.people", column="id", add=["a"]).revision
    client.set_tags("lake.shop.people", column="id", add=["a", "b"])
    client.annotate("lake.shop.people", description="no event")
    first, second = since(client, cursor)
    assert (first.type, first.name, first.column) == ("tag_added", "lake.shop.people", "id")
    assert (first.tags, second.tags, first.revision, first.author) == (["a"], ["b"], revision, "admin")
    assert [event.author for event in listed(client, cursor, principal=ANN)] == ["", ""]
    assert [event.author for event in listed(client, cursor, principal=STEWARD)] == ["admin", "admin"]


def test_an_owner_a_removed_tag_and_a_stop_are_changes_of_policy(client):
    name = "lake.shop.regoverned"
    client.set_tags(name, column="id", add=["a"])
    cursor = now(client)
    writes = [
        client.annotate(name, owner="group:new"),
        client.annotate(name, owner=""),
        client.set_tags(name, column="id", remove=["a"]),
        client.set_tags(name, column="id", stop=["pii"]),
        client.set_tags(name, column="id", resume=["pii"]),
    ]
    found = [(event.type, event.name, event.revision) for event in since(client, cursor)]
    assert found == [("policy_changed", name, write.revision) for write in writes]
    assert len(listed(client, cursor, principal=STEWARD)) == len(writes)
    assert listed(client, cursor, principal=ANN) == []


def test_a_tag_on_what_is_hidden_looks_absent_and_so_does_one_that_hides(client):
    cursor = now(client)
    client.set_tags("lake.hr.pay", add=["x"])
    client.set_tags("lake.shop.parts", column="ssn", add=["x"])
    client.set_tags("lake.shop.new", add=["secret"])
    assert len(since(client, cursor)) == 3
    assert listed(client, cursor, principal=ANN) == []


def test_a_tag_that_a_deploy_declares_or_that_lineage_brings_is_announced(client):
    cursor = now(client)
    flows = [{"source": "contact", "target": "email", "how": "copy"}]
    asset = {"name": "lake.shop.users", "kind": "table", "tags": ["gold"]}
    client.register_assets([Registration(asset=asset, reads=[{"name": "lake.shop.mart", "flows": flows}])])
    client.set_tags("lake.shop.mart", column="contact", add=["pii.email"])
    eventually(lambda: len(listed(client, cursor, name="lake.shop.users")) >= 2, 60)
    found = [(event.column, event.tags) for event in listed(client, cursor, name="lake.shop.users")]
    assert found == [("", ["gold"]), ("Email", ["pii.email"])]


def test_a_change_of_rules_shows_only_to_engines_and_to_those_who_govern_part_of_it(site, client):
    cursor = now(client)
    rules = [
        Rule(id=name, effect="allow", actions=["select"], resource=name, principals=["user:x"])
        for name in ("lake.shop.orders", "lake.hr.pay")
    ]
    revision = client.put_rules(rules).revision
    [event] = since(client, cursor)
    assert (event.type, event.name, event.revision) == ("policy_changed", "lake", revision)
    assert summary(listed(client, cursor, principal=STEWARD)) == [("policy_changed", "lake.shop.orders")]
    assert listed(client, cursor, principal=STEWARD, name="lake.hr") == []
    assert listed(client, cursor, principal=ANN) == []
    with connect(site.server, "engine") as engine:
        assert summary(listed(engine, cursor)) == [("policy_changed", "lake")]


def test_an_edit_of_the_policy_file_is_announced_with_its_tags_and_a_pattern_only_to_governors(site, client):
    cursor = now(client)
    site.server.write_policy(POLICY + 'tags: [{resource: "lake.shop.p*", tags: [hot]}]')
    eventually(lambda: listed(client, cursor), 60)
    expected = [("policy_changed", "lake.shop"), ("tag_added", "lake.shop.p*")]
    assert summary(since(client, cursor)) == expected
    assert summary(listed(client, cursor, principal=STEWARD, name="lake.shop.people")) == expected
    assert listed(client, cursor, principal=ANN) == []


def test_a_write_that_tags_thousands_of_places_makes_one_event_that_says_so(site, client):
    cursor = now(client)
    columns = [{"name": f"c{number}", "type": "string", "tags": ["x"]} for number in range(2_001)]
    asset = {"name": "wide.t", "kind": "table", "declared_owner": "group:app", "columns": columns}
    client.register_assets([Registration(asset=asset)])
    [event] = since(client, cursor)
    assert (event.type, event.name, event.truncated) == ("tag_added", "wide.t", True)
    assert listed(client, cursor, principal=ANN) == []


def test_the_first_crawl_of_what_a_deploy_has_described_makes_no_event(site, client):
    cursor = now(client)
    asset = {"name": "lake.shop.model", "kind": "table", "columns": [{"name": "id", "type": "int64"}]}
    client.register_assets([Registration(asset=asset)])
    site.script.assets["shop.model"] = table("id", "undocumented")
    site.script.behave("up")
    crawl(client)
    assert since(client, cursor) == []


def test_a_mounts_first_import_of_tags_makes_no_events_and_a_later_one_does(
    serve, tmp_path, scripted_environment
):
    script = Script(tmp_path / "lake.json", {"db.a": table("id", tags=["old"]), "db.b": table("id")})
    server = serve({"lake": script.mount(import_tags=True, watch="50ms")}, env=scripted_environment)
    with connect(server) as client:
        eventually(
            lambda: (
                server.post("CatalogService/GetAsset", {"name": "lake.db.a", "principal": {"user": "x"}})[0]
                == 404
            ),
            60,
        )
        assert since(client, "oldest") == []
        script.assets["db.b"] = table("id", tags=["new"])
        script.announce(("altered", "db.b"))
        [event] = eventually(lambda: listed(client, "oldest"), 60)
    assert (event.name, event.tags) == ("lake.db.b", ["new"])
