"""The event of a new version of an asset. Everything here blocks."""

from collections.abc import Callable

from metagate.catalog.events.reaches import Owners, walks_for
from metagate.catalog.events.records import ASSET_DROPPED, SCHEMA_CHANGED, Record, put_changes
from metagate.compatibility.differences import schema_changes
from metagate.policy.index import PolicyIndex
from metagate.store import inventory
from metagate.store.inventory import Version
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.model_pb2 import Asset


def record_of(view: View, version: Version, labels: Callable[[], PolicyIndex]) -> Record | None:
    """An asset that comes back is compared with what it last was."""
    earlier = inventory.versions_of(view, version.asset, version.number - 1, 2)
    before = next((one for one in earlier if one.shape), None)
    own = inventory.listed(view, [version.asset]).get(version.asset)
    if not (before and own) or before.shape == version.shape:
        return None
    event = Event(type=SCHEMA_CHANGED if version.shape else ASSET_DROPPED, name=own.name)
    event.version = version.number
    changes = []
    if version.shape:
        changes = schema_changes(Asset.FromString(before.data), Asset.FromString(version.data))
        put_changes(event, changes)
    owners = Owners(view, labels())
    owner, reaches = owners.of_name(own.name), owners.reaches(version.asset, walks_for(changes))
    event.affected_owners[:] = sorted({owner}.union(*(reach.owners for reach in reaches)) - {""})
    event.truncated |= any(reach.truncated for reach in reaches)
    return Record(
        event.SerializeToString(),
        schemas=(before.sequence, version.sequence) if version.shape else (),
        owner=owner,
        reaches=reaches,
    )
