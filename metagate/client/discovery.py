"""The arguments and results of the RPCs for search, impact and history."""

from collections.abc import Iterable
from datetime import datetime

from metagate.client.described import Call, PagedCall, several, timestamp
from metagate.v1 import catalog_pb2 as catalog
from metagate.v1 import history_pb2 as history
from metagate.v1 import lineage_pb2 as lineage
from metagate.v1.model_pb2 import Principal


def search(
    query: str = "",
    *,
    mounts: Iterable[str] = (),
    kinds: Iterable[str] = (),
    owners: Iterable[str] = (),
    domains: Iterable[str] = (),
    tags: Iterable[str] = (),
    principal: Principal | None = None,
    page_size: int = 0,
    min_revision: int | None = None,
    latest: bool = False,
    timeout: float | None = None,
) -> PagedCall[catalog.SearchResponse, catalog.Hit]:
    """The assets that match, best first. Each of `pages()` also has the total and the facets."""
    request = catalog.SearchRequest(
        query=query,
        mounts=several(mounts),
        kinds=several(kinds),
        owners=several(owners),
        domains=several(domains),
        tags=several(tags),
        principal=principal,
        page_size=page_size,
        min_revision=min_revision or 0,
        latest=latest,
    )
    return PagedCall("Search", request, timeout, lambda page: page.hits, follows_writes=min_revision is None)


def get_impact(
    name: str,
    *,
    column: str = "",
    upstream: bool = False,
    max_depth: int = 0,
    max_assets: int = 0,
    with_edges: bool = False,
    principal: Principal | None = None,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[lineage.GetImpactResponse]:
    """What a change to an asset or a column would affect or, with `upstream`, what it is made from."""
    request = lineage.GetImpactRequest(
        name=name,
        column=column,
        upstream=upstream,
        max_depth=max_depth,
        max_assets=max_assets,
        with_edges=with_edges,
        principal=principal,
        min_revision=min_revision or 0,
    )
    return Call("GetImpact", request, timeout, follows_writes=min_revision is None)


def list_versions(
    name: str,
    *,
    column: str = "",
    principal: Principal | None = None,
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[history.ListVersionsResponse, history.Version]:
    """The versions of a schema, newest first: all, or those that changed a column."""
    request = history.ListVersionsRequest(name=name, column=column, principal=principal, page_size=page_size)
    return PagedCall("ListVersions", request, timeout, lambda page: page.versions)


def diff_versions(
    name: str,
    before: int | datetime | None = None,
    after: int | datetime | None = None,
    *,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[history.DiffVersionsResponse]:
    """How two versions differ, each named by its number or by a time. By default, the last two."""
    request = history.DiffVersionsRequest(
        name=name, before=_choice(before), after=_choice(after), principal=principal
    )
    return Call("DiffVersions", request, timeout)


def _choice(version: int | datetime | None) -> history.VersionChoice | None:
    if isinstance(version, datetime):
        return history.VersionChoice(time=timestamp(version))
    return None if version is None else history.VersionChoice(number=version)
