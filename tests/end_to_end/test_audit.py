"""The record of decisions, on real servers."""

import json
import os
import re
import resource
import signal
import sys

import grpc
import pytest

from metagate.v1 import catalog_pb2, policy_pb2, policy_pb2_grpc
from metagate.v1.audit_pb2 import ListDecisionsRequest
from metagate.v1.audit_pb2_grpc import AuditServiceStub
from metagate.v1.governance_pb2 import SetTagsRequest
from metagate.v1.governance_pb2_grpc import GovernanceServiceStub
from tests.audit.trail import files, warnings
from tests.client.shop import CUSTOMERS, POLICY, shop_mount
from tests.servers.gateway import refusal
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

SETTINGS = {"server": {"grpc": 0, "http": 0, "workers": 2}, "audit": {"decisions": {"max_size": "1MiB"}}}


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    return serve_for_module({"shop": shop_mount(tmp_path_factory)}, POLICY, settings=SETTINGS)


def analyst(user):
    return {"user": user, "groups": ["analysts"], "attributes": {"region": "EU"}}


def asking(user, **more):
    return {"principal": analyst(user), "action": "select", "resource": CUSTOMERS} | more


def pages(gateway, **conditions):
    call = AuditServiceStub(gateway.channel).ListDecisions
    found = [call(ListDecisionsRequest(**conditions))]
    while token := found[-1].next_page_token:
        found.append(call(ListDecisionsRequest(**conditions, page_token=token)))
    return found


def recorded(gateway, user, count):
    """Oldest first, once there are that many."""

    def look():
        found = [one for page in pages(gateway, user=user) for one in page.decisions]
        return len(found) >= count and found[::-1]

    return eventually(look)


def audit_files(gateway):
    return files(gateway.folder / "metagate-data" / "audit")


def test_every_kind_of_decision_is_recorded(gateway):
    ann, policy, catalog = analyst("ann"), gateway.policy, gateway.catalog
    named = {"principal": ann, "name": CUSTOMERS}
    policy.Decide(policy_pb2.DecideRequest(**asking("ann")))
    policy.DecideBatch(
        policy_pb2.DecideBatchRequest(requests=[asking("ann", columns=["card"]), asking("ann", action="fly")])
    )
    list(policy.DecideStream(iter([policy_pb2.DecideRequest(**asking("ann", action="drop"))])))
    policy.Explain(policy_pb2.ExplainRequest(**asking("ann")))
    catalog.Resolve(catalog_pb2.ResolveRequest(principal=ann, names=[CUSTOMERS, "shop.main.salaries"]))
    catalog.GetAsset(catalog_pb2.GetAssetRequest(**named))
    catalog.ListChildren(catalog_pb2.ListChildrenRequest(principal=ann, name="shop.main"))
    refusal(catalog.ListPartitions, catalog_pb2.ListPartitionsRequest(**named))
    tagging = SetTagsRequest(principal=ann, name=CUSTOMERS, add=["gold"])
    refusal(GovernanceServiceStub(gateway.channel).SetTags, tagging)
    gateway.post("PolicyService/Decide", asking("ann"), {"X-Request-Id": "over-http"})

    found = recorded(gateway, "ann", 14)
    assert sorted((one.method, one.action, one.outcome) for one in found) == [
        ("Decide", "select", "allowed"),
        ("Decide", "select", "allowed"),
        ("DecideBatch", "fly", "error"),
        ("DecideBatch", "select", "denied"),
        ("DecideStream", "drop", "denied"),
        ("Explain", "select", "allowed"),
        ("GetAsset", "describe", "allowed"),
        ("ListChildren", "describe", "allowed"),
        ("ListPartitions", "", "error"),
        ("ListPartitions", "select", "denied"),
        ("Resolve", "select", "allowed"),
        ("Resolve", "select", "denied"),
        ("SetTags", "", "error"),
        ("SetTags", "govern", "denied"),
    ]
    assert found[-1].request_id == "over-http"
    [resolved] = [one for one in found if one.method == "Resolve" and one.resource == CUSTOMERS]
    assert (resolved.columns, resolved.denied_columns) == (["id", "email", "card", "region"], ["card"])
    assert (resolved.masks, resolved.row_filter) == ({"email": "hash"}, "region = 'EU'")
    assert (resolved.caller, resolved.principal.attributes["region"]) == ("local", "EU")
    assert "read" in resolved.rule_ids
    assert resolved.revision


