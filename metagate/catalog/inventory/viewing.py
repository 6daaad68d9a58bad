"""What deploys say of an asset, as one principal may see it."""

from collections.abc import Iterable

from metagate.catalog.lens import Focus, Lens
from metagate.catalog.packed import PackedAsset
from metagate.model.names import fold
from metagate.v1.model_pb2 import Asset


def view_stored(into: Asset, stored: Asset, lens: Lens, focus: Focus) -> None:
    """`Lens.view`, for an asset from the inventory."""
    lens.view(into, PackedAsset.of(stored), focus)
    _narrow(into, len(stored.columns), lens, focus)


def add_declared(
    asset: Asset, packed: PackedAsset, additions: Iterable[bytes], lens: Lens, focus: Focus
) -> None:
    """Fill the gaps of a mounted asset, which `lens` has made from `packed`. The first word wins."""
    if not lens.describes(focus.path):
        return
    for other in map(Asset.FromString, additions):
        asset.comment = asset.comment or other.comment
        asset.declared_owner = asset.declared_owner or other.declared_owner
        asset.checks.extend(other.checks)
        for key, value in other.attributes.fields.items():
            if key not in asset.attributes.fields:
                asset.attributes.fields[key].CopyFrom(value)
        comments = {fold(column.name): column.comment for column in other.columns}
        for column in asset.columns if comments else ():
            column.comment = column.comment or comments.get(fold(column.name), "")
    _narrow(asset, len(Asset.FromString(packed.data).columns), lens, focus)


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
