"""Clients for the API, and the errors that they raise. docs/client.md is the manual."""

from metagate.client.asynchronous import AsyncClient, AsyncListing
from metagate.client.events import AsyncWatch, Watch
from metagate.client.failures import request_id_of
from metagate.client.principals import make_principal
from metagate.client.synchronous import Client, Listing
from metagate.model.errors import (
    Aborted,
    Cancelled,
    DeadlineExceeded,
    FailedPrecondition,
    Internal,
    InvalidArgument,
    MetagateError,
    NotFound,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
    Unavailable,
    Unimplemented,
    error_for,
)

__all__ = [
    "Aborted",
    "AsyncClient",
    "AsyncListing",
    "AsyncWatch",
    "Cancelled",
    "Client",
    "DeadlineExceeded",
    "FailedPrecondition",
    "Internal",
    "InvalidArgument",
    "Listing",
    "MetagateError",
    "NotFound",
    "PermissionDenied",
    "ResourceExhausted",
    "Unauthenticated",
    "Unavailable",
    "Unimplemented",
    "Watch",
    "error_for",
    "make_principal",
    "request_id_of",
]
