"""The versions of one asset, as one principal may see them. Everything here blocks."""

from google.protobuf.timestamp_pb2 import Timestamp

from metagate.catalog.inventory.sightings import was_crawled
from metagate.catalog.inventory.viewing import view_stored, without_columns
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.mount import Mount
from metagate.catalog.mounts import Mounts
from metagate.catalog.replies import timestamp_of
from metagate.catalog.state.live import LiveState
from metagate.compatibility.differences import changes_to, schema_changes
from metagate.model.errors import FailedPrecondition, NotFound
from metagate.model.kinds import TABLE
from metagate.model.names import Path, format_name
from metagate.store import history, inventory
from metagate.store.inventory import Version, id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset, SchemaChange


class NoVersion(NotFound):
    """Said only of an asset that the principal may describe, so it may say more than that it is absent."""


def locate_past(path: Path, mounts: Mounts, state: LiveState, lens: Lens) -> tuple[Mount | None, Path]:
    """On the serving loop: the mount, if there is one, and the canonical name. It asks no source."""
    if mount := mounts.holding(path):
        path = mount.canonical(path)
    if not lens.describes(path):
        raise Hidden
    if mount:
        state.require_tags(lens.picture, path)
        if not mount.settings.crawl:
            raise FailedPrecondition(f'mount "{mount.name}" has no history, since it is set to "crawl: off"')
    return mount, path


class Past:
    def __init__(self, view: View, mount: Mount | None, path: Path, lens: Lens) -> None:
        """With what `locate_past` gave."""
        self._view, self._lens, self._focus = view, lens, lens.focus(path)
        self._name = format_name(path)
        self._id = number = id_of(self._name)
        self.newest = inventory.newest_shapes(view, [number]).get(number, (0, ""))[0]
        row = inventory.listed(view, [number]).get(number)
        if not row or not (row.witness or self.newest):
            raise NotFound
        if mount and not mount.shows(path, row.kind or TABLE):
            raise NotFound
        if not mount and was_crawled(view, number):
            raise NotFound

    def back_from(self, number: int, limit: int) -> list[Version]:
        return inventory.versions_of(self._view, self._id, number, limit)

    def numbered(self, number: int) -> Version:
        if not 0 < number <= self.newest:
            span = f"its versions are 1 to {self.newest}" if self.newest else "it has none yet"
            raise NoVersion(f"{self._name} has no version {number}; {span}")
        return self.back_from(number, 1)[0]

    def at(self, moment: Timestamp) -> Version | None:
        number = history.number_at(self._view, self._id, moment.seconds + moment.nanos / 1e9)
        return self.numbered(number) if number else None

    def read(self, into: Asset, moment: Timestamp) -> float:
        """Fill an empty asset. Gives the time of its version."""
        if (version := self.at(moment)) is None:
            raise self.too_early()
        if not version.shape:
            raise NoVersion(f"{self._name} was not there then; it was seen to be gone at {_spell(version)}")
        view_stored(into, Asset.FromString(version.data), self._lens, self._focus)
        return version.time

    def too_early(self) -> NoVersion:
        if not self.newest:
            return NoVersion(f"{self._name} has no versions")
        return NoVersion(
            f"{self._name} has no version that early; its first is of {_spell(self.numbered(1))}"
        )

    def changes(self, before: Version | None, after: Version, field: str = "") -> list[SchemaChange]:
        """A column that is hidden in either, as by a field in it, is left out of both."""
        assets = [Asset.FromString(version.data if version else b"") for version in (before, after)]
        hidden = {name for asset in assets for name in self._hidden(asset)}
        old, new = (without_columns(asset, hidden) if hidden else asset for asset in assets)
        return changes_to(field, old, new) if field else schema_changes(old, new)

    def _hidden(self, asset: Asset) -> set[str]:
        if not asset.columns:
            return set()
        view_stored(shown := Asset(), asset, self._lens, self._focus)
        return {column.name for column in asset.columns} - {column.name for column in shown.columns}


def _spell(version: Version) -> str:
    return timestamp_of(version.time).ToJsonString()
