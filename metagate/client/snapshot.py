"""The arguments and results of the RPCs for checking changes while Metagate is down."""

from collections.abc import Iterable

from metagate.client.described import Call, PagedCall, several
from metagate.v1 import snapshot_pb2 as api
from metagate.v1.model_pb2 import Principal


def get_snapshot(
    names: Iterable[str] = (),
    *,
    principal: Principal | None = None,
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[api.GetSnapshotResponse, api.SnapshotAsset]:
    """What a check needs of each asset at and below these names, or of all. The pages also have `gaps`."""
    request = api.GetSnapshotRequest(names=several(names), principal=principal, page_size=page_size)
    return PagedCall("GetSnapshot", request, timeout, lambda page: page.assets)


def reconcile_checks(
    records: Iterable[api.CheckRecord], *, principal: Principal | None = None, timeout: float | None = None
) -> Call[list[api.OfflineCheck]]:
    """Have checks that were made offline judged again and kept. A repeat changes nothing."""
    request = api.ReconcileChecksRequest(records=records, principal=principal)
    return Call("ReconcileChecks", request, timeout, lambda reply: list(reply.checks))


def list_offline_checks(
    name: str = "", *, principal: Principal | None = None, page_size: int = 0, timeout: float | None = None
) -> PagedCall[api.ListOfflineChecksResponse, api.OfflineCheck]:
    """The reconciled checks at and below a name, the latest first, each with both verdicts."""
    request = api.ListOfflineChecksRequest(name=name, principal=principal, page_size=page_size)
    return PagedCall("ListOfflineChecks", request, timeout, lambda page: page.checks)
