"""All that is known of assets' data, as one principal may see it. Everything here blocks."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from metagate.catalog.inventory.sightings import CRAWL, LINEAGE, read_assets
from metagate.catalog.inventory.viewing import view_stored
from metagate.catalog.lens import Lens
from metagate.catalog.trust import freshness
from metagate.catalog.trust.commits import Seen, add_commits
from metagate.catalog.trust.evidence import (
    COLUMN,
    COMMIT,
    REGISTRATION,
    Evidence,
    Result,
    Write,
    decode,
    newest_results,
    row_of,
)
from metagate.catalog.trust.freshness import LONGEST_FREQUENCY, Age, Frequency, Looks
from metagate.catalog.trust.terrain import Terrain
from metagate.model.names import Path, fold, format_name, parse_name
from metagate.model.types import column_types
from metagate.policy.sight import EVERY_COLUMN_AND_ROW
from metagate.store import census, crawls, trust
from metagate.store.inventory import Listed, id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

# After this long, and three missed turns, a column is taken to be no longer read.
_PROBE_SECONDS = 86_400.0


class Live(NamedTuple):
    """An asset as its source has just given it."""

    asset: Asset
    looked: float


class Dossier(NamedTuple):
    age: Age
    frequency: Frequency | None
    writes: Sequence[Write]
    shows_counts: bool
    results: Sequence[Result]
    """Worst first."""
    registered: float
    """When a deploy last registered it, or 0."""


class Dossiers:
    """For one view of the store and one moment."""

    def __init__(self, view: View, terrain: Terrain, lens: Lens, now: float) -> None:
        self._view, self._terrain, self._lens, self._now = view, terrain, lens, now
        self._crawled = crawls.last_successes(view)

    def of(self, names: Mapping[int, str], live: Live | None = None) -> dict[int, Dossier]:
        """By id, for names that the principal may see. `live` is for a single name."""
        said: dict[int, dict[int, Evidence]] = {number: {} for number in names}
        for row, number, data in trust.evidence_by_asset(self._view, names):
            said[number][row] = decode(data)
        paths = {number: parse_name(name) for number, name in names.items()}
        declared = self._declared(paths.values())
        return {
            number: self._dossier(names[number], path, said[number], declared, live)
            for number, path in paths.items()
        }

    def confirmed(self, rows: Sequence[Listed], dossiers: Mapping[int, Dossier]) -> dict[int, float]:
        """When its best witness last vouched for each entry, or 0."""
        times = census.last_reported(self._view, [row.id for row in rows if row.witness == LINEAGE])
        for row in rows:
            if row.witness == CRAWL:
                times[row.id] = self._crawled.get(fold(parse_name(row.name)[0]), 0.0)
            elif row.witness == REGISTRATION:
                times[row.id] = dossiers[row.id].registered
        return {row.id: times.get(row.id, 0.0) for row in rows}

    def _declared(self, paths: Iterable[Path]) -> dict[Path, Frequency]:
        covering = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
        by_id = {id_of(format_name(path)): path for path in covering}
        found = trust.frequencies_of(self._view, by_id).items()
        return {by_id[number]: Frequency(seconds, format_name(by_id[number])) for number, seconds in found}

    def _dossier(
        self,
        name: str,
        path: Path,
        said: dict[int, Evidence],
        declared: Mapping[Path, Frequency],
        live: Live | None,
    ) -> Dossier:
        registered, looks = said.get(row_of(REGISTRATION, name)) if said else None, Looks()
        frequency = _nearest(path, declared, registered.frequency if registered else None)
        if said or live:
            looks = self._sift(name, path, said, live)
        writes = [one for evidence in said.values() for one in evidence.writes]
        results = newest_results(one for evidence in said.values() for one in evidence.results)
        shows_counts = True
        if (writes or results) and (focus := self._lens.focus(path)).sight != EVERY_COLUMN_AND_ROW:
            asset = live.asset if live else read_assets(self._view, [id_of(name)]).get(id_of(name), Asset())
            # The lens judges them as it would the asset's own checks and count of rows.
            probe, shown = Asset(name=name, kind=asset.kind, columns=asset.columns, row_count=0), Asset()
            for place, one in enumerate(results):
                probe.checks.add(name=str(place), column=one.column)
            view_stored(shown, probe, self._lens, focus)
            results, shows_counts = (
                [results[int(one.name)] for one in shown.checks],
                shown.HasField("row_count"),
            )
        if any(one.source == COLUMN and not self._may_read(path, one.id, live) for one in writes):
            writes, looks = [one for one in writes if one.source != COLUMN], looks._replace(column=0.0)
        age = freshness.judge(writes, frequency, looks, self._terrain.settings.grace, self._now)
        return Dossier(age, frequency, writes, shows_counts, results, registered.time if registered else 0.0)

    def _sift(self, name: str, path: Path, said: dict[int, Evidence], live: Live | None) -> Looks:
        """Brings the evidence from the asset's source up to date, and takes out what no longer holds."""
        watch, column_row, commit_row = (
            self._terrain.mounts.get(path[0]),
            row_of(COLUMN, name),
            row_of(COMMIT, name),
        )
        probed = said[column_row].time if column_row in said else 0.0
        if not (
            watch and watch.probe_seconds and self._now - probed < _PROBE_SECONDS + 3 * watch.probe_seconds
        ):
            said.pop(column_row, None)
            probed = 0.0
        if live and live.asset.update_time.seconds > 0:
            seen = Seen(live.asset.update_time.ToMilliseconds() / 1000)
            add_commits(said.setdefault(commit_row, Evidence()), [seen], self._now)
            return Looks(live.looked, probed)
        if watch and watch.is_crawled and commit_row in said and said[commit_row].is_followed:
            return Looks(math.inf, probed)
        return Looks(self._crawled.get(fold(path[0]), 0.0), probed)

    def _may_read(self, path: Path, column: str, live: Live | None) -> bool:
        """A column's newest value is data, as a partition's is."""
        types = column_types(live.asset) if live else {}
        verdict = self._lens.select(path, {column: types.get(column, "timestamp")}, "trino")
        return verdict.allowed and not (verdict.masks or verdict.row_filter)


def _nearest(path: Path, declared: Mapping[Path, Frequency], registered: float | None) -> Frequency | None:
    """What is set on the name itself, then its registrations', then what is set above it."""
    if registered and path not in declared:
        return Frequency(min(registered, LONGEST_FREQUENCY), "")
    covering = (path[:depth] for depth in range(len(path), 0, -1)) if declared else ()
    return next((declared[one] for one in covering if one in declared), None)
