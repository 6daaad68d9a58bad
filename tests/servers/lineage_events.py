"""OpenLineage events, and what a gateway makes of them."""

import json
import uuid
from datetime import UTC, datetime

from tests.servers.processes import eventually
from tests.servers.stores import call

JSON = {"Content-Type": "application/json"}
BEGINNING = datetime(2024, 5, 1, tzinfo=UTC).timestamp()


def dataset(name, namespace="db", **facets):
    return {"namespace": namespace, "name": name, "facets": facets}


def source(name, field, *transformations, namespace="db"):
    return {"namespace": namespace, "name": name, "field": field, "transformations": list(transformations)}


def step(kind="DIRECT", subtype="IDENTITY", masking=False):
    return {"type": kind, "subtype": subtype, "masking": masking}


def by_column(**sources):
    return {"fields": {name: {"inputFields": some} for name, some in sources.items()}}


def event(job, inputs=(), outputs=(), kind="COMPLETE", run=None, at=0, **facets):
    """A dataset may be given by its name alone. `at` is in seconds."""
    return {
        "eventType": kind,
        "eventTime": datetime.fromtimestamp(BEGINNING + at, UTC).isoformat(),
        "run": {"runId": run or str(uuid.uuid4())},
        "job": {"namespace": "etl", "name": job, "facets": facets},
        "inputs": [dataset(one) if isinstance(one, str) else one for one in inputs],
        "outputs": [dataset(one) if isinstance(one, str) else one for one in outputs],
    }


def push(gateway, body, path="/api/v1/lineage", headers=None):
    """Gives the status and the reply."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    status, reply = gateway.request(path, data, JSON | (headers or {}))
    return status, json.loads(reply)


def ask(gateway, method, body=None, headers=None):
    if not headers:
        return call(gateway, method, body)
    status, reply = gateway.post(method, body or {}, headers)
    assert status == 200, reply
    return reply


def backlog(gateway, headers=None):
    return int(ask(gateway, "IngestionService/GetBacklog", headers=headers).get("events", 0))


def drained(gateway, headers=None):
    eventually(lambda: backlog(gateway, headers) == 0, 120)


def ingest(gateway, *events):
    status, reply = push(gateway, list(events), "/api/v1/lineage/batch")
    assert (status, reply["failed_events"]) == (200, [])
    drained(gateway)


def affected(gateway, name, column="", headers=None, **options):
    """By name, with their columns. None for a name that is not known."""
    body = {"name": name, "column": column, **options}
    status, reply = gateway.post("LineageService/GetImpact", body, headers)
    assert status in (200, 404), reply
    return (
        {one["name"]: one.get("columns", []) for one in reply.get("affected", [])} if status == 200 else None
    )


def trino_event(source, target, sql="", update="CREATE TABLE", second=0):
    """The column `x` of one table in `lake.s` feeds `y` of another, and `day` is read too."""
    table = {"catalog": "lake", "schema": "s", "table": source}
    column = {"columnName": "y", "columnType": "integer", "sourceColumns": [table | {"columnName": "x"}]}
    used = table | {"columns": [{"column": "x"}, {"column": "day"}], "directlyReferenced": True}
    return {
        "metadata": {"query": sql, "queryState": "FINISHED", "updateType": update, "tables": [used]},
        "context": {"environment": "test", "catalog": "lake", "schema": "s"},
        "ioMetadata": {
            "output": {"catalogName": "lake", "schema": "s", "table": target, "columns": [column]}
        },
        "endTime": f"2024-05-01T00:00:{second:02}.000Z",
    }


def emit_with_stock_client(transport, name):
    """A run that copies `email` of `name` into `who` of its mart, a job event and a dataset event."""
    from openlineage.client import OpenLineageClient
    from openlineage.client import event_v2 as stock
    from openlineage.client.facet_v2 import column_lineage_dataset as columns

    client, now = OpenLineageClient(transport=transport), datetime.now(UTC).isoformat()
    run, job = stock.Run(str(uuid.uuid4())), stock.Job("etl", name)
    field = columns.InputField("db", name, "email", [columns.Transformation("DIRECT", "IDENTITY")])
    facet = columns.ColumnLineageDatasetFacet({"who": columns.Fields([field])})
    inputs, outputs = (
        [stock.InputDataset("db", name)],
        [stock.OutputDataset("db", f"{name}_mart", facets={"columnLineage": facet})],
    )
    client.emit(
        stock.RunEvent(eventType=stock.RunState.START, eventTime=now, run=run, job=job, inputs=inputs)
    )
    client.emit(
        stock.RunEvent(eventType=stock.RunState.COMPLETE, eventTime=now, run=run, job=job, outputs=outputs)
    )
    client.emit(
        stock.JobEvent(
            eventTime=now,
            job=stock.Job("etl", f"{name}_declared"),
            inputs=[stock.InputDataset("db", f"{name}_mart")],
        )
    )
    client.emit(stock.DatasetEvent(eventTime=now, dataset=stock.StaticDataset("db", f"{name}_alone")))
