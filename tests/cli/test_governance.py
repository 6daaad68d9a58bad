"""The commands that write and audit, against a real server with TLS and tokens."""

import hashlib

import pytest

from tests.client.shop import CUSTOMERS, POLICY, shop_mount
from tests.servers.certificates import Authority
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

ORDERS = "shop.main.orders"


def token(name):
    return f"metagate_{name:0<64}"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory, authority):
    issued = authority.issue("server")
    tls = {"certificate": str(issued.pem), "key": str(issued.key)}
    tokens = [
        {
            "name": name,
            "sha256": hashlib.sha256(token(name).encode()).hexdigest(),
            "role": role,
            "groups": groups,
        }
        for name, role, groups in [("admin", "administrator", []), ("analyst", "reader", ["analysts"])]
    ]
    settings = {"server": {"grpc": 0, "http": 0, "tls": tls}, "auth": {"tokens": tokens}}
    return serve_for_module({"shop": shop_mount(tmp_path_factory)}, POLICY, settings=settings)


@pytest.fixture(autouse=True)
def _connection(metagate, gateway, authority, monkeypatch):
    monkeypatch.setenv("METAGATE_ADDRESS", gateway.address)
    monkeypatch.setenv("METAGATE_CA_FILE", str(authority.pem))
    monkeypatch.setenv("METAGATE_TOKEN", token("admin"))


def test_a_wrong_token_is_not_a_denial(metagate, monkeypatch):
    monkeypatch.setenv("METAGATE_TOKEN", token("stranger"))
    shown = metagate("decide", CUSTOMERS)
    assert (shown.code, shown.out) == (6, "")
    assert token("stranger") not in shown.err


def test_without_a_principal_the_caller_is_asked_about(metagate, monkeypatch):
    monkeypatch.setenv("METAGATE_TOKEN", token("analyst"))
    assert metagate("decide", CUSTOMERS, "--column", "id").code == 0
    assert metagate("decide", CUSTOMERS, "--column", "card").code == 1
    assert metagate("tag", "add", CUSTOMERS, "mine").code == 1


def test_a_tag_is_enforced_until_it_is_removed(metagate):
    def masked(written):
        assert (written.code, written.err) == (0, "")
        arguments = "--group", "analysts", "--column", "region", "--min-revision", written.json["revision"]
        return "masks" in metagate("decide", CUSTOMERS, *arguments, "--json").json["decision"]

    assert masked(metagate("tag", "add", CUSTOMERS, "pii", "other", "--column", "region", "--json"))
    assert not masked(metagate("tag", "remove", CUSTOMERS, "pii", "--column", "region", "--json"))


@pytest.mark.parametrize(
    ("arguments", "warning"),
    [
        ("tag add shop gold", None),
        ("tag add shop.main gold", None),
        ("tag add shop.main.custmers gold", "shop.main.custmers was not found"),
        ("tag add shop.mian gold", "shop.mian was not found"),
        (f"annotate {CUSTOMERS} --column emial --description text", "has no column 'emial'"),
    ],
)
def test_a_misspelt_name_is_pointed_out(metagate, arguments, warning):
    shown = metagate(*arguments.split())
    assert shown.code == 0
    assert warning in shown.err if warning else shown.err == ""


def test_annotations_are_set_shown_and_cleared(metagate):
    assert metagate("annotate", ORDERS).lines == [f"nothing is set on {ORDERS}"]
    fields = "--owner", "group:sales", "--on-call", "sales-pager", "--certification", "certified"
    version = metagate("annotate", ORDERS, *fields, "--expect-version", 0, "--json").json["version"]
    metagate("annotate", ORDERS, "--column", "id", "--description", "the key")
    facts = {"owner group:sales", "on call sales-pager", "certification certified"}
    assert facts | {f"version {version}", "author admin"} <= set(metagate("annotate", ORDERS).lines)
    shown = metagate("show", ORDERS)
    assert facts <= set(shown.lines)
    assert "the key" in shown.out
    assert metagate("annotate", ORDERS, "--on-call", "", "--expect-version", 0).code == 7
    assert metagate("annotate", ORDERS, "--on-call", "", "--expect-version", version).code == 0
    assert "sales-pager" not in metagate("show", ORDERS).out


def test_a_rule_is_put_edited_rolled_back_and_deleted(metagate, tmp_path):
    file = tmp_path / "rule.yaml"
    file.write_text(
        "{id: guest, effect: allow, actions: select, principals: 'user:guest', expires: 2100-01-01T00:00Z}"
    )
    first = metagate("rule", "put", file, "--json").json["revision"]
    assert f"guest allow select * user:guest api {first} admin" in metagate("rule", "list").lines
    file.write_text(metagate("rule", "show", "guest").out.replace("user:guest", "user:other"))
    assert metagate("rule", "put", file, "--expect-version", first).code == 0
    assert metagate("rule", "put", file, "--expect-version", first).code == 7
    assert metagate("decide", ORDERS, "--user", "guest").code == 1
    assert metagate("policy", "rollback", first, "--expect-version", first).code == 7
    assert "with 1 change" in metagate("policy", "rollback", first).out
    assert metagate("decide", ORDERS, "--user", "guest").code == 0
    assert metagate("rule", "delete", "guest").code == 0
    assert metagate("rule", "show", "guest").code == 3


def test_audit_shows_writes_and_decisions(metagate):
    name = "shop.main.salaries"
    revision = metagate("invalidate", name, "--json").json["revision"]
    metagate("decide", name, "--user", "stranger")
    eventually(lambda: metagate("audit", "--outcome", "denied", "--user", "stranger").out)
    shown = metagate("audit", "--resource", name, "--since", "1h")
    assert any(f"{revision} admin invalidate {name}" in line for line in shown.lines)
    assert f"admin stranger select {name} denied" in shown.lines[-1]
    assert metagate("audit", "--until", "1h", "--json").json == {}
