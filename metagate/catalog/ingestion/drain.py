"""Taking the oldest events of the inbox into the graph. Everything here blocks.

Every replica may try. Each write checks and changes a token, so one whose reading is out of date fails. An
event leaves the inbox only after all that it says is written, and reading it twice does no harm.
"""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy.exc import OperationalError

from metagate.catalog.ingestion.accepting import OPENLINEAGE, TRINO
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record
from metagate.catalog.trust.heard import News, hear, record_news
from metagate.lineage import openlineage, trino
from metagate.lineage.runs import Run, packed_statement_of, unpack, with_run
from metagate.lineage.signals import Progress, Signal, worth_keeping
from metagate.lineage.statements import Statement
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
# A statement that is only repeated gets a new time this often, from which the age of its nodes is told.
_CONFIRM_SECONDS = 3600.0
_NEWS_AT_ONCE = 2_000
_INTENT = Intent("ingest")
_READERS = {OPENLINEAGE: openlineage.read_event, TRINO: trino.read_query}

log = logging.getLogger(__name__)


class _Kept(Struct, gc=False):
    """For one reporter. It is stored, so every later release must read it."""

    runs: list[Run] = []
    recorded: float = 0.0
    """The time of its statement in the graph, which must always grow."""
    progress: list[Progress] = []


class _Read(Struct, gc=False):
    """Its event is seldom needed again, and thousands of them would take fresh memory in every step."""

    parcel: bytes
    place: int
    run: Run
    signal: Signal | None

    @property
    def event(self) -> Event:
        return inbox.unpack(self.parcel)[self.place]


class _Update(Struct, gc=False):
    reporter: int
    kept: bytes
    statement: Statement | None
    """None if the graph has it."""
    weight: int
    reads: list[_Read]
    news: list[News]
    confirmed: float
    """If not 0, when it said again what the graph has."""


class _Unwritable(Exception):
    """The store gave its lock, and then the graph would not take a statement."""


_decode = msgspec.msgpack.Decoder(_Kept).decode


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
        by_reporter: dict[str, list[_Read]] = {}
        room, told, news = BYTES_AT_ONCE, list[Signal](), list[News]()
        for last, accepted, parcel in parcels:  # noqa: B007
            for place, event in enumerate(inbox.unpack(parcel)):
                count, room = count + 1, room - len(event.data)
                run = self._read(event, accepted, told)
                signal = told.pop() if told else None
                if run:
                    by_reporter.setdefault(run.reporter, []).append(_Read(parcel, place, run, signal))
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

    def _updates(self, by_reporter: dict[int, list[_Read]]) -> list[_Update]:
        with self._store.view() as view:
            stored = inbox.runs_of(view, by_reporter)
        updates = []
        for reporter, reads in by_reporter.items():
            kept = _decode(stored[reporter]) if reporter in stored else _Kept()
            runs, used, news, confirmed = kept.runs, [], list[News](), 0.0
            for read in reads:
                try:
                    runs = with_run(runs, read.run)
                    if read.signal:
                        hear(kept.progress, read.signal, news)
                    used.append(read)
                except Exception as error:
                    self._bury(read.event, read.run.accepted, error)
            if not used:
                continue
            packed, statement, weight = packed_statement_of(runs), None, 1
            if not kept.runs or packed != packed_statement_of(kept.runs):
                said = unpack(packed)
                kept.recorded = max(kept.recorded + 0.001, used[-1].run.accepted)
                statement, weight = replace(said, time=kept.recorded), _weight_of(said)
            elif used[-1].run.accepted > kept.recorded + _CONFIRM_SECONDS:
                kept.recorded = confirmed = used[-1].run.accepted
            data = msgspec.msgpack.encode(_Kept(runs, kept.recorded, worth_keeping(kept.progress)))
            weight += len(data) // 2_000 + len(news) // 2
            updates.append(_Update(reporter, data, statement, weight, used, news, confirmed))
        return updates

    def _write_all(self, updates: list[_Update]) -> None:
        some: list[_Update] = []
        weight = 0
        # Recording has a high cost for each call, so the statements go together. So do rows of one page.
        updates.sort(key=lambda update: (update.statement is None, update.reporter))
        for update in updates:
            some.append(update)
            weight += update.weight
            if weight >= WEIGHT_AT_ONCE or update is updates[-1]:
                self._write_or_bury(some)
                some, weight = [], 0

    def _write_or_bury(self, updates: Sequence[_Update]) -> None:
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

    def _write(self, updates: Sequence[_Update]) -> None:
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


def _weight_of(said: Statement) -> int:
    """Roughly what recording it costs, where keeping a reporter's runs is 1."""
    nodes = said.inputs + said.outputs
    details = sum(len(node.columns) for node in nodes) + sum(len(link.flows or ()) for link in said.links)
    return 5 + 3 * len(nodes) + (details + len(said.inputs) * len(said.outputs)) // 4
