"""The calls that tests of the feed share."""

import itertools

from metagate.client import Client
from tests.servers.processes import eventually

_MARKS = itertools.count()


def connect(server, caller=None):
    return Client(server.address, token=caller and f"secret-of-{caller}", timeout=60)


def now(client):
    return client.list_events().cursor


def since(client, cursor, **options):
    """The events behind a cursor, of all that has been written so far."""
    client.set_tags(mark := f"marks.m{next(_MARKS)}", add=["mark"])
    eventually(lambda: client.list_events(mark, types="tag_added", cursor=cursor, wait_seconds=5).events, 60)
    return listed(client, cursor, **options)


def listed(client, cursor, **options):
    """The events that have been made so far."""
    found = []
    while True:
        reply = client.list_events(cursor=cursor, **options)
        found += [event for event in reply.events if not event.name.startswith("marks.")]
        if not reply.more:
            return found
        cursor = reply.cursor


def crawl(client, mount="lake"):
    [started] = client.start_crawl(mount, accept_losses=True)
    eventually(
        lambda: any(one.mount == mount and one.finished >= started.requested for one in client.list_crawls()),
        60,
    )


def summary(events):
    return [(event.type, event.name) for event in events]
