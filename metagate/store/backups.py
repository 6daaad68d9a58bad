"""A backup is a SQLite store in one file, whichever database it was taken from."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import exists, select

from metagate.model.errors import FailedPrecondition, InvalidArgument, NotReady, ResourceExhausted
from metagate.store import copying, formats, tables
from metagate.store.records import SERVER, Intent
from metagate.store.seals import is_unbroken, seal
from metagate.store.store import Store
from metagate.store.view import View


def back_up(store: Store, file: Path) -> int:
    """Of one moment, while writes go on. The file appears whole or not at all. Gives the revision."""
    store.check()
    if os.path.lexists(file):
        raise InvalidArgument(f"{file} exists; a backup never replaces a file")
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
            draft = Path(folder, "draft")
            with closing(Store(draft)) as backup:
                backup.set_up()
                with store.view() as view, backup.write(Intent("backup")) as transaction:
                    for table in copying.BACKED_UP:
                        copying.copy_table(view, transaction, table)
                    transaction.move_head(view.position)
                # This empties the write-ahead log into the file, and fails aloud if there is no room.
                with backup.database.asking() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
            seal(draft)
            draft.rename(file)
        _sync_folder(file.parent)
    except ResourceExhausted:
        raise ResourceExhausted(f"there is no room for {file}") from None
    except OSError as error:
        raise InvalidArgument(f"{file} cannot be written: {error.strerror}") from None
    return view.position.revision


def restore(
    store: Store,
    file: Path,
    intent: Intent,
    *,
    replace: bool,
    kept: Collection[str],
    merged: Collection[str],
    check: Callable[[View], object] = lambda _: None,
) -> int:
    """One write, which running servers follow like any other. Gives its revision.

    A store that nobody has written to takes the backup's history too. Any other needs `replace`, and
    keeps its own. The store's entries stay in force for the kinds in `kept`, unless it is empty, and
    win over the backup's for those in `merged`. `check` raises if servers could not use the backup's entries.
    """
    with _opened(file, check) as backup:
        store.set_up()
        with backup.view() as view, store.write(intent) as transaction:
            wanted = {kind: _values(view, kind) for kind in {*view.kinds(), *transaction.kinds()}}
            for kind, values in wanted.items():
                if kind in merged:
                    values.update(_values(transaction, kind))
                elif kind in kept and transaction.position.revision:
                    wanted[kind] = _values(transaction, kind)
                elif kind not in kept:
                    # What followed a rename since the backup protects a table that has another name there.
                    carried = (entry for entry in transaction.entries(kind) if entry.author == SERVER)
                    wanted[kind] = {entry.key: entry.value for entry in carried} | values
            written = _has_writes(transaction)
            if not replace and (written or copying.has_own_inventory(transaction)):
                held = "writes" if written else "lineage or schema history"
                raise FailedPrecondition(
                    f"{store} already holds {held}; pass --replace to undo what is not in the backup"
                )
            for table in () if written else copying.LOG:
                copying.replace_table(view, transaction, table)
            copying.replace_inventory(view, transaction)
            # Above both, so that a `min_revision` from either store is still met.
            transaction.revision = max(transaction.revision, view.position.revision + 1)
            transaction.logged = True
            for kind, values in sorted(wanted.items()):
                transaction.replace(kind, values)
            for name, value in view.connection.execute(select(tables.marks)):
                if not transaction.mark(name):
                    transaction.set_mark(name, value)
    return transaction.position.revision


@contextmanager
def _opened(file: Path, check: Callable[[View], object]) -> Iterator[Store]:
    """A checked copy in today's format, so that the backup itself is never changed."""
    if Path(f"{file}-wal").exists():
        raise InvalidArgument(f"{file} is a store in use, not a backup; make one with `metagate backup`")
    with (
        tempfile.TemporaryDirectory(prefix="metagate-") as folder,
        closing(Store(Path(folder, "copy"))) as backup,
    ):
        try:
            if not _is_whole(shutil.copyfile(file, Path(folder, "copy")), backup):
                raise InvalidArgument(f"{file} is damaged, or is not a Metagate backup")
            backup.set_up()
            with backup.view() as view:
                for table in tables.metadata.sorted_tables:
                    view.connection.execute(select(table).limit(1)).all()
                check(view)
        except OSError as error:
            raise InvalidArgument(f"{file} cannot be read: {error.strerror or 'not a file'}") from None
        except (FailedPrecondition, NotReady) as error:
            cause = str(error).replace(f"{backup} is unavailable", "it is damaged").replace(str(backup), "it")
            raise InvalidArgument(f"{file} cannot be restored: {cause}") from None
        yield backup


def _is_whole(file: Path, backup: Store) -> bool:
    if not is_unbroken(file):
        return False
    try:
        with backup.database.asking() as connection:
            intact = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
        return bool(intact and formats.stored_format(backup.database))
    except (FailedPrecondition, NotReady):
        return False


def _values(view: View, kind: str) -> dict[str, str]:
    return {entry.key: entry.value for entry in view.entries(kind)}


def _has_writes(view: View) -> bool:
    log = tables.changes.c
    logged = exists().where(log.caller != SERVER, log.edit_count > 0)
    return bool(view.connection.scalar(select(logged | exists().where(tables.entries.c.author != SERVER))))


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