def test_only_the_types_that_may_hold_fields_are_recorded(gateway):
    flat = {"a": "string", "b": "varchar(80)", "c": "decimal(12, 2)"}
    nested = {"d": "struct<email string>", "e": "row(email varchar)", "f": "varchar(email)"}
    for types in (flat, flat | nested, flat | nested):
        gateway.policy.Decide(policy_pb2.DecideRequest(**asking("typed", columns=types, column_types=types)))
    recorded(gateway, "typed", 3)
    lines = [json.loads(line) for file in audit_files(gateway) for line in file.read_text().splitlines()]
    assert [line.get("nested_types") for line in lines if line.get("user") == "typed"] == [
        None,
        nested,
        nested,
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux spreads connections over the workers")
def test_either_worker_lists_the_decisions_of_both(gateway):
    # Each connection lands on either worker, so all 40 on one is a chance of 2**-39.
    for number in range(40):
        with grpc.insecure_channel(gateway.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            request = policy_pb2.DecideRequest(**asking("spread", columns=[str(number)]))
            policy_pb2_grpc.PolicyServiceStub(channel).Decide(request)
    assert [int(one.columns[0]) for one in recorded(gateway, "spread", 40)] == list(range(40))
    holding = {file.name.split("-")[2] for file in audit_files(gateway) if b"spread" in file.read_bytes()}
    assert holding == {"w0", "w1"}


def test_the_background_process_keeps_the_folder_within_its_size(gateway):
    def size():
        try:
            return sum(file.stat().st_size for file in audit_files(gateway))
        except FileNotFoundError:
            return 2**30

    requests = [asking("bulk", columns=["c" * 1_000])] * 2_000 + [asking("latest")]
    gateway.policy.DecideBatch(policy_pb2.DecideBatchRequest(requests=requests))
    recorded(gateway, "latest", 1)
    eventually(lambda: size() <= 2**20)
    assert 500 < len(recorded(gateway, "bulk", 1)) < 1_000
    assert warnings(*pages(gateway)) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_and_a_killed_worker_fail_no_decision_and_are_reported(serve):
    gateway = serve({}, POLICY)

    def decide(user, **more):
        request = policy_pb2.DecideRequest(**asking(user, **more))
        assert gateway.policy.Decide(request, wait_for_ready=True, timeout=30).decision.allowed

    def dropped_by_the_metrics():
        text = gateway.request("/metrics")[1].decode()
        return float(re.search(r"^metagate_audit_records_dropped_total (\S+)", text, re.MULTILINE)[1])

    # Room for the server's log, but not for these records.
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(gateway.pid_of("worker-0"), resource.RLIMIT_FSIZE, (20_000, usual[1]))
    for _ in range(3):
        decide("lost", columns=["c" * 30_000])
    eventually(lambda: dropped_by_the_metrics() == 3)
    gateway.wait_for_log("decisions were not recorded")
    resource.prlimit(gateway.pid_of("worker-0"), resource.RLIMIT_FSIZE, usual)
    decide("recovered")
    recorded(gateway, "recovered", 1)
    assert (sum(page.dropped for page in pages(gateway)), warnings(*pages(gateway))) == (3, [])

    killed = gateway.pid_of("worker-0")
    os.kill(killed, signal.SIGKILL)
    eventually(lambda: gateway.pid_of("worker-0") != killed)
    decide("restarted")
    recorded(gateway, "restarted", 1)
    [warning] = warnings(*pages(gateway))
    assert "no clean ending" in warning

    decide("at the very end")
    gateway.stop()
    *_, last, ending = map(json.loads, audit_files(gateway)[-1].read_bytes().splitlines())
    assert (last["user"], ending["event"]) == ("at the very end", "end")
