import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from metagate.client import AsyncClient
from metagate.model.errors import PermissionDenied
from metagate.v1.model_pb2 import Asset, Principal
from metagate.v1.registration_pb2 import Kind, Registration
from tests.catalog.registration.deploys import Deploys, asset, columns
from tests.servers.gateway import token_entry
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

PUT_KIND, DELETE_KIND = "RegistrationService/PutKind", "RegistrationService/DeleteKind"


def decide(deploys, name, *columns):
    return deploys.call("PolicyService/Decide", "u", action="select", resource=name, columns=columns)[
        "decision"
    ]


def masked(deploys, name, *columns):
    return [mask["column"] for mask in decide(deploys, name, *columns).get("masks", ())]


def test_a_deploy_registers_a_chain_from_a_service_through_a_topic_to_an_alert(deploys):
    reply = deploys.register(
        asset("apps.chain.checkout", writes=["apps.chain.events"], declaredOwner="group:pay", comment="Pays"),
        asset("apps.chain.events", "topic", columns=columns(id="bigint"), attributes={"partitions": 12}),
        asset("apps.chain.load", "job", reads=["apps.chain.events"], writes=["apps.chain.facts"]),
        asset("apps.chain.facts", "table"),
        asset("apps.chain.revenue", "metric", reads=["apps.chain.facts"]),
        asset("apps.chain.board", "dashboard", reads=["apps.chain.revenue"], declaredOwner="group:bi"),
        asset("apps.chain.low", "alert", reads=["apps.chain.revenue"]),
        deploy="chain",
    )
    assert not reply.get("warnings")
    affected = deploys.affected("apps.chain.checkout")
    assert {one["kind"] for one in affected.values()} == {
        "topic",
        "job",
        "table",
        "metric",
        "dashboard",
        "alert",
    }
    assert (affected["apps.chain.board"]["owner"], len(affected["apps.chain.board"]["path"])) == (
        "group:bi",
        6,
    )
    topic, service = deploys.asset("apps.chain.events"), deploys.asset("apps.chain.checkout")
    assert (topic["columns"][0]["type"], topic["columns"][0]["nativeType"]) == ("int64", "bigint")
    assert (topic["attributes"], topic["properties"]) == ({"partitions": 12}, {"metagate.deploy": "chain"})
    assert (service["comment"], service["declaredOwner"], service.get("owner", "")) == (
        "Pays",
        "group:pay",
        "",
    )


def test_services_meet_at_a_topic_that_they_name_as_openlineage_does(deploys):
    topic = {"namespace": "kafka://broker:9092", "name": "clicks"}
    deploys.register(asset("apps.kafka.web", writes=[topic]), deploy="web")
    deploys.register(asset("apps.kafka.stats", reads=[topic]), deploy="stats")
    affected = deploys.affected("apps.kafka.web")
    assert list(affected) == ["external.kafka://broker:9092.clicks", "apps.kafka.stats"]


def test_a_reader_that_names_its_columns_is_affected_only_by_those(deploys):
    deploys.register(
        asset("apps.columns.a", "dashboard", reads=[{"name": "SHOP.main.Orders", "columns": ["total"]}]),
        asset("apps.columns.b", "dashboard", reads=[{"name": "shop.main.orders", "columns": ["id"]}]),
        asset("apps.columns.c", "dashboard", reads=["shop.main.orders"]),
    )
    found = deploys.affected("shop.main.orders", column="total")
    assumed = {
        name: bool(one.get("assumed")) for name, one in found.items() if name.startswith("apps.columns")
    }
    assert assumed == {"apps.columns.a": False, "apps.columns.c": True}


def test_registering_again_changes_nothing_and_a_new_word_replaces_the_old(deploys):
    first = asset("apps.again.a", reads=["apps.again.x"], tags=["t"])
    reply = deploys.register(first)
    assert reply["warnings"] == ["the dependency apps.again.x is not known yet; it is kept all the same"]
    assert deploys.register(first)["revision"] == reply["revision"]
    deploys.register(asset("apps.again.a", reads=["apps.again.y"]))
    assert list(deploys.affected("apps.again.a", upstream=True)) == ["apps.again.y"]
    assert deploys.asset("apps.again.x") is None
    assert not deploys.asset("apps.again.a").get("tags")


