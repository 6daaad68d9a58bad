"""Where the teams come from: no directory, a service registry, and the files of several replicas."""

import pytest

from tests.catalog.ownership.firm import Firm
from tests.catalog.registration.deploys import asset
from tests.servers.dbt import node, write_manifest
from tests.servers.processes import eventually
from tests.servers.web import Response

pytestmark = pytest.mark.real


def test_without_a_directory_an_owner_is_required_but_not_checked(serve, metagate, tmp_path):
    (tmp_path / "shop.db").touch()
    firm = Firm(serve({"shop": {"adapter": "sql", "url": "sqlite:///shop.db"}}, folder=tmp_path))
    assert "declared_owner: is required" in firm.refused(asset("apps.a", declaredOwner=""))[1]
    assert firm.register(asset("apps.a", declaredOwner="Some people"))["ownersUnchecked"]
    folder = write_manifest(tmp_path, node("model.m"), node("metric.sum", "model.m"))
    shown = metagate("ingest", "dbt", folder, "--mount", "shop", "--address", firm.gateway.address)
    assert (shown.code, "the owners could not be checked" in shown.err) == (0, True), shown.err
    firm.reorganize("Some people", "web")
    assert {name: team.get("assets", 0) for name, team in firm.teams().items()} == {
        "Some people": 0,
        "deploy:dbt/p/shop": 1,
        "web": 1,
    }
    assert "flagged" not in firm.census()


def test_a_registrys_owners_are_teams_and_outlast_its_outages(serve, fake_eureka):
    def crawl():
        [asked] = firm.call("CrawlService/StartCrawl", mount="reg")["crawls"]
        eventually(
            lambda: firm.call("CrawlService/ListCrawls")["crawls"][0].get("finished") == asked["requested"]
        )

    for service, team in (("pay", "payments"), ("shop", "group:web"), ("toy", "user:ann")):
        fake_eureka.add_service(service, metadata={"team": team})
    fake_eureka.failure = Response(b"", 503)
    policy = {"owners": [{"resource": "site", "owner": "group:web"}]}
    mounts, settings = {"reg": fake_eureka.mount() | {"crawl": "on"}}, {"teams": {"registries": "reg"}}
    firm = Firm(serve(mounts, policy, settings=settings))
    assert firm.refused(asset("apps.a", declaredOwner="web"))[0] == "unavailable"
    assert ("flagged" in firm.census(), "first crawl" in firm.census()["warnings"][0]) == (False, True)
    fake_eureka.failure = None
    eventually(lambda: set(firm.teams()) == {"payments", "web"})
    assert firm.flags("user:ann") == {"declared": ["reg.default.toy"]}
    firm.register(asset("apps.a", declaredOwner="web"))

    pay, shop, _ = fake_eureka.registry["applications"]["application"]
    shop["instance"][0]["metadata"]["team"] = "payments"
    crawl()
    eventually(lambda: firm.flags("group:web") == {"declared": ["apps.a"], "policy": ["site"]})
    for service in (pay, shop):
        service["instance"][0]["metadata"] = {}
    crawl()
    assert firm.reorganize("web", "payments")["declared"] == 1
    eventually(lambda: firm.teams()["payments"]["assets"] == 1)
    assert firm.teams()["payments"]["source"] == "registry"


def test_replicas_share_the_newest_file_and_a_restart_does_not_undo_it(serve, postgres, tmp_path_factory):
    store, teams = postgres.create_database(), {"old": {}, "new": {}}
    one, two = (Firm.open(serve, tmp_path_factory.mktemp("replica"), teams, store=store) for _ in range(2))
    two.register(asset("apps.a", declaredOwner="old"))
    two.annotate("apps", "group:old")
    one.edit(old={"successor": "new"})
    eventually(lambda: two.asset("apps.a")["owner"] == two.asset("apps.a")["declaredOwner"] == "group:new")
    two.gateway.stop()
    two = Firm.open(serve, two.gateway.folder, teams, store=store)
    assert two.teams()["old"]["successor"] == "group:new"
    assert two.teams()["new"]["assets"] == 1
