"""What a change would affect, for a principal."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import lineage_pb2 as api


class Impact:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def get_impact(self, request: api.GetImpactRequest, caller: Caller) -> api.GetImpactResponse:
        raise Unimplemented("GetImpact")

    def close(self) -> None:
        pass