def test_a_late_repeat_does_not_undo_a_newer_registration(deploys):
    old = asset("apps.late", comment="old")
    revision = deploys.register(old, idempotencyKey="k")["revision"]
    deploys.register(asset("apps.late", comment="new"))
    assert deploys.register(old, idempotencyKey="k")["revision"] == revision
    assert deploys.asset("apps.late")["comment"] == "new"


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (
            asset("apps.x", "dashbord"),
            'asset apps.x: kind: unknown kind "dashbord"; did you mean "dashboard"?',
        ),
        (asset("apps.x", ""), "kind: is required"),
        (asset(""), "assets[1]: name: is required"),
        (asset("apps..x"), "empty segment"),
        (asset("shop"), "this is a mount"),
        (asset("apps.good"), "is given twice"),
        (asset("apps.x", owner="group:me"), 'owner: cannot be registered; give "declared_owner"'),
        (asset("apps.x", comment="a\x00b"), "comment: holds a NUL"),
        (asset("apps.x", tags=["two words"]), "tags: "),
        (asset("apps.x", columns=columns("a") * 2), 'columns[1].name: "a" is given twice'),
        (asset("apps.x", checks=[{"name": "c", "outcome": "pased"}]), 'did you mean "passed"?'),
        (asset("apps.x", attributes={"a": "x" * 70_000}), "the limit is 65,536"),
        (asset("apps.x", reads=['a."b']), "reads[0].name: "),
        (asset("apps.x", reads=[{"name": "a", "flows": [{"source": "s", "how": "cpy"}]}]), '"copy"'),
        (asset("apps.x", reads=[{"name": "a", "relationship": "uses"}]), "declares none"),
    ],
)
def test_one_bad_registration_is_named_and_nothing_is_registered(deploys, bad, message):
    code, text = deploys.refused(asset("apps.good"), bad)
    assert (code, message in text) == ("invalid_argument", True), text
    assert deploys.asset("apps.good") is None


def test_a_call_that_is_too_large_or_says_nothing_is_refused(deploys):
    assert "the limit is 1,000" in deploys.refused(*(asset(f"apps.n{n}") for n in range(1001)))[1]
    wide = [asset(f"apps.n{n}", reads=[f"t{n}.{m}" for m in range(5_001)]) for n in range(2)]
    assert "too many dependencies in one call" in deploys.refused(*wide)[1]
    assert "give an asset" in deploys.refused()[1]
    assert "prune needs a deploy" in deploys.refused(prune=True)[1]


def test_pruning_takes_back_only_what_the_deploy_no_longer_says(deploys):
    deploys.register(asset("apps.prune.other"), deploy="other")
    deploys.register(asset("apps.prune.old", reads=["apps.prune.other"]), asset("apps.prune.a"), deploy="p")
    deploys.register(asset("apps.prune.a"), deploy="p", release="2")
    assert deploys.register(asset("apps.prune.b"), deploy="p", release="2", prune=True)["removed"] == 1
    assert list(deploys.children("apps.prune")) == ["apps.prune.a", "apps.prune.b", "apps.prune.other"]
    assert deploys.affected("apps.prune.other") == {}


def test_deploys_add_to_one_asset_and_each_takes_back_only_its_own_part(deploys):
    deploys.register(asset("apps.both", reads=["up.a"], comment="A"), deploy="a")
    deploys.register(asset("apps.both", reads=["up.b"], declaredOwner="group:b"), deploy="b")
    assert sorted(deploys.affected("apps.both", upstream=True)) == ["up.a", "up.b"]
    assert "has registered it as service" in deploys.refused(asset("apps.both", "job"), deploy="c")[1]
    assert (
        "not registered by this deploy" in deploys.register(remove=["apps.both"], deploy="c")["warnings"][0]
    )
    deploys.register(remove=["apps.both"], deploy="a")
    assert list(deploys.affected("apps.both", upstream=True)) == ["up.b"]
    assert (deploys.asset("apps.both").get("comment", ""), deploys.asset("apps.both")["kind"]) == (
        "",
        "service",
    )


def test_each_change_needs_its_action_and_one_refusal_refuses_the_call(deploys):
    mine, theirs = asset("apps.rights.mine"), asset("apps.rights.theirs")
    assert deploys.refused(mine, asset("else.x"), who="ann") == (
        "permission_denied",
        "this needs create or alter on else.x",
    )
    assert deploys.asset("apps.rights.mine") is None
    assert deploys.refused(mine, who="viewer")[0] == "permission_denied"
    assert (
        "needs alter on shop.main.orders" in deploys.refused(asset("shop.main.orders", "table"), who="ann")[1]
    )
    deploys.register(theirs, who="ann", deploy="ann")
    deploys.register(mine, who="novice", deploy="novice")
    assert "needs alter" in deploys.refused(theirs, who="novice", deploy="novice")[1]
    assert "needs drop" in deploys.refused(remove=["apps.rights.mine"], who="novice", deploy="novice")[1]
    assert "needs drop" in deploys.refused(prune=True, who="novice", deploy="novice")[1]


