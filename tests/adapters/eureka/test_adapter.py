import json
import os
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import ValidationError

from examples.demo.eureka import seeded_eureka
from metagate.adapters import Call, NotFound, Unavailable
from metagate.adapters.eureka import EurekaAdapter, EurekaConfig
from metagate.adapters.testing import AdapterConformance
from tests.servers.web import Response

OFF = {"$": 443, "@enabled": "false"}


def mounted(url, **options):
    return closing(EurekaAdapter(EurekaConfig(url=url, **options)))


@pytest.fixture
def adapter(fake_eureka):
    with mounted(fake_eureka.mount()["url"]) as adapter:
        yield adapter


def services(adapter):
    return {path[1]: asset.service for path, asset in adapter.scan((), Call(20))}


@pytest.fixture
def read_instance(fake_eureka, adapter):
    def read(**instance):
        application = {"name": "APP", "instance": [{"hostName": "a.example", **instance}]}
        fake_eureka.registry = {"applications": {"application": [application]}}
        return adapter.get_asset(("default", "app"), Call(20)).service.endpoints[0]

    return read


class TestEureka(AdapterConformance):
    # Eureka stores names in upper case, where ß is SS.
    awkward_names = tuple(name.replace("ß", "ss") for name in AdapterConformance.awkward_names)

    @pytest.fixture
    def create(self, fake_eureka):
        def create(names):
            for name in names:
                fake_eureka.add_service(name)
            return ("default",)

        return create

    def adapter_at(self, port):
        return EurekaAdapter(EurekaConfig(url=f"http://127.0.0.1:{port}/eureka"))


def test_an_application_is_a_service_in_eurekas_spelling(fake_eureka, adapter):
    fake_eureka.add_service("pay", host="a.example", metadata={"version": "3", "owner": "payments"})
    fake_eureka.add_service("pay", host="b.example", status="DOWN")
    asset = adapter.get_asset(("default", "pay"), Call(20))
    service = asset.service
    assert (asset.name, service.health, service.version, service.owner) == (
        "PAY",
        "degraded",
        "3",
        "payments",
    )
    assert service.endpoints[1].properties == {"eureka-status": "DOWN"}


@pytest.mark.parametrize(
    ("applications", "expected"),
    [
        ({}, {}),
        ({"application": []}, {}),
        ({"application": [{"name": "A"}]}, {"A": 0}),
        ({"application": {"name": "A", "instance": {"hostName": "a"}}, "versions__delta": 1}, {"A": 1}),
        ({"application": [{"name": "A", "instance": [{"hostName": "a"}, {"hostName": "b"}]}]}, {"A": 2}),
    ],
)
def test_a_list_may_be_missing_or_be_its_one_element(fake_eureka, adapter, applications, expected):
    fake_eureka.registry = {"applications": applications}
    assert {name: len(service.endpoints) for name, service in services(adapter).items()} == expected


@pytest.mark.parametrize(
    ("port", "secure_port", "expected"),
    [
        ({"$": 80, "@enabled": "true"}, OFF, 80),
        ({"$": "80", "@enabled": True}, None, 80),
        ({"$": 80, "@enabled": "true"}, {"$": "8443", "@enabled": "true"}, 8443),
        ({"$": 80, "@enabled": "false"}, OFF, 0),
        (80, 443, 80),
        ({"$": 2**40, "@enabled": "true"}, OFF, 0),
    ],
)
def test_the_port_is_the_enabled_one_and_the_secure_one_first(read_instance, port, secure_port, expected):
    endpoint = read_instance(port=port, securePort=secure_port)
    assert (endpoint.port, "eureka-secure" in endpoint.properties) == (expected, expected == 8443)


def test_each_status_has_its_health(read_instance):
    statuses = ["UP", "DOWN", "STARTING", "OUT_OF_SERVICE", "UNKNOWN", "NEW", None]
    expected = ["healthy", *["unhealthy"] * 3, *["unknown"] * 3]
    assert [read_instance(status=status).health for status in statuses] == expected


@pytest.mark.parametrize("key", ["overriddenStatus", "overriddenstatus"])
def test_an_override_is_shown_in_either_spelling(read_instance, key):
    assert read_instance(**{key: "DOWN"}).properties["eureka-overridden-status"] == "DOWN"


