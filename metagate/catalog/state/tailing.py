"""Keeping a picture up with the store's log. Everything here blocks."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from metagate.catalog.state.courtesy import gently, out_of_collection
from metagate.catalog.state.pictures import Picture, blank_picture, redraw, whole_store
from metagate.model.errors import NotReady
from metagate.store.local_copy import LocalCopy, Way
from metagate.store.records import NOWHERE, Change, Edit
from metagate.store.store import Store
from metagate.store.view import View

INVALIDATE = "invalidate"
"""The action of a change that only tells every cache to forget its resource."""
PROPAGATE, SAMPLE = "propagate_tags", "sample_values"
"""The actions of the changes that store tags from lineage, and from samples."""

# Past either, reading the whole store is about as quick, and takes less memory.
_MOST_CHANGES = 10_000
MOST_EDITS = 5_000


class Step(NamedTuple):
    picture: Picture
    changes: Sequence[Change] | None
    """Those that lead to it, or None if they are not known."""
    rebuilt: bool


class Tail:
    """Used by one thread at a time."""

    def __init__(self, store: Store, copy: LocalCopy | None) -> None:
        self.picture = blank_picture()
        self.store_revision = 0
        self.rebuilding = False
        self.awaited = False
        """Whether a call waits for the next step. Any thread may set it."""
        self.store = store
        self._copy = copy

    def advance(self, importing: frozenset[str]) -> Step | None:
        """None if the picture is current."""
        position = self.store.position()
        self.store_revision = position.revision
        if position == NOWHERE:
            raise NotReady(f"{self.store} has no policy yet")
        step, way = None, None
        if position != self.picture.position or importing != self.picture.importing:
            with self.store.view() as view:
                step, way = self._read(view, importing)
        if self._copy:
            # Always in a hurry, since it holds the copy's lock against the other workers.
            pace = (
                iter
                if self.picture.position == NOWHERE
                else partial(gently, hurried=lambda: True, per_look=1)
            )
            self._copy.keep((step.picture if step else self.picture).position, pace, way)
        if step:
            self.picture = step.picture
        return step

    def fall_back(self, importing: frozenset[str]) -> tuple[Step | None, float] | None:
        """Catch up with this node's copy. Also gives the time when that was last known to be current."""
        if not self._copy or (confirmed := self._copy.confirmed_time()) is None:
            return None
        with self._copy.store.view() as view:
            mine = self.picture
            if view.position.revision < mine.position.revision:
                return None
            if view.position == mine.position and importing == mine.importing:
                return None, confirmed
            self.picture = self._rebuild(view, importing)
        return Step(self.picture, (), rebuilt=True), confirmed

    def read_copy(self, importing: frozenset[str]) -> Picture | None:
        """This node's copy, if it is ahead. Unlike the rest, it may be called from a second thread."""
        if not self._copy or self._copy.confirmed_time() is None:
            return None
        with self._copy.store.view() as view:
            ahead = view.position.revision > self.picture.position.revision
            return self._rebuild(view, importing) if ahead else None

    def _read(self, view: View, importing: frozenset[str]) -> tuple[Step, Way | None]:
        start = self.picture.position
        changes = view.changes_after(start, _MOST_CHANGES)
        if (
            changes is None
            or importing != self.picture.importing
            or sum(change.edit_count for change in changes) > MOST_EDITS
        ):
            self.rebuilding = True
            try:
                return Step(self._rebuild(view, importing), changes, rebuilt=True), None
            finally:
                self.rebuilding = False
        way = Way(start, view.edits_after(start.revision))
        return Step(redraw(self.picture, self._gently(way.edits), view.position), changes, rebuilt=False), way

    def _rebuild(self, view: View, importing: frozenset[str]) -> Picture:
        edits, serving = whole_store(view), self.picture.position != NOWHERE
        with out_of_collection(serving=serving):
            return redraw(blank_picture(importing), self._gently(edits) if serving else edits, view.position)

    def _gently(self, edits: Iterable[Edit]) -> Iterable[Edit]:
        return gently(edits, lambda: self.awaited)
