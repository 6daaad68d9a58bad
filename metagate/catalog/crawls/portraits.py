"""What a crawl keeps of an asset."""

import hashlib
import re
from enum import IntEnum
from typing import NamedTuple

from metagate.catalog.inventory.sightings import is_unread
from metagate.catalog.jobs.origin import Origin
from metagate.catalog.mount import as_served
from metagate.model.names import Path, format_name
from metagate.v1.model_pb2 import Asset

# Statistics and pointers that move with every write of data.
_RESTLESS = re.compile(
    r"transient_lastDdlTime|last_modified_(time|by)|COLUMN_STATS_ACCURATE|STATS_GENERATED\w*"
    r"|num(Rows|Files\w*|Partitions)|totalSize|rawDataSize|spark\.sql\.statistics\..*"
    r"|impala\.(lastComputeStatsTime|events\..*)|(trino|presto)_query_id|last_commit_\w+"
    r"|recordCount|objectCount|sizeKey|averageRecordSize|CRAWL_RUN_ID"
    r"|(previous_)?metadata_location|current-snapshot-.*|snapshot-count"
    r"|delta\.last(CommitTimestamp|UpdateVersion)|trino_last_transaction_version"
)
_STAND_IN = "the exact schema could not be read"


class Grade(IntEnum):
    """A worse reading never replaces a better one, or each failure would pass for a change of schema."""

    UNREAD = 0
    APPROXIMATE = 1
    WHOLE = 2


class Portrait(NamedTuple):
    name: str
    """Canonical, as is `parent`."""
    parent: str
    asset: Asset
    digest: str
    grade: Grade
    committed: float = 0.0
    """When its data last changed, if its source says."""


def portray(origin: Origin, below: Path, given: Asset) -> Portrait:
    """As it is served, less what changes all the time, so that an unchanged asset costs no write."""
    path = origin.canonical(below)
    asset = as_served(given, path, origin.case, origin.selection)
    committed = asset.update_time.ToMilliseconds() / 1000
    asset.ClearField("row_count")
    asset.ClearField("update_time")
    if asset.HasField("service"):
        asset.service.ClearField("endpoints")
        asset.service.ClearField("health")
    for key in list(filter(_RESTLESS.fullmatch, asset.properties)):
        del asset.properties[key]
    approximate = any(warning.startswith(_STAND_IN) for warning in asset.warnings)
    grade = Grade.UNREAD if is_unread(asset) else Grade.APPROXIMATE if approximate else Grade.WHOLE
    digest = hashlib.blake2b(asset.SerializeToString(deterministic=True), digest_size=12).hexdigest()
    return Portrait(format_name(path), format_name(path[:-1]), asset, digest, grade, committed)
