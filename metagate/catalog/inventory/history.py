"""The versions of a schema, for a principal."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import history_pb2 as api


class History:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def list_versions(
        self, request: api.ListVersionsRequest, caller: Caller
    ) -> api.ListVersionsResponse:
        raise Unimplemented("ListVersions")

    async def diff(self, request: api.DiffVersionsRequest, caller: Caller) -> api.DiffVersionsResponse:
        raise Unimplemented("DiffVersions")

    def close(self) -> None:
        pass
