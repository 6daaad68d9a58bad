"""Which of a mount's names some import has read, and which none could. Everything here blocks."""

import zlib
from collections import Counter
from collections.abc import Collection

import msgspec

from metagate.catalog.jobs.imported_tags import ACTION
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.tag_reading import Reading
from metagate.catalog.paths import is_within
from metagate.catalog.state.entries import IMPORTS, Import, key_of, text_of
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.store.records import Intent
from metagate.store.store import Store

MOST_UNREAD = 1_000
# The names are spread over marks, so that a new table does not rewrite them all.
_MARKS = 64


class Coverage:
    """An untagged name has no entry, so the names that were read are noted too.

    Otherwise an outage of the source after a restart would make every untagged table unavailable.
    """

    def __init__(self, origin: Origin, store: Store) -> None:
        self._origin = origin
        self._store = store
        self._read: list[set[Path]] = [set() for _ in range(_MARKS)]
        self.unread = {origin.canonical(())}
        with store.view() as view:
            entry = view.get(IMPORTS.name, key_of(Import(origin.name)))
            texts = [view.mark(self._mark(number)) for number in range(_MARKS)]
        self._marker = IMPORTS.read(entry.value) if entry else None
        if self._marker:
            self.unread = {origin.canonical(parse_name(name)[1:]) for name in self._marker.unread}
        for text in filter(None, texts):
            identity, paths = msgspec.json.decode(text, type=tuple[str, list[Path]])
            for path in paths if identity == origin.identity else ():
                self._read[_mark_of(path)].add(origin.canonical(path[1:]))

    def has_read(self, path: Path) -> bool:
        return path in self._read[_mark_of(path)]

    def forget(self, tops: Collection[Path]) -> None:
        """What is made under these names from now on is new."""
        self._save(set(), {path for some in self._read for path in some if is_within(path, tops)})

    def update(self, reading: Reading, gone: Collection[Path]) -> None:
        """Call once the reading's tags are in the store."""
        if not (self._marker or reading.tags):
            return
        faults, scopes = reading.faults, reading.scopes

        def settled(path: Path) -> bool:
            """Whether the reading tells its tags, or that it is absent."""
            unsure = path in faults if path in reading.tags else is_within(path, faults)
            return is_within(path, scopes) and not unsure

        read = {path for path in reading.tags if path not in faults and not is_within(path, gone)}
        absent = set()
        # A feed mostly reports single tables, which need no look at every name.
        if not all(len(reading.tags.get(scope, ())) > 1 for scope in scopes):
            absent = {path for some in self._read for path in some - reading.tags.keys() if settled(path)}
        unread = {path for path in self.unread if not settled(path)}
        unread = _collapsed(unread | {path for path in faults if not self.has_read(path)})
        marker = Import(self._origin.name, tuple(sorted(map(format_name, unread))))
        self._save({path for path in read if not self.has_read(path)}, absent)
        if marker != self._marker:
            with self._store.write(Intent(ACTION, self._origin.name)) as transaction:
                transaction.put(IMPORTS.name, {key_of(marker): text_of(marker)})
        self._marker, self.unread = marker, unread

    def _save(self, added: set[Path], removed: set[Path]) -> None:
        changed: dict[int, set[Path]] = {}
        for path in added | removed:
            if (number := _mark_of(path)) not in changed:
                changed[number] = self._read[number] - removed
            if path in added:
                changed[number].add(path)
        if not changed:
            return
        texts = {
            self._mark(number): msgspec.json.encode([self._origin.identity, paths]).decode()
            for number, paths in changed.items()
        }
        with self._store.write(Intent(ACTION, self._origin.name)) as transaction:
            for name, text in texts.items():
                transaction.set_mark(name, text)
        self._read = [changed.get(number, some) for number, some in enumerate(self._read)]

    def _mark(self, number: int) -> str:
        return f"read {number} {fold(self._origin.name)}"


def outermost(paths: Collection[Path]) -> set[Path]:
    return {path for path in paths if not is_within(path[:-1], paths)}


def _collapsed(paths: set[Path]) -> set[Path]:
    """The parents that hold the most stand in for their children, until few enough are left."""
    while len(paths := outermost(paths)) > MOST_UNREAD:
        excess, depth = len(paths) - MOST_UNREAD, max(map(len, paths))
        for parent, count in Counter(path[:-1] for path in paths if len(path) == depth).most_common():
            paths.add(parent)
            if (excess := excess - count + 1) <= 0:
                break
    return paths


def _mark_of(path: Path) -> int:
    return zlib.crc32(fold("\x00".join(path)).encode()) % _MARKS
