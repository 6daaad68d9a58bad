"""Bringing the index up to the store, a step at a time."""

import logging
import time
from pathlib import Path

from msgspec.structs import replace

from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.mounts import Wanted, cases_of, importing_of
from metagate.catalog.search.cards import card_of, write_card
from metagate.catalog.search.documents import keys_of, standing_of, words_by_field
from metagate.catalog.search.generations import Generations
from metagate.catalog.search.heirs import Heirs
from metagate.catalog.search.popularity import Popularity
from metagate.catalog.search.presence import Presence
from metagate.catalog.search.profiles import profile_of
from metagate.catalog.search.touched import ids_within, scopes_after
from metagate.catalog.state.labels import Labels
from metagate.model.names import parse_name
from metagate.policy.facts import Facts
from metagate.store import inventory
from metagate.store.inventory import Listed
from metagate.store.records import NOWHERE
from metagate.store.store import Store
from metagate.store.view import View

AT_ONCE = 1_000
# Each commit makes a segment, and many small ones are merged again and again.
COMMIT_SECONDS = 5.0
_RANKED_AT_ONCE = 300

log = logging.getLogger(__name__)


class Indexer:
    """Blocks. Used by one thread. After an error, close it: another takes up from what was published."""

    def __init__(self, store: Store, data_dir: Path) -> None:
        self._store = store
        self._generations = Generations(data_dir, str(store))
        self._labels = Labels()
        self._heirs = Heirs()
        self._popularity = Popularity({})
        self._read = self._generations.state
        """How far the store has been read. That is ahead of what is published while there is a backlog."""
        self._relabelled: set[int] = set()
        self._reranked: set[int] = set()
        self._announced = self._uncommitted = False
        self._published_at = time.monotonic()

    def resume(self) -> None:
        """Call it first. It needs no store, so an earlier index serves through an outage."""
        self._popularity = Popularity(self._generations.resume())
        self._read = self._generations.state

    def step(self, mounts: Wanted) -> bool:
        """Gives whether there is more to do."""
        cases = cases_of(mounts)
        presence = Presence((name, settings, cases[name]) for name, (settings, _) in mounts.items())
        importing = importing_of(mounts)
        with self._store.view() as view:
            self._follow_log(view, presence)
            if self._heirs.exist(view):
                self._labels.advance(view, cases, importing)
                self._relabelled.update(self._heirs.outdated(view, self._labels.picture.index))
            new = inventory.listed_since(view, self._read.sequence, AT_ONCE)
            if new or self._read.sequence:
                self._reranked.update(self._popularity.advance(view, time.time()))
            again = _take(self._relabelled, AT_ONCE) + _take(self._reranked, _RANKED_AT_ONCE)
            rows = inventory.listed(view, again) | {row.id: row for row in new}
            if rows:
                self._labels.advance(view, cases, importing)
                self._index(view, rows, presence)
        if new:
            self._read = replace(self._read, sequence=new[-1].sequence)
        behind = len(new) == AT_ONCE or bool(self._relabelled)
        self._publish(behind)
        return behind or bool(self._reranked)

    def is_due(self) -> bool:
        """Whether there is something to do even if the store has not changed."""
        return self._popularity.is_due(time.time()) or self._heirs.is_due()

    def is_intact(self) -> bool:
        return self._generations.is_intact()

    def close(self) -> None:
        self._generations.close()

    def _follow_log(self, view: View, presence: Presence) -> None:
        read, epoch = self._read, view.mark(inventory.EPOCH)
        if read.sequence and (epoch != read.epoch or not self._continues(view)):
            log.info("the search index is of another store, or too far behind, and is rebuilt")
            self._generations.start_over()
            self._heirs = Heirs()
            self._relabelled, self._reranked, self._popularity = set(), set(), Popularity({})
            read, self._announced, self._uncommitted = self._generations.state, False, False
        if read.sequence:
            scopes = scopes_after(view, read.position.revision) if view.position != read.position else set()
            scopes.update(((name,), True) for name, _ in read.mounts.items() ^ presence.digests.items())
            self._relabelled.update(ids_within(view, scopes))
        self._read = replace(read, epoch=epoch, position=view.position, mounts=presence.digests)

    def _continues(self, view: View) -> bool:
        """Whether this is the store that was read, and its log still leads from there."""
        read = self._read
        if inventory.last_sequence(view) < read.sequence:
            return False
        if view.position == read.position:
            return True
        change = view.change(read.position.revision)
        return change is not None and change.position == read.position

    def _index(self, view: View, rows: dict[int, Listed], presence: Presence) -> None:
        from metagate.store.search_index import Document

        writer, picture = self._generations.writer(), self._labels.picture
        self._uncommitted = True
        writer.remove(list(rows))
        inherited = self._heirs.take(view, picture.index, rows)
        for number, asset in read_assets(view, rows).items():
            row = rows[number]
            if presence.shows(path := parse_name(row.name), row.kind, row.witness):
                card, usage = card_of(row.name, row.witness, asset), self._popularity.steps.get(number, 0)
                card.inherited_owner, card.inherited_from = inherited.get(number, ("", ""))
                profile = profile_of(card, Facts(picture.index, path), picture)
                standing, words = standing_of(profile, number, usage), words_by_field(profile)
                writer.add(Document(number, standing, usage, words, keys_of(profile), write_card(card)))

    def _publish(self, behind: bool) -> None:
        old, read, now = self._generations.state, self._read, time.monotonic()
        state = replace(old, epoch=read.epoch, sequence=read.sequence)
        # Nobody waits on the position of an incomplete index: it only says where to resume.
        if not behind or not (old.complete or self._relabelled):
            state = replace(state, position=read.position, mounts=read.mounts)
        if not behind:
            state = replace(state, complete=read.position != NOWHERE)
        first = not self._announced
        if not behind or first or now - self._published_at >= COMMIT_SECONDS:
            if state != old or first or self._uncommitted:
                self._generations.publish(state, commit=self._uncommitted)
            self._uncommitted, self._announced, self._published_at = False, True, now


def _take(ids: set[int], most: int) -> list[int]:
    return [ids.pop() for _ in range(min(most, len(ids)))]
