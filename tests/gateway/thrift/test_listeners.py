import json
import os
import random
import re
import signal
import socket
import ssl
import struct
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import grpc
import pytest
from hmsclient.genthrift.hive_metastore import ttypes
from thrift.Thrift import TApplicationException, TType
from thrift.transport.TTransport import TTransportException

from metagate.gateway.thrift import limits
from metagate.v1 import audit_pb2, policy_pb2, policy_pb2_grpc
from tests.servers.certificates import Authority
from tests.servers.processes import eventually
from tests.servers.thrift_client import thrift_addresses, thrift_client, thrift_socket

pytestmark = pytest.mark.real

PROGRAM = [sys.executable, Path(__file__).with_name("scripted_metastore.py")]
MIB = 2**20
CERTIFICATES = [
    {"subject": "CN=spark", "name": "spark", "role": "engine"},
    {"subject": "CN=ann", "name": "ann", "groups": ["analysts"]},
    {"subject": "CN=probe", "name": "probe", "role": "monitor"},
]


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("certificates"))
    server = authority.issue("server")
    tls = {"certificate": str(server.pem), "key": str(server.key)}
    mutual = tls | {"client_ca": str(authority.pem)}
    listeners = {
        "plain": {},
        "fixed": {"user": "trino", "enforcing": True},
        "fenced": {"trusted_networks": "127.0.0.2/32"},
        "encrypted": {"tls": tls},
        "mutual": {"tls": mutual, "enforcing": True},
    }
    settings = {
        "server": {"grpc": 0, "http": 0, "tls": mutual},
        "auth": {"certificates": CERTIFICATES},
        "thrift": {"listeners": [{"address": 0, **keys} for keys in listeners.values()]},
    }
    gateway = serve_for_module(settings=settings, program=PROGRAM)
    vars(gateway).update(zip(listeners, thrift_addresses(gateway), strict=True))
    gateway.authority, gateway.settings = authority, settings
    yield gateway
    assert "a Thrift connection failed" not in gateway.process.output()


@pytest.fixture
def others_are_served(gateway):
    """A check that a connection opened beforehand, and gRPC, still answer."""
    issued = gateway.authority.issue("spark")
    files = (path.read_bytes() for path in (gateway.authority.pem, issued.key, issued.pem))
    request = policy_pb2.DecideRequest(principal={"user": "u"}, action="select", resource="a.b")
    with (
        grpc.secure_channel(gateway.address, grpc.ssl_channel_credentials(*files)) as channel,
        thrift_client(gateway.plain, "bystander") as client,
    ):

        def check():
            assert whoami(client)[0] == "bystander"
            assert not policy_pb2_grpc.PolicyServiceStub(channel).Decide(request).decision.allowed

        yield check


def whoami(client):
    """The user, groups and `enforcing` that the metastore is given, then the caller and the method."""
    return json.loads(client.get_delegation_token("", ""))


def context(gateway, name=None, authority=None):
    made = ssl.create_default_context(cafile=gateway.authority.pem)
    if name:
        made.load_cert_chain(*(authority or gateway.authority).issue(name)[:2])
    return made


@contextmanager
def lowered(gateway, limit, value):
    with thrift_client(gateway.plain, "u") as client:
        client.setMetaConf(limit, str(value))
        yield
        client.setMetaConf(limit, str(getattr(limits, limit)))


def integer(number):
    return struct.pack("!i", number)


def text(data):
    return integer(len(data)) + data


def field(kind, number=1):
    return struct.pack("!bh", kind, number)


def call(name, arguments=b"\0"):
    return b"\x80\x01\x00\x01" + text(name) + integer(7) + arguments


def names_call(kind, count, values=b""):
    return call(b"get_partitions_by_names", field(TType.LIST, 3) + bytes([kind]) + integer(count) + values)


def read_to_end(connected):
    received = bytearray()
    with suppress(ConnectionError):
        while data := connected.recv(MIB):
            received += data
    return received


def closes(address, data):
    """Whether the server hangs up by itself, without a word."""
    with thrift_socket(address) as connected:
        with suppress(ConnectionError):
            connected.sendall(data)
        return not read_to_end(connected)


def peak_growth(gateway):
    """Gives a function that says how far the worker's memory has been above what it is now."""
    process = Path(f"/proc/{gateway.pid_of('worker-0')}")

    def peak():
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1])

    (process / "clear_refs").write_text("5")
    before = peak()
    return lambda: peak() - before


