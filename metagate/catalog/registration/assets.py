"""Registering assets."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import registration_pb2 as api


class Registrations:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def register(
        self, request: api.RegisterAssetsRequest, caller: Caller
    ) -> api.RegisterAssetsResponse:
        raise Unimplemented("RegisterAssets")

    def close(self) -> None:
        pass
