import os
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

import pytest
from pydantic import ValidationError

from metagate.adapters import Call
from metagate.adapters.nacos import NacosAdapter, NacosConfig
from metagate.model.errors import NotFound, SourceRefused, Unavailable
from tests.servers.nacos import GROUP, PASSWORD, RELEASES, instance
from tests.servers.web import Response

BILLING = ("public", GROUP, "billing")
CATALOG = ("/v1/ns/catalog",)

every_release = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def mount(nacos):
    with ExitStack() as stack:

        def mount(release="3.2", **options):
            nacos.release = release
            options = nacos.mount(**options)
            del options["adapter"]
            return stack.enter_context(closing(NacosAdapter(NacosConfig(**options))))

        yield mount


def listing(adapter, *path):
    return adapter.list_children(path, Call(30))


def names(adapter, *path):
    return sorted(child.name for child in listing(adapter, *path).children)


def get(adapter, *path):
    return adapter.get_asset(path, Call(30))


def health(asset):
    return [endpoint.health for endpoint in asset.service.endpoints]


@every_release
def test_namespaces_groups_and_services_are_found(nacos, mount, release):
    nacos.add_service("billing")
    nacos.add_service("cart", group="SHOP", namespace="staging")
    nacos.add_service("till", [], group="SHOP_EU", namespace="staging")
    adapter = mount(release)
    assert names(adapter) == ["public", "staging"]
    assert names(adapter, "public") == [GROUP]
    assert names(adapter, "staging") == ["SHOP", "SHOP_EU"]
    assert names(adapter, "staging", "SHOP") == ["cart"]
    assert get(adapter, "staging").properties == {"display_name": "The staging namespace"}


@every_release
def test_instances_have_their_true_health_even_at_the_protection_threshold(nacos, mount, release):
    instances = [
        instance("10.0.0.1", version="2.1", password="hunter2!"),
        instance("10.0.0.2", healthy=False, cluster="east"),
        instance("10.0.0.3", enabled=False),
    ]
    nacos.add_service("billing", instances, threshold=0.9, metadata={"owner": "payments", "version": "1"})
    asset = get(mount(release), *BILLING)
    assert health(asset) == ["healthy", "unhealthy", "unhealthy"]
    assert (asset.service.health, asset.service.version, asset.service.owner) == (
        "degraded",
        "2.1",
        "payments",
    )
    first, second, third = asset.service.endpoints
    assert (first.host, first.port, first.properties["password"]) == ("10.0.0.1", 8080, "[redacted]")
    assert (second.properties["nacos.cluster"], third.properties["nacos.enabled"]) == ("east", "false")
    assert not asset.warnings


@pytest.mark.parametrize(
    ("release", "states", "threshold", "expected"),
    [
        ("2.4", [True, False], 0.9, ["unknown", "unknown"]),
        ("2.4", [True, False], 0.0, ["healthy", "unhealthy"]),
        ("2.4", [True], 0.0, ["healthy"]),
        ("1.4", [False], 0.0, ["unknown"]),
        ("1.4", [True, False], 0.0, ["healthy", "unhealthy"]),
    ],
)
def test_without_the_catalog_feigned_health_is_unknown(nacos, mount, release, states, threshold, expected):
    instances = [instance(port=port, healthy=state) for port, state in enumerate(states)]
    nacos.add_service("billing", [*instances, instance(enabled=False)], threshold=threshold)
    nacos.blocked = CATALOG
    asset = get(mount(release), *BILLING)
    assert health(asset) == expected
    assert "disabled instances" in asset.warnings[0]
    assert ("protection threshold" in asset.warnings[-1]) == ("unknown" in expected)


@every_release
def test_a_service_without_instances_exists_and_an_unknown_one_does_not(nacos, mount, release):
    nacos.add_service("billing", [], metadata={"team": "payments"})
    adapter = mount(release)
    asset = get(adapter, *BILLING)
    assert (asset.service.health, asset.service.owner, list(asset.warnings)) == ("unknown", "payments", [])
    with pytest.raises(NotFound):
        get(adapter, "public", GROUP, "absent")


@every_release
def test_a_service_has_one_spelling(nacos, mount, release):
    nacos.add_service("billing")
    nacos.add_service("@home")
    adapter = mount(release)
    for path in [
        ("", GROUP, "billing"),
        (" ", GROUP, "billing"),
        ("public", " ", "billing"),
        ("public", f"{GROUP}\t"),
        ("public", "DEFAULT.GROUP"),
        ("public", "("),
        ("public", "OTHER", f"{GROUP}@@billing"),
        ("public", GROUP, "billing@@more"),
        ("public", f"{GROUP}@", "home"),
    ]:
        with pytest.raises(NotFound):
            get(adapter, *path)


