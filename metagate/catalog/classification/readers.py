"""Who has lately read some columns, by this node's record of decisions. Everything here blocks."""

import time
from collections.abc import Collection, Iterator
from pathlib import Path

from metagate.audit import lines
from metagate.audit.merging import Position, newest_first
from metagate.audit.records import ALLOWED, Record
from metagate.catalog.classification.spread import Place
from metagate.model.names import fold

RECENT_DAYS = 7
SCAN_BYTES = 32 * 2**20
MOST_READERS = 100

_WORK_SECONDS, _REST_SECONDS = 0.0005, 0.0001


def recent_readers(folder: Path, places: Collection[Place]) -> tuple[dict[Place, list[str]], bool]:
    """The latest readers of each, and whether that is all of them. A namespace has those of all below it."""
    readers: dict[Place, set[str]] = {place: set() for place in places}
    by_name: dict[str, list[Place]] = {}
    for place in places:
        by_name.setdefault(fold(place[0]), []).append(place)
    whole = True
    for record in _recent(folder) if places else ():
        if record is None:
            whole = False
        elif record.action == "select" and record.outcome == ALLOWED:
            name = fold(record.resource)
            for end in (*(at for at, letter in enumerate(name) if letter == "."), len(name)):
                for place in by_name.get(name[:end], ()):
                    if _covers(record, fold(place[1])):
                        whole &= _add(readers[place], record)
    return {place: sorted(names) for place, names in readers.items()}, whole


def _covers(record: Record, column: str) -> bool:
    if not column or not record.columns or record.truncated:
        return True
    return column in map(fold, record.columns) and column not in map(fold, record.denied_columns)


def _add(readers: set[str], record: Record) -> bool:
    reader = record.user or ", ".join(f"group:{group}" for group in record.groups) or record.caller
    if len(readers) < MOST_READERS:
        readers.add(reader)
    return reader in readers


def _recent(folder: Path) -> Iterator[Record | None]:
    """None stands for some that were not read."""
    start, scanned = int((time.time() - RECENT_DAYS * 86_400) * 1e6), 0
    rest_at = time.monotonic() + _WORK_SECONDS
    try:
        for _, line in newest_first(folder, start, Position(lines.stamp_of(lines.LATEST), "", 0)):
            if time.monotonic() > rest_at:
                # Unasked, a thread gives up the interpreter only after the loop has waited 5 ms for it.
                time.sleep(_REST_SECONDS)
                rest_at = time.monotonic() + _WORK_SECONDS
            if (scanned := scanned + len(line)) > SCAN_BYTES:
                yield None
                return
            if isinstance(line, bytes) and line and isinstance(record := lines.parse(line), Record):
                yield record
    except OSError:
        yield None
