"""A worker's query process. It follows the store by itself, and ends when its socket does."""

import asyncio
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from metagate.catalog.queries.frames import receive, send
from metagate.catalog.queries.ground import Ground, Query
from metagate.catalog.state.barrier import Barrier
from metagate.catalog.state.layout import Layout
from metagate.catalog.state.live import LiveState
from metagate.catalog.state.tailing import Tail
from metagate.store.store import Store

# Past either, the worker is better placed to answer.
_CATCH_UP_SECONDS, _OUTAGE_SECONDS = 0.25, 5.0
# As many as the worker sends at once.
_THREADS = 4


async def serve() -> None:
    reader, writer = await asyncio.open_unix_connection(sock=socket.socket(fileno=0))
    address, layout = await receive(reader)
    store, threads, tasks = Store(address), ThreadPoolExecutor(_THREADS), set()
    state = LiveState(Tail(store, None), Barrier(1), 0, _OUTAGE_SECONDS, lambda _: None)

    async def answer(number: int, revision: int, layout: Layout, query: Query[object]) -> None:
        try:
            if layout != state.layout:
                state.configure(layout)
            picture = await state.at_least(revision, time.monotonic() + _CATCH_UP_SECONDS)
            if picture.importing == layout.importing:
                result = await asyncio.wrap_future(threads.submit(query, Ground(picture, layout, store)))
                send(writer, number, True, result)
                return
        except Exception:  # The worker runs it again, and reports what it meets.
            pass
        send(writer, number, False, None)

    state.configure(layout)
    await state.start()
    send(writer)
    while True:
        tasks.add(task := asyncio.create_task(answer(*await receive(reader))))
        task.add_done_callback(tasks.discard)


if __name__ == "__main__":
    with suppress(EOFError, OSError, KeyboardInterrupt):
        asyncio.new_event_loop().run_until_complete(serve())
    # Python would wait for a query that is still under way.
    os._exit(0)
