"""A stand-in for AWS Glue: moto, on loopback, in a thread of this process."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product
from typing import Any

_TABLES = {
    ("web", "page_views"): {
        "viewed_at": "timestamp",
        "customer_id": "bigint",
        "url": "string",
        "device": "struct<os:string,browser:string>",
    },
    ("web", "signups"): {"signed_up_at": "timestamp", "contact_email": "string", "topics": "array<string>"},
    ("hr", "salaries"): {"employee_id": "bigint", "work_email": "string", "salary": "decimal(12,2)"},
    ("sales", "orders"): {
        "order_id": "bigint",
        "email": "string",
        "country": "string",
        "amount": "decimal(12,2)",
        "placed_at": "timestamp",
    },
    ("marts", "daily_revenue"): {"day": "date", "country": "string", "revenue": "double", "buyers": "bigint"},
    ("marts", "customer_value"): {"contact": "string", "lifetime_value": "double"},
}
_PARTITION_KEYS = {"year": "int", "region": "string"}


def _leave_aws_alone() -> None:
    """Keep this process and its children away from the user's AWS account and from metadata addresses."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "MOTO_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="demo",
        AWS_SECRET_ACCESS_KEY="demo",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        no_proxy="127.0.0.1",
    )


@contextmanager
def seeded_glue() -> Iterator[str]:
    """Run the stand-in, and give its URL."""
    _leave_aws_alone()
    # Imported late: they take seconds, and must not see the environment as it was.
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        url = "http://{}:{}".format(*server.get_host_and_port())
        with closing(boto3.client("glue", region_name="eu-west-1", endpoint_url=url)) as glue:
            _seed(glue)
        yield url
    finally:
        server.stop()


def _seed(glue: Any) -> None:
    for database in {database for database, _ in _TABLES}:
        glue.create_database(DatabaseInput={"Name": database})
    for (database, table), columns in _TABLES.items():
        location, partitioned = f"s3://example-lake/{database}/{table}", database == "web"
        glue.create_table(
            DatabaseName=database,
            TableInput={
                "Name": table,
                "TableType": "EXTERNAL_TABLE",
                "PartitionKeys": _fields(_PARTITION_KEYS if partitioned else {}),
                "StorageDescriptor": _parquet(location, columns),
            },
        )
        if not partitioned:
            continue
        partitions = [
            {
                "Values": [year, region],
                "StorageDescriptor": _parquet(f"{location}/year={year}/region={region}", columns),
            }
            for year, region in product(["2024", "2025"], ["EU", "US"])
        ]
        glue.batch_create_partition(DatabaseName=database, TableName=table, PartitionInputList=partitions)


def _fields(types: dict[str, str]) -> list[dict[str, str]]:
    return [{"Name": name, "Type": type_} for name, type_ in types.items()]


def _parquet(location: str, columns: dict[str, str]) -> dict[str, Any]:
    package = "org.apache.hadoop.hive.ql.io.parquet"
    return {
        "Columns": _fields(columns),
        "Location": location,
        "InputFormat": f"{package}.MapredParquetInputFormat",
        "OutputFormat": f"{package}.MapredParquetOutputFormat",
        "SerdeInfo": {"SerializationLibrary": f"{package}.serde.ParquetHiveSerDe"},
    }
