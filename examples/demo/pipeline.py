"""A pipeline from a topic to dashboards, told to the server as deploys, Spark and CI would tell it."""

import json
import subprocess
import sys
import time
import urllib.request
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from examples.demo.server import Server
from metagate.client import Client

TOPIC, ORDERS, MART = "kafka.orders", "aws.sales.orders", "aws.marts.customer_value"

_PATIENCE_SECONDS = 30
_SOURCE = {"namespace": "metagate", "name": TOPIC}
# Each column of the table, the topic's field behind it, and how OpenLineage names that step.
_LANDED = {
    "order_id": ("order_id", "IDENTITY"),
    "email": ("email", "IDENTITY"),
    "country": ("country", "IDENTITY"),
    "amount": ("amount_cents", "TRANSFORMATION"),
    "placed_at": ("placed_at", "IDENTITY"),
}
_CHECKS = [
    {"assertion": "unique", "column": "order_id", "success": True},
    {"assertion": "not_null", "column": "country", "success": False},
]


def seed_pipeline(server: Server, folder: Path) -> None:
    """An edited file may be refused. The command says so, and the demo goes on."""
    for arguments in (
        ["crawl"],
        ["register", folder / "deploy.yaml", "--prune"],
        ["ingest", "sql", folder / "marts.sql", "--mount", "aws"],
    ):
        command = [sys.executable, "-m", "metagate", *map(str, arguments), "--address", server.grpc_address]
        subprocess.run(command, check=False, stdout=subprocess.DEVNULL)
    request = urllib.request.Request(
        f"http://{server.http_address}/api/v1/lineage",
        json.dumps(_spark_event()).encode(),
        {"Content-Type": "application/json"},
    )
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=10).close()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with Client(server.grpc_address) as client:
        while not _has_arrived(client) and time.monotonic() < deadline:
            time.sleep(0.1)


def _spark_event() -> dict[str, Any]:
    fields = {
        column: {
            "inputFields": [
                _SOURCE | {"field": field, "transformations": [{"type": "DIRECT", "subtype": step}]}
            ]
        }
        for column, (field, step) in _LANDED.items()
    }
    return {
        "eventType": "COMPLETE",
        "eventTime": datetime.now(UTC).isoformat(),
        "run": {"runId": str(uuid.uuid4())},
        "job": {
            "namespace": "spark",
            "name": "land_orders",
            "facets": {"ownership": {"owners": [{"name": "group:data-platform"}]}},
        },
        "inputs": [_SOURCE],
        # Spark knows the table only as a path. The crawl knows that path as a Glue table's location.
        "outputs": [
            {
                "namespace": "s3://example-lake",
                "name": "sales/orders",
                "facets": {
                    "columnLineage": {"fields": fields},
                    "dataQualityAssertions": {"assertions": _CHECKS},
                },
                "outputFacets": {"outputStatistics": {"rowCount": 18_420}},
            }
        ],
    }


def _has_arrived(client: Client) -> bool:
    origins = {
        tag.origin for column in client.get_asset(MART).asset.columns for tag in column.propagated_tags
    }
    return bool(origins) and any(one.name == ORDERS for one in client.get_impact(TOPIC).affected)
