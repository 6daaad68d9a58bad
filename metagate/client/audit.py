"""The arguments and results of the audit RPCs."""

from datetime import datetime

from metagate.client.described import PagedCall, timestamp
from metagate.client.merging import OnMissing, warn_of_missing
from metagate.v1 import audit_pb2 as audit


def list_writes(
    *,
    start_time: datetime | None = None,
    end_time: datetime | None = None,
    user: str = "",
    resource: str = "",
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[audit.ListWritesResponse, audit.WriteRecord]:
    """The writes that meet every condition given, newest first."""
    request = audit.ListWritesRequest(
        start_time=timestamp(start_time),
        end_time=timestamp(end_time),
        user=user,
        resource=resource,
        page_size=page_size,
    )
    return PagedCall("ListWrites", request, timeout, lambda page: page.writes)


def list_decisions(
    *,
    start_time: datetime | None = None,
    end_time: datetime | None = None,
    user: str = "",
    resource: str = "",
    outcome: str = "",
    unenforced: bool = False,
    on_missing: OnMissing | None = None,
    page_size: int = 0,
    timeout: float | None = None,
) -> PagedCall[audit.ListDecisionsResponse, audit.DecisionRecord]:
    """The decisions of every replica that meet every condition given, newest first.

    A replica that cannot be asked is passed to `on_missing(address, error)`, which by default warns.
    """
    request = audit.ListDecisionsRequest(
        start_time=timestamp(start_time),
        end_time=timestamp(end_time),
        user=user,
        resource=resource,
        outcome=outcome,
        unenforced=unenforced,
        page_size=page_size,
    )
    return PagedCall(
        "ListDecisions",
        request,
        timeout,
        lambda page: page.decisions,
        on_missing=on_missing or warn_of_missing,
    )
