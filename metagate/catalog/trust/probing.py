"""Asking a SQL mount for the newest value of each table's timestamp column."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial

from metagate.adapters.sampling import Sampling
from metagate.catalog.jobs.asking import Asker, Pace
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.waiting import wait_for_policy
from metagate.catalog.jobs.walking import Children, Found, Walk
from metagate.catalog.source import Source
from metagate.catalog.trust.evidence import COLUMN, Evidence, Write, as_rows
from metagate.model import kinds
from metagate.model.errors import MetagateError, NotFound, Unavailable
from metagate.model.names import Path, fold, format_name
from metagate.policy.patterns import agrees
from metagate.store import trust
from metagate.store.records import Intent, digest
from metagate.store.store import Store
from metagate.v1.model_pb2 import Asset

JOB = "read_timestamps"
TABLES_PER_SECOND = 10.0

_LONGEST_RETRY_SECONDS = 300.0

log = logging.getLogger(__name__)


async def read_timestamps(origin: Origin, store: Store, attempts: Attempts) -> None:
    settings, mark = origin.settings, f"{JOB} {fold(origin.name)}"
    scope, interval = digest(repr((origin.identity, settings.timestamp_columns))), settings.timestamp_interval

    def wait_left() -> float:
        with store.view() as view:
            done, _, ended = view.mark(mark).partition(" ")
        return min(interval, float(ended) + interval - time.time()) if done == scope else 0.0

    def finish() -> None:
        with store.write(Intent(JOB, origin.name)) as transaction:
            transaction.set_mark(mark, f"{scope} {time.time()}")

    await wait_for_policy(store)
    complained: set[Path] = set()
    with closing(Source(origin.name, origin.adapter, settings.timeout, 1, quiet=True)) as source:
        while True:
            await asyncio.sleep(await asyncio.to_thread(wait_left))
            walk = _Probe(Asker(origin, source, Pace(min(TABLES_PER_SECOND, settings.crawl_rate))), store)
            try:
                await walk.run()
            except MetagateError as error:
                await asyncio.sleep(attempts.failed(error, _LONGEST_RETRY_SECONDS))
                continue
            if new := sorted(walk.faults.keys() - complained):
                name, fault = format_name(origin.canonical(new[0])), walk.faults[new[0]]
                log.warning("the age of %s could not be read (%d in all): %s", name, len(new), fault)
            complained = set(walk.faults)
            await asyncio.to_thread(finish)
            attempts.succeeded()


class _Probe(Walk[str]):
    def __init__(self, asker: Asker, store: Store) -> None:
        super().__init__(asker, threads=1)
        self._store = store
        self._patterns = [tuple(map(fold, one)) for one in asker.origin.settings.timestamp_columns]
        self.faults: dict[Path, str] = {}

    async def run(self) -> None:
        await self.visit(())
        if fault := self._asker.outage or self.faults.get(()):
            raise Unavailable(fault)

    def digest(self, path: Path, asset: Asset) -> str:
        """The column of the first pattern that fits. A view is read only if a pattern has its table part."""
        for *table, column in self._patterns:
            if agrees(tuple(table), tuple(map(fold, path))) if table else asset.kind == kinds.TABLE:
                for one in asset.columns:
                    if agrees((column,), (fold(one.name),)):
                        return one.name
        return ""

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        return children.kinds

    async def take(self, found: Sequence[Found[str]]) -> None:
        assert isinstance(self._adapter, Sampling)
        said = {}
        for one in (one for one in found if one.value):
            asked = time.time()
            try:
                newest = await self._asker.ask(partial(self._adapter.newest, one.path, one.value))
            except MetagateError as error:
                self.note(one.path, error)
                continue
            column = self._origin.column(one.value)
            writes = [] if newest is None else [Write(min(newest, asked), COLUMN, column)]
            said[format_name(self._origin.canonical(one.path))] = Evidence(asked, writes=writes)
        if said:
            await asyncio.to_thread(self._keep, said)

    def note(self, path: Path, error: MetagateError) -> None:
        if not isinstance(error, NotFound):
            self.faults[path] = self._asker.explain(error)

    def _keep(self, said: dict[str, Evidence]) -> None:
        with self._store.write(Intent(JOB, self._origin.name)) as transaction:
            trust.put_evidence(transaction, as_rows(COLUMN, said))
