"""An adapter whose tables cost nothing to hold, since it makes each one up from its name."""

import itertools

from load_tests.workload import COLUMNS, SCHEMAS, TABLES
from metagate import adapters
from metagate.model.names import Path
from metagate.v1.model_pb2 import Asset


class MadeUpConfig(adapters.AdapterConfig):
    delay: float = 0.0
    """Seconds for each table."""
    schemas: int = SCHEMAS


class MadeUp(adapters.Adapter[MadeUpConfig]):
    config_class = MadeUpConfig

    def __init__(self, config: MadeUpConfig) -> None:
        super().__init__(config)
        self._loads = itertools.count(1)
        self._table = Asset(kind="table", format="parquet", comment="A table of the load tests.")
        for name, type_text in COLUMNS.items():
            self._table.columns.add(name=name, type=type_text, native_type=type_text.upper(), nullable=True)

    def list_children(self, path: Path, call: adapters.Call) -> adapters.Listing:
        levels = [("s", "namespace", self.config.schemas), ("t", "table", TABLES), ("", "", 0)]
        prefix, kind, count = levels[min(len(path), 2)]
        return adapters.Listing([adapters.Child(f"{prefix}{number}", kind) for number in range(count)])

    def get_asset(self, path: Path, call: adapters.Call) -> Asset:
        if len(path) == 1:
            return Asset(kind="namespace")
        # The location numbers the load, which tells a caller whether two answers came from one.
        table = Asset(location=f"s3://warehouse/{'/'.join(path)}/{next(self._loads)}")
        table.MergeFrom(self._table)
        if self.config.delay:
            call.sleep(self.config.delay)
        return table
