"""When dbt last wrote a model's data, and how much."""

from contextlib import suppress
from datetime import datetime

from metagate.lineage.dbt.artifacts import Artifacts
from metagate.lineage.signals import count_of
from metagate.v1.registration_pb2 import Registration


def add_build(registration: Registration, key: str, artifacts: Artifacts) -> None:
    """A view holds no data, so building one freshens nothing."""
    node, result = artifacts.nodes[key], artifacts.results.get(key)
    stores = node.resource_type in ("seed", "snapshot") or node.materialized != "view"
    if not (artifacts.has_built and stores and result and result.status == "success"):
        return
    with suppress(IndexError, ValueError, OverflowError):
        registration.write_time.FromDatetime(datetime.fromisoformat(result.timing[-1].completed_at or ""))
        rows = (result.adapter_response or {}).get("rows_affected")
        if isinstance(rows, int) and count_of(rows) is not None:
            registration.written_rows = rows
