import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, NotFound, SourceRefused, Unavailable
from metagate.adapters.consul import ConsulAdapter, ConsulConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.web import Response

RECORDED = {
    case["case"]: case
    for case in json.loads((Path(__file__).parents[2] / "cases/consul-1.7.3-replies.json").read_text())
}
FILTERED = {"X-Consul-Results-Filtered-By-ACLs": "true"}


def recorded(name):
    case = RECORDED[name]
    return Response(case["body"].encode() if isinstance(case["body"], str) else case["body"], case["status"])


def get(adapter, *path):
    return adapter.get_asset(path, Call(20))


def listing(adapter, *path):
    return adapter.list_children(path, Call(20))


class TestConsul(AdapterConformance):
    @pytest.fixture
    def server(self, fake_consul):
        return fake_consul

    @pytest.fixture
    def adapter(self, server, open_consul):
        return open_consul(server)

    @pytest.fixture
    def create(self, server):
        def create(names):
            for name in names:
                server.add_service(name)
            return ("dc1",)

        return create

    def adapter_at(self, port):
        return ConsulAdapter(ConsulConfig(url=f"http://127.0.0.1:{port}"))


@pytest.mark.real
class TestRealConsul(TestConsul):
    @pytest.fixture
    def server(self, consul):
        return consul


@pytest.mark.real
class TestRealConsulWithAcls(TestConsul):
    @pytest.fixture
    def server(self, consul_with_acls):
        return consul_with_acls


def test_a_service_has_its_instances_health_tags_version_and_owner(any_consul, open_consul):
    meta = {"version": "2.1", "team": "payments"}
    any_consul.add_service("pay", id="pay-1", address="a.example", port=80, tags=["Tier=Gold"], meta=meta)
    any_consul.add_service("pay", id="pay-2", tags=["http"], status="warning")
    any_consul.add_service("pay", id="pay-3", status="critical")
    any_consul.add_service("pay", id="pay-4", port=70_000, status=None)
    asset = get(open_consul(any_consul), "dc1", "pay")
    assert [(each.id, each.host, each.port, each.health) for each in asset.service.endpoints] == [
        ("pay-1", "a.example", 80, "healthy"),
        ("pay-2", "node-1.example", 0, "degraded"),
        ("pay-3", "node-1.example", 0, "unhealthy"),
        ("pay-4", "node-1.example", 0, "unknown"),
    ]
    assert (asset.service.health, asset.service.version, asset.service.owner) == (
        "degraded",
        "2.1",
        "payments",
    )
    assert asset.tags == ["http", "tier.gold"]


def test_names_that_differ_in_case_keep_their_own_instances(any_consul, open_consul):
    any_consul.add_service("Twin", id="upper")
    any_consul.add_service("twin", id="lower")
    adapter = open_consul(any_consul)
    assert [each.id for each in get(adapter, "dc1", "Twin").service.endpoints] == ["upper"]
    assert [each.id for each in get(adapter, "dc1", "twin").service.endpoints] == ["lower"]
    for path in (("dc1", "TWIN"), ("DC1", "twin"), ("dc1", "tw\x07in")):
        with pytest.raises(NotFound):
            get(adapter, *path)


def test_recorded_instances_are_read_with_their_maintenance(fake_consul, open_consul):
    fake_consul.replies["/v1/health/service/orders"] = recorded("health-mixed")
    service = get(open_consul(fake_consul), "dc1", "orders").service
    assert [each.health for each in service.endpoints] == ["healthy", "degraded", "unhealthy", "unhealthy"]
    assert service.endpoints[3].host == "2001:db8::14"
    assert service.endpoints[3].properties == {"consul-node": "node-1", "consul-maintenance": "true"}
    assert service.owner == "team-orders"


def test_an_empty_list_proves_nothing(fake_consul, open_consul):
    fake_consul.replies["/v1/catalog/services"] = recorded("no-token-default-deny")
    adapter = open_consul(fake_consul, token="reads-nothing")
    assert "service:read" in listing(adapter).gaps[0]
    assert "service:read" in listing(adapter, "dc1").gaps[0]
    with pytest.raises(SourceRefused, match="service:read"):
        get(adapter, "dc1", "orders")


def test_without_a_token_nothing_is_absent_from_a_consul_with_acls(fake_consul, open_consul):
    fake_consul.replies["/v1/acl/token/self"] = recorded("stale-token")
    adapter = open_consul(fake_consul)
    assert "set the mount's token" in listing(adapter, "dc1").gaps[0]
    with pytest.raises(SourceRefused, match="set the mount's token"):
        get(adapter, "dc1", "orders")


def test_what_consul_marks_as_filtered_is_partial(fake_consul, open_consul):
    fake_consul.headers = FILTERED
    adapter = open_consul(fake_consul, token="reads-some")
    assert "left out services" in listing(adapter, "dc1").gaps[0]
    assert "left out instances" in get(adapter, "dc1", "consul").warnings[0]
    assert get(adapter, "dc1", "consul").tags_unread
    with pytest.raises(SourceRefused):
        get(adapter, "dc1", "hidden")
    fake_consul.replies["/v1/health/service/absent"] = Response([])
    with pytest.raises(NotFound):
        get(adapter, "dc1", "absent")


def test_the_token_goes_in_a_header_and_an_unknown_one_fails_the_mount(fake_consul, open_consul):
    fake_consul.replies["/v1/catalog/services"] = recorded("stale-token")
    with pytest.raises(Unavailable, match="does not know these credentials"):
        listing(open_consul(fake_consul, token="revoked\n"))
    assert {request.headers["X-Consul-Token"] for request in fake_consul.requests} == {"revoked"}


def test_a_datacenter_that_is_cut_off_fails_alone(fake_consul, open_consul):
    fake_consul.add_service("far", datacenter="dc2")
    fake_consul.datacenters["dc2"].reachable = False
    adapter = open_consul(fake_consul)
    assert [child.name for child in listing(adapter).children] == ["dc1", "dc2"]
    with pytest.raises(SourceRefused, match="cannot reach that datacenter"):
        listing(adapter, "dc2")


def test_an_empty_token_is_refused():
    with pytest.raises(ValidationError, match="token is empty"):
        ConsulConfig(url="http://consul.example", token=" ")
