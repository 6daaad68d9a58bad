"""Every method and route, against callers who must not get in."""

import importlib
import json
import pkgutil
from functools import partial

import grpc
import pytest
from google.protobuf import json_format

import metagate.v1
from metagate.gateway.http_door import HttpDoor
from metagate.gateway.methods import METHODS
from metagate.gateway.trino_door import TrinoDoor
from tests.servers.gateway import bearer, token_entry
from tests.servers.processes import eventually
from tests.servers.scripted import Script, table

POLICY = """
rules:
  - {id: read, effect: allow, actions: select, resource: lake.db, principals: ["user:boss", "group:readers"]}
  - {id: no-email, effect: deny, actions: select, columns: email, principals: "group:interns"}
  - {id: steward, effect: allow, actions: govern, resource: lake.db, principals: "user:steward"}
"""
TOKENS = [
    token_entry("monitor", "monitor"),
    token_entry("nobody"),
    token_entry("intern", groups=["readers", "interns"], attributes={"level": 1}),
    token_entry("steward"),
    token_entry("engine", "engine"),
    token_entry("admin", "administrator"),
]
ASK = {"action": "select", "resource": "lake.db.t"}
RULE = {
    "id": "new",
    "effect": "allow",
    "actions": ["select"],
    "resource": "lake.db",
    "principals": ["user:x"],
}
CHECK = {
    "id": "0" * 32,
    "checkTime": "2020-01-01T00:00:00Z",
    "proposal": {"name": "lake.db.t", "drop": True},
    "verdict": {"outcome": "compatible"},
}
# What an administrator may send.
REQUESTS = {
    "ListChildren": {"name": "lake.db"},
    "GetAsset": {"name": "lake.db.t"},
    "ListPartitions": {"name": "lake.db.t"},
    "Resolve": {"names": ["lake.db.t"]},
    "ListMounts": {},
    "Invalidate": {},
    "Decide": ASK,
    "DecideBatch": {"requests": [ASK]},
    "DecideStream": ASK,
    "Explain": ASK,
    "SetTags": {"name": "lake.db.t", "add": ["x"]},
    "Annotate": {"name": "lake.db.t", "domain": "x"},
    "GetAnnotations": {"name": "lake.db.t"},
    "PutRules": {"rules": [RULE]},
    "DeleteRule": {"id": "new"},
    "ListRules": {},
    "RollBackPolicy": {"revision": 1},
    "ListWrites": {},
    "ListDecisions": {},
    "GetImpact": {"name": "lake.db.t"},
    "GetBacklog": {},
    "ListDeadLetters": {},
    "ReplayDeadLetters": {"all": True},
    "DeleteDeadLetters": {"all": True},
    "StartCrawl": {},
    "ListCrawls": {},
    "ListVersions": {"name": "app.t"},
    "DiffVersions": {"name": "app.t"},
    "RegisterAssets": {"assets": [{"asset": {"name": "app.t", "kind": "table", "declaredOwner": "group:a"}}]},
    "PutKind": {"kind": {"name": "feature"}},
    "DeleteKind": {"name": "feature"},
    "ListKinds": {},
    "Search": {"query": "t"},
    "ListEvents": {},
    "Watch": {},
    "CheckChange": {"name": "lake.db.t", "drop": True},
    "SetCompatibility": {"name": "lake.db", "mode": "backward"},
    "ListCompatibility": {"name": "lake.db"},
    "GetSnapshot": {"names": ["lake.db.t"]},
    "ReconcileChecks": {"records": [CHECK]},
    "ListOfflineChecks": {},
    "ImportSchemas": {
        "dryRun": True,
        "versions": [{"subject": "s", "version": 1, "id": 1, "schema": '"int"'}],
    },
    "ListTeams": {},
    "Reorganize": {"team": "a", "successor": "b", "dryRun": True},
    "GetTrust": {"name": "lake.db.t"},
    "SetFrequency": {"name": "lake.db.t", "frequency": "60s"},
    "GetHealth": {},
    "ProposeDefinition": {"name": "app.t", "text": "A table"},
    "ReviewDefinition": {"name": "lake.db.t", "decision": "confirm"},
    "ListDefinitions": {},
}
PROBES = {"/healthz", "/readyz"}
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory, scripted_environment):
    script = Script(tmp_path_factory.mktemp("source") / "lake.json", {"db.t": table("email", "n")})
    settings = {"auth": {"tokens": TOKENS}}
    gateway = serve_for_module({"lake": script.mount()}, POLICY, settings=settings, env=scripted_environment)
    gateway.post("RegistrationService/RegisterAssets", REQUESTS["RegisterAssets"], dict(bearer("admin")))
    return gateway


