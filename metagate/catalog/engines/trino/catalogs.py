"""From Trino's catalogs and schemas to mounts and names."""

import logging
import time

from metagate.catalog.engines.naming import Ambiguous, Naming
from metagate.catalog.engines.trino.settings import SYSTEM, TrinoSettings
from metagate.catalog.mount import Mount
from metagate.catalog.mounts import Mounts
from metagate.model.errors import FailedPrecondition
from metagate.model.names import Path, fold

INFORMATION_SCHEMA = "information_schema"
_LOG_SECONDS = 60.0

log = logging.getLogger(__name__)


class Unmapped(FailedPrecondition):
    """A name of Trino's that does not stand for exactly one of ours."""


class Catalogs:
    """Used only from the serving loop. Names are given as Trino sends them."""

    def __init__(self, mounts: Mounts, settings: TrinoSettings, naming: Naming | None) -> None:
        self._mounts = mounts
        self._naming = naming
        self._mapped = {fold(catalog): mount for catalog, mount in settings.catalogs.items()}
        self._through_thrift = set(map(fold, settings.thrift_catalogs))
        self._quiet_until = 0.0

    def mounts_of(self, catalog: str) -> list[Mount]:
        """Raises `Unmapped` in place of an empty list."""
        if (key := fold(catalog)) in self._through_thrift:
            found = self._naming.served() if self._naming else []
        else:
            mount = self._mounts.find(self._mapped.get(key, key))
            found = [mount] if mount and key != SYSTEM else []
        if not found:
            raise Unmapped(f'the catalog "{catalog}" stands for no mount; see trino.catalogs')
        return found

    def schema(self, catalog: str, schema: str) -> Path:
        """Raises `Unmapped`."""
        mount, schema = self.mounts_of(catalog)[0], segment(schema)
        try:
            decoded = self._naming and self._naming.decode(schema)
        except Ambiguous as error:
            raise self._ambiguous(str(error)) from None
        if fold(catalog) in self._through_thrift:
            if not decoded:
                raise Unmapped(f'the schema "{schema}" is in no mount that the Thrift door serves')
            return decoded[0].name, decoded[1]
        # Any name decodes to the unprefixed mount, so only a prefix tells that the mapping was forgotten.
        if decoded and decoded[1] != schema:
            raise self._ambiguous(
                f'the schema "{schema}" is named like a database of the mount {decoded[0].name} behind '
                f'the Thrift door, but its catalog "{catalog}" is not in trino.thrift_catalogs'
            )
        return mount.name, schema

    def table(self, catalog: str, schema: str, table: str) -> Path:
        """Raises `Unmapped`."""
        return *self.schema(catalog, schema), segment(table)

    def is_through_thrift(self, catalog: str) -> bool:
        return fold(catalog) in self._through_thrift

    def holding(self, path: Path) -> Mount:
        if (mount := self._mounts.find(path[0])) is None:
            raise Unmapped(f'the mount "{path[0]}" has been removed')
        return mount

    def _ambiguous(self, cause: str) -> Unmapped:
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + _LOG_SECONDS
            log.warning("a name from Trino is ambiguous, so it is denied: %s", cause)
        return Unmapped(cause)


def segment(name: str) -> str:
    if not name or "\x00" in name:
        raise Unmapped("a name is empty or holds a NUL character")
    return name.lower()


def is_trinos_own(catalog: str, schema: str) -> bool:
    """Whether Trino makes up the schema's tables itself, so that no rule speaks of them."""
    return catalog.lower() == SYSTEM or schema.lower() == INFORMATION_SCHEMA
