"""Routes, credentials and errors as Confluent's clients know them."""

import base64
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

import msgspec
from aiohttp import web

from metagate.catalog.caller import Caller
from metagate.catalog.registry.faults import Code, Fault
from metagate.catalog.registry.service import Registry
from metagate.gateway.dispatch import Dispatcher, Envelope
from metagate.gateway.http_bodies import TooLarge, WrongMediaType
from metagate.gateway.methods import REGISTRY
from metagate.gateway.registry import schema_routes as schemas
from metagate.gateway.registry import setting_routes as settings
from metagate.gateway.registry.exchanges import MEDIA_TYPES, Exchange
from metagate.model import errors

ROOT = "/registry"

Route = Callable[[Exchange], Awaitable[Any]]
"""Gives what to send as JSON, or bytes to send as they are."""

_CONFIG = {"GET": settings.get_config, "PUT": settings.put_config, "DELETE": settings.delete_config}
_MODE = {"GET": settings.get_mode, "PUT": settings.put_mode, "DELETE": settings.delete_mode}
_ROUTES: dict[str, dict[str, Any]] = {
    "": {"GET": schemas.greet},
    "contexts": {"GET": schemas.list_contexts},
    "schemas": {"GET": schemas.list_schemas},
    "schemas/types": {"GET": schemas.list_types},
    "schemas/ids/*": {"GET": schemas.get_by_id},
    "schemas/ids/*/schema": {"GET": schemas.get_text_by_id},
    "schemas/ids/*/subjects": {"GET": schemas.list_subjects_by_id},
    "schemas/ids/*/versions": {"GET": schemas.list_versions_by_id},
    "schemas/guids/*": {"GET": schemas.get_by_guid},
    "subjects": {"GET": schemas.list_subjects},
    "subjects/*": {"POST": schemas.look_up, "DELETE": schemas.delete},
    "subjects/*/metadata": {"GET": schemas.get_by_metadata},
    "subjects/*/versions": {"GET": schemas.list_versions, "POST": schemas.register},
    "subjects/*/versions/*": {"GET": schemas.get_version, "DELETE": schemas.delete},
    "subjects/*/versions/*/schema": {"GET": schemas.get_version_text},
    "subjects/*/versions/*/referencedby": {"GET": schemas.list_referrers},
    "compatibility/subjects/*/versions": {"POST": schemas.check_compatibility},
    "compatibility/subjects/*/versions/*": {"POST": schemas.check_compatibility},
    "config": _CONFIG,
    "config/*": _CONFIG,
    "mode": _MODE,
    "mode/*": _MODE,
    # Metagate's own.
    "subjects/*/owner": {"GET": settings.get_owner, "PUT": settings.put_owner},
    "subjects/*/clients/*": {"DELETE": schemas.delete_client},
}
_PATTERNS = [(pattern.split("/") if pattern else [], routes) for pattern, routes in _ROUTES.items()]


class _NoSuchVerb(errors.Unimplemented):
    pass


# The first that fits counts. Clients send again after 429 and 5xx.
_NUMBERS = (
    (TooLarge, Code.TOO_LARGE),
    (WrongMediaType, 415),
    (_NoSuchVerb, 405),
    (errors.InvalidArgument, 400),
    (errors.Unauthenticated, 40101),
    (errors.PermissionDenied, 40301),
    (errors.NotFound, 404),
    (errors.FailedPrecondition, Code.NOT_PERMITTED),
    (errors.ResourceExhausted, 42901),
    (errors.DeadlineExceeded, 50002),
    (errors.Unavailable, 50001),
)
_MESSAGE_LENGTH = 4_000


class RegistryDoor:
    def __init__(self, dispatcher: Dispatcher, registry: Registry) -> None:
        self._dispatcher = dispatcher
        self._registry = registry

    async def answer(self, request: web.BaseRequest, envelope: Envelope) -> web.Response:
        user = ""

        async def work(caller: Caller) -> bytes:
            route, names = _route(request)
            async with self._registry.visit(caller, user, request.query.get("team", "")) as visit:
                reply = await route(Exchange(self._registry, visit, request, names))
            return reply if isinstance(reply, bytes) else msgspec.json.encode(reply)

        if is_basic(envelope.authorization):
            user, token = _read_basic(envelope.authorization)
            envelope.authorization = f"Bearer {token}"
        body = await self._dispatcher.run(REGISTRY, envelope, None, work)
        return web.Response(body=body, content_type=_media_type(request))


def is_basic(authorization: str) -> bool:
    return authorization[:6].lower() == "basic "


def refusal(request: web.BaseRequest, error: errors.MetagateError) -> web.Response:
    number: int = next((number for kind, number in _NUMBERS if isinstance(error, kind)), 500)
    if isinstance(error, Fault):
        number = error.number
    message = str(error)[:_MESSAGE_LENGTH].encode(errors="replace").decode()
    headers = {}
    if isinstance(error, errors.Unauthenticated):
        headers["WWW-Authenticate"] = 'Basic realm="metagate", Bearer'
        message += "; with Basic, the password is the token"
    return web.Response(
        status=int(str(number)[:3]),
        body=msgspec.json.encode({"error_code": int(number), "message": message}),
        content_type=_media_type(request),
        headers=headers,
    )


def _route(request: web.BaseRequest) -> tuple[Route, list[str]]:
    # Split before it is decoded, since a subject may hold a slash.
    segments = [part for part in request.rel_url.raw_path.split("/") if part][1:]
    for pattern, routes in _PATTERNS:
        pairs = list(zip(pattern, segments, strict=False))
        if len(pattern) == len(segments) and all(want in ("*", got) for want, got in pairs):
            if not (route := routes.get("GET" if request.method == "HEAD" else request.method)):
                raise _NoSuchVerb(f"call this with {' or '.join(routes)}")
            try:
                return route, [unquote(got, errors="strict") for want, got in pairs if want == "*"]
            except UnicodeDecodeError:
                raise errors.InvalidArgument("the path is not in UTF-8") from None
    raise errors.NotFound("HTTP 404 Not Found: the schema registry has no such route")


def _read_basic(authorization: str) -> tuple[str, str]:
    try:
        user, _, password = base64.b64decode(authorization[6:].strip(), validate=True).decode().partition(":")
    except ValueError:
        raise errors.Unauthenticated("the Authorization header is not USER:TOKEN in base64") from None
    return user, password


def _media_type(request: web.BaseRequest) -> str:
    accepted = request.headers.get("Accept", "")
    return next((one for one in MEDIA_TYPES if one in accepted), MEDIA_TYPES[0])
