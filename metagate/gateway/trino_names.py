"""Which mounts Trino's catalogs stand for, in the form that lineage needs."""

from metagate.catalog.engines.naming import SERVED_ADAPTERS
from metagate.gateway.config import Config
from metagate.model.names import fold


def mapped_catalogs(config: Config) -> dict[str, str]:
    """The mount for each start of a table's name, such as `hive.` or, behind the Thrift door, `hms.aws__`."""
    trino, thrift = config.settings.trino, config.settings.thrift
    starts = {f"{catalog}.": mount for catalog, mount in trino.catalogs.items()}
    for name, (mount, _) in config.mounts.items():
        if thrift and mount.adapter in SERVED_ADAPTERS:
            prefix = "" if fold(name) == fold(thrift.unprefixed or "") else name + thrift.separator
            starts |= {f"{catalog}.{prefix}": name for catalog in trino.thrift_catalogs}
    return starts