def outcomes(gateway, method, body, caller):
    """The code on each transport. That of an item counts where a call answers item by item."""
    metadata = bearer(caller) if caller else []
    path = f"/{method.service}/{method.name}"
    data = json_format.ParseDict(body, method.request_class()).SerializeToString()
    try:
        if method.speaks:
            replies = gateway.channel.unary_stream(path)(data, metadata=metadata)
            data = next(replies)
            replies.cancel()
        elif method.streaming:
            [data] = gateway.channel.stream_stream(path)(iter([data]), metadata=metadata)
        else:
            data = gateway.channel.unary_unary(path)(data, metadata=metadata)
        codes = {"permission_denied" if b"permission_denied" in data and "Decide" in path else "ok"}
    except grpc.RpcError as error:
        codes = {error.code().name.lower()}
    # A second delete of the same thing would fail for its own reason.
    if not method.streaming and not (codes == {"ok"} and method.name in ("DeleteRule", "DeleteKind")):
        _, reply = gateway.post(path.removeprefix("/metagate.v1."), body, dict(metadata))
        item = (
            reply["decisions"][0].get("error", {})
            if method.name == "DecideBatch" and "code" not in reply
            else reply
        )
        codes.add(item.get("code", "ok"))
    return codes


def naming(method, principal):
    body = REQUESTS[method.name]
    if method.name == "DecideBatch":
        return {"requests": [ASK | {"principal": principal}]}
    return (
        body | {"principal": principal}
        if "principal" in method.request_class.DESCRIPTOR.fields_by_name
        else body
    )


def test_the_table_has_every_rpc_of_the_api():
    modules = [name for _, name, _ in pkgutil.iter_modules(metagate.v1.__path__) if name.endswith("_pb2")]
    files = [importlib.import_module(f"metagate.v1.{name}").DESCRIPTOR for name in modules]
    declared = {
        rpc.full_name
        for file in files
        for service in file.services_by_name.values()
        for rpc in service.methods
    }
    assert {f"{method.service}.{method.name}" for method in METHODS} == declared


@every_method
def test_an_administrator_gets_through(gateway, method):
    assert outcomes(gateway, method, REQUESTS[method.name], "admin") == {"ok"}


@every_method
@pytest.mark.parametrize("caller", [None, "stranger"])
def test_an_anonymous_or_unknown_caller_is_refused(gateway, method, caller):
    assert outcomes(gateway, method, REQUESTS[method.name], caller) == {"unauthenticated"}


@every_method
def test_a_monitor_may_call_nothing(gateway, method):
    assert outcomes(gateway, method, REQUESTS[method.name], "monitor") == {"permission_denied"}


@every_method
def test_a_reader_may_neither_speak_for_another_nor_make_a_privileged_call(gateway, method):
    expected = "ok" if method.name == "ListKinds" else "permission_denied"  # It is the same for everyone.
    assert outcomes(gateway, method, naming(method, {"user": "steward"}), "nobody") == {expected}


@pytest.mark.parametrize("caller", ["nobody", "engine"])
def test_without_govern_nothing_is_written_or_listed(gateway, caller):
    headers = dict(bearer(caller))
    assert (
        gateway.post("GovernanceService/PutRules", {"rules": [RULE | {"id": "kept"}]}, dict(bearer("admin")))[
            0
        ]
        == 200
    )
    for method in METHODS:
        if method.service.endswith(("GovernanceService", "AuditService")) and method.name != "ListRules":
            body = {"id": "kept"} if method.name == "DeleteRule" else REQUESTS[method.name]
            assert outcomes(gateway, method, body, caller) == {"permission_denied"}, method.name
    assert gateway.post("GovernanceService/ListRules", {}, headers) == (200, {})


