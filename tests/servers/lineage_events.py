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
