"""The event of a new version of an asset. Everything here blocks."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from metagate.catalog.events.records import ASSET_DROPPED, SCHEMA_CHANGED, Reach, Record, put_changes
from metagate.catalog.inventory.differences import schema_changes
from metagate.catalog.lineage.walks import affected_ids
from metagate.model.names import parse_name
from metagate.policy.facts import Facts
from metagate.policy.index import PolicyIndex
from metagate.store import inventory
from metagate.store.inventory import Listed, Version
from metagate.store.view import View
from metagate.v1.events_pb2 import Event
from metagate.v1.model_pb2 import Asset

MOST_AFFECTED = 10_000
MOST_OWNERS = 1_000
ASSETS_PER_OWNER = 20
# With a walk for each column, a principal learns nothing from what its hidden columns feed.
MOST_WALKS = 10


def record_of(view: View, version: Version, labels: Callable[[], PolicyIndex]) -> Record | None:
    """An asset that comes back is compared with what it last was."""
    earlier = inventory.versions_of(view, version.asset, version.number - 1, 2)
    before = next((one for one in earlier if one.shape), None)
    own = inventory.listed(view, [version.asset]).get(version.asset)
    if not (before and own) or before.shape == version.shape:
        return None
    event = Event(type=SCHEMA_CHANGED if version.shape else ASSET_DROPPED, name=own.name)
    event.version = version.number
    groups: list[list[str]] = [[]]
    if version.shape:
        changes = schema_changes(Asset.FromString(before.data), Asset.FromString(version.data))
        put_changes(event, changes)
        columns = sorted({change.column for change in changes} - {""})
        groups = [[one] for one in columns] if len(columns) <= MOST_WALKS else [columns]
        if not all(change.column for change in changes):
            groups.append([])
    owner_of = cache(partial(_owner, labels()))
    reaches = [_reach(view, owner_of, version.asset, group) for group in groups]
    event.affected_owners[:] = sorted({owner_of(own)}.union(*(reach.owned for reach in reaches)) - {""})
    event.truncated |= any(reach.truncated for reach in reaches)
    return Record(
        event.SerializeToString(),
        schemas=(before.sequence, version.sequence) if version.shape else (),
        owner=owner_of(own),
        reaches=[reach for reach in reaches if reach.owned or reach.truncated],
    )


def _reach(view: View, owner_of: Callable[[Listed], str], asset: int, columns: Sequence[str]) -> Reach:
    ids = affected_ids(view, asset, columns, MOST_AFFECTED + 1)
    found, truncated = inventory.listed(view, ids), len(ids) > MOST_AFFECTED
    owned: dict[str, list[str]] = {}
    for one in filter(None, map(found.get, ids)):
        if not (one.witness and (owner := owner_of(one))):
            continue
        if owner not in owned and len(owned) >= MOST_OWNERS:
            truncated = True
        elif len(names := owned.setdefault(owner, [])) < ASSETS_PER_OWNER:
            names.append(one.name)
    return Reach(columns, owned, truncated)


def _owner(index: PolicyIndex, asset: Listed) -> str:
    return Facts(index, parse_name(asset.name)).owner or asset.owner
