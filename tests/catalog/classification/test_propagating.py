"""Tags that follow lineage, as a running server enforces and shows them."""

import sqlite3
from contextlib import closing

import pytest
from hmsclient.genthrift.hive_metastore.ttypes import MetaException

from metagate.client import Client
from metagate.model.errors import FailedPrecondition, InvalidArgument, PermissionDenied
from metagate.v1.model_pb2 import Principal
from tests.cli.conftest import metagate  # noqa: F401
from tests.servers.gateway import token_entry
from tests.servers.hive_fake import FakeMetastore
from tests.servers.lineage_events import by_column, dataset, event, ingest, source, step
from tests.servers.opa_requests import Plugin
from tests.servers.processes import eventually
from tests.servers.stores import call, listed
from tests.servers.thrift_client import thrift_addresses, thrift_client

pytestmark = pytest.mark.real

POLICY = """
propagate: [pii]
rules:
  - {id: read, effect: allow, actions: select, principals: ["group:staff", "user:mia"]}
  - {id: hide-pii, effect: mask, tag: pii, mask: hash, principals: "*"}
  - {id: by-tag, effect: allow, actions: select, tag: pii, principals: "user:pia"}
  - {id: marts, effect: allow, actions: select, resource: lake, principals: "user:max"}
  - {id: steward, effect: allow, actions: govern, resource: lake.marts, principals: "user:stu"}
  - {id: shopkeeper, effect: allow, actions: govern, resource: shop, principals: "user:sam"}
  - {id: sam-looks, effect: allow, actions: describe, resource: lake.marts, principals: "user:sam"}
  - {id: sam-is-blind, effect: deny, actions: describe, columns: upper_phone, principals: "user:sam"}
"""
ORDERS, MART = "shop.main.orders", "lake.marts.buyers"
SECRET = "secret-of-url"
ANN = Principal(user="ann", groups=["staff"])


def copying(job, origin, target, **columns):
    """Each column of the target has the origin's column and the step."""
    made = {to: [source(origin, at, how, namespace="metagate")] for to, (at, how) in columns.items()}
    return event(
        job, [dataset(origin, "metagate")], [dataset(target, "metagate", columnLineage=by_column(**made))]
    )


def masked(client, name, *columns, who=ANN):
    return [mask.column for mask in client.decide(who, "select", name, columns=columns).masks]


@pytest.fixture(scope="module")
def gateway(serve_for_module, tmp_path_factory):
    file = tmp_path_factory.mktemp("shop") / "shop.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE orders (id int, email text, phone text, card text)")
        database.execute("CREATE TABLE staff (id int, mail text)")
        database.execute(
            "CREATE VIEW teams AS SELECT id, max(mail) AS lead, count(mail) AS n FROM staff GROUP BY id"
        )
    hive = FakeMetastore()
    columns = ["contact", "emails", "hashed", "tel", "upper_phone", "paid_with"]
    hive.add_table("marts", "buyers", [(name, "string") for name in columns])
    settings = {
        "trino": {"secret_sha256": [token_entry("url")["sha256"]]},
        "thrift": {"unprefixed": "lake", "listeners": {"address": "127.0.0.1:0"}},
    }
    mounts = {
        "shop": {"adapter": "sql", "url": f"sqlite:///{file}", "crawl": "on"},
        "lake": hive.mount() | {"watch": "off"},
    }
    gateway = serve_for_module(mounts, POLICY, settings=settings)
    copy, changed = step(), step(subtype="TRANSFORMATION")
    staged = {name: (name, copy) for name in ("email", "phone", "card")}
    ingest(
        gateway,
        copying("stage", ORDERS, "staging.orders", **staged),
        copying(
            "mart",
            "staging.orders",
            MART,
            contact=("email", changed),
            emails=("email", step(subtype="AGGREGATION", masking=True)),
            hashed=("email", step(subtype="TRANSFORMATION", masking=True)),
            tel=("phone", copy),
            upper_phone=("phone", changed),
            paid_with=("card", copy),
        ),
        copying("export", MART, "lake.marts.export", pan=("paid_with", copy)),
        event("dump", [dataset(MART, "metagate")], [dataset("lake.marts.dump", "metagate")]),
    )
    yield gateway
    hive.stop()


