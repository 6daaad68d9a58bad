import pytest

from metagate.v1 import catalog_pb2 as api
from metagate.v1.policy_pb2 import DecideRequest
from tests.servers.gateway import refusal
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

POLICY = "rules: [{id: all, effect: allow, actions: select, principals: '*'}]"
MOUNTS = {
    "down": {"ttl": 0},
    "crash": {},
    "denied": {},
    "hung": {"ttl": 0, "timeout": "1h"},
    "late": {"ttl": 0, "timeout": "500ms"},
    "cancel": {"timeout": "1h"},
    "slow": {},
    "full": {"timeout": "1h", "threads": 2},
    "fine": {"ttl": 0},
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    return {
        name: Script(folder / f"{name}.json", {f"db.t{n}": table("id") for n in range(9)}) for name in MOUNTS
    }


@pytest.fixture(scope="module")
def gateway(serve_for_module, scripts, scripted_environment):
    mounts = {name: scripts[name].mount(**options) for name, options in MOUNTS.items()}
    return serve_for_module(mounts, POLICY, env=scripted_environment)


def asset(name):
    return api.GetAssetRequest(name=name)


def status(gateway, name, **options):
    mounts = gateway.catalog.ListMounts(api.ListMountsRequest(**options)).mounts
    return next(mount for mount in mounts if mount.name == name)


def test_a_source_that_is_down_gives_stale_answers_or_unavailable_and_recovers(gateway, scripts):
    get, listing = gateway.catalog.GetAsset, api.ListChildrenRequest(name="down.db")
    assert status(gateway, "down").health == "unknown"
    fresh = get(asset("down.db.t0"))
    gateway.catalog.ListChildren(listing)
    scripts["down"].behave("down")

    stale = get(asset("down.db.t0"))
    assert (stale.asset, stale.origin.fetch_time, stale.origin.stale) == (
        fresh.asset,
        fresh.origin.fetch_time,
        True,
    )
    page = gateway.catalog.ListChildren(listing)
    assert (len(page.children), page.origin.stale) == (9, True)
    assert refusal(get, asset("down.db.t1")) == ("unavailable", 'mount "down": login with [redacted] failed')
    assert refusal(gateway.catalog.ListChildren, api.ListChildrenRequest(name="down"))[0] == "unavailable"
    assert (status(gateway, "down").health, status(gateway, "down").error) == (
        "unhealthy",
        "login with [redacted] failed",
    )
    assert status(gateway, "down", principal={"user": "u"}).error == ""

    scripts["down"].behave("up")
    eventually(lambda: not get(asset("down.db.t0")).origin.stale)
    assert status(gateway, "down").health == "healthy"
    assert "hunter2" not in gateway.process.output()


def test_an_adapters_crash_is_unavailable_and_its_text_stays_in_the_log(gateway, scripts):
    scripts["crash"].behave("crash")
    code, message = refusal(gateway.catalog.GetAsset, asset("crash.db.t0"))
    assert (code, "driver text" in message) == ("unavailable", False)
    assert "driver text with [redacted]" in gateway.process.output()


def test_a_stale_answer_arrives_before_a_deadline_that_is_shorter_than_the_timeout(gateway, scripts):
    gateway.catalog.GetAsset(asset("hung.db.t0"))
    scripts["hung"].behave("hang")
    assert gateway.catalog.GetAsset(asset("hung.db.t0"), timeout=2).origin.stale


def test_a_hung_source_is_unavailable_after_its_timeout(gateway, scripts):
    scripts["late"].behave("hang")
    assert refusal(gateway.catalog.GetAsset, asset("late.db.t0")) == (
        "unavailable",
        'mount "late": no answer within 0.5s',
    )


def test_a_source_that_refuses_everything_is_not_healthy(gateway, scripts):
    scripts["denied"].behave("denied")
    assert refusal(gateway.catalog.ListChildren, api.ListChildrenRequest(name="denied"))[0] == "unavailable"
    assert refusal(gateway.catalog.GetAsset, asset("denied.db.t0"))[0] == "unavailable"
    assert status(gateway, "denied").health == "unhealthy"


def test_clients_are_told_not_to_retry_a_failed_source(gateway, scripts):
    scripts["crash"].behave("down")
    failure = gateway.catalog.GetAsset.future(asset("crash.db.t0")).exception()
    assert ("grpc-retry-pushback-ms", "-1") in failure.trailing_metadata()


def test_deadlines_and_cancellation_reach_the_source(gateway, scripts):
    script = scripts["cancel"]
    script.behave("hang")
    assert refusal(gateway.catalog.GetAsset, asset("cancel.db.t0"), timeout=0.5)[0] == "deadline_exceeded"
    eventually(lambda: script.calls() == ["get db.t0", "cancelled"])

    pending = gateway.catalog.GetAsset.future(asset("cancel.db.t1"))
    eventually(lambda: "get db.t1" in script.calls())
    pending.cancel()
    eventually(lambda: script.calls().count("cancelled") == 2)

    code, reply = gateway.post(
        "CatalogService/GetAsset", {"name": "cancel.db.t2"}, {"Connect-Timeout-Ms": "500"}
    )
    assert (code, reply["code"]) == (504, "deadline_exceeded")
    eventually(lambda: script.calls().count("cancelled") == 3)


def test_a_stampede_reaches_the_source_once(gateway, scripts):
    scripts["slow"].behave("slow")
    pending = [gateway.catalog.GetAsset.future(asset("slow.db.t0")) for _ in range(50)]
    assert {reply.result().asset.name for reply in pending} == {"slow.db.t0"}
    assert scripts["slow"].calls() == ["get db.t0"]


def test_a_source_that_holds_all_its_threads_stalls_nothing_else(gateway, scripts):
    scripts["full"].behave("hang")
    pending = [gateway.catalog.GetAsset.future(asset(f"full.db.t{number}")) for number in range(9)]
    eventually(lambda: len(scripts["full"].calls()) == 2)
    assert gateway.catalog.GetAsset(asset("fine.db.t0"), timeout=10).asset.kind == "table"
    request = DecideRequest(principal={"user": "u"}, action="select", resource="full.db.t0")
    assert gateway.policy.Decide(request, timeout=10).decision.allowed
    assert len(scripts["full"].calls()) == 2
    assert all(reply.cancel() for reply in pending)


def test_a_thread_stuck_in_a_driver_does_not_keep_the_server_from_stopping(
    serve, tmp_path, scripted_environment
):
    script = Script(tmp_path / "source.json", {})
    script.behave("stuck")
    gateway = serve({"lake": script.mount(timeout="200ms")}, env=scripted_environment)
    assert status(gateway, "lake", check=True).health == "unhealthy"
    assert gateway.stop() == 0
