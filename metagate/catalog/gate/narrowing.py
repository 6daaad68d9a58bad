"""A baseline as one principal may see it. Everything here blocks."""

from collections.abc import Collection, Iterable

from metagate.catalog.lens import Lens
from metagate.catalog.packed import PackedAsset
from metagate.compatibility.schemas import parse
from metagate.model.errors import InvalidArgument
from metagate.model.kinds import TOPIC
from metagate.model.names import Path, parse_name
from metagate.policy.sight import UNSURE
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import Baseline, SchemaText


def narrowed(baseline: Baseline, lens: Lens) -> Baseline:
    """For a name that may be described. A schema's text cannot lose a field, so its columns stand in."""
    path = parse_name(baseline.name)
    if lens.focus(path).sight != UNSURE:
        return baseline
    read = [_columns_of(one) for one in baseline.versions]
    shapes = [one or Asset(kind=TOPIC) for one in read] or list(baseline.shapes)
    hidden = hidden_columns(lens, path, shapes)
    if not hidden and None not in read:
        return baseline
    shown = [without(shape, hidden) for shape in shapes]
    return Baseline(name=baseline.name, mode=baseline.mode, shapes=shown, partial=True)


def hidden_columns(lens: Lens, path: Path, assets: Iterable[Asset]) -> set[str]:
    """Those that are hidden in any of these shapes of an asset which may be described."""
    focus, hidden = lens.focus(path), set[str]()
    for asset in assets if focus.sight == UNSURE else ():
        lens.view(shown := Asset(), PackedAsset.of(Asset(columns=asset.columns)), focus)
        hidden |= {column.name for column in asset.columns} - {column.name for column in shown.columns}
    return hidden


def without(asset: Asset, hidden: Collection[str]) -> Asset:
    rest = Asset()
    rest.CopyFrom(asset)
    del rest.columns[:]
    rest.columns.extend(column for column in asset.columns if column.name not in hidden)
    rest.partition_keys[:] = [key for key in asset.partition_keys if key not in hidden]
    # Part of a key is no key.
    if any(key in hidden for key in asset.primary_key):
        rest.ClearField("primary_key")
    return rest


def _columns_of(version: SchemaText) -> Asset | None:
    try:
        return Asset(kind=TOPIC, columns=parse(version).columns)
    except InvalidArgument:
        return None
