"""Naming nodes anew as the mounts and their assets change."""

import asyncio
import time
from functools import partial

from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.leasing import LONGEST_PAUSE_SECONDS, run_leased
from metagate.catalog.jobs.site import Site
from metagate.catalog.lineage.locations import follow_locations, is_behind
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record_again
from metagate.store import graph
from metagate.store.records import Intent
from metagate.store.store import Store

POLL_SECONDS = 0.5
# The lease is kept this long after renaming, or replicas whose mounts differ would undo each other's work.
LINGER_SECONDS = 60.0
_REPORTERS_AT_ONCE = 50
_BYTES_AT_ONCE = 100_000


async def keep_naming(site: Site) -> None:
    attempts = site.attempts("lineage_names")
    while True:
        try:
            if await asyncio.to_thread(_has_work, site):
                await run_leased(site.store, attempts, partial(_work, site.names, attempts))
        except Exception as error:
            await asyncio.sleep(attempts.failed(error, LONGEST_PAUSE_SECONDS))
        await asyncio.sleep(POLL_SECONDS)


def rename_some(store: Store, names: Names) -> bool:
    """One short write. False if every name is as it should be."""
    with store.view() as view:
        due = graph.reports_of(view, graph.misnamed(view, names.fingerprint, _REPORTERS_AT_ONCE))
    some, room = [], _BYTES_AT_ONCE
    for report in due.values():
        some.append(report.reporter)
        if (room := room - len(report.statement)) < 0:
            break
    if some:
        with store.write(Intent("lineage")) as transaction:
            record_again(transaction, names, some)
    return bool(some)


def _has_work(site: Site) -> bool:
    # Without the mounts, every node would be renamed as external.
    if not (naming := site.names.fingerprint):
        return False
    with site.store.view() as view:
        return bool(view.position.revision) and (is_behind(view) or bool(graph.misnamed(view, naming, 1)))


async def _work(names: Names, attempts: Attempts, store: Store) -> None:
    until = 0.0
    while True:
        began = time.monotonic()
        followed = await asyncio.to_thread(follow_locations, store)
        if renamed := await asyncio.to_thread(rename_some, store, names):
            until = time.monotonic() + LINGER_SECONDS
        attempts.succeeded()
        if followed or renamed:
            # Other writers get the store's lock for as long as this had it.
            await asyncio.sleep(min(time.monotonic() - began, POLL_SECONDS))
        elif time.monotonic() < until:
            await asyncio.sleep(POLL_SECONDS)
        else:
            return
