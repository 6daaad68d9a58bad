"""What the configuration alone makes of a dataset's name."""

import pytest

from metagate.lineage.statements import Ref
from metagate.model.names import parse_name
from tests.catalog.lineage.graphs import HIVE, configured, ref

REGISTRY = {"adapter": "schema-registry", "url": "http://127.0.0.1:1"}
GLUE = {"adapter": "glue", "region": "eu-west-1", "catalog_id": "111122223333"}
MOUNTS = {
    "lake": {
        "adapter": "hive",
        "uri": "thrift://metastore:9083,thrift://127.0.0.1:9084",
        "aliases": ["hdfs://nn:8020/user/hive/warehouse", "trino://other:8080/old"],
    },
    "aws": GLUE,
    "Shop": {
        "adapter": "sql",
        "url": "postgresql://app:pw@DB/shop",
        "aliases": ["postgres://replica:6432", "food_delivery"],
    },
    "crm": {"adapter": "sql", "url": "mysql://app@db:3307/crm"},
    "gcp": {"adapter": "dataplex", "project": "acme", "locations": ["eu"]},
    "bus": REGISTRY,
}


@pytest.fixture(scope="module")
def names():
    return configured(MOUNTS, {"hive.": "LAKE", "bus.": "crm", "hms.": "lake", "hms.aws__": "aws"})


@pytest.mark.parametrize(
    ("dataset", "name"),
    [
        ("LAKE.Sales.Orders", "lake.sales.orders"),
        ("hive://metastore:9083 Sales.Orders", "lake.sales.orders"),
        ("thrift://METASTORE sales.orders", "lake.sales.orders"),
        ("hive://localhost:9084 sales.orders", "lake.sales.orders"),
        ("hdfs://nn/user/hive/warehouse sales.orders", "lake.sales.orders"),
        ("arn:aws:glue:eu-west-1:111122223333 table/raw/2024.01", 'aws.raw."2024.01"'),
        ("awsathena://athena.eu-west-1.amazonaws.com AwsDataCatalog.raw.clicks", "aws.raw.clicks"),
        ("postgres://db:5432 shop.public.Orders", "Shop.public.Orders"),
        ("postgresql://app:pw@db shop.public.a\\.b", 'Shop.public."a.b"'),
        ("postgres://db:5432/shop public.orders", "Shop.public.orders"),
        ("jdbc:postgresql://db/shop?password=pw public.orders", "Shop.public.orders"),
        ("postgres://replica:6432 shop.public.orders", "Shop.public.orders"),
        ("food_delivery public.orders", "Shop.public.orders"),
        ("food_delivery shop.public.orders", "Shop.public.orders"),
        ("mysql://db:3307 crm.people", "crm.crm.people"),
        ("bigquery acme.finance.ledger", "gcp.finance.ledger"),
        ("kafka://a:9092,b:9092 shop.orders", 'bus.default."shop.orders"'),
        ("trino://any:8080 shop.public.orders", "Shop.public.orders"),
        ('trino://production hive.sales."a.b"', 'lake.sales."a.b"'),
        ("trino://any:8080 bus.crm.people", "crm.crm.people"),
        ("trino://any:8080 hms.aws__raw.clicks", "aws.raw.clicks"),
        ("trino://any:8080 hms.sales.orders", "lake.sales.orders"),
        ("trino://other:8080 old.sales.orders", "lake.sales.orders"),
    ],
)
def test_a_dataset_of_a_mounted_system_is_the_mounts_asset(names, dataset, name):
    assert names.of_dataset(ref(dataset)) == name


