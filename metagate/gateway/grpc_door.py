"""The method table over gRPC, with health and reflection."""

import asyncio
from functools import partial
from typing import Any, NoReturn

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from metagate.gateway.dispatch import Dispatcher, Envelope, message_of
from metagate.gateway.grpc_queue import MOST_QUEUED, CountedHealth, GrpcQueue
from metagate.gateway.grpc_streams import answer_all, send_in_time
from metagate.gateway.methods import METHODS, Method
from metagate.gateway.server_settings import Address
from metagate.gateway.telemetry.logs import request_id_for
from metagate.gateway.tls import TlsSettings, grpc_credentials
from metagate.model import limits
from metagate.model.errors import FailedPrecondition, MetagateError, NotReady, Unavailable

_OPTIONS = [
    ("grpc.max_receive_message_length", limits.REQUEST_BYTES),
    # A token that lists many groups is longer than the default of 8 KiB.
    ("grpc.max_metadata_size", limits.HEADER_BYTES),
    ("grpc.so_reuseport", 1),
    ("grpc.server.max_pending_requests", MOST_QUEUED),
    ("grpc.server.max_pending_requests_hard_limit", MOST_QUEUED),
    # Clients ping to find out that a replica hangs.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 4_000),
]
# A connection keeps the certificate that it began with, so clients are asked to reconnect now and then.
_MUTUAL_OPTIONS = [("grpc.max_connection_age_ms", 15 * 60 * 1000)]
_STUCK_SECONDS = 1.0
_SERVICES = sorted({method.service for method in METHODS})
_STATUS = health_pb2.HealthCheckResponse


class GrpcDoor:
    def __init__(self, dispatcher: Dispatcher, tls: TlsSettings | None) -> None:
        self._dispatcher = dispatcher
        self._tls = tls
        self._mutual = bool(tls and tls.client_ca)
        self._ready: bool | None = None
        self._server = grpc.aio.server(options=[*_OPTIONS, *(_MUTUAL_OPTIONS if self._mutual else ())])
        self._speaking = 0
        self.queue = GrpcQueue()
        self._health = CountedHealth(self.queue)
        for service in _SERVICES:
            # Handlers are wrapped one by one because an interceptor costs over 100 µs a call.
            handlers = {method.name: self._handler(method) for method in METHODS if method.service == service}
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflected = [*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(reflected, self._server)

    async def open(self, address: Address) -> None:
        try:
            if self._tls:
                self._server.add_secure_port(str(address), grpc_credentials(self._tls))
            else:
                self._server.add_insecure_port(str(address))
        except RuntimeError:
            raise FailedPrecondition(f"cannot serve gRPC on {address}; is the port in use?") from None
        await self._server.start()

    async def set_ready(self, ready: bool) -> None:
        if ready != self._ready:
            self._ready = ready
            for service in ("", *_SERVICES):
                await self._health.set(service, _STATUS.SERVING if ready else _STATUS.NOT_SERVING)

    async def close(self, grace: float) -> None:
        self._dispatcher.wind_down()
        await self._health.enter_graceful_shutdown()
        stopping = asyncio.ensure_future(self._server.stop(grace))
        while not (await asyncio.wait([stopping], timeout=_STUCK_SECONDS))[0]:
            # A reader that has stopped cannot even be told, and gRPC has no way to end just one call.
            if self.queue.handled == self._speaking > 0:
                await self._server.stop(None)
        await stopping

    def _handler(self, method: Method) -> "grpc.RpcMethodHandler[bytes, bytes]":
        call, queue = self._dispatcher.call, self.queue

        async def read(data: bytes) -> tuple[Message, int]:
            return method.parse(data), len(data)

        async def unary(data: bytes, context: Any) -> bytes:
            envelope = self._envelope(context)
            queue.handled += 1
            queue.stirred = True
            try:
                reply = await call(method, envelope, context.time_remaining(), read, data)
            except MetagateError as error:
                await _abort(context, envelope, error)
            finally:
                queue.handled -= 1
            context.set_trailing_metadata((("x-request-id", envelope.request_id),))
            return reply.SerializeToString()

        async def stream(_: object, context: Any) -> None:
            async def answer(data: bytes) -> bytes:
                # Each message is checked again, so a stream does not outlast its token.
                return (
                    await call(method, envelope, context.time_remaining(), read, data)
                ).SerializeToString()

            envelope = self._envelope(context)
            queue.handled += 1
            queue.stirred = True
            try:
                await self._dispatcher.admit(method, envelope)
                await answer_all(context, answer)
            except MetagateError as error:
                await _abort(context, envelope, error)
            finally:
                queue.handled -= 1
            context.set_trailing_metadata((("x-request-id", envelope.request_id),))

        async def speak(data: bytes, context: Any) -> None:
            envelope, send = self._envelope(context), partial(send_in_time, context)
            queue.handled += 1
            queue.stirred = True
            self._speaking += 1
            try:
                await self._dispatcher.speak(method, envelope, context.time_remaining(), read, data, send)
            except MetagateError as error:
                await _abort(context, envelope, error)
            finally:
                queue.handled -= 1
                self._speaking -= 1

        if method.speaks:
            return grpc.unary_stream_rpc_method_handler(speak)
        if method.streaming:
            return grpc.stream_stream_rpc_method_handler(stream)
        return grpc.unary_unary_rpc_method_handler(unary)

    def _envelope(self, context: Any) -> Envelope:
        headers = dict(context.invocation_metadata())
        certificate = context.auth_context().get("x509_pem_cert", [None])[0] if self._mutual else None
        return Envelope(
            headers.get("authorization", ""),
            certificate,
            request_id_for(headers.get("x-request-id", "")),
            headers.get("traceparent", ""),
        )


async def _abort(
    context: "grpc.aio.ServicerContext[bytes, bytes]", envelope: Envelope, error: MetagateError
) -> NoReturn:
    trailers = [("x-request-id", envelope.request_id)]
    # A failing source has been retried already, and each further try could wait out its whole timeout.
    if isinstance(error, Unavailable) and not isinstance(error, NotReady):
        trailers.append(("grpc-retry-pushback-ms", "-1"))
    await context.abort(grpc.StatusCode[error.code.upper()], message_of(error), tuple(trailers))
