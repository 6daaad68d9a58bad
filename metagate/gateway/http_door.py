"""The method table over HTTP, as the Connect protocol's unary calls, beside other systems' protocols."""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError
from google.protobuf.message import Message
from yarl import URL

from metagate.catalog.caller import Role
from metagate.catalog.pacing import by_size
from metagate.formats.fields import suggest
from metagate.gateway.console_files import console_file
from metagate.gateway.dispatch import Dispatcher, Envelope, Read, message_of
from metagate.gateway.http_bodies import TooLarge, WrongMediaType, read_body
from metagate.gateway.json_messages import read_json, write_json
from metagate.gateway.lineage_door import PATHS, LineageDoor
from metagate.gateway.methods import METHODS, TRINO, Method
from metagate.gateway.registry import door as registry_door
from metagate.gateway.server_settings import is_loopback
from metagate.gateway.telemetry.logs import request_id_for
from metagate.gateway.tls import TlsSettings, http_context
from metagate.gateway.trino_door import TrinoDoor
from metagate.model import errors, limits

JSON, PROTO = "application/json", "application/proto"

_STATUS = {
    errors.InvalidArgument.code: 400,
    errors.FailedPrecondition.code: 400,
    errors.Unauthenticated.code: 401,
    errors.PermissionDenied.code: 403,
    errors.NotFound.code: 404,
    errors.Aborted.code: 409,
    errors.ResourceExhausted.code: 429,
    errors.Unimplemented.code: 501,
    errors.Unavailable.code: 503,
    errors.DeadlineExceeded.code: 504,
}
_READING = ("GET", "HEAD")
_METHODS = {f"/{method.service}/{method.name}": method for method in METHODS}
_TRINO_ROUTES = {f"/v1/data/trino/{route}": route for route in TRINO}
_EVENT_ROUTES = {path: path for path in PATHS}
_REGISTRY = f"{registry_door.ROOT}/"

Route = Callable[[web.BaseRequest, Envelope], Awaitable[web.Response]]

