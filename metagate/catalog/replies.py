"""From a source's answer and a principal's lens to the parts of a reply."""

from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from metagate.cache.reader import Answer
from metagate.catalog.lens import Hidden, Lens
from metagate.catalog.requests import dialect_of
from metagate.model.errors import PermissionDenied, Unimplemented
from metagate.model.names import Path
from metagate.model.types import column_types
from metagate.v1.model_pb2 import Asset, Origin


def partition_keys(lens: Lens, asset: Asset, path: Path) -> dict[str, str]:
    """The keys with their types, if the principal may see their values."""
    if not lens.shows(path, asset.kind):
        raise Hidden
    types = column_types(asset)
    keys = {key: types.get(key, "string") for key in asset.partition_keys}
    verdict = lens.select(path, keys, dialect_of(""))
    if not verdict.allowed or verdict.masks or verdict.row_filter:
        raise PermissionDenied(
            f"listing the partitions of {asset.name} needs select with no row filter, "
            "and no mask or deny on a partition key"
        )
    if not keys and asset.format in ("iceberg", "delta"):
        # An empty list would say that there is no data.
        raise Unimplemented(f"{asset.name} keeps its partitions with its files, not in the catalog")
    return keys


def write_origin(origin: Origin, answer: Answer[Any]) -> None:
    # `FromMicroseconds` is Python, and takes three times as long.
    moment, microseconds = origin.fetch_time, int(answer.fetch_time * 1e6)
    moment.seconds, moment.nanos = microseconds // 1_000_000, microseconds % 1_000_000 * 1_000
    if answer.stale:
        origin.stale = True


def timestamp_of(seconds: float) -> Timestamp:
    moment = Timestamp()
    moment.FromMicroseconds(round(seconds * 1e6))
    return moment
