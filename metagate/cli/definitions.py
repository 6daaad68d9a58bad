"""`definition`: proposing, reviewing and reading what assets and columns mean."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.exits import Exit
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument
from metagate.v1.definitions_pb2 import Definition, DefinitionReview

app = typer.Typer(no_args_is_help=True, help="Propose, review and read what assets and columns mean.")

Name = Annotated[str, typer.Argument(help="The asset's full name.")]
Column = Annotated[str, typer.Option("--column", metavar="NAME", help="This column, and not the asset.")]
Comment = Annotated[str, typer.Option("--comment", metavar="TEXT", help="Why. It is kept with the review.")]
_VERSION = typer.Option(
    "--version", metavar="N", min=1, max=2**31 - 1, help="The version that you have read."
)

_OUTCOMES = {
    "pending": "is held for review",
    "in_force": "is in force",
    "rejected": "was rejected",
}
_STYLES = {"+": "green", "-": "red"}
_LISTED_LENGTH = 100


@app.command()
@asks_server
def propose(
    server: Server,
    name: Name,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="What it means.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Read the text here.")] = None,
    column: Column = "",
    again: Annotated[bool, typer.Option("--again", help="Ask again for a text that was rejected.")] = False,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Hold a new definition for review. Exit with 1 if this text has been rejected."""
    from metagate.formats.documents import read_text

    if (text is None) == (file is None):
        raise InvalidArgument("give either --text or --file")
    text, principal = read_text(file) if file else text or "", read_principal(user, groups)
    with server.connect() as client:
        reply = client.propose_definition(name, text, column=column, again=again, principal=principal)
    found = reply.definition
    report(reply, _outcome(found), as_json, reply.warnings)
    if found.state == "pending" and not as_json:
        _print_diff(found)
    if found.state == "rejected":
        output.note(f"{_review('rejected', found.review)}; --again asks for another review")
        raise typer.Exit(Exit.NO)


@app.command()
@asks_server
def approve(
    server: Server,
    name: Name,
    version: Annotated[int, _VERSION],
    column: Column = "",
    comment: Comment = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Put a pending definition in force. Exit with 7 if another has taken its place."""
    with server.connect() as client:
        reply = client.review_definition(
            name, "approve", version, column=column, comment=comment, principal=read_principal(user, groups)
        )
    report(reply, _outcome(reply.definition), as_json)


@app.command()
@asks_server
def reject(
    server: Server,
    name: Name,
    version: Annotated[int, _VERSION],
    comment: Comment,
    column: Column = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Refuse a pending definition. The old one stays in force."""
    with server.connect() as client:
        reply = client.review_definition(
            name, "reject", version, column=column, comment=comment, principal=read_principal(user, groups)
        )
    report(reply, _outcome(reply.definition), as_json)


@app.command()
@asks_server
def confirm(
    server: Server,
    name: Name,
    version: Annotated[int | None, _VERSION] = None,
    column: Column = "",
    comment: Comment = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Record that the meaning still holds. A definition that is in force needs its --version."""
    with server.connect() as client:
        reply = client.review_definition(
            name,
            "confirm",
            version or 0,
            column=column,
            comment=comment,
            principal=read_principal(user, groups),
        )
    report(reply, f"confirmed the meaning of {_title(name, column)}", as_json)


@app.command("list")
@asks_server
def list_(
    server: Server,
    name: Annotated[str, typer.Argument(help="Only those at and below this name.")] = "",
    pending: Annotated[bool, typer.Option("--pending", help="Only what waits for review.")] = False,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """List the definitions that are in force, and those that wait for review."""
    states = ["pending"] if pending else ["pending", "in_force"]
    with server.connect() as client:
        found = list(client.list_definitions(name, states=states, principal=read_principal(user, groups)))
    if _has_lines(found, as_json, "nothing waits for review" if pending else "there is no definition"):
        output.print_table(
            ["NAME", "COLUMN", "VERSION", "STATE", "AUTHOR", "REVIEWED", "DEFINITION"], map(_row, found)
        )


@app.command()
@asks_server
def history(
    server: Server,
    name: Name,
    column: Annotated[str | None, typer.Option("--column", metavar="NAME", help="Only this column.")] = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Show each version of the definitions of an asset and its columns, with its diff and its review."""
    with server.connect() as client:
        found = list(client.list_definitions(name, column=column, principal=read_principal(user, groups)))
    if not _has_lines(found, as_json, f"{_title(name, column or '')} has no definition"):
        return
    for position, one in enumerate(found):
        if position:
            output.print_line()
        output.print_line(f"{_title(one.name, one.column)}  version {one.version}  {_state(one)}", "bold")
        against = f", against version {one.base_version}" if one.base_version else ""
        output.print_line(f"proposed by {one.author} at {output.format_time(one.create_time)}{against}")
        if one.HasField("review"):
            output.print_line(_review("rejected" if one.state == "rejected" else "approved", one.review))
        if one.HasField("confirmation"):
            output.print_line(_review("confirmed", one.confirmation))
        _print_diff(one)


def _has_lines(found: Sequence[Definition], as_json: bool, nothing: str) -> bool:
    """Prints the JSON, or that there is nothing, if that is all there is to print."""
    if as_json:
        output.print_json({"definitions": [MessageToDict(one) for one in found]})
    elif not found:
        output.note(nothing)
    return bool(found) and not as_json


def _row(one: Definition) -> tuple[str, ...]:
    last, text = one.confirmation if one.HasField("confirmation") else one.review, " ".join(one.text.split())
    short = text if len(text) <= _LISTED_LENGTH else text[: _LISTED_LENGTH - 1] + "…"
    return (
        one.name,
        one.column,
        str(one.version),
        _state(one),
        one.author,
        output.format_time(last.time),
        short,
    )


def _outcome(one: Definition) -> str:
    fate = _OUTCOMES.get(one.state, f"was {one.state}")
    return f"version {one.version} of the definition of {_title(one.name, one.column)} {fate}"


def _review(verb: str, review: DefinitionReview) -> str:
    comment = f": {' '.join(review.comment.split())}" if review.comment else ""
    return f"{verb} by {review.reviewer} at {output.format_time(review.time)}{comment}"


def _print_diff(one: Definition) -> None:
    for line in one.diff:
        output.print_line(f"  {line.expandtabs(4)}", _STYLES.get(line[:1], ""))


def _state(one: Definition) -> str:
    return one.state.replace("_", " ")


def _title(name: str, column: str) -> str:
    return f"{name}, column {column}" if column else name
