"""One write: edits to entries, and the revision that records them."""

import secrets
import time
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, select, update

from metagate.store import tables
from metagate.store.database import Database
from metagate.store.records import Edit, Intent, Position, storable
from metagate.store.view import PAGE, View

# What a row of the log takes beside its texts, roughly.
_ROW_BYTES = 100
_MOVE_HEAD = update(tables.head)


class Transaction(View):
    """It reads its own edits. No other write runs meanwhile."""

    def __init__(
        self, database: Database, connection: Connection, position: Position, intent: Intent
    ) -> None:
        super().__init__(connection, position)
        self.database = database
        self.intent = intent
        self.revision = position.revision + 1
        """That which it gets if it changes anything."""
        self.edit_count = 0
        self.logged = False
        """Set it to get a revision even with no edit."""
        self._time = time.time()
        self._size = _ROW_BYTES

    @property
    def author(self) -> str:
        """As entries and the audit of writes name them."""
        return storable(self.intent.principal or self.intent.caller)

    def repeats(self) -> int | None:
        """The revision of the write that this one is a repeat of."""
        if not self.intent.once:
            return None
        columns = tables.changes.c
        first: int | None = self.connection.scalar(
            select(columns.revision).where(columns.once == self.intent.once)
        )
        return first

    def put(self, kind: str, values: Mapping[str, str | None]) -> None:
        """Set values by key, deleting for None. What already has its value is left alone."""
        self._edit(kind, {key: entry.value for key, entry in self.get_many(kind, values).items()}, values)

    def replace(self, kind: str, values: Mapping[str, str]) -> None:
        """Make these the only entries of their kind."""
        present = dict(self.values(kind))
        self._edit(kind, present, {**dict.fromkeys(present), **values})

    def remark(self, kind: str, texts: Sequence[str]) -> None:
        """Put JSON objects in the log alone, as edits without a key. Its followers pass over them."""
        self._log([Edit(kind, "", None, text) for text in texts])

    def set_mark(self, name: str, value: str) -> None:
        self.connection.execute(delete(tables.marks).where(tables.marks.c.name == name))
        self.database.insert(self.connection, tables.marks, [(name, value)])

    def finish(self) -> None:
        """Append to the log, and move `position` there."""
        if self.logged:
            self.position = Position(self.revision, secrets.randbits(63))
            texts = list(map(storable, self.intent))
            row = (*self.position, self._time, *texts, self.edit_count, self._size + sum(map(len, texts)))
            self.database.insert(self.connection, tables.changes, [row])
            self.move_head(self.position)

    def move_head(self, position: Position) -> None:
        self.connection.execute(_MOVE_HEAD, position._asdict())

    def apply(self, edits: Sequence[Edit]) -> None:
        """Change the entries alone, and not the log."""
        table = tables.entries
        for kind in {edit.kind for edit in edits}:
            doomed = [edit.key for edit in edits if edit.kind == kind and edit.before is not None]
            for start in range(0, len(doomed), PAGE):
                some = table.c.key.in_(doomed[start : start + PAGE])
                self.connection.execute(delete(table).where(table.c.kind == kind, some))
        made = self.revision, self.author, self._time
        rows = [(kind, key, after, *made) for kind, key, _, after in edits if after is not None]
        self.database.insert(self.connection, table, rows)

    def _edit(self, kind: str, present: Mapping[str, str], values: Mapping[str, str | None]) -> None:
        edits = [
            Edit(kind, key, present.get(key), new) for key, new in values.items() if present.get(key) != new
        ]
        self.apply(edits)
        self._log(edits)

    def _log(self, edits: Sequence[Edit]) -> None:
        rows = [(self.revision, place, *edit) for place, edit in enumerate(edits, self.edit_count)]
        self.database.insert(self.connection, tables.edits, rows)
        self.edit_count += len(edits)
        self.logged = self.logged or bool(edits)
        self._size += sum(
            _ROW_BYTES + len(key) + len(old or "") + len(new or "") for _, key, old, new in edits
        )
