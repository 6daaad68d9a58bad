"""The mounts in force, which change with the configuration."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from typing import Any

from metagate.adapters import Adapter
from metagate.cache.answers import AnswerCache
from metagate.catalog.mount import Mount
from metagate.catalog.selection import Selection
from metagate.catalog.settings import MountSettings
from metagate.model.names import Case, Path, fold

Wanted = Mapping[str, tuple[MountSettings, Adapter[Any]]]

log = logging.getLogger(__name__)


def cases_of(mounts: Wanted) -> dict[str, Case]:
    return {name: settings.case or adapter.case for name, (settings, adapter) in mounts.items()}


def importing_of(mounts: Wanted) -> frozenset[str]:
    """The folded names of the mounts whose sources' tags are enforced."""
    return frozenset(fold(name) for name, (settings, _) in mounts.items() if settings.import_tags)


class Mounts:
    """Used only from the serving loop."""

    def __init__(self, cache: AnswerCache) -> None:
        self._cache = cache
        self._by_name: dict[str, Mount] = {}
        self._retiring: set[asyncio.Task[None]] = set()

    def __iter__(self) -> Iterator[Mount]:
        """Sorted by name."""
        return iter(self._by_name.values())

    def find(self, name: str) -> Mount | None:
        """Ignoring case."""
        return self._by_name.get(fold(name))

    def holding(self, path: Path) -> Mount | None:
        """The mount of a name, by that mount's case rule."""
        mount = self.find(path[0])
        return None if mount and mount.case is Case.SENSITIVE and mount.name != path[0] else mount

    def selections(self) -> dict[str, Selection]:
        return {mount.name: mount.selection for mount in self}

    def forget(self, path: Path) -> int:
        """Drop what is cached at and below a name, or everything for `()`. Gives how many answers went."""
        if not path:
            return sum(mount.invalidate((mount.name,)) for mount in self)
        mount = self.holding(path)
        return mount.invalidate(mount.canonical(path)) if mount else 0

    def configure(self, wanted: Wanted) -> None:
        """A mount whose options are the same keeps its cache and its connections."""
        before, self._by_name = self._by_name, {}
        for name, (settings, adapter) in sorted(wanted.items()):
            old = before.get(fold(name))
            if old and (old.name, old.settings, old.adapter.config) == (name, settings, adapter.config):
                self._by_name[fold(name)] = before.pop(fold(name))
                adapter.close()
            else:
                mount = self._by_name[fold(name)] = Mount(name, settings, adapter, self._cache)
                mount.start()
                log.info('mount "%s" is %s', name, "changed" if old else "added")
        for key, old in before.items():
            if key not in self._by_name:
                log.info('mount "%s" is removed', old.name)
            task = asyncio.create_task(old.retire())
            self._retiring.add(task)
            task.add_done_callback(self._retiring.discard)

    def close(self) -> None:
        for mount in self:
            mount.close()
        for task in self._retiring:
            task.cancel()
