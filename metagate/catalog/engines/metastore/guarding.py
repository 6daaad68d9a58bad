"""What an `alter_table` proposes, for the schema gate."""

import asyncio
from typing import Any

from metagate.adapters import Call
from metagate.adapters.hive.replies import stored_table
from metagate.adapters.lakehouse.exact import with_exact_schema
from metagate.adapters.metastore import StoredTable, read_table
from metagate.catalog.engines import guard
from metagate.catalog.engines.judge import Judge
from metagate.catalog.engines.metastore.places import Place
from metagate.compatibility.differences import schema_changes
from metagate.model.names import fold
from metagate.v1.model_pb2 import Asset
from metagate.v1.verdict_pb2 import ChangeVerdict

_STAND_INS: tuple[list[str], ...] = (["col"], ["dummy"], [])


async def on_alter(judge: Judge, place: Place, old: Any, new: Any) -> ChangeVerdict | None:
    """A call that leaves the columns as they are, as most do, needs no store."""
    tables = stored_table(old), stored_table(new)
    before, after = await asyncio.to_thread(_shapes, *tables)
    if before.format == after.format == "delta":
        # Its schema is in its log, which has changed before the metastore is told.
        return None
    pointers = {table.parameters.get("metadata_location") for table in tables}
    config: Any = place.mount.adapter.config
    if before.format == after.format == "iceberg" and len(pointers) > 1 and config.exact_schemas:

        def read(call: Call) -> list[Asset]:
            pairs = zip((before, after), tables, strict=True)
            return [with_exact_schema(asset, table, config.storage_options(), call) for asset, table in pairs]

        exact = await place.mount.uncached(place.path, read)
        # Only metadata that was read gives a time. Like must be compared with like.
        if all(asset.HasField("update_time") for asset in exact):
            before, after = exact
    if not await asyncio.to_thread(schema_changes, before, after):
        return None
    return await guard.on_change(judge, place.path, after, before)


def _shapes(old: StoredTable, new: StoredTable) -> tuple[Asset, Asset]:
    before, after = read_table(old), read_table(new)
    # Engines differ in the case in which they write a name back.
    spellings = {fold(column.name): column.name for column in before.columns}
    for column in after.columns:
        column.name = spellings.get(fold(column.name), column.name)
    after.partition_keys[:] = [spellings.get(fold(key), key) for key in after.partition_keys]
    # Hive and Trino read the stored columns, and leave Spark's copy of the schema as it was.
    had, has = ([fold(column.name) for column in table.columns] for table in (old, new))
    if had not in _STAND_INS and has not in _STAND_INS:
        lost = set(had) - set(has) - {fold(key) for key in after.partition_keys}
        kept = [column for column in after.columns if fold(column.name) not in lost]
        after.ClearField("columns")
        after.columns.extend(kept)
    return before, after
