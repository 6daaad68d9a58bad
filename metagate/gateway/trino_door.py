"""Trino's OPA protocol, on the HTTP port."""

import hashlib
from collections.abc import Awaitable, Callable

import msgspec

from metagate.catalog.caller import Caller, Identity, Role
from metagate.catalog.engines.judge import Judges
from metagate.catalog.engines.naming import Naming
from metagate.catalog.engines.trino.parsing import read_request
from metagate.catalog.engines.trino.requests import Request, given
from metagate.catalog.engines.trino.service import Trino
from metagate.catalog.engines.trino.settings import TrinoSettings
from metagate.catalog.mounts import Mounts
from metagate.gateway.dispatch import Dispatcher, Envelope
from metagate.gateway.methods import TRINO
from metagate.model.errors import Unauthenticated

_BY_SECRET = Identity("trino", Role.ENGINE)

_encode = msgspec.json.Encoder().encode


class TrinoDoor:
    def __init__(self, dispatcher: Dispatcher, judges: Judges, mounts: Mounts) -> None:
        self._dispatcher = dispatcher
        self._judges = judges
        self._mounts = mounts

    def configure(self, settings: TrinoSettings, naming: Naming | None) -> None:
        """Before the first call, and on each edit. `naming` is the Thrift door's, if there is one."""
        self._trino = Trino(self._judges, self._mounts, settings, naming)
        self._secrets = frozenset(settings.secret_sha256)

    async def answer(
        self, route: str, envelope: Envelope, secret: str | None, read: Callable[[], Awaitable[bytes]]
    ) -> bytes:
        """`read` gives the body, and runs only for a caller who is let in.

        `secret` is the URL's, and decides alone. It is no API token, as Trino shows its URL to users.
        """
        if secret is not None:
            envelope.identity = _BY_SECRET

        async def work(caller: Caller) -> bytes:
            # Checked here so that the dispatcher counts and logs a refusal like any other.
            if secret is not None and _digest(secret) not in self._secrets:
                raise Unauthenticated("the secret in the URL matches no entry of trino.secret_sha256")
            request = await read_request(await read())
            if route == "allow":
                allowed, reason = await self._trino.allow(request, caller)
                return _encode({"result": allowed, "reason": reason} if reason else {"result": allowed})
            return _encode({"result": await _ROUTES[route](self._trino, request, caller)})

        return await self._dispatcher.run(TRINO[route], envelope, None, work)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


async def _batch(trino: Trino, request: Request, caller: Caller) -> object:
    return list(await trino.filter(request, caller))


async def _row_filters(trino: Trino, request: Request, caller: Caller) -> object:
    found = await trino.row_filter(request, caller)
    return [{key: value for key, value in found._asdict().items() if value}] if found else []


async def _column_mask(trino: Trino, request: Request, caller: Caller) -> object:
    masks = await trino.masks(request, caller, [request.action.source])
    return {"expression": masks[0]} if masks else None


async def _column_masks(trino: Trino, request: Request, caller: Caller) -> object:
    masks = await trino.masks(request, caller, given(request.action.filter_resources, "filterResources"))
    return [{"index": index, "viewExpression": {"expression": sql}} for index, sql in masks.items()]


_ROUTES: dict[str, Callable[[Trino, Request, Caller], Awaitable[object]]] = {
    "batch": _batch,
    "rowFilters": _row_filters,
    "columnMask": _column_mask,
    "batchColumnMasks": _column_masks,
}
