"""`ls` and `show`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, TypeVar

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.asset_lines import print_asset, print_partitions
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, MinRevision, User, read_principal, read_version_time
from metagate.cli.trust_lines import print_trust
from metagate.model.errors import InvalidArgument, MetagateError, Unimplemented
from metagate.model.kinds import CONTAINERS
from metagate.v1.catalog_pb2 import (
    GetAssetResponse,
    ListChildrenResponse,
    ListPartitionsResponse,
)
from metagate.v1.trust_pb2 import GetTrustResponse

Page = TypeVar("Page", ListChildrenResponse, ListPartitionsResponse)

# It comes from the store, whose outage must not keep a mounted asset from being shown.
_TRUST_SECONDS = 5


@asks_server
def ls(
    server: Server,
    name: Annotated[str, typer.Argument(help="The parent. Without one, the mounts are listed.")] = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """List what lies directly below a name."""
    with server.connect() as client:
        listing = join_pages(client.list_children(name, principal=read_principal(user, groups)).pages())
    if as_json:
        output.print_json(MessageToDict(listing))
    else:
        output.print_table(["NAME", "KIND"], [(child.name, child.kind) for child in listing.children])
    output.warn_if_stale(name, listing.origin)
    warn_if_partial(name, listing)


@asks_server
def show(
    server: Server,
    name: Annotated[str, typer.Argument(help="The asset's full name.")],
    partitions: Annotated[bool, typer.Option("--partitions", help="List the table's partitions.")] = False,
    only_trust: Annotated[
        bool, typer.Option("--trust", help="Show only its freshness, quality, entry's age and last review.")
    ] = False,
    condition: Annotated[
        str | None,
        typer.Option("--filter", metavar="SQL", help="List the partitions that match, as in 'year = 2024'."),
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(
            "--as-of", metavar="WHEN", help='Show the schema as it was: 7d, "last tuesday", 2030-01-31.'
        ),
    ] = None,
    user: User = None,
    groups: Groups = None,
    min_revision: MinRevision = None,
    as_json: AsJson = False,
) -> None:
    """Show an asset with its columns and how far it can be trusted, or a table's partitions."""
    principal, moment = read_principal(user, groups), read_version_time("--as-of", as_of, datetime.now(UTC))
    if moment and (partitions or condition is not None):
        raise InvalidArgument("partitions have no history, so --as-of cannot list them")
    if only_trust and (moment or partitions or condition is not None):
        raise InvalidArgument("--trust goes with neither --as-of nor --partitions")
    reply: GetAssetResponse | ListPartitionsResponse
    trust = None
    with server.connect() as client:
        if only_trust:
            _show_trust(client.get_trust(name, principal=principal, min_revision=min_revision), as_json)
            return
        if partitions or condition is not None:
            reply = join_pages(
                client.list_partitions(
                    name, filter=condition or "", principal=principal, min_revision=min_revision
                ).pages()
            )
        else:
            reply = client.get_asset(name, as_of=moment, principal=principal, min_revision=min_revision)
            if not (moment or as_json or reply.asset.kind in CONTAINERS):
                try:
                    trust = client.get_trust(name, principal=principal, timeout=_TRUST_SECONDS)
                except Unimplemented:
                    pass  # An older server.
                except MetagateError as error:
                    output.warn(f"its freshness and quality could not be read: {error}")
    if as_json:
        output.print_json(MessageToDict(reply))
    elif isinstance(reply, GetAssetResponse):
        print_asset(reply.asset, trust)
    else:
        print_partitions(reply)
    if isinstance(reply, GetAssetResponse):
        for warning in reply.asset.warnings:
            output.warn(warning)
        if reply.asset.tags_unread:
            output.warn(f"the source's tags on {name} could not be read, so some may be missing")
    if moment:
        seen = output.format_time(reply.origin.fetch_time)
        output.note(f"as of {moment:%Y-%m-%d %H:%M:%S} UTC; this schema was first seen at {seen}")
    output.warn_if_stale(name, reply.origin)


def warn_if_partial(name: str, listing: ListChildrenResponse) -> None:
    if listing.partial:
        output.warn("; ".join([f"the listing of {name} is partial", *dict.fromkeys(listing.warnings)]))


def join_pages(pages: Iterator[Page]) -> Page:
    """All pages as one reply, which is stale when any of them is."""
    whole = next(pages)
    for page in pages:
        if not page.origin.stale:
            page.ClearField("origin")
        whole.MergeFrom(page)
    whole.next_page_token = ""
    if isinstance(whole, ListPartitionsResponse):
        whole.partition_keys[:] = dict.fromkeys(whole.partition_keys)  # Every page repeats them.
    return whole


def _show_trust(trust: GetTrustResponse, as_json: bool) -> None:
    if as_json:
        output.print_json(MessageToDict(trust))
    else:
        output.print_line(trust.name, "bold")
        print_trust(trust)
    for warning in trust.warnings:
        output.warn(warning)