def test_using_the_name_of_anothers_deploy_gives_no_hold_on_its_assets(deploys):
    deploys.register(asset("apps.held", comment="ann's"), who="ann", deploy="held")
    assert "someone else" in deploys.refused(asset("apps.held"), who="bob", deploy="held")[1]
    assert "someone else" in deploys.refused(remove=["apps.held"], who="bob", deploy="held")[1]
    assert "was not pruned" in deploys.register(prune=True, who="bob", deploy="held")["warnings"][0]
    assert deploys.asset("apps.held")["comment"] == "ann's"
    assert deploys.register(prune=True, who="steward", deploy="held")["removed"] == 1


def test_a_hidden_dependency_gets_the_warning_of_an_unknown_one(deploys):
    deploys.register(asset("apps.vault.real"))
    reply = deploys.register(asset("apps.probe", reads=["apps.vault.real", "apps.vault.fake"]), who="ann")
    real, fake = reply["warnings"]
    assert real.replace("real", "fake") == fake


def test_a_registered_asset_has_no_partitions_and_a_hidden_one_is_not_found(deploys):
    deploys.register(asset("apps.flat", "topic"), asset("apps.vault.flat", "topic"))
    assert not deploys.call("CatalogService/ListPartitions", "viewer", name="apps.flat").get("partitions")
    for name in ("apps.vault.flat", "apps.absent"):
        refusal = deploys.refusal("CatalogService/ListPartitions", "viewer", name=name)
        assert refusal == ("not_found", f"{name} was not found")


def test_a_column_that_a_dependency_lacks_gets_a_warning(deploys):
    reads = [
        {"name": "shop.main.orders", "columns": ["TOTAL", "totl"]},
        {"name": "apps.typos.topic", "columns": ["user.id", "key"]},
    ]
    topic = asset("apps.typos.topic", "topic", columns=columns(user="struct<id:int>"))
    assert deploys.register(asset("apps.typos.board", reads=reads), topic)["warnings"] == [
        'shop.main.orders is not known to have the column "totl"; did you mean "total"?',
        'apps.typos.topic is not known to have the column "key"; expected one of: user',
    ]


def test_a_hidden_column_gets_the_warning_of_an_absent_one(deploys):
    board = asset("apps.typos.pay", reads=[{"name": "shop.main.staff", "columns": ["wage", "wagf"]}])
    principal = {"user": "ann", "groups": ["ann", "viewer"]}
    assert deploys.register(board, principal=principal)["warnings"] == [
        f'shop.main.staff is not known to have the column "{name}"; expected one of: id'
        for name in ("wage", "wagf")
    ]


def test_a_mounted_name_that_no_crawl_has_found_gets_a_warning(deploys):
    names = ["shop.main.users", "shop.main.usres", "shop.main.uzers", "quiet.main.usres"]
    [warning] = deploys.register(*(asset(name, "table") for name in names), deploy="typos")["warnings"]
    assert warning.startswith("no crawl has found shop.main.usres and 1 more;")
    deploys.register(deploy="typos", prune=True)


def test_registered_tags_restrict_but_never_allow_and_go_when_they_are_unsaid(deploys):
    tagged = [{"name": "CONTACT", "tags": ["PII.email"]}]
    deploys.register(asset("shop.main.mart", "table", columns=tagged), who="ann", deploy="tags")
    assert masked(deploys, "shop.main.mart", "id", "contact") == ["contact"]
    assert deploys.asset("shop.main.mart")["columns"][1]["tags"] == ["pii.email"]
    deploys.register(asset("shop.main.mart", "table", columns=tagged), deploy="more tags")
    deploys.register(asset("shop.main.mart", "table"), who="ann", deploy="tags")
    assert masked(deploys, "shop.main.mart", "contact") == ["contact"]
    deploys.register(prune=True, deploy="more tags")
    assert masked(deploys, "shop.main.mart", "contact") == []
    deploys.register(asset("apps.opened", "table", tags=["open"]))
    assert not decide(deploys, "apps.opened").get("allowed")


