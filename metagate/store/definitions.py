"""The rows of definitions and of their confirmations. A version is never deleted, nor its text changed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import delete, select, tuple_, update

from metagate.model.names import fold
from metagate.store.batches import rows_among
from metagate.store.inventory import id_of
from metagate.store.records import LAST_CHARACTER, key_part, key_prefix
from metagate.store.tables.definitions import confirmations, definitions
from metagate.store.transaction import Transaction
from metagate.store.view import View

PENDING, IN_FORCE, REPLACED, REJECTED, SUPERSEDED, WITHDRAWN = STATES = (
    "pending",
    "in_force",
    "replaced",
    "rejected",
    "superseded",
    "withdrawn",
)

_AT_ONCE = 200

Place = tuple[int, str]
"""An asset's id, and the key of a column or an empty text."""
Position = tuple[str, int, str, int]
"""In the order of a listing."""


class Stub(NamedTuple):
    """A version without its texts."""

    asset: int
    column_key: str
    version: int
    state: str
    gist: str
    """The same for texts that say the same."""
    deploys: str
    """As a JSON list, the deploys whose registration last had this text."""
    author: str
    sender: str
    """The caller, which may have spoken for the author."""


class Defined(NamedTuple):
    asset: int
    column_key: str
    version: int
    state: str
    gist: str
    deploys: str
    author: str
    sender: str
    name: str
    column_name: str
    text: str
    base: int
    time: float
    reviewer: str = ""
    review_time: float = 0.0
    comment: str = ""

    @property
    def place(self) -> Place:
        return self.asset, self.column_key

    @property
    def position(self) -> Position:
        return key_part(fold(self.name)), self.asset, self.column_key, self.version


class Confirmation(NamedTuple):
    asset: int
    column_key: str
    reviewer: str
    time: float
    comment: str


_COLUMNS = definitions.c
_DEFINED = select(*_COLUMNS[Defined._fields])
_ORDER = (_COLUMNS.key, _COLUMNS.asset, _COLUMNS.column_key, _COLUMNS.version)


def place_of(name: str, column: str = "") -> Place:
    """For a canonical name. Engines and lineage change the case of columns, so it does not count."""
    return id_of(name), key_part(fold(column))


def stubs_at(view: View, places: Collection[Place]) -> dict[Place, list[Stub]]:
    """Oldest first."""
    found: dict[Place, list[Stub]] = {place: [] for place in places}
    query = f"SELECT {', '.join(Stub._fields)} FROM {definitions.name} WHERE asset IN"
    for stub in sorted(map(Stub._make, rows_among(view.connection, query, {asset for asset, _ in places}))):
        found.get(stub[:2], []).append(stub)
    return found


def defined_at(view: View, place: Place, version: int) -> Defined | None:
    row = view.connection.execute(_DEFINED.where(tuple_(*_ORDER[1:]) == (*place, version))).first()
    return Defined._make(row) if row else None


def current_of_assets(view: View, ids: Iterable[int]) -> Iterator[Defined]:
    """The pending ones and those in force, without the columns'."""
    query = (
        f"SELECT {', '.join(Defined._fields)} FROM {definitions.name} "
        f"WHERE column_key = '' AND state IN ('{PENDING}', '{IN_FORCE}') AND asset IN"
    )
    return map(Defined._make, rows_among(view.connection, query, ids))


def defined_near(view: View, name: str, states: Collection[str], after: Position | None) -> Iterator[Defined]:
    """Those whose names start so, whatever their case. Some others may come too."""
    prefix = key_prefix(fold(name))
    query = _DEFINED.where(_COLUMNS.key >= prefix, _COLUMNS.key < prefix + LAST_CHARACTER)
    query = query.where(_COLUMNS.state.in_(states)).order_by(*_ORDER).limit(_AT_ONCE)
    while True:
        later = query.where(_COLUMNS.key >= after[0], tuple_(*_ORDER) > after) if after else query
        rows = list(map(Defined._make, view.connection.execute(later)))
        yield from rows
        if len(rows) < _AT_ONCE:
            return
        after = rows[-1].position


def add_defined(transaction: Transaction, rows: Sequence[Defined]) -> None:
    transaction.database.insert(
        transaction.connection, definitions, [(*row, row.position[0]) for row in rows]
    )


def amend(transaction: Transaction, stub: Stub, **values: str | float) -> None:
    transaction.connection.execute(update(definitions).where(tuple_(*_ORDER[1:]) == stub[:3]).values(values))


def confirmations_of(view: View, ids: Iterable[int]) -> dict[Place, Confirmation]:
    query = f"SELECT {', '.join(Confirmation._fields)} FROM {confirmations.name} WHERE asset IN"
    return {(row[0], row[1]): Confirmation._make(row) for row in rows_among(view.connection, query, ids)}


def put_confirmation(transaction: Transaction, place: Place, new: Confirmation | None) -> None:
    here = tuple_(confirmations.c.asset, confirmations.c.column_key) == place
    transaction.connection.execute(delete(confirmations).where(here))
    transaction.database.insert(transaction.connection, confirmations, [new] if new else [])
