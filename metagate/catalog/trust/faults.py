"""What is wrong with each asset, by the measures of the catalog's health. Everything here blocks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metagate.catalog.inventory.sightings import CRAWL, LINEAGE, read_assets
from metagate.catalog.lineage.sight import Sight
from metagate.catalog.meaning.reviews import Review, last_reviews
from metagate.catalog.notes import add_notes
from metagate.catalog.ownership.teams import read_teams
from metagate.catalog.side_work import Pace
from metagate.catalog.trust.dossiers import Dossier, Dossiers
from metagate.catalog.trust.freshness import FRESH, LATE
from metagate.catalog.trust.terrain import Terrain
from metagate.model.kinds import CONTAINERS, JOB
from metagate.model.names import parse_name
from metagate.model.spans import format_span
from metagate.store import census, inventory
from metagate.store.inventory import Listed
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

COVERAGE, ORPHANED = "coverage", "orphaned_lineage"


class Finding(NamedTuple):
    name: str
    owner: str
    faults: dict[str, str]
    """For each measure that applies to it: what is wrong, or an empty text."""


class Inspector:
    """For one view of the store, one principal and one moment."""

    def __init__(self, view: View, terrain: Terrain, sight: Sight, pace: Pace, now: float) -> None:
        self._view, self._terrain, self._sight, self._pace, self._now = view, terrain, sight, pace, now
        self._dossiers = Dossiers(view, terrain, sight.lens, now)
        self._teams = read_teams(view)

    def inspect(self, rows: Sequence[Listed]) -> Iterator[Finding]:
        """Leaves out containers, and what the principal may not see."""
        rows = [row for row in rows if row.kind not in CONTAINERS]
        yield from self._dropped([row for row in rows if not row.witness])
        names = self._sight.look(self._view, [row.id for row in rows if self._is_served(row)], self._pace)
        if not (rows := [row for row in rows if row.id in names]):
            return
        dossiers = self._dossiers.of(names)
        confirmed = self._dossiers.confirmed(rows, dossiers)
        assets, reviews = read_assets(self._view, names), last_reviews(self._view, names)
        for row in self._pace(rows, 8):
            owner, review = self._sight.shown[row.id][2], reviews.get(row.id)
            described = self._is_described(row.name, assets[row.id], review)
            faults = {
                COVERAGE: "" if described else "it has neither a description nor a definition",
                "unowned": "" if owner else "it has no owner",
                ORPHANED: "lineage names it, but no source or deploy has it" * self._is_orphan(row),
                **self._of_data(dossiers[row.id]),
            }
            if owner:
                faults["flagged_owners"] = self._flag(row.name, owner)
            if confirmed[row.id]:
                faults["stale"] = self._older(
                    "vouched for", confirmed[row.id], self._terrain.settings.entry_age
                )
            if review and review.time:
                faults["overdue_reviews"] = self._older(
                    "reviewed", review.time, self._terrain.settings.review_age
                )
            elif review:
                faults["overdue_reviews"] = "its definition was never reviewed"
            yield Finding(row.name, owner, faults)

    def _is_served(self, row: Listed) -> bool:
        """What a crawl found is not served once its mount is gone."""
        return bool(row.witness) and (row.witness != CRAWL or parse_name(row.name)[0] in self._terrain.mounts)

    def _dropped(self, rows: Sequence[Listed]) -> Iterator[Finding]:
        """Those that their source has lost, while something that the principal sees still uses them."""
        sight = self._sight
        for row in self._pace(rows, 4):
            path = parse_name(row.name)
            if path[0] not in self._terrain.mounts or not sight.is_mounted_in(path, row.kind):
                continue
            if sight.waits_for_tags() or not sight.lens.describes(path):
                continue
            if others := sight.look(self._view, census.neighbours(self._view, row.id), self._pace):
                fault = f"it is gone from its source, but lineage still joins it to {min(others.values())}"
                yield Finding(row.name, "", {ORPHANED: fault})

    def _is_orphan(self, row: Listed) -> bool:
        """Events are all that a job can have, and a mount that is not crawled may well hold the asset."""
        if row.witness != LINEAGE or row.kind == JOB:
            return False
        watch = self._terrain.mounts.get(parse_name(row.name)[0])
        return watch is None or watch.is_crawled

    def _is_described(self, name: str, asset: Asset, review: Review | None) -> bool:
        if asset.comment.strip() or (review and review.definition):
            return True
        add_notes(noted := Asset(), parse_name(name), self._sight.lens.picture)
        return bool(noted.description.strip())

    def _of_data(self, dossier: Dossier) -> dict[str, str]:
        faults, (state, _, basis) = {}, dossier.age
        if state in (FRESH, LATE) and basis and dossier.frequency:
            ago, every = format_span(self._now - basis.time), format_span(dossier.frequency.seconds)
            faults["late"] = f"last written {ago} ago, and due every {every}" * (state == LATE)
        if dossier.results and (worst := dossier.results[0]).verdict:
            place = f" on {worst.column}" if worst.column else ""
            faults["failing"] = f"the check {worst.name}{place} failed" * (worst.verdict == "failed")
        return faults

    def _flag(self, name: str, owner: str) -> str:
        """As `ownership.effective.flagged`: a declared owner may be an alias, and the policy's may not."""
        teams = self._teams
        if not teams.version or teams.awaited or teams.knows(owner):
            return ""
        if teams.team_of(owner) and self._sight.lens.focus(parse_name(name)).facts.owner != owner:
            return ""
        successor = teams.successor(owner)
        return f"its owner was succeeded by {successor}" if successor else "its owner is not a team"

    def _older(self, done: str, time: float, longest: float) -> str:
        return f"last {done} {format_span(self._now - time)} ago" if self._now - time > longest else ""


def rows_within(view: View, ids: Sequence[int], name: str) -> list[Listed]:
    """Those that are the canonical `name` or lie below it, in the order of `ids`."""
    rows, start = inventory.listed(view, ids), f"{name}." if name else ""
    return [
        row
        for number in ids
        if (row := rows.get(number)) and (row.name == name or row.name.startswith(start))
    ]
