"""The arguments and results of the RPCs that fill the inventory: registration, crawls and dead letters."""

from collections.abc import Iterable

from metagate.client.described import Call, PagedCall, new_key, several
from metagate.v1 import crawl_pb2 as crawl
from metagate.v1 import ingestion_pb2 as ingestion
from metagate.v1 import registration_pb2 as registration
from metagate.v1.model_pb2 import Principal


def register_assets(
    assets: Iterable[registration.Registration] = (),
    *,
    remove: Iterable[str] = (),
    deploy: str = "",
    prune: bool = False,
    release: str = "",
    override_reason: str = "",
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[registration.RegisterAssetsResponse]:
    """Register assets with their dependencies, and take others back: all or none.

    Taking back an asset that has consumers needs an `override_reason`, which is audited.
    """
    request = registration.RegisterAssetsRequest(
        assets=assets,
        remove=several(remove),
        deploy=deploy,
        prune=prune,
        release=release,
        override_reason=override_reason,
        principal=principal,
        idempotency_key=new_key(),
    )
    return Call("RegisterAssets", request, timeout, writes=True)


def put_kind(
    kind: registration.Kind, *, principal: Principal | None = None, timeout: float | None = None
) -> Call[registration.PutKindResponse]:
    """Create or replace a kind of asset."""
    request = registration.PutKindRequest(kind=kind, principal=principal, idempotency_key=new_key())
    return Call("PutKind", request, timeout, writes=True)


def delete_kind(
    name: str, *, principal: Principal | None = None, timeout: float | None = None
) -> Call[registration.DeleteKindResponse]:
    """Delete a kind that no asset has."""
    request = registration.DeleteKindRequest(name=name, principal=principal, idempotency_key=new_key())
    return Call("DeleteKind", request, timeout, writes=True)


def list_kinds(*, timeout: float | None = None) -> Call[list[registration.Kind]]:
    """The kinds of asset, the built-in ones too."""
    return Call("ListKinds", registration.ListKindsRequest(), timeout, lambda reply: list(reply.kinds))


def start_crawl(
    mount: str = "", *, accept_losses: bool = False, timeout: float | None = None
) -> Call[list[crawl.Crawl]]:
    """Ask for a crawl of one mount or of all. It returns at once; `list_crawls` follows it."""
    request = crawl.StartCrawlRequest(mount=mount, accept_losses=accept_losses)
    return Call("StartCrawl", request, timeout, lambda reply: list(reply.crawls))


def list_crawls(*, timeout: float | None = None) -> Call[list[crawl.Crawl]]:
    """How far each mount's crawl is."""
    return Call("ListCrawls", crawl.ListCrawlsRequest(), timeout, lambda reply: list(reply.crawls))


def get_backlog(*, timeout: float | None = None) -> Call[ingestion.GetBacklogResponse]:
    """How many lineage events are waiting, and how many could not be used."""
    return Call("GetBacklog", ingestion.GetBacklogRequest(), timeout)


def list_dead_letters(
    *, id: int = 0, page_size: int = 0, timeout: float | None = None
) -> PagedCall[ingestion.ListDeadLettersResponse, ingestion.DeadLetter]:
    """The events that could not be used, oldest first. One that is asked for by `id` has its body."""
    request = ingestion.ListDeadLettersRequest(id=id, page_size=page_size)
    return PagedCall("ListDeadLetters", request, timeout, lambda page: page.dead_letters)


def replay_dead_letters(
    ids: Iterable[int] = (), *, all: bool = False, timeout: float | None = None
) -> Call[int]:
    """Queue dead letters again. Gives how many."""
    request = ingestion.ReplayDeadLettersRequest(ids=ids, all=all)
    return Call("ReplayDeadLetters", request, timeout, lambda reply: int(reply.count))


def delete_dead_letters(
    ids: Iterable[int] = (), *, all: bool = False, timeout: float | None = None
) -> Call[int]:
    """Delete dead letters. Gives how many."""
    request = ingestion.DeleteDeadLettersRequest(ids=ids, all=all)
    return Call("DeleteDeadLetters", request, timeout, lambda reply: int(reply.count))
