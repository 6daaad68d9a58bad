"""`mounts`, which asks a server, and `mounts check`, which needs none."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.exits import Exit
from metagate.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigFile,
    Groups,
    User,
    read_principal,
    require_config,
)
from metagate.model.errors import InvalidArgument
from metagate.v1.catalog_pb2 import ListMountsResponse

if TYPE_CHECKING:
    from metagate.catalog.checks import Finding
    from metagate.gateway.config import Config

app = typer.Typer()


@app.callback(invoke_without_command=True)
@asks_server
def mounts(
    server: Server,
    context: typer.Context,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Have the server try each mount's source now. Exits with 1 when one is unhealthy."""
    if context.invoked_subcommand:
        return
    with server.connect() as client:
        found = client.list_mounts(check=True, principal=read_principal(user, groups))
    if as_json:
        output.print_json(MessageToDict(ListMountsResponse(mounts=found)))
    else:
        output.print_table(
            ["NAME", "ADAPTER", "HEALTH", "LAST ANSWER", "ERROR"],
            [
                (
                    mount.name,
                    mount.adapter,
                    mount.health,
                    output.format_time(mount.last_success_time),
                    mount.error,
                )
                for mount in found
            ],
        )
    if any(mount.health == "unhealthy" for mount in found):
        raise typer.Exit(Exit.NO)


@app.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(help="The mounts to try. Without any, all.")] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsJson = False,
) -> None:
    """Try each mount of a configuration, without a server, and say why one fails."""
    # Imported here so that the other commands start without the server's libraries.
    import asyncio
    import logging

    from metagate.formats.fields import suggest
    from metagate.gateway.config import read_config

    # The findings say what failed; the sources' own clients would only say it again.
    logging.basicConfig(level=logging.CRITICAL, format="%(message)s")
    logging.getLogger("metagate").setLevel(logging.ERROR)
    require_config(config)
    configured = read_config(config, tolerate_mounts=True)
    known = list(configured.settings.mounts)
    if not known:
        raise InvalidArgument(f"{config} has no mounts")
    for name in set(names or ()).difference(known):
        raise InvalidArgument(f'no mount is named "{name}"; {suggest(name, known)}')
    findings = asyncio.run(_check_all(configured, names or known))
    if as_json:
        output.print_json({"mounts": [{"name": name, **found._asdict()} for name, found in findings.items()]})
    else:
        output.print_table(["NAME", "STATUS", "DETAIL"], [(name, *found) for name, found in findings.items()])
    if any(found.status == "failed" for found in findings.values()):
        raise typer.Exit(Exit.NO)


async def _check_all(config: "Config", names: list[str]) -> dict[str, "Finding"]:
    import asyncio

    from metagate.cache.answers import AnswerCache
    from metagate.catalog.checks import Finding, check_mount
    from metagate.catalog.mount import Mount

    cache = AnswerCache(config.settings.cache.max_size)

    async def check_one(name: str) -> Finding:
        if name in config.broken:
            return Finding("failed", "; ".join(config.broken[name].problems))
        with closing(Mount(name, *config.mounts[name], cache)) as mount:
            return await check_mount(mount)

    return dict(zip(names, await asyncio.gather(*map(check_one, names)), strict=True))
