"""Sharing the interpreter with the loop that decides, for work that somebody is waiting for."""

import gc
import os
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")

_PIECE_SECONDS = 0.0004
_REST_SECONDS = 0.0003
_NOTICEABLE_SECONDS = 0.00002
# However busy the loop is, the work gets a fifth of the time.
_RESTS_PER_PIECE = 4
# Each busy thread takes turns at the interpreter with the loop.
_THREADS = 2
# Above the background process, which could otherwise keep a thread from handing the interpreter back.
_NICENESS = 5


def side_threads(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS, name, _lower_priority)


def _lower_priority() -> None:
    """Only on Linux does a thread have a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and no cycles. Each collection that they set off would stop the loop.

    The first of several to end turns the collector on again, so that a run of them cannot keep it off.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Pace:
    """For one thread. Unlike `courtesy.gently`, it never rests while the other threads are idle."""

    def __init__(self) -> None:
        self._begin()

    def __call__(self, items: Iterable[T], per_look: int = 32) -> Iterator[T]:
        return chain.from_iterable(self._pieces(iter(items), per_look))

    def _pieces(self, items: Iterator[T], size: int) -> Iterator[list[T]]:
        while some := list(islice(items, size)):
            if time.monotonic() - self._began > _PIECE_SECONDS:
                self._give_way()
            yield some

    def _begin(self) -> None:
        self._began, self._own, self._all = time.monotonic(), time.thread_time(), time.process_time()

    def _give_way(self) -> None:
        own = time.thread_time() - self._own
        busy = time.process_time() - self._all - own > _NOTICEABLE_SECONDS
        end, rest = time.monotonic() + _RESTS_PER_PIECE * own, _REST_SECONDS
        while busy and (began := time.monotonic()) < end:
            used = time.process_time()
            time.sleep(min(rest, end - began))
            busy = time.process_time() - used > (time.monotonic() - began) / 2
            rest *= 2
        self._begin()
