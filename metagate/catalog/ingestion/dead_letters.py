"""The events that could not be used."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import ingestion_pb2 as api


class DeadLetters:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_dead_letters(
        self, request: api.ListDeadLettersRequest, caller: Caller
    ) -> api.ListDeadLettersResponse:
        raise Unimplemented("ListDeadLetters")

    async def replay(
        self, request: api.ReplayDeadLettersRequest, caller: Caller
    ) -> api.ReplayDeadLettersResponse:
        raise Unimplemented("ReplayDeadLetters")

    async def delete(
        self, request: api.DeleteDeadLettersRequest, caller: Caller
    ) -> api.DeleteDeadLettersResponse:
        raise Unimplemented("DeleteDeadLetters")

    def close(self) -> None:
        pass
