"""`snapshot` and `offline-checks`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.json_format import MessageToDict

from metagate.cli import check_records, output
from metagate.cli.connecting import Server, asks_server, names_server
from metagate.cli.exits import Exit, exit_for
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.snapshot_files import (
    Heading,
    Unusable,
    assets_below,
    default_snapshot,
    is_snapshot,
    write_snapshot,
)
from metagate.model.errors import InvalidFile, MetagateError
from metagate.v1 import snapshot_pb2 as api

checks_app = typer.Typer(help="The checks that were made while Metagate was down.", no_args_is_help=True)

SnapshotFile = Annotated[
    Path | None,
    typer.Option(
        "--snapshot",
        envvar="METAGATE_SNAPSHOT",
        metavar="FILE",
        help="The snapshot. The default is snapshot.jsonl in METAGATE_STATE_DIR, or ~/.local/state/metagate.",
    ),
]

_PAGE_SECONDS = 120
_MOST_WARNINGS = 20


@asks_server
def snapshot(
    server: Server,
    names: Annotated[list[str] | None, typer.Argument(help="Assets or namespaces. None for all.")] = None,
    file: SnapshotFile = None,
    user: User = None,
    groups: Groups = None,
) -> None:
    """Save what `check` needs while Metagate is down, in place of the last snapshot."""
    path, gaps = file or default_snapshot(), dict[str, str]()
    heading = Heading(check_records.servers_of(server), read_principal(user, groups))
    try:
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_snapshot(path))):
            raise InvalidFile(
                [f"{path}: this is no snapshot, so it is left alone; remove it, or name another"]
            )
        with server.connect() as client:
            listing = client.get_snapshot(names or (), principal=heading.principal, timeout=_PAGE_SECONDS)
            count = write_snapshot(path, heading, _assets(listing.pages(), gaps, path, heading))
    except OSError as error:
        raise InvalidFile([f"{path}: cannot be written: {error.strerror}"]) from None
    output.print_line(f"saved {output.counted(count, 'asset')} to {path}")
    for name, cause in islice(gaps.items(), _MOST_WARNINGS):
        output.warn(f"{name or 'the root'} could not be read: {cause}")
    if gaps:
        output.warn(
            f"{output.counted(len(gaps), 'name')} could not be read; what was saved there before is kept"
        )
        raise typer.Exit(Exit.UNAVAILABLE)


def _assets(
    pages: Iterable[api.GetSnapshotResponse], gaps: dict[str, str], path: Path, heading: Heading
) -> Iterator[api.SnapshotAsset]:
    """Each once. One source that is down must not cost what was known of it, which keeps its own age."""
    seen = set[str]()
    for page in pages:
        gaps.update((gap.name, gap.cause) for gap in page.gaps)
        for asset in page.assets:
            if not seen.issuperset(names := [asset.baseline.name, *asset.aliases]):
                seen.update(names)
                yield asset
    with suppress(Unusable):
        earlier = assets_below(path, heading, gaps) if gaps else []
        yield from (asset for asset in earlier if asset.baseline.name not in seen)


@checks_app.command()
@names_server
def reconcile(
    server: Server,
    any_server: Annotated[
        bool, typer.Option("--any-server", help="Also send those that were meant for another address.")
    ] = False,
) -> None:
    """Have the server judge and keep the checks that wait on this machine."""
    own, records = set(check_records.servers_of(server)), list(check_records.waiting())
    due = [one for one in records if any_server or not own.isdisjoint(one.servers)]
    code = Exit.OK
    for result in check_records.send(server, due):
        if isinstance(result, MetagateError):
            code = exit_for(result)
        else:
            output.print_line(check_records.told(result))
    if len(due) < len(records):
        others = sorted(
            {one for record in records if own.isdisjoint(record.servers) for one in record.servers}
        )
        left = output.counted(len(records) - len(due), "check")
        output.warn(f"left {left} for {', '.join(others)}; if that is this server, give --any-server")
    elif not records:
        output.print_line(f"no check waits in {check_records.records_folder()}")
    raise typer.Exit(code)


@checks_app.command("list")
@names_server
def list_checks(
    server: Server,
    name: Annotated[str, typer.Argument(help="Only those at and below this name.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Show this many.")] = 50,
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """List those that were reconciled, the latest first, with both verdicts."""
    check_records.send_in_passing(server)
    with server.connect() as client:
        checks = list(islice(client.list_offline_checks(name, principal=read_principal(user, groups)), limit))
    if as_json:
        output.print_json(MessageToDict(api.ListOfflineChecksResponse(checks=checks)))
    elif not checks:
        output.print_line("no offline check has been reconciled")
    else:
        output.print_table(
            ["CHECKED", "NAME", "BY", "OFFLINE", "SERVER", "CHANGE", "OVERRIDE"],
            [
                (
                    *(output.format_time(one.check_time), one.name, one.author),
                    *(one.offline_verdict.outcome, one.server_verdict.outcome),
                    *("let through" if one.passed else "stopped", one.override_reason),
                )
                for one in checks
            ],
        )
