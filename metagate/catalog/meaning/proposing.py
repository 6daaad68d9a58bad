"""Holding new definitions for review, under the store's lock."""

import json
import time
from collections.abc import Collection, Sequence

from metagate.catalog.events.notices import announce
from metagate.catalog.events.records import DEFINITION_PROPOSED
from metagate.catalog.meaning.texts import gist_of, quoted
from metagate.store import definitions
from metagate.store.definitions import (
    IN_FORCE,
    PENDING,
    REJECTED,
    SUPERSEDED,
    WITHDRAWN,
    Defined,
    Place,
    Stub,
    place_of,
)
from metagate.store.transaction import Transaction
from metagate.v1.events_pb2 import Event

DEFINITION = "definition"
"""The kind of their remarks in the log."""


class Proposals:
    """Those of one write, one for each of its places at most. Nothing is complete before `finish`."""

    def __init__(self, transaction: Transaction, author: str, places: Collection[Place]) -> None:
        """Without an `author`, it is the write's own."""
        self._transaction = transaction
        self._author = author or transaction.author
        self.earlier = definitions.stubs_at(transaction, places)
        self._new: list[Defined] = []
        self._remarks: list[str] = []

    def propose(self, name: str, column: str, text: str, *, again: bool = False) -> Stub:
        """Gives the version that has the text. One that was rejected is held anew only with `again`."""
        stubs = self.earlier[place_of(name, column)]
        same = standing(stubs, gist_of(text))
        if not same or (again and same.state == REJECTED):
            return self._add(name, column, text, stubs, [])
        pending = in_state(stubs, PENDING)
        if pending and same.state == IN_FORCE and pending.author == self._author:
            self._end(name, column, pending, WITHDRAWN)
        return same

    def register(self, name: str, text: str, deploy: str) -> Stub:
        """As `propose`, but only a change of the deploy's own text counts.

        Or each redeploy would undo what has been proposed or approved since.
        """
        stubs, gist = self.earlier[place_of(name)], gist_of(text)
        last = next((one for one in stubs if deploy in json.loads(one.deploys)), None)
        if last and last.gist == gist:
            return standing(stubs, gist) or last
        same = standing(stubs, gist)
        if last:
            others = [one for one in json.loads(last.deploys) if one != deploy]
            definitions.amend(self._transaction, last, deploys=json.dumps(others))
            if same and last.state == PENDING and not others:
                self._end(name, "", last, WITHDRAWN)
        if not same:
            return self._add(name, "", text, stubs, [deploy])
        definitions.amend(self._transaction, same, deploys=json.dumps([*json.loads(same.deploys), deploy]))
        return same

    def finish(self) -> None:
        definitions.add_defined(self._transaction, self._new)
        self._transaction.remark(DEFINITION, self._remarks)
        announce(self._transaction, [_event(row) for row in self._new])

    def _add(self, name: str, column: str, text: str, stubs: Sequence[Stub], deploys: Sequence[str]) -> Stub:
        if pending := in_state(stubs, PENDING):
            self._end(name, column, pending, SUPERSEDED)
        in_force, sender = in_state(stubs, IN_FORCE), self._transaction.intent.caller
        asset, key = place_of(name, column)
        stub = Stub(
            asset, key, len(stubs) + 1, PENDING, gist_of(text), json.dumps(deploys), self._author, sender
        )
        base = in_force.version if in_force else len(stubs)
        self._new.append(Defined(*stub, name, column, text, base, time.time()))
        self._remarks.append(remark(name, column, stub.version, PENDING, text=text))
        return stub

    def _end(self, name: str, column: str, stub: Stub, state: str) -> None:
        definitions.amend(self._transaction, stub, state=state)
        self._remarks.append(remark(name, column, stub.version, state))


def in_state(stubs: Sequence[Stub], state: str) -> Stub | None:
    """At most one version is pending, and one in force."""
    return next((one for one in stubs if one.state == state), None)


def standing(stubs: Sequence[Stub], gist: str) -> Stub | None:
    """The version with this text that is pending, in force, or was rejected in favour of that one."""
    for one in reversed(stubs):
        if one.gist == gist and one.state in (PENDING, IN_FORCE, REJECTED):
            return one
        if one.state == IN_FORCE:
            break
    return None


def remark(name: str, column: str, version: int, state: str, **more: str) -> str:
    """For the audit of writes."""
    fields = {"name": name, "column": column, "version": version, "state": state, **more}
    return json.dumps({key: value for key, value in fields.items() if value != ""}, ensure_ascii=False)


def _event(row: Defined) -> Event:
    summary = f"version {row.version} of its definition waits for review: {quoted(row.text)}"
    return Event(
        type=DEFINITION_PROPOSED,
        name=row.name,
        column=row.column_name,
        version=row.version,
        author=row.author,
        summary=summary,
    )
