import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import grpc
import pytest
from pydantic import ValidationError

from examples.demo.google import PROJECT, TAXONOMY, field, seeded_google
from metagate.adapters import Call, NotFound, SourceRefused, Unavailable
from metagate.adapters.google.config import GoogleConfig
from metagate.adapters.testing.broken_servers import FAULTS, broken_server
from metagate.model.errors import Cancelled
from tests.servers.google import google_adapter

Code = grpc.StatusCode
ORDERS = f"/bigquery/v2/projects/{PROJECT}/datasets/sales/tables/orders"


@pytest.fixture(params=["dataplex", "datacatalog"])
def fake(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def mount():
    with ExitStack() as stack:
        yield lambda fake, **options: stack.enter_context(closing(google_adapter(fake.mount() | options)))


def get(adapter, *path):
    return adapter.get_asset(path, Call(30))


def children(adapter, *path):
    return dict(adapter.list_children(path, Call(30)).children)


def failing(code, details="secret words"):
    return lambda request, context: context.abort(code, details)


def test_datasets_and_custom_groups_of_one_name_stay_apart(fake, mount):
    fake.add_table("sales", "orders", [field("a")])
    fake.add_table("sales_2", "other", [field("a")])
    fake.add_entry("sales", "orders", [field("b")])
    fake.add_entry("sales", "orders", [field("c")], location="eu")
    adapter = mount(fake)
    assert children(adapter) == dict.fromkeys(["sales", "sales_2", "sales@us", "sales@eu"], "namespace")
    for namespace, column in [("sales", "a"), ("sales@us", "b"), ("sales@eu", "c")]:
        assert children(adapter, namespace) == {"orders": "table"}
        assert get(adapter, namespace, "orders").columns[0].name == column


@pytest.mark.parametrize(
    "path",
    [("far",), ("far", "orders"), ("far@asia",), ("@bigquery@us",), ("sales/tables/orders",), ("sales@eu",)],
)
def test_other_locations_and_other_spellings_are_absent(fake, mount, path):
    fake.add_table("sales", "orders", [field("a")])
    fake.add_table("far", "orders", [field("a")], location="asia")
    fake.add_entry("far", "orders", [field("a")], location="asia")
    with pytest.raises(NotFound):
        get(mount(fake), *path)


def test_a_dataset_that_ignores_case_still_has_one_spelling(fake, mount):
    fake.add_table("sales", "orders", [field("a")])
    fake.methods["LookupEntry"] = lambda *_: list(fake.entries.values())[-1]
    with pytest.raises(NotFound):
        get(mount(fake, policy_tags=False), "sales", "ORDERS")


def test_bigquery_types_are_read_with_their_nesting(fake, mount):
    types = {
        "INTEGER": "int64",
        "INT64": "int64",
        "FLOAT": "float64",
        "DOUBLE": "float64",
        "NUMERIC": "decimal",
        "NUMERIC(10, 2)": "decimal(10,2)",
        "BIGNUMERIC": "decimal",
        "BOOL": "boolean",
        "BYTES": "binary",
        "DATETIME": "timestamp",
        "TIMESTAMP": "timestamptz",
        "TIME": "time",
        "GEOGRAPHY": "geography",
        "JSON": "json",
        "RANGE": "unknown",
    }
    parts = [field("sku"), field("größe", "INTEGER", mode="REPEATED")]
    lines = field("lines", "RECORD", mode="REPEATED", fields=parts, description="What was bought")
    scalars = [field(f"c{n}", native, mode="REQUIRED") for n, native in enumerate(types)]
    fake.add_table("sales", "orders", [*scalars, lines])
    *columns, nested = get(mount(fake), "sales", "orders").columns
    assert {column.native_type: column.type for column in columns} == types
    assert not any(column.nullable for column in columns)
    assert nested.type == 'list<struct<sku string,"größe" list<int64>>>'
    assert nested.native_type == "ARRAY<STRUCT<sku STRING, größe ARRAY<INTEGER>>>"
    assert (nested.comment, nested.nullable) == ("What was bought", True)


def test_a_view_has_its_kind_and_query(fake, mount):
    fake.add_table("sales", "recent", [field("a")], view_sql="SELECT a FROM t")
    adapter = mount(fake)
    view = get(adapter, "sales", "recent")
    assert children(adapter, "sales") == {"recent": "view"}
    assert (view.kind, view.view_sql) == ("view", "SELECT a FROM t")


def test_policy_tags_are_given_by_name_and_id_on_the_top_column(fake, mount):
    home = field("home", "RECORD", fields=[field("street", policy_tag="3")])
    fake.add_table("sales", "orders", [field("id"), field("contact", policy_tag="1"), home])
    first = fake.documents[f"/v1/{TAXONOMY}/policyTags"]
    fake.documents[f"/v1/{TAXONOMY}/policyTags#more"] = {"policyTags": [first["policyTags"].pop()]}
    first["nextPageToken"] = "more"
    asset = get(mount(fake), "sales", "orders")
    assert [list(column.tags) for column in asset.columns] == [
        [],
        ["pii.email", "policy_tag.100.1"],
        ["pii.home_address.street", "policy_tag.100.3"],
    ]
    assert not asset.warnings


def test_a_protected_column_that_the_catalog_lacks_is_added(fake, mount):
    fake.add_table("sales", "orders", [field("id")])
    fake.add_to_bigquery("sales", "orders", [field("ID", policy_tag="2"), field("new", policy_tag="1")], "")
    columns = get(mount(fake), "sales", "orders").columns
    assert {column.name: column.tags[0] for column in columns} == {
        "id": "pii.home_address",
        "new": "pii.email",
    }


def test_a_forbidden_taxonomy_leaves_ids_and_a_warning(dataplex, mount):
    dataplex.add_table("sales", "orders", [field("contact", policy_tag="1")])
    dataplex.documents[f"/v1/{TAXONOMY}"] = {"error": {"code": 403}}
    asset = get(mount(dataplex), "sales", "orders")
    assert (asset.columns[0].tags, asset.tags_unread) == (["policy_tag.100.1"], True)
    assert "roles/datacatalog.viewer" in asset.warnings[0]


@pytest.mark.parametrize(
    ("path", "document", "words"),
    [
        (ORDERS, {"error": {"code": 403}}, "bigquery.metadataViewer"),
        (ORDERS, {"error": {"code": 401}}, "credentials"),
        (ORDERS, {}, "bigquery_endpoint"),
        (f"/v1/{TAXONOMY}", {"error": {"code": 503}}, "503"),
        (f"/v1/{TAXONOMY}", {"error": {"code": 403, "message": "Quota exceeded"}}, "403"),
    ],
)
def test_a_table_is_not_served_without_its_policy_tags(dataplex, mount, path, document, words):
    dataplex.add_table("sales", "orders", [field("contact", policy_tag="1")])
    dataplex.documents[path] = document
    with pytest.raises(Unavailable, match=words):
        get(mount(dataplex), "sales", "orders")
    assert not get(mount(dataplex, policy_tags=False), "sales", "orders").columns[0].tags


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_bigquery_is_unavailable(dataplex, mount, fault):
    dataplex.add_table("sales", "orders", [field("a")])
    with broken_server(fault) as server, pytest.raises(Unavailable):
        mount(dataplex, bigquery_endpoint=f"127.0.0.1:{server.port}").get_asset(
            ("sales", "orders"), Call(0.3 if fault in ("hangs", "drips") else 30)
        )


def test_cancelling_ends_a_wait_for_bigquery(dataplex, mount):
    dataplex.add_table("sales", "orders", [field("a")])
    with ThreadPoolExecutor(1) as pool, broken_server("hangs") as server:
        adapter, call = mount(dataplex, bigquery_endpoint=f"127.0.0.1:{server.port}"), Call(60)
        outcome = pool.submit(adapter.get_asset, ("sales", "orders"), call)
        assert server.asked.wait(15)
        call.cancel()
        assert isinstance(outcome.exception(15), Cancelled)


def test_the_deadline_and_a_cancellation_reach_the_server(fake, mount):
    asked, ended, seen = threading.Event(), threading.Event(), {}

    def hang(request, context):
        seen.update(context.invocation_metadata(), seconds=context.time_remaining())
        context.add_callback(ended.set)
        asked.set()
        ended.wait(30)
        return {}

    fake.methods["GetEntryGroup"] = hang
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(mount(fake).get_asset, ("mysql@eu",), call := Call(60))
        assert asked.wait(15)
        call.cancel()
        assert ended.wait(15)
        assert isinstance(outcome.exception(15), Cancelled)
    assert seen["seconds"] < 120
    assert seen["x-goog-request-params"] == f"name=projects/{PROJECT}/locations/eu/entryGroups/mysql"
    assert "authorization" not in seen


def test_data_catalog_tags_are_given_on_the_table_and_its_columns(datacatalog, mount):
    entry = datacatalog.add_table("sales", "orders", [field("Home", "RECORD", fields=[field("street")])])
    template = f"projects/{PROJECT}/locations/us/tagTemplates/governance"
    facts = {
        "has_pii": {"bool_value": True},
        "public": {"bool_value": False},
        "notes": {"string_value": "words " * 20},
    }
    datacatalog.tags[entry] = [
        {"template": template, "fields": facts},
        {"template": template, "column": "dropped", "fields": facts},
        {"template": template, "fields": {"tier": {"enum_value": {"display_name": "Top secret, *"}}}},
        {"template": template, "column": "home.street", "fields": {"class": {"string_value": "ADDRESS"}}},
    ]
    asset = get(mount(datacatalog), "sales", "orders")
    assert asset.tags == ["governance.has_pii", "governance.notes", "governance.tier.top_secret"]
    assert asset.columns[0].tags == ["governance.class.address"]


def test_a_search_that_missed_a_location_is_partial_and_proves_nothing_absent(datacatalog, mount):
    datacatalog.add_table("sales", "orders", [field("a")])
    datacatalog.unreachable = ["eu"]
    adapter = mount(datacatalog)
    listing = adapter.list_children((), Call(30))
    assert (listing.children, listing.gaps) == (
        [("sales", "namespace")],
        ["Google could not reach the location eu"],
    )
    with pytest.raises(Unavailable):
        get(adapter, "finance")


def test_dataplex_reports_unreachable_locations_as_gaps(dataplex, mount):
    dataplex.methods["ListEntryGroups"] = lambda *_: {"unreachable_locations": ["eu"]}
    assert mount(dataplex).list_children((), Call(30)).gaps == ["Google could not reach the location eu"]


def test_one_location_that_is_down_costs_only_its_own_names(dataplex, mount):
    dataplex.add_table("sales", "orders", [field("a")], location="eu")
    for name, method in list(dataplex.methods.items()):
        dataplex.methods[name] = lambda request, context, method=method: (
            failing(Code.UNAVAILABLE) if "/locations/us" in str(request) else method
        )(request, context)
    adapter = mount(dataplex)
    listing = adapter.list_children((), Call(30))
    assert listing.children == [("sales", "namespace")]
    assert [gap.partition(":")[0] for gap in listing.gaps] == ["location us"]
    assert get(adapter, "sales", "orders").kind == "table"
    with pytest.raises(Unavailable):
        get(adapter, "finance")


def test_a_forbidden_table_that_is_listed_is_refused_and_not_absent(fake, mount):
    fake.add_table("sales", "orders", [field("a")])
    look_up = fake.methods["LookupEntry"]
    fake.methods["LookupEntry"] = lambda request, context: (
        failing(Code.PERMISSION_DENIED) if "/tables/" in str(request) else look_up
    )(request, context)
    with pytest.raises(SourceRefused, match="roles/"):
        get(mount(fake), "sales", "orders")


@pytest.mark.parametrize(
    ("code", "details", "words"),
    [
        (Code.UNAUTHENTICATED, "secret", "rejected the credentials"),
        (Code.PERMISSION_DENIED, "secret", "grant roles/"),
        (Code.PERMISSION_DENIED, "API has not been used in secret or it is disabled.", "enable it"),
        (Code.RESOURCE_EXHAUSTED, "secret", "quota"),
        (Code.NOT_FOUND, "secret", "check project and locations"),
        (Code.INVALID_ARGUMENT, "secret", "INVALID_ARGUMENT"),
        (Code.UNIMPLEMENTED, "secret", "UNIMPLEMENTED"),
    ],
)
def test_a_failure_is_explained_and_data_catalogs_points_to_dataplex(fake, mount, code, details, words):
    fake.methods.update(dict.fromkeys(fake.methods, failing(code, details)))
    with pytest.raises(Unavailable, match=words) as raised:
        children(mount(fake))
    assert "secret" not in str(raised.value)
    assert ("use the dataplex adapter" in str(raised.value)) == (fake.adapter == "datacatalog")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"next_page_token": "again"}, "repeated a page"),
        (b"\xff\xff\xff", "could not answer"),
        ({"entry_groups": [{"name": "nonsense"}]}, "check endpoint"),
    ],
)
def test_a_bad_reply_is_unavailable(fake, mount, reply, words):
    fake.methods["ListEntryGroups"] = lambda *_: reply
    with pytest.raises(Unavailable, match=words):
        children(mount(fake))


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_an_oversized_reply_is_unavailable(dataplex, mount, compression):
    def reply(request, context):
        context.set_compression(compression)
        return {"description": "x" * 17 * 2**20}

    dataplex.methods["GetEntryGroup"] = reply
    with pytest.raises(Unavailable, match="larger than 16 MiB"):
        get(mount(dataplex), "mysql@us")


