"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import registry_pb2 as api


class Imports:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def import_schemas(
        self, request: api.ImportSchemasRequest, caller: Caller
    ) -> api.ImportSchemasResponse:
        raise Unimplemented("PLACEHOLDER")
