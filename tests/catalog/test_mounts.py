import pytest

from metagate.client import Client, NotFound, Unavailable, make_principal
from metagate.v1.catalog_pb2 import GetAssetRequest
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

POLICY = """
rules:
  - {id: read, effect: allow, actions: select, resource: "*.sales", principals: "*"}
  - {id: some, effect: filter, principals: group:partners, where: "id > 1"}
"""
KEY = {"columns": ["id"], "target_columns": ["id"]}
ASSETS = {
    "sales.orders": table(
        "id",
        row_count=7,
        properties={"numRows": "7"},
        foreign_keys=[KEY | {"target": "hr.people"}, KEY | {"target": "web.clicks"}],
    ),
    "sales.tmp_copy": table("id"),
    "web.clicks": table("id"),
    "web.pages": table("id"),
    "web.odd": table("id"),
    "hr.people": table("id"),
    "mesh.billing": {"kind": "service", "service": {"endpoints": [{"properties": {"token": "hunter2"}}]}},
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    return {name: Script(folder / f"{name}.json", dict(ASSETS)) for name in ("all", "fed", "gappy")}


@pytest.fixture(scope="module")
def client(serve_for_module, scripts, scripted_environment):
    mounts = {
        "all": scripts["all"].mount(),
        "part": scripts["all"].mount(include=["Sales", "web.click*", "web.odd.below"], exclude="*.TMP_*"),
        "fed": scripts["fed"].mount(ttl="1h", watch="20ms"),
        "gappy": scripts["gappy"].mount(ttl=0),
    }
    with Client(serve_for_module(mounts, POLICY, env=scripted_environment).address) as client:
        yield client


def names(client, name=""):
    return [child.name.rpartition(".")[2] for child in client.list_children(name)]


def columns(client, name):
    return [column.name for column in client.get_asset(name).asset.columns]


def test_a_mount_shows_what_is_included_and_not_excluded(client):
    listed = [names(client, name) for name in ("part", "part.sales", "part.web")]
    assert listed == [["sales", "web"], ["orders"], ["clicks"]]
    assert [key.target for key in client.get_asset("part.sales.orders").asset.foreign_keys] == [
        "part.web.clicks"
    ]


@pytest.mark.parametrize("name", ["hr", "hr.people", "sales.tmp_copy", "web.pages", "web.odd"])
def test_what_a_mount_leaves_out_is_not_found(client, name):
    with pytest.raises(NotFound):
        client.get_asset(f"part.{name}")
    with pytest.raises(NotFound):
        names(client, f"part.{name}")


def test_a_change_on_the_feed_shows_whatever_the_ttl_and_spares_the_rest(client, scripts):
    script = scripts["fed"]
    script.announce()
    assert columns(client, "fed.sales.orders") == columns(client, "fed.web.pages") == ["id"]
    assert columns(client, "fed.hr.people") == ["id"]
    assert "pages" in names(client, "fed.web")

    script.assets["sales.orders"] = table("id", "added")
    script.assets["web.sites"] = script.assets.pop("web.pages")
    script.announce(["altered", "Sales.Orders"], ["renamed", "web.sites", "web.pages"])

    assert columns(client, "fed.sales.orders") == ["id", "added"]
    assert names(client, "fed.web") == ["clicks", "odd", "sites"]
    with pytest.raises(NotFound):
        client.get_asset("fed.web.pages")
    client.get_asset("fed.hr.people")
    assert script.calls().count("get hr.people") == 1


def test_a_changed_asset_is_still_served_stale_and_the_feed_resumes_after_an_outage(client, scripts):
    script = scripts["fed"]
    script.announce()
    client.get_asset("fed.web.clicks")
    script.announce(["unknown", ""])
    script.behave("down")
    assert client.get_asset("fed.web.clicks").origin.stale
    script.announce(["dropped", "web.none"])
    assert not client.get_asset("fed.web.clicks").origin.stale


def test_a_partial_listing_says_so_and_deletes_nothing(client, scripts):
    script = scripts["gappy"]
    whole = names(client, "gappy")
    del script.assets["hr.people"]
    script.gaps = ["the location us-east1 is unreachable"]
    script.behave("up")
    [page] = client.list_children("gappy").pages()
    assert (len(page.children), page.partial, page.warnings) == (len(whole), True, script.gaps)
    [page] = client.list_children("gappy", principal=make_principal("u")).pages()
    assert (page.partial, page.warnings) == (True, [])

    script.gaps = []
    script.behave("up")
    assert "hr" not in names(client, "gappy")


def test_row_counts_are_withheld_under_a_row_filter(client):
    def counts(group):
        asset = client.get_asset("all.sales.orders", principal=make_principal(groups=[group])).asset
        return asset.HasField("row_count"), "numRows" in asset.properties

    assert (counts("analysts"), counts("partners")) == ((True, True), (False, False))


def test_an_endpoints_secrets_are_removed(client):
    assert client.get_asset("all.mesh.billing").asset.service.endpoints[0].properties["token"] == "[redacted]"


def test_mounts_follow_the_configuration_without_a_restart(serve, tmp_path, scripted_environment):
    old, new, kept = (
        Script(tmp_path / f"{name}.json", {"sales.t": table(name)}) for name in ("old", "new", "kept")
    )
    steady = {"kept": kept.mount(ttl="1h")}
    gateway = serve(
        steady | {"lake": old.mount(ttl="1h"), "gone": old.mount()}, POLICY, env=scripted_environment
    )
    with Client(gateway.address) as client:
        assert columns(client, "lake.sales.t") + columns(client, "kept.sales.t") == ["old", "kept"]
        assert not client.decide(make_principal("u"), "select", "added.SALES.t").allowed
        old.behave("slow")
        under_way = gateway.catalog.GetAsset.future(GetAssetRequest(name="gone.sales.t"))
        eventually(lambda: len(old.calls()) == 2)

        new.behave("down")
        gateway.write_config(
            steady | {"lake": new.mount(), "added": kept.mount()}, {"cache": {"max_size": 10**6}}
        )
        eventually(lambda: names(client) == ["added", "kept", "lake"])
        assert under_way.result().asset.name == "gone.sales.t"
        with pytest.raises(Unavailable):
            client.get_asset("lake.sales.t")
        new.behave("up")
        assert columns(client, "lake.sales.t") + columns(client, "kept.sales.t") == ["new", "kept"]
        assert kept.calls() == ["get sales.t"]
        assert client.decide(make_principal("u"), "select", "added.SALES.t").allowed
        gateway.wait_for_log('the change to "cache" takes effect at the next start')

        gateway.write_config({"lake": {"adapter": "hiev"}})
        gateway.wait_for_log('unknown adapter "hiev"')
        assert names(client) == ["added", "kept", "lake"]
