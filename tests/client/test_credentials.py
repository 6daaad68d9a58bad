"""Tokens and TLS, against hand-written servers."""

import socket
import traceback

import grpc
import pytest

from metagate.client import AsyncClient, Client, InvalidArgument, Unavailable
from metagate.v1.catalog_pb2 import GetAssetResponse
from metagate.v1.model_pb2 import Asset
from metagate.v1.policy_pb2 import DecideRequest
from tests.client.scripted import ScriptedServer, echo
from tests.servers.certificates import Authority
from tests.servers.processes import eventually

SECRET = "s3cret"


def authorization(request, context):
    return GetAssetResponse(asset=Asset(name=dict(context.invocation_metadata()).get("authorization")))


@pytest.fixture
def server():
    with ScriptedServer(GetAsset=authorization) as running:
        yield running


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


def secured(issued, client_ca=None, **options):
    pair = issued.key.read_bytes(), issued.pem.read_bytes()
    tls = grpc.ssl_server_credentials([pair], client_ca and client_ca.read_bytes(), bool(client_ca))
    return ScriptedServer(tls=tls, GetAsset=authorization, **options)


def test_a_token_is_sent_without_its_newline_and_a_function_is_asked_each_time(connect, server):
    assert connect(server.address, token="abc\r\n").get_asset("a").asset.name == "Bearer abc"
    client = connect(server.address, token=iter(["one\n", "two"]).__next__)
    assert [client.get_asset("a").asset.name for _ in range(2)] == ["Bearer one", "Bearer two"]


def test_a_stream_that_outlives_its_token_goes_on_with_the_next(connect, server):
    def expire(requests, context):
        for answer in echo(requests, context):
            yield answer
            if dict(context.invocation_metadata())["authorization"] == "Bearer old":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token has expired")

    server.handlers["DecideStream"] = expire
    client = connect(server.address, token=iter(["old", "new"]).__next__)
    decisions = client.decide_stream(DecideRequest(resource=name) for name in "abc")
    assert [decision.rule_ids for decision in decisions] == [["a"], ["b"], ["c"]]


async def test_an_asynchronous_client_awaits_its_token(server):
    async def token():
        return "abc"

    async with AsyncClient(server.address, token=token) as client:
        assert (await client.get_asset("a")).asset.name == "Bearer abc"


@pytest.mark.parametrize("token", ["", f"{SECRET}\nmore", f"{SECRET}é", f"Bearer {SECRET}", SECRET.encode()])
def test_a_token_that_cannot_be_sent_is_refused_without_repeating_it(connect, server, token):
    for given in (token, lambda: token):
        with pytest.raises(InvalidArgument, match="the token") as caught:
            connect(server.address, token=given).get_asset("a")
        assert SECRET not in "".join(traceback.format_exception(caught.value))
    assert not server.requests


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_token_leaves_the_machine_in_clear_only_when_that_is_allowed(kind):
    several = "127.0.0.1:1,catalog.invalid:1"  # Making a client neither looks up nor connects.
    with pytest.raises(InvalidArgument, match=r"catalog\.invalid:1 unencrypted"):
        kind(several, token=SECRET)
    kind(several, token=SECRET, tls=True)
    kind("localhost:1,[::1]:1", token=SECRET)
    assert SECRET not in repr(vars(kind(several, token=SECRET, allow_cleartext_token=True)))


def test_each_address_is_verified_by_its_own_name(connect, authority):
    with (
        secured(authority.issue("a")) as by_ip,
        secured(authority.issue("b", hosts=["localhost"])) as by_name,
    ):
        client = connect([by_ip.address, f"localhost:{by_name.port}"], ca_file=authority.pem, token="abc")
        assert [client.get_asset("a").asset.name for _ in range(2)] == ["Bearer abc"] * 2
        assert (len(by_ip.requests), len(by_name.requests)) == (1, 1)


def test_a_record_is_verified_by_its_name(connect, authority, monkeypatch):
    records = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (f"127.0.0.{last}", 0)) for last in (1, 2)]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: records)
    issued = authority.issue("a", hosts=["localhost"])
    with secured(issued) as one, secured(issued, port=one.port, host="127.0.0.2") as two:
        client = connect(f"localhost:{one.port}", ca_file=authority.pem)
        eventually(lambda: client.get_asset("a") and two.requests)


def test_a_server_that_is_not_trusted_gets_nothing(authority):
    with secured(authority.issue("a")) as server:
        for address, ca_file in ((server.address, None), (f"localhost:{server.port}", authority.pem)):
            client = Client(address, tls=True, ca_file=ca_file, token=SECRET)
            with client, pytest.raises(Unavailable, match="trusted certificate"):
                client.get_asset("a")
        assert not server.requests


def test_the_systems_roots_and_a_client_certificate_are_used(connect, authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.pem))
    mine = authority.issue("client")
    with secured(authority.issue("server"), authority.pem) as server:
        connect(server.address, cert_file=mine.pem, key_file=mine.key).get_asset("a")
        assert [request.name for request in server.requests] == ["a"]


def test_a_wrong_tls_file_is_named(authority):
    one, other = authority.issue("one"), authority.issue("other")
    for files, message in [
        ({"ca_file": one.key}, "no PEM certificate"),
        ({"ca_file": ""}, "cannot read the CA file"),
        ({"cert_file": one.pem}, "give both"),
        ({"cert_file": one.pem, "key_file": other.key}, "and its key"),
        ({"cert_file": one.pem, "key_file": one.key.read_text()}, "^cannot read the key file: [\\w ]+$"),
    ]:
        with pytest.raises(InvalidArgument, match=message):
            Client(**files)
