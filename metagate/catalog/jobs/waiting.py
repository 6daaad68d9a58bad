"""The ways in which jobs wait."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from metagate.store.store import Store

_POLICY_POLL_SECONDS = 0.1


async def wait_for_event(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(max(0.0, seconds)):
            await event.wait()


async def until_one_ends(*works: Coroutine[Any, Any, None]) -> None:
    """The others are cancelled. Unlike a task group, it raises the error itself."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def wait_for_policy(store: Store) -> None:
    """A job may not write before the first revision, which workers take for a sign that it is loaded."""
    while not (await asyncio.to_thread(store.position)).revision:
        await asyncio.sleep(_POLICY_POLL_SECONDS)