@pytest.mark.parametrize("framed", [False, True])
def test_calls_are_answered_for_the_claimed_user(gateway, framed):
    with thrift_client(gateway.plain, framed=framed) as client:
        assert client.set_ugi("zoë", ["a", "b"]) == ["a", "b", "zoë"]
        listener = f"thrift:{gateway.plain.rpartition(':')[2]}"
        assert whoami(client) == ["zoë", ["a", "b"], False, listener, "get_delegation_token"]
        client.shutdown()
        assert (client.getStatus(), client.getVersion(), client.getName()) == (2, "3.0", "Metagate")


@pytest.mark.parametrize("framed", [False, True])
def test_a_large_message_and_its_reply_arrive_whole(gateway, framed):
    names = [f"day={number:0100}" for number in range(10_000)]
    with thrift_client(gateway.plain, "u", framed=framed) as client:
        assert [each.values[0] for each in client.get_partitions_by_names("d", "t", names)] == names
        assert client.get_partitions_by_names("d", "t", []) == []


def test_a_struct_that_is_encoded_in_pieces_arrives_whole(gateway):
    keys = [ttypes.FieldSchema("day", "date")]
    with thrift_client(gateway.plain, "u") as client:
        table = client.get_table("d", "t")
    assert table == ttypes.Table("t", sd=ttypes.StorageDescriptor(keys), partitionKeys=keys)


def test_calls_may_come_in_pieces_or_ahead_of_their_replies(gateway):
    one = call(b"set_ugi", field(TType.STRING) + text(b"ann") + b"\0")
    with thrift_socket(gateway.plain) as connected, connected.makefile("rb") as replies:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in one:
            connected.sendall(bytes([byte]))
        connected.sendall(call(b"shutdown") + one * 2)
        reply = b"\x80\x01\x00\x02" + text(b"set_ugi") + integer(7)
        reply += field(TType.LIST, 0) + b"\x0b" + integer(1) + text(b"ann") + b"\0"
        assert replies.read(3 * len(reply)) == 3 * reply


def test_a_client_that_claims_nothing_is_nobody(gateway):
    with thrift_client(gateway.plain) as client:
        assert whoami(client)[:2] == ["", []]
    gateway.wait_for_log('names no user, so only rules for "*" apply')


@pytest.mark.parametrize(
    ("user", "groups", "problem"),
    [("a\0", [], "NUL"), ("a", ["g"] * 10_001, "more than 10,000 groups"), ("a" * 70_000, [], "longer")],
    ids=["nul", "groups", "length"],
)
def test_calls_are_refused_after_a_claim_that_was(gateway, user, groups, problem):
    with thrift_client(gateway.plain, "earlier") as client:
        with pytest.raises(ttypes.MetaException, match=problem):
            client.set_ugi(user, groups)
        with pytest.raises(ttypes.MetaException, match=problem):
            whoami(client)
        client.set_ugi("later", [])
        assert whoami(client)[0] == "later"


def test_text_that_is_not_utf8_gets_an_answer(gateway):
    for data, answer in [
        (call(b"\xff\xfe"), b"Invalid method name"),
        (call(b"set_ugi", field(TType.STRING) + text(b"\xff") + b"\0"), b"not UTF-8"),
        (names_call(TType.STRING, 1, text(b"a\xed\xa0") + b"\0"), "a\ufffd".encode()),
    ]:
        with thrift_socket(gateway.plain) as connected:
            connected.sendall(data)
            assert answer in connected.recv(4096)


def test_a_listeners_user_outranks_a_claim(gateway):
    with thrift_client(gateway.fixed, "root", ["admins"]) as client:
        assert whoami(client)[:3] == ["trino", [], True]


def test_listeners_that_auth_does_not_cover_are_warned_of(gateway):
    log = gateway.process.output()
    assert f"{gateway.plain}: any local user can claim to be anyone" in log
    assert f'{gateway.fixed}: any local user can act as "trino"' in log
    assert f"does not cover the Thrift listener {gateway.mutual}" not in log


def test_only_trusted_networks_may_connect(gateway):
    assert closes(gateway.fenced, call(b"getStatus"))
    gateway.wait_for_log('127.0.0.1 was refused: it is not in "trusted_networks"')
    with thrift_socket(gateway.fenced, source="127.0.0.2") as connected:
        connected.sendall(call(b"getStatus"))
        assert b"getStatus" in connected.recv(4096)


