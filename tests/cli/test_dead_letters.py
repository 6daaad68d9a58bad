"""`dead-letters`, and the client's methods beneath it."""

import json

import pytest

from metagate.client import Client
from metagate.model.errors import InvalidArgument
from tests.servers.lineage_events import affected, drained, event, ingest
from tests.servers.stores import writes_of

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    return serve_for_module()


@pytest.fixture
def client(gateway):
    with Client(gateway.address) as connected:
        yield connected
        drained(gateway)
        connected.delete_dead_letters(all=True)


@pytest.fixture
def letters(metagate, gateway, client):
    return lambda *arguments: metagate("dead-letters", *arguments, "--address", gateway.address)


def poison(number=0):
    return event(f"j{number}") | {"eventTime": "soon"}


def ids(client, **options):
    return [letter.id for letter in client.list_dead_letters(**options)]


def test_a_letter_is_listed_with_its_cause_and_shown_as_it_arrived(gateway, client, letters):
    assert "no dead letters" in letters("list").err
    ingest(gateway, bad := poison())
    [number] = ids(client)
    assert (
        letters("list")
        .lines[1]
        .endswith("openlineage local eventTime is 'soon'; write it like 2026-01-31T09:30:00Z")
    )
    assert "body" not in letters("list", "--json").json["deadLetters"][0]
    assert letters("show", number).out == json.dumps(bad)
    assert f"no dead letter {number + 1}" in letters("show", number + 1).err
    assert (client.get_backlog().events, client.get_backlog().dead_letters) == (0, 1)


def test_pages_hold_every_letter_once(gateway, client):
    ingest(gateway, *map(poison, range(7)))
    assert ids(client, page_size=3) == sorted(set(ids(client)))
    assert len(ids(client)) == 7
    assert ids(client, id=2**64 - 1) == []


def test_a_letter_that_fails_again_comes_back_under_a_new_number(gateway, client, letters):
    ingest(gateway, poison(1), poison(2))
    first, second = ids(client)
    assert letters("replay", first, 10**9).out == "queued 1 event\n"
    drained(gateway)
    assert ids(client) == [second, second + 1]
    assert letters("delete", second).out == "deleted 1 event\n"
    assert letters("delete", "--all").out == "deleted 1 event\n"
    assert {"replay_dead_letters", "delete_dead_letters"} <= {
        one["action"] for one in writes_of(gateway).values()
    }


def test_a_replayed_letter_reaches_the_graph_once_its_cause_has_gone(gateway, client, letters):
    wide = [f"in{number}" for number in range(200)], [f"out{number}" for number in range(101)]
    ingest(
        gateway, event("wide", wide[0], kind="START", run="r"), event("wide", [], wide[1], "OTHER", "r", 1)
    )
    assert "20,200 pairs" in next(iter(client.list_dead_letters())).reason
    # Newer runs push the first half of that one out.
    ingest(gateway, *(event("wide", kind="START", at=10 + at) for at in range(16)))
    ingest(gateway, event("wide", ["in0"], run="r", at=50))
    assert letters("replay", "--all").out == "queued 1 event\n"
    drained(gateway)
    assert (ids(client), len(affected(gateway, "external.db.in0"))) == ([], 102)


def test_a_change_needs_either_ids_or_all(client, letters):
    for arguments in (["replay"], ["delete", 1, "--all"]):
        outcome = letters(*arguments)
        assert (outcome.code != 0, "either some ids or --all" in outcome.err) == (True, True)
    with pytest.raises(InvalidArgument, match="either ids or all"):
        client.delete_dead_letters()