def test_every_http_route_but_the_probes_refuses_an_anonymous_and_an_under_privileged_caller(gateway):
    door = HttpDoor(None, None, 0, None, None, TrinoDoor(None, None, None), None, None)
    routes = [route for route in door.routes if route[0] != "HEAD"]
    routes += [*(("GET", path) for path in door.probes), ("*", "/elsewhere")]
    assert len(routes) > len(METHODS)
    for verb, path in routes:
        data, headers = (b"{}" if verb == "POST" else None), {"Content-Type": "application/json"}
        if path in PROBES:
            assert gateway.request(path)[0] == 200
            continue
        status, body = gateway.request(path, data, headers)
        assert (status, json.loads(body)["code"]) == (401, "unauthenticated"), path
        weakest = "nobody" if path == "/metrics" else "monitor"
        status, _ = gateway.request(path, data, headers | dict(bearer(weakest)))
        assert status == (404 if verb == "*" else 403), path
    assert gateway.request("/metrics", headers=dict(bearer("monitor")))[0] == 200
    for path in ("/registry/subjects", "/registry/elsewhere"):
        assert gateway.request(path)[0] == 401
        assert gateway.request(path, headers=dict(bearer("monitor")))[0] == 403


def decide(gateway, caller, **fields):
    status, reply = gateway.post("PolicyService/Decide", ASK | fields, dict(bearer(caller)))
    return reply["decision"] if status == 200 else reply["code"]


def test_a_reader_is_answered_as_itself_with_all_its_groups(gateway):
    assert decide(gateway, "intern", columns=["n"])["allowed"]
    fewer = {"user": "intern", "groups": ["readers"], "attributes": {"level": 1}}
    assert decide(gateway, "intern", columns=["email"], principal=fewer)["deniedColumns"] == ["email"]


@pytest.mark.parametrize(
    "claim",
    [
        {"user": "nobody", "groups": ["readers"]},
        {"groups": ["readers"]},
        {"user": "nobody", "attributes": {"level": 9}},
        {"user": "nobody", "attributes": {"level": [9]}},
    ],
)
def test_a_reader_cannot_claim_a_group_or_an_attribute(gateway, claim):
    assert decide(gateway, "nobody", principal=claim) == "permission_denied"


@pytest.mark.parametrize("caller", ["nobody", "engine"])
def test_naming_no_principal_shows_everything_only_to_an_administrator(gateway, caller):
    assert gateway.post("CatalogService/GetAsset", {"name": "lake.db.t"}, dict(bearer(caller)))[0] == 404
    assert gateway.post("CatalogService/ListMounts", {}, dict(bearer(caller))) == (200, {})


def test_rules_are_named_only_to_engines_administrators_and_governors(gateway):
    assert "ruleIds" not in decide(gateway, "intern")
    _, resolved = gateway.post("CatalogService/Resolve", REQUESTS["Resolve"], dict(bearer("intern")))
    assert resolved["results"][0]["decision"].keys() == {"allowed", "revision"}
    assert gateway.post("PolicyService/Explain", ASK, dict(bearer("intern")))[0] == 403
    assert decide(gateway, "engine", principal={"user": "boss"})["ruleIds"] == ["read"]
    assert decide(gateway, "steward", action="govern")["ruleIds"] == ["steward"]
    assert gateway.post("PolicyService/Explain", ASK, dict(bearer("steward")))[0] == 200


def test_deleting_the_last_token_revokes_it(serve):
    gateway = serve(settings={"auth": {"tokens": [token_entry("admin", "administrator")]}})
    assert decide(gateway, "admin")["allowed"] is False
    gateway.write_config({}, {"auth": {"tokens": []}})
    eventually(lambda: decide(gateway, "admin") == "unauthenticated")


def test_a_refused_call_is_audited_and_an_absurd_one_takes_little_room(gateway):
    def records(request_id):
        _, page = gateway.post("AuditService/ListDecisions", {"pageSize": 20}, dict(bearer("admin")))
        return [one for one in page.get("decisions", ()) if one["requestId"] == request_id]

    calls = {
        "CatalogService/GetAsset": {"name": "lake.db.t", "principal": {"user": "boss"}},
        "GovernanceService/PutRules": {"rules": [RULE | {"resource": "*"}]},
        "GovernanceService/RollBackPolicy": {},
        "PolicyService/Decide": ASK | {"columns": ["x" * 1_000_000]},
    }
    found = []
    for number, (method, body) in enumerate(calls.items()):
        gateway.post(method, body, dict(bearer("nobody")) | {"X-Request-Id": f"audited-{number}"})
        found += eventually(partial(records, f"audited-{number}"))
    assert [(one["caller"], one.get("error")) for one in found[:3]] == [("nobody", "permission_denied")] * 3
    assert found[0]["principal"]["user"] == "boss"
    assert (found[3]["truncated"], found[3]["columns"]) == (True, ["x" * 100])
