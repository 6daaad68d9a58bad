"""Following the inventory for the lineage of crawled views."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from metagate.catalog.inventory.sightings import CRAWL, LINEAGE, read_assets
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.catalog.lineage.recording import record, time_after
from metagate.catalog.lineage.view_definitions import links_of
from metagate.lineage.statements import Statement
from metagate.model import kinds
from metagate.model.names import parse_name
from metagate.store import graph, inventory
from metagate.store.inventory import Listed, id_of
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View

FOLLOWED = "lineage views"
"""The mark that holds the inventory's epoch, the naming, and the last of its sequences that was read."""

POLL_SECONDS = 0.5
_ROWS_AT_ONCE = 1_000
_VIEWS_AT_ONCE = 25


async def keep_reading_views(site: Site) -> None:
    attempts = site.attempts("view_lineage")
    while True:
        try:
            if await asyncio.to_thread(_is_behind, site):
                await run_leased(site.store, attempts, partial(_catch_up, site, attempts))
        except Exception as error:
            await asyncio.sleep(attempts.failed(error, LONGEST_PAUSE_SECONDS))
        await asyncio.sleep(POLL_SECONDS)


async def _catch_up(site: Site, attempts: Attempts, store: Store) -> None:
    while step := await asyncio.to_thread(_next_step, site):
        due, mark = step
        for start in range(0, len(due), _VIEWS_AT_ONCE):
            await asyncio.to_thread(_read, site, store, due[start : start + _VIEWS_AT_ONCE])
        await asyncio.to_thread(_set_mark, store, mark)
        attempts.succeeded()
        if not due:
            # Where events keep adding to the inventory, this must not write the mark for each few.
            await asyncio.sleep(POLL_SECONDS / 10)


def _position(site: Site, view: View) -> tuple[str, int]:
    """Other mounts give other names, so all is then read again."""
    basis = f"{view.mark(inventory.EPOCH)} {site.names.fingerprint:x}"
    theirs, _, sequence = view.mark(FOLLOWED).rpartition(" ")
    return basis, int(sequence) if theirs == basis else 0


def _is_behind(site: Site) -> bool:
    with site.store.view() as view:
        return bool(site.names.fingerprint) and _position(site, view)[1] < inventory.last_sequence(view)


def _next_step(site: Site) -> tuple[list[int], str] | None:
    """The ids of the assets to read, and the mark to set once they are."""
    with site.store.view() as view:
        basis, sequence = _position(site, view)
        if not (rows := inventory.listed_since(view, sequence, _ROWS_AT_ONCE)):
            return None
        reported = graph.reports_of(view, [id_of(_reporter(row)) for row in rows])
        due = [row.id for row in rows if _is_view(row) or id_of(_reporter(row)) in reported]
        # What `*` and a bare name stand for depends on the columns of the tables beneath.
        edges = list(graph.edges_from(view, [row.id for row in rows if row.witness not in ("", LINEAGE)]))
        above = inventory.listed(view, {edge.target for edge in edges}).values()
        due += [row.id for row in above if _is_view(row) and row.sequence <= sequence]
        return list(dict.fromkeys(due)), f"{basis} {rows[-1].sequence}"


def _read(site: Site, store: Store, ids: Sequence[int]) -> None:
    with store.view() as view:
        statements = list(_statements(site, view, list(inventory.listed(view, ids).values())))
    if statements:
        with store.write(Intent("lineage")) as transaction:
            record(transaction, site.names, statements)


def _statements(site: Site, view: View, rows: Sequence[Listed]) -> Iterator[Statement]:
    assets, mounts = read_assets(view, [row.id for row in rows if _is_view(row)]), site.mounts
    now = time_after(view, map(_reporter, rows))
    for row in rows:
        if not (asset := assets.get(row.id)):
            yield Statement(_reporter(row), now)
        # SQL that could not be read this time, as under a lock, is taken to be as it was.
        elif asset.view_sql and parse_name(row.name)[0] in mounts:
            yield Statement(_reporter(row), now, links=links_of(view, site.names, mounts, row.name, asset))


def _set_mark(store: Store, mark: str) -> None:
    with store.write(Intent("lineage")) as transaction:
        transaction.set_mark(FOLLOWED, mark)


def _is_view(row: Listed) -> bool:
    return row.kind == kinds.VIEW and row.witness == CRAWL


def _reporter(row: Listed) -> str:
    return f"view {row.name}"
