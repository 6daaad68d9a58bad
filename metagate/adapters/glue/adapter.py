"""Mounts a Glue catalog as `mount.database.table`."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from metagate.adapters.call import Call
from metagate.adapters.contract import Ability, Adapter, Alias, Child, Listing, PartitionPage, PartitionQuery
from metagate.adapters.glue.api import Catalog, GlueApi
from metagate.adapters.glue.clients import Clients
from metagate.adapters.glue.config import GlueConfig
from metagate.adapters.glue.links import (
    BrokenLink,
    Found,
    Place,
    fetch_table,
    find_database,
    find_table,
    follow_table,
    list_tables,
)
from metagate.adapters.glue.partitions import read_partitions
from metagate.adapters.glue.replies import MISSHAPEN, read_database, stored_table
from metagate.adapters.glue.scanning import scan_tables
from metagate.adapters.glue.schema_references import read_with_schema
from metagate.adapters.glue.sightings import target_of
from metagate.adapters.glue.storage import with_own_schema
from metagate.adapters.glue.tags import LakeFormationTags
from metagate.adapters.linking import Linking, LinkListing
from metagate.adapters.metastore import read_table, table_kind
from metagate.adapters.metastore.stored import tidy_text
from metagate.model import kinds
from metagate.model.errors import NotFound, SourceRefused, Unavailable
from metagate.model.links import MountedCatalog, Target
from metagate.model.names import Case, Path, fold, format_name
from metagate.v1.model_pb2 import Asset

_LONGEST_NAME = 255
_NO_CATALOG = "Glue has no such catalog; check catalog_id and region"


class GlueAdapter(Adapter[GlueConfig], Linking):
    config_class = GlueConfig
    case = Case.INSENSITIVE
    abilities = frozenset({Ability.PARTITIONS, Ability.SCAN, Ability.ALIASES})

    def __init__(self, config: GlueConfig) -> None:
        super().__init__(config)
        self._clients = Clients(config)
        self._api = GlueApi(self._clients)
        self._tags = LakeFormationTags(self._api)
        self._catalog = Catalog(None, config.catalog_id)

    def list_children(self, path: Path, call: Call) -> Listing:
        if len(path) > 1:
            with self._in_catalog(call):
                fetch_table(self._api, self._place(path), call)
            return Listing([])
        kind_by_name = self._tables(path, call) if path else self._databases(call)
        return Listing([Child(tidy_text(name), kind) for name, kind in kind_by_name.items() if name])

    def get_asset(self, path: Path, call: Call) -> Asset:
        place = self._place(path)
        with self._in_catalog(call):
            if place.table:
                return self._describe_table(fetch_table(self._api, place, call), call)
            return self._describe_database(place, call)

    def list_partitions(self, path: Path, query: PartitionQuery, call: Call) -> PartitionPage:
        with self._in_catalog(call):
            table = find_table(self._api, self._place(path), call)
        return read_partitions(self._api, table, query, call)

    def scan(self, path: Path, call: Call) -> Iterator[tuple[Path, Asset]]:
        if len(path) > 1:
            yield path, self.get_asset(path, call)
        elif path:
            database = self._database(path, call)
            tagged = self.config.lake_formation_tags
            for name, asset in scan_tables(self._api, database, self._describe_table, call, tagged=tagged):
                yield (*path, name), asset
        else:
            yield from self._scan_catalog(call)

    def catalog(self, mount: str) -> MountedCatalog:
        config = self.config
        options = (config.catalog_id, config.region, config.endpoint_url, config.profile, config.role_arn)
        source = hashlib.sha256(repr(options).encode()).hexdigest()[:16]
        return MountedCatalog(mount, fold(config.catalog_id or ""), config.region or "", source)

    def list_links(self, path: Path, call: Call) -> LinkListing:
        if path:
            place = self._database(path, call)
            # Whole tables, since Glue cannot be asked for names and targets alone.
            items = list_tables(self._api, place, call)
        else:
            place = Place(self._catalog, "")
            items = self._api.every(self._catalog, "GetDatabases", "DatabaseList", call)
        is_own = not path or place == self._place(path)
        targets, own_ids = {}, set()
        for item in items:
            # One such table must not hide the links beside it.
            with suppress(*MISSHAPEN):
                name = tidy_text(item["Name"])
                names = (fold(place.database), fold(name)) if path else (fold(name),)
                here = Target(fold(place.catalog.catalog_id or ""), place.catalog.region or "", *names)
                targets[name] = target_of(item, here)
                if is_own and not targets[name] and item.get("CatalogId"):
                    own_ids.add(fold(item["CatalogId"]))
        return LinkListing(targets, own_ids, self._clients.get("glue", None, call).meta.region_name)

    def links_met(self, path: Path) -> list[tuple[Path, Target]]:
        return self._api.sightings.trail(fold(self.config.catalog_id or ""), path)

    def home_of_tables(self, database: str) -> Target | None:
        return self._api.sightings.home_of_tables(
            Target(fold(self.config.catalog_id or ""), "", fold(database))
        )

    def as_metastore(self, call: Call, work: Callable[[Any], Any]) -> Any:
        """For the Thrift door, which alone needs Hive's generated code."""
        from metagate.adapters.glue.as_metastore import GlueMetastore

        with self._in_catalog(call):
            return work(GlueMetastore(self._api, self._place, call))

    def aliases(self) -> list[Alias]:
        region, account = self.config.region, self.config.catalog_id
        glue = f"{region}:{account or '*'}" if region else "*"
        athena = f"athena.{region}.amazonaws.com" if region else "*"
        return [
            Alias(f"arn:aws:glue:{glue}", "table/", separator="/"),
            Alias(f"awsathena://{athena}", "awsdatacatalog."),
        ]

    def close(self) -> None:
        self._clients.close()

    def _scan_catalog(self, call: Call) -> Iterator[tuple[Path, Asset]]:
        """A database that refuses fails the scan, but only after the others have been given."""
        refusals = []
        for database in self.list_children((), call).children:
            try:
                with suppress(NotFound):  # Dropped since it was listed.
                    yield from self.scan((database.name,), call)
            except SourceRefused as error:
                refusals.append(f"{format_name((database.name,))}: {error}")
        if refusals:
            raise SourceRefused(f"{len(refusals)} of the databases cannot be scanned, such as {refusals[0]}")

    def _describe_database(self, place: Place, call: Call) -> Asset:
        try:
            database = find_database(self._api, place, call)
        except BrokenLink as broken:
            return self._warned(read_database(broken.link), broken)
        return self._tagged(read_database(database.reply), database.place, call)

    def _describe_table(self, listed: Found, call: Call) -> Asset:
        try:
            table = follow_table(self._api, listed, call)
        except BrokenLink as broken:
            return self._warned(read_table(stored_table(broken.link)), broken)
        asset = read_with_schema(self._api, table, call)
        asset = with_own_schema(asset, stored_table(table.reply), self.config, self._clients, call)
        return self._tagged(asset, table.place, call)

    def _tagged(self, asset: Asset, place: Place, call: Call) -> Asset:
        if self.config.lake_formation_tags:
            self._tags.add(asset, place, call)
        return asset

    @contextmanager
    def _in_catalog(self, call: Call) -> Iterator[None]:
        """Glue has one error for a missing name and a missing catalog, so a second request decides."""
        try:
            yield
        except NotFound:
            # An account's own catalog always exists.
            if self._catalog.catalog_id:
                try:
                    # A role may read tables without the right to list databases.
                    with suppress(SourceRefused):
                        self._api.request(self._catalog, "GetDatabases", call, MaxResults=1)
                except NotFound:
                    raise Unavailable(_NO_CATALOG) from None
            raise

    def _databases(self, call: Call) -> dict[str, str]:
        databases = self._api.every(self._catalog, "GetDatabases", "DatabaseList", call)
        try:
            return {database.get("Name", ""): kinds.NAMESPACE for database in databases}
        except NotFound:
            raise Unavailable(_NO_CATALOG) from None

    def _database(self, path: Path, call: Call) -> Place:
        with self._in_catalog(call):
            return find_database(self._api, self._place(path), call).place

    def _tables(self, path: Path, call: Call) -> dict[str, str]:
        place = self._database(path, call)
        tables = list_tables(self._api, place, call, AttributesToGet=["NAME", "TABLE_TYPE"])
        return {
            table.get("Name", ""): table_kind(table.get("TableType", ""), table.get("Parameters"))
            for table in tables
        }

    def _place(self, path: Path) -> Place:
        # Glue would call these requests invalid, which does not say that the name is absent.
        if len(path) > 2 or any(len(segment) > _LONGEST_NAME for segment in path):
            raise NotFound("Glue has no such name")
        return Place(self._catalog, *path)

    def _warned(self, link: Asset, broken: BrokenLink) -> Asset:
        """A link that cannot be followed is in its parent's listing, so it must not look absent."""
        link.warnings.append(str(broken))
        link.tags_unread = self.config.lake_formation_tags
        return link
