"""Pages, links, schema references and partition expressions, against the fake."""

import pytest

from metagate.adapters import Call, NotFound, PartitionQuery, SourceRefused, Unavailable
from metagate.formats.partition_filter import read_partition_filter
from tests.servers.glue_fake import ACCOUNT, Fault

OTHER = "444455556666"
KEYS = {"Region": "string", "year": "int32", "at": "timestamp", "rate": "decimal(5,2)", "a b": "string"}


def with_column(name):
    return {"StorageDescriptor": {"Columns": [{"Name": name, "Type": "int"}]}}


@pytest.fixture
def adapter(fake_glue, glue_adapter):
    return glue_adapter(fake_glue.url)


def names(adapter, *path):
    return [child.name for child in adapter.list_children(path, Call(30)).children]


def get(adapter, *path):
    return adapter.get_asset(path, Call(30))


def partitions(adapter, text, token=""):
    query = PartitionQuery(list(KEYS), read_partition_filter(text, KEYS), 5000, token)
    return adapter.list_partitions(("db", "t"), query, Call(30))


def add_partitioned(fake, **place):
    keys = [{"Name": name.lower(), "Type": text.replace("32", "")} for name, text in KEYS.items()]
    fake.add_table("db", "t", PartitionKeys=keys, **place)


def test_every_page_of_databases_and_tables_is_read(fake_glue, adapter):
    for index in range(250):
        fake_glue.add_database(f"d{index}")
        fake_glue.add_table("d0", f"t{index}")
    assert names(adapter) == [f"d{index}" for index in range(250)]
    assert names(adapter, "d0") == [f"t{index}" for index in range(250)]


def test_short_empty_and_overlapping_pages_and_bad_tables_do_not_end_a_listing(fake_glue, adapter):
    fake_glue.add_database("db")
    bad = [
        None,
        {},
        {"TableType": "X"},
        {"Name": "b", "CreateTime": 1e15, "Parameters": {"presto_view": None}},
    ]
    fake_glue.script["GetTables"] += [
        {"TableList": [{"Name": "a"}], "NextToken": "1"},
        {"TableList": [], "NextToken": "2"},
        {"NextToken": "3"},
        {"TableList": [{"Name": "a"}, *bad, {"Name": "c"}], "NextToken": ""},
    ]
    assert names(adapter, "db") == ["a", "b", "c"]


def test_a_token_that_comes_round_again_fails_the_listing(fake_glue, adapter):
    fake_glue.script["GetDatabases"] += [{"DatabaseList": [], "NextToken": token} for token in "abab"]
    with pytest.raises(Unavailable, match="repeated a page"):
        names(adapter)
    assert len(fake_glue.requests) == 3


def test_catalog_ids_keep_the_same_names_apart(fake_glue, glue_adapter):
    catalogs = [ACCOUNT, OTHER, f"{OTHER}:s3tablescatalog/bucket"]
    for catalog in catalogs:
        fake_glue.add_table("db", "t", catalog, **with_column(catalog))
    for catalog in catalogs:
        assert get(glue_adapter(fake_glue.url, catalog_id=catalog), "db", "t").columns[0].name == catalog
    assert len(fake_glue.sent("GetTable")) == len(catalogs)


def test_a_table_link_is_followed_across_accounts_regions_and_further_links(fake_glue, adapter):
    far = {"account": OTHER, "region": "us-east-2"}
    target = {"CatalogId": OTHER, "Region": "us-east-2", "DatabaseName": "alias", "Name": "next"}
    fake_glue.add_table("db", "link", TargetTable=target)
    fake_glue.add_database("alias", **far, TargetDatabase={"DatabaseName": "real"})
    fake_glue.add_table("real", "next", **far, TargetTable={"DatabaseName": "real", "Name": "t"})
    fake_glue.add_table("real", "t", **far, **with_column("theirs"))
    fake_glue.add_table("real", "t", **with_column("ours"))
    assert get(adapter, "db", "link").columns[0].name == "theirs"


def test_a_database_link_shows_its_targets_tables_and_partitions(fake_glue, adapter):
    fake_glue.add_database(
        "db", TargetDatabase={"CatalogId": OTHER, "DatabaseName": "db", "Region": "us-east-2"}
    )
    add_partitioned(fake_glue, account=OTHER, region="us-east-2")
    fake_glue.script["GetPartitions"].append({"Partitions": [{"Values": ["EU"]}]})
    assert names(adapter, "db") == ["t"]
    assert len(partitions(adapter, "region = 'EU'").partitions) == 1
    (request,) = fake_glue.sent("GetPartitions")
    assert (request.region, request.arguments["CatalogId"]) == ("us-east-2", OTHER)
    with pytest.raises(NotFound):
        get(adapter, "db", "absent")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ({"DatabaseName": "gone"}, "does not exist"),
        ({"CatalogId": OTHER}, "denied access"),
        ({"CatalogId": ACCOUNT}, "circle"),
        ({"Region": "no region"}, "not an AWS region"),
    ],
)
def test_a_link_that_cannot_be_followed_is_neither_absent_nor_empty(fake_glue, adapter, target, words):
    fake_glue.forbidden_accounts.add(OTHER)
    fake_glue.add_table("db", "link", TargetTable={"DatabaseName": "db", "Name": "link"} | target)
    fake_glue.add_database("alias", TargetDatabase={"DatabaseName": "alias"} | target)
    assert (names(adapter), names(adapter, "db")) == (["db", "alias"], ["link"])
    for asset, kind in [(get(adapter, "db", "link"), "table"), (get(adapter, "alias"), "namespace")]:
        assert asset.kind == kind
        assert words in asset.warnings[0]
    with pytest.raises(SourceRefused, match=words):
        names(adapter, "alias")
    with pytest.raises(SourceRefused, match=words):
        get(adapter, "alias", "t")


