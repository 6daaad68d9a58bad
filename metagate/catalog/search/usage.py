"""Saving a worker's counts of what is read."""

import asyncio
import heapq
import logging
import time
from collections import Counter
from contextlib import suppress

from metagate.catalog.lineage.names import Names
from metagate.catalog.recorder import MOST_USED_NAMES
from metagate.catalog.serving import Serving
from metagate.model.errors import InvalidArgument, MetagateError
from metagate.model.names import format_name, parse_name
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.usage import add_uses, forget, strangers

PAUSE_SECONDS = 2.0
# Ranking is not worth the decisions' time: a worker saves at most some 60 names a second.
MOST_SAVED, SECONDS_PER_NAME = 250, 0.01
# A decision never checks that a name exists. One that no crawl has found in this time is forgotten.
STRANGER_SECONDS = 6 * 3_600.0

log = logging.getLogger(__name__)


async def keep_saving_usage(serving: Serving) -> None:
    recorder, ledger = serving.recorder, Ledger(serving.store, serving.names)
    while True:
        await asyncio.sleep(PAUSE_SECONDS)
        if serving.state.fault or not (recorder.uses or ledger.waiting):
            continue
        counts, recorder.uses = recorder.uses, {}
        try:
            saved = await asyncio.to_thread(ledger.save, counts, time.time())
            await asyncio.sleep(saved * SECONDS_PER_NAME)
        except MetagateError as error:
            log.debug("usage could not be saved, and is kept for later: %s", error)
        except Exception:
            log.exception("usage could not be saved")


class Ledger:
    """Blocks. Used by one thread at a time."""

    def __init__(self, store: Store, names: Names) -> None:
        self.waiting: Counter[str] = Counter()
        self._store = store
        self._names = names
        self._checked = 0.0

    def save(self, counts: dict[str, int], now: float) -> int:
        """The most used go first, and the others wait. Gives how many were saved."""
        # A decision on another thread may still be counting into it.
        for name, count in counts.copy().items():
            if name in self.waiting or len(self.waiting) < 2 * MOST_USED_NAMES:
                self.waiting[name] += count
        chosen = heapq.nlargest(MOST_SAVED, self.waiting, self.waiting.__getitem__)
        uses: Counter[str] = Counter()
        for name in chosen:
            with suppress(InvalidArgument, UnicodeError):
                if path := parse_name(name.encode().decode()):
                    uses[format_name(self._names.canonical(path))] += self.waiting[name]
        with self._store.view() as view:
            doomed, checked = strangers(view, self._checked, now - STRANGER_SECONDS, 2 * MOST_SAVED)
        with self._store.write(Intent("usage")) as transaction:
            forget(transaction, doomed)
            add_uses(transaction, uses, now)
        self._checked = checked
        for name in chosen:
            del self.waiting[name]
        if len(self.waiting) > MOST_USED_NAMES:
            self.waiting = Counter(dict(self.waiting.most_common(MOST_USED_NAMES // 2)))
        return len(chosen)
