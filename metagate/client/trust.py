"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import trust_pb2 as api


def get_trust(*, timeout: float | None = None) -> Call[api.GetTrustResponse]:
    """PLACEHOLDER"""
    return Call("GetTrust", api.GetTrustRequest(), timeout)


def set_frequency(*, timeout: float | None = None) -> Call[api.SetFrequencyResponse]:
    """PLACEHOLDER"""
    return Call("SetFrequency", api.SetFrequencyRequest(), timeout)


def get_health(*, timeout: float | None = None) -> Call[api.GetHealthResponse]:
    """PLACEHOLDER"""
    return Call("GetHealth", api.GetHealthRequest(), timeout)
