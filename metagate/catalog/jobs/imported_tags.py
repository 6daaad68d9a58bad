"""Bringing a mount's imported tags in the store into line with its source. Everything here blocks."""

import time
from collections.abc import Callable, Collection, Iterable
from functools import partial

from metagate.catalog.jobs.origin import Origin
from metagate.catalog.jobs.tag_reading import Reading
from metagate.catalog.paths import is_within
from metagate.catalog.state.entries import SOURCE_TAGS, SourceTags, key_of, keys_near, text_of
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.store.records import Intent
from metagate.store.store import Store

ACTION = "import_tags"
ENTRIES_AT_ONCE = 500
# SQLite has no queue for its lock, so other writers get in only through a gap.
_REST_SECONDS = 0.05

Place = tuple[Path, str]
"""A canonical name, and a column or an empty text."""
Held = tuple[frozenset[str], frozenset[str]]
"""A place's `tags` and `kept`."""
Settle = Callable[[Place, Held], Held]

_NOTHING: Held = (frozenset(), frozenset())


class ImportedTags:
    def __init__(self, origin: Origin, store: Store) -> None:
        self._origin = origin
        self._store = store

    def vanish(self, tops: Collection[Path]) -> None:
        self._settle(self._stored(tops), lambda _, held: _vanished(held))

    def update(self, reading: Reading, gone: Collection[Path], *, withdraw: bool) -> bool:
        """`gone` was dropped since the reading began. Gives whether there were tags to withdraw."""
        places = self._stored(reading.scopes)
        for path, by_column in reading.tags.items():
            for column, tags in by_column.items():
                if tags:
                    places.setdefault((path, column), {})
        self._settle(places, partial(_settled, reading, gone, withdraw))
        return any(
            _settled(reading, gone, True, place, held) != _settled(reading, gone, False, place, held)
            for place, stored in places.items()
            if (held := _held(stored.values()))[0]
        )

    def _stored(self, tops: Collection[Path]) -> dict[Place, dict[str, SourceTags]]:
        """By key. A place has several if the mount's spelling or case rule has changed."""
        origin = self._origin
        places: dict[Place, dict[str, SourceTags]] = {}
        with self._store.view() as view:
            for top in tops:
                for entry, value in SOURCE_TAGS.under(view, keys_near(top)):
                    mount, *below = parse_name(value.name)
                    path = origin.canonical(tuple(below))
                    if fold(mount) == fold(origin.name) and path[: len(top)] == top:
                        places.setdefault((path, origin.column(value.column)), {})[entry.key] = value
        return places

    def _settle(self, places: dict[Place, dict[str, SourceTags]], settle: Settle) -> None:
        differing = [
            place
            for place, stored in places.items()
            if list(stored.values()) != _entries(place, settle(place, _held(stored.values())))
        ]
        for start in range(0, len(differing), ENTRIES_AT_ONCE):
            time.sleep(_REST_SECONDS if start else 0)
            keys = {
                place: {key_of(SourceTags(format_name(place[0]), place[1])), *places[place]}
                for place in differing[start : start + ENTRIES_AT_ONCE]
            }
            with self._store.write(Intent(ACTION, self._origin.name)) as transaction:
                # Read again, since `SetTags` and renames edit these entries too.
                present = transaction.get_many(SOURCE_TAGS.name, set().union(*keys.values()))
                values: dict[str, str | None] = dict.fromkeys(present)
                for place, some in keys.items():
                    held = _held(SOURCE_TAGS.read(present[key].value) for key in some if key in present)
                    values.update({key_of(new): text_of(new) for new in _entries(place, settle(place, held))})
                transaction.put(SOURCE_TAGS.name, values)


def _settled(reading: Reading, gone: Collection[Path], withdraw: bool, place: Place, held: Held) -> Held:
    (path, column), (tags, kept) = place, held
    by_column = reading.tags.get(path)
    given = None if by_column is None else by_column.get(column)
    if is_within(path, gone):
        return _vanished((tags.union(given or ()), kept))
    unsure = is_within(path, reading.faults) if by_column is None else path in reading.faults
    if given is None:
        return held if unsure else _vanished(held)
    return (given if withdraw and not unsure else tags | given), kept - given


def _vanished(held: Held) -> Held:
    return frozenset(), held[0] | held[1]


def _held(values: Iterable[SourceTags]) -> Held:
    tags, kept = _NOTHING
    for value in values:
        tags, kept = tags.union(value.tags), kept.union(value.kept)
    return tags, kept - tags


def _entries(place: Place, held: Held) -> list[SourceTags]:
    tags, kept = (tuple(sorted(some)) for some in held)
    return [SourceTags(format_name(place[0]), place[1], tags, kept)] if tags or kept else []
