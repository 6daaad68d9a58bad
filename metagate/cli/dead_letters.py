"""`dead-letters`."""

import sys
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson
from metagate.model.errors import InvalidArgument, NotFound
from metagate.v1.ingestion_pb2 import ListDeadLettersResponse

app = typer.Typer(help="The lineage events that could not be used.", no_args_is_help=True)

_MOST = 2**63 - 1
_Ids = Annotated[list[int] | None, typer.Argument(min=1, max=_MOST, help="As `list` shows them.")]
_All = Annotated[bool, typer.Option("--all", help="Every one.")]


@app.command("list")
@asks_server
def list_letters(server: Server, as_json: AsJson = False) -> None:
    """List them, oldest first, each with its cause."""
    with server.connect() as client:
        letters = list(client.list_dead_letters())
    if as_json:
        output.print_json(MessageToDict(ListDeadLettersResponse(dead_letters=letters)))
    elif letters:
        output.print_table(
            ["ID", "ACCEPTED", "FORMAT", "SENDER", "REASON"],
            [
                (str(one.id), output.format_time(one.accept_time), one.format, one.sender, one.reason)
                for one in letters
            ],
        )
    else:
        output.note("there are no dead letters")


@app.command()
@asks_server
def show(
    server: Server,
    number: Annotated[int, typer.Argument(metavar="ID", min=1, max=_MOST, help="As `list` shows it.")],
) -> None:
    """Print one event as it arrived."""
    with server.connect() as client:
        letter = next(iter(client.list_dead_letters(id=number)), None)
    if letter is None:
        raise NotFound(f"there is no dead letter {number}")
    if sys.stdout.isatty():
        output.print_lines(letter.body.decode(errors="backslashreplace").split("\n"))
    else:
        sys.stdout.buffer.write(letter.body)


@app.command()
@asks_server
def replay(server: Server, ids: _Ids = None, every: _All = False) -> None:
    """Try them again. One that fails again comes back under a new id."""
    with server.connect() as client:
        count = client.replay_dead_letters(_chosen(ids, every), all=every)
    output.print_line(f"queued {output.counted(count, 'event')}")


@app.command()
@asks_server
def delete(server: Server, ids: _Ids = None, every: _All = False) -> None:
    """Delete them."""
    with server.connect() as client:
        count = client.delete_dead_letters(_chosen(ids, every), all=every)
    output.print_line(f"deleted {output.counted(count, 'event')}")


def _chosen(ids: list[int] | None, every: bool) -> list[int]:
    if bool(ids) == every:
        raise InvalidArgument("give either some ids or --all")
    return ids or []
