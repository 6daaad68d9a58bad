"""The arguments and results of the RPCs about teams."""

from metagate.client.described import Call, new_key
from metagate.v1 import ownership_pb2 as api
from metagate.v1.model_pb2 import Principal


def list_teams(
    *, counted: bool = False, principal: Principal | None = None, timeout: float | None = None
) -> Call[api.ListTeamsResponse]:
    """The teams. With `counted`, also how much each owns, and the owners that are no team."""
    return Call("ListTeams", api.ListTeamsRequest(counted=counted, principal=principal), timeout)


def reorganize(
    team: str, successor: str, *, dry_run: bool = False, timeout: float | None = None
) -> Call[api.ReorganizeResponse]:
    """Give a team a successor, and move to that all it owned."""
    request = api.ReorganizeRequest(
        team=team, successor=successor, dry_run=dry_run, idempotency_key=new_key()
    )
    return Call("Reorganize", request, timeout, writes=True)
