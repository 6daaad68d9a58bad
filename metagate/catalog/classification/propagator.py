"""Keeping the stored tags from lineage up with the graph and the policy. Everything here blocks."""

import time
from collections.abc import Collection
from itertools import islice

import msgspec
from msgspec import Struct

from metagate.catalog.classification.hops import classified_fields, edges_into
from metagate.catalog.classification.origins import Origins
from metagate.catalog.classification.shifts import WATCHED, Shifts, shifts_of
from metagate.catalog.classification.spread import Spread
from metagate.catalog.inventory.sightings import LINEAGE
from metagate.catalog.jobs.site import Site
from metagate.catalog.links import catalogs_of
from metagate.catalog.paths import folded_path
from metagate.catalog.state.entries import IMPORTS, PROPAGATED_TAGS, key_of, text_of
from metagate.catalog.state.labels import Labels
from metagate.catalog.state.tailing import PROPAGATE
from metagate.model.names import Path, fold, format_name
from metagate.store import graph, inventory
from metagate.store.records import NOWHERE, Change, Intent, Position, digest
from metagate.store.store import Store
from metagate.store.view import View

MARK = "propagation"

# The actions by which others write these entries.
_RESTORE, _RENAME = "restore", "rename"
_ROWS_AT_ONCE = 1_000
_WRITTEN_AT_ONCE = 200
_ROUND_SECONDS = 0.5
_SAVE_SECONDS = 30.0
# Lets other writers take the store's lock, and keeps the workers from rebuilding their whole index.
_REST_SECONDS = 0.02
# Past these, going through every edge is about as quick.
_MOST_NAMES, _MOST_ASSETS, _MOST_CHANGES = 5_000, 50_000, 10_000


class Progress(Struct):
    """All up to here has had its effect on the stored entries."""

    setup: str = ""
    """Stands for the mounts and the inventory's epoch."""
    position: Position = NOWHERE
    edges: int = 0
    assets: int = 0
    swept: int = 0
    sweep_end: int = 0
    """A sweep goes through the older edges once more, beside the new ones."""


