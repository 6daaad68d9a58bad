"""The events that a principal may see."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import events_pb2 as api


class Watching:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_events(self, request: api.ListEventsRequest, caller: Caller) -> api.ListEventsResponse:
        raise Unimplemented("ListEvents")

    def close(self) -> None:
        pass
