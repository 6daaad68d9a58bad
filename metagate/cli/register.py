"""`register`, `kind list` and `kind delete`."""

import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.v1.registration_pb2 import Kind, ListKindsResponse, RegisterAssetsResponse, Registration

kind_app = typer.Typer(help="List and delete kinds of asset. `register` adds them.", no_args_is_help=True)

_CALL_BYTES = 4 * 1024 * 1024


@asks_server
def register(
    server: Server,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="YAML or JSON, with `kinds:` and `assets:`."),
    ] = None,
    deploy: Annotated[
        str | None,
        typer.Option(
            "--deploy", metavar="NAME", help="What speaks, such as a repository. A file may say it."
        ),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Take back what the deploy registered and these files lack.")
    ] = False,
    remove: Annotated[
        list[str] | None,
        typer.Option(
            "--remove", metavar="NAME", help="Take back the deploy's word on this name. Repeatable."
        ),
    ] = None,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Register services, jobs, dashboards and other assets with their dependencies, and kinds of asset."""
    # Imported here so that the other commands start without the server's libraries.
    from metagate.catalog.registration.claims import MOST_ASSETS
    from metagate.cli.registration_files import RegistrationFiles

    if not files and (prune or not remove):
        raise InvalidArgument(f"give a file{' for --prune to keep' if prune else ', or --remove NAME'}")
    given, principal = RegistrationFiles(files or (), deploy), read_principal(user, groups)
    if prune and not given.deploy:
        raise InvalidArgument('--prune needs --deploy NAME, or "deploy:" in a file')
    total = RegisterAssetsResponse()
    with server.connect() as client:
        known = client.list_kinds()
        assets = given.registrations(known)
        # Only an administrator may put a kind, but anyone's file may repeat one.
        kinds = [kind for kind in given.kinds.values() if kind not in known]
        for kind in kinds:
            total.revision = client.put_kind(kind).revision
        calls = list(_in_calls(assets, MOST_ASSETS - len(remove or ()))) if assets or remove or prune else []
        release, done = uuid.uuid4().hex if prune and len(calls) > 1 else "", 0
        for some in calls:
            last = some is calls[-1]
            try:
                reply = client.register_assets(
                    some,
                    remove=remove if remove and last else (),
                    deploy=given.deploy,
                    prune=prune and last,
                    release=release,
                    principal=principal,
                )
            except MetagateError as error:
                if done or kinds:
                    output.warn(f"{_counts(done, len(kinds))} had been registered before this failure")
                raise given.located(error) if isinstance(error, InvalidArgument) else error from None
            total.MergeFrom(reply)
            done += len(some)
    summary = f"registered {_counts(len(assets), len(kinds))}"
    summary += f", and took back {total.removed:,}" if prune or remove else ""
    report(
        total, summary + (f": revision {total.revision}" if total.revision else ""), as_json, total.warnings
    )


@kind_app.command("list")
@asks_server
def list_kinds(server: Server, as_json: AsJson = False) -> None:
    """List the kinds of asset. A * marks what is required."""
    with server.connect() as client:
        kinds = client.list_kinds()
    if as_json:
        output.print_json(MessageToDict(ListKindsResponse(kinds=kinds)))
    else:
        output.print_table(["KIND", "ORIGIN", "ATTRIBUTES", "RELATIONSHIPS", "DESCRIPTION"], map(_row, kinds))


@kind_app.command()
@asks_server
def delete(
    server: Server, name: Annotated[str, typer.Argument(help="The kind's name.")], as_json: AsJson = False
) -> None:
    """Delete a kind that no asset has."""
    with server.connect() as client:
        reply = client.delete_kind(name)
    report(reply, f"deleted the kind {name}: revision {reply.revision}", as_json)


def _in_calls(assets: Sequence[Registration], most: int) -> Iterator[list[Registration]]:
    """At least one, which may be empty."""
    some: list[Registration] = []
    size = 0
    for asset in assets:
        if some and (len(some) >= most or size + asset.ByteSize() > _CALL_BYTES):
            yield some
            some, size = [], 0
        some.append(asset)
        size += asset.ByteSize()
    yield some


def _counts(assets: int, kinds: int) -> str:
    return output.counted(assets, "asset") + (f" and {output.counted(kinds, 'kind')}" if kinds else "")


def _row(kind: Kind) -> list[str]:
    attributes = [
        f"{one.name}{'*' * one.required} {'|'.join(one.values) or one.type}" for one in kind.attributes
    ]
    relationships = [
        f"{one.name}{'*' * one.required} {one.direction} {'|'.join(one.kinds) or 'any'}"
        for one in kind.relationships
    ]
    origin = "built in" if kind.built_in else "added"
    return [kind.name, origin, ", ".join(attributes), ", ".join(relationships), kind.description]
