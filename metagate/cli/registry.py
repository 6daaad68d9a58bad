"""`registry`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.model.errors import InvalidArgument

if TYPE_CHECKING:
    from metagate.adapters.schema_registry.config import SchemaRegistryConfig
    from metagate.v1.registry_pb2 import ImportedVersion

app = typer.Typer(no_args_is_help=True, help="The schema registry, whose own API is under /registry.")

# A Protobuf schema takes a run of protoc, and the store's lock is held for a whole batch.
_BATCH_VERSIONS = 50
_BATCH_BYTES = 4 * 1024 * 1024
_BATCH_SECONDS = 600.0


@app.command("import")
@asks_server
def import_registry(
    server: Server,
    url: Annotated[str, typer.Argument(metavar="URL", help="The other registry, like https://host:8081.")],
    owner: Annotated[
        str,
        typer.Option(
            metavar="TEAM", help="Gets the new subjects. Else the first team to register under each."
        ),
    ] = "",
    username: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For Basic there, with the password in METAGATE_SOURCE_PASSWORD."),
    ] = None,
    source_ca_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="The authorities to trust there.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only look for clashes.")] = False,
) -> None:
    """Copy another registry with its ids, so that retained messages still decode. It can be run again.

    A bearer token for the other registry goes in METAGATE_SOURCE_TOKEN.
    """
    from metagate.cli.registry_source import Source

    with closing(Source(_source_config(url, username, source_ca_file))) as source:
        versions, mode, subject_modes, left_out, dangling = source.read()
    if left_out:
        output.warn(
            f"{output.counted(len(left_out), 'subject')} of other contexts, such as {left_out[0]}, "
            "cannot be copied: each context has ids of its own"
        )
    for one in dangling:
        output.warn(
            f'version {one.version} of "{one.subject}" is left out: it is deleted, '
            "and refers to a version that the other registry does not list"
        )
    with server.connect() as client:
        # All is checked before anything is written.
        replies = [
            client.import_schemas(batch, owner=owner, mode=mode, dry_run=True, timeout=_BATCH_SECONDS)
            for batch in _batches(versions)
        ]
        if not dry_run:
            last_id, replies = max((one.id for one in (*versions, *dangling)), default=0), []
            for batch in _batches(versions):
                own = {
                    one.subject: subject_modes[one.subject] for one in batch if one.subject in subject_modes
                }
                replies.append(
                    client.import_schemas(
                        batch,
                        owner=owner,
                        mode=mode,
                        subject_modes=own,
                        last_id=last_id,
                        timeout=_BATCH_SECONDS,
                    )
                )
    for warning in dict.fromkeys(warning for reply in replies for warning in reply.warnings):
        output.warn(warning)
    added, subjects = sum(reply.added for reply in replies), {one.subject for one in versions}
    output.print_line(
        f"{'would import' if dry_run else 'imported'} {output.counted(added, 'version')}; "
        f"the other registry has {len(versions):,} in {output.counted(len(subjects), 'subject')}"
        + (f", and the mode {mode.lower()}" if mode else "")
    )


def _source_config(url: str, username: str | None, ca_file: str | None) -> "SchemaRegistryConfig":
    from pydantic import ValidationError

    from metagate.adapters.schema_registry.config import SchemaRegistryConfig

    password, token = (os.environ.get(f"METAGATE_SOURCE_{name}") or None for name in ("PASSWORD", "TOKEN"))
    if (username is None) != (password is None):
        raise InvalidArgument("--username and METAGATE_SOURCE_PASSWORD go together")
    options = {"url": url, "username": username, "password": password, "token": token, "ca_file": ca_file}
    try:
        return SchemaRegistryConfig.model_validate(options)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InvalidArgument(f"the other registry: {problem}") from None


def _batches(versions: Sequence["ImportedVersion"]) -> Iterator[Sequence["ImportedVersion"]]:
    """At least one, which may be empty."""
    start = size = 0
    for end, version in enumerate(versions):
        size += version.ByteSize()
        if end > start and (end - start == _BATCH_VERSIONS or size > _BATCH_BYTES):
            yield versions[start:end]
            start, size = end, version.ByteSize()
    yield versions[start:]
