"""Options, pooling, failover and broken servers, against fakes."""

import ssl
import struct
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, NotFound, Unavailable
from metagate.model.errors import Cancelled
from tests.servers.certificates import write_certificates
from tests.servers.hive_fake import FakeMetastore, LoopbackServer
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

DATABASES = {"sales": "namespace"}
REPLY = b"\x80\x01\x00\x02\x00\x00\x00\x11get_all_databases\x00\x00\x00\x00"
LIST_OF_STRINGS = REPLY + b"\x0f\x00\x00\x0b"


@pytest.fixture
def started():
    with ExitStack() as stack:

        def start(server):
            stack.callback(server.stop)
            if isinstance(server, FakeMetastore):
                server.add_database("sales")
            return server

        yield start


@pytest.fixture
def fake(started):
    return started(FakeMetastore())


@pytest.fixture
def stopped():
    server = FakeMetastore()
    server.stop()
    return server


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    write_certificates(folder)
    return folder


@pytest.mark.parametrize(
    ("uri", "addresses"),
    [
        ("thrift://one:9084", ["one:9084"]),
        ("THRIFT://one/, thrift://two:1,", ["one:9083", "two:1"]),
        (["one:1", "thrift://[::1]:2", "one:1"], ["one:1", "[::1]:2"]),
    ],
)
def test_a_uri_is_one_a_list_or_hives_own_string(mount_hive, uri, addresses):
    assert list(map(str, mount_hive(uri).adapter.config.uri)) == addresses


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"uri": []}, "the uri is empty"),
        ({"uri": "http://one:9083"}, "write it like thrift://host:9083"),
        ({"uri": "thrift://one:99999"}, "cannot read the uri"),
        ({"uri": "thrift://one..two"}, "cannot read the uri"),
        ({"uri": "thrift://me:hunter2@one"}, 'put credentials in "user" and "password"'),
        ({"transport": "frame"}, 'did you mean "framed"'),
        ({"password": "hunter2"}, "both a user and a password"),
        ({"user": "me", "password": "hunter2", "transport": "framed"}, "does not combine"),
        ({"tls": None}, "expected true, false, or a mapping"),
        ({"tls": {"verify": False}}, 'unknown key "verify"'),
        ({"tls": {"ca_file": "nowhere.pem"}}, "there is no file"),
        ({"tls": {"ca_file": __file__}}, "must be PEM"),
        ({"tls": {"key_file": __file__}}, "key_file needs cert_file"),
    ],
)
def test_wrong_options_say_what_to_write(mount_hive, options, message):
    with pytest.raises(ValidationError, match=message) as refusal:
        mount_hive(**{"uri": "thrift://127.0.0.1", **options})
    assert "hunter2" not in str(refusal.value)


def test_one_connection_is_made_on_first_use_and_outlives_a_missing_name(fake, mount_hive):
    lake = mount_hive(fake.uri, tls="no")
    assert not fake.connections
    with pytest.raises(NotFound):
        lake.asset("sales.nope")
    assert lake.children() == DATABASES
    assert len(fake.connections) == 1


def test_threads_never_get_each_others_replies(fake, mount_hive):
    names = [f"table{number}" for number in range(100)]
    for name in names:
        fake.add_table("sales", name, [(name, "int")])
    lake = mount_hive(fake.uri)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda name: lake.asset(f"sales.{name}").columns[0].name, names)) == names
    assert len(fake.connections) <= 4


def test_a_connection_that_died_while_idle_does_not_fail_a_call(fake, mount_hive):
    lake = mount_hive(fake.uri)
    lake.children()
    fake.drop_connections()
    assert lake.children() == DATABASES
    fake.silenced.extend(fake.connections)
    assert lake.children(timeout=2) == DATABASES


def test_a_server_without_the_status_call_keeps_its_connection(fake, mount_hive):
    fake.lacks = {"getStatus"}
    lake = mount_hive(fake.uri)
    assert lake.children() == lake.children() == DATABASES
    assert len(fake.connections) == 1


@pytest.mark.parametrize("fault", ["stopped", "hung", "hung while pooled", "without its database"])
def test_a_failed_server_is_passed_over_and_then_tried_last(fake, started, mount_hive, fault):
    first = started(FakeMetastore())
    lake = mount_hive([first.uri, fake.uri])
    if fault == "hung while pooled":
        lake.children()
    if fault == "stopped":
        first.stop()
    elif fault == "without its database":
        first.failures["get_all_databases"] = "no connection"
    else:
        first.hangs = {"*"}
    assert lake.children(timeout=2) == DATABASES
    first.calls.clear()
    assert lake.children() == DATABASES
    assert not first.calls


