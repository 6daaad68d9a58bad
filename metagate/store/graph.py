"""The rows of the lineage graph. Its nodes are the inventory's ids."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import bindparam, func, select, update

from metagate.store.batches import rows_among, run_among
from metagate.store.tables.graph import edges, reports
from metagate.store.tables.inventory import assets
from metagate.store.transaction import Transaction
from metagate.store.view import View


class Edge(NamedTuple):
    source: int
    target: int
    reporter: int
    flows: str | None
    """As `metagate.lineage.flows` writes them. None when the columns are not known."""
    note: str


class Report(NamedTuple):
    reporter: int
    sequence: int
    time: float
    naming: int
    """The fingerprint of the configuration that its names were resolved under, or 0 if they are due."""
    outcome: int
    """The same for the same statement with the same nodes."""
    facts: bytes
    """The ids of those that it counts towards."""
    statement: bytes


_EDGES = f"SELECT {', '.join(Edge._fields)} FROM {edges.name}"
_GATHERING = {
    "sqlite": ("json_group_array({})", "json_each(?) AS wanted CROSS JOIN"),
    "postgresql": ("json_agg({})::text", "unnest(translate(%s, '[]', '{}')::bigint[]) AS wanted (value),"),
}
# Their rows are handled in half a millisecond or so.
_IDS_AT_ONCE = 400
_TOUCH = update(reports).where(reports.c.reporter == bindparam("id"))


def edges_from(view: View, ids: Iterable[int]) -> Iterator[Edge]:
    return map(Edge._make, rows_among(view.connection, f"{_EDGES} WHERE source IN", ids))


def edges_to(view: View, ids: Iterable[int]) -> Iterator[Edge]:
    return map(Edge._make, rows_among(view.connection, f"{_EDGES} WHERE target IN", ids))


def steps_from(view: View, ids: Iterable[int], *, upstream: bool) -> Iterator[list[list[int]]]:
    """Some edges at a time: their near ends, and their far ends. A walk by table needs no more."""
    near, far = ("target", "source") if upstream else ("source", "target")
    return _columns(view, (near, far), f"{edges.name} WHERE {near} = wanted.value", ids)


def notes_to(view: View, ids: Iterable[int]) -> dict[tuple[int, int], str]:
    """By source and target, for those edges to these nodes that have one."""
    query = f"SELECT source, target, note FROM {edges.name} WHERE note <> '' AND target IN"
    return {(source, target): note for source, target, note in rows_among(view.connection, query, ids)}


def nodes_among(view: View, ids: Iterable[int]) -> Iterator[tuple[int, str, str, str]]:
    """The id, the name, the kind and the declared owner of each that is not gone."""
    joined = f"{assets.name} AS asset WHERE asset.id = wanted.value AND witness <> ''"
    found = _columns(view, ("asset.id", "name", "kind", "owner"), joined, ids)
    return chain.from_iterable(zip(*columns, strict=True) for columns in found)


def _columns(view: View, names: Sequence[str], joined: str, ids: Iterable[int]) -> Iterator[list[list[Any]]]:
    """`joined` is a table with its condition on `wanted.value`, which goes through the ids.

    Each column comes as one value, since a driver takes the interpreter, and its time, for every row.
    """
    gather, wanted = _GATHERING[view.connection.dialect.name]
    query, ordered = f"SELECT {', '.join(map(gather.format, names))} FROM {wanted} {joined}", sorted(ids)
    for first in range(0, len(ordered), _IDS_AT_ONCE):
        some = msgspec.json.encode(ordered[first : first + _IDS_AT_ONCE]).decode()
        row = view.connection.exec_driver_sql(query, (some,)).one()
        yield [msgspec.json.decode(column or "[]") for column in row]


def edges_since(view: View, sequence: int, limit: int) -> tuple[list[Edge], int]:
    """The edges of the next `limit` reporters whose edges changed, and the sequence to go on from."""
    query = select(reports.c.reporter, reports.c.sequence).where(reports.c.sequence > sequence)
    rows = view.connection.execute(query.order_by(reports.c.sequence).limit(limit)).all()
    found = rows_among(view.connection, f"{_EDGES} WHERE reporter IN", [row.reporter for row in rows])
    return list(map(Edge._make, found)), rows[-1].sequence if rows else sequence


def last_sequence(view: View) -> int:
    return view.connection.scalar(select(func.max(reports.c.sequence))) or 0


def reports_of(view: View, reporters: Iterable[int]) -> dict[int, Report]:
    query = f"SELECT {', '.join(Report._fields)} FROM {reports.name} WHERE reporter IN"
    return {row[0]: Report._make(row) for row in rows_among(view.connection, query, reporters)}


def put_reports(transaction: Transaction, new: Sequence[Report], their_edges: Sequence[Edge]) -> None:
    """In place of all that these reporters said before. Their `sequence` is given here."""
    connection, first = transaction.connection, last_sequence(transaction) + 1
    for table in (edges, reports):
        run_among(connection, f"DELETE FROM {table.name} WHERE reporter IN", [one.reporter for one in new])
    rows = [one._replace(sequence=at) for at, one in enumerate(new, first)]
    transaction.database.insert(connection, reports, rows)
    transaction.database.insert(connection, edges, their_edges)


def touch_reports(transaction: Transaction, same: Sequence[Report]) -> None:
    """Only `time` and `naming` are written, so that followers have nothing to do."""
    if same:
        rows = [{"id": one.reporter, "time": one.time, "naming": one.naming} for one in same]
        transaction.connection.execute(_TOUCH, rows)


def misnamed(view: View, naming: int, limit: int) -> list[int]:
    """Reporters whose names were not resolved under this configuration, or are due again."""
    found: list[int] = []
    # Two ranges, since neither database uses an index for `<>`.
    for side in (reports.c.naming < naming, reports.c.naming > naming):
        found += view.connection.scalars(select(reports.c.reporter).where(side).limit(limit - len(found)))
    return found
