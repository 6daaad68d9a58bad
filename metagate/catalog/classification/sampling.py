"""Tagging columns by a sample of their values, which never leaves the thread that read it."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from metagate.adapters import Call
from metagate.adapters.sampling import Sampling
from metagate.catalog.classification.values import LONGEST, tags_of_values
from metagate.catalog.jobs.asking import Asker, Pace
from metagate.catalog.jobs.attempts import Attempts
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.walking import Children, Found, Walk
from metagate.catalog.source import Source
from metagate.catalog.state.entries import SAMPLED_TAGS, SampledTags, key_of, text_of
from metagate.catalog.state.tailing import SAMPLE
from metagate.model import kinds
from metagate.model.errors import MetagateError, NotFound, Unavailable
from metagate.model.names import Path, fold, format_name
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

ROWS = 200
TABLES_PER_SECOND = 5.0

_COLUMNS_AT_ONCE = 100
_TEXT_TYPES = ("string", "varchar", "char")
_LONGEST_RETRY_SECONDS = 300.0

log = logging.getLogger(__name__)


async def sample_values(origin: Origin, store: Store, attempts: Attempts) -> None:
    mark, interval = f"sampled {fold(origin.name)}", origin.settings.sample_values

    def wait_left() -> float:
        with store.view() as view:
            identity, _, ended = view.mark(mark).partition(" ")
        return min(interval, float(ended) + interval - time.time()) if identity == origin.identity else 0.0

    def finish() -> None:
        with store.write(Intent(SAMPLE, origin.name)) as transaction:
            transaction.set_mark(mark, f"{origin.identity} {time.time()}")

    with closing(Source(origin.name, origin.adapter, origin.settings.timeout, 1, quiet=True)) as source:
        while True:
            await asyncio.sleep(await asyncio.to_thread(wait_left))
            asker = Asker(origin, source, Pace(min(TABLES_PER_SECOND, origin.settings.crawl_rate)))
            try:
                await _SampleWalk(asker, store).run()
            except MetagateError as error:
                await asyncio.sleep(attempts.failed(error, _LONGEST_RETRY_SECONDS))
            else:
                await asyncio.to_thread(finish)
                attempts.succeeded()


class _SampleWalk(Walk[list[str]]):
    def __init__(self, asker: Asker, store: Store) -> None:
        super().__init__(asker, threads=1)
        self._store = store
        self._faults: dict[Path, str] = {}

    async def run(self) -> None:
        await self.visit(())
        if fault := self._asker.outage or self._faults.get(()):
            raise Unavailable(fault)
        if self._faults:
            path, fault = next(iter(self._faults.items()))
            name, count = format_name(self._origin.canonical(path)), len(self._faults)
            log.warning("%s was not sampled (%d in all): %s", name, count, fault)

    def digest(self, path: Path, asset: Asset) -> list[str]:
        # A view's first rows may cost as much as all of them.
        columns = asset.columns if asset.kind == kinds.TABLE else ()
        return [column.name for column in columns if column.name and column.type.startswith(_TEXT_TYPES)]

    async def choose(self, path: Path, children: Children) -> Collection[Path]:
        return children.kinds

    async def take(self, found: Sequence[Found[list[str]]]) -> None:
        for one in found:
            for start in range(0, len(one.value), _COLUMNS_AT_ONCE):
                columns = one.value[start : start + _COLUMNS_AT_ONCE]
                try:
                    tagged = await self._asker.ask(partial(self._sample, one.path, columns))
                except MetagateError as error:
                    self.note(one.path, error)
                else:
                    await asyncio.to_thread(self._keep, tagged)

    def note(self, path: Path, error: MetagateError) -> None:
        if not isinstance(error, NotFound):
            self._faults[path] = self._asker.explain(error)

    def _sample(self, path: Path, columns: list[str], call: Call) -> list[SampledTags]:
        assert isinstance(self._adapter, Sampling)
        name = format_name(self._origin.canonical(path))
        found = map(tags_of_values, self._adapter.sample(path, columns, ROWS, LONGEST, call))
        pairs = zip(map(self._origin.column, columns), found, strict=True)
        return [SampledTags(name, column, tuple(tags)) for column, tags in pairs if tags]

    def _keep(self, found: list[SampledTags]) -> None:
        """It only adds, or a table that is empty while it is reloaded would lose its masks."""
        with self._store.view() as view:
            if not _additions(view, found):
                return
        with self._store.write(Intent(SAMPLE, found[0].name)) as transaction:
            transaction.put(SAMPLED_TAGS.name, _additions(transaction, found))


def _additions(view: View, found: list[SampledTags]) -> dict[str, str]:
    stored, additions = view.get_many(SAMPLED_TAGS.name, list(map(key_of, found))), {}
    for one in found:
        old = (
            SAMPLED_TAGS.read(stored[key].value) if (key := key_of(one)) in stored else replace(one, tags=())
        )
        if new := set(one.tags).difference(old.tags, old.dismissed):
            additions[key] = text_of(replace(old, tags=tuple(sorted(new.union(old.tags)))))
    return additions