def test_only_an_engines_certificate_may_claim_others(gateway):
    with thrift_client(gateway.mutual, tls=context(gateway, "spark")) as client:
        assert whoami(client)[:4] == ["spark", [], True, "spark"]
        client.set_ugi("bob", ["admins"])
        assert whoami(client)[:4] == ["bob", ["admins"], True, "spark"]
    with thrift_client(gateway.mutual, "bob", ["admins"], tls=context(gateway, "ann")) as client:
        assert whoami(client)[:4] == ["ann", ["analysts"], False, "ann"]
    for name, problem in [("probe", "monitor role"), ("stranger", "matches no entry")]:
        with (
            thrift_client(gateway.mutual, "bob", tls=context(gateway, name)) as client,
            pytest.raises(ttypes.MetaException, match=problem),
        ):
            whoami(client)


def test_a_handshake_needs_a_certificate_of_the_authority(gateway, tmp_path):
    old = context(gateway)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    for tls in (None, old, context(gateway), context(gateway, "spark", Authority(tmp_path, "other"))):
        with pytest.raises((OSError, TTransportException)), thrift_client(gateway.mutual, "bob", tls=tls):
            pass
    gateway.wait_for_log("the handshake failed: peer did not return a certificate")
    with thrift_client(gateway.encrypted, "bob", tls=context(gateway)) as client:
        assert len(client.get_partition_names("d", "t", 8)) == 8


def test_an_unsupported_call_leaves_the_connection_usable(gateway):
    with thrift_client(gateway.plain, "u") as client:
        with pytest.raises(
            TApplicationException, match=r"^Invalid method name: 'get_master_keys'$"
        ) as caught:
            client.get_master_keys()
        assert caught.value.type == TApplicationException.UNKNOWN_METHOD
        assert whoami(client)[0] == "u"


@pytest.mark.parametrize(
    ("raised", "received", "message"),
    [
        ("NoSuchObjectException", ttypes.NoSuchObjectException, "the reason"),
        ("AlreadyExistsException", ttypes.MetaException, "the reason"),
        ("PermissionDenied", ttypes.MetaException, "the reason"),
        ("a bug", ttypes.MetaException, "the server failed; its log has the details"),
    ],
)
def test_an_error_arrives_as_one_that_the_call_declares(gateway, raised, received, message):
    with thrift_client(gateway.plain, "u") as client, pytest.raises(received) as caught:
        client.get_type(raised)
    assert caught.value.message == message


def test_a_call_that_declares_no_error_still_gets_the_message(gateway):
    with (
        thrift_client(gateway.plain, "u") as client,
        pytest.raises(TApplicationException, match="the reason"),
    ):
        client.get_open_txns()


def test_leaving_cancels_a_read_but_not_a_write(gateway, tmp_path):
    read, write = str(tmp_path / "read"), str(tmp_path / "write")
    with thrift_client(gateway.plain, "u") as watcher:
        with thrift_client(gateway.plain, "u") as reader, thrift_client(gateway.plain, "u") as writer:
            reader.send_get_functions(read, "")
            writer.send_drop_function(write, "")
            eventually(lambda: watcher.get_token(read) == watcher.get_token(write) == "waiting")
        eventually(lambda: watcher.get_token(read) == "cancelled")
        Path(write).touch()
        eventually(lambda: watcher.get_token(write) == "done")


BREACHES = {
    "compact protocol": b"\x82\x21\x00\x09getStatus\x00",
    "speaks SASL": b"\x01" + text(b"GSSAPI"),
    "speaks TLS": b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
    "speaks HTTP": b"POST /metastore HTTP/1.1\r\n\r\n",
    "strict binary protocol": text(b"getStatus") + b"\x01" + integer(7) + b"\0",
    "does not begin as a call does": b"\x80\x01\x00\x01" + integer(2**31 - 1),
    "larger than 16 MiB": integer(16 * MIB + 1),
    "send smaller batches": call(b"get_type", field(TType.STRING) + integer(16 * MIB)),
    "too many values": names_call(TType.STRUCT, 10_000_000),
    "a length is negative": names_call(TType.STRING, -1),
    "no known type": call(b"get_type", field(99)),
    "nested more than 32 deep": call(b"get_type", field(TType.STRUCT) * 100_000),
    "does not fit its frame": text(call(b"getStatus") + b"more"),
    "not those of the call": names_call(TType.I32, 1, integer(5) + b"\0"),
}


