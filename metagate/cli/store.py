"""`backup` and `restore`. They run beside the server, on its store."""

import getpass
import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from metagate.cli import output
from metagate.cli.options import DEFAULT_CONFIG, AsPlainJson, ConfigFile
from metagate.model.errors import FailedPrecondition

if TYPE_CHECKING:
    from metagate.store.store import Store
    from metagate.store.view import View


def backup(
    file: Annotated[Path, typer.Argument(help="The file to make. It must not exist.", show_default=False)],
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsPlainJson = False,
) -> None:
    """Copy the store to one file, while servers go on using it."""
    # Imported here so that the other commands start without the server's libraries.
    from metagate.store import backups

    with closing(_store_of(config)) as store:
        revision = backups.back_up(store, file)
    _report(file, revision, f"backed up {store} to {file}", as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `metagate backup` made.", show_default=False)],
    replace: Annotated[
        bool, typer.Option("--replace", help="Undo the store's writes that are not in the backup.")
    ] = False,
    config: ConfigFile = DEFAULT_CONFIG,
    as_json: AsPlainJson = False,
) -> None:
    """Put a backup into the store, as one write that running servers follow."""
    from metagate.catalog.state.entries import CATALOGS, FILE_KINDS, IMPORTS, LINKS, SOURCE_TAGS
    from metagate.store import backups
    from metagate.store.records import Intent

    with closing(_store_of(config)) as store:
        revision = backups.restore(
            store,
            file,
            Intent("restore", caller=_system_user()),
            replace=replace,
            kept=FILE_KINDS,
            merged=(SOURCE_TAGS.name, IMPORTS.name, LINKS.name, CATALOGS.name),
            check=_check_entries,
        )
    _report(file, revision, f"restored {file} into {store}", as_json)


def _store_of(config: Path) -> "Store":
    from metagate.gateway.config import read_sections
    from metagate.store.store import Store

    return Store(read_sections(config, {"store"}).store)


def _check_entries(view: "View") -> None:
    """One entry that cannot be read would stop every replica."""
    from metagate.catalog.state.entries import KINDS

    for name in view.kinds():
        if name not in KINDS:
            raise FailedPrecondition(f'it has entries of the unknown kind "{name}"')
        for _ in KINDS[name].under(view, ""):
            pass


def _system_user() -> str:
    from metagate.store.records import SERVER

    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        name = ""
    # The service's account is often called so, and its restore must not pass for the server's own work.
    return f"uid {os.getuid()}" if name in ("", SERVER) else name


def _report(file: Path, revision: int, summary: str, as_json: bool) -> None:
    if as_json:
        output.print_json({"file": str(file), "revision": revision})
    else:
        output.print_line(f"{summary}: revision {revision}")
