"""`search`."""

from itertools import groupby
from typing import Annotated, Any

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, MinRevision, User, read_principal
from metagate.v1.catalog_pb2 import SearchResponse

_LARGEST_PAGE = 200


def _only(flag: str, what: str) -> Any:
    return typer.Option(flag, metavar="NAME", help=f"Only assets {what}. Repeatable.")


@asks_server
def search(
    server: Server,
    words: Annotated[
        list[str] | None, typer.Argument(help="From names, columns, descriptions, tags and owners.")
    ] = None,
    mounts: Annotated[list[str] | None, _only("--mount", "under this mount")] = None,
    kinds: Annotated[list[str] | None, _only("--kind", "of this kind")] = None,
    owners: Annotated[list[str] | None, _only("--owner", "with this owner")] = None,
    domains: Annotated[list[str] | None, _only("--domain", "in this domain")] = None,
    tags: Annotated[list[str] | None, _only("--tag", "with this tag")] = None,
    facets: Annotated[bool, typer.Option("--facets", help="Also show how the hits divide.")] = False,
    limit: Annotated[int, typer.Option("--limit", min=1, metavar="N", help="Show this many hits.")] = 20,
    user: User = None,
    groups: Groups = None,
    min_revision: MinRevision = None,
    as_json: AsJson = False,
) -> None:
    """Find assets."""
    with server.connect() as client:
        pages = client.search(
            " ".join(words or ()),
            mounts=mounts or (),
            kinds=kinds or (),
            owners=[spelling for owner in owners or () for spelling in _spellings(owner)],
            domains=domains or (),
            tags=tags or (),
            principal=read_principal(user, groups),
            page_size=min(limit, _LARGEST_PAGE),
            min_revision=min_revision,
            # The edit that the user looks for was another process's, so its revision is not known here.
            latest=min_revision is None,
        ).pages()
        reply = next(pages)
        while len(reply.hits) < limit and (page := next(pages, None)):
            # A later page has counted further.
            hits, reply = [*reply.hits, *page.hits], page
            del reply.hits[:]
            reply.hits.extend(hits)
    del reply.hits[limit:]
    reply.next_page_token = ""
    if as_json:
        output.print_json(MessageToDict(reply))
    else:
        _print_hits(reply, facets)


def _spellings(owner: str) -> list[str]:
    """A declared owner may be any text."""
    return [owner] if ":" in owner else [owner, f"user:{owner}", f"group:{owner}"]


def _print_hits(reply: SearchResponse, facets: bool) -> None:
    output.print_table(
        ["NAME", "KIND", "OWNER", "SLA", "CERTIFICATION", "TAGS", "MATCHING COLUMNS"],
        [
            (
                hit.name,
                hit.kind,
                f"{hit.owner} (inherited)" if hit.inherited_from else hit.owner,
                hit.sla,
                hit.certification,
                *map(", ".join, (hit.tags, hit.columns)),
            )
            for hit in reply.hits
        ],
    )
    if facets and reply.facets:
        output.print_line()
        output.print_facts(
            (field, ", ".join(f"{facet.value} ({facet.count:,})" for facet in some))
            for field, some in groupby(reply.facets, lambda facet: facet.field)
        )
    total = ("at least " if reply.approximate else "") + output.counted(reply.total, "hit")
    if len(reply.hits) < reply.total:
        output.note(f"{len(reply.hits):,} of {total}; --limit shows more")
    elif reply.approximate or not reply.hits:
        output.note(total)
