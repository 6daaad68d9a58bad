"""An Avro, JSON or Protobuf schema that is proposed for a table, as that table."""

import json
from collections import Counter
from collections.abc import Sequence

from metagate.compatibility.tables import DEFAULT
from metagate.model.names import fold
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import SchemaText


def as_table(schema: SchemaText, columns: Sequence[Column], shapes: Sequence[Asset]) -> Asset:
    """These formats say nothing of partitions, and a source may have changed the case of a name."""
    current = shapes[-1] if shapes else Asset()
    asset = Asset(format=current.format, columns=columns, partition_keys=current.partition_keys)
    asset.properties.update({DEFAULT + name: "" for name in _with_defaults(schema)})
    exact = {column.name: column for column in current.columns}
    spellings = {fold(name): name for name in exact}
    counts = Counter(fold(column.name) for column in columns)
    for column in asset.columns:
        if column.name not in exact and counts[fold(column.name)] == 1:
            column.name = spellings.get(fold(column.name), column.name)
        # Two spellings of one type are no change.
        if (old := exact.get(column.name)) and old.type == column.type != "unknown":
            column.native_type = old.native_type
    missing = set(current.partition_keys) - {column.name for column in asset.columns}
    asset.columns.extend(column for column in current.columns if column.name in missing)
    return asset


def _with_defaults(schema: SchemaText) -> list[str]:
    """The fields at the top that state one."""
    try:
        document = json.loads(schema.text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return []
    match document:
        case {"fields": list(fields)} if schema.format == "avro":
            return [str(one.get("name")) for one in fields if isinstance(one, dict) and "default" in one]
        case {"properties": dict(fields)} if schema.format == "json_schema":
            return [name for name, one in fields.items() if isinstance(one, dict) and "default" in one]
    return []
