"""What deploys say of an asset, as one principal may see it."""

from collections.abc import Collection, Sequence
from operator import attrgetter

from metagate.catalog.lens import Focus, Lens
from metagate.catalog.packed import PackedAsset
from metagate.catalog.state.entries import Declared
from metagate.model.names import Path, fold, format_name
from metagate.v1.model_pb2 import Asset


def view_stored(into: Asset, stored: Asset, lens: Lens, focus: Focus) -> None:
    """`Lens.view`, for an asset from the inventory."""
    lens.view(into, PackedAsset.of(stored), focus)
    _narrow(into, len(stored.columns), lens, focus)


def view_mounted(
    asset: Asset, packed: PackedAsset, declared: Sequence[Declared], lens: Lens, focus: Focus
) -> None:
    """`Lens.view`, with the gaps filled from what deploys have added. The first word wins, by deploy."""
    lens.view(asset, packed, focus)
    if not declared or not lens.describes(focus.path):
        return
    for one in sorted(declared, key=attrgetter("deploy")):
        other = Asset.FromString(one.asset)
        asset.comment = asset.comment or other.comment
        asset.declared_owner = asset.declared_owner or other.declared_owner
        asset.checks.extend(other.checks)
        if not asset.HasField("attributes") and other.HasField("attributes"):
            asset.attributes.CopyFrom(other.attributes)
        comments = {fold(column.name): column.comment for column in other.columns}
        for column in asset.columns if comments else ():
            column.comment = column.comment or comments.get(fold(column.name), "")
    if asset.checks or asset.HasField("attributes"):
        _narrow(asset, len(Asset.FromString(packed.data).columns), lens, focus)


def declared_of(lens: Lens, path: Path) -> Sequence[Declared]:
    """For a canonical name. It does no I/O."""
    if not (every := lens.picture.declared) or not (found := every.get(tuple(map(fold, path)))):
        return ()
    spelling = fold if fold(path[0]) in lens.index.insensitive_mounts else str
    return [one for one in found if spelling(one.name) == spelling(format_name(path))]


def without_columns(asset: Asset, hidden: Collection[str]) -> Asset:
    """Only what two versions are compared by."""
    return Asset(
        columns=[column for column in asset.columns if column.name not in hidden],
        partition_keys=[key for key in asset.partition_keys if key not in hidden],
    )


def _narrow(asset: Asset, column_count: int, lens: Lens, focus: Focus) -> None:
    """Attributes, and the name of a check on the whole asset, may speak of a hidden column."""
    whole = len(asset.columns) == column_count
    if not whole:
        asset.ClearField("attributes")
    if not asset.checks:
        return
    shown = {fold(column.name) for column in asset.columns}
    if whole:
        # A check may be on a column that the asset does not list.
        others = Asset(name=asset.name, kind=asset.kind)
        for name in {
            check.column for check in asset.checks if check.column and fold(check.column) not in shown
        }:
            others.columns.add(name=name)
        lens.view(visible := Asset(), PackedAsset.of(others), focus)
        shown.update(["", *(fold(column.name) for column in visible.columns)])
    for position in reversed(range(len(asset.checks))):
        if fold(asset.checks[position].column) not in shown:
            del asset.checks[position]
