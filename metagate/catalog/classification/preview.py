"""Where a tag would go, and who reads there. Everything here blocks."""

import time
from collections.abc import Collection, Iterator
from itertools import islice

from metagate.catalog.classification.origins import ByColumn, Origins
from metagate.catalog.classification.spread import Place, Spread
from metagate.catalog.state.pictures import Picture
from metagate.model.names import Path, fold, format_name
from metagate.store import inventory
from metagate.store.view import View

MOST_ASSETS = 10_000
"""That a preview walks through, hidden ones too."""

_REST_SECONDS = 0.001


class _Proposed(Origins):
    """The picture's stops, and no tags but the proposed ones."""

    def __init__(self, picture: Picture, path: Path, column: str, tags: Collection[str]) -> None:
        super().__init__(picture)
        self.classifying = False
        self._name = fold(format_name(path))
        self._tags = {fold(column): set(filter(self.propagates, tags))}

    def placed(self, name: str) -> ByColumn:
        return self._tags if f"{fold(name)}.".startswith(f"{self._name}.") else {}


class Preview:
    def __init__(self, view: View, picture: Picture, path: Path, column: str, tags: Collection[str]) -> None:
        origins = _Proposed(picture, path, column, tags)
        self.staying = sorted(tag for tag in tags if not origins.propagates(tag))
        """The tags that do not propagate."""
        self.unsure: set[str] = set()
        """The names that read from the reached ones without column lineage."""
        self._spread = spread = Spread(origins)
        near = inventory.listed_near(view, format_name(path)) if len(self.staying) < len(tags) else iter(())
        starts = (row.name for row in near if origins.placed(row.name))
        spread.waiting = dict.fromkeys(islice(starts, MOST_ASSETS + 1))
        self.truncated = len(spread.waiting) > MOST_ASSETS
        while spread.waiting and len(spread.reached) <= MOST_ASSETS:
            self.unsure.update(hop.target for hop in spread.step(view))
            time.sleep(_REST_SECONDS)
        self.truncated |= bool(spread.waiting)

    def reach(self) -> Iterator[tuple[Place, list[str]]]:
        """Nearest first."""
        for name, column in self._spread.changed:
            yield (name, column), sorted(self._spread.reached[name][column])
