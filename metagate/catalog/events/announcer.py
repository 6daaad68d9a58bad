"""Making events from the log and the versions, each once. Everything here blocks."""

import heapq
import logging
import time
from collections.abc import Callable, Iterator
from functools import cache, partial

from metagate.catalog.events import from_notices, from_versions, from_writes
from metagate.catalog.events.records import POLICY_CHANGED, Record
from metagate.catalog.events.settings import EventSettings
from metagate.catalog.jobs.site import Site
from metagate.catalog.state.labels import Labels
from metagate.model.errors import InvalidArgument
from metagate.policy.index import PolicyIndex
from metagate.store import events
from metagate.store.events import Point, Pulse, Write
from metagate.store.inventory import EPOCH, Version
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.view import View
from metagate.v1.events_pb2 import Event

THINKING_SECONDS = 0.25
EVENTS_AT_ONCE = 500
DELETED_AT_ONCE = 2_000
# SQLite has no queue for its lock, so other writers get in only through a gap.
_REST_SECONDS = 0.05
_INTENT = Intent("announce")

Made = list[tuple[float, Point, bytes]]

log = logging.getLogger(__name__)


class Announcer:
    """Each write checks that the feed is where it was read, so a round that was overtaken changes nothing."""

    def __init__(self, site: Site, settings: EventSettings, started: float) -> None:
        """A store without a feed gets one that begins at the time `started`."""
        self._site = site
        self._settings = settings
        self._started = started
        self._labels = Labels()

    def announce(self, store: Store) -> None:
        """One round, which may leave more to do."""
        with store.view() as view:
            pulse = events.pulse(view)
            if pulse.done is None:
                revision, version = events.point_before(view, self._started)
                # The first revision is the first load of the policy.
                done, floor = Point(max(revision, 1), version), pulse.last + 1
                made = [(self._started, done, b"")]
            else:
                (made, done), floor = self._make(view, pulse.done, pulse.now), pulse.floor
            epoch = view.mark(EPOCH)
        with store.write(_INTENT) as transaction:
            if events.pulse(transaction)[1:] == pulse[1:] and transaction.mark(EPOCH) == epoch:
                events.append(transaction, pulse.last, made)
                events.set_progress(transaction, floor, done)
        if pulse.done is None and pulse.last:
            log.warning("the store was restored, so the feed of events begins anew, and older cursors fail")
            self._delete(store)

    def has_stale(self, store: Store) -> bool:
        with store.view() as view:
            pulse = events.pulse(view)
            return pulse.done is not None and self._floor(view, pulse) > pulse.floor

    def prune(self, store: Store) -> None:
        with store.view() as view:
            pulse = events.pulse(view)
            floor = self._floor(view, pulse)
        with store.write(_INTENT) as transaction:
            if pulse.done and events.pulse(transaction)[1:] == pulse[1:]:
                events.set_progress(transaction, floor, pulse.done)
        self._delete(store)

    def _floor(self, view: View, pulse: Pulse) -> int:
        young = events.first_since(view, time.time() - self._settings.max_age, pulse.floor)
        return max(young - 1 if young else pulse.last, pulse.last - self._settings.max_count)

    def _delete(self, store: Store) -> None:
        while True:
            with store.write(_INTENT) as transaction:
                pulse = events.pulse(transaction)
                if not (pulse.done and events.delete_below(transaction, pulse.floor, DELETED_AT_ONCE)):
                    return
            time.sleep(_REST_SECONDS)

    def _make(self, view: View, done: Point, now: Point) -> tuple[Made, Point]:
        made: Made = []
        ends, labels = time.monotonic() + THINKING_SECONDS, cache(partial(self._index, view))
        writes: Iterator[Write | Version] = events.writes_after(view, done.revision)
        versions = events.later_versions_after(view, done.version)
        for source in heapq.merge(writes, versions, key=lambda source: source.time):
            try:
                if isinstance(source, Write):
                    last, done = done.revision, done._replace(revision=source.revision)
                    records = self._of_write(view, source, last, labels)
                else:
                    done = done._replace(version=source.sequence)
                    records = list(filter(None, [from_versions.record_of(view, source, labels)]))
            except InvalidArgument as error:
                # Another try would end the same, and hold up all that follows.
                log.error("a change cannot be announced, and is passed over: %s", error)
                continue
            made += [(source.time, done, record.encode()) for record in records]
            if len(made) >= EVENTS_AT_ONCE or time.monotonic() > ends:
                return made, done
        return made, now

    def _of_write(
        self, view: View, write: Write, last: int, labels: Callable[[], PolicyIndex]
    ) -> list[Record]:
        records = from_writes.records_of(view, write, self._site.names)
        records += from_notices.records_of(view, write, labels)
        if write.revision == last + 1:
            return records
        log.warning(
            "revisions %d to %d left the log unannounced; one change of policy stands for them",
            last + 1,
            write.revision - 1,
        )
        return [from_writes.spanning(Event(type=POLICY_CHANGED, revision=write.revision - 1), {()}), *records]

    def _index(self, view: View) -> PolicyIndex:
        self._labels.advance(view, self._site.names.cases, self._site.importing)
        return self._labels.picture.index
