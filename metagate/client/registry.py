"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import registry_pb2 as api


def import_schemas(*, timeout: float | None = None) -> Call[api.ImportSchemasResponse]:
    """PLACEHOLDER"""
    return Call("ImportSchemas", api.ImportSchemasRequest(), timeout)