def test_a_server_that_answers_only_pings_costs_one_call(fake, started, mount_hive):
    first = started(FakeMetastore())
    first.hangs = {"get_all_databases"}
    lake = mount_hive([first.uri, fake.uri])
    with pytest.raises(Unavailable, match="did not answer in time"):
        lake.children(timeout=1.5)
    assert lake.children() == DATABASES


def test_when_every_server_fails_each_is_named(fake, stopped, mount_hive):
    fake.hangs = {"*"}
    with pytest.raises(Unavailable, match=r"at 127.* cannot be reached \(Connection refused\); .* in time"):
        mount_hive([stopped.uri, fake.uri]).children(timeout=0.3)


@pytest.mark.parametrize("options", [{}, {"tls": True}, {"user": "me", "password": "secret"}], ids=str)
def test_cancelling_ends_a_blocked_read(started, mount_hive, options):
    received = []
    server = started(
        LoopbackServer(lambda connection: received.extend(iter(lambda: connection.recv(99), b"")))
    )
    call = Call(3600)
    with ThreadPoolExecutor(1) as thread:
        listing = thread.submit(mount_hive(server.uri, **options).adapter.list_children, (), call)
        eventually(lambda: received)
        call.cancel()
        with pytest.raises(Cancelled):
            listing.result(30)


def test_the_deadline_ends_a_reply_that_trickles(started, mount_hive):
    def trickle(connection):
        connection.sendall(LIST_OF_STRINGS + struct.pack("!ii", 1, 10**6))
        while connection.send(b"x"):
            time.sleep(0.01)

    with pytest.raises(Unavailable, match="did not answer in time"):
        mount_hive(started(LoopbackServer(trickle)).uri).children(timeout=0.2)


@pytest.mark.parametrize(
    "options", [{}, {"transport": "framed"}, {"user": "me", "password": "secret"}], ids=str
)
@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(b"", id="nothing"),
        pytest.param(b"HTTP/1.1 400 Bad Request\r\n\r\n", id="http"),
        pytest.param(b"\xff" * 64, id="noise"),
        pytest.param(LIST_OF_STRINGS + b"\x00\x00\x00\x02\x00\x00", id="truncated"),
        pytest.param(LIST_OF_STRINGS + b"\x7f\xff\xff\xff", id="huge list"),
        pytest.param(LIST_OF_STRINGS + b"\x00\x00\x00\x01\x7f\xff\xff\xff", id="huge string"),
        pytest.param(b"\x05\x7f\xff\xff\xff", id="huge handshake"),
        pytest.param(REPLY + b"\x0c\x00\x09" * 200_000, id="endless nesting"),
    ],
)
def test_garbage_is_unavailable_and_takes_little_memory(started, mount_hive, options, reply):
    server = started(LoopbackServer(lambda connection: (connection.recv(4096), connection.sendall(reply))))
    lake = mount_hive(server.uri, **options)
    tracemalloc.start()
    try:
        with pytest.raises(Unavailable, match="check that this is a Hive Metastore"):
            lake.children()
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_a_reply_without_end_is_cut_off(started, mount_hive):
    def flood(connection):
        connection.sendall(LIST_OF_STRINGS + struct.pack("!i", 10**6))
        while True:
            connection.sendall(struct.pack("!i", 2**20) + b"x" * 2**20)

    with pytest.raises(Unavailable, match="more than 128 MiB"):
        mount_hive(started(LoopbackServer(flood)).uri).children()


def test_another_thrift_service_is_named_as_such(fake, mount_hive):
    fake.lacks = {"get_all_databases", "get_table_req", "get_table"}
    with pytest.raises(Unavailable, match="another Thrift service"):
        mount_hive(fake.uri).asset("sales.orders")


def test_framing_must_match(fake, started, mount_hive):
    framed = started(FakeMetastore(framed=True))
    assert mount_hive(framed.uri, transport="Framed").children() == DATABASES
    for lake in (mount_hive(framed.uri), mount_hive(fake.uri, transport="framed")):
        with pytest.raises(Unavailable, match='"transport"'):
            lake.children()


def test_tls_checks_the_authority_and_the_host_name(started, mount_hive, certificates):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "server.pem", certificates / "server.key")

    def answer(connection):
        with context.wrap_socket(connection, server_side=True) as secure:
            secure.recv(4096)
            secure.sendall(LIST_OF_STRINGS + b"\x00\x00\x00\x01\x00\x00\x00\x05sales\x00")

    uri = started(LoopbackServer(answer)).uri
    trusting = {"ca_file": certificates / "ca.pem"}
    assert mount_hive(uri, tls=trusting).children() == DATABASES
    for lake in (mount_hive(uri, tls=True), mount_hive(uri.replace("127.0.0.1", "localhost"), tls=trusting)):
        with pytest.raises(Unavailable, match="certificate that is not trusted"):
            lake.children()
