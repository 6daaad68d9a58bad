"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import trust_pb2 as api


class Trust:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_trust(self, request: api.GetTrustRequest, caller: Caller) -> api.GetTrustResponse:
        raise Unimplemented("PLACEHOLDER")

    async def set_frequency(
        self, request: api.SetFrequencyRequest, caller: Caller
    ) -> api.SetFrequencyResponse:
        raise Unimplemented("PLACEHOLDER")

    async def get_health(self, request: api.GetHealthRequest, caller: Caller) -> api.GetHealthResponse:
        raise Unimplemented("PLACEHOLDER")