def test_the_id_falls_back_as_eurekas_does(read_instance):
    amazon = {"name": "Amazon", "metadata": {"instance-id": "i-1"}}
    assert read_instance(instanceId="own", dataCenterInfo=amazon).id == "own"
    assert read_instance(instanceId="", dataCenterInfo=amazon).id == "i-1"
    assert read_instance(dataCenterInfo={"name": "MyOwn"}).id == "a.example"


def test_a_port_in_a_host_name_stays_in_the_id_alone(read_instance):
    endpoint = read_instance(hostName="a.example:7101")
    assert (endpoint.id, endpoint.host) == ("a.example:7101", "a.example")
    assert read_instance(hostName="2001:db8::14").host == "2001:db8::14"


def test_metadata_written_as_a_number_keeps_its_digits(fake_eureka, adapter):
    instance = b'{"hostName": "a", "metadata": {"version": 1.10, "canary": true, "zone": null}}'
    fake_eureka.failure = Response(b'{"application": {"name": "APP", "instance": %b}}' % instance)
    endpoint = adapter.get_asset(("default", "app"), Call(20)).service.endpoints[0]
    assert (endpoint.version, endpoint.properties["canary"]) == ("1.10", "true")


def test_an_application_has_one_spelling_even_where_eureka_accepts_more(fake_eureka, adapter):
    fake_eureka.add_service("delta")
    fake_eureka.add_service("pass")
    assert adapter.get_asset(("default", "delta"), Call(20)).name == "DELTA"
    for name in ("pass;a=b", "paß"):
        with pytest.raises(NotFound):
            adapter.get_asset(("default", name), Call(20))


def test_a_wrong_url_is_not_taken_for_an_absent_application(fake_eureka):
    with mounted(fake_eureka.url) as adapter, pytest.raises(Unavailable, match="usually ends in /eureka"):
        adapter.get_asset(("default", "app"), Call(20))


def test_a_login_is_sent_and_a_missing_one_is_named(fake_eureka, adapter):
    fake_eureka.login = ("metagate", "pä:ss")
    with pytest.raises(Unavailable, match="credentials"):
        adapter.list_children((), Call(20))
    with mounted(adapter.config.url, username="metagate", password="pä:ss") as logged_in:
        assert logged_in.list_children((), Call(20)).children


def test_a_refusal_mentions_a_registry_that_is_still_filling(fake_eureka, adapter):
    fake_eureka.failure = Response(b"", 403)
    with pytest.raises(Unavailable, match="just started"):
        adapter.list_children((), Call(20))


@pytest.mark.parametrize(
    "login", [{"username": "a"}, {"password": "b"}, {"username": "a:b", "password": "c"}]
)
def test_a_login_must_be_whole(login):
    with pytest.raises(ValidationError):
        EurekaConfig(url="http://eureka.example", **login)


def test_the_demos_stand_in_can_be_mounted():
    with seeded_eureka() as url, mounted(url) as adapter:
        health = {name: service.health for name, service in services(adapter).items()}
        assert health == {"CHECKOUT": "degraded", "SEARCH": "healthy", "MAILER": "unhealthy"}
        assert adapter.get_asset(("default", "checkout"), Call(20)).service.version == "2.4.1"


@pytest.mark.parametrize(
    ("sample", "ports"),
    [
        ("1-1", [[7101]]),
        ("1-1-post-v122", [[7101]]),
        ("1-2", [[7100, 7100]]),
        ("2-2", [[7101], [7100, 7100]]),
    ],
)
def test_the_public_samples_are_read(fake_eureka, adapter, sample, ports):
    if not (corpus := os.environ.get("METAGATE_CORPUS")):
        pytest.skip("METAGATE_CORPUS is not set")
    fake_eureka.registry = json.loads(Path(corpus, f"eureka/apps-sample-{sample}.json").read_bytes())
    found = services(adapter)
    assert [[endpoint.port for endpoint in service.endpoints] for service in found.values()] == ports
    for name, service in found.items():
        assert adapter.get_asset(("default", name.lower()), Call(20)).service == service
        assert service.health == "healthy"
        assert all(endpoint.id == f"{endpoint.host}:{endpoint.port}" for endpoint in service.endpoints)
