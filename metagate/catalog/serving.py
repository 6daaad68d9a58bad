"""The parts of a worker that its use cases share."""

from pathlib import Path
from typing import NamedTuple

from metagate.catalog.governance.writer import Writer
from metagate.catalog.lineage.names import Names
from metagate.catalog.mounts import Mounts
from metagate.catalog.principals import Principals
from metagate.catalog.queries.running import Queries
from metagate.catalog.recorder import Recorder
from metagate.catalog.state.live import LiveState
from metagate.catalog.trust.settings import HealthSettings
from metagate.store.store import Store


class Serving(NamedTuple):
    mounts: Mounts
    names: Names
    state: LiveState
    principals: Principals
    recorder: Recorder
    writer: Writer
    store: Store
    store_is_temporary: bool
    data_dir: Path
    audit_folder: Path
    queries: Queries
    health: HealthSettings
