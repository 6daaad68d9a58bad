"""`watch`."""

import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.history import describe
from metagate.cli.options import Groups, User, read_principal
from metagate.v1.events_pb2 import Event

_MOST_LISTED = 8


@asks_server
def watch(
    server: Server,
    name: Annotated[str, typer.Argument(help="Only events about this name and all below it.")] = "",
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="TYPE", help="Only this type, such as schema_changed. Repeatable."),
    ] = None,
    cursor: Annotated[
        str,
        typer.Option("--cursor", metavar="CURSOR", help="Go on behind it; oldest gives all that is kept."),
    ] = "",
    user: User = None,
    groups: Groups = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print proto3 JSON, one event a line.")] = False,
) -> None:
    """Print changes to schemas, definitions, owners, tags and policy as they happen, until Ctrl-C."""
    principal = read_principal(user, groups)
    with (
        server.connect() as client,
        client.watch(name, types=types or (), cursor=cursor, principal=principal) as events,
        _on_stop(events.close),
    ):
        output.note("watching; Ctrl-C stops")
        for event in events:
            output.print_line(json.dumps(MessageToDict(event)) if as_json else _line(event))
        output.note(f"to go on from here, pass --cursor {events.cursor}")


@contextmanager
def _on_stop(close: Callable[[], None]) -> Iterator[None]:
    """An exception could fall between taking an event and printing it, and the cursor would skip it."""

    def stop(number: int, _: object) -> None:
        # A second one ends even a program whose output is blocked.
        signal.signal(number, signal.SIG_DFL)
        close()

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _line(event: Event) -> str:
    changes = [describe(change) for change in event.changes[:_MOST_LISTED]]
    if rest := len(event.changes) - len(changes):
        changes.append(f"and {rest:,} more")
    parts = (
        output.format_time(event.time),
        event.type,
        event.name,
        event.column and f"column {event.column}",
        event.summary,
        ", ".join([*event.tags, *changes]),
        event.affected_owners and f"affects {', '.join(event.affected_owners)}",
        event.truncated and "(cut short)",
        event.revision and f"revision {event.revision}",
        event.author and f"by {event.author}",
    )
    return "  ".join(str(part) for part in parts if part)
