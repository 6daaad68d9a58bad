"""Which database or table a call names."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from metagate.catalog.engines.naming import Naming
from metagate.catalog.mount import Mount
from metagate.catalog.paths import is_nameable
from metagate.model import kinds
from metagate.model.errors import InvalidArgument, NotFound
from metagate.model.names import Path

# Hive trims spaces and control characters, and from release 3 reads `@catalog#database` and a lone `!`.
_MISREAD = re.compile(r"^[@ ]|^!$|[\x00-\x1f]| $")
_NEW_NAME = re.compile(r"\w+", re.ASCII)
_DATABASE_FIELDS = ("dbName", "db_name", "dbname")
_TABLE_FIELDS = ("tableName", "tblName", "tbl_name", "table_name", "tablename", "name")


class Absent(NotFound):
    """One wording for what is missing, excluded or hidden."""

    def __init__(self, database: str | None, table: str | None = None) -> None:
        database, table = (database or "")[:255].lower(), table and table[:255].lower()
        super().__init__(f"{database}.{table} table not found" if table else f"{database} database not found")


class Place(NamedTuple):
    mount: Mount
    shown: str
    """The database, as the door names it."""
    database: str
    table: str = ""

    @property
    def path(self) -> Path:
        return (self.mount.name, self.database, self.table)[: 3 if self.table else 2]

    @property
    def prefix(self) -> str:
        return self.shown.removesuffix(self.database)

    def absent(self) -> Absent:
        return Absent(self.shown, self.table)

    def is_served(self) -> bool:
        path = self.path
        return (
            not any(map(_MISREAD.search, path[1:]))
            and self.mount.shows(path, kinds.TABLE if self.table else kinds.NAMESPACE)
            and is_nameable(path)
        )

    def holding(self, table: str) -> "Place":
        return self._replace(table=table.lower())


def database_at(naming: Naming, name: str | None) -> Place:
    name = (name or "").lower()
    if (found := naming.decode(name)) and (place := Place(found[0], name, found[1])).is_served():
        return place
    raise Absent(name)


def table_at(naming: Naming, database: str | None, table: str | None) -> Place:
    if not table:
        raise InvalidArgument("the call names no table")
    found = naming.decode(database or "")
    if found and (place := Place(found[0], (database or "").lower(), found[1], table.lower())).is_served():
        return place
    raise Absent(database, table)


def require_new_name(name: str | None) -> None:
    """A name becomes a folder, so one with a slash or a dot could be another's."""
    if not _NEW_NAME.fullmatch(name or ""):
        raise InvalidArgument(
            f"a new name may hold only letters, digits and _, unlike {(name or '')[:255]!r}"
        )


def translate_table(naming: Naming, arguments: Any, spots: Sequence[str]) -> Place:
    """The one table named at all of `spots`, where the source's names then stand in place of the door's."""
    holders = [holder for spot in spots for holder in found_at(arguments, spot)]
    fields = [(holder, _field(holder, _DATABASE_FIELDS), _field(holder, _TABLE_FIELDS)) for holder in holders]
    names = {
        ((getattr(holder, database) or "").lower(), (getattr(holder, table) or "").lower())
        for holder, database, table in fields
    }
    if len(names) != 1:
        raise InvalidArgument(f"the call must name one table, not {len(names)}")
    place = table_at(naming, *names.pop())
    for holder, database, table in fields:
        setattr(holder, database, place.database)
        setattr(holder, table, place.table)
    return place


def found_at(value: Any, spot: str) -> Iterator[Any]:
    """`spot` is a dotted path of fields, which leads through lists. The empty one is `value` itself."""
    if isinstance(value, list):
        for item in value:
            yield from found_at(item, spot)
    elif value is not None and spot:
        field, _, rest = spot.partition(".")
        yield from found_at(getattr(value, field), rest)
    elif value is not None:
        yield value


def _field(holder: Any, names: Sequence[str]) -> str:
    return next(name for name in names if hasattr(holder, name))
