"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import definitions_pb2 as api


def propose_definition(*, timeout: float | None = None) -> Call[api.ProposeDefinitionResponse]:
    """PLACEHOLDER"""
    return Call("ProposeDefinition", api.ProposeDefinitionRequest(), timeout)


def review_definition(*, timeout: float | None = None) -> Call[api.ReviewDefinitionResponse]:
    """PLACEHOLDER"""
    return Call("ReviewDefinition", api.ReviewDefinitionRequest(), timeout)


def list_definitions(*, timeout: float | None = None) -> Call[api.ListDefinitionsResponse]:
    """PLACEHOLDER"""
    return Call("ListDefinitions", api.ListDefinitionsRequest(), timeout)
