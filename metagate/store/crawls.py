"""The rows of the crawls. A mount goes by its folded name here."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, select

from metagate.store import tables
from metagate.store.batches import rows_among, run_among
from metagate.store.inventory import EPOCH
from metagate.store.store import Store
from metagate.store.tables.crawls import crawled, crawls
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View


class Standing(NamedTuple):
    mount: str
    requested: int = 0
    accepting: int = 0
    """The last request that accepted losses."""
    finished: int = 0
    revision: int = 0
    last_success: float = 0.0
    scope: str = ""
    """Stands for the options that decide which names the mount has."""
    progress: str = ""
    doubts: str = ""


class Crawled(NamedTuple):
    id: int
    parent: int
    mount: str
    name: str
    kind: str
    digest: str
    """Of the asset, or empty once the source has lost it."""
    grade: int
    """How much of it could be read."""
    time: float
    """When the source was asked."""


_CRAWLED_BY_ID = f"SELECT {', '.join(Crawled._fields)} FROM {crawled.name} WHERE id IN"
_SIGN = (
    f"SELECT count(*), sum(requested), (SELECT value FROM {tables.marks.name} WHERE name = '{EPOCH}') "
    f"FROM {crawls.name}"
)


def last_successes(view: View) -> dict[str, float]:
    """When a crawl last got through each mount, for those where one has."""
    rows = view.connection.execute(select(crawls.c.mount, crawls.c.last_success))
    return {mount: time for mount, time in rows if time}


def sign_of_requests(store: Store) -> tuple[Any, ...]:
    """Differs after a request or a restore. Made for polling."""
    return tuple(store.database.ask(_SIGN))


def standings(view: View) -> dict[str, Standing]:
    return {row.mount: Standing._make(row) for row in view.connection.execute(select(crawls))}


def standing_of(view: View, mount: str) -> Standing:
    row = view.connection.execute(select(crawls).where(crawls.c.mount == mount)).first()
    return Standing._make(row) if row else Standing(mount)


def put_standing(transaction: Transaction, standing: Standing) -> None:
    delete_standing(transaction, standing.mount)
    transaction.database.insert(transaction.connection, crawls, [standing])


def delete_standing(transaction: Transaction, mount: str) -> None:
    transaction.connection.execute(delete(crawls).where(crawls.c.mount == mount))


def crawled_among(view: View, ids: Iterable[int]) -> dict[int, Crawled]:
    return {row[0]: Crawled._make(row) for row in rows_among(view.connection, _CRAWLED_BY_ID, ids)}


def crawled_below(view: View, parent: int, after: int) -> list[Crawled]:
    """A page of its children, by id."""
    return _page(view, crawled.c.parent == parent, after)


def crawled_in(view: View, mount: str, after: int) -> list[Crawled]:
    """A page, by id."""
    return _page(view, crawled.c.mount == mount, after)


def put_crawled(transaction: Transaction, rows: Sequence[Crawled]) -> None:
    delete_crawled(transaction, [row.id for row in rows])
    transaction.database.insert(transaction.connection, crawled, rows)


def delete_crawled(transaction: Transaction, ids: Collection[int]) -> None:
    run_among(transaction.connection, f"DELETE FROM {crawled.name} WHERE id IN", ids)


def _page(view: View, condition: ColumnElement[bool], after: int) -> list[Crawled]:
    query = select(crawled).where(condition, crawled.c.id > after).order_by(crawled.c.id).limit(PAGE)
    return list(map(Crawled._make, view.connection.execute(query)))
