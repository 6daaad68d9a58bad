"""Approving, rejecting and confirming a meaning, under the store's lock."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import DEFINITION_CHANGED, DEFINITION_REJECTED
from metagate.catalog.meaning.proposing import DEFINITION, in_state, remark
from metagate.catalog.meaning.texts import quoted, title_of
from metagate.model.errors import Aborted, NotFound, PermissionDenied
from metagate.store import definitions
from metagate.store.definitions import IN_FORCE, PENDING, REJECTED, REPLACED, Confirmation, Stub, place_of
from metagate.store.transaction import Transaction
from metagate.v1.events_pb2 import Event

APPROVE, REJECT, CONFIRM = DECISIONS = ("approve", "reject", "confirm")


class Ruling(NamedTuple):
    name: str
    column: str
    decision: str
    version: int
    comment: str


def review(transaction: Transaction, ruling: Ruling, *, authenticated: bool) -> None:
    """Unless callers are `authenticated`, an author cannot be told from a reviewer."""
    place = place_of(ruling.name, ruling.column)
    stubs = definitions.stubs_at(transaction, [place])[place]
    if ruling.decision == CONFIRM:
        _confirm(transaction, ruling, in_state(stubs, IN_FORCE))
        return
    stub, reviewer = _pending(ruling, stubs), transaction.author
    # One caller may speak for two people, but not for itself on one side and for someone else on the other.
    if authenticated and (stub.author in (reviewer, transaction.intent.caller) or stub.sender == reviewer):
        raise PermissionDenied(
            f"version {stub.version} is your own proposal, so another member of the owning team, "
            "or a holder of govern, must review it"
        )
    state = IN_FORCE if ruling.decision == APPROVE else REJECTED
    if state == IN_FORCE:
        definitions.put_confirmation(transaction, place, None)
        if old := in_state(stubs, IN_FORCE):
            definitions.amend(transaction, old, state=REPLACED)
    definitions.amend(
        transaction, stub, state=state, reviewer=reviewer, review_time=time.time(), comment=ruling.comment
    )
    _record(transaction, ruling, state)
    row = definitions.defined_at(transaction, place, stub.version)
    assert row
    event = Event(name=row.name, column=row.column_name, version=row.version)
    event.type, fate = (
        (DEFINITION_CHANGED, "is in force") if state == IN_FORCE else (DEFINITION_REJECTED, "was rejected")
    )
    event.summary = f"version {row.version} of its definition {fate}: {quoted(row.text)}"
    announce(transaction, [event])


def _pending(ruling: Ruling, stubs: Sequence[Stub]) -> Stub:
    title, pending = title_of(ruling.name, ruling.column), in_state(stubs, PENDING)
    if pending and pending.version == ruling.version:
        return pending
    now = f"version {pending.version} waits for review" if pending else "nothing waits for review"
    if not 0 < ruling.version <= len(stubs):
        raise NotFound(f"the definition of {title} has no version {ruling.version}; {now}")
    state = stubs[ruling.version - 1].state
    fate = "is already in force" if state == IN_FORCE else f"was {state}"
    raise Aborted(f"version {ruling.version} of the definition of {title} {fate}; {now}")


def _confirm(transaction: Transaction, ruling: Ruling, in_force: Stub | None) -> None:
    if ruling.version != (in_force.version if in_force else 0):
        found = f"version {in_force.version} of the definition" if in_force else "no definition"
        raise Aborted(
            f"{found} of {title_of(ruling.name, ruling.column)} is in force, "
            f"but {f'version {ruling.version}' if ruling.version else 'none'} was expected"
        )
    place = place_of(ruling.name, ruling.column)
    confirmation = Confirmation(*place, transaction.author, time.time(), ruling.comment)
    definitions.put_confirmation(transaction, place, confirmation)
    _record(transaction, ruling, "confirmed")


def _record(transaction: Transaction, ruling: Ruling, state: str) -> None:
    text = remark(ruling.name, ruling.column, ruling.version, state, comment=ruling.comment)
    transaction.remark(DEFINITION, [text])