class Propagator:
    """It lasts as long as its lease, and is not used again after a failure."""

    def __init__(self, site: Site, store: Store) -> None:
        self._site = site
        self._store = store
        self._labels = Labels(without=[PROPAGATED_TAGS.name])
        self._doubted: set[str] = set()
        self._saved_at = time.monotonic()
        self._spread = Spread(Origins(self._labels.picture))
        with store.view() as view:
            self._saved = view.mark(MARK)
            try:
                self._progress = msgspec.json.decode(self._saved, type=Progress)
            except msgspec.DecodeError:
                self._progress = Progress()
            self._load(view)

    @property
    def is_needed(self) -> bool:
        return bool(self._labels.picture.propagating or self._spread.reached)

    def run_round(self) -> bool:
        """Whether more is waiting."""
        with self._store.view() as view:
            self._follow_policy(view)
            behind = self._follow_graph(view)
            spread, deadline = self._spread, time.monotonic() + _ROUND_SECONDS
            while spread.waiting and time.monotonic() < deadline:
                spread.step(view)
        # Withdrawing comes last, so that a tag which has only moved leaves no gap.
        settled = not spread.waiting and self._progress.swept >= self._progress.sweep_end
        self._write()
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()
        if settled and self._doubted:
            # Or after a crash, a tag that was removed and put back meanwhile would look unchanged.
            self._save()
            spread.withdraw(self._doubted)
            self._doubted = set()
            self._write()
        return behind or not settled or bool(spread.waiting)

    def _load(self, view: View) -> None:
        """The last holder may have stopped between two writes, so all that it left is looked at again."""
        stored = (PROPAGATED_TAGS.read(text) for _, text in view.values(PROPAGATED_TAGS.name))
        self._spread = Spread(self._spread.origins, stored)
        self._doubted = set(self._spread.reached)

    def _follow_policy(self, view: View) -> None:
        site, progress = self._site, self._progress
        cases, catalogs = site.names.cases, catalogs_of(site.mounts)
        # A mount that is missing here, maybe by a slip in the configuration, must not unmask its copies.
        imported = {fold(IMPORTS.read(text).mount) for _, text in view.values(IMPORTS.name)}
        importing = site.importing | imported.difference(map(fold, cases))
        parts = sorted(cases.items()), sorted(importing), sorted(catalogs.items())
        setup = digest(repr((parts, view.mark(inventory.EPOCH))))
        if self._labels.advance(view, cases, importing) != [] or setup != progress.setup:
            self._labels.picture.index.catalogs = catalogs
            self._spread.origins = Origins(self._labels.picture)
        if (setup, view.position) == (progress.setup, progress.position):
            return
        changes = view.changes_after(progress.position, _MOST_CHANGES) if setup == progress.setup else None
        if changes is None or any(change.intent.action == _RESTORE for change in changes):
            self._load(view)
            progress.edges, progress.assets = graph.last_sequence(view), inventory.last_sequence(view)
            shifts = Shifts(gained={()})
        else:
            self._take_renamed(view, [change for change in changes if change.intent.action == _RENAME])
            edits = view.edits_after(progress.position.revision, WATCHED)
            shifts = shifts_of(view, edits, self._spread.origins, self._labels.picture.index)
        progress.setup, progress.position = setup, view.position
        self._apply(view, shifts)

    def _take_renamed(self, view: View, renames: list[Change]) -> None:
        for change in renames:
            for edit in view.edits_of(change.position.revision, change.edit_count):
                if edit.kind == PROPAGATED_TAGS.name and edit.after:
                    self._spread.take(entry := PROPAGATED_TAGS.read(edit.after))
                    self._spread.changed[entry.name, entry.column] = None
                    self._doubted.add(entry.name)

    def _apply(self, view: View, shifts: Shifts) -> None:
        spread, progress = self._spread, self._progress
        if shifts.lost:
            self._doubted.update(name for name in spread.names() if _is_within(name, shifts.lost))
        if (gained := _assets_near(view, shifts.gained)) is None:
            progress.swept, progress.sweep_end = 0, progress.edges
        else:
            # Not through `waiting`, which passes over those whose only tags are from classifiers.
            self._follow_all(view, gained, inward=False)
            self._follow_all(view, _assets_near(view, shifts.resumed) or [], inward=True)
        if not self._labels.picture.propagating:
            progress.sweep_end = 0

    def _follow_all(self, view: View, assets: list[int], *, inward: bool) -> None:
        for start in range(0, len(assets), _ROWS_AT_ONCE):
            some = assets[start : start + _ROWS_AT_ONCE]
            self._spread.follow(
                view, edges_into(view, some) if inward else list(graph.edges_from(view, some))
            )

    def _follow_graph(self, view: View) -> bool:
        """Whether it is still behind."""
        progress, before = self._progress, self._progress.edges
        edges, progress.edges = graph.edges_since(view, progress.edges, _ROWS_AT_ONCE)
        self._spread.follow(view, edges)
        # A column that has just appeared may be the namesake of a tagged one. An event brings its own edges.
        if assets := inventory.listed_since(view, progress.assets, _ROWS_AT_ONCE):
            progress.assets = assets[-1].sequence
            self._follow_all(view, [row.id for row in assets if row.witness != LINEAGE], inward=True)
            nested = classified_fields(view, (row.id for row in assets), self._spread.origins)
            self._follow_all(view, list(nested), inward=False)
        behind = progress.edges - before >= _ROWS_AT_ONCE or len(assets) == _ROWS_AT_ONCE
        if progress.swept < progress.sweep_end:
            edges, swept = graph.edges_since(view, progress.swept, _ROWS_AT_ONCE)
            progress.swept = swept if swept > progress.swept else progress.sweep_end
            self._spread.follow(view, edges)
        return behind

    def _write(self) -> None:
        spread, places = self._spread, iter(self._spread.changed)
        while some := [spread.entry(*place) for place in islice(places, _WRITTEN_AT_ONCE)]:
            values = {key_of(one): text_of(one) if one.arrivals else None for one in some}
            with self._store.write(Intent(PROPAGATE)) as transaction:
                transaction.put(PROPAGATED_TAGS.name, values)
            time.sleep(_REST_SECONDS)
        spread.changed = {}

    def _save(self) -> None:
        if (text := msgspec.json.encode(self._progress).decode()) != self._saved:
            with self._store.write(Intent(PROPAGATE)) as transaction:
                transaction.set_mark(MARK, text)
        self._saved, self._saved_at = text, time.monotonic()


def _is_within(name: str, tops: Collection[Path]) -> bool:
    path = folded_path(name)
    return any(path[:depth] in tops for depth in range(len(path) + 1))


def _assets_near(view: View, paths: Collection[Path]) -> list[int] | None:
    """Those at and below these names, and maybe a few more. None if there are too many."""
    if () in paths or len(paths) > _MOST_NAMES:
        return None
    rows = (row for path in paths for row in inventory.listed_near(view, format_name(path)))
    found = [row.id for row in islice(rows, _MOST_ASSETS + 1)]
    return found if len(found) <= _MOST_ASSETS else None
