"""Taking the oldest events of the inbox into the graph. Everything here blocks.

Every replica may try. Each write checks and changes a token, so one whose reading is out of date fails. An
event leaves the inbox only after all that it says is written, and reading it twice does no harm.
"""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from metagate.catalog.ingestion.accepting import OPENLINEAGE, TRINO
from metagate.catalog.ingestion.updates import Read, Update, update_of
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record
from metagate.catalog.trust.heard import News, hear, record_news
from metagate.lineage import openlineage, trino
from metagate.lineage.runs import Run
from metagate.lineage.signals import Signal
from metagate.model.errors import Aborted, MetagateError
from metagate.store import census, dead_letters, inbox
from metagate.store.dead_letters import Letter
from metagate.store.inbox import Event
from metagate.store.inventory import id_of
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.store.transaction import Transaction

EVENTS_AT_ONCE = 4_000
BYTES_AT_ONCE = 8 << 20
# About 25 ms. Following the clock would shrink the writes, and the throughput, just when the machine is busy.
WEIGHT_AT_ONCE = 900
# Of CPU. Reading stops after the parcel in which it passes, so that slow SQL does not hold back the rest.
_READ_SECONDS = 0.5
# SQLite has no queue for its lock, so other writers get in only through a gap.
_REST_SECONDS = 0.008
# PostgreSQL's classes for bad data, a broken constraint and a limit.
_STATES_OF_VALUES = ("22", "23", "54")
_NEWS_AT_ONCE = 2_000
_INTENT = Intent("ingest")
_READERS = {OPENLINEAGE: openlineage.read_event, TRINO: trino.read_query}

log = logging.getLogger(__name__)


class _Unwritable(Exception):
    """The store gave its lock, and then the graph would not take a statement."""


class Drain:
    """For one thread at a time."""

    def __init__(self, store: Store, names: Names) -> None:
        self._store = store
        self._names = names
        self.is_behind = False
        """Whether the last step left events that were there when it began."""
        self._token = ""
        self._letters: list[Letter] = []

    def step(self) -> int:
        """Gives how many events left the inbox. Raises `Aborted` if another replica was quicker."""
        self.is_behind = False
        if not (waiting := inbox.ask_backlog(self._store.database).events):
            return 0
        with self._store.view() as view:
            self._token, parcels = (
                view.mark(inbox.TURN),
                list(inbox.oldest(view, EVENTS_AT_ONCE, BYTES_AT_ONCE)),
            )
        self._letters, last, count, end = [], -1, 0, time.thread_time() + _READ_SECONDS
        by_reporter: dict[str, list[Read]] = {}
        room, told, news = BYTES_AT_ONCE, list[Signal](), list[News]()
        for last, accepted, parcel in parcels:  # noqa: B007
            for place, event in enumerate(inbox.unpack(parcel)):
                count, room = count + 1, room - len(event.data)
                run = self._read(event, accepted, told)
                signal = told.pop() if told else None
                if run:
                    by_reporter.setdefault(run.reporter, []).append(Read(parcel, place, run, signal))
                elif signal:
                    hear([], signal, news)
            if room <= 0 or time.thread_time() > end:
                break
        if count:
            self._write_all(self._updates({id_of(name): reads for name, reads in by_reporter.items()}))
            for start in range(0, len(news), _NEWS_AT_ONCE):
                with self._turn() as transaction:
                    record_news(transaction, self._names, news[start : start + _NEWS_AT_ONCE], time.time())
            self._finish(last)
        self.is_behind = 0 < count < waiting
        return count

    def _read(self, event: Event, accepted: float, told: list[Signal]) -> Run | None:
        try:
            return _READERS[event.format](event.data, accepted, told.append)
        except Exception as error:
            told.clear()
            self._bury(event, accepted, error)
            return None

    def _updates(self, by_reporter: dict[int, list[Read]]) -> list[Update]:
        with self._store.view() as view:
            stored = inbox.runs_of(view, by_reporter)
        updates = (update_of(one, stored.get(one), reads, self._bury) for one, reads in by_reporter.items())
        return [update for update in updates if update]

    def _write_all(self, updates: list[Update]) -> None:
        some: list[Update] = []
        weight = 0
        # Recording has a high cost for each call, so the statements go together. So do rows of one page.
        updates.sort(key=lambda update: (update.statement is None, update.reporter))
        for update in updates:
            some.append(update)
            weight += update.weight
            if weight >= WEIGHT_AT_ONCE or update is updates[-1]:
                self._write_or_bury(some)
                some, weight = [], 0

    def _write_or_bury(self, updates: Sequence[Update]) -> None:
        try:
            self._write(updates)
        except _Unwritable as error:
            if len(updates) > 1:
                self._write_or_bury(updates[: len(updates) // 2])
                self._write_or_bury(updates[len(updates) // 2 :])
            elif len(reads := updates[0].reads) > 1:
                for read in reads:
                    self._write_all(self._updates({updates[0].reporter: [read]}))
            else:
                self._bury(reads[0].event, reads[0].run.accepted, error.__cause__ or error)

    def _write(self, updates: Sequence[Update]) -> None:
        with self._turn() as transaction:
            inbox.put_runs(transaction, {one.reporter: one.kept for one in updates})
            try:
                if statements := [one.statement for one in updates if one.statement]:
                    record(transaction, self._names, statements)
                if confirmed := {one.reporter: one.confirmed for one in updates if one.confirmed}:
                    census.confirm_reports(transaction, confirmed, min(confirmed.values()))
                if news := [item for one in updates for item in one.news]:
                    record_news(transaction, self._names, news, time.time())
            except Exception as error:
                if _is_outage(error):
                    raise
                raise _Unwritable from error
        time.sleep(_REST_SECONDS)

    def _finish(self, last: int) -> None:
        with self._turn() as transaction:
            inbox.remove_through(transaction, last)
            dropped = dead_letters.add(transaction, self._letters) if self._letters else 0
        if self._letters:
            log.warning(
                "events that could not be used: %d; see `metagate dead-letters list`%s",
                len(self._letters),
                f", from which the oldest {dropped} were dropped to make room" if dropped else "",
            )

    @contextmanager
    def _turn(self) -> Iterator[Transaction]:
        token = secrets.token_hex(8)
        with self._store.write(_INTENT) as transaction:
            if transaction.mark(inbox.TURN) != self._token:
                raise Aborted("another replica has taken these events")
            transaction.set_mark(inbox.TURN, token)
            yield transaction
        self._token = token

    def _bury(self, event: Event, accepted: float, error: BaseException) -> None:
        reason = str(error)
        if not isinstance(error, MetagateError):
            reason = f"the server failed on it ({type(error).__name__}); its log has the details"
            if not any(letter.reason == reason for letter in self._letters):
                log.error("an event from %s could not be ingested", event.sender, exc_info=error)
        self._letters.append(Letter.of(event, accepted, reason))


def _is_outage(error: Exception) -> bool:
    """Whether the database failed for a reason of its own, such as a full disk, and not over a value."""
    if state := getattr(getattr(error, "orig", error), "sqlstate", None):
        return state[:2] not in _STATES_OF_VALUES
    return isinstance(error, OperationalError)
