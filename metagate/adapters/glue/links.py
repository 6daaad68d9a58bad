"""Fetches databases and tables, following resource links to other accounts and regions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from metagate.adapters.call import Call
from metagate.adapters.glue.api import Catalog, GlueApi, required
from metagate.adapters.glue.config import REGION
from metagate.adapters.glue.replies import Reply
from metagate.model.errors import NotFound, SourceRefused

_MOST_LINKS = 8


class Place(NamedTuple):
    catalog: Catalog
    database: str
    table: str = ""


class Found(NamedTuple):
    place: Place
    reply: Reply


class BrokenLink(SourceRefused):
    """A link exists, but its target cannot be read."""

    def __init__(self, link: Reply, reason: str) -> None:
        super().__init__(f"the resource link cannot be followed: {reason}")
        self.link = link


def find_database(api: GlueApi, place: Place, call: Call) -> Found:
    def fetch(at: Place) -> Found:
        return Found(at, required(api.request(at.catalog, "GetDatabase", call, Name=at.database), "Database"))

    return _follow(fetch, fetch(place), "TargetDatabase")


def list_tables(api: GlueApi, database: Place, call: Call, **arguments: object) -> Iterator[Reply]:
    """As the database lists them: a link among them is not followed."""
    return api.every(
        database.catalog, "GetTables", "TableList", call, DatabaseName=database.database, **arguments
    )


def find_table(api: GlueApi, place: Place, call: Call) -> Found:
    return follow_table(api, fetch_table(api, place, call), call)


def fetch_table(api: GlueApi, place: Place, call: Call) -> Found:
    """The table as its database lists it, which may be a link."""

    def get(at: Place) -> Found:
        reply = api.request(at.catalog, "GetTable", call, DatabaseName=at.database, Name=at.table)
        return Found(at, required(reply, "Table"))

    # Asking for the table first spares a request wherever its database is not a link.
    try:
        return get(place)
    except (NotFound, SourceRefused) as error:
        try:
            database = find_database(api, place._replace(table=""), call).place
        except BrokenLink as broken:
            raise SourceRefused(f"its database is a link, and {broken}") from None
        except (NotFound, SourceRefused):
            raise error from None
        if (linked := database._replace(table=place.table)) == place:
            raise
        return get(linked)


def follow_table(api: GlueApi, table: Found, call: Call) -> Found:
    return _follow(lambda place: fetch_table(api, place, call), table, "TargetTable")


def _follow(fetch: Callable[[Place], Found], first: Found, member: str) -> Found:
    found = first
    seen = {first.place}
    while target := found.reply.get(member):
        # What a link leaves out is the same as where the link lies.
        here = found.place
        catalog = Catalog(
            target.get("Region") or here.catalog.region, target.get("CatalogId") or here.catalog.catalog_id
        )
        place = Place(catalog, target.get("DatabaseName") or here.database, target.get("Name") or here.table)
        if place in seen or len(seen) > _MOST_LINKS:
            raise BrokenLink(first.reply, f"it leads round in a circle, or through over {_MOST_LINKS} links")
        if catalog.region and not REGION.fullmatch(catalog.region):
            raise BrokenLink(first.reply, "its target's region is not an AWS region")
        seen.add(place)
        try:
            found = fetch(place)
        except NotFound:
            raise BrokenLink(first.reply, "its target does not exist") from None
        except SourceRefused as error:
            raise BrokenLink(first.reply, str(error)) from None
    return found
