"""`tag` and `annotate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, ExpectedVersion, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument, MetagateError, NotFound
from metagate.model.names import fold
from metagate.v1.governance_pb2 import AnnotateResponse, Annotation, GetAnnotationsResponse, SetTagsResponse

if TYPE_CHECKING:
    from metagate.client import Client

tag_app = typer.Typer(help="Add and remove tags, and stop them from following lineage.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The full name of a namespace or an asset.")]
Tags = Annotated[list[str], typer.Argument(help="Tags such as pii.email.")]
Column = Annotated[str | None, typer.Option("--column", metavar="NAME", help="A column of the asset.")]

# The write is done by then, so a source that hangs is not waited for as long as usual.
_LOOKUP_SECONDS = 10


def _field(flag: str, explanation: str) -> Any:
    return typer.Option(flag, metavar="TEXT", help=explanation)


@tag_app.command()
@asks_server
def add(
    server: Server,
    name: Name,
    tags: Tags,
    column: Column = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Change nothing; show the columns and readers that it would reach."),
    ] = False,
    expected: ExpectedVersion = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Add tags to a name, which covers all below it, or to a column."""
    column, principal = _read_column(column), read_principal(user, groups)
    with server.connect() as client:
        reply = client.set_tags(
            name, add=tags, column=column, dry_run=dry_run, expected_version=expected, principal=principal
        )
        if not dry_run:
            _report(client, reply, "tagged", name, column, as_json)
            return
        if not as_json:
            output.print_table(
                ["NAME", "COLUMN", "TAGS", "RECENT READERS"],
                [(one.name, one.column, ", ".join(one.tags), ", ".join(one.readers)) for one in reply.reach],
            )
        report(reply, "dry run: nothing was changed", as_json, reply.warnings)
        _check_spelling(client, name, column, "")


@tag_app.command()
@asks_server
def remove(
    server: Server,
    name: Name,
    tags: Tags,
    column: Column = None,
    expected: ExpectedVersion = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Remove tags that `tag add` placed, or that a sample gave."""
    column, principal = _read_column(column), read_principal(user, groups)
    with server.connect() as client:
        reply = client.set_tags(
            name, remove=tags, column=column, expected_version=expected, principal=principal
        )
        _report(client, reply, "untagged", name, column, as_json)


@tag_app.command()
@asks_server
def stop(
    server: Server,
    name: Name,
    tags: Tags,
    column: Column = None,
    expected: ExpectedVersion = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Keep lineage from bringing tags to a column or a name, or past it."""
    column, principal = _read_column(column), read_principal(user, groups)
    with server.connect() as client:
        reply = client.set_tags(
            name, stop=tags, column=column, expected_version=expected, principal=principal
        )
        _report(client, reply, f"stopped {', '.join(tags)} at", name, column, as_json)


@tag_app.command()
@asks_server
def resume(
    server: Server,
    name: Name,
    tags: Tags,
    column: Column = None,
    expected: ExpectedVersion = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Undo `tag stop`."""
    column, principal = _read_column(column), read_principal(user, groups)
    with server.connect() as client:
        reply = client.set_tags(
            name, resume=tags, column=column, expected_version=expected, principal=principal
        )
        _report(client, reply, f"resumed {', '.join(tags)} at", name, column, as_json)


@asks_server
def annotate(
    server: Server,
    name: Name,
    column: Column = None,
    description: Annotated[str | None, _field("--description", "The only field that a column takes.")] = None,
    owner: Annotated[str | None, _field("--owner", "user:NAME or group:NAME.")] = None,
    domain: Annotated[str | None, _field("--domain", "The business domain.")] = None,
    sla: Annotated[str | None, _field("--sla", "What is promised.")] = None,
    on_call: Annotated[str | None, _field("--on-call", "Whom to page.")] = None,
    retention: Annotated[str | None, _field("--retention", "How long the data is kept.")] = None,
    certification: Annotated[str | None, _field("--certification", "certified, deprecated or draft.")] = None,
    expected: ExpectedVersion = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Set a description, an owner and other facts. '' clears one. With none to set, show them."""
    column, principal = _read_column(column), read_principal(user, groups)
    fields: dict[str, Any] = {
        "description": description,
        "owner": owner,
        "domain": domain,
        "sla": sla,
        "on_call": on_call,
        "retention": retention,
        "certification": certification,
    }
    with server.connect() as client:
        if any(value is not None for value in fields.values()):
            reply = client.annotate(
                name, column=column, expected_version=expected, principal=principal, **fields
            )
            _report(client, reply, "annotated", name, column, as_json)
            return
        if expected is not None:
            raise InvalidArgument("--expect-version needs something to set, such as --description")
        found = client.get_annotations(name, principal=principal)
    found = [one for one in found if not column or fold(one.column) == fold(column)]
    if as_json:
        output.print_json(MessageToDict(GetAnnotationsResponse(annotations=found)))
    elif found:
        _print_annotations(found)
    else:
        output.print_line(f"nothing is set on {_spell(name, column)}")


def _read_column(column: str | None) -> str:
    if column == "":  # `--column "$UNSET"` must not come to mean the whole asset.
        raise InvalidArgument("--column is empty; leave it out to mean the asset itself")
    return column or ""


def _report(
    client: "Client",
    reply: SetTagsResponse | AnnotateResponse,
    verb: str,
    name: str,
    column: str,
    as_json: bool,
) -> None:
    summary = f"{verb} {_spell(name, column)}: revision {reply.revision}, version {reply.version}"
    report(reply, summary, as_json, reply.warnings)
    _check_spelling(client, name, column, "the change is kept, but ")


def _check_spelling(client: "Client", name: str, column: str, outcome: str) -> None:
    # The server takes a name that does not exist yet, and a misspelt one would protect nothing.
    try:
        asset = client.get_asset(name, timeout=_LOOKUP_SECONDS).asset
    except NotFound:
        output.warn(f"{name} was not found; {outcome}check the spelling")
    except MetagateError as error:
        output.warn(f"could not check that {_spell(name, column)} exists: {error}")
    else:
        if column and fold(column) not in {fold(one.name) for one in asset.columns}:
            output.warn(f"{name} has no column {column!r}; {outcome}check the spelling")


def _print_annotations(annotations: Sequence[Annotation]) -> None:
    for index, one in enumerate(annotations):
        if index:
            output.print_line()
        output.print_line(_spell(one.name, one.column), "bold")
        output.print_facts(
            [
                ("tags", ", ".join(one.tags)),
                ("stopped tags", ", ".join(one.stopped_tags)),
                ("description", one.description),
                ("owner", one.owner),
                ("domain", one.domain),
                ("sla", one.sla),
                ("on call", one.on_call),
                ("retention", one.retention),
                ("certification", one.certification),
                ("version", str(one.authorship.version)),
                ("author", one.authorship.author),
                ("updated", output.format_time(one.authorship.update_time)),
            ]
        )


def _spell(name: str, column: str) -> str:
    return f"column {column} of {name}" if column else name