@pytest.fixture
def client(gateway, metagate, monkeypatch):  # noqa: F811
    monkeypatch.setenv("METAGATE_ADDRESS", gateway.address)
    with Client(gateway.address) as client:
        yield client


def test_a_renamed_copy_is_masked_at_every_door_until_the_origin_loses_its_tag(gateway, client, metagate):  # noqa: F811
    columns = "contact", "emails", "hashed"
    assert masked(client, MART, *columns) == []
    client.set_tags(ORDERS, column="email", add=["pii.email"])
    eventually(lambda: masked(client, MART, *columns) == ["contact"])

    [resolved] = client.resolve(ANN, [MART])
    assert [mask.column for mask in resolved.decision.masks] == ["contact"]
    assert "sha256" in Plugin(gateway, SECRET).mask("ann staff", MART, "contact")["expression"].lower()
    with (
        thrift_client(thrift_addresses(gateway)[0], "mia") as door,
        pytest.raises(MetaException, match="has masks"),
    ):
        door.get_table("marts", "buyers")

    pia = Principal(user="pia")
    assert client.decide(pia, "select", ORDERS, columns=["email"]).allowed
    assert not client.decide(pia, "select", MART, columns=["contact"]).allowed

    for who, origin, detail in [
        (ANN, (ORDERS, "email"), f"column email of {ORDERS}"),
        (Principal(user="max"), ("", ""), "an origin that the principal may not describe"),
    ]:
        column = client.get_asset(MART, principal=who).asset.columns[0]
        assert column.tags == ["pii.email"]
        assert [(one.origin, one.origin_column) for one in column.propagated_tags] == [origin]
        traces = client.explain(who, "select", MART, columns=["contact"]).tags
        assert [(one.source, one.detail) for one in traces] == [("lineage", detail)]
    assert f"pii.email contact {ORDERS} email" in metagate("show", MART).lines

    with pytest.raises(FailedPrecondition, match="comes from lineage; stop it here"):
        client.set_tags(MART, column="contact", remove=["pii.email"])
    client.set_tags(ORDERS, column="email", remove=["pii.email"])
    eventually(lambda: masked(client, MART, *columns) == [])


def test_a_governor_stops_a_tag_at_a_column_and_resumes_it_on_the_record(gateway, client, metagate):  # noqa: F811
    def carried():
        return masked(client, MART, "paid_with") + masked(client, "lake.marts.export", "pan")

    def run(verb):
        return metagate("tag", verb, MART, "pii", "--column", "paid_with", "--user", "stu")

    client.set_tags(ORDERS, column="card", add=["pii.card"])
    eventually(lambda: carried() == ["paid_with", "pan"])
    with pytest.raises(PermissionDenied):
        client.set_tags(MART, column="paid_with", stop=["pii"], principal=ANN)

    assert run("stop").lines[0].startswith(f"stopped pii at column paid_with of {MART}")
    eventually(lambda: carried() == [])
    assert masked(client, "staging.orders", "card") == ["card"]
    assert "stopped tags pii" in metagate("annotate", MART).lines
    [write] = [
        one for one in listed(gateway, "AuditService/ListWrites", "writes") if one.get("principal") == "stu"
    ]
    assert (write["resource"], '"stopped":["pii"]' in write["edits"][0]["after"]) == (MART, True)

    assert run("resume").code == 0
    eventually(lambda: carried() == ["paid_with", "pan"])
    client.set_tags(ORDERS, column="card", remove=["pii.card"])
    eventually(lambda: carried() == [])