@pytest.mark.parametrize("problem", BREACHES)
def test_a_bad_message_closes_its_connection_with_a_reason(gateway, others_are_served, problem):
    assert closes(gateway.plain, BREACHES[problem])
    gateway.wait_for_log(problem)
    others_are_served()


def test_bad_messages_cannot_flood_the_log(gateway):
    for _ in range(50):
        assert closes(gateway.fixed, BREACHES["speaks HTTP"])
    assert closes(gateway.fixed, BREACHES["speaks SASL"])
    gateway.wait_for_log(f"{gateway.fixed}: 127.0.0.1 was disconnected: it speaks SASL")
    assert gateway.process.output().count(f"{gateway.fixed}: 127.0.0.1 was disconnected: it speaks HTTP") < 5


@pytest.mark.parametrize("rounds", [500, pytest.param(20_000, marks=pytest.mark.real)])
def test_damaged_messages_leave_memory_bounded(gateway, others_are_served, rounds):
    chance = random.Random(rounds)
    pairs = field(TType.MAP, 9) + b"\x0b\x0c" + integer(1) + text(b"key") + field(TType.I64) + bytes(9)
    values = field(TType.LIST) + b"\x0b" + integer(2) + text(b"a=1") + text(b"a=2")
    # A write, which is decoded even though its client has left.
    whole = call(b"add_partitions", field(TType.LIST) + b"\x0c" + integer(1) + values + pairs + b"\0\0")
    lengths = [integer(number) for number in (-1, 2**31 - 1, 2**24, 2**24 - 99, 2**20, 0)]
    growth = peak_growth(gateway)
    for number in range(rounds):
        data = bytearray(chance.choice([whole, text(whole)]))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            damage = chance.choice(
                [chance.choice(lengths), chance.randbytes(1), bytes([chance.randrange(17)])]
            )
            data[at : at + chance.choice([len(damage), len(damage), 0])] = damage
        with thrift_socket(gateway.plain) as connected, suppress(OSError):
            connected.sendall(data)
            connected.shutdown(socket.SHUT_WR)
            read_to_end(connected)
        if number % 100 == 0:
            others_are_served()
    assert growth() < 16 * MIB


def test_unfinished_messages_share_a_bounded_room(gateway, others_are_served):
    unfinished = call(b"get_type", field(TType.STRING) + integer(15 * MIB + 1) + bytes(15 * MIB))
    growth = peak_growth(gateway)
    with ExitStack() as stack:
        for _ in range(30):
            with suppress(ConnectionError):
                stack.enter_context(thrift_socket(gateway.plain)).sendall(unfinished)
        gateway.wait_for_log("too many large messages are arriving at once")
        others_are_served()
    assert growth() < 1.5 * limits.REQUESTS_BYTES

    def has_room():
        with thrift_client(gateway.plain, "u") as client, suppress(TTransportException):
            return client.get_partitions_by_names("d", "t" * 15 * MIB, []) == []

    eventually(has_room)


@pytest.mark.real
def test_tiny_values_cannot_swell_into_a_large_message(gateway, others_are_served):
    def partitions(count):
        return call(b"add_partitions", field(TType.LIST) + b"\x0c" + integer(count) + bytes(count + 1))

    growth = peak_growth(gateway)
    assert closes(gateway.plain, partitions(2_000_000))
    assert growth() < 16 * MIB
    with thrift_socket(gateway.plain) as connected:
        connected.sendall(partitions(500_000))
        others_are_served()
        assert b"add_partitions" in connected.recv(4096)
    assert growth() < limits.REQUESTS_BYTES


