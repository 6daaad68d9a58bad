"""Accepting events."""

from metagate.catalog.caller import Caller
from metagate.catalog.ingestion.settings import IngestionSettings
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import ingestion_pb2 as api


class Intake:
    def __init__(self, serving: Serving, settings: IngestionSettings) -> None:
        self._serving = serving

    async def get_backlog(self, request: api.GetBacklogRequest, caller: Caller) -> api.GetBacklogResponse:
        raise Unimplemented("GetBacklog")

    def close(self) -> None:
        pass
