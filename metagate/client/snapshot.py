"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import snapshot_pb2 as api


def get_snapshot(*, timeout: float | None = None) -> Call[api.GetSnapshotResponse]:
    """PLACEHOLDER"""
    return Call("GetSnapshot", api.GetSnapshotRequest(), timeout)


def reconcile_checks(*, timeout: float | None = None) -> Call[api.ReconcileChecksResponse]:
    """PLACEHOLDER"""
    return Call("ReconcileChecks", api.ReconcileChecksRequest(), timeout)


def list_offline_checks(*, timeout: float | None = None) -> Call[api.ListOfflineChecksResponse]:
    """PLACEHOLDER"""
    return Call("ListOfflineChecks", api.ListOfflineChecksRequest(), timeout)
