"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import snapshot_pb2 as api


class Snapshots:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_snapshot(self, request: api.GetSnapshotRequest, caller: Caller) -> api.GetSnapshotResponse:
        raise Unimplemented("PLACEHOLDER")

    async def reconcile_checks(
        self, request: api.ReconcileChecksRequest, caller: Caller
    ) -> api.ReconcileChecksResponse:
        raise Unimplemented("PLACEHOLDER")

    async def list_offline_checks(
        self, request: api.ListOfflineChecksRequest, caller: Caller
    ) -> api.ListOfflineChecksResponse:
        raise Unimplemented("PLACEHOLDER")
