"""PLACEHOLDER"""

from metagate.client.described import Call
from metagate.v1 import ownership_pb2 as api


def list_teams(*, timeout: float | None = None) -> Call[api.ListTeamsResponse]:
    """PLACEHOLDER"""
    return Call("ListTeams", api.ListTeamsRequest(), timeout)


def reorganize(*, timeout: float | None = None) -> Call[api.ReorganizeResponse]:
    """PLACEHOLDER"""
    return Call("Reorganize", api.ReorganizeRequest(), timeout)
