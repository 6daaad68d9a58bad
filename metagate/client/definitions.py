"""The arguments and results of the RPCs about what assets and columns mean."""

from collections.abc import Iterable

from metagate.client.described import Call, PagedCall, new_key, several
from metagate.v1 import definitions_pb2 as api
from metagate.v1.model_pb2 import Principal


def propose_definition(
    name: str,
    text: str,
    *,
    column: str = "",
    again: bool = False,
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[api.ProposeDefinitionResponse]:
    """Hold a definition for review, while the old one stays in force.

    A text that was rejected is held only with `again`. The reply's `definition.state` says what came of it.
    """
    request = api.ProposeDefinitionRequest(
        name=name, column=column, text=text, again=again, principal=principal, idempotency_key=new_key()
    )
    return Call("ProposeDefinition", request, timeout, writes=True)


def review_definition(
    name: str,
    decision: str,
    version: int,
    *,
    column: str = "",
    comment: str = "",
    principal: Principal | None = None,
    timeout: float | None = None,
) -> Call[api.ReviewDefinitionResponse]:
    """`approve` or `reject` the pending version, or `confirm` the one in force, which is 0 for none.

    Raises `Aborted` if another version has taken its place.
    """
    request = api.ReviewDefinitionRequest(
        name=name,
        column=column,
        decision=decision,
        version=version,
        comment=comment,
        principal=principal,
        idempotency_key=new_key(),
    )
    return Call("ReviewDefinition", request, timeout, writes=True)


def list_definitions(
    name: str = "",
    *,
    column: str | None = None,
    states: Iterable[str] = (),
    principal: Principal | None = None,
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[api.ListDefinitionsResponse, api.Definition]:
    """The versions at and below a name, with their diffs. An empty `column` leaves out the columns'."""
    request = api.ListDefinitionsRequest(
        name=name, column=column, states=several(states), principal=principal, page_size=page_size
    )
    return PagedCall("ListDefinitions", request, timeout, lambda page: page.definitions)
