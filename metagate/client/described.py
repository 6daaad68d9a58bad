"""A call as a value, which either client can send."""

import functools
import inspect
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar

from google.protobuf.timestamp_pb2 import Timestamp

from metagate.client.merging import OnMissing
from metagate.model.errors import InvalidArgument


class _HasNextPage(Protocol):
    next_page_token: str


Result = TypeVar("Result")
Item = TypeVar("Item")
Page = TypeVar("Page", bound=_HasNextPage)
Method = TypeVar("Method", bound=Callable[..., Any])

# These may wait on a source, the index or an event, so a slow replica may be doing its best.
_MAY_WAIT = frozenset(
    {
        *("ListChildren", "GetAsset", "ListPartitions", "Resolve", "ListMounts", "Search", "ListEvents"),
        *("CheckChange", "SetCompatibility", "GetSnapshot", "ReconcileChecks"),
    }
)


@dataclass(frozen=True, slots=True)
class Call(Generic[Result]):
    rpc: str
    request: Any
    timeout: float | None
    result: Callable[[Any], Result] = lambda reply: reply
    writes: bool = False
    """The reply has a `revision` to remember."""
    follows_writes: bool = False
    """The request has a `min_revision` that the caller left to the client."""

    @property
    def prompt(self) -> bool:
        return self.rpc not in _MAY_WAIT

    def request_after(self, revision: int) -> Any:
        if self.follows_writes and revision:
            for request in self.request.requests if self.rpc == "DecideBatch" else [self.request]:
                request.min_revision = max(request.min_revision, revision)
        return self.request


@dataclass(frozen=True, slots=True)
class PagedCall(Generic[Page, Item]):
    rpc: str
    request: Any
    timeout: float | None
    items: Callable[[Page], Iterable[Item]]
    follows_writes: bool = False
    on_missing: OnMissing | None = None
    """Set when every node has pages of its own."""

    def page(self, token: str) -> Call[Page]:
        request = type(self.request)(page_token=token)
        request.MergeFrom(self.request)
        return Call(self.rpc, request, self.timeout, follows_writes=self.follows_writes)


def documented_as(describe: Callable[..., Any], method: Method) -> Method:
    """Give a client's method the name, text and parameters of the function here, for `help()`."""
    functools.update_wrapper(method, describe, assigned=("__name__", "__qualname__", "__doc__"))
    this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature(
        [this, *inspect.signature(describe).parameters.values()]
    )
    return method


def several(names: Iterable[str]) -> Iterable[str]:
    # A bare string would be read as its letters, and a deny on that column would be missed.
    return [names] if isinstance(names, str) else names


def timestamp(moment: datetime | None) -> Timestamp | None:
    if moment is None:
        return None
    if moment.utcoffset() is None:  # Protobuf would take `datetime.now()` for UTC.
        raise InvalidArgument(f"the time {moment} has no zone; give it one, as datetime.now(UTC) does")
    timestamp = Timestamp()
    timestamp.FromDatetime(moment)
    return timestamp


def new_key() -> str:
    """A write gets its idempotency key once, so that every try carries the same."""
    return secrets.token_hex(16)