def test_either_key_of_the_schema_aspect_is_read_and_its_absence_is_told(dataplex, mount):
    dataplex.add_entry("mysql", "db/tables/t", [field("a", "mediumblob", metadataType="BYTES")])
    [aspects] = [entry["aspects"] for entry in dataplex.entries.values()]
    adapter = mount(dataplex)
    aspects["dataplex-types.global.schema"] = aspects.pop("655216118709.global.schema")
    assert get(adapter, "mysql@us", "db/tables/t").columns[0].type == "binary"
    aspects["dataplex-types.global.schema"] = {"data": {"fields": "none"}}
    with pytest.raises(SourceRefused, match="schema aspect"):
        get(adapter, "mysql@us", "db/tables/t")
    aspects.clear()
    assert "no schema aspect" in get(adapter, "mysql@us", "db/tables/t").warnings[0]


@pytest.mark.skipif(not os.environ.get("METAGATE_CORPUS"), reason="METAGATE_CORPUS is not set")
def test_every_column_in_googles_sample_entries_has_a_type(dataplex, mount):
    expected = {}
    for file in Path(os.environ["METAGATE_CORPUS"], "dataplex").glob("*.jsonl"):
        for line in filter(str.strip, file.read_text().splitlines()):
            entry = json.loads(line)["entry"]
            group, _, entry_id = entry["name"].partition("/entryGroups/")[2].partition("/entries/")
            name = f"{dataplex.add_group(group)}/entries/{entry_id}"
            aspects = {key: {"data": aspect["data"]} for key, aspect in entry["aspects"].items()}
            dataplex.entries[name] = {"name": name, "entry_type": entry["entryType"], "aspects": aspects}
            schema = aspects.get("dataplex-types.global.schema", {}).get("data", {})
            expected[f"{group}@us", entry_id] = [each["name"] for each in schema.get("fields", [])]
    assert any(expected.values())
    adapter = mount(dataplex)
    for path, names in expected.items():
        asset = get(adapter, *path)
        assert [column.name for column in asset.columns if column.type != "unknown"] == names
        assert (asset.kind != "entry") == bool(names)


def test_the_demos_stand_in_has_a_tagged_email_column():
    with seeded_google() as address:
        options = {"project": PROJECT, "locations": ["US", "eu"], "endpoint": address, "plaintext": True}
        with closing(google_adapter({"adapter": "dataplex", **options})) as adapter:
            assert set(children(adapter)) == {"marketing", "finance"}
            assert "pii.email" in get(adapter, "marketing", "subscribers").columns[1].tags


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"project": 123456789}, "not its number"),
        ({"locations": []}, "list the locations"),
        ({"locations": "us/../eu"}, "list the locations"),
        ({"endpoint": "https://localhost"}, "host:443"),
        ({"plaintext": True}, "add endpoint"),
        ({"plaintext": True, "endpoint": "localhost:1", "credentials_file": "a"}, "never sent in plaintext"),
    ],
)
def test_wrong_options_are_explained(options, words):
    with pytest.raises(ValidationError, match=words):
        GoogleConfig.model_validate({"project": "example.com:shop", "locations": "us"} | options)
