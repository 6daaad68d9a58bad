"""Creating, altering and dropping databases."""

from contextlib import suppress
from typing import Any

from metagate.catalog.engines import guard
from metagate.catalog.engines.judge import DENIED, Judge
from metagate.catalog.engines.metastore import locations, rulings, upstream
from metagate.catalog.engines.metastore.places import Place, database_at, require_new_name
from metagate.catalog.engines.metastore.rulings import Ruling
from metagate.catalog.engines.metastore.visit import Visit
from metagate.model.errors import FailedPrecondition, InvalidArgument, NotFound
from metagate.model.names import format_name


async def create(visit: Visit) -> None:
    database = visit.arguments.database
    require_new_name(database and database.name)
    try:
        place = database_at(visit.naming, database.name)
        visit.require_writable(place)
    except NotFound:
        raise FailedPrecondition(
            f"this user may not create {database.name}, or no mount takes that name"
        ) from None
    require_new_name(place.database)
    home, strays = None, locations.require_real([database.locationUri])
    if strays:
        with suppress(NotFound):
            warehouse = (await visit.database(place._replace(database="default"))).locationUri or ""
            # Spark names the folder after the name that it knows.
            home, other = (f"{warehouse.rstrip('/')}/{name}.db" for name in (place.database, place.shown))
            strays = {
                at for at in strays if not (locations.is_within(at, home) or locations.is_within(at, other))
            }
    _settle(visit, place, bool(strays), home)
    database.name = place.database
    await visit.write(place)


async def alter(visit: Visit) -> None:
    place, new = database_at(visit.naming, visit.arguments.dbname), visit.arguments.db
    visit.require_writable(place)
    if not new or (new.name or "").lower() != place.shown:
        raise InvalidArgument("a database cannot be renamed")
    old = await visit.database(place)
    if new.locationUri in (None, "", locations.NOWHERE):
        new.locationUri = old.locationUri
    # Even a folder inside its own may be a table's, and would be the default for new tables.
    same = new.locationUri == old.locationUri or (
        locations.is_within(new.locationUri, old.locationUri)
        and locations.is_within(old.locationUri, new.locationUri)
    )
    _settle(visit, place, not same, old.locationUri)
    visit.arguments.dbname = new.name = place.database
    await visit.write(place)


async def drop(visit: Visit) -> None:
    place = database_at(visit.naming, visit.arguments.name)
    visit.require_writable(place)
    await visit.database(place)
    names: Any = []
    if visit.arguments.cascade:
        names = await upstream.ask(place.mount, place.path, "get_all_tables", place.database)
    held = [place.holding(name) for name in names]

    def rule(judge: Judge) -> Ruling:
        ruling = rulings.on_name(judge, visit.needs, place.path)
        if ruling.verdict.allowed and not all(judge.permits("drop", table.path) for table in held):
            reason = f"this needs drop on every table in {format_name(place.path)}"
            return ruling._replace(verdict=DENIED, reason=reason)
        return ruling

    paths = [table.path for table in held]
    await visit.settle_guarded(place, rule, lambda judge: guard.on_drop(judge, place.path, paths))
    if not all(table.is_served() for table in held):
        raise FailedPrecondition(f"{place.shown} holds tables that its mount leaves out")
    visit.arguments.name = place.database
    await visit.write(place)


def _settle(visit: Visit, place: Place, strays: bool, home: str | None) -> None:
    def rule(judge: Judge) -> Ruling:
        ruling = rulings.on_name(judge, visit.needs, place.path)
        return rulings.with_location(judge, ruling, place.path, home) if strays else ruling

    visit.settle(place, rule)
