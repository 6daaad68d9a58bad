"""The adapter contract. The built-in adapters sit beside it, and are imported only when mounted."""

from metagate.adapters.call import Call
from metagate.adapters.contract import (
    Ability,
    Adapter,
    AdapterConfig,
    Alias,
    Change,
    ChangePage,
    Child,
    Commit,
    Listing,
    PartitionPage,
    PartitionQuery,
)
from metagate.formats.fields import Duration, LocalPath, Many, keyword
from metagate.formats.type_strings import canonical_type
from metagate.model.errors import NotFound, SourceRefused, Unavailable
from metagate.model.names import Case, Path
from metagate.model.partitions import AllOf, AnyOf, Comparison
from metagate.v1.model_pb2 import Asset, Column, Endpoint, ForeignKey, Partition, PartitionField, Service

__all__ = [
    "Ability",
    "Adapter",
    "AdapterConfig",
    "Alias",
    "AllOf",
    "AnyOf",
    "Asset",
    "Call",
    "Case",
    "Change",
    "ChangePage",
    "Child",
    "Column",
    "Commit",
    "Comparison",
    "Duration",
    "Endpoint",
    "ForeignKey",
    "Listing",
    "LocalPath",
    "Many",
    "NotFound",
    "Partition",
    "PartitionField",
    "PartitionPage",
    "PartitionQuery",
    "Path",
    "Service",
    "SourceRefused",
    "Unavailable",
    "canonical_type",
    "keyword",
]
