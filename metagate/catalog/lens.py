"""An asset as one principal may see it."""

import time
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from metagate.catalog.notes import add_notes
from metagate.catalog.packed import COUNTS, PackedAsset
from metagate.catalog.state.pictures import Picture
from metagate.model.errors import FailedPrecondition, InvalidArgument, NotFound
from metagate.model.kinds import CONTAINERS
from metagate.model.names import Path, parse_name
from metagate.policy.decisions import Verdict, decide
from metagate.policy.facts import Facts
from metagate.policy.question import Question, Subject
from metagate.policy.rules import Arrival
from metagate.policy.sight import EVERY_COLUMN_AND_ROW, UNSURE, sight
from metagate.policy.visibility import describes_column, may_list, permits, permitted_columns
from metagate.v1.model_pb2 import Asset, Column

REFUSED = Verdict(False, (), (), "", ())


class Hidden(NotFound):
    """Only the audit tells this from a name that does not exist."""


class Focus(Struct, gc=False):
    """What one lens knows of a name before it has the asset."""

    path: Path
    facts: Facts
    sight: int


class Lens:
    """One revision of the policy, one principal and one moment. With no subject, all is visible."""

    __slots__ = ("_now", "_subject", "index", "picture")

    def __init__(self, picture: Picture, subject: Subject | None) -> None:
        self.picture = picture
        self.index = picture.index
        self._subject = subject
        self._now = time.time()

    def describes(self, path: Path) -> bool:
        return self._subject is None or permits(self.index, self._subject, "describe", path, self._now)

    def describes_column(self, path: Path, column: str) -> bool:
        """Or the asset, for no column."""
        return self._subject is None or describes_column(self.index, self._subject, path, column, self._now)

    def lists(self, path: Path) -> bool:
        """Whether the name shows if it is a container. True wherever `describes` is."""
        return self._subject is None or may_list(self.index, self._subject, path, self._now)

    def shows(self, path: Path, kind: str) -> bool:
        return self.lists(path) if kind in CONTAINERS else self.describes(path)

    def focus(self, path: Path) -> Focus:
        facts = Facts(self.index, path)
        subject = self._subject
        return Focus(
            path, facts, EVERY_COLUMN_AND_ROW if subject is None else sight(facts, subject, self._now)
        )

    def view(self, asset: Asset, packed: PackedAsset, focus: Focus) -> None:
        """Fill an empty `asset` with what may be described."""
        if not self._unpack(asset, packed, focus) or self._subject is None:
            return
        counted = packed.counted and focus.sight != EVERY_COLUMN_AND_ROW
        if not (counted or packed.refers or focus.sight == UNSURE):
            return
        types = packed.types(asset)
        if counted and self.select(focus.path, types, "trino").row_filter:
            _hide_counts(asset)
        kept: Collection[str] = types
        if focus.sight == UNSURE:
            kept = set(permitted_columns(self.index, self._subject, "describe", focus.path, types, self._now))
        self._narrow(asset, packed, types, kept)

    def resolve(
        self, asset: Asset, packed: PackedAsset, focus: Focus, dialect: str
    ) -> tuple[dict[str, str], Collection[str], Verdict]:
        """Fill an empty `asset` with what may be selected.

        Gives the types of all its columns, those that are left, and the verdict on these.
        """
        described = self._unpack(asset, packed, focus)
        types = packed.types(asset if described else Asset.FromString(packed.data))
        if not types and asset.warnings:
            # A decision on no columns has no masks, and the engine may know the columns anyway.
            raise FailedPrecondition(f"the columns of {asset.name} could not be read; name them to Decide")
        verdict = self.select(focus.path, types, dialect)
        if packed.counted and verdict.row_filter:
            _hide_counts(asset)
        kept = types if described else {}
        if denied := set(verdict.denied_columns):
            kept = {name: text for name, text in kept.items() if name not in denied}
        if described:
            self._narrow(asset, packed, types, kept)
        if len(kept) == len(types):
            return types, kept, verdict
        if not kept:
            # Asking about no columns is another question, and one that a column allow would pass.
            return types, kept, replace(REFUSED, rule_ids=verdict.rule_ids)
        return types, kept, self.select(focus.path, kept, dialect)

    def select(self, path: Path, types: dict[str, str], dialect: str) -> Verdict:
        if self._subject is None:
            return Verdict(True, (), (), "", ())
        return decide(
            self.index, Question(self._subject, "select", path, list(types), types, dialect), self._now
        )

    def _unpack(self, asset: Asset, packed: PackedAsset, focus: Focus) -> bool:
        """With the owner, tags and notes. False for a container that shows only by its name."""
        asset.MergeFromString(packed.data)
        if focus.sight == UNSURE and not self.describes(focus.path):
            name, kind = asset.name, asset.kind
            if kind not in CONTAINERS or not self.lists(focus.path):
                raise Hidden
            asset.CopyFrom(Asset(name=name, kind=kind))
            return False
        facts = focus.facts
        asset.owner = facts.owner
        if classified := packed.classified(asset, self.index.classifiers):
            columns = asset.columns
            for position, tags in classified:
                _add_tags(columns[position], tags)
        if facts.cover.tags or facts.cover.column_tags:
            for tagged, arrivals in _add_placed_tags(asset, facts):
                self._add_origins(tagged, arrivals)
        if self.picture.notes:
            add_notes(asset, focus.path, self.picture)
        return True

    def _add_origins(self, tagged: Asset | Column, arrivals: list[Arrival]) -> None:
        shown = {
            (tag, name, column) if self.describes_column(parse_name(name), column) else (tag, "", "")
            for tag, name, column in arrivals
        }
        for tag, name, column in sorted(shown):
            tagged.propagated_tags.add(tag=tag, origin=name, origin_column=column)

    def _narrow(
        self, asset: Asset, packed: PackedAsset, every: Collection[str], kept: Collection[str]
    ) -> None:
        """Remove the columns that are not `kept`, and all that could speak of what is hidden."""
        if len(kept) < len(every):
            _keep_columns(asset, kept)
        if not packed.refers:
            return
        if asset.warnings:
            # A source's own words may name what is hidden, such as the table that a broken view reads.
            asset.warnings[:] = ["part of this asset could not be read; an administrator can see why"]
        for position in reversed(range(len(asset.foreign_keys))):
            key = asset.foreign_keys[position]
            whole = all(column in kept for column in key.columns)
            if not (whole and self._describes_all(key.target, key.target_columns)):
                del asset.foreign_keys[position]

    def _describes_all(self, name: str, columns: Sequence[str]) -> bool:
        assert self._subject
        try:
            path = parse_name(name)
        except InvalidArgument:
            return False
        types = dict.fromkeys(columns, "")
        visible = permitted_columns(self.index, self._subject, "describe", path, types, self._now)
        return len(visible) == len(types) and self.describes(path)


