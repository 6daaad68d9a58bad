"""The threads on which proposals are parsed and the graph is walked, away from the loop that decides."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from metagate.catalog.serving import Serving
from metagate.catalog.side_work import side_threads
from metagate.store.view import View

T = TypeVar("T")

_THREADS = side_threads("gate")


async def aside(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_THREADS.submit(work))


async def with_view(serving: Serving, work: Callable[[View], T]) -> T:
    def run() -> T:
        with serving.store.view() as view:
            return work(view)

    return await aside(run)
