"""`impact`."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, MinRevision, User, read_principal
from metagate.v1.lineage_pb2 import Affected, GetImpactResponse

_MARKUP = re.compile(r"[^\w .,:/()-]")
_MOST = 2**31 - 1


class Format(StrEnum):
    TREE = "tree"
    JSON = "json"
    MERMAID = "mermaid"


@asks_server
def impact(
    server: Server,
    name: Annotated[str, typer.Argument(help="The asset's full name.")],
    column: Annotated[str, typer.Option("--column", metavar="NAME", help="Follow only this column.")] = "",
    upstream: Annotated[bool, typer.Option("--upstream", help="Show what it is made from.")] = False,
    depth: Annotated[
        int | None, typer.Option("--depth", min=1, max=_MOST, metavar="N", help="Follow this many steps.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", min=1, max=_MOST, metavar="N", help="Show this many assets.")
    ] = None,
    shape: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = Format.TREE,
    user: User = None,
    groups: Groups = None,
    min_revision: MinRevision = None,
    as_json: AsJson = False,
) -> None:
    """Show what a change to an asset or a column would break, and whom to tell."""
    shape = Format.JSON if as_json else shape
    with server.connect() as client:
        reply = client.get_impact(
            name,
            column=column,
            upstream=upstream,
            max_depth=depth or 0,
            max_assets=limit or 0,
            with_edges=shape is not Format.TREE,
            principal=read_principal(user, groups),
            min_revision=min_revision,
        )
    top = f"{reply.name} ({column})" if column else reply.name
    if shape is Format.JSON:
        output.print_json(MessageToDict(reply))
    elif shape is Format.MERMAID:
        output.print_lines(_mermaid(reply, top, upstream))
    else:
        output.print_lines([top, *_tree(reply), "", *_summary(reply, upstream)])
    for warning in reply.warnings:
        output.warn(warning)


def _tree(reply: GetImpactResponse) -> Iterator[str]:
    """Each asset once, under the step before it on its shortest way."""
    below: dict[str, list[Affected]] = {}
    placed = {reply.name}
    for one in reply.affected:
        parent = next((step for step in reversed(one.path[:-1]) if step in placed), reply.name)
        below.setdefault(parent, []).append(one)
        placed.add(one.name)

    def branches(parent: str, indent: str) -> Iterator[str]:
        children = sorted(below.get(parent, ()), key=lambda one: one.name)
        for one in children:
            branch, under = ("└── ", "    ") if one is children[-1] else ("├── ", "│   ")
            yield f"{indent}{branch}{one.name}  ({'; '.join(_notes(one))})"
            yield from branches(one.name, indent + under)

    return branches(reply.name, "")


def _notes(one: Affected) -> list[str]:
    doubt = f"assumed: {one.note or 'no column lineage'}" if one.assumed else ""
    columns = f"columns {', '.join(one.columns)}" if one.columns else ""
    owner = f"{one.owner} (inherited)" if one.inherited_from else one.owner
    return [note for note in (one.kind, owner, columns, doubt) if note]


def _summary(reply: GetImpactResponse, upstream: bool) -> Iterator[str]:
    side = "upstream" if upstream else "downstream"
    if not reply.affected:
        yield f"nothing is known to be {side}"
        return
    kinds = Counter(one.kind or "asset" for one in reply.affected)
    counts = ", ".join(output.counted(count, kind) for kind, count in kinds.most_common())
    yield f"{side}: {counts}{', and more that was left out' if reply.truncated else ''}"
    owners = Counter(one.owner for one in reply.affected)
    unowned = [f"{count:,} without an owner"] if (count := owners.pop("", 0)) else []
    yield "owners: " + ", ".join(
        [*(f"{owner} ({count:,})" for owner, count in owners.most_common()), *unowned]
    )


def _mermaid(reply: GetImpactResponse, top: str, upstream: bool) -> Iterator[str]:
    ids = {reply.name: "n0"} | {one.name: f"n{at}" for at, one in enumerate(reply.affected, 1)}
    assumed = {one.name for one in reply.affected if one.assumed}
    yield "flowchart LR"
    yield f'  n0[["{_label(top)}"]]'
    for one in reply.affected:
        yield f'  {ids[one.name]}["{_label(one.name)}<br>{_label("; ".join(_notes(one)))}"]'
    for edge in reply.edges:
        arrow = "-.->" if (edge.source if upstream else edge.target) in assumed else "-->"
        yield f"  {ids[edge.source]} {arrow} {ids[edge.target]}"
    if reply.truncated:
        yield '  more["and more that was left out"]'


def _label(text: str) -> str:
    return _MARKUP.sub(lambda match: f"#{ord(match[0])};", text)
