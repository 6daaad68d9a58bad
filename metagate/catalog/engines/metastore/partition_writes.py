"""Writing a table's partitions and statistics."""

import asyncio
from contextlib import suppress
from typing import Any

from hmsclient.genthrift.hive_metastore import ttypes

from metagate.adapters.hive.replies import stored_table
from metagate.adapters.metastore.storage import find_location
from metagate.catalog.engines.judge import Judge, is_denied_by_rule
from metagate.catalog.engines.metastore import alterations, rulings, upstream
from metagate.catalog.engines.metastore.locations import is_within, locations_in
from metagate.catalog.engines.metastore.places import Place, found_at
from metagate.catalog.engines.metastore.reads import with_door_names
from metagate.catalog.engines.metastore.rulings import Ruling
from metagate.catalog.engines.metastore.visit import Visit, types_of


async def relayed(visit: Visit, place: Place) -> Any:
    """A write that points at no files."""
    visit.require_writable(place)
    types = await types_of(await visit.table(place))

    def rule(judge: Judge) -> Ruling:
        ruling = visit.on_table(judge, place, types)
        if visit.method.startswith("drop_partition") and is_denied_by_rule(
            judge.verdict("delete", place.path)
        ):
            return rulings.unless("dropping a partition deletes rows, which a rule denies", ruling)
        return ruling

    visit.settle(place, rule)
    return with_door_names(await visit.write(place), place)


async def partitions(spot: str, visit: Visit, place: Place) -> Any:
    """A write of the partitions at `spot` in the arguments."""
    visit.require_writable(place)
    table = await visit.table(place)
    own, types = find_location(stored_table(table)), await types_of(table)
    inherited = locations_in(table)

    def outside() -> list[tuple[Any, set[str]]]:
        return [
            (partition, found)
            for partition in found_at(visit.arguments, spot)
            if (found := {at for at in locations_in(partition) - inherited if not is_within(at, own)})
        ]

    strays = False
    for partition, found in await asyncio.to_thread(outside):
        if strays := not found <= await _present_locations(visit, place, partition):
            break

    moves = await asyncio.to_thread(alterations.reorders_columns, table, found_at(visit.arguments, spot))

    def rule(judge: Judge) -> Ruling:
        ruling = visit.on_table(judge, place, types)
        if moves and ruling.verdict.allowed:
            ruling = rulings.unrestricted(judge, ruling, "who therefore may not rename a partition's columns")
        return rulings.with_location(judge, ruling, place.path, own) if strays else ruling

    visit.settle(place, rule)
    return with_door_names(await visit.write(place), place)


async def _present_locations(visit: Visit, place: Place, partition: Any) -> set[str]:
    values = getattr(visit.arguments, "part_vals", None) or partition.values or []
    with suppress(ttypes.NoSuchObjectException):
        names = place.database, place.table
        return locations_in(await upstream.ask(place.mount, place.path, "get_partition", *names, values))
    return set()