@pytest.mark.parametrize("reply", [Response(b"caused: out of memory", 500), {"code": 30000, "data": None}])
def test_a_listed_service_that_cannot_be_read_is_not_absent(nacos, mount, reply):
    nacos.add_service("billing")
    nacos.replies["/v3/admin/ns/service"] = reply
    with pytest.raises(SourceRefused):
        get(mount(), *BILLING)


def test_groups_that_cannot_be_discovered_are_a_gap_until_they_are_named(nacos, mount):
    nacos.add_service("billing")
    nacos.add_service("cart", group="SHOP")
    nacos.blocked = CATALOG
    adapter = mount("2.4")
    assert names(adapter, "public") == [GROUP]
    assert "`groups`" in listing(adapter, "public").gaps[0]
    assert names(adapter, "public", "SHOP") == ["cart"]

    adapter = mount("2.4", groups=["SHOP", "EMPTY"])
    assert names(adapter, "public") == ["EMPTY", "SHOP"]
    assert not listing(adapter, "public").gaps
    assert names(adapter, "public", "EMPTY") == []
    with pytest.raises(NotFound):
        get(adapter, *BILLING)


class TestPages:
    @pytest.fixture(autouse=True)
    def services(self, nacos):
        services = [f"service{number:04}" for number in range(1200)]
        for name in services:
            nacos.add_service(name)
        return services

    @pytest.mark.parametrize("release", ["1.4", "2.4", "3.2"])
    def test_a_service_that_moves_to_an_earlier_page_is_not_lost(self, nacos, mount, services, release):
        pages = count()
        nacos.arrange = lambda names, _: names[100:] + names[:100] if next(pages) else names
        assert names(mount(release), "public", GROUP) == services

    def test_a_service_removed_between_pages_hides_no_other(self, nacos, mount, services):
        def remove_the_first(names, _):
            nacos.services.pop(("public", GROUP, services[0]), None)
            return names

        nacos.arrange = remove_the_first
        assert names(mount(), "public", GROUP) == services[1:]

    def test_a_page_that_repeats_is_an_error_and_not_a_loop(self, nacos, mount):
        nacos.arrange = lambda names, _: names[:500] * 100
        with pytest.raises(Unavailable, match="did not add up"):
            names(mount(), "public", GROUP)
        assert len(nacos.requests) < 12

    def test_endless_pages_are_cut_off(self, nacos, mount):
        padding = b"x" * 2**23

        def page(request):
            return b'{"count": 99999, "doms": ["%s%s"]}' % (request.query["pageNo"].encode(), padding)

        nacos.replies["/v1/ns/service/list"] = page
        with pytest.raises(Unavailable, match="MiB for one answer"):
            names(mount("1.4"), "public", GROUP)


class TestVersions:
    def test_the_version_is_remembered_and_found_again_when_the_server_changes(self, nacos, mount):
        nacos.add_service("billing")
        adapter = mount()
        for release, version in [("2.4", "v2"), ("3.0", "v3"), ("1.4", "v1"), ("3.2", "v3")]:
            nacos.release = release
            assert health(get(adapter, *BILLING)) == ["healthy"]
            nacos.requests.clear()
            assert names(adapter, "public", GROUP) == ["billing"]
            assert nacos.requests == nacos.asked(f"/{version}/")
            assert len(nacos.requests) == 1

    def test_a_passing_fault_does_not_leave_the_mount_on_an_older_version(self, nacos, mount):
        nacos.add_service("cart", group="SHOP")
        adapter = mount("3.0", namespaces="public")
        nacos.replies["/v3/admin/ns/service/list"] = Response(b"", 500)
        assert listing(adapter, "public").gaps
        nacos.replies.clear()
        assert names(adapter, "public") == ["SHOP"]

    @pytest.mark.parametrize("api", ["auto", "v2"])
    def test_a_list_of_namespaces_that_is_out_of_reach_points_to_the_option(self, nacos, mount, api):
        nacos.blocked = ("/v1/console", "/v2/console")
        with pytest.raises(Unavailable, match="`namespaces`"):
            names(mount("2.4", api=api))
        assert names(mount("2.4", api=api, namespaces="public")) == ["public"]

    def test_a_version_that_was_asked_for_is_never_swapped(self, nacos, mount):
        with pytest.raises(Unavailable, match=r"HTTP 410.*the mount's api"):
            names(mount("3.0", api="V2"), "public", GROUP)
        assert not nacos.asked("/v3/")

    def test_without_a_login_3_0_is_read_through_v1_once_namespaces_are_named(self, nacos, mount):
        nacos.add_service("billing")
        unnamed, named = mount("3.0"), mount("3.0", namespaces="public")
        nacos.secured = ("/v3/",)
        with pytest.raises(Unavailable, match="set the mount's username and password"):
            names(unnamed)
        assert health(get(named, *BILLING)) == ["healthy"]

    def test_a_missing_context_path_is_explained(self, nacos, mount):
        with pytest.raises(Unavailable, match="usually /nacos"):
            names(mount(url=nacos.url))

    def test_named_namespaces_do_not_hide_a_failing_server(self, nacos, mount):
        nacos.replies["/v3/admin/ns/service/list"] = Response(b"", 503)
        with pytest.raises(Unavailable, match="503"):
            names(mount(api="v3", namespaces="public"))


