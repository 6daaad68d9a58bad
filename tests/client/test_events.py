import asyncio
import threading

import pytest

from metagate.client import (
    AsyncClient,
    Client,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    Unavailable,
)
from tests.servers.processes import free_port


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module()


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


def test_a_watchs_cursor_is_behind_the_last_event_that_it_gave(client):
    start = client.list_events().cursor
    for name in "abc":
        client.set_tags(f"given.{name}", add=["x"])
    assert client.list_events("given.c", cursor=start, wait_seconds=30).events
    with client.watch("given", cursor=start, timeout=60) as watch:
        assert (watch.cursor, next(watch).name) == (start, "given.a")
    with client.watch("given", cursor=watch.cursor, timeout=60) as watch:
        assert [next(watch).name, next(watch).name] == ["given.b", "given.c"]


def test_another_thread_may_close_a_watch(client):
    watch = client.watch("quiet")
    threading.Timer(0.05, watch.close).start()
    assert list(watch) == []


def test_a_watch_ends_with_an_error_that_trying_again_cannot_mend(server, client):
    with pytest.raises(InvalidArgument, match="tag_added"):
        client.watch(types="tag")
    with pytest.raises(FailedPrecondition, match="no longer kept"):
        client.watch(cursor="0" * 24)
    with pytest.raises(DeadlineExceeded):
        next(client.watch("quiet", timeout=0.3))
    watch = client.watch("quiet")
    client.close()
    with pytest.raises(FailedPrecondition, match="closed"):
        next(watch)


async def test_a_wait_for_an_event_may_time_out_and_the_watch_goes_on(server):
    async with AsyncClient(server.address) as client, client.watch("later") as watch:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(watch), 0.01)
        await client.set_tags("later.t", add=["x"])
        event = await anext(watch)
        assert (event.name, watch.cursor) == ("later.t", event.cursor)
        waiting = asyncio.ensure_future(anext(watch, "ended"))
        await asyncio.sleep(0.01)
        await watch.close()
        assert await waiting == "ended"


async def test_an_asynchronous_watch_raises_as_a_blocking_one_does(server):
    async with AsyncClient(server.address) as client:
        with pytest.raises(InvalidArgument, match="tag_added"):
            await anext(client.watch(types="tag"))
        with pytest.raises(DeadlineExceeded):
            await anext(client.watch("quiet", timeout=0.3))
        watch = await client.watch("quiet").__aenter__()
        waiting = asyncio.ensure_future(anext(watch))
        await asyncio.sleep(0.01)
    with pytest.raises(FailedPrecondition, match="closed"):
        await waiting


@pytest.mark.real
async def test_both_watches_outlast_a_killed_server_and_miss_nothing(serve):
    settings = {"server": {"grpc": free_port(), "http": 0}}
    server = serve(settings=settings)
    with Client(server.address) as client, client.watch(timeout=120) as blocking:
        async with AsyncClient(server.address) as other, other.watch(timeout=120) as watch:

            async def names(count):
                return [(await anext(watch)).name for _ in range(count)]

            waits = asyncio.gather(
                names(2), asyncio.to_thread(lambda: [next(blocking).name for _ in range(2)])
            )
            await other.set_tags("lake.before", add=["x"])
            server.process.kill()
            # A new watch gives up, and by then so has the first round of tries of the open ones.
            with pytest.raises(Unavailable, match="cannot reach"):
                await asyncio.to_thread(client.watch)
            await asyncio.to_thread(serve, folder=server.folder, settings=settings)
            await other.set_tags("lake.after", add=["x"])
            assert await waits == [["lake.before", "lake.after"]] * 2