log = logging.getLogger(__name__)
# Bytes that are not HTTP, such as a gRPC client's on the wrong port, get a 400 and need no traceback.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class HttpDoor:
    def __init__(
        self,
        dispatcher: Dispatcher,
        tls: TlsSettings | None,
        grace: float,
        is_ready: Callable[[], bool],
        scrape: Callable[[], Awaitable[tuple[bytes, str]]],
        trino: TrinoDoor,
        lineage: LineageDoor,
        registry: registry_door.RegistryDoor,
    ) -> None:
        self._dispatcher = dispatcher
        self._tls = tls
        self._is_ready = is_ready
        self._scrape = scrape
        self._trino = trino
        self._lineage = lineage
        self._registry = registry
        self._grace = grace
        # A plain table, since aiohttp's application and router would add a tenth to a decision's cost.
        self.probes = {"/healthz": _alive, "/readyz": self._ready}
        """They carry no credentials, name the pod's own address as their host, and learn nothing."""
        self.routes: dict[tuple[str, str], Route] = {(verb, "/metrics"): self._metrics for verb in _READING}
        for path, method in _METHODS.items():
            if not method.streaming:
                self.routes["POST", path] = partial(self._call, method, partial(_read, method))
        for path, route in _TRINO_ROUTES.items():
            self.routes["POST", path] = partial(self._ask_for_trino, route)
        for path in PATHS:
            self.routes["POST", path] = partial(self._take_events, path)

    async def open(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        server = web.Server(
            self._handle,
            request_factory=partial(web.BaseRequest, loop=loop, client_max_size=limits.REQUEST_BYTES),
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            logger=log,
            max_field_size=limits.HEADER_BYTES,
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=self._grace)
        await self._runner.setup()
        context = http_context(self._tls) if self._tls else None
        await web.SockSite(self._runner, listener, ssl_context=context, backlog=socket.SOMAXCONN).start()

    async def close(self) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        header, path = request.headers.get, request.rel_url.path_safe
        route = self.routes.get((request.method, path))
        if route is None and request.method in _READING and path in self.probes:
            return self.probes[path]()
        if for_registry := route is None and f"{path}/".startswith(_REGISTRY):
            route = self._registry.answer
        if header("Expect", "").lower() == "100-continue" and request.version == HttpVersion11:
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0  # The reply itself has not begun.
        given_id = request_id_for(header("X-Request-Id", ""))
        try:
            if not self._dispatcher.authenticates:
                _require_local(request)
            certificate = _certificate(request) if self._tls and self._tls.client_ca else None
            if route is None and request.method in _READING and (file := console_file(request)) is not None:
                return file
            envelope = Envelope(header("Authorization", ""), certificate, given_id, header("Traceparent", ""))
            # A browser sends a client certificate, or Basic, by itself, also for another site's page.
            if not envelope.authorization or (
                for_registry and registry_door.is_basic(envelope.authorization)
            ):
                _require_own_origin(request)
            response = await (route or self._no_route)(request, envelope)
        except errors.MetagateError as error:
            if for_registry:
                response = registry_door.refusal(request, error)
            else:
                response = _refusal(error, 415 if isinstance(error, WrongMediaType) else None)
        response.headers["X-Request-Id"] = given_id
        return response

    async def _call(
        self, method: Method, read: Read, request: web.BaseRequest, envelope: Envelope
    ) -> web.Response:
        timeout = _timeout(request)
        call = self._dispatcher.call(method, envelope, timeout, read, request)
        reply = await (call if timeout is None else _within(timeout, call))
        if _media_type(request) == PROTO:
            return web.Response(body=reply.SerializeToString(), content_type=PROTO)
        return web.Response(body=await by_size(reply.ByteSize(), write_json, reply), content_type=JSON)

    async def _ask_for_trino(self, route: str, request: web.BaseRequest, envelope: Envelope) -> web.Response:
        secret = request.query.get("secret")
        reply = await self._trino.answer(route, envelope, secret, partial(_json_body, request))
        return web.Response(body=reply, content_type=JSON)

    async def _take_events(self, path: str, request: web.BaseRequest, envelope: Envelope) -> web.Response:
        """Producers go by the status alone, so it must tell whether to send again."""
        try:
            reply = await self._lineage.answer(path, envelope, partial(_json_body, request))
        except TooLarge as error:
            return _refusal(error, 413)
        except (errors.ResourceExhausted, errors.Unavailable) as error:
            response = _refusal(error)
            response.headers["Retry-After"] = "1"
            return response
        return web.Response(body=reply, content_type=JSON)

    def _ready(self) -> web.Response:
        return (
            web.Response(text="ready\n") if self._is_ready() else web.Response(status=503, text="not ready\n")
        )

    async def _metrics(self, _: web.BaseRequest, envelope: Envelope) -> web.Response:
        # They name every mount, which a reader may not be allowed to know of.
        if (await self._dispatcher.identify(envelope)).role is Role.READER:
            raise errors.PermissionDenied("the metrics need the monitor, engine or administrator role")
        body, content_type = await self._scrape()
        return web.Response(body=body, headers={"Content-Type": content_type})

    async def _no_route(self, request: web.BaseRequest, envelope: Envelope) -> web.Response:
        await self._dispatcher.identify(envelope)
        method = _METHODS.get(request.path)
        if method and method.streaming:
            return _refusal(errors.Unimplemented(f"{method.name} needs gRPC; over HTTP, use DecideBatch"))
        if (
            name := method.name
            if method
            else _TRINO_ROUTES.get(request.path) or _EVENT_ROUTES.get(request.path)
        ):
            response = _refusal(errors.Unimplemented(f"call {name} with POST"), 405)
            response.headers["Allow"] = "POST"
            return response
        paths = [*_METHODS, *_TRINO_ROUTES, *PATHS, *self.probes, "/metrics", f"{_REGISTRY}subjects"]
        return _refusal(errors.Unimplemented(f"no such route; {suggest(request.path[:200], paths)}"), 404)


def _alive() -> web.Response:
    return web.Response(text="alive\n")


async def _within(seconds: float, call: Awaitable[Message]) -> Message:
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise errors.DeadlineExceeded("the deadline passed") from None


def _require_local(request: web.BaseRequest) -> None:
    """A page in the administrator's browser can reach loopback too, by rebinding its own name."""
    host = request.headers.get("Host", "localhost")
    try:
        local = "@" not in host and is_loopback(URL(f"http://{host}").raw_host or "")
    except ValueError:
        local = False
    if not local:
        raise errors.PermissionDenied("without auth, the Host header must name a loopback address")
    _require_own_origin(request)


def _require_own_origin(request: web.BaseRequest) -> None:
    origin = request.headers.get("Origin")
    if (
        origin is not None
        and origin.lower() != f"{request.scheme}://{request.headers.get('Host', '')}".lower()
    ):
        raise errors.PermissionDenied("requests from another origin are refused")


def _certificate(request: web.BaseRequest) -> bytes:
    connection = request.transport and request.transport.get_extra_info("ssl_object")
    if not (certificate := connection and connection.getpeercert(True)):
        raise errors.Unauthenticated("this server needs a client certificate")
    return bytes(certificate)


async def _read(method: Method, request: web.BaseRequest) -> tuple[Message, int]:
    if (media_type := _media_type(request)) not in (JSON, PROTO):
        raise WrongMediaType(f"set Content-Type to {JSON} or {PROTO}")
    body = await read_body(request)
    if media_type == PROTO:
        return method.parse(body), len(body)
    return await by_size(len(body), read_json, body, method.request_class), len(body)


async def _json_body(request: web.BaseRequest) -> bytes:
    if _media_type(request) != JSON:
        raise WrongMediaType(f"set Content-Type to {JSON}")
    return await read_body(request)


def _media_type(request: web.BaseRequest) -> str:
    return JSON if request.headers.get("Content-Type") == JSON else request.content_type


def _timeout(request: web.BaseRequest) -> float | None:
    text = request.headers.get("Connect-Timeout-Ms")
    if text is not None and not (text.isdecimal() and len(text) <= 10):
        raise errors.InvalidArgument("Connect-Timeout-Ms must be a number of at most 10 digits")
    return None if text is None else int(text) / 1000


def _refusal(error: errors.MetagateError, status: int | None = None) -> web.Response:
    body = {"code": error.code, "message": message_of(error)}
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.Unauthenticated) else None
    return web.json_response(body, status=status or _STATUS.get(error.code, 500), headers=headers)
