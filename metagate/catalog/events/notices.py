"""Events that a write announces itself. They lie in the log, so they commit with it and are audited."""

import json
from collections.abc import Sequence

from google.protobuf.json_format import MessageToDict

from metagate.catalog.events.records import NOTICE_TYPES, put_changes
from metagate.model.names import parse_name
from metagate.store.transaction import Transaction
from metagate.v1.events_pb2 import Event

NOTICE = "event"
"""The kind of their remarks in the log."""
SUMMARY_LENGTH = 2_000


def announce(transaction: Transaction, events: Sequence[Event]) -> None:
    """Each needs a `type` of `NOTICE_TYPES` and a canonical `name`; with no name it is for administrators.

    The feed adds the time, the revision, the write's author unless one is given, and the asset's owner.
    For `REACHING_TYPES` it also adds the owners downstream of `column` or `changes`.

    Whoever may describe the name, `column` and the columns of `changes` reads `summary` and the
    `affected_owners` that are given here. So these must tell nothing of other assets, nor count them.
    """
    transaction.remark(NOTICE, [_text(event) for event in events])


def _text(given: Event) -> str:
    if given.type not in NOTICE_TYPES:
        raise ValueError(f'"{given.type}" is not a type of event that a write announces')
    # The feed would pass over the whole write for one name that it cannot read.
    parse_name(given.name)
    event = Event()
    event.CopyFrom(given)
    del event.changes[:]
    put_changes(event, given.changes)
    if len(event.summary) > SUMMARY_LENGTH:
        event.summary = event.summary[: SUMMARY_LENGTH - 1] + "…"
    return json.dumps(MessageToDict(event, preserving_proto_field_name=True), ensure_ascii=False)
