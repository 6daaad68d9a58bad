"""`ingest dbt` and `ingest sql`. The files are parsed here, so that the server does none of that work."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from metagate.cli import output
from metagate.cli.connecting import Server, asks_server
from metagate.cli.options import AsJson, Groups, User, read_principal
from metagate.cli.register import Override, send
from metagate.cli.writes import report
from metagate.model.errors import InvalidArgument
from metagate.model.roots import DBT
from metagate.v1.registration_pb2 import RegisterAssetsResponse, Registration

app = typer.Typer(help="Read lineage from dbt's artifacts or from SQL.", no_args_is_help=True)

Mounts = Annotated[
    list[str],
    typer.Option(
        "--mount",
        metavar="NAME",
        help="Where the tables are. Repeat it as DATABASE=NAME for other databases.",
    ),
]
Owner = Annotated[
    str, typer.Option("--owner", metavar="TEAM", help="For what states no owner, or one that is no team.")
]
_NAMES_SHOWN = 5


@app.command()
@asks_server
def dbt(
    server: Server,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The project, or the folder of manifest.json.")
    ],
    mounts: Mounts,
    owner: Owner = "",
    override: Override = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Register a project's models, sources, exposures, metrics and tests, in place of its last ingest."""
    # Imported here so that the other commands start without sqlglot.
    from metagate.cli.ingest_names import MountedWarehouse
    from metagate.cli.ingest_owners import give_owners
    from metagate.lineage.dbt import Project, read_artifacts

    artifacts, principal = read_artifacts(folder), read_principal(user, groups)
    with server.connect() as client:
        warehouse = MountedWarehouse(client, principal, mounts, home=artifacts.database)
        project = Project(artifacts, warehouse, warehouse.root(DBT))
        warehouse.fetch(project.relations)
        assets, deploy = project.registrations(), f"dbt/{artifacts.project}/{warehouse.mount}"
        doubts = give_owners(assets, client.list_teams(principal=principal), warehouse.mounts, owner, deploy)
        reply = send(client, assets, deploy=deploy, prune=True, override=override, principal=principal)
    notes = [f"{_some(names)}: {note}" for note, names in project.notes.items()]
    _report(reply, assets, [*artifacts.warnings, *warehouse.warnings, *notes, *doubts], as_json)


@app.command()
@asks_server
def sql(
    server: Server,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Scripts, in the order they run.")],
    mounts: Mounts,
    dialect: Annotated[
        str | None,
        typer.Option(
            "--dialect", metavar="NAME", help="Such as trino or postgres. Without it, several are tried."
        ),
    ] = None,
    schema: Annotated[
        str | None,
        typer.Option("--schema", metavar="NAME", help="For the tables that are named without one."),
    ] = None,
    deploy: Annotated[
        str | None, typer.Option("--deploy", metavar="NAME", help="What speaks, such as a repository.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Take back what the deploy registered and these files lack.")
    ] = False,
    owner: Owner = "",
    override: Override = "",
    user: User = None,
    groups: Groups = None,
    as_json: AsJson = False,
) -> None:
    """Register the lineage of the tables and views that scripts write, by column. The SQL is not run."""
    from metagate.cli.ingest_names import MountedWarehouse
    from metagate.cli.ingest_owners import give_owners
    from metagate.lineage.sql.files import read_files
    from metagate.lineage.sql.scripts import COMMON_DIALECTS, find_dialect

    if dialect and not find_dialect(dialect):
        known = ", ".join(sorted(filter(None, COMMON_DIALECTS)))
        raise InvalidArgument(f'unknown dialect "{dialect}"; give one that sqlglot has, such as: {known}')
    if prune and not deploy:
        raise InvalidArgument("--prune needs --deploy NAME")
    principal = read_principal(user, groups)
    with server.connect() as client:
        warehouse = MountedWarehouse(client, principal, mounts, schema=schema)
        assets, warnings = read_files(files, [dialect] if dialect else COMMON_DIALECTS, warehouse)
        if warehouse.lacks_schema:
            for warning in warehouse.warnings:
                output.warn(warning)
            raise InvalidArgument(
                f"a table has no schema, and {warehouse.mount} has no default; give --schema NAME"
            )
        if not assets:
            raise InvalidArgument(
                "\n".join([*warnings, "no statement writes a table or a view from another"])
            )
        teams, deploy = client.list_teams(principal=principal), deploy or "sql"
        warnings += give_owners(assets, teams, warehouse.mounts, owner, deploy)
        reply = send(client, assets, deploy=deploy, prune=prune, override=override, principal=principal)
    _report(reply, assets, [*warehouse.warnings, *warnings], as_json)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _report(
    reply: RegisterAssetsResponse, assets: Sequence[Registration], warnings: Iterable[str], as_json: bool
) -> None:
    reply.warnings[:] = [*warnings, *reply.warnings]
    kinds = Counter(one.asset.kind for one in assets)
    counts = [output.counted(count, kind) for kind, count in sorted(kinds.items())]
    edges = {(one.asset.name, read.name) for one in assets for read in one.reads}
    coarse = {
        (one.asset.name, read.name)
        for one in assets
        for read in one.reads
        if not (read.flows or read.columns)
    }
    summary = f"registered {', '.join(counts) or 'nothing'}"
    if checks := sum(len(one.asset.checks) for one in assets):
        summary += f" and {output.counted(checks, 'check')}"
    summary += f", with {output.counted(len(edges), 'edge')} ({len(edges - coarse):,} by column)"
    summary += f", and took back {reply.removed:,}" if reply.removed else ""
    report(reply, f"{summary}: revision {reply.revision}", as_json, reply.warnings)
