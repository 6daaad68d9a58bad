import gzip
import json
import socket

import grpc
import pytest
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from metagate.model import limits
from metagate.v1 import catalog_pb2, policy_pb2
from metagate.v1.policy_pb2 import DecideBatchRequest, DecideRequest
from tests.servers.gateway import refusal
from tests.servers.scripted import Script, table

POLICY = """
rules:
  - {id: read, effect: allow, actions: select, resource: lake.db, principals: "*", where: "n IN (:levels)"}
  - {id: hide, effect: mask, mask: redact, columns: email, principals: "*"}
"""
WHO = {"user": "u", "attributes": {"levels": [1, 2]}}
ASK = {"principal": WHO, "action": "select", "resource": "lake.db.t", "columns": ["email"]}
SAMPLES = {
    "ListChildren": {"name": "lake.db"},
    "GetAsset": {"name": "lake.db.t"},
    "ListPartitions": {"name": "lake.db.t"},
    "Resolve": {"principal": WHO, "names": ["lake.db.t"]},
    "Invalidate": {"name": "lake.other"},
    "ListMounts": {},
    "Search": {"query": "orders"},
    "Decide": ASK,
    "DecideBatch": {"requests": [ASK, {}]},
    "Explain": ASK,
}
UNARY = [
    method
    for module in (catalog_pb2, policy_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if not method.client_streaming
]


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory, scripted_environment):
    assets = {"db.t": table("email", "n", partition_keys=["n"], partitions=[["1"]])}
    script = Script(tmp_path_factory.mktemp("source") / "lake.json", assets)
    return serve_for_module({"lake": script.mount(ttl="1h")}, POLICY, env=scripted_environment)


@pytest.mark.parametrize("method", UNARY, ids=lambda method: method.name)
def test_a_client_that_knows_only_reflection_gets_what_http_gives(gateway, method):
    pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(gateway.channel))
    service = pool.FindServiceByName(method.containing_service.full_name)
    found = service.methods_by_name[method.name]
    request = json_format.ParseDict(SAMPLES[method.name], message_factory.GetMessageClass(found.input_type)())
    data = gateway.channel.unary_unary(f"/{service.full_name}/{method.name}")(request.SerializeToString())
    reply = json_format.MessageToDict(message_factory.GetMessageClass(found.output_type).FromString(data))
    if method.name == "Invalidate":
        reply["revision"] = str(int(reply["revision"]) + 1)
    assert gateway.post(f"{service.name}/{method.name}", SAMPLES[method.name]) == (200, reply)


def test_health_and_readiness_answer(gateway):
    health = health_pb2_grpc.HealthStub(gateway.channel)
    for service in ("", "metagate.v1.PolicyService"):
        assert (
            health.Check(health_pb2.HealthCheckRequest(service=service)).status
            == health_pb2.HealthCheckResponse.SERVING
        )
    assert gateway.request("/readyz")[0] == 200


@pytest.mark.parametrize("spelling", ["column_types", "columnTypes"])
def test_json_comes_in_either_spelling_and_goes_out_in_camel_case(gateway, spelling):
    _, reply = gateway.post(
        "PolicyService/Decide", ASK | {spelling: {"email": "string"}, "dialect": "duckdb"}
    )
    decision = reply["decision"]
    assert "'****'" in decision["masks"][0].pop("sql")
    assert decision.pop("revision").isdecimal()
    assert decision == {
        "allowed": True,
        "masks": [{"column": "email", "kind": "redact"}],
        "rowFilter": '"n" IN (1, 2)',
        "ruleIds": ["hide", "read"],
    }


def test_a_type_given_under_another_case_still_counts(gateway):
    decision = gateway.policy.Decide(DecideRequest(**ASK, column_types={"EMAIL": "string"})).decision
    assert "'****'" in decision.masks[0].sql


def test_http_also_takes_protobuf_and_gzip(gateway):
    headers = {"Content-Type": "application/proto", "Content-Encoding": "gzip"}
    body = gzip.compress(DecideRequest(**ASK).SerializeToString())
    _, data = gateway.request("/metagate.v1.PolicyService/Decide", body, headers)
    assert policy_pb2.DecideResponse.FromString(data).decision.allowed