def test_the_tags_of_what_is_taken_back_go_on_hiding_its_history(deploys):
    def kept(*more):
        return asset("apps.kept", "table", columns=[*columns("id"), *more])

    deploys.register(kept({"name": "pin", "tags": ["secret"]}), asset("apps.gone", tags=["secret"]))
    deploys.register(kept(), remove=["apps.gone"])
    assert "pin" not in str(deploys.versions("apps.kept", who="viewer"))
    assert deploys.refusal("HistoryService/ListVersions", "viewer", name="apps.gone")[0] == "not_found"
    deploys.register(kept({"name": "pin"}), asset("apps.gone"))
    assert deploys.columns("apps.kept", who="viewer") == ["id", "pin"]
    assert deploys.asset("apps.gone", who="viewer")


@pytest.mark.parametrize("mount", ["shop", "quiet"])
def test_a_registration_fills_the_gaps_of_a_mounted_asset_and_never_its_schema(deploys, mount):
    name, checks = f"{mount}.main.staff", [{"name": "unique", "column": "id", "outcome": "passed"}]
    said = [{"name": "ID", "type": "string", "comment": "The key"}, {"name": "invented"}]
    fields = {"comment": "People", "declaredOwner": "group:hr", "checks": checks, "attributes": {"a": "b"}}
    deploys.register(asset(name.upper(), "view", columns=said, **fields), deploy="gaps")
    found = deploys.asset(name)
    assert {key: found[key] for key in fields} == fields
    assert (found["kind"], deploys.columns(name)) == ("table", ["id", "wage"])
    assert (found["columns"][0]["type"], found["columns"][0]["comment"]) == ("int64", "The key")
    deploys.register(remove=[name], deploy="gaps")
    assert not any(map(deploys.asset(name).get, fields))


def test_a_registration_neither_makes_a_mounted_asset_nor_a_version_of_one(deploys):
    deploys.register(asset("shop.main.unbuilt", "table", columns=columns("a")))
    assert deploys.asset("shop.main.unbuilt") is None
    assert deploys.versions("shop.main.unbuilt") == []


@pytest.mark.parametrize("name", ["shop.main.staff", "apps.staff"])
def test_checks_and_attributes_do_not_speak_of_a_hidden_column(deploys, name):
    checks = [{"name": "a", "column": "id"}, {"name": "b", "column": "WAGE"}, {"name": "wage_is_fair"}]
    fields = {"columns": columns("id", "wage"), "checks": checks, "attributes": {"sort": "wage"}}
    deploys.register(asset(name, "table", **fields), deploy="checks")
    seen = deploys.asset(name, who="viewer")
    assert [check["name"] for check in seen["checks"]] == ["a"]
    assert "wage" not in str(seen).lower()
    deploys.register(prune=True, deploy="checks")


def test_names_under_no_mount_are_listed_beside_the_mounts_in_pages(deploys):
    deploys.register(*(asset(f"paged.n{n}") for n in range(3)), asset('paged."a.b".c', "job"))
    assert {"paged": "namespace", "shop": "catalog"}.items() <= deploys.children("").items()
    assert deploys.asset("paged")["kind"] == "namespace"
    first = deploys.call("CatalogService/ListChildren", name="paged", pageSize=2)
    assert [child["name"] for child in first["children"]] == ['paged."a.b"', "paged.n0"]
    assert list(deploys.children("paged", pageToken=first["nextPageToken"])) == ["paged.n1", "paged.n2"]
    assert deploys.children("paged.n0") == {}
    assert deploys.asset("PAGED.n0") is None


@pytest.mark.real
def test_a_listing_passes_a_large_branch_without_losing_its_neighbours(deploys):
    for start in (0, 600):
        deploys.register(*(asset(f"large.b.n{start + n}") for n in range(600)))
    deploys.register(asset("large.a"), asset("large.B.x"), asset("large.c"), asset("larger"))
    assert list(deploys.children("large")) == ["large.B", "large.a", "large.b", "large.c"]
    assert {"large", "larger"} <= deploys.children("").keys()
    assert len(deploys.children("large.b", pageSize=2_000)) == 1_200


def test_a_hidden_name_under_no_mount_looks_absent_and_so_does_a_namespace_of_only_such(deploys):
    deploys.register(asset("deep.a.b.hidden"), asset("deep.z"))
    assert "deep" not in deploys.children("", who="u")
    deploys.register(asset("deep.a.b.shown"))
    assert list(deploys.children("deep", who="u")) == ["deep.a"]
    assert list(deploys.children("deep.a.b", who="u")) == ["deep.a.b.shown"]
    for method in ("CatalogService/GetAsset", "CatalogService/ListChildren"):
        for name in ("deep.a.b.hidden", "deep.a.b.absent", "deep.z"):
            assert deploys.refusal(method, "u", name=name) == ("not_found", f"{name} was not found")


