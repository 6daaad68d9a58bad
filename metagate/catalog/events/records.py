"""An event as it is stored, with what tells who may see which part. Later releases must read it."""

from collections.abc import Iterable, Sequence

import msgspec

from metagate.v1.events_pb2 import Event
from metagate.v1.model_pb2 import SchemaChange

SCHEMA_CHANGED = "schema_changed"
ASSET_DROPPED = "asset_dropped"
TAG_ADDED = "tag_added"
POLICY_CHANGED = "policy_changed"
DEFINITION_PROPOSED = "definition_proposed"
DEFINITION_CHANGED = "definition_changed"
DEFINITION_REJECTED = "definition_rejected"
CHANGE_OVERRIDDEN = "change_overridden"
CHECK_RECONCILED = "check_reconciled"
OWNER_CHANGED = "owner_changed"
HEALTH_BREACHED = "health_breached"

REACHING_TYPES = (
    DEFINITION_PROPOSED,
    DEFINITION_CHANGED,
    DEFINITION_REJECTED,
    CHANGE_OVERRIDDEN,
    CHECK_RECONCILED,
)
"""The notices that concern the owners downstream too."""
NOTICE_TYPES = (*REACHING_TYPES, OWNER_CHANGED, HEALTH_BREACHED)
TYPES = (SCHEMA_CHANGED, ASSET_DROPPED, TAG_ADDED, POLICY_CHANGED, *NOTICE_TYPES)
# Keeps a reply well within the 4 MiB that gRPC clients accept by default.
MOST_CHANGE_BYTES = 256 * 1024


class Reach(msgspec.Struct, frozen=True, omit_defaults=True):
    """Whom a change to some columns, or with none to the whole asset, affects downstream."""

    columns: Sequence[str]
    owned: dict[str, list[str]]
    """By owner, the nearest of its assets."""
    truncated: bool = False
    inherited: dict[str, list[tuple[str, str]]] = {}
    """As `owned`, for assets that inherit the owner: each with the name that it inherits from."""

    @property
    def owners(self) -> set[str]:
        return self.owned.keys() | self.inherited.keys()


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    event: bytes
    """As an administrator sees it, without its cursor and time."""
    schemas: Sequence[int] = ()
    """The sequences of the versions before and after a change of schema."""
    owner: str = ""
    reaches: Sequence[Reach] = ()
    column_type: str = ""
    """Of a tagged column, if the inventory knew it. A field inside it may hide it."""
    pattern: bool = False
    """Whether a policy file tagged a pattern and not a name."""
    scopes: Sequence[str] = ()
    """For an event about many names, as a change of policy is: the nearest name above each of them."""
    named: Sequence[str] = ()
    """The owners that a notice concerns, whatever lies downstream."""
    types: dict[str, str] = {}
    """As `column_type`, for each column of a notice."""

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)


decode_record = msgspec.msgpack.Decoder(Record).decode


def put_changes(event: Event, changes: Iterable[SchemaChange]) -> None:
    room = MOST_CHANGE_BYTES
    for change in changes:
        if (room := room - change.ByteSize()) < 0:
            event.truncated = True
            break
        event.changes.append(change)
