"""The rows of the inventory. The store does not look inside an asset's bytes.

A row is never deleted, and takes the next `sequence` whenever it is written. Writes hold the store's
one lock, so a follower of that number misses none.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, tuple_

from metagate.model.names import fold
from metagate.store.batches import rows_among, run_among
from metagate.store.records import LAST_CHARACTER, key_part, key_prefix
from metagate.store.tables.inventory import assets, sightings, versions
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View

EPOCH = "inventory epoch"
"""The mark that changes when a restore replaces the inventory, and with it every sequence."""


class Listed(NamedTuple):
    id: int
    name: str
    kind: str
    owner: str
    """The declared one."""
    witness: str
    """The best that vouches for it, or empty once it is gone."""
    sequence: int = 0


class Version(NamedTuple):
    sequence: int
    asset: int
    number: int
    time: float
    shape: str
    """The same for the same schema, and empty for an asset that is gone."""
    data: bytes


_LISTED = select(*assets.c[Listed._fields])
_LISTED_BY_ID = f"SELECT {', '.join(Listed._fields)} FROM {assets.name} WHERE id IN"


def id_of(name: str) -> int:
    """For a canonical name. A hash, so that writing an edge needs no look-up."""
    return int.from_bytes(hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()) >> 1


def listed(view: View, ids: Iterable[int]) -> dict[int, Listed]:
    return {row[0]: Listed._make(row) for row in rows_among(view.connection, _LISTED_BY_ID, ids)}


def listed_since(view: View, sequence: int, limit: int) -> list[Listed]:
    """Those written after `sequence`, in that order."""
    query = _LISTED.where(assets.c.sequence > sequence).order_by(assets.c.sequence).limit(limit)
    return list(map(Listed._make, view.connection.execute(query)))


def listed_near(view: View, name: str) -> Iterator[Listed]:
    """Those whose names start so, whatever their case. Some others may come too."""
    prefix, order = key_prefix(fold(name)), (assets.c.key, assets.c.id)
    query = _LISTED.add_columns(assets.c.key).where(assets.c.key < prefix + LAST_CHARACTER)
    query = query.order_by(*order).limit(PAGE)
    rows = view.connection.execute(query.where(assets.c.key >= prefix)).all()
    while rows:
        yield from (Listed._make(row[:-1]) for row in rows)
        last = rows[-1]
        later = query.where(assets.c.key >= last.key, tuple_(*order) > (last.key, last.id))
        rows = view.connection.execute(later).all() if len(rows) == PAGE else []


def last_sequence(view: View) -> int:
    return view.connection.scalar(select(func.max(assets.c.sequence))) or 0


def put_listed(transaction: Transaction, rows: Sequence[Listed]) -> None:
    """Their `sequence` is given here."""
    first = last_sequence(transaction) + 1
    run_among(transaction.connection, f"DELETE FROM {assets.name} WHERE id IN", [row.id for row in rows])
    numbered = [(*row[:-1], at, key_part(fold(row.name))) for at, row in enumerate(rows, first)]
    transaction.database.insert(transaction.connection, assets, numbered)


def sightings_of(view: View, ids: Iterable[int]) -> dict[int, dict[str, bytes]]:
    """By asset, then by witness."""
    found: dict[int, dict[str, bytes]] = {}
    query = f"SELECT asset, witness, data FROM {sightings.name} WHERE asset IN"
    for asset, witness, data in rows_among(view.connection, query, ids):
        found.setdefault(asset, {})[witness] = data
    return found


def put_sightings(transaction: Transaction, witness: str, values: Mapping[int, bytes | None]) -> None:
    """None deletes."""
    ids = list(values)
    doomed = delete(sightings).where(sightings.c.witness == witness, sightings.c.asset.in_(bindparam("ids")))
    for start in range(0, len(ids), PAGE):
        transaction.connection.execute(doomed, {"ids": ids[start : start + PAGE]})
    rows = [(asset, witness, data) for asset, data in values.items() if data is not None]
    transaction.database.insert(transaction.connection, sightings, rows)


def newest_shapes(view: View, ids: Collection[int]) -> dict[int, tuple[int, str]]:
    """The number and the shape of each asset's last version."""
    query = (
        f"SELECT asset, number, shape FROM {versions.name} AS mine "
        f"WHERE number = (SELECT max(number) FROM {versions.name} WHERE asset = mine.asset) AND asset IN"
    )
    return {asset: (number, shape) for asset, number, shape in rows_among(view.connection, query, ids)}


def add_versions(transaction: Transaction, new: Sequence[Version]) -> None:
    """Their `sequence` is given here."""
    rows = [(at, *version[1:]) for at, version in enumerate(new, last_version_sequence(transaction) + 1)]
    transaction.database.insert(transaction.connection, versions, rows)


def last_version_sequence(view: View) -> int:
    return view.connection.scalar(select(func.max(versions.c.sequence))) or 0


def versions_of(view: View, asset: int, newest: int | None, limit: int) -> list[Version]:
    """From the number `newest` backwards."""
    query = select(versions).where(versions.c.asset == asset).order_by(versions.c.number.desc())
    if newest is not None:
        query = query.where(versions.c.number <= newest)
    return list(map(Version._make, view.connection.execute(query.limit(limit))))
