"""The arguments and results of the RPCs about trust and health."""

from datetime import timedelta

from metagate.client.described import Call, new_key
from metagate.v1 import trust_pb2 as api
from metagate.v1.model_pb2 import Principal


def get_trust(
    name: str,
    *,
    principal: Principal | None = None,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[api.GetTrustResponse]:
    """An asset's freshness, its quality, the age of its entry and its last review, each by itself."""
    request = api.GetTrustRequest(name=name, principal=principal, min_revision=min_revision or 0)
    return Call("GetTrust", request, timeout, follows_writes=min_revision is None)


def set_frequency(
    name: str,
    frequency: timedelta | None = None,
    *,
    static: bool = False,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[api.SetFrequencyResponse]:
    """Declare how often the data at and below a name is written, or that it is `static`.

    With neither, what is set on the name is taken back.
    """
    request = api.SetFrequencyRequest(
        name=name, is_static=static, principal=principal, idempotency_key=new_key()
    )
    if frequency is not None:
        request.frequency.FromTimedelta(frequency)
    return Call("SetFrequency", request, timeout, writes=True)


def get_health(
    name: str = "",
    *,
    max_examples: int = 0,
    principal: Principal | None = None,
    min_revision: int | None = None,
    timeout: float | None = None,
) -> Call[api.GetHealthResponse]:
    """Score the catalog, or the part at and below a name."""
    request = api.GetHealthRequest(
        name=name, max_examples=max_examples, principal=principal, min_revision=min_revision or 0
    )
    return Call("GetHealth", request, timeout, follows_writes=min_revision is None)