class TestLogin:
    @pytest.fixture(autouse=True)
    def secured(self, nacos):
        nacos.secured = ("/",)
        nacos.add_service("billing")

    @every_release
    def test_overlapping_calls_share_one_login_and_no_url_holds_a_secret(self, nacos, mount, release):
        adapter = mount(release)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: get(adapter, *BILLING), range(4)))
        (token,) = nacos.tokens
        assert not {token, PASSWORD} & {value for each in nacos.requests for value in each.query.values()}

    def test_a_token_is_renewed_before_it_expires(self, nacos, mount):
        nacos.token_ttl = 0
        get(mount(), *BILLING)
        sent = [request.headers["Authorization"] for request in nacos.asked("/v3/admin")]
        assert len(set(sent)) == len(sent) > 1

    def test_a_revoked_token_is_replaced(self, nacos, mount):
        adapter = mount()
        before = get(adapter, *BILLING)
        nacos.tokens.clear()
        assert get(adapter, *BILLING) == before

    @pytest.mark.parametrize("wrong", [{"password": "Wr0ngWord"}, {"username": "nobody"}])
    def test_a_refused_login_is_tried_once_and_explained_without_secrets(self, nacos, mount, wrong):
        with pytest.raises(Unavailable, match="username and password") as error:
            names(mount(**wrong))
        assert len(nacos.requests) == 1
        told = "".join(traceback.format_exception(error.value))
        assert "Wr0ngWord" not in told
        assert "s3cret" not in told

    @every_release
    def test_a_forbidden_namespace_is_refused_alone_and_without_the_token(self, nacos, mount, release):
        nacos.add_service("vault", namespace="locked")
        nacos.forbidden = {"locked"}
        adapter = mount(release)
        for path in [("locked",), ("locked", GROUP), ("locked", GROUP, "vault")]:
            with pytest.raises(SourceRefused, match='read permission on the namespace "locked"') as error:
                names(adapter, *path)
            assert "eyJ" not in "".join(traceback.format_exception(error.value))
        assert names(adapter, "public") == [GROUP]

    def test_a_user_who_may_not_list_namespaces_names_them(self, nacos, mount):
        nacos.add_service("cart", namespace="staging")
        nacos.forbidden = {None}
        with pytest.raises(Unavailable, match="`namespaces`"):
            names(mount())
        adapter = mount(namespaces=["staging"])
        assert names(adapter) == ["staging"]
        assert names(adapter, "staging", GROUP) == ["cart"]
        with pytest.raises(NotFound):
            get(adapter, *BILLING)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api": "v4"}, "unknown api"),
        ({"username": "reader"}, "add password"),
        ({"password": "Wr0ngWord"}, "add username"),
        ({"groups": []}, "at least one"),
        ({"namespaces": [""]}, '"public"'),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(ValidationError, match=message):
        NacosConfig(url="http://127.0.0.1:8848/nacos", **options)


@pytest.mark.skipif("METAGATE_CORPUS" not in os.environ, reason="METAGATE_CORPUS is not set")
@pytest.mark.parametrize(
    ("api", "namespaces", "endpoint"),
    [
        ("v1", ("/v1/console/namespaces", "v1-namespaces"), ("10.10.10.10", 8888, "unhealthy")),
        ("v2", ("/v2/console/namespace/list", "v2-namespace-list"), ("127.0.0.1", 8080, "healthy")),
    ],
)
def test_the_replies_in_nacos_s_documentation_are_read(nacos, mount, api, namespaces, endpoint):
    samples = [
        namespaces,
        (f"/{api}/ns/service/list", f"{api}-service-list"),
        (f"/{api}/ns/instance/list", f"{api}-instance-list"),
    ]
    folder = Path(os.environ["METAGATE_CORPUS"], "nacos")
    nacos.replies = {route: (folder / f"{name}.json").read_bytes() for route, name in samples}
    nacos.blocked = CATALOG
    nacos.add_service("nacos.test.1")
    adapter = mount("2.4", api=api)
    assert names(adapter) == ["public"]
    (found,) = get(adapter, "public", GROUP, "nacos.test.1").service.endpoints
    assert (found.host, found.port, found.health) == endpoint
    if api == "v2":
        assert names(adapter, "public", GROUP) == ["nacos.test.1", "nacos.test.2"]
    else:
        # The sample is one page of 148 services.
        with pytest.raises(Unavailable, match="did not add up"):
            names(adapter, "public", GROUP)
