"""Whether what the inventory lists belongs in search, given today's mounts."""

from collections.abc import Iterable

from metagate.catalog.inventory.sightings import CRAWL
from metagate.catalog.selection import Selection
from metagate.catalog.settings import MountSettings
from metagate.model.names import Case, Path, fold
from metagate.store.records import digest


class Presence:
    """Never changed, so any thread may ask."""

    def __init__(self, mounts: Iterable[tuple[str, MountSettings, Case]]) -> None:
        self._selections: dict[str, Selection] = {}
        self.digests: dict[str, str] = {}
        """By folded name: it differs if the mount's assets would be indexed differently."""
        for name, settings, case in mounts:
            self._selections[name] = Selection(settings.include, settings.exclude, case)
            options = name, case, settings.include, settings.exclude, bool(settings.import_tags)
            self.digests[fold(name)] = digest(repr(options))

    def shows(self, path: Path, kind: str, witness: str) -> bool:
        """What a mount leaves out is hidden, whoever tells of it. What was crawled goes with its mount."""
        if (selection := self._selections.get(path[0])) is None:
            return witness != CRAWL
        return selection.shows(path[1:], kind)
