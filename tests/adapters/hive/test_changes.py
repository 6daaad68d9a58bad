"""The change feed, against the fake metastore and then the real one."""

import base64
import gzip
import json
import tracemalloc

import pytest

from metagate.adapters import Change, ChangePage, SourceRefused
from metagate.v1.catalog_pb2 import GetAssetRequest
from tests.servers.hive_fake import EVENT_TIME
from tests.servers.processes import eventually

GZIP = "gzip(json-2.0)"
UNKNOWN = ("unknown", (), None)


def summary(page):
    return [(change.kind, change.path, change.old_path) for change in page.changes]


def alter_message(before, after):
    def table(database, name):
        return json.dumps({"1": {"str": name}, "2": {"str": database}})

    return json.dumps({"tableObjBeforeJson": table(*before), "tableObjAfterJson": table(*after)})


def zipped(text):
    return base64.b64encode(gzip.compress(text.encode(), 1)).decode()


@pytest.fixture
def fake(fake_metastore):
    return fake_metastore


@pytest.fixture
def lake(fake, mount_hive):
    return mount_hive(fake.uri)


def test_the_feed_starts_now_and_a_cursor_holds_in_another_process(fake, lake, mount_hive):
    fake.add_table("sales", "old")
    start = lake.changes()
    assert not start.changes
    fake.add_table("sales", "new")
    page = mount_hive(fake.uri).changes(start.cursor)
    assert page.changes == [Change("created", ("sales", "new"), time=EVENT_TIME)]
    assert lake.changes(page.cursor) == ChangePage([], page.cursor)


@pytest.mark.parametrize(
    ("event", "changes"),
    [
        (("CREATE_DATABASE", "Sales"), [("created", ("sales",), None)]),
        (("ALTER_DATABASE", "sales"), [("altered", ("sales",), None)]),
        (("DROP_DATABASE", "sales"), [("dropped", ("sales",), None)]),
        (("DROP_TABLE", "sales", "Orders"), [("dropped", ("sales", "orders"), None)]),
        *(
            ((name, "sales", "orders"), [("altered", ("sales", "orders"), None)])
            for name in ("ADD_PARTITION", "ALTER_PARTITION", "DROP_PARTITION", "INSERT", "NOT_INVENTED_YET")
        ),
        (("CREATE_FUNCTION", "sales"), []),
        (("OPEN_TXN",), []),
        (("DROP_TABLE", "sales"), [UNKNOWN]),
    ],
)
def test_each_event_names_what_it_changed(fake, lake, event, changes):
    fake.add_event(*event)
    page = lake.changes("0")
    assert (summary(page), page.cursor) == (changes, "1")


@pytest.mark.parametrize(("message_format", "encode"), [(None, str), ("json-0.2", str), (GZIP, zipped)])
def test_a_rename_gives_both_names_in_every_message_format(fake, lake, message_format, encode):
    for after in [("Sales", "ORDERS"), ("archive", "größe")]:
        fake.add_event(
            "ALTER_TABLE", *after, encode(alter_message(("sales", "orders"), after)), message_format
        )
    assert summary(lake.changes("0")) == [
        ("altered", ("sales", "orders"), None),
        ("renamed", ("archive", "größe"), ("sales", "orders")),
    ]


@pytest.mark.parametrize("message_format", ["json-0.2", GZIP])
@pytest.mark.parametrize(
    "message",
    [None, "{", "[]", "[" * 100_000, '{"db": "sales"}', alter_message((1, 2), (3, 4)), zipped("{}")[:12]],
    ids=["none", "malformed", "list", "deep", "no tables", "numbers", "cut short"],
)
def test_an_alteration_that_cannot_be_read_may_have_been_any_rename(fake, lake, message, message_format):
    fake.add_event("ALTER_TABLE", "sales", "orders", message, message_format)
    fake.add_event("CREATE_DATABASE", "staff")
    assert summary(lake.changes("0")) == [UNKNOWN, ("created", ("staff",), None)]


def test_a_message_that_inflates_without_end_takes_little_memory(fake, lake):
    fake.add_event("ALTER_TABLE", "sales", "orders", zipped(" " * 2**26), GZIP)
    tracemalloc.start()
    try:
        assert summary(lake.changes("0")) == [UNKNOWN]
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("kept", "kinds"),
    [
        ([], ["unknown"]),
        ([2], ["unknown", "created"]),
        ([0, 2], ["created", "unknown", "created"]),
    ],
)
def test_events_trimmed_from_the_log_are_an_unknown_change(fake, lake, kept, kinds):
    for name in "abc":
        fake.add_table("sales", name)
    fake.events = [fake.events[position] for position in kept]
    page = lake.changes("0")
    assert ([change.kind for change in page.changes], page.cursor) == (kinds, "3")