def feature_kind(name, **changes):
    attributes = [
        {"name": "entity", "required": True},
        {"name": "ttl", "type": "integer"},
        {"name": "tier", "values": ["online", "offline"]},
    ]
    relationships = [
        {"name": "computed_from", "kinds": ["table"], "required": True},
        {"name": "feeds", "direction": "writes"},
    ]
    return {"name": name, "attributes": attributes, "relationships": relationships} | changes


def feature(name, kind, reads=("shop.main.users",), writes=(), **attributes):
    return asset(name, kind, reads, writes, attributes={"entity": "shopper"} | attributes)


def test_a_new_kind_is_served_found_by_search_and_part_of_lineage(deploys):
    deploys.call(PUT_KIND, kind=feature_kind("ml_feature"))
    reads = [{"name": "shop.main.users", "columns": ["age"]}]
    revision = deploys.register(
        feature("ml.ageBucket", "ml_feature", reads, ["ml.ranker"], ttl=7), asset("ml.ranker")
    )["revision"]
    assert deploys.asset("ml.ageBucket")["attributes"] == {"entity": "shopper", "ttl": 7}
    affected = deploys.affected("shop.main.users", column="age")
    assert (affected["ml.ageBucket"]["kind"], "ml.ranker" in affected) == ("ml_feature", True)
    assert "ml.ageBucket" not in deploys.affected("shop.main.users", column="id")
    for query in ("age bucket", "shopper"):
        ask = {"query": query, "kinds": ["ml_feature"], "minRevision": revision}
        reply = eventually(lambda ask=ask: deploys.attempt("CatalogService/Search", **ask)[1].get("hits"))
        assert [(hit["name"], hit["kind"]) for hit in reply] == [("ml.ageBucket", "ml_feature")]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (asset("ml.x", "strict", ["shop.main.users"]), 'requires "entity"'),
        (feature("ml.x", "strict", ttl=1.5), "attributes.ttl: expected a whole number"),
        (feature("ml.x", "strict", tier="onlin"), 'did you mean "online"?'),
        (feature("ml.x", "strict", tll=1), 'unknown attribute "tll"'),
        (feature("ml.x", "strict", reads=()), 'requires the relationship "computed_from"'),
        (feature("ml.x", "strict", reads=["ml.service"]), "takes table, but ml.service has the kind service"),
        (feature("ml.x", "strict", reads=[{"name": "a", "relationship": "feeds"}]), "unknown relationship"),
    ],
)
def test_an_asset_must_fit_its_kind(deploys, bad, message):
    deploys.call(PUT_KIND, kind=feature_kind("strict"))
    deploys.register(asset("ml.service"))
    assert message in deploys.refused(bad)[1]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ({"name": "table"}, "is built in"),
        ({"name": "ML Feature"}, "cannot name a kind"),
        ({"name": "k", "attributes": [{"name": "a", "type": "intger"}]}, 'did you mean "integer"?'),
        ({"name": "k", "attributes": [{"name": "a"}, {"name": "a"}]}, "is given twice"),
        ({"name": "k", "relationships": [{"name": "r", "direction": "up"}]}, "unknown direction"),
    ],
)
def test_a_bad_kind_is_refused(deploys, kind, message):
    assert message in deploys.refusal(PUT_KIND, kind=kind)[1]


def test_a_team_keeps_its_own_kind_and_cannot_strand_the_assets_that_have_it(deploys):
    assert deploys.refusal(PUT_KIND, "bob", kind=feature_kind("ann_kind"))[0] == "permission_denied"
    deploys.call(PUT_KIND, "ann", kind=feature_kind("ann_kind"))
    deploys.register(feature("apps.of_ann", "ann_kind"), feature("apps.vault.f", "ann_kind"), deploy="k")
    code, misfit = deploys.refusal(PUT_KIND, "ann", kind=feature_kind("ann_kind", attributes=[]))
    assert (code, "apps.of_ann: attributes.entity" in misfit) == ("failed_precondition", True)
    code, in_use = deploys.refusal(DELETE_KIND, "ann", name="ann_kind")
    assert (code, "apps.of_ann" in in_use, "vault" in misfit + in_use) == ("failed_precondition", True, False)
    deploys.call(PUT_KIND, "ann", kind=feature_kind("ann_kind", relationships=[]))
    deploys.register(prune=True, deploy="k")
    assert deploys.refusal(DELETE_KIND, "bob", name="ann_kind")[0] == "permission_denied"
    deploys.call(DELETE_KIND, "ann", name="ann_kind")
    assert "ann_kind" not in str(deploys.call("RegistrationService/ListKinds"))


