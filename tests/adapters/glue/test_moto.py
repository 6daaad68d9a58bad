import json
from contextlib import closing

import boto3
import pytest

from metagate.adapters import Call, NotFound, PartitionQuery
from metagate.formats.partition_filter import read_partition_filter
from tests.servers.glue import glue_client

KEYS = {"region": "string", "year": "int", "day": "date", "live": "boolean"}
PARTITIONS = [
    ["EU", "2023", "2023-05-01", "true"],
    ["EU", "2024", "2024-05-01", "false"],
    ["US", "2024", "2024-06-01", "true"],
    ["O'Hare", "999", "2024-07-01", "true"],
    ["back\\", "2025", "2025-01-01", "false"],
]


def table(name, **columns):
    return {
        "Name": name,
        "StorageDescriptor": {"Columns": [{"Name": n, "Type": t} for n, t in columns.items()]},
    }


@pytest.fixture(scope="module")
def seed(moto_url):
    with closing(glue_client(moto_url)) as client:
        client.create_database(
            DatabaseInput={"Name": "glue_shop", "Description": "Shop", "LocationUri": "s3://s"}
        )
        keys = [{"Name": name, "Type": text} for name, text in KEYS.items()]
        orders = table("orders", id="bigint") | {"PartitionKeys": keys, "Description": "All orders"}
        client.create_table(DatabaseName="glue_shop", TableInput=orders)
        client.batch_create_partition(
            DatabaseName="glue_shop",
            TableName="orders",
            PartitionInputList=[
                {"Values": values, "StorageDescriptor": {"Location": f"s3://s/{index}"}}
                for index, values in enumerate(PARTITIONS)
            ],
        )
        yield client


@pytest.fixture
def adapter(seed, moto_url, glue_adapter):
    # Asked for the tags of something that has none, moto fails.
    return glue_adapter(moto_url, lake_formation_tags=False)


def test_databases_and_tables_are_listed_and_described(adapter):
    call = Call(30)
    assert ("glue_shop", "namespace") in adapter.list_children((), call).children
    assert ("orders", "table") in adapter.list_children(("glue_shop",), call).children
    assert not adapter.list_children(("glue_shop", "orders"), call).children
    database = adapter.get_asset(("glue_shop",), call)
    assert (database.kind, database.comment, database.location) == ("namespace", "Shop", "s3://s")
    orders = adapter.get_asset(("glue_shop", "orders"), call)
    assert (orders.comment, orders.partition_keys) == ("All orders", list(KEYS))


def test_a_name_that_is_absent_or_impossible_is_not_found(adapter):
    for path in [
        ("glue_none",),
        ("glue_none", "t"),
        ("glue_shop", "t"),
        ("glue_shop", "orders", "id"),
        ("x" * 256,),
    ]:
        for method in (adapter.get_asset, adapter.list_children):
            with pytest.raises(NotFound):
                method(path, Call(30))


def test_partitions_are_filtered_and_paged(adapter):
    path = ("glue_shop", "orders")
    types = {column.name: column.type for column in adapter.get_asset(path, Call(30)).columns}
    for text, expected in {
        "": [0, 1, 2, 3, 4],
        "year >= 2024": [1, 2, 4],
        "year < 2023.5": [0, 3],
        "region IN ('EU', 'US') AND NOT year = 2023": [1, 2],
        "day BETWEEN '2024-05-01' AND '2024-06-30' OR year = 999": [1, 2, 3],
        "live = true AND year = 2024": [2],
        "region = 'O''Hare' OR region = 'back\\'": [3, 4],
        "region = 'x'' OR region <> ''x'": [],
    }.items():
        condition = read_partition_filter(text, types) if text else None
        found, token = [], ""
        for _ in PARTITIONS:
            page = adapter.list_partitions(path, PartitionQuery(list(KEYS), condition, 2, token), Call(30))
            assert len(page.partitions) <= 2
            found += [(list(partition.values), partition.location) for partition in page.partitions]
            if not (token := page.next_page_token):
                break
        assert found == [(PARTITIONS[index], f"s3://s/{index}") for index in expected], text


