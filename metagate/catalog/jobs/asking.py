"""Many calls to one source: at a pace, and no more once it has gone away."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from metagate.adapters import Call
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.source import Source
from metagate.catalog.spelling import spelled_by_source
from metagate.model.errors import MetagateError, SourceRefused, Unavailable
from metagate.model.names import Path

T = TypeVar("T")

# After so many failures in a row, the source is asked whether it is there at all.
_FAILURES_TO_DOUBT = 8
# A sleep always takes a little longer than asked, which later calls may make up for.
_SLACK_SECONDS = 0.01


class Pace:
    """Spaces calls evenly. Those who share one are served in turn."""

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self._next = 0.0
        self._turn = asyncio.Lock()

    async def wait(self, calls: float = 1) -> None:
        async with self._turn:
            if (early := self._next - time.monotonic()) > 0:
                await asyncio.sleep(early)
            self._next = max(self._next, time.monotonic() - _SLACK_SECONDS) + calls / self.rate


class Asker:
    """Goes past the breaker, which a few bad tables in a row would open for all the good ones."""

    def __init__(self, origin: Origin, source: Source, pace: Pace | None = None) -> None:
        self.origin = origin
        self.pace = pace or Pace(float("inf"))
        self.outage = ""
        """Why the source counts as down. Every call then fails at once."""
        self._source = source
        self._failures = 0

    @property
    def is_failing(self) -> bool:
        """Whether the last call failed in a way that may be the start of an outage."""
        return bool(self._failures or self.outage)

    async def ask(self, work: Callable[[Call], T], timeout: float | None = None) -> T:
        if self._failures >= _FAILURES_TO_DOUBT and not self.outage:
            self._failures = 0
            try:
                await self._run(partial(self.origin.adapter.list_children, ()), None)
            except MetagateError as error:
                self.outage = self.explain(error)
        if self.outage:
            raise Unavailable(self.outage)
        try:
            answer = await self._run(work, timeout)
        except Unavailable as error:
            self._failures += not isinstance(error, SourceRefused)
            raise
        self._failures = 0
        return answer

    async def spelled(self, path: Path) -> Path:
        """A canonical path below the mount, as the adapter takes it."""
        if path and self.origin.case is not self.origin.adapter.case:
            return await self.ask(partial(spelled_by_source, self.origin.adapter, path))
        return path

    def explain(self, error: MetagateError) -> str:
        return self.redact(str(error)) or "the source does not have it"

    def redact(self, text: str) -> str:
        return self._source.redact(text)

    async def _run(self, work: Callable[[Call], T], timeout: float | None) -> T:
        await self.pace.wait()
        return await self._source.run((), work, forced=True, timeout=timeout)
