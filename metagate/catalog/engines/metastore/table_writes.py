"""Creating, altering, renaming and dropping tables."""

import asyncio
import logging
from contextlib import closing, suppress
from typing import Any

from google.protobuf.empty_pb2 import Empty
from hmsclient.genthrift.hive_metastore import ttypes

from metagate.adapters.hive.replies import stored_table
from metagate.adapters.metastore.storage import find_location
from metagate.catalog.engines import guard
from metagate.catalog.engines.judge import DENIED, Judge
from metagate.catalog.engines.metastore import alterations, guarding, rulings, upstream, views
from metagate.catalog.engines.metastore.locations import is_default, is_within, locations_in
from metagate.catalog.engines.metastore.places import Place, database_at, require_new_name, table_at
from metagate.catalog.engines.metastore.rulings import Ruling
from metagate.catalog.engines.metastore.visit import Visit, types_of
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.renames import Rename
from metagate.model.errors import FailedPrecondition, InvalidArgument, MetagateError, NotFound
from metagate.model.names import format_name

_FEW_DATABASES = 50
_SHARED_FOLDER = "the default folder of this name holds a database, so using it needs govern"

log = logging.getLogger(__name__)


async def create(visit: Visit) -> None:
    table = visit.arguments.tbl or ttypes.Table()
    if getattr(visit.arguments, "primaryKeys", None) or getattr(visit.arguments, "foreignKeys", None):
        raise FailedPrecondition("Metagate does not pass on constraints; use the source's own metastore")
    visit.require_writable(database_at(visit.naming, table.dbName))
    place = _new_place(visit, table)
    home = await _home(visit, place)
    strays = not all(is_default(location, home) for location in locations_in(table))
    holds_database = await _holds_database(place, home)
    forged = _claim_view(visit, None, table)

    def rule(judge: Judge) -> Ruling:
        ruling = rulings.unless(forged, rulings.on_name(judge, visit.needs, place.path))
        if holds_database and not judge.governs(place.path):
            ruling = rulings.unless(_SHARED_FOLDER, ruling)
        return rulings.with_location(judge, ruling, place.path, home) if strays else ruling

    visit.settle(place, rule)
    await views.inward(table, None, place, visit.catalogs)
    table.dbName, table.tableName = place.database, place.table
    await visit.write(place)


async def alter(visit: Visit, place: Place) -> None:
    visit.require_writable(place)
    old, new = await visit.table(place), visit.arguments.new_tbl or ttypes.Table()
    target = place
    if ((new.dbName or "").lower(), (new.tableName or "").lower()) != (place.shown, place.table):
        target = _new_place(visit, new)
        if target.mount is not place.mount:
            raise InvalidArgument("a table cannot be renamed into another mount")
        if not visit.sees(target.path[:2]):
            raise target.holding("").absent()
    renamed = target != place
    await views.inward(new, old, target, visit.catalogs)
    new.dbName, new.tableName = target.database, target.table
    forged = _claim_view(visit, old, new)

    own = find_location(stored_table(old))
    strays = {at for at in locations_in(new) - locations_in(old) if not is_within(at, own)}
    holds_database = False
    if strays or renamed:
        home = await _home(visit, target)
        holds_database = await _holds_database(target, home)
        strays = {at for at in strays if not is_default(at, home)}
    notes = not renamed and not strays and alterations.only_notes_data(old, new)
    moves = renamed or (not notes and await asyncio.to_thread(alterations.moves_columns, old, new))
    types = await types_of(old)

    def rule(judge: Judge) -> Ruling:
        ruling = rulings.unless(
            forged, visit.on_table(judge, place, types, ("insert", *visit.needs) if notes else ())
        )
        if moves and ruling.verdict.allowed:
            ruling = rulings.unrestricted(judge, ruling, "who therefore may not rename it or its columns")
        if renamed and ruling.verdict.allowed and not judge.permits("create", target.path):
            return Ruling("create", target.path, DENIED)
        if renamed and ruling.verdict.allowed and (action := judge.shed_by_renaming(place.path, target.path)):
            return Ruling(
                "alter", place.path, DENIED, reason=f"renaming would shed this user's deny of {action}"
            )
        if holds_database and not judge.governs(target.path):
            ruling = rulings.unless(_SHARED_FOLDER, ruling)
        # On both names, or a rename into a database that one governs would be enough.
        for path in {place.path, target.path} if strays else ():
            ruling = rulings.with_location(judge, ruling, path, own)
        return ruling

    def gate(judge: Judge) -> guard.Judgement:
        return guard.on_drop(judge, place.path) if renamed else guarding.on_alter(judge, place, old, new)

    await visit.settle_guarded(place, rule, gate)
    if renamed:
        await _carry_tags(visit, place, target)
    await visit.write(place, target)


async def drop(visit: Visit, place: Place) -> None:
    visit.require_writable(place)
    types = await types_of(await visit.table(place))
    await visit.settle_guarded(
        place,
        lambda judge: visit.on_table(judge, place, types),
        lambda judge: guard.on_drop(judge, place.path),
    )
    await visit.write(place)


def _claim_view(visit: Visit, old: Any, new: Any) -> str:
    """Trino reads a view with its owner's rights, so its writer becomes its owner. Gives any refusal."""
    if visit.client.enforcing or not views.is_redefined(old, new):
        return ""
    if not visit.shadow:
        new.owner = visit.client.user
    if views.runs_as_another(new, visit.client.user):
        return "a Trino view that names another owner can be written only through an enforcing listener"
    return ""


def _new_place(visit: Visit, table: Any) -> Place:
    require_new_name(table.tableName)
    database = database_at(visit.naming, table.dbName)
    try:
        return table_at(visit.naming, database.shown, table.tableName)
    except NotFound:
        raise FailedPrecondition(
            f"the mount of {database.shown} leaves out the name {table.tableName}"
        ) from None


async def _home(visit: Visit, place: Place) -> str | None:
    """Where Hive would put the table."""
    folder = (await visit.database(place)).locationUri
    return f"{folder.rstrip('/')}/{place.table}" if folder else None


async def _holds_database(place: Place, home: str | None) -> bool:
    """Or dropping the table would delete that database's files. Hive can only be asked one by one."""
    names = await upstream.ask(place.mount, place.path, "get_all_databases") if home else []
    if len(names) > _FEW_DATABASES:
        names = [name for name in names if name.lower() == place.table]

    def look(source: upstream.Upstream) -> bool:
        for name in names:
            with suppress(NotFound):
                if is_within(source.database(name).locationUri or "", home):
                    return True
        return False

    return bool(names) and await upstream.read(place.mount, place.path, look)


async def _carry_tags(visit: Visit, old: Place, new: Place) -> None:
    """Before the rename, so that the new name is never without them. They must not land on another table."""
    with suppress(NotFound):
        await upstream.read(new.mount, new.path, lambda source: source.table(new.database, new.table))
        raise ttypes.InvalidOperationException(f"new table {new.shown}.{new.table} already exists")
    mount = old.mount
    try:
        with closing(Origin(mount.name, mount.settings, mount.adapter)) as origin:
            await visit.writer.write(
                Empty(),
                await visit.writer.authority(Empty(), visit.caller),
                "rename",
                format_name(new.path),
                lambda transaction: Rename(transaction, origin, old.path, new.path).copy(),
            )
    except MetagateError as error:
        if not visit.shadow:
            raise type(error)(
                f"the table was not renamed, since its tags could not follow: {error}"
            ) from None
        log.warning("%s did not get the tags of its old name: %s", format_name(new.path), error)
