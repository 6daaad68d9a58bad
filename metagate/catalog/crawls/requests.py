"""Asking for a crawl, and following it."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import crawl_pb2 as api


class Crawls:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def start(self, request: api.StartCrawlRequest, caller: Caller) -> api.StartCrawlResponse:
        raise Unimplemented("StartCrawl")

    async def list_crawls(self, request: api.ListCrawlsRequest, caller: Caller) -> api.ListCrawlsResponse:
        raise Unimplemented("ListCrawls")

    def close(self) -> None:
        pass
