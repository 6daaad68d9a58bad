"""`register`, `kind list` and `kind delete`."""

import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.model.names import fold
from metagate.v1.model_pb2 import Principal
from metagate.v1.registration_pb2 import Kind, ListKindsResponse, RegisterAssetsResponse, Registration

if TYPE_CHECKING:
    from metagate.client import Client

kind_app = typer.Typer(help="List and delete kinds of asset. `register` adds them.", no_args_is_help=True)

Override = Annotated[
    str,
    typer.Option(
        "--override", metavar="REASON", help="Take back an asset that has consumers. It is audited."
    ),
]

# Some hundred wide models, for which other writes wait a few hundredths of a second.
_CALL_BYTES = 256 * 1024


@asks_server
def register(
    server: Server,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="YAML or JSON, with `kinds:` and `assets:`."),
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
    override: Override = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Register services, jobs, dashboards and other assets with their dependencies, and kinds of asset."""
    # Imported here so that the other commands start without the server's libraries.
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
        # A file may repeat a kind that its sender has no right to put.
        kinds = [kind for kind in given.kinds.values() if kind not in known]
        for kind in kinds:
            total.revision = client.put_kind(kind, principal=principal).revision
            output.note(f"the kind {kind.name} is saved")
        try:
            total.MergeFrom(
                send(
                    client,
                    assets,
                    remove=remove or (),
                    deploy=given.deploy,
                    prune=prune,
                    override=override,
                    principal=principal,
                )
            )
        except InvalidArgument as error:
            raise given.located(error) from None
    summary = f"registered {_counts(len(assets), len(kinds))}"
    summary += f", and took back {total.removed:,}" if prune or remove else ""
    report(
        total, summary + (f": revision {total.revision}" if total.revision else ""), as_json, total.warnings
    )


def send(
    client: "Client",
    assets: Sequence[Registration],
    *,
    remove: Sequence[str] = (),
    deploy: str = "",
    prune: bool = False,
    override: str = "",
    principal: Principal | None = None,
) -> RegisterAssetsResponse:
    """In one call, unless there is much. Only the last takes anything back."""
    from metagate.catalog.registration.claims import UNKNOWN_END

    replies, done = list[RegisterAssetsResponse](), 0
    calls = list(_in_calls(assets, len(remove))) if assets or remove or prune else []
    release = uuid.uuid4().hex if prune and len(calls) > 1 else ""
    call = partial(
        client.register_assets, deploy=deploy, release=release, override_reason=override, principal=principal
    )
    try:
        for some in calls:
            last = some is calls[-1]
            replies.append(call(some, remove=remove if last else (), prune=prune and last))
            done += len(some)
        while replies and replies[-1].more_to_prune:
            replies.append(call(calls[-1], prune=True))
    except MetagateError:
        if done:
            output.warn(f"{output.counted(done, 'asset')} had been registered before this failure")
        raise
    if unchecked := any(reply.owners_unchecked for reply in replies):
        output.note('the owners could not be checked, since the server\'s configuration has no "teams"')
    # One call cannot know that a later one brings what it depends on.
    sent = {fold(UNKNOWN_END.format(one.asset.name)) for one in assets} if len(calls) > 1 else ()
    return RegisterAssetsResponse(
        revision=replies[-1].revision if replies else 0,
        owners_unchecked=unchecked,
        removed=sum(reply.removed for reply in replies),
        warnings=dict.fromkeys(one for reply in replies for one in reply.warnings if fold(one) not in sent),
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
    server: Server,
    name: Annotated[str, typer.Argument(help="The kind's name.")],
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Delete a kind that no asset has."""
    with server.connect() as client:
        reply = client.delete_kind(name, principal=read_principal(user, groups))
    report(reply, f"deleted the kind {name}: revision {reply.revision}", as_json)


def _in_calls(assets: Sequence[Registration], removals: int) -> Iterator[list[Registration]]:
    """At least one, which may be empty."""
    from metagate.catalog.registration.claims import MOST_ASSETS, MOST_DEPENDENCIES

    some: list[Registration] = []
    size = count = 0
    for asset in assets:
        own_size, own_count = asset.ByteSize(), len(asset.reads) + len(asset.writes)
        full = size + own_size > _CALL_BYTES or count + own_count > MOST_DEPENDENCIES
        if some and (full or len(some) + removals >= MOST_ASSETS):
            yield some
            some, size, count = [], 0, 0
        some.append(asset)
        size, count = size + own_size, count + own_count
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
