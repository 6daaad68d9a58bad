"""Listing a mount's resource links, and bringing those in the store into line."""

import asyncio
import time
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from metagate.adapters.linking import Linking, LinkListing
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.links import ACTION
from metagate.catalog.paths import folded_path, is_nameable
from metagate.catalog.source import Source
from metagate.catalog.state.entries import (
    CATALOGS,
    LINKS,
    StoredCatalog,
    StoredLink,
    key_of,
    keys_near,
    text_of,
)
from metagate.model.errors import MetagateError, NotFound, SourceRefused, Unavailable
from metagate.model.names import Path, fold, format_name
from metagate.store.records import Intent
from metagate.store.store import Store

# One listing may have thousands of pages.
LISTING_SECONDS = 300.0
ENTRIES_AT_ONCE = 500
# After so many databases in a row, the source is taken to be down.
_MOST_FAILURES = 3
# So that scans which read much do not keep a source busy.
_REST_PER_WORK = 3
# SQLite has no queue for its lock, so other writers get in only through a gap.
_GAP_SECONDS = 0.05


@dataclass
class _Scan:
    links: set[StoredLink] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    """The folded names of the databases whose tables are not known."""
    catalog_ids: set[str] = field(default_factory=set)
    region: str = ""
    fault: MetagateError | None = None

    def add(self, parent: Path, listing: LinkListing) -> None:
        self.catalog_ids |= listing.catalog_ids
        self.region = listing.region
        for name, target in listing.targets.items():
            if target and is_nameable(path := (*parent, name)):
                self.links.add(StoredLink.of(format_name(path), target))


async def scan_links(origin: Origin, store: Store, attempts: Attempts) -> None:
    interval = origin.settings.scan_links
    with closing(Source(origin.name, origin.adapter, LISTING_SECONDS, 1, quiet=True)) as source:
        while True:
            began, pause = time.monotonic(), interval
            revision = (await asyncio.to_thread(store.position)).revision
            try:
                scan = await _read(origin, source)
            except MetagateError as error:
                fault: MetagateError | None = error
            else:
                await asyncio.to_thread(_save, origin, store, scan, revision)
                fault = scan.fault
            if fault is None:
                attempts.succeeded()
            else:
                retry = attempts.failed(fault, interval)
                # A refusal does not pass by itself.
                pause = interval if isinstance(fault, SourceRefused) else retry
            await asyncio.sleep(max(pause, _REST_PER_WORK * (time.monotonic() - began)))


async def _read(origin: Origin, source: Source) -> _Scan:
    adapter, scan = origin.adapter, _Scan()
    assert isinstance(adapter, Linking)

    async def listing(*below: str) -> LinkListing:
        path = (origin.name, *below)
        found = await source.run(path, partial(adapter.list_links, below), forced=True)
        scan.add(path, found)
        return found

    databases, failures = (await listing()).targets, 0
    scan.unread = set(map(fold, databases))
    for name, target in databases.items():
        if not is_nameable((origin.name, name)):
            continue
        try:
            await listing(name)
        except NotFound:
            continue  # Dropped since it was listed, as the next scan will show.
        except SourceRefused as error:
            # Nothing can be read through a link that is broken.
            if not target:
                scan.fault = scan.fault or SourceRefused(f"{format_name((name,))}: {error}")
        except MetagateError as error:
            scan.fault = Unavailable(f"{format_name((name,))}: {error}")
            if (failures := failures + 1) == _MOST_FAILURES:
                break
        else:
            failures = 0
            scan.unread.discard(fold(name))
    return scan


def _save(origin: Origin, store: Store, scan: _Scan, revision: int) -> None:
    """What was written after `revision` was met by a worker while the scan ran, and stays."""
    assert isinstance(origin.adapter, Linking)
    catalog, intent = origin.adapter.catalog(origin.name), Intent(ACTION, origin.name)
    edits: dict[str, str | None] = {key_of(link): text_of(link) for link in scan.links}
    learnt = StoredCatalog(
        origin.name, catalog.source, min(scan.catalog_ids) if len(scan.catalog_ids) == 1 else "", scan.region
    )
    with store.view() as view:
        stored = view.get(CATALOGS.name, key_of(learnt))
        for entry, link in LINKS.under(view, keys_near((origin.name,))):
            mount, database, *table = folded_path(link.name)
            is_read = mount == fold(origin.name) and not (table and database in scan.unread)
            if entry.key in edits:
                del edits[entry.key]
            elif is_read and entry.version <= revision:
                edits[entry.key] = None
    # Additions come first, so that a link with a new target is never without one.
    items = list(edits.items())
    for start in range(0, len(items), ENTRIES_AT_ONCE):
        time.sleep(_GAP_SECONDS if start else 0)
        with store.write(intent) as transaction:
            transaction.put(LINKS.name, dict(items[start : start + ENTRIES_AT_ONCE]))
    # Last, since it also tells Trino's door that the links are known. A refusal will not pass by waiting.
    complete = scan.fault is None or isinstance(scan.fault, SourceRefused)
    # A scan that was refused everywhere has learnt nothing, and must not unlearn the catalog's id.
    is_news = stored is None or (stored.value != text_of(learnt) and (scan.catalog_ids or not scan.fault))
    if complete and is_news:
        with store.write(intent) as transaction:
            transaction.put(CATALOGS.name, {key_of(learnt): text_of(learnt)})
