"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import gate_pb2 as api


def check_change(*, timeout: float | None = None) -> Call[api.CheckChangeResponse]:
    """PLACEHOLDER"""
    return Call("CheckChange", api.CheckChangeRequest(), timeout)


def set_compatibility(*, timeout: float | None = None) -> Call[api.SetCompatibilityResponse]:
    """PLACEHOLDER"""
    return Call("SetCompatibility", api.SetCompatibilityRequest(), timeout)


def list_compatibility(*, timeout: float | None = None) -> Call[api.ListCompatibilityResponse]:
    """PLACEHOLDER"""
    return Call("ListCompatibility", api.ListCompatibilityRequest(), timeout)
