"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import gate_pb2 as api


class Gate:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def check_change(self, request: api.CheckChangeRequest, caller: Caller) -> api.CheckChangeResponse:
        raise Unimplemented("PLACEHOLDER")

    async def set_compatibility(
        self, request: api.SetCompatibilityRequest, caller: Caller
    ) -> api.SetCompatibilityResponse:
        raise Unimplemented("PLACEHOLDER")

    async def list_compatibility(
        self, request: api.ListCompatibilityRequest, caller: Caller
    ) -> api.ListCompatibilityResponse:
        raise Unimplemented("PLACEHOLDER")