@pytest.mark.real
def test_unread_replies_share_a_bounded_room(gateway, others_are_served):
    with thrift_client(gateway.plain, "u") as client:
        with ExitStack() as stack:
            for _ in range(limits.REPLIES_BYTES // (60 * MIB)):
                idler = stack.enter_context(thrift_client(gateway.plain, "u"))
                idler.send_get_partition_names("d", "t", 60)
                idler._iprot.readMessageBegin()
            with pytest.raises(ttypes.MetaException, match="no room for a reply"):
                client.get_partition_names("d", "t", 20)
            others_are_served()

        def has_room():
            with suppress(ttypes.MetaException):
                return client.get_partition_names("d", "t", 20)

        eventually(has_room)


def test_a_stalled_client_is_closed_and_an_idle_one_stays(gateway, others_are_served):
    with lowered(gateway, "MESSAGE_SECONDS", 0.05):
        assert closes(gateway.plain, call(b"getStatus")[:-1])
    gateway.wait_for_log("its message was not complete after 0.05s")
    with lowered(gateway, "REPLY_SECONDS", 0.05), thrift_client(gateway.plain, "u") as client:
        client.send_get_partition_names("d", "t", 30)
        gateway.wait_for_log("it did not read its reply within 0.05s")
    others_are_served()


def test_connections_past_the_limit_are_refused(gateway, others_are_served):
    with lowered(gateway, "CONNECTIONS", 2):
        assert closes(gateway.plain, call(b"getStatus"))
        others_are_served()
    gateway.wait_for_log("was refused: this worker has 2")


def test_a_withdrawn_certificate_stops_working_on_its_open_connection(gateway):
    def is_refused():
        try:
            return not whoami(client)
        except ttypes.MetaException:
            return True

    with thrift_client(gateway.mutual, tls=context(gateway, "ann")) as client:
        assert not is_refused()
        thrift = gateway.settings["thrift"] | {"separator": "_x_"}
        auth = {"certificates": CERTIFICATES[:1]}
        gateway.write_config({}, gateway.settings | {"auth": auth, "thrift": thrift})
        eventually(is_refused)
    gateway.write_config({}, gateway.settings | {"thrift": {"listeners": {"address": 0}}})
    gateway.wait_for_log('the change to "thrift.listeners" takes effect at the next start')
    assert 'the change to "thrift" ' not in gateway.process.output()


@pytest.mark.real
def test_stopping_finishes_calls_and_closes_idle_connections(serve, tmp_path):
    settings = {"server": {"grpc": 0, "http": 0, "grace": 60}, "thrift": {"listeners": {"address": 0}}}
    gateway = serve(settings=settings, program=PROGRAM)
    [address], gate = thrift_addresses(gateway), tmp_path / "gate"
    with thrift_client(address, "u") as busy, thrift_client(address, "u") as idle:
        busy.send_get_functions(str(gate), "")
        eventually(lambda: idle.get_token(str(gate)) == "waiting")
        gateway.process.popen.send_signal(signal.SIGTERM)
        with pytest.raises(TTransportException):
            idle.recv_getStatus()
        gate.touch()
        assert busy.recv_get_functions() == []
        assert gateway.process.popen.wait(30) == 0


@pytest.mark.real
def test_every_worker_listens_and_a_restarted_one_takes_over_its_socket(serve):
    settings = {"server": {"grpc": 0, "http": 0, "workers": 2}, "thrift": {"listeners": {"address": 0}}}
    gateway = serve(settings=settings)
    os.kill(gateway.pid_of("worker-1"), signal.SIGKILL)
    gateway.wait_for_log("will be restarted")
    for _ in range(30):
        with thrift_client(thrift_addresses(gateway)[0]) as client:
            assert client.getStatus() == 2
    gateway.write_config({}, {"server": settings["server"]})
    gateway.wait_for_log('the change to "thrift" takes effect at the next start')


@pytest.mark.real
def test_the_audit_names_the_listener_the_call_and_the_user(serve, fake_metastore):
    fake_metastore.add_table("sales", "orders")
    rule = {"id": "r", "effect": "allow", "actions": ["describe", "select"], "principals": "group:sales"}
    thrift = {"unprefixed": "lake", "listeners": {"address": 0}}
    gateway = serve({"lake": fake_metastore.mount()}, {"rules": [rule]}, settings={"thrift": thrift})
    [address] = thrift_addresses(gateway)
    with thrift_client(address) as client:
        with pytest.raises(ttypes.NoSuchObjectException):
            client.get_table("sales", "orders")
        client.set_ugi("ann", ["sales"])
        assert client.get_table("sales", "orders").tableName == "orders"
    request = audit_pb2.ListDecisionsRequest(user="ann")
    record = eventually(lambda: gateway.audit.ListDecisions(request).decisions)[0]
    assert (record.caller, record.method) == (f"thrift:{address.rpartition(':')[2]}", "get_table")
