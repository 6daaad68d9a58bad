"""Reads all of a database's tables from the pages of GetTables."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from metagate.adapters.call import Call
from metagate.adapters.glue.api import PAGE_SIZE, GlueApi
from metagate.adapters.glue.links import Found, Place, list_tables
from metagate.adapters.glue.replies import MISSHAPEN
from metagate.adapters.metastore.stored import tidy_text
from metagate.model import kinds
from metagate.model.errors import Unavailable
from metagate.v1.model_pb2 import Asset

# Tags, links and exact schemas each cost a request per table, which are too slow one after another.
_TABLES_AT_ONCE = 8

Describe = Callable[[Found, Call], Asset]


def scan_tables(
    api: GlueApi, database: Place, describe: Describe, call: Call, *, tagged: bool
) -> Iterator[tuple[str, Asset]]:
    """`tagged` says that `describe` reads tags."""
    tables = _each_once(api, database, call)
    while page := list(islice(tables, PAGE_SIZE)):
        with ThreadPoolExecutor(_TABLES_AT_ONCE, "metagate-glue-scan") as threads:
            assets = list(threads.map(partial(_described_or_warned, describe, tagged, call), page))
        yield from zip((tidy_text(table.place.table) for table in page), assets, strict=True)


def _each_once(api: GlueApi, database: Place, call: Call) -> Iterator[Found]:
    seen = set()
    for table in list_tables(api, database, call):
        if isinstance(name := table.get("Name"), str) and name and name not in seen:
            seen.add(name)
            yield Found(database._replace(table=name), table)


def _described_or_warned(describe: Describe, tagged: bool, call: Call, table: Found) -> Asset:
    try:
        return describe(table, call)
    except Unavailable as error:
        call.remaining()
        fault = str(error)
    except MISSHAPEN:
        fault = "Glue's reply is not in the documented form"
    return Asset(kind=kinds.TABLE, warnings=[f"the table cannot be read: {fault}"], tags_unread=tagged)
