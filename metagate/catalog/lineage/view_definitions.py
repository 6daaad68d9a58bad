"""The links that one crawled view's SQL gives. Everything here blocks."""

from collections.abc import Sequence

from msgspec.structs import replace

from metagate.catalog.inventory.sightings import read_assets
from metagate.catalog.lineage.names import Names
from metagate.catalog.mounts import Wanted
from metagate.lineage.sql import read_sql
from metagate.lineage.sql.scripts import COMMON_DIALECTS
from metagate.lineage.statements import OWN, Flow, Link, Ref
from metagate.model.names import fold, format_name, parse_name
from metagate.store.inventory import id_of
from metagate.store.view import View
from metagate.v1.model_pb2 import Asset

_BIGQUERY = "bigquery"


def links_of(view: View, names: Names, mounts: Wanted, name: str, asset: Asset) -> tuple[Link, ...]:
    """The view's mount must be among `mounts`."""
    own, path = Ref(OWN, name), parse_name(name)
    dialects, default = _dialects(mounts, path[0], asset), _default_place(asset) or path[1:-1]

    def name_table(parts: Sequence[str]) -> Ref:
        if len(parts) == 1 or (len(parts) == 2 and len(default) == 2):
            parts = (*default[: 3 - len(parts)], *parts)
        if len(parts) == 3:
            # The graph knows which mount has a project or a catalog.
            if dialects == [_BIGQUERY]:
                return Ref(_BIGQUERY, ".".join(parts))
            if mounted := names.mounted(Ref("trino://view", format_name(parts))):
                return Ref(OWN, mounted)
        return Ref(OWN, names.of_dataset(Ref(OWN, format_name((path[0], *parts[-2:])))))

    def columns_of(ref: Ref) -> list[str]:
        number = id_of(names.of_dataset(ref))
        found = asset if ref == own else read_assets(view, [number]).get(number)
        return [column.name for column in found.columns] if found else []

    lineage = read_sql(
        asset.view_sql, dialects, name_table=name_table, columns_of=columns_of, target=own, by_position=True
    )
    # Some databases give the whole `CREATE VIEW`, which may spell the name otherwise.
    made = [fold(column) for some in lineage.columns.values() for column in some]
    return tuple(_fitted(replace(link, target=own), asset, made) for link in lineage.links)


def _dialects(mounts: Wanted, mount: str, asset: Asset) -> Sequence[str]:
    settings, adapter = mounts[mount]
    if settings.adapter == "sql":
        return [adapter.config.engine_url().get_backend_name()]
    if settings.adapter in ("datacatalog", "dataplex"):
        return [_BIGQUERY]
    if asset.properties.get("presto_view", "").lower() == "true":
        return ["trino"]
    if settings.adapter == "hive" or "spark.sql.create.version" in asset.properties:
        return ["spark", "hive", "trino"]
    return ["trino", "spark", "redshift"] if settings.adapter == "glue" else COMMON_DIALECTS


def _default_place(asset: Asset) -> tuple[str, ...]:
    """The catalog and the schema that were in use when Trino or Spark made it."""
    for keys in (
        ("view.catalog", "view.schema"),
        ("view.catalogAndNamespace.part.0", "view.catalogAndNamespace.part.1"),
        ("", "view.default.database"),
    ):
        catalog, schema = (asset.properties.get(key, "") for key in keys)
        if schema:
            return (catalog, schema) if catalog else (schema,)
    return ()


def _fitted(link: Link, asset: Asset, made: Sequence[str]) -> Link:
    """A metastore keeps `*` in the text, but the view has only the columns that it stood for at first."""
    columns = {fold(column.name) for column in asset.columns}
    if not link.flows or not columns:
        return link
    kept = [flow for flow in link.flows if not flow.target or fold(flow.target) in columns]
    if not columns.issubset(made):
        # The names do not match, so a column that is left over may be any of those that are missing.
        missing = [column.name for column in asset.columns if fold(column.name) not in made]
        spare = set(link.flows).difference(kept)
        kept += [Flow(flow.source, name, flow.how) for flow in sorted(spare) for name in missing]
    return replace(link, flows=tuple(dict.fromkeys(kept)))
