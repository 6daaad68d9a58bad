"""Which generation of the index is written and which is served, through restarts, damage and rebuilds."""

import logging
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from metagate.store.search_folder import LAYOUT, Slot, State, this_server

if TYPE_CHECKING:
    from metagate.store.search_index import IndexWriter

log = logging.getLogger(__name__)


class Generations:
    """Blocks. It imports tantivy only once there is an asset."""

    def __init__(self, data_dir: Path, store: str) -> None:
        self._slot = Slot(data_dir, store)
        self._writer: IndexWriter | None = None
        self.state = State(this_server(), store, LAYOUT, secrets.token_hex(8))

    def resume(self) -> dict[int, int]:
        """Take up what an earlier run left, if it is sound. Gives the usage that it was indexed with."""
        usage: dict[int, int] = {}
        if (found := self._slot.found) and found.serving:
            from metagate.store.search_index import Damaged, IndexReader, verify

            try:
                if self._slot.is_reported(found.serving):
                    raise Damaged("a search could not read it")
                verify(self._slot.path / found.serving)
                self.state = replace(self.state, serving=found.serving, commits=found.commits)
                if found.writing == found.serving:
                    usage = IndexReader(self._slot.path / found.serving).usage()
                    self.state = replace(found, server=self.state.server)
            except Damaged as error:
                log.warning("the search index in %s is damaged, and is rebuilt: %s", self._slot.path, error)
                self.state = replace(self.state, serving="")
        # It is not known to be of this store until that has been asked.
        self._slot.publish(replace(self.state, complete=False))
        self._slot.sweep(self.state)
        return usage

    def start_over(self) -> None:
        """The present generation serves until the next has caught up."""
        old, self._writer = self.state, None
        self.state = State(old.server, old.store, LAYOUT, secrets.token_hex(8), old.serving, old.commits)

    def writer(self) -> "IndexWriter":
        if self._writer is None:
            from metagate.store.search_index import IndexWriter

            self._writer = IndexWriter(self._slot.path / self.state.writing)
        return self._writer

    def publish(self, state: State, *, commit: bool) -> None:
        if commit:
            self.writer().commit()
            state = replace(state, commits=state.commits + 1, serving=state.serving or state.writing)
        if replaced := state.complete and state.serving not in ("", state.writing):
            state = replace(state, serving=state.writing if self._writer else "")
        self._slot.publish(state)
        self.state = state
        if replaced:
            self._slot.sweep(state)

    def is_intact(self) -> bool:
        return self._slot.is_intact(self.state)

    def close(self) -> None:
        self._writer = None
        self._slot.close()