def test_a_schema_reference_is_followed_into_the_registry(seed, adapter):
    schema = {"type": "record", "name": "Click", "fields": [{"name": "url", "type": "string"}]}
    seed.create_registry(RegistryName="glue_shop")
    created = seed.create_schema(
        RegistryId={"RegistryName": "glue_shop"},
        SchemaName="click",
        DataFormat="AVRO",
        Compatibility="NONE",
        SchemaDefinition=json.dumps(schema),
    )
    for name, reference in {
        "by_name": {
            "SchemaId": {"RegistryName": "glue_shop", "SchemaName": "click"},
            "SchemaVersionNumber": 1,
        },
        "by_arn": {"SchemaId": {"SchemaArn": created["SchemaArn"]}},
        "by_version": {"SchemaVersionId": created["SchemaVersionId"]},
    }.items():
        stream = {"Name": name, "StorageDescriptor": {"SchemaReference": reference}}
        seed.create_table(DatabaseName="glue_shop", TableInput=stream)
        asset = adapter.get_asset(("glue_shop", name), Call(30))
        assert [(column.name, column.type) for column in asset.columns] == [("url", "string")], name
        assert not asset.warnings
        assert not asset.properties


def test_two_accounts_with_the_same_table_names_stay_apart(moto_url, glue_adapter):
    adapters = {}
    for account in ("111100001111", "222200002222"):
        role = f"arn:aws:iam::{account}:role/metagate"
        with closing(boto3.client("sts", region_name="eu-west-1", endpoint_url=moto_url)) as sts:
            keys = sts.assume_role(RoleArn=role, RoleSessionName="seed")["Credentials"]
        credentials = {
            "aws_access_key_id": keys["AccessKeyId"],
            "aws_secret_access_key": keys["SecretAccessKey"],
        }
        with closing(glue_client(moto_url, **credentials)) as client:
            client.create_database(DatabaseInput={"Name": "glue_twin"})
            client.create_table(DatabaseName="glue_twin", TableInput=table("t", **{f"c{account}": "int"}))
        adapters[account] = glue_adapter(moto_url, role_arn=role, lake_formation_tags=False)
    for account, adapter in adapters.items():
        assert adapter.get_asset(("glue_twin", "t"), Call(30)).columns[0].name == f"c{account}"


def test_database_and_table_tags_are_read_from_lake_formation(seed, moto_url, glue_adapter):
    adapter = glue_adapter(moto_url)
    seed.create_database(DatabaseInput={"Name": "glue_tagged"})
    seed.create_table(DatabaseName="glue_tagged", TableInput=table("t", id="int"))
    with closing(boto3.client("lakeformation", region_name="eu-west-1", endpoint_url=moto_url)) as lake:
        lake.create_lf_tag(TagKey="Level", TagValues=["Low", "High"])
        for resource, value in [
            ({"Database": {"Name": "glue_tagged"}}, "Low"),
            ({"Table": {"DatabaseName": "glue_tagged", "Name": "t"}}, "High"),
        ]:
            lake.add_lf_tags_to_resource(
                Resource=resource, LFTags=[{"TagKey": "Level", "TagValues": [value]}]
            )
    assert adapter.get_asset(("glue_tagged",), Call(30)).tags == ["level.low"]
    assert adapter.get_asset(("glue_tagged", "t"), Call(30)).tags == ["level.high"]


def test_an_emulators_endpoint_serves_storage_too(seed, adapter, delta_bucket):
    delta_bucket.add_table("t")
    delta = {
        "Name": "delta",
        "Parameters": {"spark.sql.sources.provider": "delta"},
        "StorageDescriptor": {"Location": f"{delta_bucket.root}/t"},
    }
    seed.create_table(DatabaseName="glue_shop", TableInput=delta)
    asset = adapter.get_asset(("glue_shop", "delta"), Call(60))
    assert ([column.name for column in asset.columns], asset.warnings) == (["id", "email"], [])
