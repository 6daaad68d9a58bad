"""What the crawls of one mount have put into the inventory. Everything here blocks."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice

from metagate.catalog.crawls.portraits import Portrait
from metagate.catalog.inventory.sightings import CRAWL, GONE, put_sightings, withdraw_crawled
from metagate.catalog.jobs.walking import LEAVES, Found
from metagate.catalog.trust.commits import Seen, record_commits
from metagate.model.names import fold
from metagate.store import crawls
from metagate.store.crawls import Crawled, Standing
from metagate.store.inventory import id_of
from metagate.store.records import Intent, storable
from metagate.store.store import Store
from metagate.store.transaction import Transaction
from metagate.store.view import PAGE, View

ACTION = "crawl"

# So that a write holds the store's lock for some 10 ms.
_ROWS_AT_ONCE = 25
_BYTES_AT_ONCE = 64 * 1024


class Ledger:
    """Several walks may write at once. Each row says when the source was asked, and the later word holds."""

    def __init__(self, store: Store, mount: str) -> None:
        self.store = store
        self._mount = fold(mount)
        self._intent = Intent(ACTION, mount)
        self._rest_until = 0.0

    def standing(self) -> Standing:
        with self.store.view() as view:
            return crawls.standing_of(view, self._mount)

    def amend(self, change: Callable[[Standing], Standing], *, logged: bool = False) -> None:
        with self.store.write(self._intent) as transaction:
            standing = change(crawls.standing_of(transaction, self._mount))
            if logged:
                transaction.logged = True
                standing = standing._replace(revision=transaction.revision)
            crawls.put_standing(transaction, standing)

    def known(self, names: Iterable[str]) -> dict[str, Crawled]:
        """Those that are not gone."""
        with self.store.view() as view:
            rows = crawls.crawled_among(view, map(id_of, names)).values()
        return {row.name: row for row in rows if row.digest}

    def children(self, parent: str) -> Iterator[Crawled]:
        """Those that are not gone."""
        rows = self._pages(lambda view, after: crawls.crawled_below(view, id_of(parent), after))
        return (row for row in rows if row.digest)

    def within(self, tops: Iterable[Crawled]) -> Iterator[Crawled]:
        """These and all below them, children first, so that a drop which is cut short leaves no orphan."""
        for top in tops:
            if top.kind not in LEAVES:
                yield from self.within(self.children(top.name))
            yield top

    def keep(self, found: Sequence[Found[Portrait]]) -> tuple[int, list[Portrait]]:
        """Gives how many were new or had changed, and those of which a better reading stays."""
        by_id = {id_of(one.value.name): one for one in found}
        with self.store.view() as view:
            rows = crawls.crawled_among(view, by_id)
        news, worse = [], []
        for number, one in by_id.items():
            if (row := rows.get(number)) and row.digest and one.value.grade < row.grade:
                worse.append(one.value)
            elif not row or row.digest != one.value.digest:
                news.append(one)
        return sum(map(self._put, _portions(news))), worse

    def keep_commits(self, seen: Mapping[str, Sequence[Seen]], *, followed: bool) -> None:
        record_commits(self.store, self._intent, seen, followed)

    def drop(self, tops: Iterable[Crawled], asked: float) -> int:
        """With all below them. Gives how many went."""
        count, rest = 0, self.within(tops)
        while some := list(islice(rest, _ROWS_AT_ONCE)):
            with self._write() as transaction:
                rows = crawls.crawled_among(transaction, [row.id for row in some]).values()
                gone = [row for row in rows if row.digest and not _is_later(row, asked)]
                crawls.put_crawled(transaction, [row._replace(digest="", time=asked) for row in gone])
                put_sightings(transaction, CRAWL, {row.name: GONE for row in gone})
            count += len(gone)
        return count

    def withdraw(self, stays: Callable[[Crawled], bool]) -> None:
        """Take back what was said of the others. They do not count as dropped."""
        rows = self._pages(lambda view, after: crawls.crawled_in(view, self._mount, after))
        rest = (row for row in rows if not stays(row))
        while some := list(islice(rest, _ROWS_AT_ONCE)):
            with self._write() as transaction:
                crawls.delete_crawled(transaction, [row.id for row in some])
                withdraw_crawled(transaction, [row.name for row in some])

    def forget(self) -> None:
        self.withdraw(lambda _: False)
        with self._write() as transaction:
            crawls.delete_standing(transaction, self._mount)

    def _put(self, found: Sequence[Found[Portrait]]) -> int:
        rows, assets = [], {one.value.name: one.value.asset for one in found}
        for one in found:
            name, parent, _, digest, grade, _ = one.value
            kind = storable(one.kind)
            rows.append(
                Crawled(id_of(name), id_of(parent), self._mount, name, kind, digest, +grade, one.time)
            )
        with self._write() as transaction:
            before = crawls.crawled_among(transaction, [row.id for row in rows])
            rows = [row for row in rows if not (row.id in before and _is_later(before[row.id], row.time))]
            crawls.put_crawled(transaction, rows)
            return len(put_sightings(transaction, CRAWL, {row.name: assets[row.name] for row in rows}))

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        """Leaves the lock to others for as long as the last write has had it."""
        time.sleep(max(0.0, self._rest_until - time.monotonic()))
        with self.store.write(self._intent) as transaction:
            began = time.monotonic()
            yield transaction
        self._rest_until = 2 * time.monotonic() - began

    def _pages(self, page: Callable[[View, int], list[Crawled]]) -> Iterator[Crawled]:
        after = -1
        while True:
            with self.store.view() as view:
                rows = page(view, after)
            yield from rows
            if len(rows) < PAGE:
                return
            after = rows[-1].id


def _is_later(row: Crawled, asked: float) -> bool:
    # A time that is yet to come is that of a wrong clock.
    return asked < row.time <= time.time()


def _portions(found: Iterable[Found[Portrait]]) -> Iterator[list[Found[Portrait]]]:
    some: list[Found[Portrait]] = []
    size = 0
    for one in found:
        some.append(one)
        size += one.value.asset.ByteSize()
        if len(some) >= _ROWS_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield some
            some, size = [], 0
    if some:
        yield some
