"""Reading a table from its source, for the few checks that turn on columns which Trino does not name."""

from metagate.catalog.engines.trino.catalogs import Unmapped
from metagate.catalog.engines.trino.rulings import Case
from metagate.model import names
from metagate.model.errors import NotFound, Unavailable
from metagate.model.names import Path, format_name
from metagate.policy.stand_ins import stand_in_columns
from metagate.v1.model_pb2 import Asset, Column

_MOST_DOLLARS = 4


def tables_behind(path: Path) -> list[Path]:
    """The tables that a name such as `orders$partitions` could be a view into."""
    pieces = path[2].split("$")
    if len(pieces) > _MOST_DOLLARS + 1:
        raise Unmapped(f'a table\'s name holds more than {_MOST_DOLLARS} "$"')
    return [(*path[:2], name) for end in range(1, len(pieces)) if (name := "$".join(pieces[:end]))]


async def find_table(case: Case, path: Path) -> Asset | None:
    """As it is now: a cached answer could lack a masked column. Raises `Unavailable` if the source fails."""
    mount, deadline = case.catalogs.holding(path), case.judge.caller.deadline
    try:
        path = await spelled(case, path)
        answer = await mount.asset(path, deadline, fresh=True)
    except NotFound:
        return None
    if answer.stale:
        raise Unavailable(f"{format_name(path)} cannot be read from its source now")
    await case.judge.learn_links(mount, path)
    return Asset.FromString(answer.value)


async def read_table(case: Case, path: Path) -> Asset:
    """Where its columns are in doubt, it is taken to have any that a rule could restrict, all as keys."""
    if (asset := await find_table(case, path)) is None:
        raise Unmapped(f"this needs the columns of {format_name(path)}, and its source has no such table")
    exact = getattr(case.catalogs.holding(path).adapter.config, "exact_schemas", True) and not asset.warnings
    if not asset.columns or (asset.format in ("iceberg", "delta") and not exact):
        known = {column.name for column in asset.columns}
        stand_ins = stand_in_columns(case.judge.index_for(path), case.judge.subject, path)
        asset.columns.extend(Column(name=name) for name in stand_ins if name not in known)
        asset.partition_keys[:] = [column.name for column in asset.columns]
    return asset


async def spelled(case: Case, lowered: Path) -> Path:
    """As its source has it. Raises `NotFound` if that lacks the schema."""
    mount, deadline = case.catalogs.holding(lowered), case.judge.caller.deadline
    if mount.case is not names.Case.SENSITIVE:
        return lowered
    path: Path = (mount.name,)
    for segment in lowered[1:]:
        listing = (await mount.children(path, deadline)).value
        found = [child.name for child in listing.children if child.name.lower() == segment]
        if len(found) > 1:
            raise Unmapped(f"several names differ from {format_name(lowered)} only in letter case")
        if not found and listing.gaps:
            raise Unavailable(f"{format_name(path)} could be listed only in part")
        # A table made a moment ago is not yet in a cached listing.
        path += (found[0] if found else segment,)
    return path
