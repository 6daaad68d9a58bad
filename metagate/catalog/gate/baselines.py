"""What a proposal is compared with, as far as the store has it. Everything here blocks, and hides nothing."""

from collections.abc import Iterator

from metagate.catalog.gate.modes import mode_of
from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.registry.topics import versions_of
from metagate.catalog.serving import Serving
from metagate.model.errors import ResourceExhausted
from metagate.model.names import Path, format_name
from metagate.store import inventory
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline

MOST_VERSIONS = 1_000

_HISTORY_BYTES = 32 * 1024**2
_READ_AT_ONCE = 20


def stored_baseline(view: View, serving: Serving, path: Path) -> Baseline | None:
    """For a canonical name. That of a mounted asset is as its last crawl found it."""
    if registered := versions_of(view, serving.names, path):
        path, versions, own = registered
        mode = own or mode_of(view, path)
        counted = versions if mode.transitive else versions[-1:]
        return Baseline(name=format_name(path), mode=mode, versions=counted)
    number = id_of(format_name(path))
    asset = read_assets(view, [number]).get(number)
    return baseline_of(view, path, asset) if asset else None


def baseline_of(view: View, path: Path, current: Asset | None) -> Baseline:
    """With the history, if the mode needs it. None is for what does not exist yet."""
    name, mode = format_name(path), mode_of(view, path)
    if current is None:
        return Baseline(name=name, mode=mode)
    shapes = [_shape(current)]
    for past in _history(view, name) if mode.transitive else ():
        if past != shapes[-1]:
            shapes.append(past)
    return Baseline(name=name, mode=mode, shapes=shapes[::-1])


def _history(view: View, name: str) -> Iterator[Asset]:
    """Newest first, back to the last drop: the data from before it is gone."""
    newest: int | None = None
    count = size = 0
    while some := inventory.versions_of(view, id_of(name), newest, _READ_AT_ONCE):
        for version in some:
            if not version.shape:
                return
            count, size = count + 1, size + len(version.data)
            if count > MOST_VERSIONS or size > _HISTORY_BYTES:
                raise ResourceExhausted(
                    f"the history of {name} passes {MOST_VERSIONS:,} versions or {_HISTORY_BYTES >> 20} MiB; "
                    "set a mode that is not transitive on it"
                )
            if (shape := _shape(Asset.FromString(version.data))).columns:
                yield shape
        newest = some[-1].number - 1


def _shape(asset: Asset) -> Asset:
    """Only what a comparison reads, since a baseline may be handed out."""
    columns = [
        Column(
            name=one.name,
            type=one.type,
            native_type=one.native_type,
            nullable=one.nullable,
            comment=one.comment,
            nested_names=one.nested_names,
        )
        for one in asset.columns
    ]
    return Asset(
        kind=asset.kind,
        format=asset.format,
        columns=columns,
        partition_keys=asset.partition_keys,
        primary_key=asset.primary_key,
    )
