import json
import os
import signal
import sys
import time

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from metagate.v1.catalog_pb2 import GetAssetRequest, InvalidateRequest
from metagate.v1.catalog_pb2_grpc import CatalogServiceStub
from metagate.v1.governance_pb2 import DeleteRuleRequest, PutRulesRequest
from metagate.v1.policy_pb2 import DecideRequest
from metagate.v1.policy_pb2_grpc import PolicyServiceStub
from tests.servers.gateway import refusal
from tests.servers.processes import eventually, listening, missing
from tests.servers.scripted import Script, table

pytestmark = pytest.mark.real

ASK = DecideRequest(principal={"user": "u"}, action="select", resource="lake.db.t")
ALLOW = {"id": "r", "effect": "allow", "actions": ["select"], "resource": "lake", "principals": ["*"]}
TABLE = GetAssetRequest(name="lake.db.t")


def server(**keys):
    return {"server": {"grpc": 0, "http": 0, **keys}}


def ports(gateway):
    return [int(address.rpartition(":")[2]) for address in (gateway.address, gateway.url)]


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path / "lake.json", {"db.t": table("a")})


@pytest.fixture
def connect():
    """`connect(gateway)` gives a channel to each worker, told apart by the ids that they give to calls."""
    channels = []

    def to_each(gateway, workers):
        found = {}

        def one_more():
            channels.append(grpc.insecure_channel(gateway.address, [("grpc.use_local_subchannel_pool", 1)]))
            _, call = PolicyServiceStub(channels[-1]).Decide.with_call(ASK, wait_for_ready=True, timeout=30)
            found[dict(call.trailing_metadata())["x-request-id"].partition("-")[0]] = channels[-1]
            return len(found) == workers

        eventually(one_more)
        return list(found.values())

    yield to_each
    for channel in channels:
        channel.close()


def test_a_write_or_an_invalidation_holds_on_every_worker_when_it_returns(
    serve, script, scripted_environment, connect
):
    gateway = serve({"lake": script.mount(ttl="1h")}, settings=server(workers=3), env=scripted_environment)
    channels = connect(gateway, 3)
    for number in range(10):
        gateway.governance.PutRules(PutRulesRequest(rules=[ALLOW]))
        assert [PolicyServiceStub(each).Decide(ASK).decision.allowed for each in channels] == [True] * 3
        gateway.governance.DeleteRule(DeleteRuleRequest(id="r"))
        assert [PolicyServiceStub(each).Decide(ASK).decision.allowed for each in channels] == [False] * 3
        script.assets["db.t"] = table(f"c{number}")
        script.behave("up")
        gateway.catalog.Invalidate(InvalidateRequest(name="lake.DB"))
        assert {CatalogServiceStub(each).GetAsset(TABLE).asset.columns[0].name for each in channels} == {
            f"c{number}"
        }


def test_a_dead_process_is_restarted_with_the_last_valid_files(serve, script, scripted_environment, connect):
    gateway = serve({}, {"rules": [ALLOW]}, env=scripted_environment)
    gateway.write_config({"lake": script.mount()})
    gateway.wait_for_log('mount "lake" is added')
    time.sleep(0.6)  # The supervisor looks at the file by itself.
    gateway.write_config({"lake": {"adapter": "nosuch"}})
    gateway.write_policy("rules: 7")
    gateway.wait_for_log("configuration refused")
    (gateway.folder / "policy.yaml").unlink()
    for name in ("worker-0", "background"):
        os.kill(pid := gateway.pid_of(name), signal.SIGKILL)
        eventually(lambda: gateway.pid_of(name) != pid)  # noqa: B023
        assert f"{name} (pid {pid}) is gone" in gateway.process.output()
    # A connection made meanwhile waits for the new worker.
    assert gateway.post("CatalogService/GetAsset", {"name": "lake.db.t"})[0] == 200
    assert PolicyServiceStub(*connect(gateway, 1)).Decide(ASK).decision.allowed


def test_a_process_that_hangs_is_replaced(serve):
    gateway = serve()
    time.sleep(1)  # The background process is watched from its first beat.
    pids = {name: gateway.pid_of(name) for name in ("worker-0", "background")}
    for pid in pids.values():
        os.kill(pid, signal.SIGSTOP)
    eventually(lambda: all(gateway.pid_of(name) != pid for name, pid in pids.items()), timeout=60)
    assert gateway.request("/readyz")[0] == 200