def test_a_bad_item_carries_its_error_in_a_batch_and_on_a_stream(gateway):
    requests = [DecideRequest(**ASK | change) for change in ({}, {"action": "selct"}, {"resource": "x"}, {})]
    batch = gateway.policy.DecideBatch(DecideBatchRequest(requests=requests)).decisions
    assert [(decision.allowed, decision.error.code) for decision in batch] == [
        (True, ""),
        (False, "invalid_argument"),
        (False, ""),
        (True, ""),
    ]
    assert [reply.decision for reply in gateway.policy.DecideStream(iter(requests))] == list(batch)


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        ({"action": "selct"}, "invalid_argument", 'did you mean "select"?'),
        ({"action": ""}, "invalid_argument", "action is required"),
        ({"resource": ""}, "invalid_argument", "resource is required"),
        ({"resource": "名" * 4000 + " x"}, "invalid_argument", "in double quotes"),
        ({"dialect": "oracle"}, "invalid_argument", "trino, spark, duckdb, postgres"),
        ({"principal": None}, "invalid_argument", "a principal"),
        ({"principal": {"user": "u", "attributes": {"a": {"b": 1}}}}, "invalid_argument", "must be a scalar"),
        ({"principal": {"user": "u", "attributes": {"a": 2.0**53}}}, "invalid_argument", "send it as text"),
        ({"principal": {"groups": ["g"] * (limits.GROUPS + 1)}}, "invalid_argument", "too many groups"),
        ({"columns": ["c"] * (limits.COLUMNS + 1)}, "invalid_argument", "too many columns"),
        ({"resource": ".".join("a" * 33)}, "invalid_argument", "too many segments"),
        ({"column_types": {"email": "list<" * 101 + "int8" + ">" * 101}}, "invalid_argument", "nested past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_the_same_clear_error_on_both_transports(gateway, change, code, cause):
    got, message = refusal(gateway.policy.Decide, DecideRequest(**ASK | change))
    assert got == code
    assert cause in message
    assert gateway.post("PolicyService/Decide", ASK | change) == (400, {"code": code, "message": message})


def test_a_batch_at_the_limit_is_answered_and_a_longer_one_refused(gateway):
    request = DecideBatchRequest(requests=[ASK] * limits.BATCH_LENGTH)
    assert (
        sum(decision.allowed for decision in gateway.policy.DecideBatch(request).decisions)
        == limits.BATCH_LENGTH
    )
    request.requests.add()
    assert refusal(gateway.policy.DecideBatch, request) == (
        "invalid_argument",
        "too many requests in a batch: 10,001; the limit is 10,000",
    )


def test_an_oversized_request_is_refused(gateway):
    padded = ASK | {"columns": ["x" * limits.REQUEST_BYTES]}
    assert refusal(gateway.policy.Decide, DecideRequest(**padded))[0] == "resource_exhausted"
    squeezed = gzip.compress(json.dumps(padded).encode())
    for body, headers in ((padded, {}), (squeezed, {"Content-Encoding": "gzip"})):
        assert gateway.post("PolicyService/Decide", body, headers)[1]["code"] == "resource_exhausted"


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        b'{"name": 1}',
        b'{"name": "lake", "principal": {"user": "u"}, "principal": null}',
        b'{"name": "\\ud800"}',
        b'{"principal": "u"}',
        b'{"name": "lake", "principle": {"user": "u"}}',
        b'{"name": "lake.db", "principal": []}',
    ],
    ids=range(10),
)
def test_a_malformed_body_is_an_invalid_argument(gateway, body):
    status, reply = gateway.post("CatalogService/GetAsset", body)
    assert (status, reply["code"]) == (400, "invalid_argument")


def test_bytes_that_are_no_message_are_an_invalid_argument(gateway):
    call = gateway.channel.unary_unary("/metagate.v1.PolicyService/Decide")
    assert refusal(call, b"\xff\xff") == ("invalid_argument", "the request is not a valid DecideRequest")


def test_grpc_sent_to_the_http_port_leaves_no_traceback_in_the_log(gateway):
    with grpc.insecure_channel(gateway.url.removeprefix("http://")) as channel:
        assert refusal(channel.unary_unary("/metagate.v1.PolicyService/Decide"), b"")[0] == "unavailable"
    assert "Traceback" not in gateway.process.output()


def test_wrong_routes_and_content_types_get_json_errors(gateway):
    assert gateway.post("CatalogService/GetAsset", {"name": "lake.none"})[0] == 404
    assert gateway.post("PolicyService/Decid", {})[1]["message"].endswith('PolicyService/Decide"?')
    assert gateway.post("PolicyService/DecideStream", {})[1]["code"] == "unimplemented"
    assert gateway.post("PolicyService/Decide", ASK, {"Content-Type": "text/plain"})[0] == 415
    assert gateway.request("/metagate.v1.PolicyService/Decide")[0] == 405


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
        {"Host": "127.0.0.1.example.com", "Origin": "http://127.0.0.1.example.com"},
        {"Host": "example.com@localhost"},
    ],
)
def test_a_browser_request_from_elsewhere_is_refused(gateway, headers):
    status, reply = gateway.post("PolicyService/Decide", ASK, headers)
    assert (status, reply["code"]) == (403, "permission_denied")


@pytest.mark.parametrize("host", ["localhost:7471", "127.0.0.1:7471", "[::1]:7471"])
def test_a_request_from_the_servers_own_origin_is_served(gateway, host):
    assert gateway.post("PolicyService/Decide", ASK, {"Host": host, "Origin": f"http://{host}"})[0] == 200


def test_a_client_that_waits_to_send_its_body_is_told_to_go_on(gateway):
    host, _, port = gateway.url.removeprefix("http://").partition(":")
    with socket.create_connection((host, int(port)), 60) as connection, connection.makefile("rb") as replies:
        connection.sendall(
            b"POST /metagate.v1.CatalogService/ListMounts HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
        )
        assert (replies.readline(), replies.readline()) == (b"HTTP/1.1 100 Continue\r\n", b"\r\n")
        connection.sendall(b"{}")
        assert replies.readline() == b"HTTP/1.1 200 OK\r\n"