def _hide_counts(asset: Asset) -> None:
    """A count of all rows would tell how many a filter keeps from the principal."""
    asset.ClearField("row_count")
    for name in COUNTS.intersection(asset.properties):
        del asset.properties[name]


def _add_placed_tags(asset: Asset, facts: Facts) -> list[tuple[Asset | Column, list[Arrival]]]:
    """Gives what has tags from lineage."""
    reached: list[tuple[Asset | Column, list[Arrival]]] = []
    if facts.cover.tags:
        _add_tags(asset, sorted({tag for placement in facts.cover.tags for tag in placement.tags}))
        if on_asset := [arrival for placement in facts.cover.tags for arrival in placement.arrivals]:
            reached.append((asset, on_asset))
    if not facts.cover.column_tags:
        return reached
    arrivals: dict[str | None, list[Arrival]] = {}
    names = [column.name for column in asset.columns]
    tags: dict[str | None, set[str]] = {}
    for name, placement in facts.placements(names):
        tags.setdefault(name, set()).update(placement.tags)
        if placement.arrivals:
            arrivals.setdefault(name, []).extend(placement.arrivals)
    for position, name in enumerate(names):
        if name in tags:
            _add_tags(asset.columns[position], sorted(tags[name]))
            if name in arrivals:
                reached.append((asset.columns[position], arrivals[name]))
    return reached


def _add_tags(tagged: Asset | Column, tags: list[str]) -> None:
    """`tags` are in order, without repeats."""
    if own := tagged.tags:
        own[:] = sorted({*own, *tags})
    else:
        own.extend(tags)


def _keep_columns(asset: Asset, kept: Collection[str]) -> None:
    columns = asset.columns
    for position in reversed([at for at, column in enumerate(columns) if column.name not in kept]):
        del columns[position]
    asset.partition_keys[:] = [key for key in asset.partition_keys if key in kept]
    # Part of a key is no key.
    if not all(column in kept for column in asset.primary_key):
        asset.ClearField("primary_key")
    for position in reversed(range(len(asset.partition_spec))):
        if asset.partition_spec[position].column not in kept:
            del asset.partition_spec[position]
    asset.ClearField("view_sql")
    asset.ClearField("properties")
