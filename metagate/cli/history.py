"""`history` and `diff`."""

import re
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal, read_version_time
from metagate.v1.history_pb2 import ListVersionsResponse, Version
from metagate.v1.model_pb2 import SchemaChange

_Name = Annotated[str, typer.Argument(help="The asset's full name.")]
_MOST_LISTED = 8


@asks_server
def history(
    server: Server,
    name: _Name,
    column: Annotated[
        str, typer.Option("--column", metavar="NAME", help="Only what changed this column, or column.field.")
    ] = "",
    limit: Annotated[int, typer.Option("--limit", min=1, metavar="N", help="Show the newest N.")] = 50,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Show how an asset's schema has changed, newest first."""
    with server.connect() as client:
        listing = client.list_versions(name, column=column, principal=read_principal(user, groups))
        versions = list(islice(listing, limit + 1))
    if as_json:
        output.print_json(MessageToDict(ListVersionsResponse(versions=versions[:limit])))
    elif versions:
        output.print_table(
            ["VERSION", "SEEN", "CHANGES"],
            [(str(one.number), output.format_time(one.time), _summary(one)) for one in versions[:limit]],
        )
    else:
        output.note(f"no version has changed {column}" if column else f"{name} has no versions yet")
    if len(versions) > limit:
        output.note("there are older versions; --limit shows more")


@asks_server
def diff(
    server: Server,
    name: _Name,
    before: Annotated[
        str | None,
        typer.Argument(help='A version, or a time: 3, 7d, "last tuesday". By default, the last but one.'),
    ] = None,
    after: Annotated[str | None, typer.Argument(help="The same. By default, the newest.")] = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Show how two versions of an asset's schema differ."""
    now = datetime.now(UTC)
    first, second = (_read_version(text, now) for text in (before, after))
    with server.connect() as client:
        reply = client.diff_versions(name, first, second, principal=read_principal(user, groups))
    if as_json:
        output.print_json(MessageToDict(reply))
        return
    output.print_line(f"{name}: from {_title(reply.before)} to {_title(reply.after)}", "bold")
    for change in reply.changes:
        output.print_line(describe(change), {"added": "green", "removed": "red"}.get(change.kind, "yellow"))
    if not reply.changes:
        output.print_line("no difference")


def describe(change: SchemaChange) -> str:
    where = ".".join([change.column, *change.field])
    if change.kind in ("added", "removed"):
        return f"{'+' if change.kind == 'added' else '-'} {where} {change.after or change.before}".rstrip()
    what = {"moved": "position", "partitioning_changed": "partition keys"}.get(change.kind, "")
    subject = " ".join(filter(None, (where, what)))
    return f"~ {subject}: {change.before or 'none'} -> {change.after or 'none'}"


def _summary(version: Version) -> str:
    if version.dropped:
        return "dropped"
    listed = [describe(change) for change in version.changes[:_MOST_LISTED]]
    if rest := len(version.changes) - len(listed):
        listed.append(f"and {rest:,} more")
    start = "first seen" if version.number == 1 else "created again" if version.created else ""
    return ": ".join(filter(None, (start, ", ".join(listed))))


def _title(version: Version) -> str:
    if not version.number:
        return "before it was first seen"
    state = "dropped, " if version.dropped else ""
    return f"version {version.number} ({state}{output.format_time(version.time)})"


def _read_version(text: str | None, now: datetime) -> int | datetime | None:
    # Eight digits are a date.
    if text and (number := re.fullmatch(r"[vV]?([0-9]{1,7})", text.strip())):
        return int(number[1])
    return read_version_time("the version", text, now)