def test_a_dry_run_shows_the_columns_and_their_readers_and_changes_nothing(gateway, client, metagate):  # noqa: F811
    def preview(**options):
        reply = client.set_tags(ORDERS, column="phone", add=["pii.phone", "gold"], dry_run=True, **options)
        return {(one.name, one.column): list(one.readers) for one in reply.reach}, "\n".join(reply.warnings)

    for user, groups, column in [
        ("rita", ["staff"], "TEL"),
        ("other", ["staff"], "emails"),
        ("out", [], "tel"),
    ]:
        client.decide(Principal(user=user, groups=groups), "select", MART, columns=[column])
    eventually(lambda: "rita" in preview()[0][MART, "tel"])
    reach, warnings = preview()
    dumped = [("lake.marts.dump", "tel"), ("lake.marts.dump", "upper_phone")]
    assert list(reach) == [
        (ORDERS, "phone"),
        ("staging.orders", "phone"),
        (MART, "tel"),
        (MART, "upper_phone"),
        *dumped,
    ]
    assert not {"other", "out"} & set(reach[MART, "tel"])
    assert 'the tag "gold" would stay where it is put' in warnings
    assert "column lineage is missing into lake.marts.dump;" in warnings

    reach, warnings = preview(principal=Principal(user="sam"))
    assert reach == {(ORDERS, "phone"): [], (MART, "tel"): [], dumped[0]: []}
    assert "readers are shown only for what you govern" in warnings
    with pytest.raises(PermissionDenied):
        preview(principal=ANN)

    shown = metagate("tag", "add", ORDERS, "pii", "--column", "phone", "--dry-run")
    assert any(line.startswith(f"{MART} tel pii") and "rita" in line for line in shown.lines)
    assert masked(client, ORDERS, "phone") == []


def test_a_dry_run_on_a_namespace_starts_from_all_below_it(client):
    reach = client.set_tags("shop.main", add=["pii"], dry_run=True).reach
    assert {one.column for one in reach if one.name == MART} == {"contact", "tel", "upper_phone", "paid_with"}


def test_a_tag_reaches_a_crawled_view_but_not_its_count(client):
    client.set_tags("shop.main.staff", column="mail", add=["pii"])
    eventually(lambda: masked(client, "shop.main.teams", "id", "lead", "n") == ["lead"], 60)


def test_a_registered_tag_restricts_and_propagates_but_grants_nothing(gateway, client):
    raw = {
        "name": "app.raw",
        "kind": "topic",
        "declaredOwner": "group:app",
        "columns": [{"name": "ssn", "type": "string", "tags": ["pii"]}],
    }
    reads = [{"name": "app.raw", "flows": [{"source": "ssn", "target": "key"}]}]
    clean = {"name": "app.clean", "kind": "topic", "declaredOwner": "group:app"}
    assets = [{"asset": raw}, {"asset": clean, "reads": reads}]
    call(gateway, "RegistrationService/RegisterAssets", {"deploy": "app", "assets": assets})
    assert masked(client, "app.raw", "ssn") == ["ssn"]
    assert not client.decide(Principal(user="pia"), "select", "app.raw", columns=["ssn"]).allowed
    eventually(lambda: masked(client, "app.clean", "key"))
    with pytest.raises(FailedPrecondition, match="comes from a registration"):
        client.set_tags("app.raw", column="ssn", remove=["pii"])


def test_stops_and_dry_runs_that_make_no_sense_say_so(client):
    with pytest.raises(InvalidArgument, match="both stopped and resumed"):
        client.set_tags(ORDERS, stop=["pii"], resume=["PII"])
    with pytest.raises(InvalidArgument, match="a dry run takes only tags to add"):
        client.set_tags(ORDERS, remove=["pii"], dry_run=True)
    with pytest.raises(InvalidArgument, match="is not a tag"):
        client.set_tags(ORDERS, stop=["pii.*"])
    first, second = client.set_tags(ORDERS, column="id", stop=["gold"], resume=["pii"]).warnings
    assert 'does not cover the tag "gold"' in first
    assert second == 'the tag "pii" was not stopped'


def test_another_replica_takes_over_and_a_policy_without_propagate_withdraws_all(serve, postgres):
    settings = {"store": postgres.create_database()}
    first = serve({}, POLICY, settings=settings)
    ingest(first, copying("one", "x.a", "x.b", y=("x", step())))
    with Client(first.address) as client:
        client.set_tags("x.a", column="x", add=["pii"])
        eventually(lambda: masked(client, "x.b", "y"))
    second = serve({}, POLICY, settings=settings)
    first.stop()
    ingest(second, copying("two", "x.b", "x.c", z=("y", step())))
    with Client(second.address) as client:
        eventually(lambda: masked(client, "x.c", "z"), 60)
        second.write_policy(POLICY.replace("propagate: [pii]", ""))
        eventually(lambda: not masked(client, "x.b", "y") + masked(client, "x.c", "z"), 60)
