"""Searching, for a principal."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import catalog_pb2 as api


class Search:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def search(self, request: api.SearchRequest, caller: Caller) -> api.SearchResponse:
        raise Unimplemented("Search")

    def close(self) -> None:
        pass