def test_an_outage_behind_a_link_is_an_error_so_that_the_last_good_answer_is_kept(fake_glue, adapter):
    fake_glue.add_table("db", "link", TargetTable={"DatabaseName": "db", "Name": "t"})
    fake_glue.script["GetTable"] += [None, *[Fault("InternalServiceException", 500)] * 3]
    with pytest.raises(Unavailable, match="InternalService"):
        get(adapter, "db", "link")


def test_a_registry_schema_that_cannot_be_used_gives_a_warning(fake_glue, adapter):
    reference = {"SchemaId": {"RegistryName": "r", "SchemaName": "s"}}
    fake_glue.add_table("db", "t", StorageDescriptor={"SchemaReference": reference})
    avro = {
        "DataFormat": "AVRO",
        "SchemaDefinition": '{"type":"record","fields":[{"name":"a","type":"int"}]}',
    }
    for step, words in [
        (Fault("AccessDeniedException"), "glue:GetSchemaVersion"),
        (Fault("EntityNotFoundException"), "does not exist"),
        ({"DataFormat": "PROTOBUF", "SchemaDefinition": "message A {}"}, "only Avro"),
        (avro | {"SchemaArn": f"arn:aws:glue:eu-west-1:{OTHER}:schema/r/s"}, "another account"),
    ]:
        fake_glue.script["GetSchemaVersion"].append(step)
        asset = get(adapter, "db", "t")
        assert not asset.columns
        assert words in asset.warnings[0]


def test_glue_is_sent_as_much_of_a_filter_as_it_reads_safely(fake_glue, adapter):
    add_partitioned(fake_glue)
    for text, expected in {
        "region = 'EU' AND year >= 2e3": "region = 'EU' AND year >= 2000",
        "region IN ('EU', 'US')": "region IN ('EU', 'US')",
        "year <> 1 AND (rate < -1.5 OR year = 2)": "year <> 1 AND (rate < -1.5 OR year = 2)",
        "at < '2024-01-31 12:00'": "at < '2024-01-31 12:00:00'",
        "year = 1 AND region = 'x'' OR ''1''=''1'": "year = 1",
        "year = 1 AND region = 'x\\' AND \"a b\" = 'c'": "year = 1",
        "year = 1 OR region = 'it''s'": None,
        "year < 1.5": None,
        f"year IN ({', '.join(map(str, range(1000)))}) AND region = 'EU'": "region = 'EU'",
    }.items():
        fake_glue.script["GetPartitions"].append({"Partitions": []})
        partitions(adapter, text)
        assert fake_glue.requests[-1].arguments.get("Expression") == expected
    assert fake_glue.requests[-1].arguments["MaxResults"] == 1000


def test_a_filter_that_glue_refuses_is_applied_here_on_every_page(fake_glue, adapter):
    add_partitioned(fake_glue)
    page = {"Partitions": [{"Values": ["EU"]}, {"Values": ["US"]}, {}], "NextToken": "more"}
    fake_glue.script["GetPartitions"] += [
        Fault("InvalidInputException"),
        page,
        {"Partitions": page["Partitions"]},
    ]
    first = partitions(adapter, "region = 'EU'")
    second = partitions(adapter, "region = 'EU'", first.next_page_token)
    assert [partition.values for partition in (*first.partitions, *second.partitions)] == [["EU"], ["EU"]]
    sent = [
        (r.arguments.get("Expression"), r.arguments.get("NextToken")) for r in fake_glue.sent("GetPartitions")
    ]
    assert sent == [("region = 'EU'", None), (None, None), (None, "more")]
    assert not second.next_page_token


def test_a_partition_page_that_points_at_itself_is_an_error(fake_glue, adapter):
    add_partitioned(fake_glue)
    fake_glue.script["GetPartitions"] += [{"Partitions": [], "NextToken": "same"}] * 2
    token = partitions(adapter, "year = 1").next_page_token
    with pytest.raises(Unavailable, match="repeated a page"):
        partitions(adapter, "year = 1", token)


@pytest.mark.parametrize(
    ("listing", "error"),
    [
        (Fault("EntityNotFoundException"), Unavailable),
        (None, NotFound),
        (Fault("AccessDeniedException"), NotFound),
    ],
)
def test_a_name_is_not_called_absent_when_its_whole_catalog_is(fake_glue, glue_adapter, listing, error):
    adapter = glue_adapter(fake_glue.url, catalog_id=OTHER)
    for ask in (
        lambda: adapter.get_asset(("d",), Call(30)),
        lambda: adapter.get_asset(("d", "t"), Call(30)),
        lambda: names(adapter, "d"),
        lambda: names(adapter, "d", "t"),
        lambda: adapter.list_partitions(("d", "t"), PartitionQuery(["day"], None, 10, ""), Call(30)),
    ):
        fake_glue.script["GetDatabases"].append(listing)
        with pytest.raises(error, match="no such catalog" if error is Unavailable else "no such name"):
            ask()
