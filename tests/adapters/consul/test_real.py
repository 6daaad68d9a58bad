import pytest

from metagate.adapters import Call, SourceRefused, Unavailable
from tests.servers.consul import Consul
from tests.servers.consul_mount import Feed
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

READ_SERVICES = 'service_prefix "" { policy = "read" }\n'
READ_NODES = 'node_prefix "" { policy = "read" }\n'
ANONYMOUS = "00000000-0000-0000-0000-000000000002"


def names(adapter, *path):
    return sorted(child.name for child in adapter.list_children(path, Call(20)).children)


def test_the_documented_policy_is_enough(consul_with_acls, open_consul):
    adapter = open_consul(consul_with_acls, token=consul_with_acls.token_for(READ_SERVICES + READ_NODES))
    feed = Feed(adapter)
    consul_with_acls.add_service("orders", status="warning")
    feed.until("altered", "dc1", "orders")
    assert "orders" in names(adapter, "dc1")
    assert adapter.get_asset(("dc1", "orders"), Call(20)).service.health == "degraded"


def test_a_token_that_may_not_read_nodes_is_told_so(consul_with_acls, open_consul):
    consul_with_acls.add_service("orders")
    adapter = open_consul(consul_with_acls, token=consul_with_acls.token_for(READ_SERVICES))
    with pytest.raises(SourceRefused, match="node:read"):
        adapter.get_asset(("dc1", "orders"), Call(20))


def test_an_unknown_token_fails_the_mount(consul_with_acls, open_consul):
    with pytest.raises(Unavailable, match="does not know these credentials"):
        names(open_consul(consul_with_acls, token="0b9c1f52-7a43-4d0e-8a51-6c2d9e7f3a10"))


def test_what_is_hidden_for_lack_of_a_token_is_not_called_absent(consul_with_acls, open_consul):
    consul_with_acls.add_service("orders")
    adapter = open_consul(consul_with_acls, token=None)

    def check(shown):
        assert names(adapter, "dc1") == shown
        assert "set the mount's token" in adapter.list_children(("dc1",), Call(20)).gaps[0]
        with pytest.raises(SourceRefused, match="set the mount's token"):
            adapter.get_asset(("dc1", "orders"), Call(20))

    check([])
    rules = 'service "consul" { policy = "read" }'
    consul_with_acls.ask("PUT", "/v1/acl/policy", {"Name": "public", "Rules": rules})
    consul_with_acls.ask("PUT", f"/v1/acl/token/{ANONYMOUS}", {"Policies": [{"Name": "public"}]})
    check(["consul"])


@pytest.mark.parametrize("target", ["/v1/agent/service/maintenance/web", "/v1/agent/maintenance"])
def test_maintenance_makes_an_instance_unhealthy(consul, open_consul, target):
    consul.ask("PUT", "/v1/agent/service/register", {"Name": "web"})
    adapter = open_consul(consul)

    def endpoint():
        return adapter.get_asset(("dc1", "web"), Call(20)).service.endpoints[0]

    eventually(lambda: endpoint().health == "healthy")
    feed = Feed(adapter)
    consul.ask("PUT", f"{target}?enable=true")
    feed.until(*(("altered", "dc1", "web") if "web" in target else ("unknown", "dc1")))
    assert (endpoint().health, endpoint().properties["consul-maintenance"]) == ("unhealthy", "true")
    consul.ask("PUT", f"{target}?enable=false")


def test_a_second_datacenter_is_read_and_followed_through_the_first(tmp_path, open_consul):
    with Consul(tmp_path) as first, Consul(tmp_path, datacenter="dc2", join=first) as second:
        adapter = open_consul(first)
        eventually(lambda: names(adapter) == ["dc1", "dc2"])
        feed = Feed(adapter)
        second.add_service("far")
        feed.until("created", "dc2", "far")
        assert (names(adapter, "dc1"), names(adapter, "dc2")) == (["consul"], ["consul", "far"])


def test_the_feed_outlives_a_consul_that_restarts_with_lower_indexes(tmp_path, open_consul):
    with Consul(tmp_path) as server:
        for number in range(30):
            server.add_service(f"lost{number}")
        feed = Feed(open_consul(server))
        feed.read()
        server.stop()
        with pytest.raises(Unavailable):
            feed.read()
        server.start()
        feed.until("unknown", "dc1")
        server.add_service("after")
        feed.until("created", "dc1", "after")


def test_a_server_shows_a_change_of_health_long_before_its_ttl(consul, serve):
    consul.add_service("billing")
    gateway = serve({"mesh": {**consul.mount(), "ttl": "1h"}})

    def health():
        status, reply = gateway.post("CatalogService/GetAsset", {"name": "mesh.dc1.billing"})
        assert status == 200, reply
        return reply["asset"]["service"]["health"]

    for status, expected in [("passing", "healthy"), ("critical", "unhealthy"), ("warning", "degraded")]:
        consul.add_service("billing", status=status)
        eventually(lambda expected=expected: health() == expected)
    assert gateway.stop() == 0
