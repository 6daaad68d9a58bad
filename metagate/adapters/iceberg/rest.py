"""A REST catalog.

PyIceberg signs in and reads the catalog's settings. Replies are read here, since it follows page tokens
for ever and takes a proxy's 404 for a missing table.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import requests
from pyiceberg import exceptions
from pyiceberg.catalog import rest
from requests.adapters import HTTPAdapter

from metagate.adapters.call import Call
from metagate.adapters.iceberg.catalog import Catalog, Pointer, absent, every_page
from metagate.adapters.iceberg.config import IcebergConfig
from metagate.adapters.iceberg.metadata import MOST_BYTES
from metagate.adapters.iceberg.shared_client import SharedClient
from metagate.adapters.iceberg.tables import TableMetadata
from metagate.adapters.web import segment
from metagate.adapters.web.interrupts import HttpPool, HttpsPool, serving
from metagate.model.errors import SourceRefused, Unavailable
from metagate.model.names import Path

_DELEGATION = "X-Iceberg-Access-Delegation"
_PROXY_SECONDS = (3, 30)
_EXPIRED = (401, 419)
_CREDENTIALS = "refused the credentials; check token, credential or auth among the mount's properties"
_ADVICE = {
    400: "did not accept the request; check the mount's warehouse",
    **dict.fromkeys(_EXPIRED, _CREDENTIALS),
    403: "denied permission; check the mount's credentials and what they may read",
    404: "has no such path; check the mount's uri, which ends before /v1, and its warehouse",
    429: "is limiting requests; try again later, or raise the mount's ttl",
}


class _Namespaces(msgspec.Struct, rename="kebab"):
    namespaces: list[tuple[str, ...]]
    next_page_token: str | None = None


class _Identifier(msgspec.Struct):
    name: str


class _Tables(msgspec.Struct, rename="kebab"):
    identifiers: list[_Identifier]
    next_page_token: str | None = None


class _Namespace(msgspec.Struct):
    namespace: list[str]
    properties: dict[str, str] | None = None


class _Table(msgspec.Struct, rename="kebab"):
    metadata: TableMetadata
    metadata_location: str | None = None


class _Problem(msgspec.Struct):
    type: str


class _Failure(msgspec.Struct):
    error: _Problem


class RestCatalog(Catalog):
    def __init__(self, config: IcebergConfig) -> None:
        super().__init__(config)
        self._source = f"the Iceberg catalog at {config.host}"
        self._client = SharedClient(lambda: _Client("metagate", **config.catalog_properties()), _Client.close)

    def namespaces(self, parent: Path, call: Call) -> Sequence[str]:
        def fetch(token: str | None) -> tuple[list[str], str | None]:
            response = self._get(call, "namespaces", parent=parent, token=token)
            # This is how catalogs without nested namespaces answer, unless they ignore `parent`.
            if parent and not token and response.status_code in (400, 406, 501):
                return [], None
            page = msgspec.json.decode(self._body(response, parent), type=_Namespaces)
            return [
                path[-1] for path in page.namespaces if path and path[:-1] == parent
            ], page.next_page_token

        return every_page(fetch)

    def tables(self, namespace: Path, call: Call) -> Sequence[str]:
        def fetch(token: str | None) -> tuple[list[str], str | None]:
            response = self._get(call, "namespaces", namespace, ("tables",), token=token)
            page = msgspec.json.decode(self._body(response, namespace), type=_Tables)
            return [table.name for table in page.identifiers], page.next_page_token

        return every_page(fetch)

    def properties(self, namespace: Path, call: Call) -> Mapping[str, str]:
        body = self._body(self._get(call, "namespaces", namespace), namespace)
        return msgspec.json.decode(body, type=_Namespace).properties or {}

    def pointer(self, table: Path, call: Call) -> Pointer:
        body = self._body(self._get(call, "namespaces", table[:-1], ("tables",), table[-1:]), table)
        loaded = msgspec.json.decode(body, type=_Table)
        return Pointer(loaded.metadata_location or "", loaded.metadata)

    def explain(self, error: Exception) -> Unavailable:
        cause = error.__cause__ if isinstance(error.__cause__, requests.HTTPError) else error
        if isinstance(error, exceptions.OAuthError):
            problem = _CREDENTIALS
        elif isinstance(cause, requests.HTTPError) and cause.response is not None:
            problem = _advice(cause.response.status_code)
        elif isinstance(error, requests.exceptions.SSLError):
            problem = "failed at TLS; check the mount's uri, and ssl among its properties"
        elif isinstance(error, requests.ConnectionError | requests.Timeout):
            problem = "cannot be reached; check the mount's uri, and that the server is running"
        else:
            problem = "gave no usable reply; check the mount's uri and properties"
        return Unavailable(f"{self._source} {problem}")

    def close(self) -> None:
        self._client.close()

    def _get(
        self, call: Call, root: str, *steps: Path, parent: Path = (), token: str | None = None
    ) -> requests.Response:
        def send() -> requests.Response:
            with serving(call), self._client.use() as client:
                return client.get([(root,), *steps], parent, token)

        response = send()
        if response.status_code in _EXPIRED:
            self._client.discard()
            response = send()
        # A reply that was cut off by the call's end can look whole.
        call.remaining()
        return response

    def _body(self, response: requests.Response, path: Path) -> bytes:
        status = response.status_code
        if status == 200:
            return response.content
        if status == 404 and path and _is_absence(response.content):
            raise absent(path)
        raise (SourceRefused if path and status == 403 else Unavailable)(f"{self._source} {_advice(status)}")


def _advice(status: int) -> str:
    return f"(HTTP {status}) {_ADVICE.get(status, 'failed; check its health and its log')}"


def _is_absence(body: bytes) -> bool:
    try:
        return msgspec.json.decode(body, type=_Failure).error.type.startswith(("NoSuch", "NotFound"))
    except msgspec.DecodeError:
        return False


class _Client(rest.RestCatalog):
    """Must be made and used inside `serving`."""

    def get(self, steps: Sequence[Path], parent: Path, token: str | None) -> requests.Response:
        separator = self._namespace_separator
        path = "/".join(separator.join(map(segment, step)) for step in steps)
        query = {"parent": separator.join(parent) or None, "pageToken": token}
        return self._session.get(self.url("") + path, params=query)

    def _config_headers(self, session: requests.Session) -> None:
        """The one hook that PyIceberg calls on each session before its first request."""
        session.headers[_DELEGATION] = ""
        super()._config_headers(session)
        # Asking for storage credentials takes the right to read the table's data.
        if not session.headers[_DELEGATION]:
            del session.headers[_DELEGATION]
        session.hooks["response"].append(_read_within_limit)
        # A proxy's connections are not ours, so they need timeouts of their own.
        session.request = partial(session.request, timeout=_PROXY_SECONDS)  # type: ignore[method-assign]
        _make_interruptible(session)

    def _init_sigv4(self, session: requests.Session) -> None:
        super()._init_sigv4(session)
        _make_interruptible(session)


def _read_within_limit(response: requests.Response, **_: Any) -> None:
    body = bytearray()
    with response:
        for block in response.iter_content(2**18):
            body += block
            if len(body) > MOST_BYTES:
                body.clear()
                raise Unavailable(f"the Iceberg catalog sent a reply of more than {MOST_BYTES >> 20} MiB")
    response._content = bytes(body)


def _make_interruptible(session: requests.Session) -> None:
    for adapter in session.adapters.values():
        if isinstance(adapter, HTTPAdapter):
            adapter.poolmanager.pool_classes_by_scheme = {"http": HttpPool, "https": HttpsPool}
