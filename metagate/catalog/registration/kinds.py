"""The kinds of asset that teams add."""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import registration_pb2 as api


class Kinds:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def put(self, request: api.PutKindRequest, caller: Caller) -> api.PutKindResponse:
        raise Unimplemented("PutKind")

    async def delete(self, request: api.DeleteKindRequest, caller: Caller) -> api.DeleteKindResponse:
        raise Unimplemented("DeleteKind")

    async def list_kinds(self, request: api.ListKindsRequest, caller: Caller) -> api.ListKindsResponse:
        raise Unimplemented("ListKinds")

    def close(self) -> None:
        pass
