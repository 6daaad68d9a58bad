"""Reading the store as it is at one moment."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from metagate.store import tables
from metagate.store.records import LAST_CHARACTER, Change, Edit, Entry, Intent, Position

# Reading a page holds the interpreter for about a millisecond.
PAGE = 500

_COLUMNS = tables.entries.c
_VALUES = select(_COLUMNS.key, _COLUMNS.value).where(_COLUMNS.kind == bindparam("kind"))
_MARK = select(tables.marks.c.value).where(tables.marks.c.name == bindparam("name"))
_FIRST_VALUES = _VALUES.order_by(_COLUMNS.key).limit(PAGE)
_NEXT_VALUES = _FIRST_VALUES.where(_COLUMNS.key > bindparam("after"))
# Every write runs these, and making a statement takes longer than running it.
_BY_KEYS = select(tables.entries).where(
    _COLUMNS.kind == bindparam("kind"), _COLUMNS.key.in_(bindparam("keys"))
)
_CHANGES = (
    select(tables.changes)
    .where(tables.changes.c.revision >= bindparam("first"))
    .order_by(tables.changes.c.revision)
    .limit(bindparam("most"))
)
_EDITS = select(*tables.edits.c[Edit._fields]).order_by(tables.edits.c.revision, tables.edits.c.position)
_EDITS_AFTER = _EDITS.where(tables.edits.c.revision > bindparam("after"), tables.edits.c.key != "")


class View:
    """Lasts as long as its transaction."""

    def __init__(self, connection: Connection, position: Position) -> None:
        self.connection = connection
        self.position = position

    def get(self, kind: str, key: str) -> Entry | None:
        return self.get_many(kind, [key]).get(key)

    def get_many(self, kind: str, keys: Collection[str]) -> dict[str, Entry]:
        found, rest = {}, iter(keys)
        while some := list(islice(rest, PAGE)):
            rows = self.connection.execute(_BY_KEYS, {"kind": kind, "keys": some})
            found.update({row.key: Entry._make(row) for row in rows})
        return found

    def kinds(self) -> Iterator[str]:
        column, last = tables.entries.c.kind, ""
        while last := self.connection.scalar(select(func.min(column)).where(column > last)) or "":
            yield last

    def entries(self, kind: str, prefix: str = "", after: str = "") -> Iterator[Entry]:
        """Those whose key starts with `prefix` and sorts behind `after`, in that order."""
        table = tables.entries
        query = select(table).where(table.c.kind == kind).order_by(table.c.key).limit(PAGE)
        if prefix:
            query = query.where(table.c.key < prefix + LAST_CHARACTER)
        start = table.c.key > after if after and after >= prefix else table.c.key >= prefix
        while rows := self.connection.execute(query.where(start)).all():
            yield from map(Entry._make, rows)
            if len(rows) < PAGE:
                break
            start = table.c.key > rows[-1].key

    def values(self, kind: str) -> Iterator[tuple[str, str]]:
        """The key and the value of every entry of a kind, by key, in half the time that `entries` takes."""
        rows: Sequence[Any] = self.connection.execute(_FIRST_VALUES, {"kind": kind}).all()
        yield from rows
        while len(rows) == PAGE:
            rows = self.connection.execute(_NEXT_VALUES, {"kind": kind, "after": rows[-1][0]}).all()
            yield from rows

    def mark(self, name: str) -> str:
        """A note that jobs leave for themselves. It is in no log, and empty until it is set."""
        return self.connection.scalar(_MARK, {"name": name}) or ""

    def oldest_revision(self) -> int:
        return self.connection.scalar(select(func.min(tables.changes.c.revision))) or 0

    def change(self, revision: int) -> Change | None:
        row = self.connection.execute(
            select(tables.changes).where(tables.changes.c.revision == revision)
        ).first()
        return _change(row) if row else None

    def changes_after(self, position: Position, limit: int) -> list[Change] | None:
        """Oldest first. None if there are more than `limit`, or the log lacks `position`."""
        rows = self.connection.execute(_CHANGES, {"first": position.revision, "most": limit + 2})
        found = list(map(_change, rows))
        return found[1:] if 0 < len(found) <= limit + 1 and found[0].position == position else None

    def changes_before(self, revision: int, limit: int) -> list[Change]:
        """Newest first."""
        table = tables.changes
        query = select(table).where(table.c.revision < revision).order_by(table.c.revision.desc())
        return list(map(_change, self.connection.execute(query.limit(limit))))

    def edits_of(self, revision: int, limit: int) -> list[Edit]:
        query = _EDITS.where(tables.edits.c.revision == revision, tables.edits.c.position < limit)
        return list(map(Edit._make, self.connection.execute(query)))

    def edits_after(self, revision: int, kinds: Sequence[str] = ()) -> list[Edit]:
        """What leads from `revision` to now, with one edit for each entry that differs."""
        query = _EDITS_AFTER.where(tables.edits.c.kind.in_(kinds)) if kinds else _EDITS_AFTER
        net: dict[tuple[str, str], Edit] = {}
        for edit in map(Edit._make, self.connection.execute(query, {"after": revision})):
            first = net.setdefault((edit.kind, edit.key), edit)
            net[edit.kind, edit.key] = edit._replace(before=first.before)
        return [edit for edit in net.values() if edit.before != edit.after]


def _change(row: Row[Any]) -> Change:
    intent = Intent._make(getattr(row, field) for field in Intent._fields)
    return Change(Position(row.revision, row.stamp), row.time, intent, row.edit_count)
