"""PLACEHOLDER"""

from metagate.catalog.caller import Caller
from metagate.catalog.serving import Serving
from metagate.model.errors import Unimplemented
from metagate.v1 import definitions_pb2 as api


class Definitions:
    def __init__(self, serving: Serving) -> None:
        self._serving = serving

    async def propose_definition(
        self, request: api.ProposeDefinitionRequest, caller: Caller
    ) -> api.ProposeDefinitionResponse:
        raise Unimplemented("PLACEHOLDER")

    async def review_definition(
        self, request: api.ReviewDefinitionRequest, caller: Caller
    ) -> api.ReviewDefinitionResponse:
        raise Unimplemented("PLACEHOLDER")

    async def list_definitions(
        self, request: api.ListDefinitionsRequest, caller: Caller
    ) -> api.ListDefinitionsResponse:
        raise Unimplemented("PLACEHOLDER")