@pytest.mark.real
def test_replicas_agree_on_a_race_and_mounted_reads_outlive_the_store(
    serve, postgres, scripted_environment, tmp_path
):
    mounts = {"lake": Script(tmp_path / "lake.json", {"sales.orders": table("id")}).mount()}
    settings = {"store": postgres.create_database()}
    one, two = (Deploys(serve(mounts, settings=settings, env=scripted_environment)) for _ in range(2))

    def claim(replica, kind):
        body = {"assets": [asset("apps.raced", kind)], "deploy": kind}
        return replica.attempt("RegistrationService/RegisterAssets", **body)[0]

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(claim, (one, two), ("job", "service"))) == [200, 400]
    revision = one.register(asset("lake.sales.orders", "table", comment="Sold"))["revision"]
    assert two.asset("lake.sales.orders", minRevision=revision)["comment"] == "Sold"
    with postgres.stopped():
        assert two.asset("lake.sales.orders")["comment"] == "Sold"
        assert two.refusal("CatalogService/GetAsset", name="apps.raced")[0] == "unavailable"
        root = two.call("CatalogService/ListChildren")
        assert ([child["name"] for child in root["children"]], root["partial"]) == (["lake"], True)


@pytest.mark.real
async def test_a_teams_own_token_adds_its_kind_and_registers_through_the_client(serve):
    policy = """rules:
      - {id: kind, effect: allow, actions: create, resource: kinds.model, principals: "group:ml"}
      - {id: assets, effect: allow, actions: create, resource: ml, principals: "group:ml"}"""
    gateway = serve({}, policy, settings={"auth": {"tokens": [token_entry("ci", groups=["ml"])]}})
    async with AsyncClient(gateway.address, token="secret-of-ci") as client:
        await client.put_kind(Kind(name="model"))
        ranker = Asset(name="ml.ranker", kind="model", declared_owner="group:ml")
        await client.register_assets([Registration(asset=ranker)])
        assert (await client.get_asset("ml.ranker")).asset.kind == "model"
        assert [version.number async for version in client.list_versions("ml.ranker")] == [1]
        with pytest.raises(PermissionDenied, match=r"needs alter on kinds\.model"):
            await client.put_kind(Kind(name="model", description="Another meaning"))
        with pytest.raises(PermissionDenied):
            await client.register_assets(remove=["ml.ranker"], principal=Principal(user="root"))


def test_a_registration_describes_a_job_that_events_named_and_can_be_taken_back_from_it(deploys):
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2024-01-01T00:00:00Z",
        "run": {"runId": "0190d6b0-0000-7000-8000-000000000001"},
        "job": {"namespace": "airflow", "name": "nightly"},
        "outputs": [{"namespace": "elsewhere", "name": "report"}],
    }
    headers = {"Content-Type": "application/json"}
    assert deploys.gateway.request("/api/v1/lineage", json.dumps(event).encode(), headers)[0] < 300
    assert eventually(lambda: deploys.asset("jobs.airflow.nightly"))["kind"] == "job"
    assert deploys.children("external.elsewhere") == {"external.elsewhere.report": "table"}
    deploys.register(asset("jobs.airflow.nightly", "job", declaredOwner="group:etl"), deploy="etl")
    found = deploys.affected("external.elsewhere.report", upstream=True)
    assert found["jobs.airflow.nightly"]["owner"] == "group:etl"
    deploys.register(prune=True, deploy="etl")
    assert not deploys.asset("jobs.airflow.nightly").get("declaredOwner")


def test_what_is_taken_back_stays_a_bare_name_only_while_something_depends_on_it(deploys):
    deploys.register(
        asset("apps.bare.m", "metric", comment="M"), asset("apps.bare.a", "alert", ["apps.bare.m"])
    )
    deploys.register(remove=["apps.bare.m"], overrideReason="its readers are told")
    assert not deploys.asset("apps.bare.m").get("comment")
    assert list(deploys.affected("apps.bare.m")) == ["apps.bare.a"]
    deploys.register(remove=["apps.bare.a"])
    assert deploys.asset("apps.bare") is None
