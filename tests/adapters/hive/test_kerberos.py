"""Kerberos: its options, then a real KDC and the real metastore behind Java's GSSAPI server."""

import os
import select
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from metagate.adapters import Call, Unavailable
from metagate.model.errors import Cancelled
from tests.servers.hive import PROTECTIONS
from tests.servers.hive_fake import LoopbackServer
from tests.servers.kerberos import REALM
from tests.servers.processes import eventually

real = pytest.mark.real


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keytab": __file__}, "needs the principal"),
        ({"keytab": "absent.keytab", "principal": "reader"}, "there is no file"),
        ({"service_principal": "hive"}, "like hive/_HOST@EXAMPLE.COM"),
        ({"protection": "auth-con"}, 'did you mean "auth-conf"'),
        ("maybe", "expected true, false, or a mapping with service_principal"),
        (True, r"pip install 'metagate\[kerberos\]'"),
    ],
)
def test_wrong_options_and_a_missing_extra_say_what_to_do(mount_hive, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "gssapi", None)
    with pytest.raises(ValidationError, match=message):
        mount_hive("thrift://127.0.0.1", kerberos=options)


class Relay(LoopbackServer):
    """Stands between the adapter and a port, to see, spoil or cut what passes."""

    def __init__(self, port):
        self.port, self.replies, self.spoiling = port, b"", False
        super().__init__(self._relay)

    def _relay(self, client):
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(65_536):
                if ready is client:
                    server.sendall(data)
                    continue
                self.replies += data
                spoil = self.spoiling and b"default" in data
                client.sendall(data.replace(b"default", b"forgery") if spoil else data)


@pytest.fixture
def realm(kdc, monkeypatch):
    for name, value in kdc.environment.items():
        monkeypatch.setenv(name, value)
    return kdc


@pytest.fixture(scope="module")
def reader_keytab(kdc):
    return kdc.add_principal("reader")


@pytest.fixture
def login(realm, reader_keytab):
    return {"principal": "reader", "keytab": reader_keytab}


@pytest.fixture
def relay(kerberized):
    server = Relay(kerberized.ports["auth"])
    yield server
    server.stop()


@real
@pytest.mark.parametrize("protection", PROTECTIONS)
def test_every_protection_reads_the_same_and_only_one_hides_it(
    kerberized, relay, mount_hive, login, protection
):
    columns = [(f"column{number}", "string", "words " * 40) for number in range(50)]
    # Together, more than the 64 KiB that Java's SASL calls its buffer.
    for name in "abcdef":
        kerberized.add_table("guarded", name, columns)
    relay.port = kerberized.ports[protection]
    environment = dict(os.environ)
    lake = mount_hive(relay.uri, kerberos={**login, "service_principal": f"hive/_HOST@{REALM}"})
    assert lake.scan("guarded") == mount_hive(kerberized.uri).scan("guarded")
    assert len(relay.connections) == 1
    assert (b"words words" in relay.replies) == (protection != "auth-conf")
    assert dict(os.environ) == environment


@real
def test_a_reply_changed_on_its_way_is_refused(kerberized, relay, mount_hive, login):
    relay.port, relay.spoiling = kerberized.ports["auth-int"], True
    with pytest.raises(Unavailable, match="integrity check"):
        mount_hive(relay.uri, kerberos=login).children()


@real
def test_the_ticket_cache_serves_without_a_keytab(kerberized, realm, reader_keytab, mount_hive, monkeypatch):
    lake = mount_hive(kerberized.uris["auth"], kerberos=True)
    with pytest.raises(Unavailable, match="run kinit"):
        lake.children()
    monkeypatch.setenv("KRB5CCNAME", realm.kinit("reader", reader_keytab))
    assert "default" in lake.children()


@real
def test_an_expired_ticket_is_renewed_from_the_keytab(relay, realm, mount_hive, monkeypatch):
    keytab = realm.add_principal("brief", ticket_seconds=5)
    lake = mount_hive(relay.uri, kerberos={"principal": "brief", "keytab": keytab})
    assert "default" in lake.children()
    # This ticket is the younger, so once it has expired, so has the mount's.
    monkeypatch.setenv("KRB5CCNAME", realm.kinit("brief", keytab))
    without_keytab = mount_hive(relay.uri, kerberos=True)

    def expired():
        relay.drop_connections()
        try:
            without_keytab.children()
        except Unavailable as error:
            return "expired" in str(error)

    eventually(expired)
    logins = realm.logins("brief")
    assert "default" in lake.children()
    eventually(lambda: realm.logins("brief") == logins + 1)


@real
def test_each_mount_logs_in_once_with_credentials_of_its_own(kerberized, realm, mount_hive):
    keytabs = {name: realm.add_principal(name) for name in ("first", "second")}
    uri = kerberized.uris["auth-conf"]
    lakes = [mount_hive(uri, kerberos={"principal": name, "keytab": keytabs[name]}) for name in keytabs]
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(lambda lake: lake.children(), lakes * 8))
    assert [realm.logins(name) for name in keytabs] == [1, 1]
    with pytest.raises(Unavailable, match=r'"kerberos\.keytab"'):
        mount_hive(uri, kerberos={"principal": "first", "keytab": keytabs["second"]}).children()


@real
@pytest.mark.parametrize(
    ("flavour", "options", "message"),
    [
        (
            "auth",
            {"service_principal": "absent/_HOST"},
            r"absent/127\.0\.0\.1.*not found in Kerberos database",
        ),
        ("auth", {"service_principal": f"krbtgt/{REALM}"}, "refused the Kerberos ticket"),
        ("auth-int", {"protection": "auth-conf"}, "does not offer the protection auth-conf"),
        ("sasl", {}, "does not offer Kerberos"),
        ("plain", {}, '"kerberos" match'),
    ],
)
def test_options_that_do_not_fit_are_pointed_at(kerberized, mount_hive, login, flavour, options, message):
    with pytest.raises(Unavailable, match=message):
        mount_hive(kerberized.uris[flavour], kerberos=login | options).children()


@real
def test_a_mount_without_kerberos_is_told_of_it(kerberized, mount_hive):
    with pytest.raises(Unavailable, match='"kerberos" match'):
        mount_hive(kerberized.uris["auth"]).children()


@real
@pytest.mark.parametrize("options", [{"user": "reader", "password": "secret"}, {"transport": "framed"}])
def test_kerberos_goes_with_neither_a_password_nor_framing(realm, mount_hive, options):
    with pytest.raises(ValidationError, match=r"not both|framing"):
        mount_hive("thrift://127.0.0.1", kerberos=True, **options)


@real
def test_a_silent_kdc_holds_up_no_call(fake_metastore, realm, login, mount_hive, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("KRB5_CONFIG", str(realm.write_client_settings(tmp_path, silent.getsockname()[1])))
        lake = mount_hive(fake_metastore.uri, kerberos=login)
        call = Call(3600)
        with ThreadPoolExecutor(1) as thread:
            listing = thread.submit(lake.adapter.list_children, (), call)
            assert select.select([silent], [], [], 30)[0]
            call.cancel()
            with pytest.raises(Cancelled):
                listing.result(15)
        with pytest.raises(Unavailable, match="the KDC did not answer in time"):
            lake.children(timeout=0.3)