@pytest.mark.parametrize("cursor", ["500", "not a number"])
def test_ids_that_went_backwards_are_an_unknown_change_and_the_feed_goes_on(fake, lake, cursor):
    fake.add_table("sales", "restored")
    page = lake.changes(cursor)
    assert summary(page) == [UNKNOWN]
    fake.add_table("sales", "later")
    assert summary(lake.changes(page.cursor)) == [("created", ("sales", "later"), None)]


def test_events_that_cannot_be_fetched_do_not_stop_the_feed(fake, lake):
    fake.add_table("sales", "orders")
    fake.lacks = {"get_next_notification"}
    page = lake.changes("0")
    assert (summary(page), page.cursor) == ([UNKNOWN], "1")


def test_a_full_batch_says_that_there_is_more(fake, lake):
    for number in range(150):
        fake.add_table("sales", f"table{number}")
    first = lake.changes("0")
    second = lake.changes(first.cursor)
    assert [(len(page.changes), page.more) for page in (first, second)] == [(100, True), (50, False)]


def test_a_metastore_that_withholds_its_log_still_serves_tables(fake, lake):
    fake.add_table("sales", "orders")
    fake.lacks = {"get_current_notificationEventId"}
    with pytest.raises(SourceRefused):
        lake.changes()
    assert lake.asset("sales.orders").kind == "table"


@pytest.mark.real
def test_hives_own_messages_are_read(metastore, mount_hive):
    from hmsclient.genthrift.hive_metastore.ttypes import Database, Partition

    lake = mount_hive(metastore.uri)
    cursor = lake.changes().cursor
    metastore.add_table("feed", "before", partition_keys=[("day", "string")])
    with metastore.client() as client:
        table = client.get_table("feed", "before")
        table.parameters["comment"] = "Altered"
        client.alter_table("feed", "before", table)
        table.tableName = "after"
        client.alter_table("feed", "before", table)
        table.sd.location = None
        client.add_partitions([Partition(["monday"], "feed", "after", sd=table.sd)])
        client.drop_table("feed", "after", True)
        client.create_database(Database("brief"))
        client.drop_database("brief", True, False)
    assert summary(lake.changes(cursor)) == [
        ("created", ("feed",), None),
        ("created", ("feed", "before"), None),
        ("altered", ("feed", "before"), None),
        ("renamed", ("feed", "after"), ("feed", "before")),
        ("altered", ("feed", "after"), None),
        ("dropped", ("feed", "after"), None),
        ("created", ("brief",), None),
        ("dropped", ("brief",), None),
    ]


@pytest.mark.real
def test_a_metastore_without_a_listener_has_a_quiet_feed(metastore, mount_hive):
    lake = mount_hive(metastore.uri)
    cursor = lake.changes().cursor
    (metastore.folder / "no-listener").touch()
    try:
        metastore.add_table("quiet", "unannounced")
    finally:
        (metastore.folder / "no-listener").unlink()
    assert lake.changes(cursor) == ChangePage([], cursor)


@pytest.mark.real
def test_an_altered_table_shows_through_a_gateway_long_before_its_ttl(metastore, serve):
    from hmsclient.genthrift.hive_metastore.ttypes import FieldSchema

    metastore.add_table("live", "orders")
    policy = {"rules": [{"id": "read", "effect": "allow", "actions": "select", "principals": "*"}]}
    mount = {**metastore.mount(), "ttl": "1h"}
    gateway = serve({"lake": mount, "unwatched": {**mount, "watch": "off"}}, policy)

    def columns(mount="lake"):
        request = GetAssetRequest(name=f"{mount}.live.orders", principal={"user": "ada"})
        return [column.name for column in gateway.catalog.GetAsset(request).asset.columns]

    def add_column(name):
        with metastore.client() as client:
            table = client.get_table("live", "orders")
            table.sd.cols.append(FieldSchema(name, "string"))
            client.alter_table("live", "orders", table)

    assert columns() == columns("unwatched") == ["id"]
    # Twice, because the start of the feed refreshes everything once.
    for name in ("email", "phone"):
        add_column(name)
        eventually(lambda name=name: name in columns())
    assert columns("unwatched") == ["id"]
