"""An event as one principal may see it, by today's policy."""

import time
from collections.abc import Collection, Iterable

from metagate.catalog.events.interests import Interest
from metagate.catalog.events.pages import Item
from metagate.catalog.events.records import (
    ASSET_DROPPED,
    NOTICE_TYPES,
    SCHEMA_CHANGED,
    TAG_ADDED,
    Reach,
    put_changes,
)
from metagate.catalog.inventory.viewing import without_columns
from metagate.catalog.paths import fixed_part, shared_start
from metagate.catalog.serving import Serving
from metagate.catalog.state.pictures import Picture
from metagate.compatibility.differences import schema_changes
from metagate.model.kinds import TABLE
from metagate.model.names import Path, format_name, parse_name
from metagate.policy.governing import governs_all
from metagate.policy.question import Subject
from metagate.policy.visibility import may_list, permits, permitted_columns
from metagate.v1.events_pb2 import Event
from metagate.v1.model_pb2 import Asset

# Their positions and keys could tell of hidden columns.
_OF_ALL_COLUMNS = ("moved", "partitioning_changed")


class Audience:
    """Made on the serving loop."""

    def __init__(self, serving: Serving, picture: Picture, subject: Subject, *, engine: bool) -> None:
        """An `engine` that speaks for itself may know of rules, as in its decisions."""
        self._picture = picture
        self._index = picture.index
        self._subject = subject
        self._state = serving.state
        self._mount_of = serving.mounts.holding
        self._engine = engine
        self._now = time.time()

    def shown(self, item: Item, interest: Interest) -> Event | None:
        event = Event()
        event.CopyFrom(item.event)
        if item.record.scopes:
            visible = self._show_scopes(event, item, interest)
        elif event.type == TAG_ADDED:
            visible = self._show_tags(event, item)
        elif event.type in NOTICE_TYPES:
            visible = self._show_notice(event, item)
        else:
            # Only a later release knows what its own types may give away.
            visible = event.type in (SCHEMA_CHANGED, ASSET_DROPPED) and self._show_version(event, item)
        return event if visible else None

    def _show_scopes(self, event: Event, item: Item, interest: Interest) -> bool:
        if self._engine:
            scopes = [self._known_part(scope) for scope in item.paths]
        else:
            scopes = [scope for scope in item.paths if self._governs(scope)]
        event.name = format_name(shared_start(scopes))
        return interest.wants(event.type, scopes, spanning=True)

    def _show_tags(self, event: Event, item: Item) -> bool:
        path = fixed_part(item.paths[0])
        # A pattern is policy, and spells out names that may be hidden.
        if not (self._governs(path) if item.record.pattern else self._describes(path)):
            return False
        if event.column and not self._describes_column(path, event.column, item.record.column_type):
            return False
        if not (self._engine or self._governs(path, event.column)):
            event.author = ""
        return True

    def _show_version(self, event: Event, item: Item) -> bool:
        path, record = item.paths[0], item.record
        if not self._describes_stored(path):
            return False
        hidden: set[str] = set()
        event.truncated = False
        if item.schemas:
            before, after = map(Asset.FromString, item.schemas)
            for asset in (before, after):
                types = {column.name: column.type for column in asset.columns}
                hidden |= types.keys() - set(self._columns(path, types))
            # Compared anew, or a position would count the hidden columns.
            del event.changes[:]
            put_changes(
                event, schema_changes(without_columns(before, hidden), without_columns(after, hidden))
            )
            if hidden and not (event.changes or event.truncated):
                return False
        whole = not (item.schemas and all(change.column for change in event.changes))
        reaches = [
            one for one in record.reaches if (hidden.isdisjoint(one.columns) if one.columns else whole)
        ]
        event.truncated |= any(reach.truncated for reach in reaches)
        event.affected_owners[:] = sorted((self._owners(reaches) | {record.owner}) - {""})
        return True

    def _show_notice(self, event: Event, item: Item) -> bool:
        path, record = item.paths[0], item.record
        if not (path and self._describes_stored(path)):
            return False
        columns = {event.column, *(change.column for change in event.changes)} - {""}
        hidden = {one for one in columns if not self._describes_column(path, one, record.types.get(one, ""))}
        if event.column in hidden or (hidden and all(change.column in hidden for change in event.changes)):
            return False
        if hidden:
            event.summary = ""
        del event.changes[:]
        event.changes.extend(
            one for one in item.event.changes if one.column not in hidden and one.kind not in _OF_ALL_COLUMNS
        )
        reaches = [one for one in record.reaches if hidden.isdisjoint(one.columns)]
        event.truncated &= not hidden or any(reach.truncated for reach in reaches)
        event.affected_owners[:] = sorted(self._owners(reaches).union(record.named))
        if not (self._engine or self._governs(path, event.column)):
            event.author = ""
        return True

    def _owners(self, reaches: Iterable[Reach]) -> set[str]:
        def shows(name: str) -> bool:
            return self._describes_stored(parse_name(name))

        owners: set[str] = set()
        for reach in reaches:
            owners.update(owner for owner, names in reach.owned.items() if any(map(shows, names)))
            for owner, pairs in reach.inherited.items():
                if any(shows(heir) and shows(source) for heir, source in pairs):
                    owners.add(owner)
        return owners

    def _describes_column(self, path: Path, column: str, column_type: str) -> bool:
        """It may be a field inside a hidden column."""
        types = dict.fromkeys((column, column.partition(".")[0]), column_type)
        return len(self._columns(path, types)) == len(types)

    def _describes_stored(self, path: Path) -> bool:
        """A mount's `include` and `exclude` may have changed since it was crawled."""
        mount = self._mount_of(path)
        return (mount is None or mount.shows(path, TABLE)) and self._describes(path)

    def _describes(self, path: Path) -> bool:
        if not path or self._state.layout.lacks_tags(self._picture, path):
            return False
        return permits(self._index, self._subject, "describe", path, self._now)

    def _columns(self, path: Path, types: dict[str, str]) -> Collection[str]:
        return permitted_columns(self._index, self._subject, "describe", path, types, self._now)

    def _governs(self, path: Path, column: str = "") -> bool:
        return bool(path) and governs_all(self._index, self._subject, path, column, self._now, unseen=True)

    def _known_part(self, path: Path) -> Path:
        while path and not may_list(self._index, self._subject, path, self._now):
            path = path[:-1]
        return path
