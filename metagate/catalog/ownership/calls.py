"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import ownership_pb2 as api


class Ownership:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_teams(self, request: api.ListTeamsRequest, caller: Caller) -> api.ListTeamsResponse:
        raise Unimplemented("PLACEHOLDER")

    async def reorganize(self, request: api.ReorganizeRequest, caller: Caller) -> api.ReorganizeResponse:
        raise Unimplemented("PLACEHOLDER")
