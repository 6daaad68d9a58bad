"""The arguments and results of the catalog's and the policy's RPCs. Both clients make methods of these."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from metagate.client.described import Call, PagedCall, several, timestamp
from metagate.v1 import catalog_pb2 as catalog
from metagate.v1 import policy_pb2 as policy
from metagate.v1.model_pb2 import Partition, Principal


def list_children(
    name: str = "",
    *,
    principal: Principal | None = None,
    page_size: int = 0,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> PagedCall[catalog.ListChildrenResponse, catalog.Child]:
    """What lies directly below a name, sorted. The children of the empty name are the mounts."""
    request = catalog.ListChildrenRequest(
        name=name, principal=principal, page_size=page_size, min_revision=min_revision or 0
    )
    return PagedCall(
        "ListChildren", request, timeout, lambda page: page.children, follows_writes=min_revision is None
    )


def get_asset(
    name: str,
    *,
    as_of: datetime | None = None,
    principal: Principal | None = None,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[catalog.GetAssetResponse]:
    """One asset, and how fresh it is. With `as_of`, its schema as it was then."""
    request = catalog.GetAssetRequest(
        name=name, as_of=timestamp(as_of), principal=principal, min_revision=min_revision or 0
    )
    return Call("GetAsset", request, timeout, follows_writes=min_revision is None)


def list_partitions(
    name: str,
    *,
    filter: str = "",
    principal: Principal | None = None,
    page_size: int = 0,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> PagedCall[catalog.ListPartitionsResponse, Partition]:
    """A table's partitions, or those that meet a filter such as `year = 2024`."""
    request = catalog.ListPartitionsRequest(
        name=name, filter=filter, principal=principal, page_size=page_size, min_revision=min_revision or 0
    )
    return PagedCall(
        "ListPartitions", request, timeout, lambda page: page.partitions, follows_writes=min_revision is None
    )


def resolve(
    principal: Principal | None,
    names: Iterable[str],
    *,
    dialect: str = "",
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[list[catalog.ResolveResult]]:
    """Tables with their `select` decisions, in order. A name that fails carries its `error`."""
    request = catalog.ResolveRequest(
        principal=principal, names=several(names), dialect=dialect, min_revision=min_revision or 0
    )
    return Call(
        "Resolve", request, timeout, lambda reply: list(reply.results), follows_writes=min_revision is None
    )


def invalidate(name: str = "", *, timeout: float | None = None) -> Call[catalog.InvalidateResponse]:
    """Forget what is cached at and below a name. The empty name stands for everything."""
    return Call("Invalidate", catalog.InvalidateRequest(name=name), timeout, writes=True)


def list_mounts(
    *, check: bool = False, principal: Principal | None = None, timeout: float | None = None
) -> Call[list[catalog.Mount]]:
    """The mounts with their health. `check` tries each source now."""
    request = catalog.ListMountsRequest(check=check, principal=principal)
    return Call("ListMounts", request, timeout, lambda reply: list(reply.mounts))


def decide(
    principal: Principal | None,
    action: str,
    resource: str,
    *,
    columns: Iterable[str] = (),
    column_types: Mapping[str, str] | None = None,
    dialect: str = "",
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[policy.Decision]:
    """Decide one request. A denial is not an error: read `allowed`."""
    request = policy.DecideRequest(
        principal=principal,
        action=action,
        resource=resource,
        columns=several(columns),
        column_types=column_types,
        dialect=dialect,
        min_revision=min_revision or 0,
    )
    return Call("Decide", request, timeout, lambda reply: reply.decision, follows_writes=min_revision is None)


def decide_batch(
    requests: Iterable[policy.DecideRequest], *, min_revision: int | None = None, timeout: float | None = None
) -> Call[list[policy.Decision]]:
    """Decide many requests against one revision of the policy, in order. A bad one carries its `error`."""
    request = policy.DecideBatchRequest(requests=requests)
    if min_revision:
        for one in request.requests:
            one.min_revision = max(one.min_revision, min_revision)
    return Call(
        "DecideBatch",
        request,
        timeout,
        lambda reply: list(reply.decisions),
        follows_writes=min_revision is None,
    )


def explain(
    principal: Principal | None,
    action: str,
    resource: str,
    *,
    columns: Iterable[str] = (),
    column_types: Mapping[str, str] | None = None,
    dialect: str = "",
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[policy.ExplainResponse]:
    """Decide one request, and say which rules and tags decided it and which nearly did."""
    request = policy.ExplainRequest(
        principal=principal,
        action=action,
        resource=resource,
        columns=several(columns),
        column_types=column_types,
        dialect=dialect,
        min_revision=min_revision or 0,
    )
    return Call("Explain", request, timeout, follows_writes=min_revision is None)