@pytest.mark.parametrize(
    ("dataset", "name"),
    [
        ("hive://other sales.orders", 'hive://other:9083."sales.orders"'),
        ("hive://metastore:9083 sales..orders", '"hive://metastore:9083"."sales..orders"'),
        ("postgres://db:5432 hr.public.pay", 'postgres://db:5432."hr.public.pay"'),
        ("postgres://ann:secret@replica:6432 hr.public.pay", 'postgres://replica:6432."hr.public.pay"'),
        ("arn:aws:glue:eu-west-1:9 table/raw/a", "arn:aws:glue:eu-west-1:9.table/raw/a"),
        ("bigquery acme2.a.b", 'bigquery."acme2.a.b"'),
        ("trino://any:8080 old.a.b", 'trino://any:8080."old.a.b"'),
        ("hdfs://nn:8020 /user/hive/warehouse/t", "hdfs://nn./user/hive/warehouse/t"),
        ("s3a://Bucket /a//b/", "s3://bucket.a/b"),
        ("s3n://bucket/a b/day=1/hour=2/*.parquet", "s3://bucket.a/b"),
        ("s3://bucket env=prod/b", "s3://bucket.env=prod/b"),
        ("s3://bucket /", "s3://bucket./"),
        ("file /tmp/a/", "file./tmp/a"),
        ("file:///tmp a", "file./tmp/a"),
        ("file: /tmp/a", "file./tmp/a"),
    ],
)
def test_any_other_is_external_under_one_spelling(names, dataset, name):
    assert parse_name(names.of_dataset(ref(dataset))) == ("external", *parse_name(name))


def test_a_topic_is_not_guessed_between_two_registries_and_brokers_can_be_named():
    topic = ref("kafka://eu:9092 orders")
    assert configured({"a": REGISTRY, "b": REGISTRY}).mounted(topic) is None
    names = configured({"a": REGISTRY | {"aliases": ["kafka://us"]}, "b": REGISTRY})
    assert names.mounted(topic) == "b.default.orders"
    assert names.mounted(ref("kafka://x:1,us:9092 orders")) == "a.default.orders"


def test_a_stated_alias_wins_over_an_adapters():
    names = configured({"a": HIVE, "b": HIVE | {"aliases": "hive://metastore"}})
    assert names.mounted(ref("hive://metastore:9083 s.t")) == "b.s.t"


def test_a_glue_mount_without_an_account_takes_any_in_its_region():
    names = configured({"aws": {"adapter": "glue", "region": "eu-west-1"}})
    assert names.mounted(ref("arn:aws:glue:eu-west-1:9 table/a/b")) == "aws.a.b"
    assert names.mounted(ref("arn:aws:glue:us-east-1:9 table/a/b")) is None


@pytest.mark.parametrize("namespace", ["", "hive://metastore", "s3://b", '"' * 9_000], ids=len)
@pytest.mark.parametrize("name", ["", "a\x00.b", '"' * 9_000, "a." * 99 + "a", "a\n.b\\"], ids=len)
def test_whatever_an_event_holds_gives_a_name_that_can_be_read(names, namespace, name):
    assert parse_name(names.of_job(Ref(namespace, name)))[0] == "jobs"
    assert parse_name(names.of_dataset(Ref(namespace, name)))[0] in ("external", "lake")


def test_only_what_bears_on_names_changes_the_fingerprint():
    plain = configured({"lake": HIVE}).fingerprint
    assert configured({"lake": HIVE | {"ttl": "1h"}}).fingerprint == plain
    assert configured({"lake": HIVE | {"aliases": "x"}}).fingerprint != plain
    assert configured({"lake": HIVE | {"case": "sensitive"}}).fingerprint != plain


def test_jobs_and_external_datasets_make_way_for_mounts_of_those_names():
    names = configured({"Jobs": GLUE, "jobs_": REGISTRY, "external": REGISTRY})
    assert names.of_job(Ref("etl", "daily")) == "jobs__.etl.daily"
    assert names.of_job(Ref("metagate", "jobs.metagate.daily")) == "jobs__.metagate.daily"
    assert names.of_dataset(Ref("db", "orders")) == "external_.db.orders"
    assert names.of_dataset(Ref("trino://any", "jobs.etl.daily")) == "Jobs.etl.daily"
