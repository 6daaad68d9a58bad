"""What happens to every call, whichever door it came through."""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeVar, TypeVarTuple

from google.protobuf.message import Message
from msgspec import Struct

from metagate.catalog.caller import LOCAL_ADMINISTRATOR, Caller, Identity
from metagate.gateway.admission import Admission, Lane
from metagate.gateway.auth.authenticator import Authenticator
from metagate.gateway.methods import METHODS, Endpoint, Method, UseCases
from metagate.gateway.telemetry.logs import request_id
from metagate.gateway.telemetry.metrics import WorkerMetrics
from metagate.gateway.telemetry.tracing import Tracing
from metagate.model.errors import (
    Cancelled,
    DeadlineExceeded,
    Internal,
    MetagateError,
    NotReady,
    PermissionDenied,
    Unauthenticated,
)

# gRPC carries a message in a header, and clients drop a reply whose headers pass 8 KiB.
MAX_MESSAGE_BYTES = 2_000
_REFUSAL_LOG_SECONDS = 1.0

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

Read = Callable[[Any], Awaitable[tuple[Message, int]]]
"""Gives the request, and its size in bytes."""
Send = Callable[[Message], Awaitable[None]]

log = logging.getLogger(__name__)


class Envelope(Struct, gc=False):
    """What a door knows of a call beside its request."""

    authorization: str
    certificate: bytes | None
    request_id: str
    traceparent: str
    identity: Identity | None = None
    """For a door that has its own way to know its callers."""


class Dispatcher:
    def __init__(
        self,
        use_cases: UseCases,
        authenticator: Authenticator | None,
        admission: Admission,
        metrics: WorkerMetrics,
        tracing: Tracing,
        on_refusal: Callable[[Caller, Message | None], None],
    ) -> None:
        self.authenticates = authenticator is not None
        self._handlers: dict[Method, Any] = {method: method.handler(use_cases) for method in METHODS}
        self._watching = use_cases.watching
        self._authenticator = authenticator
        self._admission = admission
        self._metrics = metrics
        self._tracing = tracing
        self._on_refusal = on_refusal
        self._logs_calls = log.isEnabledFor(logging.DEBUG)
        self._quiet_until = 0.0
        self._unlogged = 0

    async def identify(self, envelope: Envelope) -> Identity:
        if self._authenticator is None:
            return LOCAL_ADMINISTRATOR
        return await self._authenticator.identify(envelope.authorization, envelope.certificate)

    async def admit(self, method: Endpoint, envelope: Envelope) -> None:
        self._caller(envelope.identity or await self.identify(envelope), method, envelope, None)

    def call(
        self, method: Method, envelope: Envelope, timeout: float | None, read: Read, source: Any
    ) -> Awaitable[Message]:
        """`read(source)` may be costly, so it runs only for a caller who is let in."""
        return self.run(method, envelope, timeout, self._handle, method, read, source)

    def speak(
        self, method: Method, envelope: Envelope, timeout: float | None, read: Read, source: Any, send: Send
    ) -> Awaitable[None]:
        """As `call`, for a method with many replies. The next is not made until the last is sent."""
        return self.run(method, envelope, timeout, self._speak, method, envelope, read, source, send)

    def wind_down(self) -> None:
        """End the calls that only wait, on every door, so that they do not hold up a stop."""
        self._watching.wind_down()

    async def run(
        self,
        method: Endpoint,
        envelope: Envelope,
        timeout: float | None,
        work: Callable[[Caller, *Ts], Awaitable[T]],
        *arguments: *Ts,
    ) -> T:
        """Raises only `MetagateError`. The door cancels the call when `timeout` has passed."""
        began, code = time.monotonic(), Cancelled.code
        deadline = None if timeout is None else began + timeout
        request_id.set(envelope.request_id)
        try:
            with self._tracing.span(method.service, method.name, envelope.traceparent, envelope.request_id):
                self._admission.enter(method.lane, began)
                try:
                    identity = (
                        envelope.identity
                        or (self._authenticator and self._authenticator.recall(envelope.authorization))
                        or await self.identify(envelope)
                    )
                    reply = await work(self._caller(identity, method, envelope, deadline), *arguments)
                finally:
                    self._admission.leave(method.lane)
            code = "ok"
            return reply
        except MetagateError as error:
            code = error.code
            if isinstance(error, Unauthenticated | PermissionDenied):
                self._log_refusal(method, error, began)
            raise
        except Exception:
            code = Internal.code
            log.exception("%s failed", method.name)
            raise Internal("the server failed; its log has the details") from None
        finally:
            ended = time.monotonic()
            # A door cancels at the deadline, by a clock that may be a little ahead.
            if code == Cancelled.code and deadline and ended > deadline - 0.01:
                code = DeadlineExceeded.code
            self._metrics.observe(method.name, code, ended - began)
            if self._logs_calls:
                log.debug("%s: %s in %.1f ms", method.name, code, (ended - began) * 1000)

    def _caller(
        self, identity: Identity, method: Endpoint, envelope: Envelope, deadline: float | None
    ) -> Caller:
        caller = Caller(identity, method.name, envelope.request_id, deadline)
        if identity.role < method.role:
            self._on_refusal(caller, None)
            raise PermissionDenied(
                f'{method.name} needs the {method.role.name.lower()} role, which "{identity.name}" lacks'
            )
        return caller

    async def _handle(self, caller: Caller, method: Method, read: Read, source: Any) -> Message:
        request, caller.request_bytes = await read(source)
        try:
            reply: Message = await self._handlers[method](request, caller)
            return reply
        except PermissionDenied:
            # A decision has recorded its own failure.
            if method.lane is not Lane.DECISIONS:
                self._on_refusal(caller, request)
            raise

    async def _speak(
        self, caller: Caller, method: Method, envelope: Envelope, read: Read, source: Any, send: Send
    ) -> None:
        request, caller.request_bytes = await read(source)
        try:
            async with aclosing(self._handlers[method](request, caller)) as replies:
                async for reply in replies:
                    # The reply was made for the identity that the call began with.
                    if await self.identify(envelope) != caller.identity:
                        raise NotReady("the caller's role or groups have changed; call again")
                    await send(reply)
        except PermissionDenied:
            self._on_refusal(caller, request)
            raise

    def _log_refusal(self, method: Endpoint, error: MetagateError, now: float) -> None:
        """Anyone can cause these, so they must not be able to flood the log."""
        if now < self._quiet_until:
            self._unlogged += 1
            return
        others = f" ({self._unlogged:,} earlier refusals were not logged)" if self._unlogged else ""
        log.warning("%s was refused: %s%s", method.name, message_of(error), others)
        self._quiet_until, self._unlogged = now + _REFUSAL_LOG_SECONDS, 0


def message_of(error: MetagateError) -> str:
    """An error's text, cut in the middle if it quotes something long."""
    data = str(error).encode(errors="replace")
    if len(data) > MAX_MESSAGE_BYTES:
        data = data[: MAX_MESSAGE_BYTES // 2] + b" ... " + data[-MAX_MESSAGE_BYTES // 2 :]
    return data.decode(errors="ignore")
