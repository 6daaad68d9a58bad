"""One process's reading of the index. Everything here blocks, and any thread may call it."""

import threading
import time
from functools import partial
from pathlib import Path as Folder
from typing import TYPE_CHECKING

from cachetools import LRUCache

from metagate.catalog.queries.ground import Ground
from metagate.catalog.search.columns import ColumnMatcher
from metagate.catalog.search.filters import facets_of
from metagate.catalog.search.grades import Grades
from metagate.catalog.search.keys import place_key
from metagate.catalog.search.narrowing import within
from metagate.catalog.search.profiles import Profile
from metagate.catalog.search.sifting import Sieve
from metagate.catalog.search.tasks import Task
from metagate.catalog.state.pictures import Picture
from metagate.policy.reach import reach_of
from metagate.store.search_clauses import EVERYTHING, NOTHING, Among, all_of, without
from metagate.store.search_index import IndexReader, compile_clause
from metagate.v1 import catalog_pb2 as api

if TYPE_CHECKING:
    from tantivy import Query

COUNTED = 100
"""How many hits `total` and the facets cover, unless a page reaches further."""
DEEPEST = 5_000
_DESCRIPTION_LENGTH = 300
_REMEMBERED_PRINCIPALS = 256


class Finder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: tuple[Folder, int, IndexReader] | None = None
        self._reaches: LRUCache[object, tuple[float, list[Query]]] = LRUCache(_REMEMBERED_PRINCIPALS)

    def find(
        self, task: Task, ground: Ground, folder: Folder, commits: int
    ) -> tuple[api.SearchResponse, bool]:
        """Also says whether there is another page. Raises `Damaged`."""
        end = min(task.start + task.size, DEEPEST)
        counted = max(COUNTED, end)
        reader = self._reader(folder, commits)
        grades = Grades(task.text, task.named, partial(reader.count, "label"))
        sieve = Sieve(task, ground, reader)
        hits = sieve.hits(grades, _bounds(task), partial(self._reach, task, ground.picture), counted + 1)
        columns = ColumnMatcher(grades.sought(sieve.typos))
        reply = api.SearchResponse(
            hits=[_hit(profile, columns) for profile in hits[task.start : end]],
            total=min(len(hits), counted),
            approximate=sieve.gave_up or len(hits) > counted,
            facets=facets_of(hits[:counted]),
        )
        return reply, end < min(len(hits), DEEPEST)

    def _reader(self, folder: Folder, commits: int) -> IndexReader:
        with self._lock:
            if self._open is None or self._open[0] != folder:
                self._open = folder, commits, IndexReader(folder)
            elif self._open[1] < commits:
                self._open = folder, commits, IndexReader(folder, self._open[2])
            return self._open[2]

    def _reach(self, task: Task, picture: Picture) -> list["Query"]:
        subject, mounts = task.subject, tuple(task.filters.wanted.get("mount", ()))
        if subject is None:
            return []
        key, now = (picture.position, frozenset(subject.names), mounts), time.time()
        with self._lock:
            until, queries = self._reaches.get(key, (0.0, []))
        if now >= until:
            reach = reach_of(picture.index, subject.names, now, mounts)
            clause = within(reach, subject.names)
            queries = [] if clause == EVERYTHING else [compile_clause(clause)]
            with self._lock:
                self._reaches[key] = reach.until, queries
        return queries


FINDER = Finder()


def _bounds(task: Task) -> list["Query"]:
    closed = Among("key", tuple(place_key((name,)) for name in task.closed)) if task.closed else NOTHING
    clause = all_of(task.filters.clause(), without(EVERYTHING, closed))
    return [] if clause == EVERYTHING else [compile_clause(clause)]


def _hit(profile: Profile, columns: ColumnMatcher) -> api.Hit:
    card, notes = profile.card, profile.notes
    description = notes.description or card.comment
    if len(description) > _DESCRIPTION_LENGTH:
        description = description[: _DESCRIPTION_LENGTH - 1] + "…"
    return api.Hit(
        name=card.name,
        kind=card.kind,
        description=description,
        owner=profile.owner,
        inherited_from="" if profile.facts.owner else card.inherited_from,
        domain=notes.domain,
        sla=notes.sla,
        certification=notes.certification,
        tags=sorted(profile.tags()),
        columns=columns.best(profile),
    )
