"""Holding every owner to the directory again, once that has changed. Everything here blocks."""

import json

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import OWNER_CHANGED
from metagate.catalog.ownership.effective import SUBJECT, Holding, flagged
from metagate.catalog.ownership.moving import ACTION, find_moves
from metagate.catalog.ownership.teams import read_teams
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.events_pb2 import Event

MOST_EVENTS = 1_000

_DONE, _FLAGGED = "teams revalidated", "owners flagged"


def revalidate(store: Store) -> None:
    """It is marked as done last, so that any replica takes up one that was cut short."""
    with store.view() as view:
        teams = read_teams(view)
        if view.mark(_DONE) == teams.version:
            return
        moves = find_moves(view, teams, thorough=True)
    for step in moves.steps():
        with store.write(Intent(ACTION)) as transaction:
            step(transaction)
    with store.view() as view:
        found = flagged(view, teams)
    causes = {owner: teams.fault(owner) for owner in {one.owner for one in found[:MOST_EVENTS]}}
    with store.write(Intent("flag_owners")) as transaction:
        if transaction.mark(_DONE) == teams.version:
            return
        if read_teams(transaction).version != teams.version:
            # Some may have moved under this version, so the next must be checked even if it is the last one.
            transaction.set_mark(_DONE, "cut short")
            return
        told = set(json.loads(transaction.mark(_FLAGGED) or "[]"))
        new = [one for one in found if one.owner not in told]
        events = [
            _event(one, causes.get(one.owner, f'"{one.owner}" is not a team')) for one in new[:MOST_EVENTS]
        ]
        if more := len(new) - len(events):
            summary = f"The owners of {more:,} more names are flagged; `metagate team list` shows them."
            events.append(Event(type=OWNER_CHANGED, summary=summary, truncated=True))
        announce(transaction, events)
        if not teams.awaited:
            transaction.set_mark(_FLAGGED, json.dumps(sorted({one.owner for one in found})))
        transaction.set_mark(_DONE, teams.version)


def _event(one: Holding, cause: str) -> Event:
    name, whose = (
        ("", f'The owner of the subject "{one.name}"') if one.origin == SUBJECT else (one.name, "Its owner")
    )
    summary = f"{whose} is flagged: {cause}"
    return Event(type=OWNER_CHANGED, name=name, summary=summary, affected_owners=[one.owner])
