"""Refusing work that a worker could only queue."""

import asyncio
import time
from collections.abc import Callable
from enum import StrEnum

from metagate.model.errors import ResourceExhausted

# Writes go one at a time, so more than this would wait for seconds.
MOST_WRITES = 1_000
# Each takes a little work for every event.
MOST_WATCHES = 1_000
# About a second of work.
MOST_WAITING = 2_000
# A loop this late has more to do than it can; with few calls, it is the machine that is slow.
LATE_SECONDS = 0.5
MANY_CALLS = 100
_BEAT_SECONDS = 0.1


class Lane(StrEnum):
    """Each has a limit of its own, so that calls stuck on a source or the store keep no decision out."""

    DECISIONS = "decisions"
    SOURCES = "reads"
    STORE = "calls to the store"
    WATCHES = "watches"
    """They mostly wait, so they are not work in flight."""


class Admission:
    """Used only from the serving loop."""

    def __init__(self, limit: int, on_shed: Callable[[], None]) -> None:
        self._limits = {
            Lane.DECISIONS: limit,
            Lane.SOURCES: limit,
            Lane.STORE: min(limit, MOST_WRITES),
            Lane.WATCHES: min(limit, MOST_WATCHES),
        }
        self._counts = dict.fromkeys(Lane, 0)
        self._on_shed = on_shed
        self._late_from = time.monotonic() + LATE_SECONDS
        self._since_beat = 0
        self._most_waiting = min(max(limit, MANY_CALLS), MOST_WAITING)
        self._excess = 0

    @property
    def in_flight(self) -> int:
        return sum(self._counts.values()) - self._counts[Lane.WATCHES]

    def enter(self, lane: Lane, now: float) -> None:
        """Raises, or must be followed by `leave`."""
        count = self._counts[lane]
        if count >= self._limits[lane]:
            raise self._shed(f"{count:,} {lane.value} are under way, which is its limit")
        busy = self._since_beat + (0 if lane is Lane.WATCHES else count)
        if self._excess > 0 or (now > self._late_from and busy > MANY_CALLS):
            self._excess -= 1
            self._since_beat += 1
            raise self._shed("calls arrive faster than it answers them")
        self._since_beat += 1
        self._counts[lane] = count + 1

    def leave(self, lane: Lane) -> None:
        self._counts[lane] -= 1

    async def watch(self, waiting: Callable[[], int]) -> None:
        """Runs until cancelled. `waiting` counts the calls that have arrived and not yet asked to enter."""
        while True:
            self._late_from, self._since_beat = time.monotonic() + LATE_SECONDS, 0
            await asyncio.sleep(_BEAT_SECONDS)
            # The oldest calls go, since their callers are the likeliest to have given up.
            self._excess = waiting() - self._most_waiting if self._since_beat else 0

    def _shed(self, cause: str) -> ResourceExhausted:
        self._on_shed()
        return ResourceExhausted(f"the server is overloaded: {cause}; try again later")
