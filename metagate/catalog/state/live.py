"""The picture in force in one worker, and whether a request may be answered from it."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from metagate.catalog.state.barrier import Barrier
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.pictures import Picture, blank_picture
from metagate.catalog.state.tailing import INVALIDATE, PROPAGATE, SAMPLE, Step, Tail
from metagate.model.errors import MetagateError, NotReady
from metagate.model.names import Path, fold, parse_name
from metagate.store.records import NOWHERE, SERVER

POLL_SECONDS = 0.04
RETRY_SECONDS = 0.25
STUCK_SECONDS = 0.25
# How long a call waits for a revision that the store has, and for one that it does not have.
PATIENCE_SECONDS = 15.0
HOPE_SECONDS = 2.0
# The share of a caller's remaining time spent on waiting, so that another replica can still be tried.
DEADLINE_SHARE = 0.7

log = logging.getLogger(__name__)


class LiveState:
    """Used from the serving loop. A thread of its own reads the store, so a dead store slows no decision."""

    def __init__(
        self, tail: Tail, barrier: Barrier, worker: int, max_outage: float, forget: Callable[[Path], object]
    ) -> None:
        """`forget` drops what is cached at and below a name, or everything for `()`."""
        self.picture = blank_picture()
        self.tail = tail
        self.fault = ""
        """Why the store cannot be read, or empty."""
        self._barrier = barrier
        self._worker = worker
        self._max_outage = max_outage
        self._forget = forget
        self.layout = Layout()
        self._began = time.monotonic()
        self._current_at = -math.inf
        self._waiting: SimpleQueue[asyncio.Future[str]] = SimpleQueue()
        self._loop = asyncio.get_running_loop()
        self._rescuing: asyncio.Task[None] | None = None
        self._sweeps: set[asyncio.Task[None]] = set()

    def configure(self, layout: Layout) -> None:
        """For when the mounts change."""
        self.layout = layout
        self.picture.index.set_cases(layout.cases)
        self.picture.index.catalogs = layout.catalogs

    async def start(self) -> None:
        """Returns after the first try, even if the store is down."""
        first = self._ticket()
        threading.Thread(target=self._follow, name="store-follower", daemon=True).start()
        await first

    @property
    def lag(self) -> float:
        """Seconds since the picture was last known to be current, or since the start if it never was."""
        return time.monotonic() - (self._began if self._current_at == -math.inf else self._current_at)

    @property
    def is_ready(self) -> bool:
        return time.monotonic() - self._current_at < self._max_outage

    def at_once(self, revision: int) -> Picture | None:
        """What `at_least` would give, if it would neither wait nor refuse."""
        mine = self.picture.position.revision
        return self.picture if revision <= mine and self._barrier.revision <= mine and self.is_ready else None

    async def at_least(self, revision: int, deadline: float | None) -> Picture:
        """A picture that has `revision`, and every write that this node has acknowledged."""
        mine = self.picture.position.revision
        if mine < revision or mine < self._barrier.revision:
            await self._catch_up(revision, deadline)
        if not self.is_ready:
            raise NotReady(f"this server has no current policy, so it refuses: {self._fault_for_callers()}")
        return self.picture

    async def sync(self) -> Picture:
        """A picture with all that the store holds now."""
        if self.fault or await self._ticket():
            raise NotReady(self._fault_for_callers())
        return self.picture

    async def acknowledge(self, revision: int) -> None:
        """Once this returns, no worker of this node answers from before a write."""
        if await self._ticket() and self.picture.position.revision < revision:
            raise NotReady(f"the write is saved as revision {revision}, but {self._fault_for_callers()}")
        self._barrier.raise_to(self._worker, min(revision, self.picture.position.revision))

    def awaits_tags(self, mount: str) -> bool:
        return fold(mount) in self.layout.importing and fold(mount) not in self.picture.unread

    def require_tags(self, picture: Picture, path: Path) -> None:
        if self.layout.importing:
            self.layout.require_tags(picture, path)

    async def _catch_up(self, revision: int, deadline: float | None) -> None:
        began = time.monotonic()
        patience = min(
            PATIENCE_SECONDS, math.inf if deadline is None else (deadline - began) * DEADLINE_SHARE
        )

        def wanted() -> int:
            return max(revision, self._barrier.revision)

        first = wanted()
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                ticket = self._ticket()
                await asyncio.wait([ticket], timeout=STUCK_SECONDS)
                if not (ticket.done() or self.tail.rebuilding):
                    await asyncio.shield(self._rescue())
                if self.picture.position.revision < min(first, wanted()):
                    await ticket
                while self.picture.position.revision < min(first, wanted()):
                    if self.fault or time.monotonic() - began > HOPE_SECONDS:
                        break
                    await asyncio.sleep(POLL_SECONDS)
        if (mine := self.picture.position.revision) < min(first, wanted()):
            why = self._fault_for_callers() if self.fault else f"the store is at {self.tail.store_revision}"
            raise NotReady(f"revision {first} is not in force here, only {mine}; {why}")

    def _rescue(self) -> asyncio.Task[None]:
        """The store hangs, and the follower with it. A write of this node is also in the node's own copy."""

        async def read() -> None:
            with suppress(MetagateError):
                picture = await asyncio.to_thread(self.tail.read_copy, self.layout.importing)
                if picture and picture.position.revision > self.picture.position.revision:
                    self._take(Step(picture, (), rebuilt=True))

        if self._rescuing is None or self._rescuing.done():
            self._rescuing = asyncio.create_task(read())
        return self._rescuing

    def _fault_for_callers(self) -> str:
        # The cause names hosts and accounts.
        return (
            "the store cannot be read; the server's log says why"
            if self.fault
            else "the store is not answering"
        )

    def _ticket(self) -> asyncio.Future[str]:
        """Gives the fault of a read of the store that begins after now, or an empty text."""
        ticket: asyncio.Future[str] = self._loop.create_future()
        self._waiting.put(ticket)
        self.tail.awaited = True
        return ticket

    def _follow(self) -> None:
        fault = ""
        while not self._loop.is_closed():
            tickets = self._tickets_within(RETRY_SECONDS if fault else POLL_SECONDS)
            self.tail.awaited = bool(tickets)
            step, current_at, fault = self._read_store()
            if step or tickets or fault != self.fault:
                with suppress(RuntimeError):  # The loop has closed.
                    self._loop.call_soon_threadsafe(self._install, step, current_at, fault, tickets)
            elif self.picture is self.tail.picture:
                self._current_at = max(self._current_at, current_at)
            del step

    def _tickets_within(self, seconds: float) -> list[asyncio.Future[str]]:
        try:
            first = self._waiting.get(timeout=seconds)
        except Empty:
            return []
        return [first, *(self._waiting.get() for _ in range(self._waiting.qsize()))]

    def _read_store(self) -> tuple[Step | None, float, str]:
        try:
            return self.tail.advance(self.layout.importing), time.monotonic(), ""
        except MetagateError as error:
            fault = str(error)
        except Exception as error:
            fault = f"the store's entries could not be applied: {error!r}"
            if fault != self.fault:
                log.exception("the store's entries could not be applied")
        with suppress(Exception):
            if found := self.tail.fall_back(self.layout.importing):
                return found[0], time.monotonic() - max(0.0, time.time() - found[1]), fault
        return None, -math.inf, fault

    def _install(
        self, step: Step | None, current_at: float, fault: str, tickets: list[asyncio.Future[str]]
    ) -> None:
        if step:
            self._take(step)
        self._current_at = max(self._current_at, current_at)
        if fault and fault != self.fault:
            left = f"in {self._max_outage - self.lag:.0f}s" if self.is_ready else "now"
            log.error("%s; until it is back, writes fail, and decisions will be refused %s", fault, left)
        elif self.fault and not fault:
            log.info("the store can be read again")
        self.fault = fault
        for ticket in tickets:
            if not ticket.done():
                ticket.set_result(fault)

    def _take(self, step: Step) -> None:
        old, new = self.picture, step.picture
        new.index.set_cases(self.layout.cases)
        new.index.catalogs = self.layout.catalogs
        # A rescue may have got further than a read that was stuck meanwhile.
        if step.changes is None or new.position.revision >= old.position.revision:
            self.picture = new
        if step.changes is None:
            self._barrier.lower_to(self._worker, new.position.revision, replaced=old.position != NOWHERE)
            self._forget(())
        intents = [change.intent for change in step.changes or ()]
        for name in {intent.resource for intent in intents if intent.action == INVALIDATE}:
            self._forget(parse_name(name))
        if step.rebuilt or any(
            one.caller == SERVER and one.action not in (PROPAGATE, SAMPLE) for one in intents
        ):
            rules = "1 rule" if new.index.rule_count == 1 else f"{new.index.rule_count:,} rules"
            log.info("policy revision %d is in force, with %s", new.position.revision, rules)
        if old.position != NOWHERE:
            sweep = asyncio.create_task(_free(old.index.remains(new.index, rebuilt=step.rebuilt)))
            self._sweeps.add(sweep)
            sweep.add_done_callback(self._sweeps.discard)


async def _free(steps: Iterator[None]) -> None:
    for count, _ in enumerate(steps, 1):
        if count % 200 == 0:
            await asyncio.sleep(0.001)
