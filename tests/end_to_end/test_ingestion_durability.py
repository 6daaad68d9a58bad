"""What was acknowledged outlives the server."""

import http.client
import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

from tests.servers.lineage_events import affected, ask, backlog, drained, event, push
from tests.servers.processes import eventually
from tests.servers.stores import run_sql

pytestmark = pytest.mark.real


def test_a_kill_during_ingestion_loses_nothing_that_was_acknowledged(serve, store_url):
    settings = {
        "store": store_url,
        "ingestion": {"max_backlog": 500},
        "server": {"grpc": 0, "http": 0, "workers": 2},
    }
    acknowledged, numbers = set(), itertools.count()

    def send(gateway, size):
        with suppress(OSError, http.client.HTTPException):
            while True:
                jobs = [f"j{next(numbers)}" for _ in range(size)]
                if push(gateway, [event(job, ["a"]) for job in jobs])[0] == 200:
                    acknowledged.update(f"jobs.etl.{job}" for job in jobs)

    gateway, seen = serve(settings=settings), 0
    for _ in range(2):
        with ThreadPoolExecutor() as threads:
            senders = [threads.submit(send, gateway, size) for size in (1, 1, 10)]
            try:
                seen = eventually(partial(_progress, gateway, seen), 90)
            finally:
                gateway.process.send(signal.SIGKILL)
        assert [sender.result() for sender in senders] == [None] * 3
        gateway.stop()
        gateway = serve(folder=gateway.folder, settings=settings)
    drained(gateway)
    assert acknowledged
    assert acknowledged <= affected(gateway, "external.db.a").keys()
    assert ask(gateway, "IngestionService/ListDeadLetters") == {}


def _progress(gateway, seen):
    """More events are in the graph, and others still wait."""
    now = len(affected(gateway, "external.db.a") or ())
    return now if now > seen and backlog(gateway) else 0


def test_nothing_is_acknowledged_while_the_store_cannot_take_it(serve):
    gateway = serve()
    url = f"sqlite:///{gateway.folder / 'metagate.db'}"
    run_sql(url, "ALTER TABLE metagate_inbox RENAME TO away")
    status, reply = push(gateway, event("refused", ["a"]))
    assert (status, reply["code"]) == (503, "unavailable")
    run_sql(url, "ALTER TABLE away RENAME TO metagate_inbox")
    assert push(gateway, event("taken", ["a"]))[0] == 200
    drained(gateway)
    assert affected(gateway, "external.db.a") == {"jobs.etl.taken": []}