def test_the_workers_end_with_a_killed_supervisor(serve):
    gateway = serve(settings=server(workers=2))
    gateway.process.popen.kill()
    eventually(lambda: not any(map(listening, ports(gateway))))


def test_on_sigterm_it_turns_unready_goes_on_serving_and_finishes_what_it_began(
    serve, script, scripted_environment
):
    gateway = serve(
        {"lake": script.mount()}, settings=server(drain="1500ms", grace="20s"), env=scripted_environment
    )
    gateway.process.popen.terminate()
    eventually(lambda: gateway.request("/readyz")[0] == 503)
    health = health_pb2_grpc.HealthStub(gateway.channel).Check(health_pb2.HealthCheckRequest())
    assert (health.status, gateway.request("/healthz")[0]) == (health.NOT_SERVING, 200)
    # This waits for a revision that never comes, which takes longer than the drain.
    slow = gateway.policy.Decide.future(DecideRequest(min_revision=99))
    assert gateway.catalog.GetAsset(TABLE).asset.name == "lake.db.t"
    assert "revision 99 is not in force" in slow.exception().details()
    assert gateway.process.popen.wait(20) == 0
    assert "is gone" not in gateway.process.output()


def test_past_its_limit_a_worker_sheds_reads_and_still_decides(serve, script, scripted_environment):
    script.behave("hang")
    gateway = serve({"lake": script.mount()}, settings=server(max_in_flight=3), env=scripted_environment)
    stuck = [gateway.catalog.GetAsset.future(GetAssetRequest(name=f"lake.db.t{n}")) for n in range(3)]
    eventually(lambda: len(script.calls()) == 3)
    code, message = refusal(gateway.catalog.GetAsset, TABLE)
    assert (code, message.startswith("the server is overloaded")) == ("resource_exhausted", True)
    assert gateway.post("CatalogService/GetAsset", {"name": "lake.db.t"})[0] == 429
    assert gateway.policy.Decide(ASK).decision.revision == 1
    script.behave("up")
    for call in stuck:
        call.cancel()
    eventually(lambda: gateway.post("CatalogService/GetAsset", {"name": "lake.db.t"})[0] == 200)


def test_a_flood_of_decisions_is_shed_with_its_cause_and_then_all_is_well(serve):
    gateway = serve(settings=server(max_in_flight=100))
    gateway.policy.Decide(ASK)
    os.kill(gateway.pid_of("worker-0"), signal.SIGSTOP)
    flood = [gateway.policy.Decide.future(ASK) for _ in range(4_000)]
    os.kill(gateway.pid_of("worker-0"), signal.SIGCONT)
    assert {call.code().name for call in flood} == {"OK", "RESOURCE_EXHAUSTED"}
    eventually(lambda: gateway.policy.Decide.future(ASK).code().name == "OK")
    assert {gateway.policy.Decide(ASK).decision.revision for _ in range(500)} == {1}


def test_a_configuration_without_a_store_still_serves_from_a_read_only_folder(serve, tmp_path):
    if sys.platform != "linux" or os.geteuid() != 0:
        missing("a way to mount a folder read-only")
    read_only = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    program = ["unshare", "--mount", "sh", "-c", read_only, tmp_path, sys.executable, "-m", "metagate"]
    gateway = serve({}, {"rules": [ALLOW]}, tmp_path, program=program)
    assert gateway.policy.Decide(ASK).decision.allowed
    assert gateway.catalog.Invalidate(InvalidateRequest()).revision == 2
    code, message = refusal(gateway.governance.DeleteRule, DeleteRuleRequest(id="r"))
    assert (code, 'set "store"' in message) == ("failed_precondition", True)


def test_two_servers_from_one_file_keep_a_policy_each_unless_it_names_a_store(serve, tmp_path):
    (tmp_path / "lax.json").write_text(json.dumps({"rules": [ALLOW]}))

    def start(policy):
        return serve({}, {}, tmp_path, settings={"policy": "${env:P}"}, env=os.environ | {"P": policy})

    strict, lax = start("policy.yaml"), start("lax.json")
    assert [each.policy.Decide(ASK).decision.allowed for each in (lax, strict)] == [True, False]
    assert (
        refusal(lax.governance.PutRules, PutRulesRequest(rules=[ALLOW | {"id": "x"}]))[0]
        == "failed_precondition"
    )
    assert strict.governance.PutRules(PutRulesRequest(rules=[ALLOW])).revision == 2
    with pytest.raises(AssertionError, match="another server is running on the store"):
        start("lax.json")
