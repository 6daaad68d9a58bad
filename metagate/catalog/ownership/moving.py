"""Moving what former teams own to their successors. Everything here blocks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import OWNER_CHANGED
from metagate.catalog.inventory.sightings import misowned, relist
from metagate.catalog.ownership.teams import Teams, read_teams
from metagate.catalog.registration.handing import hand_over
from metagate.catalog.registry.owning import move_subjects, subjects_by_owner
from metagate.catalog.state.entries import ANNOTATIONS, text_of
from metagate.store import registrations
from metagate.store.inventory import Listed
from metagate.store.ownership import declared_owners, pages_owned_by
from metagate.store.transaction import Transaction
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.registration_pb2 import Registration

ACTION = "reorganize"
AT_ONCE = 500
"""Of each sort in one write, which holds the store's lock."""


class Moves(NamedTuple):
    """Where to look. What moves, and to whom, is decided under the lock."""

    annotations: list[str]
    """Their keys."""
    registered: list[int]
    listed: list[Listed]
    subjects: dict[str, int]
    """How many each former team has."""

    def steps(self) -> Iterator[Callable[[Transaction], None]]:
        """Each is for one write. They may be repeated, and run on several replicas at once."""
        most = max(len(self.annotations), len(self.registered), len(self.listed), bool(self.subjects))
        for start in range(0, most, AT_ONCE):
            part, subjects = slice(start, start + AT_ONCE), self.subjects if start + AT_ONCE >= most else {}
            yield partial(
                _move, Moves(self.annotations[part], self.registered[part], self.listed[part], subjects)
            )


def heir_of(teams: Teams, owner: str) -> str:
    """For an owner that holds rights, which only an administrator's word passes on: never an alias."""
    successor = teams.successor(owner) if owner else ""
    return successor if successor and teams.knows(successor) else ""


def find_moves(view: View, teams: Teams, *, thorough: bool) -> Moves:
    """A `thorough` search takes the store's own `teams`, and also finds where an alias has ended."""
    annotations = [
        key for key, text in view.values(ANNOTATIONS.name) if heir_of(teams, ANNOTATIONS.read(text).owner)
    ]
    stated = ((row.asset, Registration.FromString(row.data)) for row in registrations.every(view))
    registered = {
        number for number, one in stated if teams.settled(owner := one.asset.declared_owner) != owner
    }
    if thorough:
        listed = [row for page in pages_owned_by(view, None) for row, _ in misowned(view, page)]
    else:
        former = [owner for owner in declared_owners(view) if teams.settled(owner) != owner]
        listed = [row for page in pages_owned_by(view, former) for row in page]
    subjects = {owner: len(some) for owner, some in subjects_by_owner(view).items() if heir_of(teams, owner)}
    return Moves(
        annotations, sorted(registered), [row for row in listed if row.id not in registered], subjects
    )


def _move(moves: Moves, transaction: Transaction) -> None:
    teams = read_teams(transaction)
    moved = [
        *_move_annotations(transaction, teams, moves.annotations),
        *hand_over(transaction, moves.registered, teams.settled),
        *((row.name, row.owner, new) for row, new in relist(transaction, moves.listed)),
    ]
    events = [_event(name, "Its owner", old, new) for name, old, new in dict.fromkeys(moved)]
    for old in moves.subjects:
        if (new := heir_of(teams, old)) and (count := move_subjects(transaction, old, new)):
            events.append(_event("", f"The owner of {count:,} of the registry's subjects", old, new))
    announce(transaction, events)


def _move_annotations(
    transaction: Transaction, teams: Teams, keys: Sequence[str]
) -> list[tuple[str, str, str]]:
    moved, values = [], {}
    for key, entry in transaction.get_many(ANNOTATIONS.name, keys).items():
        note = ANNOTATIONS.read(entry.value)
        if new := heir_of(teams, note.owner):
            values[key] = text_of(replace(note, owner=new))
            moved.append((note.name, note.owner, new))
    transaction.put(ANNOTATIONS.name, values)
    return moved


def _event(name: str, whose: str, old: str, new: str) -> Event:
    summary = f"{whose} was {old}, and is now {new}."
    return Event(type=OWNER_CHANGED, name=name, summary=summary, affected_owners=sorted({old, new}))
